//! `mpi4j.Single`: blocking calls on one number, which crosses JNI as its bits in a `long`.

use std::{cell::Cell, ops::Range};

use engine::{
    Rank, Result, Tag,
    buffer::{Argument, Form, Memory, Storage},
    collective::{Movement, Op, Operator, Reduction},
    communicator::Comm,
    datatype::Primitive,
    handle::{Handle, Ref},
    point_to_point::{Mode, Origin},
};

use crate::convert::Array;

natives!(send, receive, broadcast, all_reduce);

/// A number in a word of this call's own. A short one has the low bytes, which come first.
struct Word(Cell<i64>);

const _: () = assert!(cfg!(target_endian = "little"));

impl Word {
    #[inline(always)]
    fn argument(&self, datatype: Handle) -> Argument<'_, Self> {
        Argument { name: "buf", memory: self, offset: 0, count: 1, datatype }
    }
}

// SAFETY: this is eight bytes at a fixed address, and it says so.
unsafe impl Memory for Word {
    type Pin = ();

    #[inline(always)]
    fn storage(&self) -> Storage {
        Storage {
            form: Form::Direct,
            element: Primitive::Byte,
            start: 0,
            length: 8,
            pinnable: false,
        }
    }

    #[inline(always)]
    fn address(&self) -> Result<*mut u8> {
        Ok(self.0.as_ptr().cast())
    }

    fn is_same_array(&self, _: &Self) -> bool {
        false
    }

    fn may_wait_pinned(&self) -> Result<bool> {
        Ok(true)
    }

    fn pin(&self, _: bool) -> Result<(*mut u8, ())> {
        Ok((self.address()?, ()))
    }

    unsafe fn copy(&self, _: Range<isize>, _: *mut u8, _: bool) -> Result<()> {
        unreachable!("only arrays are copied this way")
    }
}

fn send(
    comm: Ref<Comm>,
    bits: i64,
    datatype: Handle,
    to: Rank,
    tag: Tag,
    mode: Mode,
) -> Result<Handle> {
    comm.send(&Word(bits.into()).argument(datatype), to, tag, mode)
}

/// Java has filled `found` with the source, tag and length that it expects, so most calls leave it.
fn receive(
    comm: Ref<Comm>,
    datatype: Handle,
    source: Rank,
    tag: Tag,
    found: Array<i32>,
    size: i32,
) -> Result<i64> {
    let word = Word(0.into());
    let status = Origin::check(&comm, source, tag)?.receive(&word.argument(datatype))?;
    let actual = [status.source, status.tag, i32::try_from(status.bytes)?];
    if actual != [source, tag, size] {
        found.fill(&actual)?;
    }
    Ok(word.0.get())
}

fn broadcast(comm: Ref<Comm>, bits: i64, datatype: Handle, root: Rank) -> Result<i64> {
    let word = Word(bits.into());
    let buffer = word.argument(datatype);
    comm.move_flat(Movement::Bcast, (&buffer, &buffer), root).unwrap_or_else(|| {
        comm.move_data(Movement::Bcast, (&buffer, None), (&buffer, None), root, true).map(drop)
    })?;
    Ok(word.0.get())
}

fn all_reduce(comm: Ref<Comm>, bits: i64, datatype: Handle, op: Op) -> Result<i64> {
    let (given, got) = (Word(bits.into()), Word(0.into()));
    let (from, to) = (given.argument(datatype), got.argument(datatype));
    comm.reduce_flat(Reduction::AllReduce, (&from, &to), op, 0).unwrap_or_else(|| {
        comm.reduce(Reduction::AllReduce, (&from, &to, None), Operator::Predefined(op), 0, true)
            .map(drop)
    })?;
    Ok(got.0.get())
}
