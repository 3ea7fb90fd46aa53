//! Collectives. One table says which sides a rank uses, and all forms share one preparation.

mod agreement;
mod combination;
mod communication;
mod lengths;
mod moving;
mod neighbors;
mod own_block;
mod pieces;
mod reducing;
mod reduction;
mod scaling;
mod signatures;

pub use communication::communicate;
pub use moving::{Collective, Counts};
use own_block::OwnBlock;
pub use reducing::Reduction;
pub use reduction::reduce;

use std::{mem::ManuallyDrop, ptr::NonNull};

use crate::{
    Error, Rank, Result,
    buffer::{Buffer, Memory, RawBuffer, lend},
    check::collective::{Flow, Pending},
    communicator::Comm,
    error::Class,
    frame::{Form, Frame, Role},
    gate, handle,
    history::Entered,
    library::{self, Quirk},
    numbering::{PROC_NULL, ROOT},
    op::flagged::Flagged,
    overrun,
    progress::Service,
    request::{self, Purpose},
    routine::Routine,
    signature::Signature,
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
        send: RawBuffer<'_>,
        receive: RawBuffer<'_>,
        form: Form,
    ) -> Result<ffi::MPI_Request>;

    /// Starts the non-blocking form. What this returns beside the request is to conclude it.
    #[inline(always)]
    fn start<'f>(
        self,
        _: &'f Frame,
        comm: &Comm,
        send: RawBuffer<'_>,
        receive: RawBuffer<'_>,
    ) -> Result<(ffi::MPI_Request, Option<&'f Flagged>)> {
        Ok((self.issue(comm.raw(), send, receive, Form::Nonblocking)?, None))
    }

    /// This for one byte from or to each rank, if it has a root and one count for all ranks.
    fn padded(self) -> Option<(Self, Part)>;

    /// This in place, and the block which that spares the library, if this rank is free to choose
    /// in a blocking call. It takes the bytes of the two sides.
    fn in_place(self, comm: &Comm, sent: isize, got: isize) -> Option<(Self, OwnBlock)>;

    /// Whether the library may have several receives under way at once, for so many `bytes`.
    fn overlaps_receives(self, comm: &Comm, bytes: isize) -> bool;
}

/// Notes a checked collective in its communicator's history. What this returns beside the proof of
/// that is for [`run`].
#[inline(always)]
fn enter(
    comm: &Comm,
    (signature, surplus): (Signature, isize),
    flows: impl FnOnce() -> Result<Vec<Flow>>,
) -> Result<(Entered<'_>, Option<Box<Pending>>)> {
    if signature.is_nonblocking {
        request::ensure_room()?;
    }
    comm.history.enter_with((signature, surplus), comm.raw(), flows)
}

/// Runs a collective, or starts it and hands the caller its request.
#[inline(always)]
fn run<'f, M: Memory>(
    frame: &Frame,
    comm: &Comm,
    (mut send, mut receive): (Buffer<'f, M>, Buffer<'f, M>),
    (mut collective, pending): (impl Checked, Option<Box<Pending>>),
) -> Result<()> {
    // MPI uses its memory from now on, even if this fails.
    let pending = ManuallyDrop::new(pending);
    if overrun::needs_guard() && !comm.is_ours() {
        // A datatype with a guard, as messages get, would be cut into other segments than the other
        // ranks'. But a transfer that runs into the fence is made again by a protocol without the fault.
        receive.stage_before_fence();
    }
    if frame.form() != Form::Nonblocking {
        // Closures here would keep the buffers and the call of every small collective in memory.
        let (mut own_block, sent) = (None, send.bytes());
        if send.is_long_run() && receive.is_long_run() && !comm.is_inter() {
            if let Some((in_place, block)) = collective.in_place(comm, sent, receive.bytes()) {
                match block.merge(&mut send, &mut receive) {
                    true => collective = in_place,
                    false => own_block = Some(block),
                }
            }
        }
        let bytes = receive.bytes();
        return lend(
            send,
            receive,
            #[inline(always)]
            |from, to| {
                let mut collective = collective;
                if let Some(block) = own_block {
                    // SAFETY: the block was worked out from the bytes of these two runs.
                    if unsafe { block.copy_if_slow(from, to) } {
                        if let Some((in_place, _)) = collective.in_place(comm, sent, bytes) {
                            collective = in_place;
                        }
                    }
                }
                match collective.issue(comm.raw(), from, to, Form::Blocking) {
                    Ok(_) => Ok(bytes),
                    Err(error) => Err(explain(error, collective.overlaps_receives(comm, bytes))),
                }
            },
        )
        .map(drop);
    }
    if pending.is_some() {
        // The ranks may turn out to disagree, and then nothing must have arrived.
        send.stage();
        receive.stage();
    }
    send.separate_from(&receive);
    let ((from, _), (to, delivery)) = (send.start(Role::Send)?, receive.start(Role::Receive)?);
    let bytes = send.bytes() + receive.bytes();
    let (request, flagged) = match bytes == 0 && comm.is_inter() {
        true => start_empty(frame, comm, (from, to), collective)?,
        false => collective.start(frame, comm, from, to)?,
    };
    frame.weigh(bytes);
    let may_be_stepped = matches!(frame.routine(), Routine::REDUCE | Routine::BCAST);
    if bytes >= 64 << 10 && may_be_stepped && library::has(Quirk::MovesInSmallSteps) {
        frame.held().keep(Service::begin());
    }
    let purpose = Purpose::Collective(flagged.map(NonNull::from));
    let entry = (comm.history.calls(), ManuallyDrop::into_inner(pending));
    frame.report_handle(frame.start_collective(request, (purpose, delivery), entry));
    Ok(())
}

/// Starts a collective on an intercommunicator for a rank that has no data in it.
///
/// Libraries number the non-blocking collectives of a communicator, and skip those with a count of
/// zero. The idle ranks in the root's group cannot know the count, and if they differ from the others
/// in skipping, all later collectives mismatch. So among our own ranks none has a count of zero.
/// Beside other programs an idle rank goes by the count that it was given, as in C.
#[cold]
fn start_empty<'f>(
    frame: &'f Frame,
    comm: &Comm,
    (send, receive): (RawBuffer<'f>, RawBuffer<'f>),
    collective: impl Checked,
) -> Result<(ffi::MPI_Request, Option<&'f Flagged>)> {
    let has_count = |role: Role| {
        let side = &frame.sides[role as usize];
        side.datatype != handle::NULL && side.count > 0
    };
    let is_due = |part: Part| {
        comm.is_ours()
            || !part.is_root
                && !part.is_leaf
                && [Role::Send, Role::Receive].into_iter().any(has_count)
    };
    let Some((padded, _)) = collective.padded().filter(|&(_, part)| is_due(part)) else {
        return collective.start(frame, comm, send, receive);
    };
    let filler = |like: RawBuffer<'f>| {
        let bytes = frame.held().array(usize::try_from(comm.remote_size())?, |_| Ok(0_u8))?;
        let address = bytes.as_mut_ptr().cast();
        Ok::<_, Error>(RawBuffer { address, run: address, datatype: sys::UINT8_T, ..like })
    };
    padded.start(frame, comm, filler(send)?, filler(receive)?)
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
