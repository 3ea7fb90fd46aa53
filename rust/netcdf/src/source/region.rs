//! Boxes of cells, held in bytes with the last dimension varying fastest.

use crate::error::{Error, Result};

#[derive(Clone, PartialEq, Eq)]
pub struct Region {
    pub start: Vec<u64>,
    pub count: Vec<u64>,
}

impl Region {
    pub fn new(start: &[u64], count: &[u64]) -> Self {
        Self { start: start.into(), count: count.into() }
    }

    pub fn cells(&self) -> u64 {
        self.count.iter().fold(1, |cells, &count| cells.saturating_mul(count))
    }

    /// The bytes of this box if every cell is the same.
    pub fn filled(&self, cell: &[u8]) -> Result<Vec<u8>> {
        Ok(cell.repeat(usize::try_from(self.cells()).map_err(Error::damaged)?))
    }

    /// What two boxes have in common, which may be no cell.
    pub fn overlap(&self, other: &Self) -> Self {
        let end = |of: &Self, dimension: usize| of.start[dimension] + of.count[dimension];
        let (start, count) = (0..self.start.len())
            .map(|it| {
                let start = self.start[it].max(other.start[it]);
                (start, end(self, it).min(end(other, it)).saturating_sub(start))
            })
            .unzip();
        Self { start, count }
    }

    /// Visits the position of each cell, in their order.
    pub fn for_each(&self, mut visit: impl FnMut(&[u64]) -> Result<()>) -> Result<()> {
        let mut position = self.start.clone();
        for _ in 0..self.cells() {
            visit(&position)?;
            for dimension in (0..position.len()).rev() {
                position[dimension] += 1;
                if position[dimension] < self.start[dimension] + self.count[dimension] {
                    break;
                }
                position[dimension] = self.start[dimension];
            }
        }
        Ok(())
    }

    /// Copies the cells of `size` bytes that this box has in common with another into that one.
    pub fn copy(&self, cells: &[u8], size: usize, to: &Self, target: &mut [u8]) -> Result<()> {
        let bytes = |cells: u64| usize::try_from(cells * size as u64).map_err(Error::damaged);
        let mut rows = self.overlap(to);
        let last = rows.count.len() - 1;
        let row = bytes(rows.count[last])?;
        rows.count[last] = rows.count[last].min(1);
        rows.for_each(|position| {
            let (from, at) = (bytes(self.index(position))?, bytes(to.index(position))?);
            target[at..][..row].copy_from_slice(&cells[from..][..row]);
            Ok(())
        })
    }

    /// How many cells come before a position.
    fn index(&self, position: &[u64]) -> u64 {
        let dimensions = position.iter().zip(&self.start).zip(&self.count);
        dimensions.fold(0, |index, ((at, start), count)| index * count + (at - start))
    }
}
