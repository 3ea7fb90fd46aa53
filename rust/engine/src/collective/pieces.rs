//! Broadcasts and reductions of 2 GiB or more, as several calls of the library.

use super::{
    Checked,
    combination::Combination,
    reducing::{Reducing, Reduction},
};
use crate::{
    Result,
    buffer::RawBuffer,
    communicator::Comm,
    frame::Form,
    holdings::Holdings,
    large::{self, Count, MOST, Numbers, Width},
    library::{self, Quirk},
    op::Op,
    request,
    sys::{self, ffi},
};

/// Whether a collective with so many bytes must keep away from the library's usual algorithms. All
/// its ranks then do.
pub(super) fn would_overflow(comm: &Comm, bytes: isize) -> bool {
    bytes > MOST
        && library::has(Quirk::OverflowsInLargeCollectives)
        && comm.is_ours()
        && !comm.is_inter()
}

/// Makes a call for each piece of `count` units of so many bytes, given its first unit and its
/// count. Returns the last request, of which the others become further stages.
pub(super) fn issue(
    (held, form): (&Holdings, Form),
    (count, unit_bytes): (isize, isize),
    mut call: impl FnMut(isize, isize) -> Result<ffi::MPI_Request>,
) -> Result<ffi::MPI_Request> {
    // `malloc` reuses the library's scratch memory for a small piece, unless all are under way at once.
    let piece_bytes: isize = if form == Form::Nonblocking { 256 << 20 } else { 8 << 20 };
    let (step, mut last) = ((piece_bytes / unit_bytes).max(1), sys::REQUEST_NULL);
    for first in (0..count).step_by(step.unsigned_abs()) {
        if last != sys::REQUEST_NULL {
            request::add_stage(held, last);
        }
        last = call(first, step.min(count - first))?;
    }
    Ok(last)
}

/// A reduction that is made in pieces. The numbers count units.
#[derive(Clone, Copy)]
pub(super) struct Pieces<'f> {
    pub held: &'f Holdings,
    /// What each rank gives.
    pub all: isize,
    /// The shares of a reduce-scatter, and the rank whose share is this one's.
    pub shares: &'f [isize],
    pub rank: usize,
}

impl<'f> Pieces<'f> {
    /// For a reduction of 2 GiB or more: the width of its calls, and whether it is cut.
    #[cold]
    #[inline(never)]
    pub fn choose(
        self,
        (comm, form): (&Comm, Form),
        (reduction, op, bytes): (Reduction, Op, isize),
        combination: Combination<'_>,
    ) -> Result<(Width, Option<&'f Self>)> {
        let is_started = matches!(form, Form::Nonblocking | Form::Persistent);
        ensure!(
            !(is_started && comm.is_ours() && combination.user.is_some()),
            Count,
            "a user operation reduces {bytes} bytes only in a blocking call"
        );
        if self.all <= MOST && !would_overflow(comm, bytes) {
            return Ok((Width::Int, None));
        }
        // An operation that the library does not have is given an `int`.
        let is_the_librarys = combination.user.is_none() && combination.op == op.raw();
        let is_sound = !comm.is_ours() || !library::has(Quirk::OverflowsInLargeCollectives);
        if is_the_librarys && is_sound && large::has_functions() {
            return Ok((Width::Long, None));
        }
        // Its idle ranks would not know how many calls to start.
        ensure!(
            !(is_started && reduction == Reduction::Reduce && comm.is_inter()),
            Count,
            "this MPI library reduces so many items across an intercommunicator only in a blocking call"
        );
        Ok((Width::Int, Some(self.held.store(self)?)))
    }

    #[cold]
    #[inline(never)]
    pub fn reduce(
        &self,
        whole: Reducing<'_>,
        (comm, form): (ffi::MPI_Comm, Form),
        (send, receive): (RawBuffer<'_>, RawBuffer<'_>),
    ) -> Result<ffi::MPI_Request> {
        let (held, bytes) = (self.held, large::bounds(whole.unit)?.1);
        issue((held, form), (self.all, bytes), |first, count| {
            let mut piece = Reducing { count: Count(count), pieces: None, ..whole };
            let mut arrived = first;
            if !self.shares.is_empty() {
                // Each rank gets what its share has in common with the piece.
                let mut start = 0;
                let share = |rank: usize| {
                    let before = |end: isize| (end - start).clamp(0, self.shares[rank]);
                    let (from, to) = (before(first), before(first + count));
                    arrived = if rank == self.rank { from } else { arrived };
                    start += self.shares[rank];
                    Ok(to - from)
                };
                piece.shares =
                    Numbers::new(held, Width::Int, held.array(self.shares.len(), share)?)?;
                piece.reduction = Reduction::ReduceScatter;
            }
            let send = RawBuffer { run: send.run.wrapping_byte_offset(first * bytes), ..send };
            let run = receive.run.wrapping_byte_offset(arrived * bytes);
            piece.issue(comm, send, RawBuffer { run, ..receive }, form)
        })
    }
}
