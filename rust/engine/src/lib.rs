//! MPI made safe: handles, bounds, datatypes, requests and reductions.
//!
//! The engine knows nothing of Java. Callers lend it their storage through [`buffer::Memory`], and
//! speak the numbering of [`numbering`] whatever the library's is. A function that reaches MPI must
//! run inside [`gate::enter`].

#[macro_use]
pub mod error;
#[macro_use]
mod sys;

pub mod buffer;
pub mod collective;
pub mod communicator;
pub mod datatype;
pub mod dialect;
pub mod environment;
pub mod file;
pub mod gate;
pub mod group;
pub mod handle;
pub mod info;
mod joint;
pub mod numbering;
pub mod point_to_point;
pub mod process;
mod quirks;
pub mod request;
mod solo;
pub mod topology;
pub mod window;

pub use error::{Error, Result};
pub use mpi::{Count, Rank, Tag};
