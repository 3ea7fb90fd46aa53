//! Java's arrays, buffers and functions, lent to the engine.

use std::ops::Range;

use engine::{
    Result,
    buffer::{Direction, Memory, PinScope},
    call::Lent,
    datatype::Primitive,
    op::user::Function,
};

use crate::{
    jvmti,
    pinning::{self, LastingPin},
    raw::{Pin, Reference},
    runtime,
};

/// JNI copies elements of several bytes one by one, at half of Java's speed. From this many bytes
/// on, that outweighs a call up into Java.
const COPIED_BY_JAVA_FROM: isize = 8 << 10;

// SAFETY: the natives that take buffers are private to the runtime, which describes them truly.
unsafe impl Memory for Reference {
    type Pin = Pin;
    type LastingPin = LastingPin;

    #[inline(always)]
    unsafe fn address(self) -> Result<*mut u8> {
        // SAFETY: as the caller promises.
        let address = unsafe { runtime::address_of(self) };
        ensure!(!address.is_null(), Buffer, "the JVM does not tell the direct buffer's address");
        Ok(address)
    }

    unsafe fn bytes_before(self) -> Result<isize> {
        // SAFETY: as the caller promises.
        unsafe { runtime::bytes_before(self) }
    }

    fn identity(self) -> Result<i64> {
        jvmti::identity(self)
    }

    unsafe fn pin_scope(self) -> Result<PinScope> {
        // SAFETY: as the caller promises.
        unsafe { pinning::scope(self) }
    }

    unsafe fn pin_for_request(self) -> Result<Option<(*mut u8, LastingPin)>> {
        // SAFETY: as the caller promises.
        unsafe { LastingPin::new(self) }
    }

    #[inline]
    unsafe fn pin(self, direction: Direction) -> Result<(*mut u8, Pin)> {
        // SAFETY: as the caller promises.
        unsafe { self.pin_array(direction == Direction::Store) }
    }

    #[inline(never)]
    unsafe fn copy(
        self,
        element: Primitive,
        indices: Range<isize>,
        native: *mut u8,
        direction: Direction,
    ) -> Result<()> {
        let (bytes, stores) =
            ((indices.end - indices.start) * element.size(), direction == Direction::Store);
        let (start, count) = (i32::try_from(indices.start)?, i32::try_from(indices.len())?);
        // SAFETY: as the caller promises.
        unsafe {
            if element.size() > 1 && (COPIED_BY_JAVA_FROM..=i32::MAX as isize).contains(&bytes) {
                return runtime::copy(self, start, (native, bytes.unsigned_abs()), stores);
            }
            self.copy_region(element, start, count, native, stores);
        }
        Ok(())
    }
}

impl Lent for Reference {
    unsafe fn function(self) -> Result<Function> {
        // SAFETY: as the caller promises.
        unsafe { runtime::user_function(self) }
    }
}
