//! The collectives that move data without combining them.

use super::{
    Checked, Part, enter, neighbors, run,
    signatures::{Movement, block_bytes},
};
use crate::{
    Error, Rank, Result,
    buffer::{Access, Argument, Blocks, Buffer, Memory, RawBuffer, per_block},
    call::{Call, Lent},
    communicator::Comm,
    frame::{Form, Role},
    library::{self, Quirk},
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

/// How many blocks one of a rank's sides holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Share {
    Nothing,
    One,
    Each(Rank),
}

impl Collective {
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

/// The blocks of a side, in memory that lasts as long as MPI needs them. In some `swapped`
/// dimensions of a grid the two neighbours' blocks change places.
#[inline(always)]
fn blocks<'f, M: Memory>(
    argument: Argument<'f, M>,
    (ranks, counts): (Rank, Counts),
    swapped: &[usize],
) -> Result<Blocks<'f>> {
    let (Argument { frame, name, .. }, side) = (argument, argument.side);
    let mut blocks = Blocks { counts: &[], displacements: &[], datatypes: &[] };
    if counts == Counts::Alike {
        let (count, length) = (i32::try_from(argument.count()?)?, usize::try_from(ranks)?);
        let start = |rank: usize| Ok(i32::try_from(rank.saturating_mul(count.try_into()?))?);
        blocks.counts = frame.held().array(length, |_| Ok(count))?;
        blocks.displacements = frame.held().array(length, start)?;
    } else {
        blocks.counts = per_block("counts", name, frame.array(side.counts), ranks)?;
        blocks.displacements =
            per_block("displacements", name, frame.array(side.displacements), ranks)?;
    }
    if counts == Counts::Typed {
        let handles = per_block("datatypes", name, frame.array(side.datatypes), ranks)?;
        blocks.datatypes =
            frame.held().array(handles.len(), |rank| frame.committed(handles[rank]))?;
    }
    if frame.form() == Form::Nonblocking || !swapped.is_empty() {
        let own = |given: &[i32]| {
            let own = frame.held().array(given.len(), |rank| Ok(given[rank]))?;
            swapped.iter().for_each(|dimension| own.swap(2 * dimension, 2 * dimension + 1));
            Ok::<_, Error>(&*own)
        };
        (blocks.counts, blocks.displacements) = (own(blocks.counts)?, own(blocks.displacements)?);
    }
    Ok(blocks)
}

/// Checks a side for its share, which has the counts that were `given` and is to have those that MPI
/// is `told`. Also returns the count for MPI, unless that is in arrays.
#[inline(always)]
fn check<'f, M: Memory>(
    argument: Argument<'f, M>,
    share: Share,
    (given, told, swapped): (Counts, Counts, &[usize]),
    access: Access,
) -> Result<(Buffer<'f, M>, i32)> {
    let ranks = match share {
        Share::Nothing => return Ok((argument.unused(), 0)),
        Share::One => None,
        Share::Each(ranks) if told == Counts::Alike => Some(ranks),
        Share::Each(ranks) => {
            return Ok((
                argument.check_blocks(blocks(argument, (ranks, given), swapped)?, access)?,
                0,
            ));
        }
    };
    let (datatype, count) = (argument.datatype()?, argument.count()?);
    // Items without data count as none, or libraries would look at the buffer's address.
    let told = if datatype.size() == 0 { 0 } else { i32::try_from(count)? };
    Ok((argument.check_as(datatype, count, ranks, access)?, told))
}

/// Runs or starts a collective. In place, a rank that is not the root has only its own block in the
/// one buffer.
#[inline(always)]
pub fn communicate<A: Lent>(
    call: &Call<'_, A>,
    collective: Collective,
    counts: Counts,
) -> Result<()> {
    use Collective::{Allgather, Alltoall, Bcast, Gather, NeighborAlltoall, Scatter};
    let (frame, comm): (_, &Comm) = (call.frame, call.frame.find(call.frame.owner)?);
    let in_place = matches!(collective, Gather | Scatter | Allgather) && call.is_in_place();
    ensure!(!in_place || !comm.is_inter(), Buffer, "an intercommunicator has no in-place form");
    let has_root = matches!(collective, Bcast | Gather | Scatter);
    let part = if has_root { Part::with_root(comm, frame.to.rank)? } else { Part::EVERY };
    let (mut gives, mut gets) = collective.shares(comm, part)?;
    let keeps_own_block = in_place && part.is_root;
    match collective {
        Scatter if keeps_own_block => gets = Share::Nothing,
        _ if keeps_own_block => gives = Share::Nothing,
        _ => {}
    }
    let (send, receive) = match in_place || collective == Bcast {
        true => (call.argument(Role::Receive, "buf"), call.argument(Role::Receive, "buf")),
        false => (call.argument(Role::Send, "sendbuf"), call.argument(Role::Receive, "recvbuf")),
    };

    // MPI does not say when less has arrived. Only the root of a scatter knows that none will.
    let (from, to) = (send.side, receive.side);
    let is_filled = collective == Scatter
        && part.is_root
        && counts == Counts::Alike
        && (from.datatype, from.count) == (to.datatype, to.count);
    let access = if is_filled { Access::Write } else { Access::Update };
    let (told, swapped) = match collective {
        NeighborAlltoall => neighbors::undo_swaps(frame.form(), comm, counts)?,
        _ => (counts, &[][..]),
    };
    let sent = check(send, gives, (counts, told, &[]), Access::Read)?;
    let got = check(receive, gets, (counts, told, swapped), access)?;

    let has_own_block = matches!(collective, Gather | Allgather | Scatter | Alltoall);
    if has_own_block && part.is_root && !in_place && !comm.is_inter() {
        let (given, named) = (sent.0.datatype(), got.0.datatype());
        let (sent, room) = (block_bytes(sent, comm.rank()), block_bytes(got, comm.rank()));
        if !std::ptr::eq(given, named) && sent > 0 {
            let (given, named) = (given.element(), named.element());
            ensure!(
                !given.conflicts_with(named),
                Type,
                "this rank sends itself {}, but receives {}",
                given.name(),
                named.name()
            );
        }
        ensure!(
            sent <= room,
            Truncate,
            "this rank sends itself {sent} bytes, but has room for {room}"
        );
    }
    let movement = Movement { collective, counts, part, keeps_own_block, sent, got };
    let (_entered, pending) =
        enter(comm, movement.signature(frame, comm), move || movement.flows(comm))?;
    let is_lone =
        collective == Allgather && counts != Counts::Alike && comm.size() == 1 && !comm.is_inter();
    let collective =
        if is_lone && library::has(Quirk::MisplacesLoneBlock) { Gather } else { collective };
    let arguments =
        Arguments { collective, counts: told, keeps_own_block, part, sent: sent.1, got: got.1 };
    run(frame, comm, (sent.0, got.0), (arguments, pending))
}

#[derive(Clone, Copy)]
struct Arguments {
    collective: Collective,
    counts: Counts,
    /// Whether MPI is given `MPI_IN_PLACE` for this rank's own block.
    keeps_own_block: bool,
    part: Part,
    sent: i32,
    got: i32,
}

impl Checked for Arguments {
    fn padded(self) -> Option<(Self, Part)> {
        use Collective::{Bcast, Gather, Scatter};
        (matches!(self.collective, Bcast | Gather | Scatter) && self.counts == Counts::Alike)
            .then_some((Self { sent: 1, got: 1, ..self }, self.part))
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
    #[rustfmt::skip]
    fn issue(self, comm: ffi::MPI_Comm, send: RawBuffer, receive: RawBuffer, form: Form) -> Result<ffi::MPI_Request> {
        use {Counts::{Alike, Typed, Varying}, Collective::{Allgather, Alltoall, Barrier, Bcast, Gather, NeighborAllgather, NeighborAlltoall, Scatter}};
        let (mut s, sn, st, sc, sd) = (send.address, self.sent, send.datatype, send.counts, send.displacements);
        let (mut r, rn, rt, rc, rd) = (receive.address, self.got, receive.datatype, receive.counts, receive.displacements);
        match self.collective {
            Scatter if self.keeps_own_block => r = sys::IN_PLACE,
            _ if self.keeps_own_block => s = sys::IN_PLACE,
            _ => {}
        }
        let root = self.part.root;
        match (self.collective, self.counts) {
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
            (Alltoall, Typed) => either!(form, MPI_Alltoallw | MPI_Ialltoallw(s, sc, sd, send.datatypes, r, rc, rd, receive.datatypes, comm)),
            (NeighborAllgather, Alike) => either!(form, MPI_Neighbor_allgather | MPI_Ineighbor_allgather(s, sn, st, r, rn, rt, comm)),
            (NeighborAllgather, _) => either!(form, MPI_Neighbor_allgatherv | MPI_Ineighbor_allgatherv(s, sn, st, r, rc, rd, rt, comm)),
            (NeighborAlltoall, Alike) => either!(form, MPI_Neighbor_alltoall | MPI_Ineighbor_alltoall(s, sn, st, r, rn, rt, comm)),
            (NeighborAlltoall, _) => either!(form, MPI_Neighbor_alltoallv | MPI_Ineighbor_alltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
        }
    }
}
