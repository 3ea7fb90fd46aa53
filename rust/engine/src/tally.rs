//! Counts of the messages that a frame has sent and received. Each frame has its own, so that counting
//! needs no atomic instruction, and whoever wants the totals adds them up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Rank, datatype::Element};

/// A number that one thread at a time changes, and any may read.
#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    #[inline(always)]
    pub fn subtract(&self, amount: u64) {
        self.add(amount.wrapping_neg());
    }
}

/// Stands for a rank of a communicator as the destination of messages. Several share one, and those
/// that differ by [`MAILBOXES`] are the same.
pub(crate) type Mailbox = u8;

pub(crate) const MAILBOXES: usize = 64;

#[inline(always)]
pub(crate) fn mailbox(communicator: u64, rank: Rank) -> Mailbox {
    communicator.to_le_bytes()[0].wrapping_add(rank.to_le_bytes()[0])
}

pub(crate) struct Tally {
    /// The bytes of each [`Element`].
    pub sent: [Counter; Element::COUNT],
    pub received: [Counter; Element::COUNT],
    /// Messages sent less messages taken. Where the sum over the job is zero, none is under way.
    pub unreceived: [Counter; MAILBOXES],
}

impl Tally {
    pub fn new() -> Self {
        Self {
            sent: [const { Counter::new() }; Element::COUNT],
            received: [const { Counter::new() }; Element::COUNT],
            unreceived: [const { Counter::new() }; MAILBOXES],
        }
    }

    #[inline(always)]
    pub fn send(&self, mailbox: Mailbox, element: Element, bytes: isize) {
        self.unreceived[usize::from(mailbox) % MAILBOXES].add(1);
        self.sent[element as usize].add(bytes.unsigned_abs() as u64);
    }

    /// A matching probe takes a message before it is received, and then `mailbox` is `None` here.
    #[inline(always)]
    pub fn receive(&self, mailbox: Option<Mailbox>, element: Element, bytes: isize) {
        if let Some(mailbox) = mailbox {
            self.take(mailbox);
        }
        self.received[element as usize].add(bytes.unsigned_abs() as u64);
    }

    #[inline(always)]
    pub fn take(&self, mailbox: Mailbox) {
        self.unreceived[usize::from(mailbox) % MAILBOXES].subtract(1);
    }
}
