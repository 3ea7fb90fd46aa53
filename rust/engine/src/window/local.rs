//! One-sided operations on this rank's own memory, without the library.

use std::{
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        atomic::{AtomicI64, Ordering},
    },
};

use super::access::{Action, Items};
use crate::{
    Result,
    datatype::{Datatype, predefined},
    large,
    op::Op,
    sys::lock,
};

/// Makes accumulations atomic. No call made under it waits for anything.
static ATOMICALLY: Mutex<()> = Mutex::new(());

impl Items<'_> {
    fn visit(&self, mut visit: impl FnMut(*mut u8, usize)) {
        let _ = self.datatype.runs(0, self.count, &mut |at, length| {
            visit(self.address.wrapping_offset(at), length.unsigned_abs());
            ControlFlow::Continue(())
        });
    }

    fn read(&self) -> Vec<u8> {
        let mut data = Vec::with_capacity(self.bytes().unsigned_abs());
        // SAFETY: a side has been checked to lie in live memory.
        self.visit(|run, length| data.extend(unsafe { std::slice::from_raw_parts(run, length) }));
        data
    }

    fn write(&self, mut data: &[u8]) {
        self.visit(|run, length| {
            let (first, rest) = data.split_at(length);
            // SAFETY: as in `read`, and the sides that are written have been checked for it.
            unsafe { run.copy_from_nonoverlapping(first.as_ptr(), length) };
            data = rest;
        });
    }
}

/// Combines packed data, which the library needs laid out as items of their predefined type.
fn combine(op: Op, datatype: &Datatype, from: &[u8], into: &[u8]) -> Result<Vec<u8>> {
    let index = op.operand(datatype)?;
    let operand: &Arc<Datatype> = &predefined::all()[index];
    let count = from.len() / operand.size().unsigned_abs();
    let words = (count * operand.extent().unsigned_abs()).div_ceil(8);
    let mut rooms = [vec![0_u64; words], vec![0_u64; words]];
    let count = isize::try_from(count)?;
    let [first, second] = rooms.each_mut().map(|room| Items {
        address: room.as_mut_ptr().cast(),
        count,
        datatype: operand,
    });
    first.write(from);
    second.write(into);
    let raw = op.kernel(index, true)?.unwrap_or_else(|| op.raw());
    let (unit, extent) = (operand.raw()?, operand.extent());
    for (at, count) in large::pieces(count, extent, large::MOST) {
        let [from, into] = [first, second].map(|side| side.address.wrapping_offset(at).cast());
        call!(MPI_Reduce_local(from, into, count, unit, raw))?;
    }
    Ok(second.read())
}

/// Performs an action whose sides hold the same number of bytes.
pub fn perform(action: Action, op: Op, [origin, result, target]: &[Items<'_>; 3]) -> Result<()> {
    match action {
        Action::Put => target.write(&origin.read()),
        Action::Get => result.write(&target.read()),
        Action::Accumulate | Action::GetAccumulate => {
            let _alone = lock(&ATOMICALLY);
            let before = target.read();
            match op {
                Op::NoOp => {}
                Op::Replace => target.write(&origin.read()),
                _ => target.write(&combine(op, target.datatype, &origin.read(), &before)?),
            }
            if action == Action::GetAccumulate {
                result.write(&before);
            }
        }
    }
    Ok(())
}

/// Compares and swaps, atomically towards this process's threads.
pub fn swap([origin, compare, result, target]: &[Items<'_>; 4]) {
    let _alone = lock(&ATOMICALLY);
    let before = target.read();
    if before == compare.read() {
        target.write(&origin.read());
    }
    result.write(&before);
}

/// Compares and swaps a long, atomically towards the whole node.
pub fn swap_long([origin, compare, result, target]: &[Items<'_>; 4]) -> Result<()> {
    let address = target.address.cast::<i64>();
    ensure!(address.is_aligned(), Disp, "a long to be swapped must lie at a multiple of 8 bytes");
    // SAFETY: each side is a checked long, and the target is aligned.
    unsafe {
        let [new, old] = [origin, compare].map(|side| side.address.cast::<i64>().read_unaligned());
        let (Ok(before) | Err(before)) = AtomicI64::from_ptr(address).compare_exchange(
            old,
            new,
            Ordering::SeqCst,
            Ordering::SeqCst,
        );
        result.address.cast::<i64>().write_unaligned(before);
    }
    Ok(())
}
