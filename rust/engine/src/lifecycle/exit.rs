//! A process that exits without Finalize.

use std::{
    ffi::{c_int, c_void},
    process,
    sync::OnceLock,
    thread,
    time::Duration,
};

use super::finalize;
use crate::{
    abort::{abort, report},
    gate, hydra,
    observe::monitor::{self, Assume},
    os,
};

static LIMIT: OnceLock<Duration> = OnceLock::new();

/// Call after `MPI_Init`, so that our handler runs before those of the library. Unlike a hook of the
/// JVM's, it is told the status.
pub(super) fn watch(limit: Duration) {
    LIMIT.get_or_init(|| limit);
    monitor::start_answering();
    if !os::process::at_exit(at_exit) {
        log::warn!("no exit handler: a program that omits Finalize will fail");
    }
}

/// A failing status ends the job, since launchers kill a job whose rank leaves without Finalize.
/// Success must finalize for the same reason.
extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    if gate::ensure_open().is_err() {
        return;
    }
    gate::note_exit();
    if status != 0 {
        // There MPICH 4.0's launcher leaves the others running, unless a rank aborts or is killed.
        if hydra::spans_hosts() {
            abort(status);
        }
        return;
    }
    // The first thread exits when `main` has returned. Any other was told to by the program.
    let returned = os::thread::id() == i64::from(process::id());
    thread::spawn(move || give_up_when_stuck(returned));
    if let Err(error) = finalize() {
        report(format_args!("cannot finalize at exit: {error}"));
        abort(1);
    }
}

/// A rank that calls `System.exit` has often given up, so the job ends unless another is seen to
/// work. One whose `main` has returned has usually finished, so the others must be seen to wait.
fn give_up_when_stuck(returned: bool) {
    let limit = LIMIT.get().copied().unwrap_or_default();
    let limit = limit.saturating_mul(if returned { 10 } else { 1 });
    monitor::await_standstill(limit, if returned { Assume::Working } else { Assume::Waiting });
    report(format_args!(
        "{} without Finalize, and the other ranks have done nothing but wait for {limit:?}: ending \
         the job. Call Finalize on every rank, or raise MPI4J_EXIT_SECONDS",
        if returned { "returned from main" } else { "exited" },
    ));
    if hydra::spans_hosts() {
        os::process::kill();
    }
    // The exiting thread is inside MPI, so this one must not enter it.
    os::process::exit_at_once(1)
}
