//! The short way for non-blocking calls on a run of primitives that lies within its storage.
//!
//! Checking a [`Buffer`](super::Buffer) costs as much as a small message takes. A flat buffer is
//! told in a few instructions and fits in registers. Whatever is not flat, every mistake included,
//! takes the general way.

use super::{Access, Argument, Form, Loan, Memory, Staging, Wire};
use crate::{
    Result,
    datatype::{Primitive, predefined},
};

/// A checked run of primitives.
pub struct Flat<'m, M> {
    memory: &'m M,
    start: isize,
    pub bytes: isize,
    primitive: Primitive,
}

impl<'m, M: Memory> Argument<'m, M> {
    /// The buffer as a flat one.
    #[inline(always)]
    pub(crate) fn flat(&self) -> Option<Flat<'m, M>> {
        let (storage, primitive) = (self.memory.storage(), predefined::primitive(self.datatype)?);
        let is_direct = storage.form == Form::Direct;
        let suits = match storage.form {
            Form::Array | Form::Heap => storage.element == primitive,
            _ => is_direct && (storage.element == primitive || storage.element == Primitive::Byte),
        };
        let start = (storage.start + self.offset as isize) * storage.element.size();
        let bytes = self.count as isize * primitive.size();
        // An empty direct buffer may have no address.
        let fits = self.offset >= 0 && bytes > 0 && bytes <= storage.bytes().end - start;
        (suits && fits).then_some(Flat { memory: self.memory, start, bytes, primitive })
    }
}

impl<M: Memory> Flat<'_, M> {
    /// As [`Buffer::loan`](super::Buffer::loan).
    #[inline(always)]
    pub fn loan(&self, access: Access) -> Result<(Wire, Loan)> {
        let (storage, datatype) = (self.memory.storage(), predefined::raw(self.primitive));
        if storage.form == Form::Direct {
            let address = self.memory.address()?.wrapping_offset(self.start).cast();
            return Ok((Wire { address, datatype, staged: false }, Loan::Nothing));
        }
        let (mut staging, run) = (Staging::new(self.bytes)?, self.start..self.start + self.bytes);
        let wire = Wire { address: staging.address().cast(), datatype, staged: true };
        if access == Access::Write {
            return Ok((wire, Loan::of_run(staging, storage, run)));
        }
        // SAFETY: the run lies in the array, and the staging has room for it.
        unsafe { self.memory.copy(run, staging.address(), false)? };
        Ok((wire, Loan::Outgoing(staging)))
    }
}
