//! What a call has done that its frame does not show afterwards. Operations note it for the profile,
//! which costs one branch while nobody listens.

use std::{
    cell::RefCell,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::{frame::Envelope, handle::Handle};

#[derive(Clone, Copy)]
pub(crate) enum Fact {
    /// The rank has given so many bytes to a collective.
    Gave(isize),
    /// It has come to the collective call with a number, on the object with an identity.
    Joined { id: u64, number: u64 },
    /// The request of such a call has finished.
    Completed { owner: Handle, number: u64 },
    /// A send has finished.
    Sent { owner: Handle, to: Envelope },
    /// A receive has finished.
    Received { owner: Handle, from: Envelope },
}

static ARE_WANTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static NOTED: RefCell<Vec<Fact>> = const { RefCell::new(Vec::new()) };
}

/// From now on the caller must [`take`] the facts after each call.
pub(crate) fn want() {
    ARE_WANTED.store(true, Relaxed);
}

#[inline(always)]
pub(crate) fn are_wanted() -> bool {
    ARE_WANTED.load(Relaxed)
}

/// `fact` is asked only if facts are wanted.
#[inline(always)]
pub(crate) fn note(fact: impl FnOnce() -> Option<Fact>) {
    if are_wanted() {
        fact().into_iter().for_each(keep);
    }
}

#[cold]
#[inline(never)]
fn keep(fact: Fact) {
    // A thread that finalizes at exit has lost its variables.
    let _ = NOTED.try_with(|noted| noted.borrow_mut().push(fact));
}

/// Hands over what this thread has noted. `each` must make no call that notes more.
#[inline]
pub(crate) fn take(mut each: impl FnMut(Fact)) {
    let _ = NOTED.try_with(|noted| {
        let mut noted = noted.borrow_mut();
        noted.iter().for_each(|&fact| each(fact));
        noted.clear();
    });
}
