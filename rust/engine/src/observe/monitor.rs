//! How a rank that leaves without Finalize tells whether the others still work, or wait for it.
//!
//! MPI cannot carry the question: the others may be blocked in it, or not call it for hours. So in
//! each rank a sleeping thread tells a few counters to whoever asks on the same host.

use std::{
    env,
    io::{self, Read, Write},
    os::unix::{
        net::{SocketAddr, UnixListener, UnixStream},
        process::parent_id,
    },
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use once_cell::sync::Lazy;

use crate::{Rank, gate, job, os, progress, request::background};

const BETWEEN_ROUNDS: Duration = Duration::from_millis(200);

/// The extra time for a Finalize that every rank has entered.
const FINISHING_TAKES: Duration = Duration::from_secs(10);

static FINISHING: AtomicBool = AtomicBool::new(false);

/// Notes that this rank has entered Finalize, or has been turned back by it.
pub fn note_finishing(is_finishing: bool) {
    FINISHING.store(is_finishing, Ordering::Relaxed);
}

/// Where a rank is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    /// A thread is in MPI, but another may be at work, or it may wait for an outsider.
    PartlyInside,
    Inside,
    Finishing,
}

/// What a rank tells of itself.
#[derive(Clone, Copy)]
struct Answer {
    place: Place,
    /// Changes with each call, and as one long call moves data through files or sockets.
    progress: u64,
    empty_polls: u64,
}

impl Answer {
    /// `main` is the thread that called Init.
    fn of_this_rank(main: i64) -> Self {
        let (calls, empty_polls) = (gate::calls(), progress::empty_polls());
        if FINISHING.load(Ordering::Relaxed) {
            return Self { place: Place::Finishing, progress: 0, empty_polls };
        }
        let place = match gate::threads_inside() {
            0 => Place::Outside,
            // A thread that waits in MPI is active, so one that is active alone is that thread.
            _ if !job::has_outsiders() && is_only_active(main) => Place::Inside,
            _ => Place::PartlyInside,
        };
        Self { place, progress: calls.wrapping_add(os::thread::bytes_moved(main)), empty_polls }
    }

    fn encode(self) -> Vec<u8> {
        [self.place as u64, self.progress, self.empty_polls].map(u64::to_ne_bytes).concat()
    }

    fn ask(rank: Rank) -> io::Result<Self> {
        let mut stream = UnixStream::connect_addr(&address(rank)?)?;
        stream.set_read_timeout(Some(Duration::from_secs(1)))?;
        let mut next = || {
            let mut word = [0; 8];
            stream.read_exact(&mut word).map(|()| u64::from_ne_bytes(word))
        };
        let (place, progress, empty_polls) = (next()?, next()?, next()?);
        let places = [Place::Outside, Place::PartlyInside, Place::Inside, Place::Finishing];
        let place = places.into_iter().find(|&known| known as u64 == place);
        Ok(Self { place: place.ok_or(io::ErrorKind::InvalidData)?, progress, empty_polls })
    }

    fn is_waiting(self, before: Self, assume: Assume) -> bool {
        let is_still = self.progress == before.progress;
        match self.place {
            Place::Finishing => true,
            Place::Inside if is_still => true,
            Place::PartlyInside if is_still => assume == Assume::Waiting,
            _ => self.empty_polls != before.empty_polls && assume == Assume::Waiting,
        }
    }
}

/// Whether `main` is the only thread, apart from this one, that wants a processor or sleeps in a wait.
fn is_only_active(main: i64) -> bool {
    let mut active = [os::thread::running(), progress::sleepers()].concat();
    active.retain(|&thread| thread != os::thread::id() && thread != background::thread_id());
    !active.is_empty() && active.iter().all(|&thread| thread == main)
}

/// The ranks of a host are children of one launcher process.
fn address(rank: Rank) -> io::Result<SocketAddr> {
    static JOB: Lazy<String> =
        Lazy::new(|| format!("{}/{}", parent_id(), env::var("PMIX_NAMESPACE").unwrap_or_default()));
    os::process::socket_address(&format!("mpi4j/{}/{rank}", *JOB))
}

/// Call on the thread that called Init.
pub fn start_answering() {
    if job::size() == 1 {
        return;
    }
    let main = os::thread::id();
    let answer = move |listener: UnixListener| {
        while let Ok((mut stream, _)) = listener.accept() {
            // One who has gone away needs no answer.
            drop(stream.write_all(&Answer::of_this_rank(main).encode()));
        }
    };
    let started =
        address(job::rank()).and_then(|address| UnixListener::bind_addr(&address)).and_then(|at| {
            thread::Builder::new().name("mpi4j-monitor".into()).spawn(move || answer(at))
        });
    if let Err(error) = started {
        log::info!("other ranks will not see whether this one works: {error}");
    }
}

/// What to assume of a rank that cannot be asked, polls in vain, or waits on only some threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assume {
    Working,
    Waiting,
}

/// Returns once all other ranks have done nothing but wait for the time given.
pub fn await_standstill(limit: Duration, assume: Assume) {
    let others = (0..job::size()).filter(|&rank| rank != job::rank());
    let mut answers: Vec<(Rank, Option<Answer>)> = others.map(|rank| (rank, None)).collect();
    let mut since = None;
    loop {
        thread::sleep(BETWEEN_ROUNDS);
        let all_wait = answers.iter_mut().all(|(rank, last)| match Answer::ask(*rank) {
            Ok(now) => now.is_waiting(last.replace(now).unwrap_or(now), assume),
            Err(_) => assume == Assume::Waiting,
        });
        let all_finish =
            answers.iter().all(|(_, last)| last.is_some_and(|last| last.place == Place::Finishing));
        let allowed = if all_finish { limit.saturating_add(FINISHING_TAKES) } else { limit };
        if !all_wait {
            since = None;
        } else if since.get_or_insert_with(Instant::now).elapsed() >= allowed {
            return;
        }
    }
}
