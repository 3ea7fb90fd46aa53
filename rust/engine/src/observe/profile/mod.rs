//! `--profile`: where the time of a job goes, and who waits for whom.
//!
//! On each rank, [`calls`] turns what passes the hook into the program's calls, and the [`recorder`] keeps
//! their totals and a sample of them. No message is added for that. A rank's [`part`] reaches one rank
//! through MPI at Finalize, and else through the [`folder`]. That rank finds the [`waits`], adds up the
//! [`lines`], and writes the [`summary`] with its [`findings`], the [`trace`] and the [`page`].

mod calls;
mod clock;
mod counters;
mod findings;
mod folder;
mod lines;
mod page;
mod part;
mod pauses;
mod recorder;
mod session;
mod strip;
mod summary;
#[cfg(test)]
mod tests;
mod trace;
mod transfer;
mod waits;

pub(super) use calls::record;
pub use calls::{describe, enter, enter_call, leave, number};
pub use pauses::{begin_pause, end_pause};
pub use session::prepare;
pub(crate) use session::{conclude, conclude_alone, note_end, start};

/// A time on the clock of rank 0, or a duration.
type Nanos = u64;

fn seconds(nanos: Nanos) -> f64 {
    nanos as f64 / 1e9
}
