//! The gate through which every MPI call passes: it refuses calls before Init, after Finalize and
//! against the thread level, and lets Finalize know who is still inside.
//!
//! Below `THREAD_MULTIPLE` it refuses a second thread, unless threads have been told to [`take_turns`].

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use crate::{
    Result,
    biased_lock::{self, BiasedWord},
};

/// From the bottom: the threads inside, those of them in a user's function, six flags, and a
/// count of calls that wraps around. One word, so that entering is one atomic step.
static STATE: BiasedWord = BiasedWord::new();
const INSIDE: u64 = CALLBACK - 1;
const CALLBACK: u64 = 1 << 20;
const OPEN: u64 = 1 << 36;
const MULTIPLE: u64 = 1 << 37;
const CLOSED: u64 = 1 << 38;
const BROKEN: u64 = 1 << 39;
const VISITED: u64 = 1 << 40;
/// Below `THREAD_MULTIPLE`: a thread is inside, and has not [stepped aside](step_aside).
const TURN: u64 = 1 << 41;
const CALL: u64 = 1 << 42;

/// The [`CallBacks`] that live, and above them the [`Undisturbed`].
static EXPECTED_CALL_BACKS: BiasedWord = BiasedWord::new();
const UNDISTURBED: u64 = 1 << 32;

static EXITING: AtomicBool = AtomicBool::new(false);
static REASONS_FOR_TURNS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Proof that the thread may call MPI, until dropped.
pub struct Pass(());

/// Lets the thread in, or says why not.
#[inline(always)]
pub fn enter() -> Result<Pass> {
    let admits = |flags| flags == OPEN || flags & !(INSIDE | TURN) == OPEN | MULTIPLE;
    match STATE.try_change(|state| admits(state % CALL).then_some(entered(state))) {
        Ok(_) => Ok(Pass(())),
        Err(_) => enter_or_explain(),
    }
}

#[inline(always)]
fn entered(state: u64) -> u64 {
    state.wrapping_add(CALL + 1) | TURN
}

#[cold]
fn enter_or_explain() -> Result<Pass> {
    let mut tries = 0;
    loop {
        let state = STATE.get();
        if state & VISITED != 0 {
            await_visitor();
            continue;
        }
        examine(state)?;
        if state & (MULTIPLE | TURN) == TURN {
            await_turn(&mut tries);
        } else if STATE.try_change(|now| (now == state).then_some(entered(now))).is_ok() {
            return Ok(Pass(()));
        }
    }
}

/// Adds or takes back a reason for threads to wait for each other below `THREAD_MULTIPLE`. A task
/// pool is one: the program cannot know when the pool's threads call MPI.
pub fn take_turns(begins: bool) {
    let change = |reasons: usize| if begins { Some(reasons + 1) } else { reasons.checked_sub(1) };
    // Finalize may have taken all back.
    let _ = REASONS_FOR_TURNS.fetch_update(Ordering::SeqCst, Ordering::SeqCst, change);
}

/// For Finalize, which waits without a pass, and so has no turn to give.
pub(crate) fn end_turns() {
    REASONS_FOR_TURNS.store(0, Ordering::SeqCst);
}

fn takes_turns() -> bool {
    REASONS_FOR_TURNS.load(Ordering::SeqCst) > 0
}

/// For a thread that waits inside: if threads take turns, others may call MPI during its pause.
pub(crate) fn step_aside(pause: impl FnOnce()) {
    if !takes_turns() || STATE.get() & MULTIPLE != 0 || is_anyone_undisturbed() {
        return pause();
    }
    STATE.change(|state| state & !TURN);
    pause();
    let mut tries = 0;
    while STATE.try_change(|state| (state & TURN == 0).then_some(state | TURN)).is_err() {
        await_turn(&mut tries);
    }
}

/// Most turns last microseconds, but one in a blocking collective lasts until all ranks have come.
fn await_turn(tries: &mut u32) {
    const YIELDS: u32 = 1000;
    const SLEEP: Duration = Duration::from_micros(200);
    *tries = tries.saturating_add(1);
    if *tries < YIELDS { thread::yield_now() } else { thread::sleep(SLEEP) }
}

/// For the progress thread: runs `work` with the library to itself, unless a thread is inside or the
/// library might call a user's function. The call is not counted, and callers wait for it.
pub(crate) fn visit<R>(work: impl FnOnce() -> R) -> Option<R> {
    let is_free = |state: u64| (state % CALL) & !MULTIPLE == OPEN;
    is_free(STATE.get()).then_some(())?;
    biased_lock::visit(|| {
        STATE.try_change(|state| is_free(state).then_some(state | VISITED)).ok()?;
        let result = (!expects_call_backs() && !is_exiting()).then(work);
        STATE.change(|state| state & !VISITED);
        result
    })
}

/// Returns once the progress thread is outside the library.
pub(crate) fn await_visitor() {
    while STATE.get() & VISITED != 0 {
        biased_lock::hurry_visitor();
        thread::yield_now();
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
        state & MULTIPLE != 0 || state & INSIDE == 0 || takes_turns(),
        Other,
        "another thread is in an MPI call, which only THREAD_MULTIPLE allows: ask InitThread for it"
    );
    Ok(())
}

impl Drop for Pass {
    #[inline(always)]
    fn drop(&mut self) {
        STATE.change(|state| (state - 1) & !TURN);
    }
}

/// Fails before Init and after Finalize.
#[inline]
pub fn ensure_open() -> Result<()> {
    ensure_running(STATE.get())
}

#[inline]
fn ensure_running(state: u64) -> Result<()> {
    ensure!(state & CLOSED == 0, State, "MPI is finalized.");
    ensure!(state & OPEN != 0, State, "MPI is not initialized.");
    Ok(())
}

pub(crate) fn open(multiple: bool) {
    biased_lock::bias_to_this_thread();
    STATE.change(|_| OPEN | if multiple { MULTIPLE } else { 0 });
}

/// Lets nobody else in. Returns whether the gate was open.
pub(crate) fn close() -> bool {
    let before = STATE.change(|state| state & !OPEN | CLOSED);
    await_visitor();
    before & OPEN != 0
}

/// Undoes [`close`].
pub(crate) fn reopen() {
    STATE.change(|state| state & !CLOSED | OPEN);
}

/// Lets nobody in again, since the library must make no more progress. Only Abort still works.
pub(crate) fn poison() {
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

/// While one lives, the library may run a user's function inside any call.
pub(crate) struct CallBacks(());

impl CallBacks {
    pub fn expect() -> Self {
        EXPECTED_CALL_BACKS.change(|count| count + 1);
        while is_anyone_undisturbed() {
            thread::yield_now();
        }
        Self(())
    }
}

impl Drop for CallBacks {
    fn drop(&mut self) {
        EXPECTED_CALL_BACKS.change(|count| count - 1);
    }
}

#[inline]
pub(crate) fn expects_call_backs() -> bool {
    EXPECTED_CALL_BACKS.get() % UNDISTURBED > 0
}

/// For a short transfer under a pin that stops the collector, beside other threads. While one lives,
/// the thread waits for none of them: it is given no user's function to run, and keeps its turn.
pub(crate) struct Undisturbed(());

impl Undisturbed {
    /// It is `None` if the library may run a user's function already.
    pub fn begin() -> Option<Self> {
        let begin = |word: u64| (word % UNDISTURBED == 0).then_some(word + UNDISTURBED);
        EXPECTED_CALL_BACKS.try_change(begin).ok().map(|_| Self(()))
    }
}

impl Drop for Undisturbed {
    fn drop(&mut self) {
        EXPECTED_CALL_BACKS.change(|word| word - UNDISTURBED);
    }
}

fn is_anyone_undisturbed() -> bool {
    EXPECTED_CALL_BACKS.get() >= UNDISTURBED
}

pub(crate) fn threads_inside() -> u64 {
    STATE.get() & INSIDE
}

/// Whether a thread is in a user's function.
pub(crate) fn is_in_call_back() -> bool {
    STATE.get() % OPEN >= CALLBACK
}

/// Where [`calls`] wraps around.
pub(crate) const CALLS: u64 = u64::MAX / CALL + 1;

/// A number that grows with every call.
pub(crate) fn calls() -> u64 {
    STATE.get() / CALL
}

/// Notes that the process is in `exit`, where no thread can return to its caller's runtime.
pub(crate) fn note_exit() {
    EXITING.store(true, Ordering::SeqCst);
    await_visitor();
}

pub(crate) fn is_exiting() -> bool {
    EXITING.load(Ordering::SeqCst)
}

/// For a thread that waits inside: fails once another thread has closed the gate.
#[inline]
pub(crate) fn ensure_not_closed() -> Result<()> {
    if STATE.get() & CLOSED == 0 { Ok(()) } else { interrupted() }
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
    fail!(Interrupted, "MPI was finalized while this thread waited")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(state: u64) -> String {
        examine(state).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn each_refusal_names_its_cause() {
        assert_eq!(refusal(0), "MPI is not initialized.");
        assert_eq!(refusal(CLOSED), "MPI is finalized.");
        assert!(refusal(OPEN | BROKEN).contains("the job can only end"));
        assert!(refusal(OPEN + 1).contains("only THREAD_MULTIPLE allows"));
        assert_eq!(refusal((OPEN | MULTIPLE) + 1), "");
    }

    /// The gate belongs to the process, so one test takes it through its whole life.
    #[test]
    fn it_counts_the_threads_inside_and_keeps_user_operations_and_latecomers_out() {
        assert!(enter().is_err());
        open(true);
        assert_eq!(thread::spawn(|| visit(calls)).join().unwrap(), Some(0));
        let passes = [enter().unwrap(), enter().unwrap()];
        assert_eq!((threads_inside(), calls()), (2, 2));
        assert_eq!(visit(calls), None);
        call_back(|| {
            assert_eq!(enter().err().unwrap().to_string(), "a user operation must not call MPI");
            assert!(thread::spawn(|| enter().is_ok()).join().unwrap());
        });
        assert!(ensure_not_closed().is_ok());
        assert!(close() && !close());
        assert!(enter().is_err() && ensure_not_closed().is_err());
        drop(passes);
        assert_eq!(threads_inside(), 0);
    }
}
