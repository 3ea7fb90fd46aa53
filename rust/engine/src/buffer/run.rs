//! The short way for blocking calls: a run of numbers that the caller has checked and holds in place.

use super::{Wire, exposure};
use crate::{
    collective::user,
    datatype::{Primitive, predefined},
};

/// Bytes at a fixed address. A run of none stands for a side that a call does not use.
#[derive(Clone, Copy)]
pub struct Run {
    address: *mut u8,
    pub(crate) bytes: isize,
}

impl Run {
    /// # Safety
    ///
    /// The bytes must stay valid during the call that gets the run, and hold the items that it is told.
    #[inline(always)]
    pub unsafe fn new(address: *mut u8, bytes: isize) -> Self {
        Self { address, bytes }
    }

    /// Whether an array may be pinned for a call, as far as the engine is concerned: MPI may run an
    /// outstanding user operation inside any call, and that needs the caller's runtime.
    #[inline]
    pub fn admits_pin(bytes: isize) -> bool {
        let admits = !user::any_outstanding();
        if admits {
            exposure::count_pinned(bytes);
        }
        admits
    }

    /// Whether the two share a byte.
    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        let end = |run: Self| run.address.wrapping_offset(run.bytes);
        self.address < end(other) && other.address < end(self)
    }

    #[inline(always)]
    pub(crate) fn wire(self, element: Primitive) -> Wire {
        Wire { address: self.address.cast(), datatype: predefined::raw(element), staged: false }
    }
}
