//! What a rank tells of itself, and what it can be asked.

use serde::{Deserialize, Serialize};

use crate::{
    Rank, Tag,
    caller::{Census, Thread},
    history::Summary,
    numbering::{ANY_SOURCE, ANY_TAG},
    tally::Mailbox,
};

/// The most histories whose calls one question asks for.
pub const MOST_DETAILED: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// A snapshot.
    Look(Depth),
    /// Makes the waits for unbuffered sends fail with this report.
    Refuse(String),
    /// Ends the process.
    End,
}

/// How much a snapshot is to have. Each part costs more than the last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Depth {
    /// The identities of the histories whose latest calls are wanted.
    pub detailed: Vec<u64>,
    pub threads: bool,
    /// Exceptions and stray messages, which only a report needs.
    pub clues: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// No thread is in MPI, or one is in a user operation.
    #[default]
    Working,
    /// Of late it has made only tests and probes that found nothing.
    Polling,
    Waiting,
}

/// A send or a receive that has not been seen to finish.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Transfer {
    pub is_send: bool,
    pub communicator: u64,
    /// Places in the communicator. A receive's source and tag may be wildcards.
    pub source: Rank,
    pub destination: Rank,
    pub tag: Tag,
    pub mailbox: Mailbox,
    pub bytes: i64,
    /// Whether it is a standard send that `--check` has made synchronous.
    pub is_unbuffered: bool,
}

impl Transfer {
    /// Whether this receive would take a message from a place.
    pub fn admits(&self, source: Rank) -> bool {
        self.source == ANY_SOURCE || self.source == source
    }

    pub fn admits_tag(&self, tag: Tag) -> bool {
        self.tag == ANY_TAG || self.tag == tag
    }
}

/// Something that a wait is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    Transfer(Transfer),
    /// The call with a number in the history with an identity.
    Collective {
        id: u64,
        number: u64,
    },
    /// A non-blocking call on a file, which is at the latest the one with a number.
    FileCollective {
        id: u64,
        number: u64,
    },
    /// Other ranks' `MPI_Win_complete`.
    Epoch,
    /// All ranks' Finalize.
    Finalize,
    /// A file system, or a message that has been matched.
    Data,
    Unknown,
}

/// What one thread waits for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    /// The caller's number for the thread, if that is known.
    pub thread: Option<i64>,
    pub name: String,
    pub arguments: String,
    /// It goes on if any of them moves.
    pub needs: Vec<Need>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub rank: Rank,
    /// Grows whenever the rank is seen to have got on.
    pub epoch: u64,
    /// Its calls, empty polls among them.
    pub calls: u64,
    pub state: State,
    /// For a rank that polls, its last polls.
    pub waits: Vec<Wait>,
    /// Those that no thread waits for, too.
    pub transfers: Vec<Transfer>,
    /// Whether it receives a message that a probe has taken.
    pub receives_matched: bool,
    /// By [`Mailbox`].
    pub unreceived: Vec<u64>,
    /// The bytes that it has sent less those that it has received.
    pub unreceived_bytes: u64,
    /// The bytes in the kernel's queues for other hosts.
    pub under_way: u64,
    /// Why it might get on although none of its waits can be met.
    pub doubt: Option<String>,
    pub histories: Vec<Summary>,
    /// Whether the program's code has stopped for good, or cannot run beside the one wait.
    pub is_alone: bool,
    pub census: Option<Census>,
    /// Messages that have arrived, and that no receive has matched.
    pub strays: Vec<Transfer>,
}

impl Snapshot {
    pub fn needs(&self) -> impl Iterator<Item = &Need> {
        self.waits.iter().flat_map(|wait| &wait.needs)
    }

    pub fn threads(&self) -> &[Thread] {
        self.census.as_ref().map_or(&[], |census| &census.threads)
    }

    /// Whether nothing has happened between two snapshots of a rank.
    pub fn is_like(&self, earlier: &Self) -> bool {
        (self.epoch, self.state, self.under_way)
            == (earlier.epoch, earlier.state, earlier.under_way)
            && (self.state == State::Polling
                || (self.calls, &self.waits) == (earlier.calls, &earlier.waits))
    }

    /// Each wait with its thread, if the census has that.
    pub fn waits_with_threads(&self) -> Vec<(&Wait, Option<&Thread>)> {
        let is_named =
            |thread: &Thread| self.waits.iter().any(|wait| wait.thread == Some(thread.id));
        let mut unnamed = self.threads().iter().filter(|it| it.is_inside && !is_named(it));
        let mut thread_of = |wait: &Wait| match wait.thread {
            Some(id) => self.threads().iter().find(|thread| thread.id == id),
            None => unnamed.next(),
        };
        self.waits.iter().map(|wait| (wait, thread_of(wait))).collect()
    }
}
