//! How much of each stretch of time has gone into one activity.

use serde::{Deserialize, Serialize};

use super::Nanos;

const MOST_CELLS: u64 = 1024;

/// A row of cells, which become twice as wide whenever they no longer reach the present.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Strip {
    start: Nanos,
    /// The base-2 logarithm of a cell's width.
    shift: u32,
    cells: Vec<Nanos>,
}

impl Strip {
    pub fn new(start: Nanos) -> Self {
        Self { start, shift: 10, cells: Vec::new() }
    }

    #[inline(always)]
    #[allow(clippy::cast_possible_truncation)] // An index has 64 bits.
    pub fn add(&mut self, began: Nanos, ended: Nanos) {
        let (from, to) = (began.saturating_sub(self.start), ended.saturating_sub(self.start));
        match self.cells.get_mut((to >> self.shift) as usize) {
            Some(cell) if from >> self.shift == to >> self.shift => *cell += to - from,
            _ => self.spread(from, to),
        }
    }

    #[cold]
    #[inline(never)]
    #[allow(clippy::cast_possible_truncation)] // As above.
    fn spread(&mut self, from: Nanos, to: Nanos) {
        while to >> self.shift >= MOST_CELLS {
            self.cells = self.cells.chunks(2).map(|pair| pair.iter().sum()).collect();
            self.shift += 1;
        }
        self.cells.resize(self.cells.len().max((to >> self.shift) as usize + 1), 0);
        for cell in from >> self.shift..=to >> self.shift {
            self.cells[cell as usize] +=
                to.min((cell + 1) << self.shift) - from.max(cell << self.shift);
        }
    }

    pub fn total(&self) -> Nanos {
        self.cells.iter().sum()
    }

    /// The activity's time between two times, as if it were even within each cell.
    #[allow(clippy::cast_possible_truncation)] // As above.
    pub fn between(&self, began: Nanos, ended: Nanos) -> f64 {
        let (from, to) = (began.saturating_sub(self.start), ended.saturating_sub(self.start));
        let share = |cell: u64| {
            let overlap = to.min((cell + 1) << self.shift) - from.max(cell << self.shift);
            let nanos = self.cells[cell as usize];
            nanos as f64 * overlap as f64 / (1_u64 << self.shift) as f64
        };
        (from >> self.shift..((to >> self.shift) + 1).min(self.cells.len() as u64)).map(share).sum()
    }
}
