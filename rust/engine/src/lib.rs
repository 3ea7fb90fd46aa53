//! MPI made safe: handles, bounds, datatypes, requests and reductions.
//!
//! The engine knows nothing of Java. A caller describes a call in a [`frame::Frame`], lends its
//! storage through [`buffer::Memory`], and speaks the numbering of [`numbering`] whatever the
//! library's is. Calls with buffers go through [`dispatch`]. Any other function that reaches MPI
//! must run inside [`gate::enter`].
//!
//! Each paragraph of modules uses only its own and those above it.

#[macro_use]
pub mod error;

#[macro_use]
mod sys;
mod biased_lock;
pub mod dialect;
pub mod numbering;
mod os;
pub mod output;
mod settings;

mod hydra;
pub mod job;
pub mod library;
mod lifeline;
mod mca;
mod overrun;
mod pmi;
mod pmix;
mod presets;
mod singleton;
mod slurm;
pub mod transport;
mod tree;

pub mod abort;
pub mod caller;
pub mod gate;
pub mod handle;
mod holdings;
mod large;
mod pool;
mod progress;
mod routine;

pub mod datatype;
mod tally;

mod facts;
pub mod frame;
pub mod group;
pub mod info;

pub mod buffer;
pub mod op;

pub mod call;
mod signature;

pub mod check;
mod history;
pub mod request;

pub mod communicator;
mod seniority;
pub mod topology;

mod collective;
pub mod file;
pub mod pack;
mod point_to_point;
pub mod process;
pub mod window;

mod observe;

pub mod constants;
pub mod dispatch;
pub mod lifecycle;

pub use error::{Error, Result};
pub use mpi::{Count, Rank, Tag};
pub use observe::{cost, profile, tasks};
