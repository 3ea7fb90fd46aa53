//! The gate through which every MPI call passes: it refuses calls before Init, after Finalize and
//! against the thread level, and lets Finalize know who is still inside.

use std::{
    sync::atomic::{AtomicBool, AtomicU32, Ordering},
    thread,
};

use crate::Result;

/// The number of threads inside, in the low bits, and these flags.
static STATE: AtomicU32 = AtomicU32::new(0);
const OPEN: u32 = 1 << 31;
const MULTIPLE: u32 = 1 << 30;
const CLOSED: u32 = 1 << 29;
const INSIDE: u32 = CLOSED - 1;

static EXITING: AtomicBool = AtomicBool::new(false);

/// The message of a wait that another thread's Finalize cut short. `mpi4j.Endings` knows it.
const INTERRUPTED: &str = "MPI was finalized while this thread waited";

/// Proof that the thread may call MPI, until dropped.
pub struct Pass(());

/// Lets the thread in, or says why not.
#[inline]
pub fn enter() -> Result<Pass> {
    let mut state = STATE.load(Ordering::Relaxed);
    loop {
        if state != OPEN && state & (OPEN | MULTIPLE) != OPEN | MULTIPLE {
            return refuse();
        }
        match STATE.compare_exchange_weak(state, state + 1, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => return Ok(Pass(())),
            Err(now) => state = now,
        }
    }
}

#[cold]
fn refuse() -> Result<Pass> {
    ensure_open()?;
    fail!(
        Other,
        "another thread is in an MPI call, which only THREAD_MULTIPLE allows: ask InitThread for it"
    )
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
    let state = STATE.load(Ordering::Acquire);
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

pub(crate) fn threads_inside() -> u32 {
    STATE.load(Ordering::Acquire) & INSIDE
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
