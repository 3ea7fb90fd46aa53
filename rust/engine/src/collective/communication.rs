//! The collectives that move data without combining them.

use super::{
    Checked, Collective, Counts, Part, enter,
    lengths::{self, Way},
    moving::Moving,
    neighbors, pieces, run, scaling,
    signatures::{Movement, block_bytes},
};
use crate::{
    Error, Rank, Result,
    buffer::{Access, Argument, Blocks, Buffer, Memory, per_block},
    call::{Call, Lent},
    communicator::Comm,
    facts::{self, Fact},
    frame::{Form, Role},
    large,
    library::{self, Quirk},
};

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
        let (count, length) = (argument.count()?, usize::try_from(ranks)?);
        let start = |rank: usize| Ok(isize::try_from(rank)?.saturating_mul(count));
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
        let own = |given: &[isize]| {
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
) -> Result<(Buffer<'f, M>, isize)> {
    let ranks = match share {
        Share::Nothing => return Ok((argument.unused(), 0)),
        Share::One => None,
        Share::Each(ranks) if told == Counts::Alike => Some(ranks),
        Share::Each(ranks) => {
            let blocks = blocks(argument, (ranks, given), swapped)?;
            let mut buffer = argument.check_blocks(blocks, access)?;
            avoid_misplacing(&mut buffer);
            return Ok((buffer, 0));
        }
    };
    let (datatype, count) = (argument.datatype()?, argument.count()?);
    // Items without data count as none, or libraries would look at the buffer's address.
    let told = if datatype.size() == 0 { 0 } else { count };
    let mut buffer = argument.check_as(datatype, count, ranks, access)?;
    avoid_misplacing(&mut buffer);
    Ok((buffer, told))
}

/// Against [`Quirk::MisplacesCopies`].
#[inline(always)]
fn avoid_misplacing<M: Memory>(buffer: &mut Buffer<'_, M>) {
    if library::has(Quirk::MisplacesCopies) && buffer.bytes() > 0 {
        let datatype = buffer.datatype();
        if !datatype.is_plain() || datatype.data().start != 0 {
            buffer.stage_packed();
        }
    }
}

/// Runs or starts a collective. In place, a rank that is not the root has only its own block in the
/// one buffer.
#[inline(always)]
pub fn communicate<A: Lent>(
    call: &Call<'_, A>,
    collective: Collective,
    counts: Counts,
) -> Result<()> {
    communicate_as::<A, false>(call, collective, counts)
}

/// A large call starts anew here, so that the compiler knows the buffers of all others.
#[cold]
#[inline(never)]
fn communicate_large<A: Lent>(
    call: &Call<'_, A>,
    collective: Collective,
    counts: Counts,
) -> Result<()> {
    communicate_as::<A, true>(call, collective, counts)
}

#[inline(always)]
fn communicate_as<A: Lent, const IS_LARGE: bool>(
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
    let is_lone =
        collective == Allgather && counts != Counts::Alike && comm.size() == 1 && !comm.is_inter();
    let blocks = if collective == Bcast { 1 } else { comm.size().max(comm.remote_size()) };
    let block = sent
        .1
        .saturating_mul(sent.0.datatype().size())
        .max(got.1.saturating_mul(got.0.datatype().size()));
    let bytes = block.saturating_mul(blocks as isize);
    if !IS_LARGE && (bytes > large::MOST || sent.0.has_large_blocks() || got.0.has_large_blocks()) {
        return communicate_large(call, collective, counts);
    }
    let mut moving = Moving {
        held: frame.held(),
        comm,
        collective: if is_lone && library::has(Quirk::MisplacesLoneBlock) {
            Gather
        } else {
            collective
        },
        counts: told,
        keeps_own_block,
        part,
        sent: sent.1,
        got: got.1,
        is_large: IS_LARGE,
    };
    let (mut outgoing, mut incoming) = (sent.0, got.0);
    if IS_LARGE {
        let sides = [(send, gives, Access::Read), (receive, gets, access)];
        (moving, [outgoing, incoming]) = for_large(moving, bytes, sides, [outgoing, incoming])?;
    } else if library::has(Quirk::ConfusesCounts) && has_own_block && told == Counts::Alike {
        // Counts of bytes are the same on both sides, and on all ranks.
        moving.sent *= outgoing.datatype().size();
        moving.got *= incoming.datatype().size();
        outgoing.show_as_run();
        incoming.show_as_run();
    }
    if frame.form() == Form::Persistent {
        return Ok(());
    }
    let movement = Movement { collective, counts, part, keeps_own_block, sent, got };
    facts::note(move || movement.given(comm).map(Fact::Gave));
    let (_entered, pending) =
        enter(comm, movement.signature(frame, comm), move || movement.flows(comm))?;
    if has_root && lengths::are_due(frame, comm) {
        let way = match (collective, counts) {
            (Gather, Counts::Alike) => Way::ToRoot,
            (Gather, _) => Way::GatheredBlocks,
            (_, Counts::Alike) => Way::FromRoot,
            _ => Way::ScatteredBlocks,
        };
        let (sent, room) = (move |to| block_bytes(sent, to), move |from| block_bytes(got, from));
        if let Some(excess) = lengths::compare(comm, (part, way), sent, room)? {
            let blocks = if collective == Gather { comm.size() } else { 1 };
            return excess.refuse(frame.held(), blocks, move |zeros, got| {
                let keeps_own_block = collective == Gather;
                let whole = Moving { counts, got, keeps_own_block, is_large: false, ..moving };
                whole.issue(comm.raw(), zeros, zeros, Form::Blocking)
            });
        }
    }
    run(frame, comm, (outgoing, incoming), (moving, pending))
}

/// Chooses the call for a large collective, and readies its sides. It has so many `bytes` in all,
/// if its blocks are alike.
#[cold]
#[inline(never)]
fn for_large<'f, M: Memory>(
    mut moving: Moving<'f>,
    bytes: isize,
    sides: [(Argument<'f, M>, Share, Access); 2],
    mut buffers: [Buffer<'f, M>; 2],
) -> Result<(Moving<'f>, [Buffer<'f, M>; 2])> {
    use Collective::{Allgather, Alltoall, Bcast, Gather, Scatter};
    let has_algorithms = moving.counts == Counts::Alike
        && matches!(moving.collective, Bcast | Gather | Scatter | Allgather | Alltoall);
    let overflows = has_algorithms && pieces::would_overflow(moving.comm, bytes);
    if overflows && moving.collective == Bcast {
        // It is cut into pieces of bytes.
        buffers.iter_mut().for_each(Buffer::show_as_run);
        [moving.sent, moving.got] = [bytes; 2];
    } else if overflows {
        moving.counts = Counts::Varying;
        for (buffer, (argument, share, access)) in buffers.iter_mut().zip(sides) {
            *buffer = check(argument, share, (Counts::Alike, Counts::Varying, &[]), access)?.0;
        }
    } else if has_algorithms && library::has(Quirk::CutsLongCounts) {
        ensure!(
            moving.sent.max(moving.got) <= large::MOST
                || matches!(sides[0].0.frame.form(), Form::Blocking | Form::Yielding),
            Count,
            "beside other programs and across an intercommunicator, this MPI library moves so many \
             items only in a blocking call"
        );
    }
    if moving.counts == Counts::Varying {
        buffers = [scaling::prepare(moving, buffers[0])?, scaling::prepare(moving, buffers[1])?];
    }
    Ok((moving, buffers))
}
