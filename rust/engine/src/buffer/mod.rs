//! Buffers: the caller's memory, checked for type and bounds once, and then shown to MPI.
//!
//! [`check`] turns an [`Argument`] into a [`Buffer`], [`route`] chooses how MPI sees that, and
//! [`copy`] moves data in and out of the copies that some routes need.

mod check;
mod copy;
mod route;
pub mod scratch;

use std::ops::{ControlFlow, Range};

pub(crate) use check::per_block;
pub(crate) use copy::{Delivery, copy_run, is_slow_to_copy};
pub use route::large_transfers;
pub(crate) use route::{RawBuffer, lend};

use crate::{
    Result,
    datatype::{Datatype, FARTHEST, Primitive},
    frame::{Frame, Role, SLOT_BYTES, Shape, Side, numbered},
};

/// An array or a direct buffer that the caller lends for one call.
///
/// # Safety
///
/// It must be what the [`Shape`] that comes with it says, and addresses must be valid for all of it.
pub unsafe trait Memory: Copy {
    /// Holds an array in place until dropped.
    type Pin;

    /// The same beyond the call, and on any thread.
    type LastingPin: Send + 'static;

    /// The address of direct memory.
    ///
    /// # Safety
    ///
    /// This must be direct memory, and not a segment.
    unsafe fn address(self) -> Result<*mut u8>;

    /// The bytes before direct memory that belong to the buffer of which it is a slice.
    ///
    /// # Safety
    ///
    /// This must be direct memory, and not a segment.
    unsafe fn bytes_before(self) -> Result<isize>;

    /// A positive number that no other array has. It takes time.
    fn identity(self) -> Result<i64>;

    /// How long the thread may now keep this pinned.
    ///
    /// # Safety
    ///
    /// This must be an array.
    unsafe fn pin_scope(self) -> Result<PinScope>;

    /// The address of an array, if it can stay in place while the program goes on.
    ///
    /// # Safety
    ///
    /// This must be an array.
    unsafe fn pin_for_request(self) -> Result<Option<(*mut u8, Self::LastingPin)>>;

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

numbered! {
    /// How long a blocking call may keep an array pinned.
    PinScope {
        /// Only for a plain copy.
        Never "NEVER",
        /// While a message moves that has been matched.
        WhileMoving "WHILE_MOVING",
        /// Also while it waits for another rank.
        WhileWaiting "WHILE_WAITING",
    }
}

impl From<u8> for PinScope {
    fn from(ordinal: u8) -> Self {
        Self::from_ordinal(ordinal)
    }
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

/// Bytes of the underlying array or direct memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: isize,
    pub end: isize,
}

/// A buffer's storage.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    pub shape: Shape,
    pub span: Span,
    /// The address of direct memory that holds data, and else null.
    address: *mut u8,
}

impl Storage {
    #[inline(always)]
    pub fn new(shape: Shape, start: isize) -> Self {
        let span =
            Span { start: start << shape.shift(), end: (start + shape.length()) << shape.shift() };
        Self { shape, span, address: std::ptr::null_mut() }
    }
}

/// The block of each rank, in a collective with counts and displacements.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'f> {
    pub counts: &'f [isize],
    /// In extents, or in bytes if blocks have their own datatypes.
    pub displacements: &'f [isize],
    /// Empty unless blocks have their own.
    pub datatypes: &'f [&'f Datatype],
}

impl<'f> Blocks<'f> {
    /// The byte at which a block starts, its count and its datatype, which may be the `common` one.
    #[inline(always)]
    fn get(&self, rank: usize, common: &'f Datatype) -> (isize, isize, &'f Datatype) {
        let (at, count) = (self.displacements[rank], self.counts[rank]);
        match self.datatypes.get(rank) {
            Some(own) => (at.clamp(-FARTHEST, FARTHEST), count, own),
            None => (common.within_reach(at) * common.extent(), count, common),
        }
    }
}

/// Where in its storage the data of a checked buffer lie.
#[derive(Clone, Copy)]
struct Layout<'f> {
    /// The datatype of all items, unless each block has its own.
    datatype: &'f Datatype,
    /// The items, unless there are `blocks`.
    count: isize,
    blocks: Option<&'f Blocks<'f>>,
    /// The byte from which datatypes and displacements count.
    origin: isize,
    /// The bytes of data.
    bytes: isize,
    /// From the first byte of the data to behind the last.
    span: Span,
    /// Whether the data fill the span, and a copy of the span can stand for them.
    is_contiguous: bool,
}

/// One of a call's buffers as it was given, not yet checked.
#[derive(Clone, Copy)]
pub(crate) struct Argument<'f, M> {
    /// Its name, for messages.
    pub name: &'static str,
    pub frame: &'f Frame,
    pub role: Role,
    pub side: &'f Side,
    pub memory: &'f M,
}

/// A buffer whose type and bounds have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Buffer<'f, M> {
    frame: &'f Frame,
    role: Role,
    side: &'f Side,
    memory: &'f M,
    storage: Storage,
    layout: Layout<'f>,
    access: Access,
    /// Whether MPI must see a copy, and not the storage itself.
    must_stage: bool,
    /// Bytes behind the data that the copy must have room for.
    spare: isize,
    /// Whether the call uses only [`RawBuffer::run`].
    is_run: bool,
    /// Whether the call only copies the data, so that a pin never waits for another rank.
    is_brief: bool,
    /// Whether its copy must end where nothing can be written.
    is_fenced: bool,
}

impl<'f, M: Memory> Buffer<'f, M> {
    /// The bytes of data.
    #[inline(always)]
    pub fn bytes(&self) -> isize {
        self.layout.bytes
    }

    /// The checked items. Those without data count as none, or libraries would look at the address.
    #[inline(always)]
    pub fn count(&self) -> isize {
        if self.bytes() == 0 { 0 } else { self.layout.count }
    }

    /// Those of each rank, if there are counts and displacements.
    #[inline(always)]
    pub fn blocks(&self) -> Option<&'f Blocks<'f>> {
        self.layout.blocks
    }

    /// Whether an `int` cannot hold one of those, or the bytes of all blocks.
    #[inline(always)]
    pub fn has_large_blocks(&self) -> bool {
        let is_large = |number: &isize| i32::try_from(*number).is_err();
        self.blocks()
            .is_some_and(|it| is_large(&self.bytes()) || it.displacements.iter().any(is_large))
    }

    #[inline(always)]
    pub fn datatype(&self) -> &'f Datatype {
        self.layout.datatype
    }

    /// The bytes of data in one block, if there are counts and displacements.
    #[inline(always)]
    pub fn block_bytes(&self, rank: usize) -> Option<isize> {
        let (_, count, datatype) = self.layout.blocks?.get(rank, self.layout.datatype);
        Some(datatype.within_reach(count) * datatype.size())
    }

    /// The datatype of one block.
    pub fn block_datatype(&self, rank: usize) -> &'f Datatype {
        self.layout.blocks.map_or(self.datatype(), |blocks| blocks.get(rank, self.datatype()).2)
    }

    /// The identity of its array, or zero for direct memory, and the bytes that its items take there.
    #[cold]
    pub fn footprint(self) -> Result<(i64, Vec<Range<isize>>)> {
        let (Layout { datatype, origin, count, .. }, mut runs) = (self.layout, Vec::new());
        if self.bytes() == 0 {
            return Ok((0, runs));
        }
        let _ = datatype.runs(origin + self.storage.address as isize, count, &mut |at, length| {
            runs.push(at..at + length);
            ControlFlow::Continue(())
        });
        Ok((if self.storage.shape.is_direct() { 0 } else { self.memory.identity()? }, runs))
    }

    /// Makes MPI see a copy, so that the storage is free at once.
    #[inline(always)]
    pub fn stage(&mut self) {
        self.must_stage = true;
    }

    /// Makes MPI see a copy without the gaps in and between the blocks.
    #[inline(always)]
    pub fn stage_packed(&mut self) {
        (self.must_stage, self.layout.is_contiguous) = (true, false);
    }

    /// Makes MPI see a copy that has room for one byte more than the data.
    #[inline(always)]
    pub fn stage_with_spare_byte(&mut self) {
        (self.must_stage, self.spare) = (true, 1);
    }

    /// Makes MPI see a copy behind which nothing can be written.
    #[inline(always)]
    pub fn stage_before_fence(&mut self) {
        (self.must_stage, self.is_fenced) = (true, true);
    }

    /// For a call that takes the data as one run of bytes. It is not given their datatype, so no
    /// MPI call is made to create that.
    #[inline(always)]
    pub fn show_as_run(&mut self) {
        self.must_stage |= !self.layout.is_contiguous;
        self.is_run = true;
    }

    /// As [`Self::show_as_run`], for a call that only copies the data.
    #[inline(always)]
    pub fn show_briefly(&mut self) {
        self.show_as_run();
        self.is_brief = true;
    }

    /// Whether MPI may use the data where they lie, as one run that is too long for a slot.
    #[inline(always)]
    pub fn is_long_run(&self) -> bool {
        self.bytes().unsigned_abs() > SLOT_BYTES && self.layout.is_contiguous && !self.must_stage
    }

    /// How far the storage of `receive` lies behind this one's, if they may be the same memory.
    #[inline(always)]
    fn distance_to(&self, receive: &Self) -> Option<isize> {
        let are_direct = !self.storage.address.is_null() && !receive.storage.address.is_null();
        (are_direct || self.frame.order.same_array != 0 || self.role == receive.role)
            .then(|| receive.storage.address as isize - self.storage.address as isize)
    }

    /// Whether a byte of this one's run is the very memory of a byte of the run of `receive`.
    #[inline(always)]
    pub fn coincides(&self, from: isize, receive: &Self, to: isize) -> bool {
        self.distance_to(receive).is_some_and(|distance| {
            self.layout.span.start + from == receive.layout.span.start + to + distance
        })
    }

    /// Has the call read what the buffer holds, too.
    #[inline(always)]
    pub fn update(&mut self) {
        self.access = Access::Update;
    }

    /// Leaves it without data, for a side that MPI is to ignore.
    #[inline(always)]
    pub fn omit(&mut self) {
        (self.layout.bytes, self.layout.span) = (0, Span { start: 0, end: 0 });
    }

    /// MPI forbids a call's buffers to overlap. If this one overlaps `receive`, MPI sees a copy.
    #[inline(always)]
    pub fn separate_from(&mut self, receive: &Self) {
        let (ours, theirs) = (self.layout.span, receive.layout.span);
        if let Some(distance) =
            self.distance_to(receive).filter(|_| receive.access != Access::Discard)
        {
            // Open MPI takes a non-blocking call with two equal addresses to be in place.
            let is_alias = self.layout.origin == receive.layout.origin + distance
                && self.bytes() > 0
                && receive.bytes() > 0;
            self.must_stage |= is_alias
                || ours.start < theirs.end + distance && theirs.start + distance < ours.end;
        }
    }
}
