//! A process that exits without Finalize, and those that follow it.

use std::{
    ffi::{c_int, c_void},
    process, thread,
    time::Duration,
};

use super::finalize;
use crate::{
    abort::{LAST_WORDS, abort, execute_will, fail, report, yield_to_abort},
    gate, hydra, job,
    lifeline::{self, End},
    observe::pulse,
    os,
};

/// The status of a JVM that has got SIGTERM.
const TERMINATED: i32 = 128 + libc::SIGTERM;

/// How long a scheduler's signal may take to reach all ranks, and how long Slurm lets them live after it.
const SIGNALLING: Duration = Duration::from_secs(1);
const SHUTTING_DOWN: Duration = Duration::from_secs(30);

/// Ends this process if a neighbour has failed.
pub(super) fn follow(neighbor: End) {
    match neighbor {
        End::Finalized => {}
        End::Failed(TERMINATED) => {
            // If the whole job has been cancelled, this rank's shutdown hooks may have work to save.
            lifeline::pull(TERMINATED);
            thread::sleep(SIGNALLING);
            if os::thread::any_is_named("SIGTERM handler") {
                thread::sleep(SHUTTING_DOWN);
            }
            fail(TERMINATED)
        }
        End::Failed(status) => fail(status),
        End::Vanished(rank) => {
            // If the launcher is killing all ranks, there is nothing to say.
            thread::sleep(LAST_WORDS);
            report(format_args!("rank {rank} has been killed or has crashed, ending the job"));
            fail(1)
        }
    }
}

/// Call after `MPI_Init`, so that our handler runs before those of the library. Unlike a hook of the
/// JVM's, it is told the status.
pub(super) fn watch() {
    if !os::process::at_exit(at_exit) {
        log::warn!("no exit handler: a program that omits Finalize will fail");
    }
}

/// A failing status ends the job. Success must finalize, since most launchers kill a job whose rank
/// leaves without that.
extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    if gate::ensure_open().is_err() {
        yield_to_abort(status.max(1));
        return;
    }
    gate::note_exit();
    if status != 0 {
        execute_will();
        // Across hosts MPICH 4.0's launcher too leaves the others running, unless a rank aborts or
        // is killed.
        if job::outlives_its_ranks() || hydra::spans_hosts() {
            abort(status);
        }
        return;
    }
    // The first thread exits when `main` has returned. Any other was told to by the program.
    let returned = os::thread::id() == i64::from(process::id());
    pulse::note_exit(if returned { "returned from main" } else { "called System.exit" });
    match finalize() {
        Ok(faults) if faults.is_empty() => {}
        Ok(faults) => {
            report(format_args!("{}", faults.join("\n")));
            abort(1);
        }
        Err(error) => {
            report(format_args!("cannot finalize at exit: {error}"));
            abort(1);
        }
    }
}
