//! Collectives. One table says which sides a rank uses, and all forms share one preparation.

mod communication;
mod neighbors;
mod reduction;

pub use communication::{Collective, Counts, communicate};
pub use reduction::{Reduction, reduce};

use crate::{
    Error, Rank, Result,
    buffer::{Buffer, Memory, RawBuffer, lend},
    communicator::Comm,
    error::Class,
    frame::{Form, Frame, Role},
    gate,
    library::{self, Quirk},
    numbering::{PROC_NULL, ROOT},
    request::Purpose,
    sys::{self, ffi},
};

/// This rank's part in a collective. In one without a root, every rank has both parts.
#[derive(Clone, Copy)]
struct Part {
    /// The root, in the library's numbering.
    root: Rank,
    is_root: bool,
    /// Whether it exchanges a block with the root, as the root of an intracommunicator does too.
    is_leaf: bool,
}

impl Part {
    const EVERY: Self = Self { root: 0, is_root: true, is_leaf: true };

    #[inline(always)]
    fn with_root(comm: &Comm, root: Rank) -> Result<Self> {
        let (inter, last) = (comm.is_inter(), comm.remote_size() - 1);
        Ok(match root {
            ROOT if inter => Self { root: sys::ROOT, is_root: true, is_leaf: false },
            PROC_NULL if inter => Self { root: sys::PROC_NULL, is_root: false, is_leaf: false },
            _ => {
                ensure!(
                    (0..=last).contains(&root),
                    Root,
                    "root {root} is outside the ranks 0 to {last}"
                );
                Self { root, is_root: comm.is_own(root), is_leaf: true }
            }
        })
    }
}

/// The rest of a checked collective.
trait Checked: Copy {
    /// Calls the library. The request is null unless the form is the non-blocking one.
    fn issue(
        self,
        comm: ffi::MPI_Comm,
        send: RawBuffer,
        receive: RawBuffer,
        form: Form,
    ) -> Result<ffi::MPI_Request>;

    /// Whether the library may have several receives under way at once, for so many `bytes`.
    fn overlaps_receives(self, comm: &Comm, bytes: isize) -> bool;
}

/// Runs a collective, or starts it and hands the caller its request.
#[inline(always)]
fn run<'f, M: Memory>(
    frame: &Frame,
    comm: &Comm,
    (mut send, receive): (Buffer<'f, M>, Buffer<'f, M>),
    collective: impl Checked,
) -> Result<()> {
    if frame.form() != Form::Nonblocking {
        let bytes = receive.bytes();
        return lend(
            send,
            receive,
            #[inline(always)]
            |from, to| match collective.issue(comm.raw(), from, to, Form::Blocking) {
                Ok(_) => Ok(bytes),
                Err(error) => Err(explain(error, collective.overlaps_receives(comm, bytes))),
            },
        )
        .map(drop);
    }
    send.separate_from(&receive);
    let ((from, _), (to, delivery)) = (send.start(Role::Send)?, receive.start(Role::Receive)?);
    let request = collective.issue(comm.raw(), from, to, Form::Nonblocking)?;
    frame.weigh(send.bytes() + receive.bytes());
    frame.report_handle(frame.start_request(request, Purpose::Other, delivery));
    Ok(())
}

/// Deals with the failure of a blocking collective. Under [`Quirk::LeavesReceivesPosted`] any later
/// call could fill its other receives: on a stack that has been left, in an array that has moved, or
/// in memory that the library has freed. Nothing can recall them. Libraries often report a
/// truncation as some other error.
#[cold]
fn explain(error: Error, overlaps_receives: bool) -> Error {
    use Class::{InStatus, Intern, Other, Pending, Truncate, Unknown};
    let class = error.class();
    if !matches!(class, Truncate | InStatus | Pending | Other | Unknown | Intern) {
        return error;
    }
    if overlaps_receives && library::has(Quirk::LeavesReceivesPosted) {
        gate::poison();
    }
    Error::new(class, format_args!("{error} (do the ranks' counts and datatypes agree?)"))
}
