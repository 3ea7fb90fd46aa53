//! Java's arrays and buffers, lent to the engine.

use std::ops::Range;

use engine::{
    Result,
    buffer::{Argument, Form, Memory, Storage},
    datatype::Primitive,
};

use crate::{
    convert::TypeHandle,
    raw::{Pin, Reference},
    runtime,
};

/// An array or direct buffer, with the facts that `mpi4j.Storage` found. Java finds them in a few
/// instructions, where JNI would need a call for each.
pub struct JavaMemory {
    object: Reference,
    storage: Storage,
    offset: i32,
}

impl JavaMemory {
    /// Takes what `Storage.memory`, `Storage.shape` and `Storage.place` gave for one buffer.
    #[inline(always)]
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Unpacking bit fields.
    pub fn new(object: Reference, shape: i64, place: i64) -> Self {
        use Form::{
            Array, Direct, Foreign, Heap, Hidden, InPlace, Nested, Null, ReadOnly, References,
        };
        const FORMS: [Form; 10] =
            [Array, Heap, Direct, ReadOnly, Null, InPlace, Nested, References, Hidden, Foreign];
        let storage = Storage {
            form: FORMS[(shape >> 4 & 15) as usize],
            element: Primitive::ALL[(shape & 7) as usize],
            start: (place >> 32) as isize,
            length: (shape >> 8) as isize,
            pinnable: shape & 8 != 0,
        };
        Self { object, storage, offset: place as i32 }
    }

    /// The array that a request was started on.
    #[inline]
    pub fn again(object: Reference, storage: Storage) -> Self {
        Self { object, storage, offset: 0 }
    }

    #[inline]
    pub fn is_in_place(&self) -> bool {
        self.storage.form == Form::InPlace
    }

    #[inline]
    pub fn argument(
        &self,
        name: &'static str,
        count: i32,
        datatype: TypeHandle,
    ) -> Argument<'_, Self> {
        Argument { name, memory: self, offset: self.offset, count, datatype: datatype.0 }
    }
}

// SAFETY: the natives that take buffers are private to the runtime, which describes them truly.
unsafe impl Memory for JavaMemory {
    type Pin = Pin;

    #[inline]
    fn storage(&self) -> Storage {
        self.storage
    }

    fn is_same_array(&self, other: &Self) -> bool {
        self.object.is_same(other.object)
    }

    #[inline]
    fn address(&self) -> Result<*mut u8> {
        // SAFETY: the engine asks only for the address of a direct buffer.
        let address = unsafe { runtime::address_of(self.object) };
        ensure!(!address.is_null(), Buffer, "the JVM does not tell the direct buffer's address");
        Ok(address)
    }

    fn may_wait_pinned(&self) -> Result<bool> {
        runtime::may_pin(self.object.jni)
    }

    #[inline]
    fn pin(&self, writes: bool) -> Result<(*mut u8, Pin)> {
        // SAFETY: the engine pins only arrays, and keeps to the trait's rule.
        unsafe { self.object.pin(writes) }
    }

    #[inline(always)]
    unsafe fn copy(&self, bytes: Range<isize>, native: *mut u8, writes: bool) -> Result<()> {
        let (element, length) = (self.storage.element, bytes.end - bytes.start);
        if (bytes.start | length) & (element.size() - 1) == 0 {
            let shift = element.size().trailing_zeros();
            let (start, count) =
                (i32::try_from(bytes.start >> shift)?, i32::try_from(length >> shift)?);
            // SAFETY: as the caller promises.
            unsafe { self.object.copy(element, start, count, native, writes) };
            return Ok(());
        }
        self.pinned(writes, |array| {
            // SAFETY: as the caller promises.
            unsafe {
                let (from, to) = if writes {
                    (native, array.offset(bytes.start))
                } else {
                    (array.offset(bytes.start), native)
                };
                to.copy_from_nonoverlapping(from, length.unsigned_abs());
            }
            Ok(())
        })
    }
}
