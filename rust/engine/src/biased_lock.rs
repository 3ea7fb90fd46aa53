//! Locks that cost no atomic instruction while only one thread uses the engine.
//!
//! Until a second thread comes, the one that called Init changes shared data with plain loads and
//! stores, and marks those short sections with a flag. The second thread revokes that for good: it
//! has the kernel make every thread order its memory accesses, and then waits for the flag to fall.
//! The progress thread only suspends the bias, in the same way, for the time of a [`visit`].

use std::{
    cell::UnsafeCell,
    marker::PhantomData,
    sync::{
        Mutex, TryLockError,
        atomic::{
            AtomicBool, AtomicU64, AtomicUsize,
            Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst},
            compiler_fence,
        },
    },
    thread,
};

use crate::{os, sys::lock};

/// The only thread so far, or zero.
static OWNER: AtomicUsize = AtomicUsize::new(0);
static IN_SECTION: AtomicBool = AtomicBool::new(false);
/// Locked by whoever changes the owner, and throughout a visit.
static TURN: Mutex<()> = Mutex::new(());
static REVOKED: AtomicBool = AtomicBool::new(false);
static VISITOR: AtomicUsize = AtomicUsize::new(0);
static IS_AWAITED: AtomicBool = AtomicBool::new(false);

/// Biases all locks to this thread, unless another has come or the kernel could not revoke that.
pub fn bias_to_this_thread() {
    let _turn = lock(&TURN);
    if !REVOKED.load(Relaxed) && os::thread::can_fence_all() {
        OWNER.store(os::thread::pointer(), SeqCst);
    }
}

/// Takes the bias away, and returns the thread that had it. The caller holds [`TURN`].
fn suspend() -> usize {
    let owner = OWNER.swap(0, SeqCst);
    if owner != 0 {
        os::thread::fence_all();
        while IN_SECTION.load(Acquire) {
            thread::yield_now();
        }
    }
    owner
}

/// Lets this thread use the locks without ending the bias. Until it has been ended, others who need
/// a lock wait meanwhile, so `work` should return soon after [`is_awaited`].
pub fn visit<R>(work: impl FnOnce() -> R) -> R {
    let _turn = lock(&TURN);
    IS_AWAITED.store(false, Relaxed);
    let owner = suspend();
    VISITOR.store(os::thread::pointer(), Relaxed);
    let result = work();
    VISITOR.store(0, Relaxed);
    OWNER.store(owner, SeqCst);
    result
}

/// Whether a thread other than the first may have used the engine.
pub fn has_other_threads() -> bool {
    REVOKED.load(Relaxed)
}

/// Tells a visitor that another thread waits for it.
pub fn hurry_visitor() {
    IS_AWAITED.store(true, Relaxed);
}

pub fn is_awaited() -> bool {
    IS_AWAITED.load(Relaxed)
}

/// Waits for a visit to end, and revokes the bias if it is another thread's. Returns whether this
/// thread has it.
#[inline(never)]
fn settle() -> bool {
    if VISITOR.load(Relaxed) == os::thread::pointer() {
        return false;
    }
    let _turn = loop {
        // The visit may be only beginning, which clears the flag.
        hurry_visitor();
        match TURN.try_lock() {
            Err(TryLockError::WouldBlock) => thread::yield_now(),
            turn => break turn,
        }
    };
    let is_owner = OWNER.load(Relaxed) == os::thread::pointer();
    if !is_owner {
        suspend();
        REVOKED.store(true, Release);
    }
    is_owner
}

/// Proof that no other thread touches shared data.
struct Section(PhantomData<*const ()>);

impl Section {
    /// With `None`, this thread must use atomic instructions.
    #[inline(always)]
    fn enter() -> Option<Self> {
        Self::enter_as_owner().or_else(Self::enter_after_settling)
    }

    #[inline(always)]
    fn enter_as_owner() -> Option<Self> {
        if OWNER.load(Acquire) != os::thread::pointer() {
            return None;
        }
        assert!(!IN_SECTION.load(Relaxed), "biased locks must not nest");
        IN_SECTION.store(true, Relaxed);
        let section = Self(PhantomData);
        // The kernel's barrier is the other half: either we see the end, or it sees the flag.
        compiler_fence(SeqCst);
        (OWNER.load(Acquire) != 0).then_some(section)
    }

    #[cold]
    #[inline(never)]
    fn enter_after_settling() -> Option<Self> {
        while !REVOKED.load(Acquire) && settle() {
            if let Some(section) = Self::enter_as_owner() {
                return Some(section);
            }
        }
        None
    }
}

impl Drop for Section {
    #[inline(always)]
    fn drop(&mut self) {
        IN_SECTION.store(false, Release);
    }
}

/// A word that any thread may read and change.
pub struct BiasedWord(AtomicU64);

impl BiasedWord {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Acquire)
    }

    /// Changes the word in one step, unless `change` declines. Either way, returns what it was.
    #[inline(always)]
    pub fn try_change(&self, mut change: impl FnMut(u64) -> Option<u64>) -> Result<u64, u64> {
        let Some(_alone) = Section::enter() else {
            return self.0.fetch_update(AcqRel, Acquire, change);
        };
        let before = self.0.load(Relaxed);
        self.0.store(change(before).ok_or(before)?, Release);
        Ok(before)
    }

    /// Changes the word in one step, and returns what it was.
    #[inline(always)]
    pub fn change(&self, change: impl Fn(u64) -> u64) -> u64 {
        let (Ok(before) | Err(before)) = self.try_change(|word| Some(change(word)));
        before
    }
}

/// A value that one thread at a time may use.
#[derive(Default)]
pub struct BiasedLock<T>(Mutex<()>, UnsafeCell<T>);

// SAFETY: `with` lends the value to one thread at a time.
unsafe impl<T: Send> Sync for BiasedLock<T> {}

impl<T> BiasedLock<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(()), UnsafeCell::new(value))
    }

    /// `work` must not wait, call MPI or take another of these locks, as dropping a handle's
    /// reference or pooled memory does.
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let alone = Section::enter();
        let turn = if alone.is_none() { Some(lock(&self.0)) } else { None };
        // SAFETY: the section or the mutex keeps other threads out, and neither admits this one twice.
        let result = work(unsafe { &mut *self.1.get() });
        // Left to itself, the compiler calls the option's destructor also when there is no turn.
        if let Some(turn) = turn {
            drop(turn);
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_change_is_lost_while_other_threads_visit_or_revoke_the_bias() {
        const ROUNDS: u64 = 200_000;
        let (word, sum) = (BiasedWord::new(), BiasedLock::new(0));
        let add = || {
            word.change(|word| word + 1);
            sum.with(|sum| *sum += 1);
        };
        let count = || (0..ROUNDS).for_each(|_| add());
        bias_to_this_thread();
        thread::scope(|scope| {
            scope
                .spawn(|| (0..ROUNDS / 1000).for_each(|_| visit(|| (0..1000).for_each(|_| add()))));
            count();
        });
        thread::scope(|scope| {
            scope.spawn(count);
            scope.spawn(count);
            count();
        });
        assert_eq!((word.get(), sum.with(|sum| *sum)), (5 * ROUNDS, 5 * ROUNDS));
    }
}
