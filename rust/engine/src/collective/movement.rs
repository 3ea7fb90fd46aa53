//! The collectives that move data without combining them.

use super::{Collective, Part, neighbors, run};
use crate::{
    Rank, Result,
    buffer::{Access, BlockArguments, Buffer, Memory, RawBuffer, per_block},
    call::{Argument, Call},
    communicator::Comm,
    frame::{Form, Frame, Role},
    handle::Object,
    library::{self, Quirk},
    sys::{self, ffi},
};

/// Which collective. A broadcast's buffer is the receiving side, on the root too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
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

/// How many blocks one of a rank's sides holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Share {
    Nothing,
    One,
    Each(Rank),
}

impl Movement {
    /// What a rank sends and what it receives.
    #[inline(always)]
    fn shares(self, comm: &Comm, part: Part) -> Result<(Share, Share)> {
        use Share::{Each, Nothing, One};
        let own = if part.is_leaf { One } else { Nothing };
        let all = if part.is_root { Each(comm.remote_size()) } else { Nothing };
        Ok(match self {
            Self::Barrier => (Nothing, Nothing),
            Self::Bcast if part.is_root => (One, Nothing),
            Self::Bcast => (Nothing, own),
            Self::Gather | Self::Allgather => (own, all),
            Self::Scatter => (all, own),
            Self::Alltoall => (all, all),
            Self::NeighborAllgather => (One, Each(comm.degrees()?.0)),
            Self::NeighborAlltoall => {
                comm.degrees().map(|(sources, destinations)| (Each(destinations), Each(sources)))?
            }
        })
    }
}

/// The arrays of a side that holds so many blocks.
#[inline(always)]
fn block_arguments<'f, M: Memory>(
    frame: &'f Frame,
    buffer: &Buffer<'f, M>,
    counts: Counts,
    blocks: Rank,
) -> Result<BlockArguments<'f>> {
    let (side, name) = (buffer.side(), buffer.name);
    Ok(BlockArguments {
        counts: per_block("counts", name, frame.array(side.counts), blocks)?,
        displacements: per_block("displacements", name, frame.array(side.displacements), blocks)?,
        datatypes: match counts {
            Counts::Typed => {
                Some(per_block("datatypes", name, frame.array(side.datatypes), blocks)?)
            }
            _ => None,
        },
    })
}

/// Checks a side for its share. Returns the count that MPI is told, unless that is in arrays.
#[inline(always)]
fn check<'f, M: Memory>(
    frame: &'f Frame,
    buffer: &mut Buffer<'f, M>,
    (share, counts): (Share, Counts),
    access: Access,
) -> Result<i32> {
    match (share, counts) {
        (Share::Nothing, _) => return Ok(0),
        (Share::One, _) => buffer.check(access)?,
        (Share::Each(ranks), Counts::Alike) => buffer.check_for_each(ranks, access)?,
        (Share::Each(ranks), _) => {
            let given = block_arguments(frame, buffer, counts, ranks)?;
            return buffer.check_blocks(&given, access).map(|()| 0);
        }
    }
    // Items without data count as none, or libraries would look at the buffer's address.
    Ok(if buffer.datatype().size() == 0 { 0 } else { i32::try_from(buffer.side().count)? })
}

/// The bytes of a checked side's block for this rank itself.
#[inline(always)]
fn own_bytes<M: Memory>(buffer: &Buffer<'_, M>, count: i32, rank: Rank) -> isize {
    match buffer.blocks() {
        Some(blocks) => blocks.bytes(rank.unsigned_abs() as usize, buffer.datatype()),
        None => count as isize * buffer.datatype().size(),
    }
}

/// Runs or starts a collective. In place, a rank that is not the root has only its own block in the
/// one buffer.
#[inline(always)]
pub fn move_data<A: Argument>(
    call: &Call<'_, A>,
    movement: Movement,
    counts: Counts,
) -> Result<()> {
    use Movement::{Allgather, Alltoall, Bcast, Gather, NeighborAlltoall, Scatter};
    let (frame, comm, in_place) = (call.frame, Comm::find(call.frame.owner)?, call.is_in_place());
    ensure!(!in_place || !comm.is_inter(), Buffer, "an intercommunicator has no in-place form");
    let has_root = matches!(movement, Bcast | Gather | Scatter);
    let part = if has_root { Part::with_root(&comm, frame.to.rank)? } else { Part::EVERY };
    let (mut gives, mut gets) = movement.shares(&comm, part)?;
    let keeps_own_block = in_place && part.is_root;
    if keeps_own_block {
        *(if movement == Scatter { &mut gets } else { &mut gives }) = Share::Nothing;
    }
    let (mut send, mut receive) = match in_place || movement == Bcast {
        true if gets == Share::Nothing => {
            (call.buffer(Role::Receive, "buf"), call.buffer(Role::Send, "buf"))
        }
        true => (call.buffer(Role::Send, "buf"), call.buffer(Role::Receive, "buf")),
        false => (call.buffer(Role::Send, "sendbuf"), call.buffer(Role::Receive, "recvbuf")),
    };

    // MPI does not say when less has arrived. Only the root of a scatter knows that none will.
    let (from, to) = (send.side(), receive.side());
    let is_filled = movement == Scatter
        && part.is_root
        && counts == Counts::Alike
        && (from.datatype, from.count) == (to.datatype, to.count);
    let access = if is_filled { Access::Write } else { Access::Update };
    let sent = check(frame, &mut send, (gives, counts), Access::Read)?;
    let got = check(frame, &mut receive, (gets, counts), access)?;

    let has_own_block = matches!(movement, Gather | Allgather | Scatter | Alltoall);
    if has_own_block && part.is_root && !in_place && !comm.is_inter() {
        let (sent, room) =
            (own_bytes(&send, sent, comm.rank()), own_bytes(&receive, got, comm.rank()));
        ensure!(
            sent <= room,
            Truncate,
            "this rank sends itself {sent} bytes, but has room for {room}"
        );
    }
    let mut moving = Moving { movement, counts, keeps_own_block, part, sent, got };
    if movement == Allgather
        && comm.size() == 1
        && !comm.is_inter()
        && library::has(Quirk::MisplacesLoneBlock)
    {
        moving.movement = Gather;
    } else if movement == NeighborAlltoall {
        moving.counts =
            neighbors::undo_swaps(frame.form(), &comm, counts, (&mut send, &mut receive))?;
    }
    run(frame, comm, (send, receive), moving)
}

struct Moving {
    movement: Movement,
    counts: Counts,
    /// Whether MPI is given `MPI_IN_PLACE` for this rank's own block.
    keeps_own_block: bool,
    part: Part,
    sent: i32,
    got: i32,
}

impl Collective for Moving {
    fn overlaps_receives(&self, comm: &Comm, bytes: isize) -> bool {
        match self.movement {
            Movement::NeighborAllgather | Movement::NeighborAlltoall => true,
            Movement::Alltoall => comm.remote_size() > 2 || comm.is_inter(),
            // Only large gathers take their blocks in two pieces.
            Movement::Gather => {
                comm.remote_size() > 2 && self.counts == Counts::Alike && bytes >= 128 << 10
            }
            _ => false,
        }
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn issue(&self, comm: ffi::MPI_Comm, send: RawBuffer, receive: RawBuffer, form: Form) -> Result<ffi::MPI_Request> {
        use {Counts::{Alike, Typed, Varying}, Movement::{Allgather, Alltoall, Barrier, Bcast, Gather, NeighborAllgather, NeighborAlltoall, Scatter}};
        let (mut s, sn, st, sc, sd) = (send.address, self.sent, send.datatype, send.blocks.counts, send.blocks.displacements);
        let (mut r, rn, rt, rc, rd) = (receive.address, self.got, receive.datatype, receive.blocks.counts, receive.blocks.displacements);
        if self.keeps_own_block {
            *(if self.movement == Scatter { &mut r } else { &mut s }) = sys::IN_PLACE;
        }
        let root = self.part.root;
        match (self.movement, self.counts) {
            (Barrier, _) => either!(form, MPI_Barrier | MPI_Ibarrier(comm)),
            (Bcast, _) if self.part.is_root => either!(form, MPI_Bcast | MPI_Ibcast(s, sn, st, root, comm)),
            (Bcast, _) => either!(form, MPI_Bcast | MPI_Ibcast(r, rn, rt, root, comm)),
            (Gather, Alike) => either!(form, MPI_Gather | MPI_Igather(s, sn, st, r, rn, rt, root, comm)),
            (Gather, _) => either!(form, MPI_Gatherv | MPI_Igatherv(s, sn, st, r, rc, rd, rt, root, comm)),
            (Scatter, Alike) => either!(form, MPI_Scatter | MPI_Iscatter(s, sn, st, r, rn, rt, root, comm)),
            (Scatter, _) => either!(form, MPI_Scatterv | MPI_Iscatterv(s, sc, sd, st, r, rn, rt, root, comm)),
            (Allgather, Alike) => either!(form, MPI_Allgather | MPI_Iallgather(s, sn, st, r, rn, rt, comm)),
            (Allgather, _) => either!(form, MPI_Allgatherv | MPI_Iallgatherv(s, sn, st, r, rc, rd, rt, comm)),
            (Alltoall, Alike) => either!(form, MPI_Alltoall | MPI_Ialltoall(s, sn, st, r, rn, rt, comm)),
            (Alltoall, Varying) => either!(form, MPI_Alltoallv | MPI_Ialltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
            (Alltoall, Typed) => either!(form, MPI_Alltoallw | MPI_Ialltoallw(s, sc, sd, send.blocks.datatypes, r, rc, rd, receive.blocks.datatypes, comm)),
            (NeighborAllgather, Alike) => either!(form, MPI_Neighbor_allgather | MPI_Ineighbor_allgather(s, sn, st, r, rn, rt, comm)),
            (NeighborAllgather, _) => either!(form, MPI_Neighbor_allgatherv | MPI_Ineighbor_allgatherv(s, sn, st, r, rc, rd, rt, comm)),
            (NeighborAlltoall, Alike) => either!(form, MPI_Neighbor_alltoall | MPI_Ineighbor_alltoall(s, sn, st, r, rn, rt, comm)),
            (NeighborAlltoall, _) => either!(form, MPI_Neighbor_alltoallv | MPI_Ineighbor_alltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
        }
    }
}
