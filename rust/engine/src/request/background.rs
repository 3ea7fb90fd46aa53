//! The progress thread. A library moves data only inside its calls, so a send that has returned would
//! wait for the sender's next one. This thread polls for it while the program is away.
//!
//! It starts with the first send or collective that is left unfinished, and is parked while there is
//! none. It completes no request, and enters the library only while no other thread is inside.

use std::{
    sync::{
        OnceLock,
        atomic::{
            AtomicBool,
            Ordering::{Relaxed, SeqCst},
        },
    },
    thread::{self, Thread},
    time::Duration,
};

use super::table::{self, Movers};
use crate::{
    abort::report,
    biased_lock, gate,
    os::{self, thread::now},
    progress::EMPTY_POLL,
    sys::{self, ffi},
};

/// The pauses between its looks at the requests. Each poll that moves nothing doubles the next.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// How long it polls at least, and how long after data have moved.
const POLLING: Duration = Duration::from_micros(10);
const POLLING_AFTER_WORK: Duration = Duration::from_micros(200);

/// Whether the next request must wake it. It is never set where a second thread must not call MPI.
static IS_PARKED: AtomicBool = AtomicBool::new(false);

/// Lets the thread start.
pub(crate) fn allow() {
    IS_PARKED.store(true, Relaxed);
}

/// Call after registering a request that may need the thread.
#[inline(always)]
pub(super) fn notify() {
    if IS_PARKED.load(Relaxed) {
        wake();
    }
}

#[cold]
fn wake() {
    static THREAD: OnceLock<Option<Thread>> = OnceLock::new();
    let start = || match thread::Builder::new().name("mpi4j-progress".into()).spawn(run) {
        Ok(started) => Some(started.thread().clone()),
        Err(error) => {
            report(format_args!("sends will move only inside MPI calls: no thread: {error}"));
            None
        }
    };
    IS_PARKED.store(false, SeqCst);
    THREAD.get_or_init(start).iter().for_each(Thread::unpark);
}

fn run() {
    os::thread::prepare_fences();
    loop {
        let seen = watch();
        IS_PARKED.store(true, SeqCst);
        // The starter of a request uses no fence, and so may have missed the flag just now.
        let settled = now() + LONGEST_PAUSE;
        while IS_PARKED.load(SeqCst) && now() < settled {
            thread::park_timeout(LONGEST_PAUSE);
        }
        while IS_PARKED.load(SeqCst) && table::movers().started == seen {
            thread::park();
        }
        IS_PARKED.store(false, SeqCst);
    }
}

/// Watches the requests until all have finished, and returns how many had been started by then.
///
/// Waking the thread takes the program some microseconds, so it also waits until a long pause has
/// passed without a new request.
fn watch() -> u64 {
    let (mut pause, mut before, mut finished) = (SHORTEST_PAUSE, 0, 0);
    loop {
        thread::sleep(pause);
        let Movers { started, ended } = table::movers();
        let found = match started == ended || started == finished {
            true => Found::Finished,
            false => gate::visit(poll).unwrap_or(Found::Waiting),
        };
        pause = match found {
            Found::Finished if started == before && pause == LONGEST_PAUSE => return started,
            Found::Finished => {
                finished = started;
                LONGEST_PAUSE
            }
            Found::Moving => SHORTEST_PAUSE,
            Found::Waiting => (pause * 2).min(LONGEST_PAUSE),
        };
        before = started;
    }
}

#[derive(Clone, Copy)]
enum Found {
    Finished,
    Moving,
    Waiting,
}

/// Polls until all have finished, nothing moves, or the program wants the library.
fn poll() -> Found {
    let (mut found, mut polled) = (Found::Waiting, None);
    let mut until = Duration::MAX;
    for (handle, raw) in table::moving() {
        while !has_finished(raw) {
            let time = now();
            match polled.replace(time) {
                // The first poll is slow anyway, since the caches are cold.
                None => until = time + POLLING,
                Some(last) if time - last > EMPTY_POLL => {
                    (found, until) = (Found::Moving, time + POLLING_AFTER_WORK);
                }
                Some(_) => {}
            }
            if time >= until || biased_lock::is_awaited() {
                return found;
            }
        }
        table::with(handle, |request| request.has_moved = true);
    }
    Found::Finished
}

/// A request that has failed is left for its own test to report.
fn has_finished(raw: ffi::MPI_Request) -> bool {
    let mut done = 0;
    call!(MPI_Request_get_status(raw, &mut done, &mut sys::blank())).is_err() || done != 0
}
