//! A process that exits without Finalize.

use std::{
    ffi::{c_int, c_void},
    process,
};

use super::finalize;
use crate::{
    abort::{abort, execute_will, report, yield_to_abort},
    gate, hydra,
    observe::pulse,
    os,
};

/// Call after `MPI_Init`, so that our handler runs before those of the library. Unlike a hook of the
/// JVM's, it is told the status.
pub(super) fn watch() {
    if !os::process::at_exit(at_exit) {
        log::warn!("no exit handler: a program that omits Finalize will fail");
    }
}

/// A failing status ends the job, since launchers kill a job whose rank leaves without Finalize.
/// Success must finalize for the same reason.
extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    if gate::ensure_open().is_err() {
        yield_to_abort(status.max(1));
        return;
    }
    gate::note_exit();
    if status != 0 {
        execute_will();
        // There MPICH 4.0's launcher leaves the others running, unless a rank aborts or is killed.
        if hydra::spans_hosts() {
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
