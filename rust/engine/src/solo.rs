//! Spares a rank the atomic steps that only several threads need, each of which costs a twentieth
//! of a small message's time.
//!
//! Until a second thread comes, the one that called Init changes shared data with plain loads and
//! stores, and marks those short stretches with a flag. The second thread ends that for good: it has
//! the kernel make every processor order its memory accesses, and then waits for the flag to fall.

use std::{
    cell::UnsafeCell,
    ffi::c_int,
    marker::PhantomData,
    sync::{
        Mutex, Once,
        atomic::{
            AtomicBool, AtomicU64, AtomicUsize,
            Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst},
            compiler_fence,
        },
    },
    thread,
};

use crate::sys::lock;

/// The only thread so far, or zero.
static SOLOIST: AtomicUsize = AtomicUsize::new(0);
static IN_STRETCH: AtomicBool = AtomicBool::new(false);
static TOO_LATE: Mutex<bool> = Mutex::new(false);
static ENDED: Once = Once::new();

#[inline(always)]
#[allow(clippy::cast_possible_truncation)] // It is an address.
fn this_thread() -> usize {
    // SAFETY: this takes no argument and cannot fail.
    unsafe { libc::pthread_self() as usize }
}

fn membarrier(command: c_int) -> libc::c_long {
    // SAFETY: this takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) }
}

/// Makes this thread the soloist, unless another has come or the kernel could not end that later.
pub fn begin() {
    let needed = libc::c_long::from(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    let too_late = lock(&TOO_LATE);
    if !*too_late && membarrier(libc::MEMBARRIER_CMD_QUERY).max(0) & needed != 0 {
        SOLOIST.store(this_thread(), SeqCst);
    }
}

#[cold]
fn end() {
    *lock(&TOO_LATE) = true;
    if SOLOIST.swap(0, SeqCst) != 0 {
        // Registering takes milliseconds, so ranks with one thread never do.
        let ordered = membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0
            && membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0;
        assert!(ordered, "the kernel refused a barrier that it had offered");
        while IN_STRETCH.load(Acquire) {
            thread::yield_now();
        }
    }
}

/// Proof that no other thread touches shared data. Stretches must neither nest nor wait.
struct Stretch(PhantomData<*const ()>);

impl Stretch {
    /// With `None`, all threads use atomic steps from now on.
    #[inline(always)]
    fn enter() -> Option<Self> {
        if SOLOIST.load(Relaxed) == this_thread() {
            IN_STRETCH.store(true, Relaxed);
            let stretch = Self(PhantomData);
            // The kernel's barrier is the other half: either we see the end, or it sees the flag.
            compiler_fence(SeqCst);
            if SOLOIST.load(Relaxed) != 0 {
                return Some(stretch);
            }
        }
        ENDED.call_once(end);
        None
    }
}

impl Drop for Stretch {
    #[inline(always)]
    fn drop(&mut self) {
        IN_STRETCH.store(false, Release);
    }
}

/// A word that any thread may read and change.
pub struct Word(AtomicU64);

impl Word {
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
        let Some(_alone) = Stretch::enter() else {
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
pub struct Guarded<T>(Mutex<()>, UnsafeCell<T>);

// SAFETY: `with` lends the value to one thread at a time.
unsafe impl<T: Send> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(()), UnsafeCell::new(value))
    }

    /// # Safety
    ///
    /// `work` must not use this module, nor call MPI.
    #[inline(always)]
    pub unsafe fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let alone = Stretch::enter();
        let _turn = alone.is_none().then(|| lock(&self.0));
        // SAFETY: the stretch or the lock keeps other threads out, and this one does not come again.
        work(unsafe { &mut *self.1.get() })
    }
}
