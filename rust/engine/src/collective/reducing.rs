//! A checked reduction, and the library's function for it.

use super::{Checked, OwnBlock, Part, pieces::Pieces};
use crate::{
    Result,
    buffer::RawBuffer,
    communicator::Comm,
    frame::Form,
    large::{Count, Numbers, Width},
    library::{self, Quirk},
    sys::{self, ffi},
};

/// Which reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Reduce,
    Allreduce,
    ReduceScatter,
    ReduceScatterBlock,
    Scan,
    Exscan,
    /// Combines the sending side into the receiving side, on this rank alone.
    Local,
}

#[derive(Clone, Copy)]
pub(super) struct Reducing<'f> {
    pub reduction: Reduction,
    pub width: Width,
    pub count: Count,
    /// The counts of a reduce-scatter, in units.
    pub shares: Numbers,
    pub in_place: bool,
    pub part: Part,
    pub op: ffi::MPI_Op,
    pub unit: ffi::MPI_Datatype,
    pub pieces: Option<&'f Pieces<'f>>,
}

impl Checked for Reducing<'_> {
    fn padded(self) -> Option<(Self, Part)> {
        let padded = Self { count: Count(1), op: sys::BOR, unit: sys::UINT8_T, ..self };
        (self.reduction == Reduction::Reduce).then_some((padded, self.part))
    }

    #[inline(always)]
    fn in_place(self, _: &Comm, bytes: isize, _: isize) -> Option<(Self, OwnBlock)> {
        let is_free = match self.reduction {
            Reduction::Reduce => self.part.root == 0 || !library::has(Quirk::CannotReduceInPlace),
            Reduction::Scan => true,
            Reduction::Allreduce => library::allows_in_place_alone(),
            _ => false,
        };
        let block = OwnBlock { from: 0, to: 0, bytes, is_all_received: false };
        is_free.then_some((Self { in_place: true, ..self }, block))
    }

    fn overlaps_receives(self, comm: &Comm, _: isize) -> bool {
        comm.remote_size() > 2
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn issue(self, comm: ffi::MPI_Comm, send: RawBuffer<'_>, receive: RawBuffer<'_>, form: Form) -> Result<ffi::MPI_Request> {
        if let Some(pieces) = self.pieces {
            return pieces.reduce(self, (comm, form), (send, receive));
        }
        let (s, r) = (if self.in_place { sys::IN_PLACE } else { send.run }, receive.run);
        let (width, n, unit, op) = (self.width, self.count, self.unit, self.op);
        match self.reduction {
            Reduction::Reduce => either!(width => form, MPI_Reduce | MPI_Ireduce(s, r, n, unit, op, self.part.root, comm)),
            Reduction::Allreduce => either!(width => form, MPI_Allreduce | MPI_Iallreduce(s, r, n, unit, op, comm)),
            Reduction::ReduceScatter => either!(width => form, MPI_Reduce_scatter | MPI_Ireduce_scatter(s, r, self.shares, unit, op, comm)),
            Reduction::ReduceScatterBlock => either!(width => form, MPI_Reduce_scatter_block | MPI_Ireduce_scatter_block(s, r, n, unit, op, comm)),
            Reduction::Scan => either!(width => form, MPI_Scan | MPI_Iscan(s, r, n, unit, op, comm)),
            Reduction::Exscan => either!(width => form, MPI_Exscan | MPI_Iexscan(s, r, n, unit, op, comm)),
            Reduction::Local => call!(width => MPI_Reduce_local(s, r, n, unit, op)).map(|()| sys::REQUEST_NULL),
        }
    }
}
