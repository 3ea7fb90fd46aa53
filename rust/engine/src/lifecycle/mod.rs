//! Starting and ending MPI.

mod exit;
mod finalize;

use std::{
    ptr,
    sync::{
        Mutex,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

pub use finalize::{await_all_ranks, finalize};

use crate::{
    Result,
    abort::report,
    check, communicator, gate, job, library, lifeline,
    observe::{monitor, profile},
    overrun, presets,
    request::background,
    settings, sys, transport,
};

/// The thread levels, by our numbers.
pub(crate) const THREAD_LEVELS: [&str; 4] =
    ["THREAD_SINGLE", "THREAD_FUNNELED", "THREAD_SERIALIZED", "THREAD_MULTIPLE"];

/// Starts MPI, and returns the thread level that the program has. At any level it may call from
/// several threads in turn, as the engine itself does. `checks` turns on the checks that cost time.
pub fn init(required: i32, checks: bool, program: String) -> Result<i32> {
    static STARTING: Mutex<()> = Mutex::new(());
    let levels =
        [sys::THREAD_SINGLE, sys::THREAD_FUNNELED, sys::THREAD_SERIALIZED, sys::THREAD_MULTIPLE];
    let Some(&level) = usize::try_from(required).ok().and_then(|at| levels.get(at)) else {
        fail!(Arg, "{required} is not a thread level");
    };
    let _alone = sys::lock(&STARTING);
    ensure!(!mpi::environment::is_finalized(), Other, "MPI is finalized, and cannot start again.");
    ensure!(!mpi::environment::is_initialized(), State, "MPI is already initialized.");

    settings::check()?;
    library::identify();
    presets::apply();
    let (chooser, job) = (overrun::prevent(), job::prepare()?);
    let needs_serialized = level == sys::THREAD_FUNNELED || library::needs_serialized();
    let asked = if needs_serialized { level.max(sys::THREAD_SERIALIZED) } else { level };
    let provided =
        transport::watch(|| query!(MPI_Init_thread(ptr::null_mut(), ptr::null_mut(), asked)))?;
    let slow = warn_if_slow();
    let neighbors = job::identify(job)?;
    if job::outlives_its_ranks() {
        lifeline::establish(&neighbors, exit::follow)?;
    }
    overrun::choose_guards(chooser);
    communicator::start()?;
    check::set(checks);
    monitor::start(program.clone())?;
    match checks {
        true if !job::is_mixed() => check::notes::start()?,
        true if job::rank() == 0 => report(format_args!(
            "the job may have ranks that do not run mpi4j, so calls are not checked against those of \
             other ranks. If all do, set MPI4J_MIXED_JOB=0"
        )),
        _ => {}
    }
    drop(slow);
    exit::watch();
    if provided >= asked.min(sys::THREAD_SERIALIZED) {
        background::allow();
    }
    gate::open(provided == sys::THREAD_MULTIPLE);
    profile::start(&program)?;
    let position = |level| levels.iter().position(|&it| it == level).unwrap_or(0);
    log::info!(
        "started {} at {}; mixed job: {}; guards: {}",
        library::description(),
        THREAD_LEVELS[position(provided)],
        job::is_mixed(),
        overrun::needs_guard()
    );
    Ok(i32::try_from(position(if provided == asked { level } else { provided }))?)
}

/// A script may start other programs on some hosts, which no launcher tells. Those would never join
/// the collectives of Init, so this speaks up unless what it returns is dropped in time.
fn warn_if_slow() -> mpsc::Sender<()> {
    const PATIENCE: Duration = Duration::from_secs(30);
    let (done, end) = mpsc::channel();
    let watch = move || {
        if end.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            report(format_args!(
                "Init is still waiting for the other ranks. If some do not run mpi4j, set \
                 MPI4J_MIXED_JOB=1"
            ));
        }
    };
    drop(thread::Builder::new().spawn(watch));
    done
}
