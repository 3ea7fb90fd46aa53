//! Copying between a buffer's storage and a staged copy, which holds the span of contiguous data or
//! the packed form of scattered ones. Only the bytes of the type map are touched.

use std::{ops::ControlFlow, ops::Range, ptr};

use super::{Direction, Layout, Memory, Storage, pool::Block};
use crate::{
    Result,
    datatype::Primitive,
    frame::{Shape, StorageKind, WriteBack},
};

/// A call into the caller's runtime costs as much as copying this many bytes, and a pin as much as
/// two calls. Many short runs are copied under one brief pin.
const RUN_WORTH_A_CALL: isize = 256;
const CALLS_WORTH_A_PIN: isize = 2;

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
            _ => ptr::copy(from, to, length.unsigned_abs()),
        }
    }
}

/// Where the bytes of some storage can be reached.
#[derive(Clone, Copy)]
pub(super) enum Place<M> {
    /// Direct memory, or the caller's copy of an array. Only the bytes in question need be there.
    Address(*mut u8),
    Array(M),
}

impl Storage {
    #[inline(always)]
    pub(super) fn place<M>(&self, memory: M) -> Place<M> {
        if self.is_direct() { Place::Address(self.address) } else { Place::Array(memory) }
    }

    /// # Safety
    ///
    /// The run must lie in this storage, which is at `place`, and `staged` must be valid for it.
    #[inline(always)]
    unsafe fn copy_run<M: Memory>(
        &self,
        place: Place<M>,
        run: Range<isize>,
        staged: *mut u8,
        direction: Direction,
    ) -> Result<()> {
        let (length, shift) = (run.end - run.start, self.element.shift());
        // SAFETY: as the caller promises.
        unsafe {
            match place {
                Place::Address(base) => {
                    copy_bytes(base.wrapping_offset(run.start), staged, length, direction)
                }
                Place::Array(array) if self.is_whole_elements(&run) => {
                    array.copy(
                        self.element,
                        run.start >> shift..run.end >> shift,
                        staged,
                        direction,
                    )?;
                }
                Place::Array(array) => {
                    let (base, _pin) = array.pin(direction)?;
                    copy_bytes(base.offset(run.start), staged, length, direction);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_whole_elements(&self, run: &Range<isize>) -> bool {
        (run.start | run.end) & (self.element.size() - 1) == 0
    }

    /// The order for the caller to store a run that lies at a byte of the slots, if it can do that:
    /// it copies a small array of numbers faster than we could ask for it.
    #[inline(always)]
    pub(super) fn write_back(&self, run: Range<isize>, from: usize) -> Option<WriteBack> {
        let shift = self.element.shift();
        if self.is_direct() || self.element == Primitive::Boolean || !self.is_whole_elements(&run) {
            return None;
        }
        Some(WriteBack {
            elements: u16::try_from((run.end - run.start) >> shift).ok()?,
            from: u16::try_from(from).ok()?,
            to: u32::try_from(run.start >> shift).ok()?,
        })
    }
}

impl Layout {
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
        let _ = match &self.blocks {
            None => self.datatype.runs(self.origin, self.count, &mut each),
            Some(blocks) => blocks.each(&self.datatype).try_for_each(|(at, count, datatype)| {
                datatype.runs(self.origin.wrapping_add(at), count, &mut each)
            }),
        };
    }

    /// An upper bound on the runs of the data.
    fn runs(&self) -> isize {
        match &self.blocks {
            None => self.datatype.pieces(self.count),
            Some(blocks) => (blocks.each(&self.datatype))
                .fold(0, |runs, (_, count, datatype)| datatype.pieces(count).saturating_add(runs)),
        }
    }

    /// Copies the first `bytes` of the data to or from their staged copy.
    ///
    /// # Safety
    ///
    /// This must have been checked against the storage, which is at `place`. `staged` must be valid
    /// for `bytes`, which must be positive and not exceed the data.
    #[inline(always)]
    pub(super) unsafe fn copy<M: Memory>(
        &self,
        (storage, place): (&Storage, Place<M>),
        (staged, bytes): (*mut u8, isize),
        direction: Direction,
    ) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe {
            if self.is_contiguous {
                storage.copy_run(place, self.span.start..self.span.start + bytes, staged, direction)
            } else {
                self.copy_scattered((storage, place), (staged, bytes), direction)
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`].
    #[inline(never)]
    unsafe fn copy_scattered<M: Memory>(
        &self,
        (storage, place): (&Storage, Place<M>),
        (staged, bytes): (*mut u8, isize),
        direction: Direction,
    ) -> Result<()> {
        // The last item of a shortened receive may reach past the end of the array.
        if self.span.end > storage.end {
            let mut fits = true;
            self.visit(bytes, |at, _, length| fits &= at + length <= storage.end);
            ensure!(fits, Truncate, "a message of {bytes} bytes reaches past the end of the array");
        }
        let (base, _pin) = match place {
            Place::Address(base) => (base, None),
            Place::Array(array) if self.runs() > CALLS_WORTH_A_PIN + bytes / RUN_WORTH_A_CALL => {
                // SAFETY: it is an array, and only plain copies follow.
                unsafe { array.pin(direction) }.map(|(base, pin)| (base, Some(pin)))?
            }
            Place::Array(_) => {
                let mut outcome = Ok(());
                self.visit(bytes, |at, done, length| {
                    if outcome.is_ok() {
                        // SAFETY: every run lies in the storage and in the copy.
                        outcome = unsafe {
                            storage.copy_run(place, at..at + length, staged.offset(done), direction)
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
pub(crate) struct Delivery {
    pub(super) staged: Block,
    pub(super) storage: Storage,
    pub(super) target: Target,
}

/// Where staged data go. A plain span spares a request the room and the allocation of a layout.
pub(super) enum Target {
    Span(Range<isize>),
    Scattered(Box<Layout>),
}

/// Stands for the array of direct memory, which has none.
#[derive(Clone, Copy)]
enum NoArray {}

// SAFETY: there is no such value.
unsafe impl Memory for NoArray {
    type Pin = ();

    unsafe fn address(self) -> Result<*mut u8> {
        match self {}
    }

    fn may_wait_pinned(self) -> Result<bool> {
        match self {}
    }

    unsafe fn pin(self, _: Direction) -> Result<(*mut u8, ())> {
        match self {}
    }

    unsafe fn copy(self, _: Primitive, _: Range<isize>, _: *mut u8, _: Direction) -> Result<()> {
        match self {}
    }
}

impl Delivery {
    /// Limits the data to the bytes that have arrived, and returns that number.
    #[inline(always)]
    pub fn bytes(&self, arrived: isize) -> isize {
        arrived.min(match &self.target {
            Target::Span(span) => span.end - span.start,
            Target::Scattered(layout) => layout.bytes,
        })
    }

    /// Writes the first `bytes` to direct memory. Returns `None` if the storage is an array.
    #[inline(always)]
    pub fn to_direct(&mut self, bytes: isize) -> Option<Result<()>> {
        let place = Place::<NoArray>::Address(self.storage.address);
        self.storage.is_direct().then(|| self.store(place, bytes))
    }

    /// Moves the first `bytes` to a byte of the slots for the caller to store, if they suit that.
    ///
    /// # Safety
    ///
    /// `slots` must be valid for `bytes` from `from` on.
    #[inline(always)]
    pub unsafe fn to_slots(
        &mut self,
        bytes: isize,
        slots: *mut u8,
        from: usize,
    ) -> Option<WriteBack> {
        let Target::Span(span) = &self.target else { return None };
        let order = self.storage.write_back(span.start..span.start + bytes, from)?;
        // SAFETY: as the caller promises, and the staged copy holds the bytes.
        unsafe { copy_bytes(slots.add(from), self.staged.address(), bytes, Direction::Store) };
        Some(order)
    }

    /// Writes the first `bytes` to the array that the request was started on.
    pub fn to_array<M: Memory>(&mut self, bytes: isize, array: M, shape: Shape) -> Result<()> {
        let (given, expected) = (Storage::new(shape, 0), &self.storage);
        let is_alike = given.kind == StorageKind::Array && given.element == expected.element;
        assert!(is_alike && given.end >= expected.end, "this is not the request's array");
        self.store(Place::Array(array), bytes)
    }

    #[inline(always)]
    fn store<M: Memory>(&mut self, place: Place<M>, bytes: isize) -> Result<()> {
        let (storage, staged, bytes) = (&self.storage, self.staged.address(), self.bytes(bytes));
        // SAFETY: the target was checked against such storage, and the copy has room for all of it.
        unsafe {
            match &self.target {
                Target::Span(span) => storage.copy_run(
                    place,
                    span.start..span.start + bytes,
                    staged,
                    Direction::Store,
                ),
                Target::Scattered(layout) => {
                    layout.copy((storage, place), (staged, bytes), Direction::Store)
                }
            }
        }
    }
}
