//! The gate through which every MPI call passes: it refuses calls before Init, after Finalize and
//! against the thread level, and lets Finalize know who is still inside.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread,
};

use crate::{
    Result,
    solo::{self, Word},
};

/// From the bottom: the threads inside, those of them in a user's function, four flags, and a
/// count of calls that wraps around. One word, so that entering is one atomic step.
static STATE: Word = Word::new();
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
#[inline(always)]
pub fn enter() -> Result<Pass> {
    let admits = |flags| flags == OPEN || flags & !INSIDE == OPEN | MULTIPLE;
    match STATE.try_change(|state| admits(state % CALL).then_some(state.wrapping_add(CALL + 1))) {
        Ok(_) => Ok(Pass(())),
        Err(_) => enter_warily(),
    }
}

#[cold]
fn enter_warily() -> Result<Pass> {
    loop {
        let state = STATE.get();
        examine(state)?;
        if STATE.try_change(|now| (now == state).then_some(now.wrapping_add(CALL + 1))).is_ok() {
            return Ok(Pass(()));
        }
    }
}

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
        state & MULTIPLE != 0 || state & INSIDE == 0,
        Other,
        "another thread is in an MPI call, which only THREAD_MULTIPLE allows: ask InitThread for it"
    );
    Ok(())
}

impl Drop for Pass {
    #[inline(always)]
    fn drop(&mut self) {
        STATE.change(|state| state - 1);
    }
}

/// Fails before Init and after Finalize.
#[inline]
pub fn ensure_open() -> Result<()> {
    ensure_running(STATE.get())
}

#[inline]
fn ensure_running(state: u64) -> Result<()> {
    ensure!(state & CLOSED == 0, Other, "MPI is finalized.");
    ensure!(state & OPEN != 0, Other, "MPI is not initialized.");
    Ok(())
}

pub(crate) fn open(multiple: bool) {
    solo::begin();
    STATE.change(|_| OPEN | if multiple { MULTIPLE } else { 0 });
}

/// Lets nobody else in. Returns whether the gate was open.
pub(crate) fn close() -> bool {
    STATE.change(|state| state & !OPEN | CLOSED) & OPEN != 0
}

/// Lets nobody in again, since the library must make no more progress. Only Abort still works.
pub(crate) fn condemn() {
    STATE.change(|state| state | BROKEN);
}

/// Runs a user's function for the library, which is not re-entrant: the thread cannot enter again.
pub(crate) fn call_back(function: impl FnOnce()) {
    STATE.change(|state| state + CALLBACK);
    IN_CALLBACK.set(true);
    function();
    IN_CALLBACK.set(false);
    STATE.change(|state| state - CALLBACK);
}

pub(crate) fn threads_inside() -> u64 {
    STATE.get() & INSIDE
}

/// Notes a test or a probe that found nothing. Threads may lose each other's counts.
#[inline]
pub(crate) fn note_vain_poll() {
    VAIN_POLLS.store(VAIN_POLLS.load(Ordering::Relaxed).wrapping_add(1), Ordering::Relaxed);
}

/// Numbers that change with every call, and with every poll that found nothing.
pub(crate) fn activity() -> (u64, u64) {
    (STATE.get() / CALL, VAIN_POLLS.load(Ordering::Relaxed))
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
        if STATE.get() & CLOSED == 0 { Ok(()) } else { interrupted() }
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
