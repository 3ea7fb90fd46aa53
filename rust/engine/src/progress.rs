//! Waiting. We poll where C would block: it is as fast, shares a core with other ranks and threads,
//! lets an idle rank sleep, and can be ended by Finalize.

use std::{
    cell::Cell,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    Result, gate, os,
    sys::{self, ffi, lock},
};

/// Polls without a pause. They take some tens of microseconds, after which a yield no longer shows.
const SPINS: u32 = 1024;

/// The same for a caller that pauses by itself, and may have thousands of others waiting their turn.
const SPINS_BEFORE_RETURN: u32 = 32;

/// How long a wait lasts before its first sleep.
const AWAKE_AT_FIRST: Duration = Duration::from_millis(4);

/// How long it polls after each sleep, since a library looks at some transports only now and then.
const AWAKE_AFTER_SLEEP: Duration = Duration::from_micros(10);

/// How long it stays awake after a poll that moved data.
const AWAKE_AFTER_WORK: Duration = Duration::from_micros(500);

/// MPI does not say whether a poll moved data, but one that did not takes less than this.
pub const EMPTY_POLL: Duration = Duration::from_micros(4);
const EMPTY_POLL_PER_REQUEST: Duration = Duration::from_nanos(30);

/// A sleep takes this part of the time waited so far, and so prolongs a wait by no more.
const SLEEP_DIVISOR: u32 = 16;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

static EMPTY_POLLS: AtomicU64 = AtomicU64::new(0);
static INTERRUPTIBLE: AtomicU64 = AtomicU64::new(0);
static SERVICES: AtomicUsize = AtomicUsize::new(0);

/// Work for a thread that waits in MPI, from one that must not call it. A failure ends the wait.
pub type Errand = Box<dyn FnOnce() -> Result<()> + Send>;

/// Each is for one thread, or for any.
static ERRANDS: Mutex<Vec<(Option<usize>, Errand)>> = Mutex::new(Vec::new());
static HAS_ERRANDS: AtomicBool = AtomicBool::new(false);

/// Notes a test or a probe that found nothing. Threads may lose each other's counts.
#[inline]
fn note_empty_poll() {
    EMPTY_POLLS.store(EMPTY_POLLS.load(Relaxed).wrapping_add(1), Relaxed);
}

/// A number that changes with every test or probe that found nothing.
pub fn empty_polls() -> u64 {
    EMPTY_POLLS.load(Relaxed)
}

/// How many threads are pausing in waits that Finalize can end.
pub fn interruptible_waits() -> u64 {
    INTERRUPTIBLE.load(Relaxed)
}

/// Leaves errands for the next pause of a wait, in place of those that have not been taken.
pub fn set_errands(errands: Vec<(Option<usize>, Errand)>) {
    let mut all = lock(&ERRANDS);
    HAS_ERRANDS.store(!errands.is_empty(), Relaxed);
    *all = errands;
}

#[cold]
fn run_errand() -> Result<()> {
    let mut all = lock(&ERRANDS);
    let own =
        all.iter().position(|(thread, _)| thread.is_none_or(|it| it == os::thread::pointer()));
    let errand = own.map(|at| all.remove(at).1);
    HAS_ERRANDS.store(!all.is_empty(), Relaxed);
    drop(all);
    errand.map_or(Ok(()), |errand| errand())
}

/// While one lives, no wait sleeps: other ranks may need this one to poll for each of their small
/// operations, which take too little time to be noticed.
pub struct Service(());

impl Service {
    pub fn begin() -> Self {
        SERVICES.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        SERVICES.fetch_sub(1, Relaxed);
    }
}

/// How far a wait has come, in nanoseconds of [`os::thread::now`]. All zero is a new wait.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Backoff {
    pub began: u64,
    pub awake_until: u64,
    /// How long to sleep before the next poll. Zero means to yield.
    pub sleep: u64,
}

#[allow(clippy::cast_possible_truncation)] // 64 bits hold centuries.
pub fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

impl Backoff {
    /// Chooses the pause after a poll of so many requests that took a time.
    fn advance(&mut self, now: u64, took: u64, requests: usize) {
        let per_poll = nanos(EMPTY_POLL_PER_REQUEST) * requests as u64;
        let awake_for = match () {
            () if self.began == 0 => AWAKE_AT_FIRST,
            // The first poll after a sleep is slow anyway, since the caches are cold.
            () if self.sleep > 0 => AWAKE_AFTER_SLEEP,
            () if took > nanos(EMPTY_POLL) + per_poll => AWAKE_AFTER_WORK,
            () => Duration::ZERO,
        };
        self.began = if self.began == 0 { now } else { self.began };
        self.awake_until = self.awake_until.max(now + nanos(awake_for));
        self.sleep = match now < self.awake_until || SERVICES.load(Relaxed) > 0 {
            true => 0,
            false => ((now - self.began) / u64::from(SLEEP_DIVISOR))
                .min(nanos(LONGEST_SLEEP) + 8 * per_poll),
        };
    }
}

/// How long a call goes on polling.
#[derive(Clone, Copy)]
pub enum Wait<'b> {
    /// It polls once.
    No,
    /// Until it is done.
    ToTheEnd,
    /// Until it is done, or another thread has begun to finalize.
    WhileOpen,
    /// Until it would pause, which it leaves to the caller. A virtual thread must do that in Java.
    UntilPause(&'b Cell<Backoff>),
}

/// The one wait loop: it spins, then yields, then sleeps. `poll(tries)` looks at so many `requests`
/// up to `tries` times, and returns `None` if that was in vain. So does this, if it must not go on.
#[inline(always)]
pub fn wait<T>(
    wait: Wait<'_>,
    requests: usize,
    mut poll: impl FnMut(u32) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let (mut tries, mut pauses) = (1, Pauses::default());
    match &wait {
        Wait::No => {}
        Wait::UntilPause(backoff) if backoff.get().began > 0 => {
            pauses.resumed = nanos(os::thread::now())
        }
        Wait::UntilPause(_) => tries = SPINS_BEFORE_RETURN,
        Wait::ToTheEnd | Wait::WhileOpen => tries = SPINS,
    }
    loop {
        if let Some(result) = poll(tries)? {
            return Ok(Some(result));
        }
        match wait {
            Wait::No => {}
            Wait::UntilPause(backoff) => backoff.set(pauses.choose(backoff.get(), requests)),
            Wait::ToTheEnd | Wait::WhileOpen => {
                if matches!(wait, Wait::WhileOpen) {
                    pauses.note_interruptible();
                    gate::ensure_not_closed()?;
                }
                pauses.pause(requests)?;
                tries = 1;
                continue;
            }
        }
        note_empty_poll();
        return Ok(None);
    }
}

/// As [`wait`], for a poll of one thing that holds nothing from try to try.
#[inline(always)]
pub fn wait_for<T>(
    how: Wait<'_>,
    mut poll: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    wait(
        how,
        1,
        #[inline(always)]
        |tries| repeat(tries, &mut poll),
    )
}

/// Polls up to so many times.
#[inline(always)]
pub fn repeat<T>(tries: u32, mut poll: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    for _ in 0..tries {
        if let Some(result) = poll()? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

/// Waits until a condition holds.
pub fn wait_until(mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    wait_for(Wait::ToTheEnd, || Ok(holds()?.then_some(()))).map(drop)
}

/// Polls at least once, and returns `None` if it was in vain until the deadline.
pub fn wait_before<T>(
    deadline: Instant,
    mut poll: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let is_last = |found: &Option<T>| found.is_some() || Instant::now() >= deadline;
    wait_for(Wait::ToTheEnd, || Ok(Some(poll()?).filter(is_last))).map(Option::flatten)
}

/// As [`wait_before`], for a condition. Returns whether it has held.
pub fn holds_within(patience: Duration, mut holds: impl FnMut() -> Result<bool>) -> Result<bool> {
    Ok(wait_before(Instant::now() + patience, || Ok(holds()?.then_some(())))?.is_some())
}

/// The pauses of one wait.
#[derive(Default)]
struct Pauses {
    backoff: Backoff,
    /// When the last pause ended.
    resumed: u64,
    is_interruptible: bool,
}

impl Pauses {
    #[cold]
    fn note_interruptible(&mut self) {
        if !std::mem::replace(&mut self.is_interruptible, true) {
            INTERRUPTIBLE.fetch_add(1, Relaxed);
        }
    }

    #[cold]
    fn choose(&self, mut backoff: Backoff, requests: usize) -> Backoff {
        let now = nanos(os::thread::now());
        backoff.advance(now, now - self.resumed, requests);
        backoff
    }

    #[cold]
    fn pause(&mut self, requests: usize) -> Result<()> {
        if HAS_ERRANDS.load(Relaxed) {
            run_errand()?;
        }
        self.backoff = self.choose(self.backoff, requests);
        gate::step_aside(|| match self.backoff.sleep {
            0 => thread::yield_now(),
            sleep => thread::sleep(Duration::from_nanos(sleep)),
        });
        self.resumed = nanos(os::thread::now());
        Ok(())
    }
}

impl Drop for Pauses {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_interruptible {
            INTERRUPTIBLE.fetch_sub(1, Relaxed);
        }
    }
}

/// Tests a request of the library. The result is `None` while it is unfinished.
#[inline(always)]
pub fn test(request: &mut ffi::MPI_Request, status: &mut ffi::MPI_Status) -> Option<Result<()>> {
    let mut done = 0;
    let outcome = call!(MPI_Test(request, &mut done, status));
    (done != 0 || outcome.is_err()).then_some(outcome)
}

/// Waits for a request of the library that has no status.
#[inline]
pub fn finish(mut request: ffi::MPI_Request) -> Result<()> {
    let mut status = sys::blank();
    wait_for(Wait::ToTheEnd, || test(&mut request, &mut status).transpose()).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MICRO: u64 = 1_000;
    const MILLI: u64 = 1_000_000;

    /// Follows a wait in which the poll at each time takes as long as `took` says, and returns the
    /// part of the time that it was awake, and its longest sleep.
    fn simulate(length: u64, took: impl Fn(u64) -> u64) -> (f64, u64) {
        let (mut backoff, mut now, mut awake, mut longest) = (Backoff::default(), 1, 0, 0);
        while now < length {
            let poll = took(now);
            (now, awake) = (now + poll, awake + poll);
            backoff.advance(now, poll, 1);
            (now, longest) = (now + backoff.sleep, longest.max(backoff.sleep));
        }
        (awake as f64 / now as f64, longest)
    }

    #[test]
    fn a_short_wait_never_sleeps() {
        assert_eq!(simulate(3 * MILLI, |_| 300).1, 0);
    }

    #[test]
    fn an_idle_wait_sleeps_nearly_all_the_time_and_briefly() {
        let (awake, longest) = simulate(2_000 * MILLI, |_| 300);
        assert!(awake < 0.02, "{awake}");
        assert!((MILLI..MILLI + MICRO).contains(&longest), "{longest}");
    }

    #[test]
    fn a_wait_stays_awake_while_data_move() {
        let fragment_now_and_then =
            |now| if now / (10 * MICRO) % 20 == 0 { 10 * MICRO } else { 300 };
        assert_eq!(simulate(100 * MILLI, fragment_now_and_then).1, 0);
    }
}
