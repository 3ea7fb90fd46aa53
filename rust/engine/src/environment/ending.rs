//! The ways in which a rank ends: Finalize, Abort, and leaving the process without either.

use std::{
    env,
    ffi::{c_int, c_void},
    process, ptr, thread,
    time::{Duration, Instant},
};

use super::vigil::{self, Doubt};
use crate::{
    Result, communicator,
    dialect::Dialect,
    environment,
    gate::{self, Patience},
    quirks, request, sys,
};

/// How long Finalize waits for other threads to leave MPI, and, where the ranks hold no barrier,
/// for sends that the program neither completed nor freed.
const PATIENCE: Duration = Duration::from_secs(5);

/// How long transfers that are under way get to finish once the gate is closed.
const SETTLING: Duration = Duration::from_millis(500);

/// How long `MPI_Abort` gets to end this process.
const ABORTING: Duration = Duration::from_secs(3);

/// Ends MPI. Unfinished sends get their chance, and pending receives are cancelled.
pub fn finalize() -> Result<()> {
    let pass = gate::enter()?;
    vigil::note_finishing();
    let together = Dialect::is_mpijava() && !environment::is_mixed_job();
    if together {
        // Other threads go on serving the other ranks until all have come this far.
        request::wait(query!(MPI_Ibarrier(sys::COMM_WORLD))?)?;
    } else {
        let deadline = Instant::now() + PATIENCE;
        request::drain(|send| send.is_some_and(|send| send.released || Instant::now() < deadline));
    }
    drop(pass);
    ensure!(gate::close(), Other, "MPI is finalized.");

    let (deadline, mut patience) = (Instant::now() + PATIENCE, Patience::default());
    while gate::threads_inside() > 0 {
        ensure!(
            Instant::now() < deadline,
            Other,
            "another thread is still in a send or a collective: let it finish first"
        );
        patience.pause();
    }

    request::cancel_receives();
    let deadline = Instant::now() + SETTLING;
    let mut dropped = quirks::drop_unmatched_messages(deadline)?;
    request::drain(|_| Instant::now() < deadline);
    dropped.extend(quirks::drop_unmatched_messages(Instant::now() + SETTLING)?);
    let unsent = request::unfinished_sends().into_iter().map(|send| (send.destination, send.tag));
    let own = communicator::world_rank();
    let lost: Vec<_> = unsent.chain(dropped.into_iter().map(|tag| (own, tag))).collect();
    if let Some((rank, tag)) = lost.first() {
        report(format_args!(
            "{} message(s) were sent but never received, one of them to rank {rank} with tag {tag}",
            lost.len()
        ));
    }
    request::finish_file_transfers();
    crate::joint::close_all()?;
    sys::reap_all()?;
    quirks::before_finalize(together)?;
    call!(MPI_Finalize())
}

/// Ends every rank of the job with the status given. It needs no pass: it must always work.
pub fn abort(status: i32) -> ! {
    if gate::close() {
        // Another thread may hold a lock of the library for good.
        let fallback = thread::Builder::new().spawn(move || {
            thread::sleep(ABORTING);
            leave(status)
        });
        drop(fallback);
        // Launchers drop output that they have not read by the time of the abort.
        thread::sleep(Duration::from_millis(100));
        if let Err(error) = call!(MPI_Abort(sys::COMM_WORLD, status)) {
            report(format_args!("{error}"));
        }
    }
    leave(status)
}

fn leave(status: i32) -> ! {
    // SAFETY: `_exit` takes any status, and runs no handler that could wait for other ranks.
    unsafe { libc::_exit(status) }
}

fn report(message: std::fmt::Arguments<'_>) {
    // One write, so that the lines of several ranks do not mingle.
    let line = format!("mpi4j: rank {}: {message}\n", communicator::world_rank());
    eprint!("{line}");
}

unsafe extern "C" {
    /// glibc's `atexit` that is also told the status, which no hook of the JVM's is.
    safe fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Call after `MPI_Init`, so that our handler runs before those of the library.
pub(super) fn watch_exit() {
    vigil::start_answering();
    if on_exit(at_exit, ptr::null_mut()) != 0 {
        log::warn!("no exit handler: a program that omits Finalize will fail");
    }
}

/// A failing status ends the job, since launchers kill a job whose rank leaves without Finalize.
/// Success must finalize for the same reason.
extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    if gate::ensure_open().is_err() {
        return;
    }
    if status != 0 {
        if quirks::hydra_spans_hosts() {
            abort(status);
        }
        return;
    }
    gate::note_exit();
    // The first thread exits when `main` has returned. Any other was told to by the program.
    let returned = vigil::thread_id() == i64::from(process::id());
    thread::spawn(move || give_up_when_stuck(returned));
    if let Err(error) = finalize() {
        report(format_args!("cannot finalize at exit: {error}"));
        abort(1);
    }
}

/// A rank that calls `System.exit` has often given up, so the job ends unless another is seen to
/// work. One whose `main` has returned has usually finished, so the others must be seen to wait.
fn give_up_when_stuck(returned: bool) {
    let setting = env::var("MPI4J_EXIT_SECONDS").ok();
    let limit =
        setting.and_then(|text| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok());
    let limit =
        limit.unwrap_or(Duration::from_secs(3)).saturating_mul(if returned { 10 } else { 1 });
    vigil::await_standstill(limit, if returned { Doubt::Working } else { Doubt::Waiting });
    report(format_args!(
        "{} without Finalize, and the other ranks have done nothing but wait for {limit:?}: ending \
         the job. Call Finalize on every rank, or raise MPI4J_EXIT_SECONDS",
        if returned { "returned from main" } else { "exited" },
    ));
    if quirks::hydra_spans_hosts() {
        // SAFETY: the signal ends this process.
        unsafe { libc::raise(libc::SIGKILL) };
    }
    // The exiting thread is inside MPI, so this one must not enter it.
    leave(1)
}
