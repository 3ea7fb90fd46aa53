//! The gate through which every MPI call passes: it refuses calls before Init, after Finalize and
//! against the thread level, and lets Finalize know who is still inside.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread,
};

use crate::Result;

/// From the bottom: the threads inside, those of them in a user's function, four flags, and a
/// count of calls that wraps around. One word, so that entering is one atomic step.
static STATE: AtomicU64 = AtomicU64::new(0);
const INSIDE: u64 = CALLBACK - 1;
const CALLBACK: u64 = 1 << 20;
const OPEN: u64 = 1 << 36;
const MULTIPLE: u64 = 1 << 37;
const CLOSED: u64 = 1 << 38;
const BROKEN: u64 = 1 << 39;
const CALL: u64 = 1 << 40;

static EXITING: AtomicBool = AtomicBool::new(false);
static VAIN_POLLS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// The message of a wait that another thread's Finalize cut short. `mpi4j.Endings` knows it.
const INTERRUPTED: &str = "MPI was finalized while this thread waited";

/// Proof that the thread may call MPI, until dropped.
pub struct Pass(());

/// Lets the thread in, or says why not.
#[inline]
pub fn enter() -> Result<Pass> {
    let mut state = STATE.load(Ordering::Relaxed);
    loop {
        let now = state % CALL;
        if now != OPEN && now & !INSIDE != OPEN | MULTIPLE {
            examine(state)?;
        }
        let entered = state.wrapping_add(CALL + 1);
        match STATE.compare_exchange_weak(state, entered, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => return Ok(Pass(())),
            Err(now) => state = now,
        }
    }
}

#[cold]
fn examine(state: u64) -> Result<()> {
    ensure_running(state)?;
    ensure!(
        state & BROKEN == 0,
        Other,
        "an earlier collective was truncated half-way, and this MPI library would write its late \
         messages to memory that is no longer theirs: the job can only end"
    );
    ensure!(!IN_CALLBACK.get(), Other, "a user operation must not call MPI");
    ensure!(
        state & MULTIPLE != 0,
        Other,
        "another thread is in an MPI call, which only THREAD_MULTIPLE allows: ask InitThread for it"
    );
    Ok(())
}

impl Drop for Pass {
    #[inline]
    fn drop(&mut self) {
        STATE.fetch_sub(1, Ordering::Release);
    }
}

/// Fails before Init and after Finalize.
#[inline]
pub fn ensure_open() -> Result<()> {
    ensure_running(STATE.load(Ordering::Acquire))
}

#[inline]
fn ensure_running(state: u64) -> Result<()> {
    ensure!(state & CLOSED == 0, Other, "MPI is finalized.");
    ensure!(state & OPEN != 0, Other, "MPI is not initialized.");
    Ok(())
}

pub(crate) fn open(multiple: bool) {
    STATE.store(OPEN | if multiple { MULTIPLE } else { 0 }, Ordering::Release);
}

/// Lets nobody else in. Returns whether the gate was open.
pub(crate) fn close() -> bool {
    let closed = |state| Some(state & !OPEN | CLOSED);
    let before = STATE.fetch_update(Ordering::AcqRel, Ordering::Acquire, closed);
    before.is_ok_and(|state| state & OPEN != 0)
}

/// Lets nobody in again, since the library must make no more progress. Only Abort still works.
pub(crate) fn condemn() {
    STATE.fetch_or(BROKEN, Ordering::AcqRel);
}

/// Runs a user's function for the library, which is not re-entrant: the thread cannot enter again.
pub(crate) fn call_back(function: impl FnOnce()) {
    STATE.fetch_add(CALLBACK, Ordering::Relaxed);
    IN_CALLBACK.set(true);
    function();
    IN_CALLBACK.set(false);
    STATE.fetch_sub(CALLBACK, Ordering::Relaxed);
}

pub(crate) fn threads_inside() -> u64 {
    STATE.load(Ordering::Acquire) & INSIDE
}

/// Notes a test or a probe that found nothing. Threads may lose each other's counts.
#[inline]
pub(crate) fn note_vain_poll() {
    VAIN_POLLS.store(VAIN_POLLS.load(Ordering::Relaxed).wrapping_add(1), Ordering::Relaxed);
}

/// Numbers that change with every call, and with every poll that found nothing.
pub(crate) fn activity() -> (u64, u64) {
    (STATE.load(Ordering::Relaxed) / CALL, VAIN_POLLS.load(Ordering::Relaxed))
}

/// Notes that the process is in `exit`, where no thread can return to its caller's runtime.
pub(crate) fn note_exit() {
    EXITING.store(true, Ordering::Release);
}

pub(crate) fn is_exiting() -> bool {
    EXITING.load(Ordering::Acquire)
}

/// Paces a loop that polls MPI. We poll where C would block: it is as fast, shares a core with
/// other ranks and threads, and can be ended by Finalize.
#[derive(Default)]
pub(crate) struct Patience(u32);

impl Patience {
    /// Some tens of microseconds, after which a yield's system call no longer shows.
    const SPINS: u32 = 1024;

    #[inline]
    pub fn pause(&mut self) {
        if self.0 < Self::SPINS {
            self.0 += 1;
        } else {
            thread::yield_now();
        }
    }

    /// Pauses, and fails once another thread has closed the gate.
    #[inline]
    pub fn pause_while_open(&mut self) -> Result<()> {
        self.pause();
        if STATE.load(Ordering::Relaxed) & CLOSED == 0 { Ok(()) } else { interrupted() }
    }
}

#[cold]
fn interrupted() -> Result<()> {
    if is_exiting() {
        // Returning would block in the stopped JVM with our pass still in hand.
        drop(Pass(()));
        loop {
            thread::park();
        }
    }
    fail!(Other, "{INTERRUPTED}")
}
