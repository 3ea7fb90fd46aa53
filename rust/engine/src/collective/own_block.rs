//! The block that a rank gives to itself. A library starts by copying it, unless it is told
//! `MPI_IN_PLACE`. It is told that where the block is in its place already, and where we copy faster.

use crate::buffer::{Buffer, Memory, RawBuffer, copy_run, is_slow_to_copy};

/// Where that block starts in the run of each side, and its bytes.
#[derive(Clone, Copy)]
pub(super) struct OwnBlock {
    pub from: isize,
    pub to: isize,
    pub bytes: isize,
    /// Whether it is the receiving side that MPI ignores in place, as in a scatter.
    pub is_all_received: bool,
}

impl OwnBlock {
    /// If the program has given the same memory for both, this leaves one side and returns true.
    #[inline(always)]
    pub fn merge<'f, M: Memory>(
        self,
        send: &mut Buffer<'f, M>,
        receive: &mut Buffer<'f, M>,
    ) -> bool {
        let is_there = send.coincides(self.from, receive, self.to);
        if is_there && self.is_all_received {
            receive.omit();
        } else if is_there {
            send.omit();
            receive.update();
        }
        is_there
    }

    /// Copies the block if the library would be slow at it, and returns whether it has.
    ///
    /// # Safety
    ///
    /// The block must lie in both runs.
    #[inline(always)]
    pub unsafe fn copy_if_slow(self, send: RawBuffer<'_>, receive: RawBuffer<'_>) -> bool {
        let from = send.run.cast::<u8>().wrapping_offset(self.from);
        let to = receive.run.cast::<u8>().wrapping_offset(self.to);
        let is_slow = is_slow_to_copy(from, to, self.bytes.unsigned_abs());
        if is_slow {
            // SAFETY: as the caller promises.
            unsafe { copy_run(from, to, self.bytes.unsigned_abs()) };
        }
        is_slow
    }
}
