//! The hook that every dispatched call passes.

use log::Level;

use super::profile;
use crate::{
    Result, facts,
    frame::{Frame, Side, flag},
    handle, job,
    routine::Routine,
};

/// Whether calls must go through [`watch`].
#[inline(always)]
pub fn is_watching() -> bool {
    facts::are_wanted() | logs()
}

#[inline(always)]
fn logs() -> bool {
    log::max_level() >= Level::Trace
}

/// Makes a call, for the log and the profile.
#[inline(never)]
pub fn watch(frame: &Frame, call: impl FnOnce() -> Result<()>) -> Result<()> {
    let call = || if logs() { log(frame, call) } else { call() };
    if facts::are_wanted() { profile::record(frame, call) } else { call() }
}

/// Makes a call, and logs it at the level `trace`. A wait has requests in place of buffers.
#[cold]
fn log(frame: &Frame, call: impl FnOnce() -> Result<()>) -> Result<()> {
    let (rank, form, Frame { to, from, sides: [send, receive, _], .. }) =
        (job::rank(), frame.form(), frame);
    let count = |side: &Side| if side.datatype == handle::NULL { 0 } else { side.count };
    let name = frame.routine();
    if matches!(name, Routine::WAITSOME | Routine::WAITALL) {
        log::trace!("rank {rank}: {form:?} {name:?} of {} requests", frame.position);
    } else {
        log::trace!(
            "rank {rank}: {form:?} {name:?} of {} items to {} with tag {}, and {} from {} with tag {}",
            count(send),
            to.rank,
            to.tag,
            count(receive),
            from.rank,
            from.tag,
        );
    }
    let outcome = call();
    match &outcome {
        Ok(()) => log::trace!("rank {rank}: {name:?} gave {}", frame.result.get() >> flag::BITS),
        Err(error) => log::trace!("rank {rank}: {name:?} failed: {error}"),
    }
    outcome
}
