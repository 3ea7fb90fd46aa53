//! What one rank has recorded.
//!
//! Calls, contacts and pauses are sampled by time. The *instants* are the multiples of a power of two on
//! the job's clock, and a rank keeps what it needs to tell its state at each of them. When its room is
//! full it drops every other instant. So all ranks know the same instants, without a message.

use std::{collections::BTreeMap, ops::AddAssign};

use serde::{Deserialize, Serialize};

use super::{Nanos, strip::Strip};
use crate::{Rank, Tag};

/// Whether an instant lies after the first time and not after the second.
#[inline(always)]
pub fn covers_instant(from: Nanos, to: Nanos, shift: u32) -> bool {
    from >> shift != to >> shift
}

/// Events that a rank and its partners count alike. Ranks are those of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channel {
    /// Messages with one class of tags.
    To(Rank, u8),
    From(Rank, u8),
    /// The collective calls on the object with an identity.
    Collectives(u64),
}

impl Channel {
    /// Messages with different tags may be received out of order, but a channel for each tag would
    /// need room without bound.
    #[inline(always)]
    pub fn class_of(tag: Tag) -> u8 {
        (tag.unsigned_abs() % 7) as u8
    }
}

/// What a call could not finish without: the partners' event with a number, from 1 on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Need {
    pub channel: Channel,
    pub number: u64,
}

/// The first event of a channel since an instant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Contact {
    pub channel: Channel,
    pub time: Nanos,
    /// The number and the time of the event before.
    pub before: (u64, Nanos),
}

/// A call of the program.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Call {
    pub began: Nanos,
    pub ended: Nanos,
    pub thread: i64,
    /// An index into [`Part::lines`].
    pub line: usize,
    /// What it has sent, if it is a call that sends.
    pub bytes: Option<u64>,
    pub peer: Option<Rank>,
    pub needs: [Option<Need>; 4],
    /// When they were met. A test that has found nothing has the needs of a later call.
    pub met: Nanos,
}

impl Call {
    #[inline(always)]
    pub fn totals(&self) -> Totals {
        Totals { count: 1, nanos: self.ended - self.began, bytes: self.bytes.unwrap_or(0) }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub count: u64,
    pub nanos: Nanos,
    pub bytes: u64,
}

impl AddAssign for Totals {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.nanos += other.nanos;
        self.bytes += other.bytes;
    }
}

/// A call at a line of the program, on a communicator, a window or a file.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Line {
    pub call: String,
    pub site: String,
    pub object: String,
}

/// The pauses of the collector.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pauses {
    pub strip: Strip,
    pub shift: u32,
    pub sample: Vec<(Nanos, Nanos)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Part {
    pub rank: Rank,
    pub host: String,
    pub began: Nanos,
    pub ended: Nanos,
    /// What rank 0's clock has gained on this one's meanwhile.
    pub drift: i64,
    /// The time in which any thread was in a call.
    pub inside: Strip,
    pub pauses: Pauses,
    pub totals: BTreeMap<String, Totals>,
    /// The totals of these are estimates, unless [`Self::has_exact_lines`].
    pub lines: Vec<(Line, Totals)>,
    pub has_exact_lines: bool,
    pub bytes_to: BTreeMap<Rank, u64>,
    /// The calls that send, by the bits that their bytes less one need.
    pub sizes: Vec<Totals>,
    /// The base-2 logarithm of the time between instants. While it is zero, all calls are kept.
    pub shift: u32,
    pub calls: Vec<Call>,
    pub contacts: Vec<Contact>,
    pub threads: BTreeMap<i64, String>,
}

impl Part {
    pub fn nanos(&self) -> Nanos {
        self.ended - self.began
    }

    /// The time outside MPI, with that of the collector.
    pub fn busy(&self) -> Nanos {
        self.nanos().saturating_sub(self.inside.total())
    }

    /// Microseconds from `start` to a time of this rank, corrected for the drift of its clock.
    pub fn micros(&self, start: Nanos, time: Nanos) -> f64 {
        let progress = time.saturating_sub(self.began) as f64 / self.nanos().max(1) as f64;
        (time.saturating_sub(start) as f64 + self.drift as f64 * progress).round() / 1e3
    }
}
