//! Groups of ranks.

use std::sync::Arc;

use once_cell::sync::Lazy;

use crate::{
    Rank, Result,
    handle::{Kind, Object, Table},
    numbering::{Comparison, PROC_NULL, rank_from_library},
    sys::{self, Owned, ffi},
};

/// An ordered set of processes.
pub struct Group(Owned<ffi::MPI_Group>);

impl Object for Group {
    const KIND: Kind = Kind::Group;

    fn table() -> &'static Table<Self> {
        static GROUPS: Table<Group> = Table::new();
        &GROUPS
    }

    fn predefined() -> &'static [Arc<Self>] {
        static EMPTY: Lazy<[Arc<Group>; 1]> =
            Lazy::new(|| [Arc::new(Group(Owned::predefined(sys::GROUP_EMPTY)))]);
        &*EMPTY
    }
}

impl Group {
    pub(crate) fn adopt(raw: ffi::MPI_Group) -> Result<Self> {
        Ok(Self(if raw == sys::GROUP_EMPTY { Owned::predefined(raw) } else { Owned::new(raw)? }))
    }

    pub(crate) fn raw(&self) -> ffi::MPI_Group {
        self.0.get()
    }

    /// `MPI_Group_size`.
    pub fn size(&self) -> Result<Rank> {
        query!(MPI_Group_size(self.raw()))
    }

    /// `MPI_Group_rank`.
    pub fn rank(&self) -> Result<Rank> {
        query!(MPI_Group_rank(self.raw())).map(rank_from_library)
    }

    /// `MPI_Group_compare`.
    pub fn compare(&self, other: &Self) -> Result<Comparison> {
        query!(MPI_Group_compare(self.raw(), other.raw())).map(Comparison::from_library)
    }

    /// `MPI_Group_union`.
    pub fn union(&self, other: &Self) -> Result<Self> {
        Self::adopt(query!(MPI_Group_union(self.raw(), other.raw()))?)
    }

    /// `MPI_Group_intersection`.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        Self::adopt(query!(MPI_Group_intersection(self.raw(), other.raw()))?)
    }

    /// `MPI_Group_difference`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        Self::adopt(query!(MPI_Group_difference(self.raw(), other.raw()))?)
    }

    /// The ranks that these ranks of ours have in `other` (`MPI_Group_translate_ranks`).
    pub fn translate(&self, ranks: &[Rank], other: &Self) -> Result<Vec<Rank>> {
        let size = self.size()?;
        let translate = |&rank: &Rank| {
            if rank == PROC_NULL {
                return Ok(PROC_NULL);
            }
            ensure_member(rank, size)?;
            query!(MPI_Group_translate_ranks(self.raw(), 1, &rank, other.raw()))
                .map(rank_from_library)
        };
        ranks.iter().map(translate).collect()
    }

    /// The group of these ranks (`MPI_Group_incl`), or of all but them (`MPI_Group_excl`).
    pub fn select(&self, ranks: &[Rank], include: bool) -> Result<Self> {
        let size = self.size()?;
        let mut seen = vec![false; usize::try_from(size)?];
        for &rank in ranks {
            ensure_member(rank, size)?;
            let repeated = std::mem::replace(&mut seen[usize::try_from(rank)?], true);
            ensure!(!repeated, Rank, "rank {rank} is named twice");
        }
        let count = i32::try_from(ranks.len())?;
        Self::adopt(if include {
            query!(MPI_Group_incl(self.raw(), count, ranks.as_ptr()))?
        } else {
            query!(MPI_Group_excl(self.raw(), count, ranks.as_ptr()))?
        })
    }

    /// As [`Self::select`], for triples of first rank, last rank and stride.
    pub fn select_ranges(&self, triples: &[Rank], include: bool) -> Result<Self> {
        let size = self.size()?;
        let mut ranks = Vec::new();
        for triple in triples.chunks_exact(3) {
            let [first, last, stride] = [triple[0], triple[1], triple[2]].map(i64::from);
            let arrives = stride != 0 && (last - first) * stride.signum() >= 0;
            ensure!(arrives, Arg, "stride {stride} does not lead from rank {first} to {last}");
            for step in 0..=(last - first) / stride {
                ranks.push(ensure_member(Rank::try_from(first + step * stride)?, size)?);
            }
        }
        self.select(&ranks, include)
    }
}

fn ensure_member(rank: Rank, size: Rank) -> Result<Rank> {
    ensure!((0..size).contains(&rank), Rank, "rank {rank} is not in a group of {size}");
    Ok(rank)
}
