//! Collectives. A call is checked into a [`Plan`] once, which then runs blocking or not.

pub(crate) mod kernels;
mod movement;
mod reduction;
mod run;
pub mod user;
#[cfg(target_arch = "x86_64")]
mod wide;

use std::sync::Arc;

pub use movement::{Movement, Uneven};
pub use reduction::{Op, Operator, Reduction};

use crate::{
    Error, Rank, Result,
    buffer::{Buffer, Memory, Wire, lend},
    communicator::Comm,
    handle::{self, Handle},
    numbering::{PROC_NULL, ROOT},
    quirks,
    request::{Request, Role},
    sys::{self, ffi},
};

/// Calls the blocking or the non-blocking form of a collective, and returns the latter's request.
macro_rules! either {
    ($blocks:expr, $blocking:ident | $starting:ident($($argument:expr),* $(,)?)) => {
        if $blocks {
            call!($blocking($($argument),*)).map(|()| $crate::sys::REQUEST_NULL)
        } else {
            query!($starting($($argument),*))
        }
    };
}
use either;

/// This rank's part in a collective with a root.
#[derive(Clone, Copy)]
struct Part {
    /// The root, in the library's numbering.
    root: Rank,
    is_root: bool,
    /// Whether it exchanges a block with the root, as the root of an intracommunicator does too.
    is_leaf: bool,
}

impl Comm {
    #[inline]
    fn part(&self, root: Rank) -> Result<Part> {
        let inter = self.is_inter();
        Ok(match root {
            ROOT if inter => Part { root: sys::ROOT, is_root: true, is_leaf: false },
            PROC_NULL if inter => Part { root: sys::PROC_NULL, is_root: false, is_leaf: false },
            _ => {
                let last = self.peers() - 1;
                ensure!(
                    (0..=last).contains(&root),
                    Root,
                    "root {root} is outside the ranks 0 to {last}"
                );
                Part { root, is_root: !inter && root == self.rank(), is_leaf: true }
            }
        })
    }
}

/// The rest of a checked call, which MPI may use until the collective has finished.
trait Call: Send + 'static {
    fn issue(
        &mut self,
        comm: ffi::MPI_Comm,
        send: Wire,
        receive: Wire,
        blocks: bool,
    ) -> Result<ffi::MPI_Request>;

    /// Whether the library may have several receives under way at once, for so many `bytes`.
    fn overlaps_receives(&self, comm: &Comm, bytes: isize) -> bool;

    /// Deals with the failure of the blocking form.
    #[cold]
    fn explain(&self, error: Error, comm: &Comm, bytes: isize) -> Error {
        quirks::after_failed_collective(error, self.overlaps_receives(comm, bytes))
    }
}

/// A checked collective.
struct Plan<'m, M, C> {
    send: Buffer<'m, M>,
    receive: Buffer<'m, M>,
    call: C,
}

impl<M: Memory, C: Call> Plan<'_, M, C> {
    /// Runs the collective, or starts it and returns its request's handle.
    #[inline]
    fn run(self, comm: &Arc<Comm>, blocks: bool) -> Result<Handle> {
        let Self { mut send, receive, mut call } = self;
        send.separate_from(&receive)?;
        if blocks {
            let issue = |from, to| {
                call.issue(comm.raw(), from, to, true).map(|_| (isize::MAX, handle::NULL))
            };
            return lend(&send, &receive, issue)
                .map_err(|error| call.explain(error, comm, receive.bytes()));
        }
        let datatypes =
            [&send, &receive].map(|buffer| (buffer.datatype().clone(), buffer.blocks().to_vec()));
        let ((from, outgoing), (to, incoming)) = (send.loan()?, receive.loan()?);
        let raw = call.issue(comm.raw(), from, to, false)?;
        Ok(Request::new(raw, Role::Other, incoming)
            .keeping((outgoing, call, datatypes, comm.clone()))
            .register())
    }
}
