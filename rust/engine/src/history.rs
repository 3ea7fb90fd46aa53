//! The collective calls that this rank has made on a communicator, a window or a file: their number,
//! digests of all of them, and the latest. Ranks compare these when the job stands still or ends.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Deref,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    check::{
        self,
        collective::{Flow, OwnCall, Pending},
    },
    facts::{self, Fact},
    job, os,
    routine::Routine,
    signature::{Membership, Signature},
    sys::{ffi, lock},
    tally::Counter,
};

/// How many calls are remembered, and how many histories of freed objects.
const REMEMBERED: usize = 128;
const RETIRED: usize = 64;

/// Hashes of all calls so far. Ranks that agree have the same `strict`. If all have the same `vague`,
/// they have the same `full`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digests {
    pub strict: u64,
    pub full: u64,
    pub vague: u64,
}

/// A history as other ranks get it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub member: Membership,
    pub name: String,
    pub calls: u64,
    pub digests: Digests,
    /// The bytes that this rank has named as a receiver of rooted calls, less those that it has sent.
    pub surplus: i64,
    /// The last of its calls, if they were asked for.
    pub latest: Vec<Signature>,
}

impl Summary {
    /// The call with a number, from 1 on, if it is known.
    pub fn call(&self, number: u64) -> Option<Signature> {
        let back = usize::try_from(self.calls.checked_sub(number)?).ok()?;
        self.latest.iter().rev().nth(back).copied()
    }
}

/// MPI lets one thread at a time make an object's collective calls, and only that one changes this.
#[repr(C)]
pub(crate) struct Record {
    pub member: Membership,
    /// The thread that is in a blocking call, or zero.
    caller: AtomicUsize,
    calls: Counter,
    digests: [Counter; 3],
    surplus: Counter,
    latest: [[Counter; 2]; REMEMBERED],
    name: Mutex<String>,
}

/// Owns a record, and retires it with its object.
pub(crate) struct History(Arc<Record>);

struct Archive {
    live: BTreeMap<usize, Arc<Record>>,
    retired: VecDeque<Arc<Record>>,
    /// Of all that have been retired.
    shares: [u64; 4],
}

static ARCHIVE: Mutex<Archive> =
    Mutex::new(Archive { live: BTreeMap::new(), retired: VecDeque::new(), shares: [0; 4] });

/// Adds a word to a hash.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(27) ^ word).wrapping_add(1).wrapping_mul(0x2545_f491_4f6c_dd1d)
}

impl History {
    pub(crate) fn new(member: Membership, name: String) -> Self {
        let record = Arc::new(Record {
            member,
            caller: AtomicUsize::new(0),
            calls: Counter::new(),
            digests: Default::default(),
            surplus: Counter::new(),
            latest: [const { [Counter::new(), Counter::new()] }; REMEMBERED],
            name: Mutex::new(name),
        });
        lock(&ARCHIVE).live.insert(Arc::as_ptr(&record).addr(), record.clone());
        Self(record)
    }

    /// Sets what reports call the object.
    pub fn rename(&self, name: String) {
        *lock(&self.0.name) = name;
    }

    /// Ends a call that [`Entered::keep`] has left under way.
    pub fn leave(&self) {
        self.0.caller.store(0, Relaxed);
    }
}

impl Deref for History {
    type Target = Record;

    #[inline(always)]
    fn deref(&self) -> &Record {
        &self.0
    }
}

impl Drop for History {
    fn drop(&mut self) {
        let mut archive = lock(&ARCHIVE);
        archive.live.remove(&Arc::as_ptr(&self.0).addr());
        if self.calls.get() > 0 {
            archive.shares = add(archive.shares, self.shares());
            archive.retired.truncate(RETIRED - 1);
            archive.retired.push_front(self.0.clone());
        }
    }
}

/// A blocking call is under way while this lives.
#[must_use]
pub(crate) struct Entered<'h>(Option<&'h Record>);

impl Entered<'_> {
    /// The history of the window or the file that the call makes. One that only serves another has no
    /// identity.
    pub fn history_of_child(&self, what: &str) -> History {
        match self.0 {
            Some(parent) => parent.child(format!("{what} on {}", parent.name())),
            None => History::new(Membership::default(), what.into()),
        }
    }

    /// Leaves the call under way, and returns whether it is more than a part of another.
    pub fn keep(self) -> bool {
        std::mem::ManuallyDrop::new(self).0.is_some()
    }
}

impl Drop for Entered<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(record) = self.0 {
            record.caller.store(0, Relaxed);
        }
    }
}

impl Record {
    #[inline(always)]
    pub fn calls(&self) -> u64 {
        self.calls.get()
    }

    /// The identity of an object that the latest call has made. `part` tells those of one call apart.
    pub fn child_id(&self, part: u64) -> u64 {
        let id = self.member.id;
        if id == 0 { 0 } else { mix(mix(id, self.calls.get()), part).max(1) }
    }

    /// The history of an object that the latest call has made for the same ranks.
    pub fn child(&self, name: String) -> History {
        History::new(Membership { id: self.child_id(u64::MAX), ..self.member }, name)
    }

    /// Whether its ranks compare each call before they make it.
    #[inline(always)]
    pub fn is_checked(&self) -> bool {
        check::is_on() && self.member.id != 0 && !job::is_mixed()
    }

    /// Whether a call is under way, of which any other is a part.
    #[inline(always)]
    fn is_entered(&self) -> bool {
        self.caller.load(Relaxed) != 0
    }

    #[inline(always)]
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Both wrap around.
    fn note(&self, signature: Signature, surplus: isize) {
        let calls = self.calls.get();
        let ([first, second], place) =
            (signature.words(), &self.latest[calls as usize % REMEMBERED]);
        place[0].set(first);
        place[1].set(second);
        let [strict, full] = signature.essence(self.member.is_inter());
        for (digest, word) in self.digests.iter().zip([strict, full, signature.vagueness()]) {
            digest.set(mix(digest.get(), word));
        }
        self.surplus.add(surplus as u64);
        self.calls.set(calls + 1);
        let Membership { id, places, .. } = self.member;
        facts::note(|| (id != 0 && places > 1).then_some(Fact::Joined { id, number: calls + 1 }));
    }

    /// Notes a call whose arguments have passed this rank's own checks, just before it is made. `flows`
    /// is asked only if the ranks compare their calls, which they do on `comm`. For a non-blocking call
    /// that comparison is returned unfinished.
    #[inline(always)]
    pub fn enter_with(
        &self,
        (signature, surplus): (Signature, isize),
        comm: ffi::MPI_Comm,
        flows: impl FnOnce() -> Result<Vec<Flow>>,
    ) -> Result<(Entered<'_>, Option<Box<Pending>>)> {
        if self.is_entered() {
            return Ok((Entered(None), None));
        } else if self.is_checked() && self.member.places > 1 {
            return self.enter_checked((signature, surplus), comm, flows()?);
        }
        Ok((self.open(signature, surplus), None))
    }

    /// As [`Self::enter_with`], for a blocking call without data.
    #[inline(always)]
    pub fn enter(&self, routine: Routine, comm: ffi::MPI_Comm) -> Result<Entered<'_>> {
        self.enter_with((Signature::of(routine), 0), comm, || Ok(Vec::new())).map(|it| it.0)
    }

    /// Notes a non-blocking call without data that the ranks do not compare at once.
    pub fn note_start(&self, routine: Routine) {
        self.note(Signature { is_nonblocking: true, ..Signature::of(routine) }, 0);
    }

    #[inline(always)]
    fn open(&self, signature: Signature, surplus: isize) -> Entered<'_> {
        self.note(signature, surplus);
        if signature.is_nonblocking {
            return Entered(None);
        }
        self.caller.store(os::thread::pointer(), Relaxed);
        Entered(Some(self))
    }

    #[cold]
    #[inline(never)]
    fn enter_checked(
        &self,
        (signature, surplus): (Signature, isize),
        comm: ffi::MPI_Comm,
        flows: Vec<Flow>,
    ) -> Result<(Entered<'_>, Option<Box<Pending>>)> {
        let call = OwnCall { signature, flows, comm, member: self.member };
        let counters = || self.digests.iter().chain([&self.surplus, &self.calls]);
        let before: Vec<_> = counters().map(Counter::get).collect();
        let entered = self.open(signature, surplus);
        if signature.is_nonblocking {
            return Ok((entered, Some(call.start()?)));
        }
        // If they disagree, no rank makes the call.
        call.compare().inspect_err(|_| counters().zip(before).for_each(|(it, was)| it.set(was)))?;
        Ok((entered, None))
    }

    /// The thread that is in a blocking call, which is the latest.
    pub fn caller(&self) -> Option<usize> {
        Some(self.caller.load(Relaxed)).filter(|&thread| thread != 0)
    }

    #[allow(clippy::cast_possible_wrap)] // It wraps around.
    pub fn summary(&self, with_latest: bool) -> Summary {
        let (calls, [strict, full, vague]) =
            (self.calls(), self.digests.each_ref().map(Counter::get));
        let known = if with_latest { calls.min(REMEMBERED as u64) } else { 0 };
        Summary {
            member: self.member,
            name: self.name(),
            calls,
            digests: Digests { strict, full, vague },
            surplus: self.surplus.get() as i64,
            latest: (calls - known + 1..=calls).filter_map(|number| self.call(number)).collect(),
        }
    }

    pub fn name(&self) -> String {
        lock(&self.name).clone()
    }

    /// The call with a number, from 1 on, if it is still known.
    pub fn call(&self, number: u64) -> Option<Signature> {
        (self.calls().checked_sub(number)? < REMEMBERED as u64).then_some(())?;
        let place = &self.latest[usize::try_from(number.checked_sub(1)?).ok()? % REMEMBERED];
        Some(Signature::from_words(place.each_ref().map(Counter::get)))
    }

    /// This rank's part of [`shares`].
    fn shares(&self) -> [u64; 4] {
        let Membership { id, place, places, .. } = self.member;
        if id == 0 || self.calls() == 0 {
            return [0; 4];
        }
        let weight = if place == 0 { 1_u64.wrapping_sub(places.unsigned_abs().into()) } else { 1 };
        let [strict, full, vague] = self
            .digests
            .each_ref()
            .map(|digest| mix(mix(id, digest.get()), 0).wrapping_mul(weight));
        [strict, full, vague, self.surplus.get()]
    }
}

fn add(one: [u64; 4], other: [u64; 4]) -> [u64; 4] {
    std::array::from_fn(|index| one[index].wrapping_add(other[index]))
}

/// A number for each of the three [`Digests`], whose sum over the job is zero if the ranks of every
/// object that there ever was have the same digest. The fourth is the surplus.
pub(crate) fn shares() -> [u64; 4] {
    let archive = lock(&ARCHIVE);
    archive.live.values().map(|record| record.shares()).fold(archive.shares, add)
}

/// The records of all live objects, and of those that were freed last.
pub(crate) fn all() -> Vec<Arc<Record>> {
    let archive = lock(&ARCHIVE);
    archive.live.values().chain(&archive.retired).cloned().collect()
}
