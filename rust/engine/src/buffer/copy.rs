//! Copying between a buffer's storage and a staged copy, which holds the span of contiguous data or
//! the packed form of scattered ones. Only the bytes of the type map are touched.

use std::{ops::ControlFlow, ptr};

use super::{Direction, Layout, Memory, Span, Storage};
use crate::{
    Result,
    datatype::Primitive,
    frame::{Shape, StorageKind, WriteBack},
};

/// A call into the caller's runtime costs as much as copying this many bytes, and a pin as much as
/// two calls. Many short runs are copied under one brief pin.
const RUN_WORTH_A_CALL: isize = 256;
const CALLS_WORTH_A_PIN: isize = 2;

/// glibc copies more than this with `rep movsb`.
const LONGEST_VECTOR_COPY: usize = 2048;

/// Whether `memcpy` may crawl. On AMD's Zen 3, `rep movsb` does when its target lies a few bytes
/// further into its page than its source, as the second of two arrays of 2^k elements does.
#[inline(always)]
pub(crate) fn is_slow_to_copy(from: *const u8, to: *const u8, bytes: usize) -> bool {
    bytes > 4 * LONGEST_VECTOR_COPY
        && (1..32).contains(&(to.addr().wrapping_sub(from.addr()) % 4096))
        && to.addr().abs_diff(from.addr()) >= bytes
}

/// As `ptr::copy`, at full speed for any distance.
///
/// # Safety
///
/// Both must be valid for the bytes.
#[inline(always)]
pub(crate) unsafe fn copy_run(from: *const u8, to: *mut u8, bytes: usize) {
    #[inline(never)]
    unsafe fn in_pieces(from: *const u8, to: *mut u8, bytes: usize) {
        for at in (0..bytes).step_by(LONGEST_VECTOR_COPY) {
            // SAFETY: the piece lies in both, which do not overlap.
            unsafe { ptr::copy(from.add(at), to.add(at), LONGEST_VECTOR_COPY.min(bytes - at)) };
        }
    }
    // SAFETY: as the caller promises.
    unsafe {
        match is_slow_to_copy(from, to, bytes) {
            true => in_pieces(from, to, bytes),
            false => ptr::copy(from, to, bytes),
        }
    }
}

/// # Safety
///
/// Both must be valid for the length.
#[inline(always)]
unsafe fn copy_bytes(there: *mut u8, staged: *mut u8, length: isize, direction: Direction) {
    let (from, to) = if direction == Direction::Store { (staged, there) } else { (there, staged) };
    // SAFETY: as the caller promises.
    unsafe {
        match length {
            // A known length becomes one move instead of a call.
            8 => ptr::copy(from, to, 8),
            4 => ptr::copy(from, to, 4),
            _ => copy_run(from, to, length.unsigned_abs()),
        }
    }
}

impl Shape {
    #[inline(always)]
    fn has_whole_elements(self, run: Span) -> bool {
        (run.start | run.end) & ((1 << self.element().shift()) - 1) == 0
    }

    /// The order for the caller to store a run that lies at a byte of the slots, if it can do that:
    /// it copies a small array of numbers faster than we could ask for it.
    #[inline(always)]
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Slots and arrays are that small.
    pub(super) fn write_back(self, run: Span, from: usize) -> Option<WriteBack> {
        let suits = !self.is_direct()
            && self.element() != Primitive::Boolean
            && self.has_whole_elements(run);
        let (elements, to) =
            ((run.end - run.start) >> self.element().shift(), run.start >> self.element().shift());
        suits.then(|| WriteBack::new(elements as u16, from as u16, to as u32))
    }
}

/// # Safety
///
/// The run must lie in the array, which has this shape, and `staged` must be valid for it.
#[inline(never)]
unsafe fn copy_of_array<M: Memory>(
    (array, shape): (&M, Shape),
    run: Span,
    staged: *mut u8,
    direction: Direction,
) -> Result<()> {
    // SAFETY: as the caller promises.
    unsafe {
        if shape.has_whole_elements(run) {
            let shift = shape.element().shift();
            let indices = run.start >> shift..run.end >> shift;
            return array.copy(shape.element(), indices, staged, direction);
        }
        let (base, _pin) = array.pin(direction)?;
        copy_bytes(base.offset(run.start), staged, run.end - run.start, direction);
    }
    Ok(())
}

/// Copies a run of direct memory of the opposite byte order, as if it were an array of the same values.
///
/// # Safety
///
/// The run must lie in the memory, which has this shape, and `staged` must be valid for it.
unsafe fn swap_run(
    (base, shape): (*mut u8, Shape),
    run: Span,
    staged: *mut u8,
    direction: Direction,
) {
    let (there, size) = (base.wrapping_offset(run.start), shape.element().size());
    let (from, to) = if direction == Direction::Store { (staged, there) } else { (there, staged) };
    macro_rules! elements {
        ($type:ty) => {
            for at in 0..(run.end - run.start) / size {
                let value = from.cast::<$type>().offset(at).read_unaligned();
                to.cast::<$type>().offset(at).write_unaligned(value.swap_bytes());
            }
        };
    }
    // SAFETY: as the caller promises. A byte changes its place only within its element.
    unsafe {
        match size {
            _ if !shape.has_whole_elements(run) => (run.start..run.end).for_each(|at| {
                let there = base.wrapping_offset(at ^ (size - 1));
                copy_bytes(there, staged.offset(at - run.start), 1, direction);
            }),
            2 => elements!(u16),
            4 => elements!(u32),
            _ => elements!(u64),
        }
    }
}

/// Where the bytes of some storage can be reached.
pub(super) enum Place<'m, M> {
    /// Direct memory, or the caller's copy of an array. Only the bytes in question need be there.
    Address(*mut u8),
    Array(&'m M),
}

impl Storage {
    #[inline(always)]
    pub(super) fn place<'m, M>(&self, memory: &'m M) -> Place<'m, M> {
        if self.shape.is_direct() { Place::Address(self.address) } else { Place::Array(memory) }
    }
}

impl Layout<'_> {
    /// Visits the runs that hold the first `bytes` of the data: each one's position in the storage,
    /// its position in the packed form, and its length.
    #[inline(always)]
    fn visit(&self, bytes: isize, mut visit: impl FnMut(isize, isize, isize)) {
        let mut done = 0;
        let mut each = |at, length: isize| {
            let length = length.min(bytes - done);
            visit(at, done, length);
            done += length;
            if done < bytes { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let _ = match self.blocks {
            None => self.datatype.runs(self.origin, self.count, &mut each),
            Some(blocks) => (0..blocks.counts.len()).try_for_each(|rank| {
                let (at, count, datatype) = blocks.get(rank, self.datatype);
                datatype.runs(self.origin + at, count, &mut each)
            }),
        };
    }

    /// An upper bound on the runs of the data.
    fn runs(&self) -> isize {
        let Some(blocks) = self.blocks else { return self.datatype.pieces(self.count) };
        let each = (0..blocks.counts.len()).map(|rank| blocks.get(rank, self.datatype));
        each.fold(0, |runs, (_, count, datatype)| datatype.pieces(count).saturating_add(runs))
    }

    /// Copies the first `bytes` of the data to or from their staged copy.
    ///
    /// # Safety
    ///
    /// This must have been checked against the storage, which is at `place`. `staged` must be valid
    /// for `bytes`, which must be positive and not exceed the data.
    #[inline(always)]
    pub(super) unsafe fn copy<M: Memory>(
        self,
        (storage, place): (Storage, Place<'_, M>),
        (staged, bytes): (*mut u8, isize),
        direction: Direction,
    ) -> Result<()> {
        let run = Span { start: self.span.start, end: self.span.start + bytes };
        // SAFETY: as the caller promises.
        unsafe {
            match place {
                Place::Address(base) if storage.shape.is_swapped() => {
                    self.copy_swapped((base, storage.shape), (staged, bytes), direction);
                    Ok(())
                }
                _ if !self.is_contiguous => {
                    self.copy_scattered((storage, place), (staged, bytes), direction)
                }
                Place::Array(array) => {
                    copy_of_array((array, storage.shape), run, staged, direction)
                }
                Place::Address(base) => {
                    copy_bytes(base.wrapping_offset(run.start), staged, bytes, direction);
                    Ok(())
                }
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`].
    #[inline(never)]
    unsafe fn copy_swapped(
        self,
        (base, shape): (*mut u8, Shape),
        (staged, bytes): (*mut u8, isize),
        direction: Direction,
    ) {
        // SAFETY: every run lies in the storage and in the copy.
        let copy = |start: isize, done: isize, length: isize| unsafe {
            swap_run(
                (base, shape),
                Span { start, end: start + length },
                staged.offset(done),
                direction,
            );
        };
        match self.is_contiguous {
            true => copy(self.span.start, 0, bytes),
            false => self.visit(bytes, copy),
        }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`].
    #[inline(never)]
    unsafe fn copy_scattered<M: Memory>(
        self,
        (storage, place): (Storage, Place<'_, M>),
        (staged, bytes): (*mut u8, isize),
        direction: Direction,
    ) -> Result<()> {
        // The last item of a shortened receive may reach past the end of the array.
        if self.span.end > storage.span.end {
            let mut fits = true;
            self.visit(bytes, |at, _, length| fits &= at + length <= storage.span.end);
            ensure!(fits, Truncate, "a message of {bytes} bytes reaches past the end of the array");
        }
        let (base, _pin) = match place {
            Place::Address(base) => (base, None),
            Place::Array(array) if self.runs() > CALLS_WORTH_A_PIN + bytes / RUN_WORTH_A_CALL => {
                // SAFETY: it is an array, and only plain copies follow.
                unsafe { array.pin(direction) }.map(|(base, pin)| (base, Some(pin)))?
            }
            Place::Array(array) => {
                let mut outcome = Ok(());
                self.visit(bytes, |start, done, length| {
                    let run = Span { start, end: start + length };
                    if outcome.is_ok() {
                        // SAFETY: every run lies in the storage and in the copy.
                        outcome = unsafe {
                            copy_of_array(
                                (array, storage.shape),
                                run,
                                staged.offset(done),
                                direction,
                            )
                        };
                    }
                });
                return outcome;
            }
        };
        // SAFETY: every run lies in the storage and in the copy.
        self.visit(bytes, |at, done, length| unsafe {
            copy_bytes(base.wrapping_offset(at), staged.offset(done), length, direction);
        });
        Ok(())
    }
}

/// Staged data of a request, which are still to be written to their storage.
#[derive(Clone, Copy)]
pub(crate) struct Delivery<'f> {
    pub(super) staged: *mut u8,
    pub(super) storage: Storage,
    pub(super) layout: Layout<'f>,
}

impl Delivery<'_> {
    /// Limits the data to the bytes that have arrived.
    #[inline(always)]
    pub fn bytes(&self, arrived: isize) -> isize {
        arrived.min(self.layout.bytes)
    }

    /// Whether [`Self::store`] needs no array.
    #[inline(always)]
    pub fn is_direct(&self) -> bool {
        self.storage.shape.is_direct()
    }

    /// Moves the first `bytes` to a byte of the slots for the caller to store, if they suit that.
    ///
    /// # Safety
    ///
    /// `slots` must be valid for `bytes` from `from` on, and they must not exceed the data.
    #[inline(always)]
    pub unsafe fn move_to_slots(
        &self,
        bytes: isize,
        slots: *mut u8,
        from: usize,
    ) -> Option<WriteBack> {
        let start = self.layout.is_contiguous.then_some(self.layout.span.start)?;
        let order = self.storage.shape.write_back(Span { start, end: start + bytes }, from)?;
        // SAFETY: as the caller promises.
        unsafe { copy_bytes(slots.add(from), self.staged, bytes, Direction::Store) };
        Some(order)
    }

    /// Writes what has arrived to direct memory, or to the array that the request was started on.
    pub fn store<M: Memory>(&self, arrived: isize, array: &M, shape: Shape) -> Result<()> {
        let (given, storage) = (Storage::new(shape, 0), self.storage);
        let is_alike =
            shape.kind() == StorageKind::Array && shape.element() == storage.shape.element();
        assert!(
            self.is_direct() || is_alike && given.span.end >= storage.span.end,
            "this is not the request's array"
        );
        let data = (self.staged, self.bytes(arrived));
        // SAFETY: the layout was checked against such storage, and the copy has room for all of it.
        unsafe { self.layout.copy((storage, storage.place(array)), data, Direction::Store) }
    }
}
