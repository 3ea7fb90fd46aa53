//! How a rank that leaves without Finalize tells whether the others still work, or wait for it.
//!
//! MPI cannot carry the question: the others may be blocked in it, or not call it for hours. So in
//! each rank a sleeping thread tells a few counters to whoever asks on the same host.

use std::{
    env, fs,
    io::{self, Read, Write},
    os::{
        linux::net::SocketAddrExt,
        unix::{
            net::{SocketAddr, UnixListener, UnixStream},
            process::parent_id,
        },
    },
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use once_cell::sync::Lazy;

use crate::{
    Rank,
    communicator::{self, Comm},
    gate,
    handle::Object,
};

const BETWEEN_ROUNDS: Duration = Duration::from_millis(200);

/// The extra time for a Finalize that every rank has entered.
const FINISHING_TAKES: Duration = Duration::from_secs(10);

static FINISHING: AtomicBool = AtomicBool::new(false);
static OUTSIDERS: AtomicBool = AtomicBool::new(false);

/// Notes that this rank has entered Finalize.
pub(super) fn note_finishing() {
    FINISHING.store(true, Ordering::Relaxed);
}

/// Notes that this rank may wait for processes of which the others know nothing.
pub(crate) fn note_outsiders() {
    OUTSIDERS.store(true, Ordering::Relaxed);
}

pub(super) fn thread_id() -> i64 {
    // SAFETY: `gettid` takes no argument and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) }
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
    vain_polls: u64,
}

impl Answer {
    /// `main` is the thread that called Init.
    fn of_this_rank(main: i64) -> Self {
        let (calls, vain_polls) = gate::activity();
        if FINISHING.load(Ordering::Relaxed) {
            return Self { place: Place::Finishing, progress: 0, vain_polls };
        }
        let place = match gate::threads_inside() {
            0 => Place::Outside,
            // A thread that waits in MPI spins, so one that runs alone is that thread.
            _ if !OUTSIDERS.load(Ordering::Relaxed) && running_threads() == [main] => Place::Inside,
            _ => Place::PartlyInside,
        };
        Self { place, progress: calls.wrapping_add(bytes_moved(main)), vain_polls }
    }

    fn encode(self) -> Vec<u8> {
        [self.place as u64, self.progress, self.vain_polls].map(u64::to_ne_bytes).concat()
    }

    fn ask(rank: Rank) -> io::Result<Self> {
        let mut stream = UnixStream::connect_addr(&address(rank)?)?;
        stream.set_read_timeout(Some(Duration::from_secs(1)))?;
        let mut next = || {
            let mut word = [0; 8];
            stream.read_exact(&mut word).map(|()| u64::from_ne_bytes(word))
        };
        let (place, progress, vain_polls) = (next()?, next()?, next()?);
        let places = [Place::Outside, Place::PartlyInside, Place::Inside, Place::Finishing];
        let place = places.into_iter().find(|&known| known as u64 == place);
        Ok(Self { place: place.ok_or(io::ErrorKind::InvalidData)?, progress, vain_polls })
    }

    fn is_waiting(self, before: Self, doubt: Doubt) -> bool {
        let is_still = self.progress == before.progress;
        match self.place {
            Place::Finishing => true,
            Place::Inside if is_still => true,
            Place::PartlyInside if is_still => doubt == Doubt::Waiting,
            _ => self.vain_polls != before.vain_polls && doubt == Doubt::Waiting,
        }
    }
}

/// The other threads of this process that want a processor.
fn running_threads() -> Vec<i64> {
    let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let running = tasks.filter_map(|task| {
        let stat = fs::read_to_string(task.path().join("stat")).ok()?;
        stat.rsplit_once(") ")?.1.starts_with('R').then_some(())?;
        task.file_name().to_str()?.parse().ok()
    });
    running.filter(|&thread| thread != thread_id()).collect()
}

fn bytes_moved(thread: i64) -> u64 {
    let counters = fs::read_to_string(format!("/proc/self/task/{thread}/io")).unwrap_or_default();
    let bytes = |line: &str| line.split_once("char: ")?.1.parse::<u64>().ok();
    counters.lines().filter_map(bytes).sum()
}

/// The ranks of a host are children of one launcher process. The name leaves no file behind.
fn address(rank: Rank) -> io::Result<SocketAddr> {
    static JOB: Lazy<String> =
        Lazy::new(|| format!("{}/{}", parent_id(), env::var("PMIX_NAMESPACE").unwrap_or_default()));
    SocketAddr::from_abstract_name(format!("mpi4j/{}/{rank}", *JOB))
}

fn world_size() -> Rank {
    Comm::predefined().first().map_or(0, |world| world.size())
}

/// Call on the thread that called Init.
pub(super) fn start_answering() {
    if world_size() == 1 {
        return;
    }
    let main = thread_id();
    let answer = move |listener: UnixListener| {
        while let Ok((mut stream, _)) = listener.accept() {
            // One who has gone away needs no answer.
            drop(stream.write_all(&Answer::of_this_rank(main).encode()));
        }
    };
    let started = address(communicator::world_rank())
        .and_then(|address| UnixListener::bind_addr(&address))
        .and_then(|at| thread::Builder::new().name("mpi4j-vigil".into()).spawn(move || answer(at)));
    if let Err(error) = started {
        log::info!("other ranks will not see whether this one works: {error}");
    }
}

/// What to assume of a rank that cannot be asked, polls in vain, or waits on only some threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    Working,
    Waiting,
}

/// Returns once all other ranks have done nothing but wait for the time given.
pub(super) fn await_standstill(limit: Duration, doubt: Doubt) {
    let others = (0..world_size()).filter(|&rank| rank != communicator::world_rank());
    let mut answers: Vec<(Rank, Option<Answer>)> = others.map(|rank| (rank, None)).collect();
    let mut since = None;
    loop {
        thread::sleep(BETWEEN_ROUNDS);
        let all_wait = answers.iter_mut().all(|(rank, last)| match Answer::ask(*rank) {
            Ok(now) => now.is_waiting(last.replace(now).unwrap_or(now), doubt),
            Err(_) => doubt == Doubt::Waiting,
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
