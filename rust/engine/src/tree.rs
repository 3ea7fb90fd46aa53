//! The world's ranks as a binary tree, along which they talk during Init.
//!
//! Only ranks that know each other to run mpi4j do so. These are the first messages between them, and
//! are received before Init returns, so the world can carry them without the program ever meeting one.

use crate::{Rank, Result, sys};

/// A rank's neighbours in the tree that run mpi4j.
#[derive(Default)]
pub struct Neighbors {
    pub parent: Option<Rank>,
    pub children: Vec<Rank>,
    /// Whether it has no others.
    pub are_all: bool,
}

impl Neighbors {
    /// `ours` picks those that run mpi4j. Two neighbours must pick each other, or neither must.
    pub fn find(rank: Rank, size: Rank, ours: impl FnOnce(Vec<Rank>) -> Vec<Rank>) -> Self {
        let children = [1, 2].into_iter().filter_map(|n| rank.checked_mul(2)?.checked_add(n));
        let parent = (rank > 0).then(|| (rank - 1) / 2);
        let all: Vec<_> = parent.into_iter().chain(children.filter(|&it| it < size)).collect();
        let (count, mut children) = (all.len(), ours(all));
        let (are_all, parent) =
            (children.len() == count, parent.filter(|it| children.contains(it)));
        children.retain(|&it| it > rank);
        Self { parent, children, are_all }
    }

    /// Whether the whole world runs mpi4j. All ranks that do get the same answer, since each part of
    /// the tree that is not the whole has a rank that lacks a neighbour. Any rank may deny it.
    pub fn agree_that_all_are_ours(&self, denies: bool) -> Result<bool> {
        let mut all = u8::from(self.are_all && !denies);
        for &child in &self.children {
            all &= receive::<1>(child)?[0];
        }
        if let Some(parent) = self.parent {
            send(parent, &[all])?;
            [all] = receive(parent)?;
        }
        self.children.iter().try_for_each(|&child| send(child, &[all]))?;
        Ok(all != 0)
    }
}

pub fn send(to: Rank, bytes: &[u8]) -> Result<()> {
    let (from, count) = (bytes.as_ptr().cast(), bytes.len().try_into()?);
    call!(MPI_Send(from, count, sys::BYTE, to, 0, sys::COMM_WORLD))
}

/// Receives at most `N` bytes. The rest are zero.
pub fn receive<const N: usize>(from: Rank) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let (into, count) = (bytes.as_mut_ptr().cast(), N.try_into()?);
    query!(MPI_Recv(into, count, sys::BYTE, from, 0, sys::COMM_WORLD)).map(|_| bytes)
}

#[cfg(test)]
mod tests {
    use super::Neighbors;

    #[test]
    fn each_rank_is_the_child_of_its_parent() {
        for size in 1..40 {
            let of = |rank| Neighbors::find(rank, size, |all| all);
            let children: Vec<_> = (0..size).flat_map(|rank| of(rank).children).collect();
            assert_eq!(children, (1..size).collect::<Vec<_>>());
            assert!((1..size).all(|it| of(of(it).parent.unwrap()).children.contains(&it)));
        }
    }

    #[test]
    fn a_rank_of_another_program_is_left_out() {
        let found = Neighbors::find(1, 5, |_| vec![4]);
        assert_eq!((found.parent, found.children, found.are_all), (None, vec![4], false));
    }
}
