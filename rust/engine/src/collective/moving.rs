//! A checked collective that moves data, and the library's function for it.

use std::ffi::c_void;

use super::{Checked, OwnBlock, Part, pieces, scaling};
use crate::{
    Result,
    buffer::RawBuffer,
    communicator::Comm,
    frame::Form,
    holdings::Holdings,
    large::{Count, Numbers, Width},
    library,
    sys::{self, ffi},
};

/// Which collective. A broadcast's buffer is the receiving side, on the root too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Barrier,
    Bcast,
    Gather,
    Scatter,
    Allgather,
    Alltoall,
    NeighborAllgather,
    NeighborAlltoall,
}

/// How a side that holds several blocks describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    /// One count serves all, and they follow each other.
    Alike,
    /// Each has a count and a displacement: the `v` forms.
    Varying,
    /// Each has a datatype too: the `w` form.
    Typed,
}

#[derive(Clone, Copy)]
pub(super) struct Moving<'f> {
    pub held: &'f Holdings,
    pub comm: &'f Comm,
    pub collective: Collective,
    pub counts: Counts,
    /// Whether MPI is given `MPI_IN_PLACE` for this rank's own block.
    pub keeps_own_block: bool,
    pub part: Part,
    /// The count of each block, on a side whose blocks do not have their own.
    pub sent: isize,
    pub got: isize,
    /// Whether an `int` may be too small for one of the numbers, or for their sum.
    pub is_large: bool,
}

/// One side, as the library's function takes it.
#[derive(Clone, Copy)]
pub(super) struct Told {
    pub address: *mut c_void,
    pub count: Count,
    pub datatype: ffi::MPI_Datatype,
    pub counts: Numbers,
    pub displacements: Numbers,
    pub datatypes: *const ffi::MPI_Datatype,
}

impl Told {
    /// All numbers must fit the width.
    #[inline(always)]
    pub fn new(held: &Holdings, width: Width, raw: RawBuffer<'_>, count: isize) -> Result<Self> {
        Ok(Self {
            address: raw.address,
            count: Count(count),
            datatype: raw.datatype,
            counts: Numbers::new(held, width, raw.counts)?,
            displacements: Numbers::new(held, width, raw.displacements)?,
            datatypes: raw.datatypes.as_ptr(),
        })
    }
}

impl Checked for Moving<'_> {
    fn padded(self) -> Option<(Self, Part)> {
        use Collective::{Bcast, Gather, Scatter};
        (matches!(self.collective, Bcast | Gather | Scatter) && self.counts == Counts::Alike)
            .then_some((Self { sent: 1, got: 1, is_large: false, ..self }, self.part))
    }

    #[inline(always)]
    fn in_place(self, comm: &Comm, sent: isize, got: isize) -> Option<(Self, OwnBlock)> {
        let (rank, ranks) = (comm.rank() as isize, comm.size() as isize);
        let gathers = self.collective == Collective::Gather
            || self.collective == Collective::Allgather && library::allows_in_place_alone();
        let block = match self.collective {
            _ if self.counts != Counts::Alike || self.is_large => return None,
            _ if gathers && got == sent * ranks => {
                OwnBlock { from: 0, to: sent * rank, bytes: sent, is_all_received: false }
            }
            Collective::Scatter if sent == got * ranks => {
                OwnBlock { from: got * rank, to: 0, bytes: got, is_all_received: true }
            }
            _ => return None,
        };
        // In place, Open MPI's allgather goes by the send count and the receive type.
        let sent = if gathers { self.got } else { self.sent };
        Some((Self { keeps_own_block: true, sent, ..self }, block))
    }

    fn overlaps_receives(self, comm: &Comm, bytes: isize) -> bool {
        match self.collective {
            Collective::NeighborAllgather | Collective::NeighborAlltoall => true,
            Collective::Alltoall => comm.remote_size() > 2 || comm.is_inter(),
            // Only large gathers take their blocks in two pieces.
            Collective::Gather => {
                comm.remote_size() > 2 && self.counts == Counts::Alike && bytes >= 128 << 10
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn issue(
        self,
        comm: ffi::MPI_Comm,
        send: RawBuffer<'_>,
        receive: RawBuffer<'_>,
        form: Form,
    ) -> Result<ffi::MPI_Request> {
        if self.is_large {
            return self.issue_large(comm, send, receive, form);
        }
        self.call(Width::Int, comm, self.told(Width::Int, send, receive)?, form)
    }
}

impl Moving<'_> {
    #[inline(always)]
    fn told(self, width: Width, send: RawBuffer<'_>, receive: RawBuffer<'_>) -> Result<[Told; 2]> {
        let send = Told::new(self.held, width, send, self.sent)?;
        Ok([send, Told::new(self.held, width, receive, self.got)?])
    }

    #[cold]
    #[inline(never)]
    fn issue_large(
        self,
        comm: ffi::MPI_Comm,
        send: RawBuffer<'_>,
        receive: RawBuffer<'_>,
        form: Form,
    ) -> Result<ffi::MPI_Request> {
        if self.collective == Collective::Bcast && pieces::would_overflow(self.comm, self.sent) {
            return self.broadcast_in_pieces(
                comm,
                if self.part.is_root { send } else { receive },
                form,
            );
        }
        let (moving, width, sides) = match self.takes_longs(receive)? {
            true => (self, Width::Long, self.told(Width::Long, send, receive)?),
            false => {
                scaling::in_ints(self, send, receive).map(|(it, sides)| (it, Width::Int, sides))?
            }
        };
        moving.call(width, comm, sides, form)
    }

    fn broadcast_in_pieces(
        self,
        comm: ffi::MPI_Comm,
        run: RawBuffer<'_>,
        form: Form,
    ) -> Result<ffi::MPI_Request> {
        pieces::issue((self.held, form), (self.sent, 1), |first, count| {
            let piece = RawBuffer { address: run.run.wrapping_byte_offset(first), ..run };
            self.call(Width::Int, comm, [Told::new(self.held, Width::Int, piece, count)?; 2], form)
        })
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn call(self, width: Width, comm: ffi::MPI_Comm, [send, receive]: [Told; 2], form: Form) -> Result<ffi::MPI_Request> {
        use {Counts::{Alike, Typed, Varying}, Collective::{Allgather, Alltoall, Barrier, Bcast, Gather, NeighborAllgather, NeighborAlltoall, Scatter}};
        let (mut s, sn, st, sc, sd) = (send.address, send.count, send.datatype, send.counts, send.displacements);
        let (mut r, rn, rt, rc, rd) = (receive.address, receive.count, receive.datatype, receive.counts, receive.displacements);
        match self.collective {
            Scatter if self.keeps_own_block => r = sys::IN_PLACE,
            _ if self.keeps_own_block => s = sys::IN_PLACE,
            _ => {}
        }
        let root = self.part.root;
        match (self.collective, self.counts) {
            (Barrier, _) => either!(form, MPI_Barrier | MPI_Ibarrier(comm)),
            (Bcast, _) if self.part.is_root => either!(width => form, MPI_Bcast | MPI_Ibcast(s, sn, st, root, comm)),
            (Bcast, _) => either!(width => form, MPI_Bcast | MPI_Ibcast(r, rn, rt, root, comm)),
            (Gather, Alike) => either!(width => form, MPI_Gather | MPI_Igather(s, sn, st, r, rn, rt, root, comm)),
            (Gather, _) => either!(width => form, MPI_Gatherv | MPI_Igatherv(s, sn, st, r, rc, rd, rt, root, comm)),
            (Scatter, Alike) => either!(width => form, MPI_Scatter | MPI_Iscatter(s, sn, st, r, rn, rt, root, comm)),
            (Scatter, _) => either!(width => form, MPI_Scatterv | MPI_Iscatterv(s, sc, sd, st, r, rn, rt, root, comm)),
            (Allgather, Alike) => either!(width => form, MPI_Allgather | MPI_Iallgather(s, sn, st, r, rn, rt, comm)),
            (Allgather, _) => either!(width => form, MPI_Allgatherv | MPI_Iallgatherv(s, sn, st, r, rc, rd, rt, comm)),
            (Alltoall, Alike) => either!(width => form, MPI_Alltoall | MPI_Ialltoall(s, sn, st, r, rn, rt, comm)),
            (Alltoall, Varying) => either!(width => form, MPI_Alltoallv | MPI_Ialltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
            (Alltoall, Typed) => either!(width => form, MPI_Alltoallw | MPI_Ialltoallw(s, sc, sd, send.datatypes, r, rc, rd, receive.datatypes, comm)),
            (NeighborAllgather, Alike) => either!(width => form, MPI_Neighbor_allgather | MPI_Ineighbor_allgather(s, sn, st, r, rn, rt, comm)),
            (NeighborAllgather, _) => either!(width => form, MPI_Neighbor_allgatherv | MPI_Ineighbor_allgatherv(s, sn, st, r, rc, rd, rt, comm)),
            (NeighborAlltoall, Alike) => either!(width => form, MPI_Neighbor_alltoall | MPI_Ineighbor_alltoall(s, sn, st, r, rn, rt, comm)),
            (NeighborAlltoall, _) => either!(width => form, MPI_Neighbor_alltoallv | MPI_Ineighbor_alltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
        }
    }
}
