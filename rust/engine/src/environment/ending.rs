//! The ways in which a rank ends: Finalize, Abort, and leaving the process without either.

use std::{
    env,
    ffi::{c_int, c_void},
    process, ptr, thread,
    time::{Duration, Instant},
};

use crate::{
    Result, communicator,
    dialect::Dialect,
    environment,
    gate::{self, Patience},
    request, sys,
};

/// How long Finalize waits for other threads to leave MPI, and, where the ranks hold no barrier,
/// for sends that the program neither completed nor freed.
const PATIENCE: Duration = Duration::from_secs(5);

/// How long transfers that are under way get to finish once the gate is closed.
const SETTLING: Duration = Duration::from_millis(500);

/// Ends MPI. Unfinished sends get their chance, and pending receives are cancelled.
pub fn finalize() -> Result<()> {
    let pass = gate::enter()?;
    if Dialect::is_mpijava() && !environment::is_mixed_job() {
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
    request::drain(|_| Instant::now() < deadline);
    if let [first, more @ ..] = &request::unfinished_sends()[..] {
        report(format_args!(
            "{} message(s) were sent but never received, one of them to rank {} with tag {}",
            more.len() + 1,
            first.destination,
            first.tag,
        ));
    }
    sys::reap_all()?;
    call!(MPI_Finalize())
}

/// Ends every rank of the job with the status given. It needs no pass: it must always work.
pub fn abort(status: i32) -> ! {
    if gate::close() {
        // Launchers drop output that they have not read by the time of the abort.
        thread::sleep(Duration::from_millis(100));
        if let Err(error) = call!(MPI_Abort(sys::COMM_WORLD, status)) {
            report(format_args!("{error}"));
        }
    }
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
    if on_exit(at_exit, ptr::null_mut()) != 0 {
        log::warn!("no exit handler: a program that omits Finalize will fail");
    }
}

/// A failing status ends the job, since launchers kill a job whose rank leaves without Finalize.
/// Success must finalize for the same reason.
extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    if status != 0 || gate::ensure_open().is_err() {
        return;
    }
    gate::note_exit();
    // SAFETY: `gettid` takes no argument and cannot fail.
    let thread = unsafe { libc::syscall(libc::SYS_gettid) };
    // The first thread exits when `main` has returned. Any other was told to by the program, which
    // may have left the other ranks waiting for this one.
    if thread != i64::from(process::id()) {
        thread::spawn(give_up_later);
    }
    if let Err(error) = finalize() {
        report(format_args!("cannot finalize at exit: {error}"));
        abort(1);
    }
}

fn give_up_later() {
    let seconds =
        env::var("MPI4J_EXIT_SECONDS").ok().and_then(|text| text.parse().ok()).unwrap_or(3);
    thread::sleep(Duration::from_secs(seconds));
    report(format_args!(
        "exited without Finalize, and the other ranks did not finish within {seconds} s \
         (MPI4J_EXIT_SECONDS): ending the job"
    ));
    // SAFETY: as in `abort`. The exiting thread is inside MPI, so this one must not enter it.
    unsafe { libc::_exit(1) }
}
