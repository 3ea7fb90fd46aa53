//! Whatever watches a job: the hook that every dispatched call passes, the [`profile`], and the diagnosis of jobs that
//! stand still or whose ranks disagree.
//!
//! A rank takes a [`snapshot`] of itself by a [`survey`]. In a [`standstill`] the [`monitor`] of one rank
//! collects these over a [`link`], and Finalize's [`audit`] through MPI. From them follow a [`verdict`] or a
//! [`mismatch`], and a [`report`].

pub(crate) mod audit;
pub mod cost;
mod link;
mod mismatch;
pub(crate) mod monitor;
pub mod profile;
pub(crate) mod pulse;
mod report;
mod snapshot;
mod standstill;
mod survey;
pub mod tasks;
mod trace;
mod verdict;
mod waits;
mod wire;

pub(crate) use pulse::add_frame;
pub(crate) use trace::{is_watching, watch};
