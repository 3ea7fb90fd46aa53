//! Packing without MPI. The packed form is the data in type-map order, as every library has it
//! between like machines.

use std::ops::ControlFlow;

use super::{Access, Argument, Buffer, Memory, Staging};
use crate::{
    Result,
    datatype::{Datatype, Primitive, predefined},
};

fn transfer<M: Memory>(from: &Buffer<'_, M>, to: &Buffer<'_, M>) -> Result<()> {
    let mut staging = Staging::new(from.bytes())?;
    // SAFETY: both buffers have been checked, and hold as many bytes as the staging.
    unsafe {
        from.placement.copy(from.memory, staging.address(), from.bytes(), false)?;
        to.placement.copy(to.memory, staging.address(), to.bytes(), true)
    }
}

/// The `bytes` of `packed` from its offset on, and the position behind them.
fn window<'m, M: Memory>(
    packed: &Argument<'m, M>,
    bytes: isize,
    access: Access,
) -> Result<(Buffer<'m, M>, i32)> {
    let (name, position, length) =
        (packed.name, packed.offset as isize, packed.memory.storage().length);
    ensure!(position >= 0, Arg, "position {position} is negative");
    ensure!(
        position + bytes <= length,
        Truncate,
        "{name} has {length} bytes, but {bytes} are needed from position {position}"
    );
    let datatype = std::borrow::Cow::Borrowed(predefined::of(Primitive::Byte));
    Ok((packed.check_as(datatype, bytes, access)?, i32::try_from(position + bytes)?))
}

/// Packs `data` at the offset of `packed`, and returns the position behind it (`MPI_Pack`).
pub fn pack<M: Memory>(data: &Argument<'_, M>, packed: &Argument<'_, M>) -> Result<i32> {
    let data = data.check(Access::Read)?;
    let (packed, position) = window(packed, data.bytes(), Access::Write)?;
    transfer(&data, &packed).map(|()| position)
}

/// The reverse of [`pack`] (`MPI_Unpack`).
pub fn unpack<M: Memory>(packed: &Argument<'_, M>, data: &Argument<'_, M>) -> Result<i32> {
    let data = data.check(Access::Write)?;
    let (packed, position) = window(packed, data.bytes(), Access::Read)?;
    transfer(&packed, &data).map(|()| position)
}

/// Lays out an operand of a user operation in the caller's storage.
///
/// # Safety
///
/// `packed` must hold the argument's count of items.
pub unsafe fn load<M: Memory>(packed: *const u8, data: &Argument<'_, M>) -> Result<()> {
    let data = data.check(Access::Write)?;
    // SAFETY: the buffer has been checked, and `packed` is only read.
    unsafe { data.placement.copy(data.memory, packed.cast_mut(), data.bytes(), true) }
}

/// The reverse of [`load`].
///
/// # Safety
///
/// `packed` must have room for the argument's count of items.
pub unsafe fn store<M: Memory>(data: &Argument<'_, M>, packed: *mut u8) -> Result<()> {
    let data = data.check(Access::Read)?;
    // SAFETY: the buffer has been checked.
    unsafe { data.placement.copy(data.memory, packed, data.bytes(), false) }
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
