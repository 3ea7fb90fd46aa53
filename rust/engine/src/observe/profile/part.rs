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

/// Events that a rank and its partners count alike, in one word, since each call looks one up.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Channel(u64);

/// Whom a channel's events concern. Ranks are those of the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partner {
    Receiver(Rank),
    Sender(Rank),
    /// All that have a communicator, a window or a file.
    Members,
}

impl Channel {
    const RECEIVES: u64 = 1;
    const COLLECTIVES: u64 = 2;

    /// Messages with different tags or communicators may be received out of order, but a channel for
    /// each would need room without bound. So those of one class share one.
    #[inline(always)]
    pub fn class(communicator: u64, tag: Tag) -> Tag {
        (communicator % 61) as Tag * 32 + (tag.unsigned_abs() % 31).try_into().unwrap_or(0)
    }

    #[inline(always)]
    pub fn to(receiver: Rank, class: Tag) -> Self {
        Self(u64::from(receiver.unsigned_abs()) << 32 | u64::from(class.unsigned_abs()) << 2)
    }

    #[inline(always)]
    pub fn from(sender: Rank, class: Tag) -> Self {
        Self(Self::to(sender, class).0 | Self::RECEIVES)
    }

    /// The collective calls on the object with an identity.
    #[inline(always)]
    pub fn collectives(id: u64) -> Self {
        Self(id << 2 | Self::COLLECTIVES)
    }

    #[inline(always)]
    #[allow(clippy::cast_possible_truncation)] // It has only so many bits.
    pub fn hash_of(self, bits: u32) -> usize {
        (self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - bits)) as usize
    }

    #[allow(clippy::cast_possible_truncation)] // Unpacking bit fields.
    pub fn partner(self) -> Partner {
        match self.0 & 3 {
            Self::COLLECTIVES => Partner::Members,
            Self::RECEIVES => Partner::Sender((self.0 >> 32) as Rank),
            _ => Partner::Receiver((self.0 >> 32) as Rank),
        }
    }

    /// This channel of a rank, as its partners know it.
    pub fn other_end(self, rank: Rank) -> Self {
        match self.partner() {
            Partner::Members => self,
            _ => Self(Self::to(rank, 0).0 | (self.0 & u64::from(u32::MAX)) ^ Self::RECEIVES),
        }
    }
}

/// What a call could not finish without: the partners' event with a number, from 1 on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Need {
    pub channel: Channel,
    pub number: u64,
}

/// Some of a call's needs: the first and the last, since the first parts of a call and the last requests
/// of a wait are those that take the time.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Needs {
    count: usize,
    kept: [Need; 4],
}

impl Needs {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn add(&mut self, need: Need) {
        self.kept[if self.count < 4 { self.count } else { 2 + self.count % 2 }] = need;
        self.count += 1;
    }

    #[inline(always)]
    pub fn kept(&self) -> &[Need] {
        &self.kept[..self.count.min(4)]
    }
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
    pub needs: Needs,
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

impl Line {
    /// In place of the site of a call that was under way when the part was taken.
    pub const UNRETURNED: &str = "(had not returned)";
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
    /// That of the thread that called Init, if it has made a good share of the calls. The others, such
    /// as a listener, then do not hold the rank up.
    pub leader_inside: Option<Nanos>,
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
        self.nanos().saturating_sub(self.leader_inside.unwrap_or_else(|| self.inside.total()))
    }

    /// Microseconds from `start` to a time of this rank, corrected for the drift of its clock.
    pub fn micros(&self, start: Nanos, time: Nanos) -> f64 {
        let progress = time.saturating_sub(self.began) as f64 / self.nanos().max(1) as f64;
        (time.saturating_sub(start) as f64 + self.drift as f64 * progress).round() / 1e3
    }
}
