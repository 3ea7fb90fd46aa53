//! Ending the whole job.

use std::{
    fmt,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use crate::{gate, job, lifeline, os::process::exit_at_once, output, sys};

/// How long `MPI_Abort` gets to end this process.
const ABORTING: Duration = Duration::from_secs(3);

/// Launchers drop the output that they have not read when a job fails.
pub(crate) const LAST_WORDS: Duration = Duration::from_millis(200);

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

static WILL: OnceLock<fn()> = OnceLock::new();

/// Names what a failing job is to do before this process ends. Several threads may come to do it.
pub(crate) fn leave_will(will: fn()) {
    WILL.get_or_init(|| will);
}

pub(crate) fn execute_will() {
    WILL.get().inspect(|will| will());
}

/// Does not return while another thread is ending the job. If the process left before that thread has
/// called `MPI_Abort`, MPICH's launcher would leave the ranks of other hosts running.
pub(crate) fn yield_to_abort(status: i32) {
    if HAS_BEGUN.load(SeqCst) {
        thread::sleep(2 * ABORTING);
        exit_at_once(status);
    }
}

/// Ends every rank of the job with the status given. It needs no pass: it must always work.
pub fn abort(status: i32) -> ! {
    output::flush_at_end();
    execute_will();
    if HAS_BEGUN.swap(true, SeqCst) {
        yield_to_abort(status);
    }
    let was_open = gate::close();
    if have_ranks_taken_on(status) {
        thread::sleep(LAST_WORDS);
    } else if was_open {
        // Another thread may hold a lock of the library for good.
        let fallback = thread::Builder::new().spawn(move || {
            thread::sleep(ABORTING);
            exit_at_once(status)
        });
        drop(fallback);
        // Launchers drop output that they have not read by the time of the abort.
        thread::sleep(Duration::from_millis(100));
        if let Err(error) = call!(MPI_Abort(sys::COMM_WORLD, status)) {
            report(format_args!("{error}"));
        }
    }
    exit_at_once(status)
}

/// Whether the ranks end each other, so that the launcher need not kill them. `srun` would then drop
/// output, and with PMI-2 the status.
fn have_ranks_taken_on(status: i32) -> bool {
    lifeline::pull(status) && !job::has_outsiders()
}

/// Ends this process with a failing status, and so the job. Another thread may be stuck in MPI, so
/// this enters it only if nothing else would end the other ranks.
pub(crate) fn fail(status: i32) -> ! {
    let needs_abort = job::outlives_its_ranks() && !have_ranks_taken_on(status);
    execute_will();
    output::flush_at_end();
    thread::sleep(LAST_WORDS);
    if needs_abort { abort(status) } else { exit_at_once(status) }
}

/// Writes a line to the standard error stream, in one piece so that those of ranks do not mingle.
pub(crate) fn report(message: fmt::Arguments<'_>) {
    let line = format!("mpi4j: rank {}: {message}\n", job::rank());
    eprint!("{line}");
}
