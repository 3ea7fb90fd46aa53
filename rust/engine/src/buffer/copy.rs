//! Copying between a buffer's layout and its packed form. Only the bytes of the type map are touched.

use std::{ops::ControlFlow, ptr, slice};

use super::{Memory, Placement};
use crate::Result;

/// A call into the caller's runtime costs as much as copying this many bytes. Shorter runs are
/// copied under one brief pin.
const RUN_WORTH_A_CALL: isize = 256;
const FREE_CALLS: isize = 4;

impl Placement {
    /// Visits the runs that hold the first `bytes` of the data: each one's position in the storage,
    /// its position in the packed form, and its length.
    #[inline]
    fn visit(&self, bytes: isize, mut visit: impl FnMut(isize, isize, isize)) {
        let parts =
            if self.blocks.is_empty() { slice::from_ref(&self.whole) } else { &self.blocks };
        let mut done = 0;
        let mut each = |at, length: isize| {
            let length = length.min(bytes - done);
            visit(at, done, length);
            done += length;
            if done < bytes { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let _ =
            parts.iter().try_for_each(|part| part.datatype.runs(part.at, part.count, &mut each));
    }

    /// Copies the first `bytes` of the data to `packed`, or from it if `writes`.
    ///
    /// # Safety
    ///
    /// `memory` must be the storage that this placement was checked against, and `packed` must be
    /// valid for `bytes`, which must not exceed the data.
    #[inline]
    pub(super) unsafe fn copy<M: Memory>(
        &self,
        memory: &M,
        packed: *mut u8,
        bytes: isize,
        writes: bool,
    ) -> Result<()> {
        let is_one_run = self.blocks.is_empty() && self.whole.datatype.is_contiguous();
        let (start, end) = (self.span.start, self.span.start + bytes);
        if bytes == 0 {
            Ok(())
        } else if is_one_run && !self.storage.is_direct() && end <= self.storage.bytes().end {
            // SAFETY: the run starts in the storage, by the buffer's check, and ends in it.
            unsafe { memory.copy(start..end, packed, writes) }
        } else {
            // SAFETY: the caller's promises are those that this needs.
            unsafe { self.copy_runs(memory, packed, bytes, writes) }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::copy`].
    unsafe fn copy_runs<M: Memory>(
        &self,
        memory: &M,
        packed: *mut u8,
        bytes: isize,
        writes: bool,
    ) -> Result<()> {
        // The last item of a shortened receive may reach past the end of the array.
        let end = self.storage.bytes().end;
        if self.span.end > end {
            let mut fits = true;
            self.visit(bytes, |at, _, length| fits &= at + length <= end);
            ensure!(fits, Truncate, "a message of {bytes} bytes reaches past the end of the array");
        }

        let at_address = |address: *mut u8| {
            self.visit(bytes, |at, done, length| {
                // SAFETY: every run lies in the storage and in `packed`, which are distinct.
                unsafe {
                    let (there, here) = (address.offset(at), packed.offset(done));
                    let (from, to) = if writes { (here, there) } else { (there, here) };
                    match length {
                        // A known length becomes one move instead of a call.
                        8 => ptr::copy_nonoverlapping(from, to, 8),
                        4 => ptr::copy_nonoverlapping(from, to, 4),
                        _ => ptr::copy(from, to, length.unsigned_abs()),
                    }
                }
            });
            Ok(())
        };
        let parts = self.blocks.iter().chain([&self.whole]);
        let runs =
            parts.fold(0_isize, |runs, part| runs.saturating_add(part.datatype.pieces(part.count)));
        if self.storage.is_direct() {
            at_address(memory.address()?)
        } else if runs > FREE_CALLS + bytes / RUN_WORTH_A_CALL {
            memory.pinned(writes, at_address)
        } else {
            let mut outcome = Ok(());
            self.visit(bytes, |at, done, length| {
                if outcome.is_ok() {
                    // SAFETY: every run lies in the storage and in `packed`.
                    outcome = unsafe { memory.copy(at..at + length, packed.offset(done), writes) };
                }
            });
            outcome
        }
    }
}
