//! Buffers: the caller's memory, checked for type and bounds once, and then shown to MPI.
//!
//! [`check`] turns an argument into a [`Layout`], [`route`] chooses how MPI sees it, and [`copy`]
//! moves data in and out of the copies that some routes need.

mod blocks;
mod check;
mod copy;
pub(crate) mod pool;
mod route;
pub mod scratch;

use std::{ops::Range, ptr};

pub(crate) use blocks::{BlockArguments, Blocks, per_block};
pub(crate) use copy::Delivery;
pub use route::large_transfers;
pub(crate) use route::{RawBuffer, Staged, lend};

use crate::{
    Result,
    datatype::{Datatype, Primitive, predefined},
    frame::{Frame, Role, Shape, Side, StorageKind},
    handle::Ref,
};

/// An array or a direct buffer that the caller lends for one call.
///
/// # Safety
///
/// It must be what the [`Shape`] that comes with it says, and addresses must be valid for all of it.
pub unsafe trait Memory: Copy {
    /// Holds an array in place until dropped.
    type Pin;

    /// The address of direct memory.
    ///
    /// # Safety
    ///
    /// This must be direct memory.
    unsafe fn address(self) -> Result<*mut u8>;

    /// Whether an array may stay pinned while the thread waits for another rank.
    fn may_wait_pinned(self) -> Result<bool>;

    /// The address of an array, which does not move while the pin lives.
    ///
    /// # Safety
    ///
    /// This must be an array. While the pin lives the thread may pin another, but must call no
    /// other method of any `Memory`.
    unsafe fn pin(self, direction: Direction) -> Result<(*mut u8, Self::Pin)>;

    /// Copies elements between an array and `native`.
    ///
    /// # Safety
    ///
    /// This must be an array of `element` that has the indices, and `native` must be valid for them.
    unsafe fn copy(
        self,
        element: Primitive,
        indices: Range<isize>,
        native: *mut u8,
        direction: Direction,
    ) -> Result<()>;
}

/// Which way data go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Out of the caller's storage.
    Load,
    /// Into it.
    Store,
}

/// What a call does with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Reads it.
    Read,
    /// Writes a known number of bytes.
    Write,
    /// Reads and writes it, or writes an unknown part.
    Update,
    /// Needs room of this size, but must leave the buffer as it is.
    Discard,
}

/// A buffer's storage. Positions are bytes in the underlying array or direct memory.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    pub kind: StorageKind,
    pub element: Primitive,
    pub start: isize,
    pub end: isize,
    /// The address of direct memory once it is known to hold data, and else null.
    address: *mut u8,
}

// SAFETY: the caller keeps direct memory alive until its request has finished, on whichever thread.
unsafe impl Send for Storage {}

impl Storage {
    #[inline(always)]
    pub fn new(shape: Shape, start: isize) -> Self {
        let (element, address) = (shape.element(), ptr::null_mut());
        let (start, end) = (start << element.shift(), (start + shape.length()) << element.shift());
        Self { kind: shape.kind(), element, start, end, address }
    }

    #[inline(always)]
    pub fn is_direct(&self) -> bool {
        matches!(self.kind, StorageKind::Direct | StorageKind::ReadOnly)
    }
}

/// Where in its storage the data of a checked buffer lie.
pub(crate) struct Layout {
    /// The datatype of all items, unless each block has its own.
    datatype: Ref<Datatype>,
    /// The items, unless there are `blocks`.
    count: isize,
    /// The block of each rank, in a collective with counts and displacements.
    blocks: Option<Blocks>,
    /// The byte from which datatypes and displacements count.
    origin: isize,
    /// The bytes of data.
    bytes: isize,
    /// The bytes from the first of the data to behind the last.
    span: Range<isize>,
    /// Whether the data fill the span, and a copy of the span can stand for them.
    is_contiguous: bool,
}

/// One of a call's buffers. Until one of the checks has passed it holds no data, and so stands for
/// a side that this rank's part in the call does not use.
pub(crate) struct Buffer<'f, M> {
    /// The argument's name, for messages.
    pub name: &'static str,
    frame: &'f Frame,
    role: Role,
    memory: M,
    storage: Storage,
    layout: Layout,
    access: Access,
    /// Whether MPI must see a copy, and not the storage itself.
    must_stage: bool,
    /// Bytes behind the data that the copy must have room for.
    spare: isize,
}

impl<'f, M: Memory> Buffer<'f, M> {
    #[inline(always)]
    pub fn new(name: &'static str, frame: &'f Frame, role: Role, memory: M) -> Self {
        let side = &frame.sides[role as usize];
        let layout = Layout {
            datatype: Ref::permanent(predefined::of(Primitive::Byte)),
            count: 0,
            blocks: None,
            origin: 0,
            bytes: 0,
            span: 0..0,
            is_contiguous: true,
        };
        let (storage, access) = (Storage::new(side.shape, side.start as isize), Access::Read);
        Self { name, frame, role, memory, storage, layout, access, must_stage: false, spare: 0 }
    }

    /// The argument as it was given.
    #[inline(always)]
    pub fn side(&self) -> &'f Side {
        &self.frame.sides[self.role as usize]
    }

    #[inline(always)]
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The bytes of data.
    #[inline(always)]
    pub fn bytes(&self) -> isize {
        self.layout.bytes
    }

    /// The checked items. Those without data count as none, or libraries would look at the address.
    #[inline(always)]
    pub fn count(&self) -> Result<i32> {
        Ok(if self.bytes() == 0 { 0 } else { i32::try_from(self.layout.count)? })
    }

    #[inline(always)]
    pub fn datatype(&self) -> &Ref<Datatype> {
        &self.layout.datatype
    }

    #[inline(always)]
    pub fn blocks(&self) -> Option<&Blocks> {
        self.layout.blocks.as_ref()
    }

    /// Makes MPI see a copy, so that the storage is free at once.
    #[inline(always)]
    pub fn stage(&mut self) {
        self.must_stage = true;
    }

    /// Makes MPI see a copy that has room for one byte more than the data.
    #[inline(always)]
    pub fn stage_with_spare_byte(&mut self) {
        (self.must_stage, self.spare) = (true, 1);
    }

    /// Makes MPI see the data as one run of bytes.
    #[inline(always)]
    pub fn stage_unless_contiguous(&mut self) {
        self.must_stage |= !self.layout.is_contiguous;
    }

    /// Describes a checked buffer as so many blocks that are alike.
    pub fn cut_into_blocks(&mut self, blocks: i32) -> Result<()> {
        self.layout.blocks = Some(Blocks::alike(blocks, i32::try_from(self.side().count)?)?);
        Ok(())
    }

    /// Exchanges the places of two blocks.
    pub fn swap_blocks(&mut self, first: usize, second: usize) {
        self.layout.blocks.iter_mut().for_each(|blocks| blocks.swap(first, second));
    }

    /// MPI forbids a call's buffers to overlap. If this one overlaps `receive`, MPI sees a copy.
    #[inline(always)]
    pub fn separate_from(&mut self, receive: &Self) {
        let (ours, theirs) = (&self.layout.span, &receive.layout.span);
        let are_direct = self.storage.is_direct() && receive.storage.is_direct();
        if are_direct || self.frame.order.same_array != 0 || self.role == receive.role {
            let distance = receive.storage.address as isize - self.storage.address as isize;
            self.must_stage |=
                ours.start < theirs.end + distance && theirs.start + distance < ours.end;
        }
    }
}
