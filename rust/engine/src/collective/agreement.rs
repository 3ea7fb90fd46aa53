//! How all ranks of a reduction learn that a user's function has failed on one.

use super::{
    Checked, OwnBlock, Part,
    reducing::{Reducing, Reduction},
};
use crate::{
    Result,
    buffer::{Buffer, Memory, RawBuffer},
    check::collective::Pending,
    communicator::Comm,
    datatype::Datatype,
    frame::{Form, Frame},
    large::Count,
    op::{flagged::Flagged, user::Registration},
    sys::{self, ffi},
};

/// Runs or starts a reduction by a user's function. One that fails spoils the result on other ranks
/// too, so they must hear of it. Where it failed, the caller has its exception.
#[inline(never)]
pub(super) fn run<'f, M: Memory>(
    frame: &Frame,
    comm: &Comm,
    buffers: (Buffer<'f, M>, Buffer<'f, M>),
    (agreeing, pending): (Agreeing<'_>, Option<Box<Pending>>),
) -> Result<()> {
    super::run(frame, comm, buffers, (agreeing, pending))?;
    if frame.form() == Form::Nonblocking {
        return Ok(());
    }
    let own = if agreeing.items.user.has_failed() { comm.rank() } else { -1 };
    let mut culprit = own;
    // On an intercommunicator a group hears only of the other, and so of itself in a second round.
    for _ in 0..=u8::from(comm.is_inter()) {
        let known = culprit;
        let (from, into) = ((&raw const known).cast(), (&raw mut culprit).cast());
        call!(MPI_Allreduce(from, into, 1, sys::INT32_T, sys::MAX, comm.raw()))?;
        culprit = culprit.max(known);
    }
    ensure!(own >= 0 || culprit < 0, Op, "the user operation threw an exception on rank {culprit}");
    Ok(())
}

/// What a user's function combines.
#[derive(Clone, Copy)]
pub struct Items<'f> {
    pub user: &'f Registration,
    pub datatype: &'f Datatype,
    /// How many each rank gives, and how many this one gets.
    pub all: isize,
    pub own: isize,
    /// How many of the result come before this rank's.
    pub first: isize,
}

/// A reduction by a user's function among our own ranks.
#[derive(Clone, Copy)]
pub(super) struct Agreeing<'f> {
    pub reducing: Reducing<'f>,
    pub items: Items<'f>,
}

impl Checked for Agreeing<'_> {
    fn issue(
        self,
        comm: ffi::MPI_Comm,
        send: RawBuffer<'_>,
        receive: RawBuffer<'_>,
        form: Form,
    ) -> Result<ffi::MPI_Request> {
        self.reducing.issue(comm, send, receive, form)
    }

    /// No second collective can follow this form, so a failure travels with the data. For that each
    /// rank of a reduce-scatter gets the whole result, and keeps its share.
    fn start<'f>(
        self,
        frame: &'f Frame,
        comm: &Comm,
        send: RawBuffer<'_>,
        receive: RawBuffer<'_>,
    ) -> Result<(ffi::MPI_Request, Option<&'f Flagged>)> {
        use Reduction::{Allreduce, Exscan, ReduceScatter, ReduceScatterBlock};
        let Self { reducing, items: Items { user, datatype, all, own, first } } = self;
        let (Reducing { part, in_place, .. }, rank) = (reducing, usize::try_from(comm.rank())?);
        if all == 0 || datatype.size() == 0 {
            return reducing.start(frame, comm, send, receive);
        }
        let reduction = match reducing.reduction {
            ReduceScatter | ReduceScatterBlock => Allreduce,
            other => other,
        };
        let source = part.is_leaf.then_some(if in_place { receive.run } else { send.run });
        let has_result = part.is_root && (reduction != Exscan || rank > 0);
        let share = if has_result { first..first + own } else { 0..0 };
        // SAFETY: a rank that gives items has them all in one run, and one that gets some has room
        // for them. The request holds both, or the caller keeps them alive.
        let flagged = unsafe {
            Flagged::new(
                frame.held(),
                (user, datatype, all),
                comm.rank(),
                source,
                (share, receive.run),
            )
        }?;
        let whole = Reducing {
            reduction,
            count: Count(1),
            in_place: false,
            unit: flagged.unit(),
            ..reducing
        };
        let [send, receive] = flagged.buffers().map(|run| RawBuffer { run, ..send });
        Ok((whole.issue(comm.raw(), send, receive, Form::Nonblocking)?, Some(flagged)))
    }

    fn padded(self) -> Option<(Self, Part)> {
        let items = Items { all: 0, ..self.items };
        self.reducing.padded().map(|(reducing, part)| (Self { reducing, items }, part))
    }

    fn in_place(self, comm: &Comm, sent: isize, got: isize) -> Option<(Self, OwnBlock)> {
        let (reducing, block) = self.reducing.in_place(comm, sent, got)?;
        Some((Self { reducing, ..self }, block))
    }

    fn overlaps_receives(self, comm: &Comm, bytes: isize) -> bool {
        self.reducing.overlaps_receives(comm, bytes)
    }
}
