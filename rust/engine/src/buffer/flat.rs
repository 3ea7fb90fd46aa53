//! The short way for the commonest buffer: a run of primitives that lies within its storage.
//!
//! Checking a [`Buffer`](super::Buffer) costs as much as a small message takes. A flat buffer is
//! told in a few instructions and fits in registers. Whatever is not flat, every mistake included,
//! takes the general way.

use std::ptr;

use super::{Access, Argument, Form, Loan, Memory, Nearby, Staging, Wire, exposure};
use crate::{
    Result,
    collective::user,
    datatype::{Primitive, predefined},
};

/// A checked run of primitives.
pub struct Flat<'m, M> {
    memory: &'m M,
    start: isize,
    pub bytes: isize,
    pub primitive: Primitive,
    access: Access,
    way: Way,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Direct,
    Pinned,
    Copied,
}

impl<'m, M: Memory> Argument<'m, M> {
    /// The buffer as a flat one, with its count of items for each of `ranks`.
    #[inline(always)]
    pub(crate) fn flat(&self, ranks: i32, access: Access) -> Option<Flat<'m, M>> {
        let (storage, primitive) = (self.memory.storage(), predefined::primitive(self.datatype)?);
        let is_direct = storage.form == Form::Direct;
        let suits = match storage.form {
            Form::Array | Form::Heap => storage.element == primitive,
            _ => is_direct && (storage.element == primitive || storage.element == Primitive::Byte),
        };
        let start = (storage.start + self.offset as isize) * storage.element.size();
        let bytes = (self.count as isize * ranks as isize).checked_mul(primitive.size())?;
        let fits = (self.offset | self.count) >= 0 && bytes <= storage.bytes().end - start;
        let way = if is_direct { Way::Direct } else { Way::Copied };
        // An empty direct buffer may have no address, or that of the call's other buffer.
        let is_usual = suits && fits && !(is_direct && bytes == 0);
        is_usual.then_some(Flat { memory: self.memory, start, bytes, primitive, access, way })
    }

    /// As [`Self::flat`], for a blocking call. An array must be small, or known to be safe to pin.
    #[inline(always)]
    pub(crate) fn flat_now(&self, ranks: i32, access: Access) -> Option<Flat<'m, M>> {
        let mut flat = self.flat(ranks, access)?;
        if flat.way == Way::Copied && self.memory.storage().pinnable && !user::any_outstanding() {
            flat.way = Way::Pinned;
        }
        (flat.way != Way::Copied || Nearby::holds(flat.bytes)).then_some(flat)
    }

    /// Stands for a buffer that the call does not use.
    #[inline(always)]
    pub(crate) fn flat_unused(&self) -> Flat<'m, M> {
        let (primitive, access) = (Primitive::Byte, Access::Read);
        Flat { memory: self.memory, start: 0, bytes: 0, primitive, access, way: Way::Copied }
    }
}

impl<M: Memory> Flat<'_, M> {
    /// Whether MPI can be given both buffers as they are.
    #[inline(always)]
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let overlap = |distance: isize| {
            let start = other.start + distance;
            self.start < start + other.bytes && start < self.start + self.bytes
        };
        match (self.way, other.way) {
            (Way::Pinned, Way::Pinned) => !overlap(0) || !self.memory.is_same_array(other.memory),
            (Way::Direct, Way::Direct) => match (self.memory.address(), other.memory.address()) {
                (Ok(ours), Ok(theirs)) => !overlap(theirs as isize - ours as isize),
                _ => false,
            },
            _ => true,
        }
    }

    #[inline(always)]
    fn wire(&self, address: *mut u8) -> Wire {
        let (datatype, staged) = (predefined::raw(self.primitive), self.way == Way::Copied);
        Wire { address: address.cast(), datatype, staged }
    }

    /// Returns the address for MPI, after copying the data to `room` if need be. It is null for an
    /// array that is still to be pinned.
    ///
    /// # Safety
    ///
    /// If the buffer is copied, `room` must be valid for its bytes.
    #[inline(always)]
    unsafe fn prepare(&self, room: *mut u8) -> Result<*mut u8> {
        match self.way {
            Way::Direct => return Ok(self.memory.address()?.wrapping_offset(self.start)),
            Way::Pinned => return Ok(ptr::null_mut()),
            Way::Copied if self.access == Access::Write || self.bytes == 0 => {}
            // SAFETY: the run lies in the array, and the caller vouches for the room.
            Way::Copied => unsafe {
                self.memory.copy(self.start..self.start + self.bytes, room, false)?
            },
        }
        Ok(room)
    }

    #[inline(always)]
    fn with<T>(&self, prepared: *mut u8, call: impl FnOnce(Wire) -> Result<T>) -> Result<T> {
        // One place of call, so that the closure is inlined.
        let (address, _pin) = if self.way == Way::Pinned {
            exposure::count_pinned(self.bytes);
            let (array, pin) = self.memory.pin(self.access != Access::Read)?;
            (array.wrapping_offset(self.start), Some(pin))
        } else {
            (prepared, None)
        };
        call(self.wire(address))
    }

    /// # Safety
    ///
    /// `prepared` must be what [`Self::prepare`] returned, and still be valid.
    #[inline(always)]
    unsafe fn finish(&self, prepared: *mut u8, arrived: isize) -> Result<()> {
        let bytes = arrived.min(self.bytes);
        if self.way != Way::Copied || self.access == Access::Read || bytes == 0 {
            return Ok(());
        }
        // SAFETY: the run lies in the array, and `prepared` has room for it.
        unsafe { self.memory.copy(self.start..self.start + bytes, prepared, true) }
    }

    /// Shows a buffer of [`Argument::flat_now`] to a call, which returns how many bytes arrived and
    /// a result.
    #[inline(always)]
    pub fn lend<T>(&self, call: impl FnOnce(Wire) -> Result<(isize, T)>) -> Result<T> {
        let mut nearby = Nearby::new();
        // SAFETY: `flat_now` copies only what the room holds, and the room outlives this call.
        unsafe {
            let prepared = self.prepare(nearby.address())?;
            let (arrived, result) = self.with(prepared, call)?;
            self.finish(prepared, arrived).map(|()| result)
        }
    }

    /// As [`Self::lend`], for this buffer to be sent and another to be received.
    #[inline(always)]
    pub fn lend_with<T>(
        &self,
        receive: &Self,
        call: impl FnOnce(Wire, Wire) -> Result<(isize, T)>,
    ) -> Result<T> {
        let mut nearby = Nearby::new();
        // SAFETY: as in `lend`. This copy is made before the other buffer is pinned.
        let prepared = unsafe { self.prepare(nearby.address())? };
        receive.lend(|to| self.with(prepared, |from| call(from, to)))
    }

    /// Makes a buffer of [`Argument::flat`] fit for a call that returns before MPI is done with it.
    #[inline(always)]
    pub fn loan(&self) -> Result<(Wire, Loan)> {
        let mut staging = Staging::new(if self.way == Way::Copied { self.bytes } else { 0 })?;
        // SAFETY: the staging has room for a buffer that is copied.
        let wire = self.wire(unsafe { self.prepare(staging.address())? });
        Ok(match (self.way, self.access) {
            (Way::Direct, _) => (wire, Loan::Nothing),
            (_, Access::Read) => (wire, Loan::Outgoing(staging)),
            _ => (
                wire,
                Loan::of_run(staging, self.memory.storage(), self.start..self.start + self.bytes),
            ),
        })
    }
}
