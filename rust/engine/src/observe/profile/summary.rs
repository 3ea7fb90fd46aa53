//! `summary.json`. Programs read it, so a field keeps its name and meaning within a version.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    lines::{JobLine, Profile},
    part::{Part, Totals},
    seconds,
};
use crate::Rank;

const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary<'p> {
    version: u32,
    /// It stands near the top, where a job looks for it.
    job: &'p str,
    program: &'p str,
    complete: bool,
    seconds: f64,
    mpi_share: f64,
    imbalance: f64,
    findings: Vec<String>,
    lines_are_sampled: bool,
    timeline_is_sampled: bool,
    ranks: Vec<RankRow<'p>>,
    lines: Vec<LineRow<'p>>,
    message_sizes: Vec<SizeRow>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct RankRow<'p> {
    rank: Rank,
    /// A rank of which nothing is known has none.
    host: Option<&'p str>,
    seconds: f64,
    mpi_seconds: f64,
    wait_seconds: f64,
    gc_seconds: f64,
    caused_wait_seconds: f64,
    caused_by_gc_seconds: f64,
    calls: BTreeMap<&'p str, Numbers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes_to: Option<&'p BTreeMap<Rank, u64>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Numbers {
    count: u64,
    seconds: f64,
    bytes_sent: u64,
}

impl From<Totals> for Numbers {
    fn from(Totals { count, nanos, bytes }: Totals) -> Self {
        Self { count, seconds: seconds(nanos), bytes_sent: bytes }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LineRow<'p> {
    call: &'p str,
    line: &'p str,
    communicator: &'p str,
    #[serde(flatten)]
    numbers: Numbers,
    longest_seconds: f64,
    wait_seconds: f64,
    late_rank: Option<Rank>,
}

impl<'p> From<&'p JobLine> for LineRow<'p> {
    fn from(all: &'p JobLine) -> Self {
        Self {
            call: &all.line.call,
            line: &all.line.site,
            communicator: &all.line.object,
            numbers: all.totals.into(),
            longest_seconds: seconds(all.longest),
            wait_seconds: seconds(all.waited()),
            late_rank: all.blame.late.latest(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SizeRow {
    up_to_bytes: u64,
    #[serde(flatten)]
    numbers: Numbers,
}

impl<'p> Summary<'p> {
    pub fn of(profile: &'p Profile<'_>) -> Self {
        let mut ranks: Vec<_> =
            (0..profile.job.size).map(|rank| RankRow { rank, ..RankRow::default() }).collect();
        for (index, part) in profile.parts.iter().enumerate() {
            ranks[part.rank.unsigned_abs() as usize] = Self::row(profile, index, part);
        }
        let sizes = (0..u64::BITS).zip(profile.sizes()).filter(|it| it.1.count > 0);
        Self {
            version: VERSION,
            job: &profile.job.id,
            program: &profile.job.program,
            complete: profile.is_complete,
            seconds: seconds(profile.ended - profile.began),
            mpi_share: profile.mpi_share(),
            imbalance: profile.imbalance().map_or(0.0, |it| it.1),
            findings: profile.findings(),
            lines_are_sampled: profile.parts.iter().any(|it| !it.has_exact_lines),
            timeline_is_sampled: profile.is_sampled(),
            ranks,
            lines: profile.lines.iter().map(LineRow::from).collect(),
            message_sizes: sizes
                .map(|(bits, totals)| SizeRow { up_to_bytes: 1 << bits, numbers: totals.into() })
                .collect(),
        }
    }

    fn row(profile: &Profile<'_>, index: usize, part: &'p Part) -> RankRow<'p> {
        let caused = profile.blame.late.0.get(&part.rank).copied().unwrap_or_default();
        RankRow {
            rank: part.rank,
            host: Some(&part.host),
            seconds: seconds(part.nanos()),
            mpi_seconds: seconds(part.inside.total()),
            wait_seconds: seconds(profile.waited(index)),
            gc_seconds: seconds(part.pauses.strip.total()),
            caused_wait_seconds: seconds(caused.nanos),
            caused_by_gc_seconds: seconds(caused.paused),
            calls: part.totals.iter().map(|(name, &totals)| (&**name, totals.into())).collect(),
            bytes_to: Some(&part.bytes_to),
        }
    }

    /// Leaves out what grows with the square of the ranks, and all but the first lines.
    pub fn abridged(mut self, lines: usize) -> Self {
        self.ranks.iter_mut().for_each(|it| it.bytes_to = None);
        self.lines.truncate(lines);
        self
    }
}
