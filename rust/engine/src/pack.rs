//! Packing without MPI. The packed form is the data in type-map order, as every library has it
//! between like machines.

use std::ops::ControlFlow;

use crate::{
    Result,
    buffer::{Access, Argument, Buffer, Direction, Memory, RawBuffer, copy_run, lend},
    call::{Call, Lent},
    communicator::Comm,
    datatype::Datatype,
    frame::Role,
    gate,
};

/// Checks the `bytes` of a packed buffer from its offset on.
#[inline(always)]
fn check_packed<M: Memory>(
    packed: Argument<'_, M>,
    bytes: isize,
    access: Access,
) -> Result<Buffer<'_, M>> {
    let (name, position, length) = (packed.name, packed.side.offset, packed.side.shape.length());
    ensure!(position >= 0, Arg, "position {position} is negative");
    ensure!(
        position <= length - bytes,
        Truncate,
        "{name} has {length} bytes, but {bytes} are needed from position {position}"
    );
    packed.check_as(packed.frame.byte, bytes, None, access)
}

/// `MPI_Pack`, which loads data into the packed buffer, or `MPI_Unpack`, which stores them. The
/// result is the position behind them.
#[inline(always)]
pub(crate) fn pack<A: Lent>(call: &Call<'_, A>, direction: Direction) -> Result<()> {
    gate::ensure_open()?;
    call.frame.find::<Comm>(call.frame.owner)?;
    let (input, output) =
        (call.argument(Role::Send, "inbuf"), call.argument(Role::Receive, "outbuf"));
    let (mut from, mut to, packed) = if direction == Direction::Load {
        let from = input.check(Access::Read)?;
        (from, check_packed(output, from.bytes(), Access::Write)?, output)
    } else {
        let to = output.check(Access::Write)?;
        (check_packed(input, to.bytes(), Access::Read)?, to, input)
    };
    from.show_briefly();
    to.show_briefly();
    let bytes = from.bytes();
    lend(from, to, |from, to| {
        // SAFETY: both are runs of so many bytes.
        unsafe { copy_run(from.run.cast(), to.run.cast(), bytes.unsigned_abs()) };
        Ok(bytes)
    })?;
    call.frame.report(packed.side.offset + bytes);
    Ok(())
}

/// Moves an operand of a user operation between the caller's storage and the packed items that MPI
/// has passed, whose address is the frame's position.
#[inline(always)]
pub(crate) fn move_operand<A: Lent>(call: &Call<'_, A>, direction: Direction) -> Result<()> {
    let stores = direction == Direction::Store;
    let operand = call.argument(if stores { Role::Receive } else { Role::Send }, "the operand");
    let mut operand = operand.check(if stores { Access::Write } else { Access::Read })?;
    operand.show_briefly();
    let (packed, bytes) = (call.frame.position as *mut u8, operand.bytes());
    let copy = |raw: RawBuffer<'_>| {
        let (from, to) = if stores { (packed, raw.run.cast()) } else { (raw.run.cast(), packed) };
        // SAFETY: the frame tells the truth, and so has the address and the count that MPI gave.
        unsafe { copy_run(from, to, bytes.unsigned_abs()) };
        Ok(bytes)
    };
    operand.lend(copy).map(drop)
}

/// Reports a checksum of the sending side's data.
#[inline(never)]
pub(crate) fn fingerprint<A: Lent>(call: &Call<'_, A>) -> Result<()> {
    let mut data = call.argument(Role::Send, "buf").check(Access::Read)?;
    data.show_briefly();
    let bytes = data.bytes().unsigned_abs();
    let sum = |raw: RawBuffer<'_>| {
        // SAFETY: the run has all the data.
        let data = unsafe { std::slice::from_raw_parts(raw.run.cast(), bytes) };
        Ok(isize::try_from(crc32fast::hash(data))?)
    };
    data.lend(sum).map(|sum| call.frame.report(sum))
}

/// The array index of each object of `count` items, in message order. The caller checks them
/// against its array, for which it gives the `most` that it can use.
pub fn object_slots(datatype: &Datatype, offset: i64, count: i32, most: usize) -> Result<Vec<i32>> {
    let span = datatype.span(count.max(1) as isize);
    ensure!(
        span.start.abs().max(span.end) < 1 << 60,
        Buffer,
        "{count} items reach outside any array"
    );
    let mut slots = Vec::new();
    let _ =
        datatype.runs(isize::try_from(offset)?, count as isize, &mut |at, length| {
            let run = (at..at + length).take(most - slots.len());
            slots.extend(run.map(|slot| {
                i32::try_from(slot).unwrap_or(if slot < 0 { i32::MIN } else { i32::MAX })
            }));
            if slots.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
    Ok(slots)
}
