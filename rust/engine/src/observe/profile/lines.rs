//! The job as a whole: its parts, their waits, and the lines of the program over all ranks.

use std::collections::BTreeMap;

use super::{
    Nanos,
    part::{Line, Part, Totals},
    recorder::FIRST_CALLS,
    waits::{self, Charges, Waits},
};
use crate::Rank;

/// What all ranks know of the job.
#[derive(Clone)]
pub struct Job {
    /// No other job has it.
    pub id: String,
    pub program: String,
    pub size: Rank,
}

/// Who has waited for whom.
#[derive(Default)]
pub struct Blame {
    pub waiters: BTreeMap<Rank, Nanos>,
    pub late: Charges,
}

impl Blame {
    fn add(&mut self, waiter: Rank, charges: &Charges) {
        *self.waiters.entry(waiter).or_default() += charges.total();
        self.late.add(charges);
    }
}

/// A line over all ranks.
#[derive(Default)]
pub struct JobLine {
    pub line: Line,
    pub totals: Totals,
    /// Whether a rank has shared its calls among several lines by a sample.
    pub is_estimated: bool,
    /// The time of the rank that has spent most here.
    pub longest: Nanos,
    pub blame: Blame,
}

impl JobLine {
    /// Both are estimates, from different samples.
    pub fn waited(&self) -> Nanos {
        self.blame.late.total().min(self.totals.nanos)
    }
}

pub struct Profile<'p> {
    pub job: &'p Job,
    /// Whether the job has come to Finalize.
    pub is_complete: bool,
    /// By rank, of which some may be missing.
    pub parts: &'p [Part],
    pub began: Nanos,
    pub ended: Nanos,
    /// For each part.
    pub waits: Vec<Waits>,
    /// The costliest come first.
    pub lines: Vec<JobLine>,
    /// For each part, where its lines are in [`Self::lines`].
    pub places: Vec<Vec<usize>>,
    pub blame: Blame,
}

impl<'p> Profile<'p> {
    pub fn new(job: &'p Job, parts: &'p [Part], is_complete: bool) -> Self {
        let began = parts.iter().map(|it| it.began).min().unwrap_or(0);
        let ended = parts.iter().map(|it| it.ended).max().unwrap_or(0);
        let waits = waits::find(parts, (began, ended));
        let (mut lines, mut blame) = (BTreeMap::<&Line, JobLine>::new(), Blame::default());
        for (part, waits) in parts.iter().zip(&waits) {
            for (line, totals) in &part.lines {
                let all = lines.entry(line).or_default();
                all.totals += *totals;
                let calls = part.totals.get(&line.call).map_or(0, |it| it.count);
                all.is_estimated |= calls > FIRST_CALLS && totals.count != calls;
                all.longest = all.longest.max(totals.nanos);
            }
            for (call, charges) in part.calls.iter().zip(&waits.calls).filter(|it| it.1.total() > 0)
            {
                lines.entry(&part.lines[call.line].0).or_default().blame.add(part.rank, charges);
                blame.add(part.rank, charges);
            }
        }
        let mut lines: Vec<_> =
            lines.into_iter().map(|(line, all)| JobLine { line: line.clone(), ..all }).collect();
        lines.sort_by_key(|it| std::cmp::Reverse(it.totals.nanos));
        let place: BTreeMap<_, _> =
            lines.iter().enumerate().map(|(at, it)| (&it.line, at)).collect();
        let places =
            parts.iter().map(|part| part.lines.iter().map(|it| place[&it.0]).collect()).collect();
        Self { job, is_complete, parts, began, ended, waits, lines, places, blame }
    }

    pub fn sum(&self, of: impl Fn(&Part) -> Nanos) -> Nanos {
        self.parts.iter().map(of).sum()
    }

    /// A total as the mean of a rank.
    pub fn mean(&self, total: Nanos) -> Nanos {
        total / self.parts.len().max(1) as u64
    }

    /// Whether the timeline lacks some calls or pauses.
    pub fn is_sampled(&self) -> bool {
        self.parts.iter().any(|it| it.shift > 0 || it.pauses.shift > 0)
    }

    pub fn mpi_share(&self) -> f64 {
        self.sum(|it| it.inside.total()) as f64 / self.sum(Part::nanos).max(1) as f64
    }

    /// The rank that has been longest outside MPI, and by what share of the mean that is longer.
    pub fn imbalance(&self) -> Option<(&Part, f64)> {
        let busiest = self.parts.iter().max_by_key(|it| it.busy())?;
        Some((
            busiest,
            (busiest.busy() as f64 / self.mean(self.sum(Part::busy)).max(1) as f64 - 1.0).max(0.0),
        ))
    }

    /// The time for which a part has waited. The estimate may exceed its exact time in MPI.
    pub fn waited(&self, part: usize) -> Nanos {
        self.waits[part].strip.total().min(self.parts[part].inside.total())
    }

    /// As [`Part::sizes`], over all ranks.
    pub fn sizes(&self) -> Vec<Totals> {
        let mut sizes = vec![Totals::default(); self.parts.first().map_or(0, |it| it.sizes.len())];
        for part in self.parts {
            sizes.iter_mut().zip(&part.sizes).for_each(|(all, own)| *all += *own);
        }
        sizes
    }
}
