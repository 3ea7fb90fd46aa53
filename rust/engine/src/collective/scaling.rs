//! Large collectives that move data, where MPI 4's functions are missing or fail.
//!
//! Each rank describes its own buffers anew, in larger datatypes, and makes the same call as before.
//! So no rank needs to know whether another's numbers are large.

use super::{
    Collective::{Allgather, Alltoall, Gather, Scatter},
    Counts,
    moving::{Moving, Told},
    pieces,
};
use crate::{
    Result,
    buffer::{Buffer, Memory, RawBuffer},
    holdings::Holdings,
    large::{self, MOST, Width, common_divisor, joined},
    library::{self, Quirk},
    sys,
};

/// How the blocks of a `v` form fit into `int`s: they count units of so many items, from a base on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Scale {
    unit: isize,
    base: isize,
}

impl Scale {
    /// The finest that fits all blocks but this rank's `own`.
    fn of(counts: &[isize], displacements: &[isize], own: Option<usize>) -> Option<Self> {
        let ranks = (0..counts.len()).filter(|&rank| counts[rank] > 0 && Some(rank) != own);
        let first = ranks.clone().map(|rank| displacements[rank]).min().unwrap_or(0);
        let counts = ranks.clone().map(|rank| counts[rank]);
        let distances = ranks.map(|rank| displacements[rank].saturating_sub(first));
        let longest = counts.clone().max().unwrap_or(0);
        let farthest = distances.clone().max().unwrap_or(0);
        // Displacements may be negative, which doubles their reach.
        let fits = |unit: &isize| longest / unit <= MOST && farthest / unit <= 2 * MOST;
        let unit = [1, common_divisor(counts.chain(distances))].into_iter().find(fits)?;
        Some(Self { unit, base: first + (farthest / unit - MOST).max(0) * unit })
    }
}

impl Moving<'_> {
    /// The block that stays on this rank, which need not go through the call.
    fn own_block(self) -> Option<usize> {
        let has_one = matches!(self.collective, Gather | Scatter | Alltoall) && self.part.is_root;
        (has_one && !self.comm.is_inter()).then(|| self.comm.rank().unsigned_abs() as usize)
    }

    /// Whether this is an all-gather of blocks with so many bytes that it is made as `MPI_Alltoallw`,
    /// which takes any blocks. All ranks know those bytes.
    fn becomes_all_to_all(self, bytes: isize) -> bool {
        self.collective == Allgather && pieces::would_overflow(self.comm, bytes)
    }

    /// Whether this goes to MPI 4's function as it is.
    pub(super) fn takes_longs(self, receive: RawBuffer<'_>) -> Result<bool> {
        Ok(large::has_functions()
            && match self.counts {
                Counts::Alike => !self.comm.is_ours() || !library::has(Quirk::CutsLongCounts),
                Counts::Varying => !self.becomes_all_to_all(bytes_of(receive)?),
                Counts::Typed => true,
            })
    }

    fn scale(self, counts: &[isize], displacements: &[isize]) -> Result<Scale> {
        match Scale::of(counts, displacements, self.own_block()) {
            Some(scale) => Ok(scale),
            None => fail!(
                Count,
                "this MPI library lacks MPI 4's large counts, and takes the counts {counts:?} only \
                 if a common divisor brings each below 2^31 and their sum below 2^32: use \
                 allToAllw, or a larger datatype"
            ),
        }
    }
}

/// Readies a side of a `v` form, or refuses it. Blocks that lie too far apart go through a packed copy.
#[cold]
#[inline(never)]
pub(super) fn prepare<'f, M: Memory>(
    moving: Moving<'_>,
    mut buffer: Buffer<'f, M>,
) -> Result<Buffer<'f, M>> {
    let is_scaled = !large::has_functions() && !moving.becomes_all_to_all(buffer.bytes());
    if let Some(blocks) = buffer.blocks().filter(|_| is_scaled) {
        // Open MPI's ranks choose their all-gather by counts, which another unit would change on some.
        let suits = |scale: Scale| scale.unit == 1 || buffer.bytes() > MOST;
        if !moving.scale(blocks.counts, blocks.displacements).is_ok_and(suits) {
            moving.scale(blocks.counts, blocks.packed_displacements(moving.held)?)?;
            buffer.stage_packed();
        }
    }
    Ok(buffer)
}

/// A call that does the same with numbers that fit an `int`.
#[cold]
pub(super) fn in_ints<'f>(
    mut moving: Moving<'f>,
    send: RawBuffer<'_>,
    receive: RawBuffer<'_>,
) -> Result<(Moving<'f>, [Told; 2])> {
    let held = moving.held;
    let sides = match moving.counts {
        // The library's own sums of the counts could overflow, but other programs' ranks risk that.
        Counts::Alike if moving.comm.is_ours() => {
            [as_one(held, send, moving.sent)?, as_one(held, receive, moving.got)?]
        }
        Counts::Alike => [scaled(moving, send, moving.sent)?, scaled(moving, receive, moving.got)?],
        Counts::Typed => [typed(held, send, 1)?, typed(held, receive, 1)?],
        Counts::Varying if moving.becomes_all_to_all(bytes_of(receive)?) => {
            let sides = all_to_all(moving, send, receive)?;
            (moving.collective, moving.counts, moving.keeps_own_block) =
                (Alltoall, Counts::Typed, false);
            sides
        }
        Counts::Varying => {
            if let Some(own) = moving.own_block().filter(|_| !moving.keeps_own_block) {
                copy_own_block(moving, own, send, receive)?;
                (moving.sent, moving.got) = (0, 0);
            }
            [scaled(moving, send, moving.sent)?, scaled(moving, receive, moving.got)?]
        }
    };
    Ok((moving, sides))
}

fn bytes_of(raw: RawBuffer<'_>) -> Result<isize> {
    let size = isize::try_from(query!(MPI_Type_size_x(raw.datatype))?)?;
    Ok(raw.counts.iter().sum::<isize>() * size)
}

/// A side whose blocks have one item each.
fn as_one(held: &Holdings, raw: RawBuffer<'_>, count: isize) -> Result<Told> {
    let datatype = if count == 0 { raw.datatype } else { joined(held, count, raw.datatype, 0)? };
    Told::new(held, Width::Int, RawBuffer { datatype, ..raw }, count.min(1))
}

/// A side with one count, or the blocks of a `v` form without this rank's own.
fn scaled(moving: Moving<'_>, raw: RawBuffer<'_>, count: isize) -> Result<Told> {
    let (held, blocks) = (moving.held, raw.counts.len());
    if count > MOST {
        return as_one(held, raw, count);
    }
    let Scale { unit, base } = moving.scale(raw.counts, raw.displacements)?;
    let in_units = |numbers: &[isize], base: isize| {
        let is_sent = |rank: usize| raw.counts[rank] > 0 && Some(rank) != moving.own_block();
        held.array(blocks, |rank| Ok(if is_sent(rank) { (numbers[rank] - base) / unit } else { 0 }))
    };
    let raw = RawBuffer {
        address: raw.address.wrapping_byte_offset(base * large::bounds(raw.datatype)?.1),
        datatype: if unit == 1 { raw.datatype } else { joined(held, unit, raw.datatype, 0)? },
        counts: in_units(raw.counts, 0)?,
        displacements: in_units(raw.displacements, base)?,
        ..raw
    };
    Told::new(held, Width::Int, raw, count)
}

/// A side of `MPI_Alltoallw`, in which each block's datatype says how long it is and where it lies.
/// The given displacements count so many `bytes`.
fn typed(held: &Holdings, raw: RawBuffer<'_>, bytes: isize) -> Result<Told> {
    let blocks = raw.counts.len();
    let datatype = |rank: usize| {
        let item = raw.datatypes.get(rank).copied().unwrap_or(raw.datatype);
        match raw.counts[rank] {
            0 => Ok(sys::BYTE),
            count => joined(held, count, item, raw.displacements[rank] * bytes),
        }
    };
    let raw = RawBuffer {
        counts: held.array(blocks, |rank| Ok(raw.counts[rank].min(1)))?,
        displacements: held.array(blocks, |_| Ok(0))?,
        datatypes: held.array(blocks, datatype)?,
        ..raw
    };
    Told::new(held, Width::Int, raw, 0)
}

/// One block of a side as a side of its own, and its count. A side without blocks is one already.
fn block<'f>(raw: RawBuffer<'f>, rank: usize, count: isize) -> Result<(RawBuffer<'f>, isize)> {
    let Some(&count) = raw.counts.get(rank) else { return Ok((raw, count)) };
    let at = raw.displacements[rank].wrapping_mul(large::bounds(raw.datatype)?.1);
    let address = raw.address.wrapping_byte_offset(at);
    Ok((RawBuffer { address, counts: &[], displacements: &[], ..raw }, count))
}

/// The sides of an all-to-all that sends each rank the one block of an all-gather.
fn all_to_all(
    moving: Moving<'_>,
    send: RawBuffer<'_>,
    receive: RawBuffer<'_>,
) -> Result<[Told; 2]> {
    let (held, ranks) = (moving.held, receive.counts.len());
    let own = usize::try_from(moving.comm.rank())?;
    let (given, count) =
        if moving.keeps_own_block { block(receive, own, 0)? } else { (send, moving.sent) };
    let moves = |rank: usize| isize::from(rank != own || !moving.keeps_own_block);
    // Open MPI takes a non-blocking call with two equal addresses to be in place.
    let shift = isize::from(given.address == receive.address);
    let send = RawBuffer {
        address: given.address.wrapping_byte_offset(shift),
        counts: held.array(ranks, |rank| Ok(count * moves(rank)))?,
        displacements: held.array(ranks, |_| Ok(-shift))?,
        ..given
    };
    let counts = held.array(ranks, |rank| Ok(receive.counts[rank] * moves(rank)))?;
    let extent = large::bounds(receive.datatype)?.1;
    Ok([typed(held, send, 1)?, typed(held, RawBuffer { counts, ..receive }, extent)?])
}

fn copy_own_block(
    moving: Moving<'_>,
    own: usize,
    send: RawBuffer<'_>,
    receive: RawBuffer<'_>,
) -> Result<()> {
    let told = |raw, count| block(raw, own, count).and_then(|it| as_one(moving.held, it.0, it.1));
    let (from, to) = (told(send, moving.sent)?, told(receive, moving.got)?);
    let (width, alone) = (Width::Int, sys::COMM_SELF);
    call!(width => MPI_Gather(from.address, from.count, from.datatype, to.address, to.count, to.datatype, 0, alone))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BILLION: isize = 1_000_000_000;

    #[test]
    fn blocks_keep_their_unit_while_a_moved_base_reaches_them_all() {
        let scale = Scale::of(&[5, 7], &[3, 4 * BILLION], None);
        assert_eq!(scale, Some(Scale { unit: 1, base: 4 * BILLION - MOST }));
    }

    #[test]
    fn long_blocks_count_in_a_divisor_of_all_but_the_own_and_the_empty_ones() {
        let (counts, displacements) = ([7, 3 * BILLION, 0, 6], [0, 7, 1, 3 * BILLION + 7]);
        assert_eq!(Scale::of(&counts, &displacements, Some(0)), Some(Scale { unit: 6, base: 7 }));
        assert_eq!(Scale::of(&counts, &displacements, None), None);
    }
}
