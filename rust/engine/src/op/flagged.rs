//! The operands of a non-blocking reduction by a user's function. MPI sees each as one unit that ends
//! in a flag, which carries a failure of the function to every result that the failure has spoiled.

use std::{ffi::c_void, ops::Range, ptr};

use super::user::{Flag, Registration};
use crate::{
    Rank, Result,
    datatype::Datatype,
    holdings::Holdings,
    sys::{Raw, ffi},
};

pub(crate) struct Flagged {
    registration: Registration,
    /// What this rank gives, and what it gets.
    buffers: [Raw<*mut u8>; 2],
    /// The bytes before the flag.
    bytes: usize,
    /// The bytes of the result that are this rank's, and where they go.
    share: Range<usize>,
    target: Raw<*mut u8>,
}

impl Flagged {
    /// Copies so many `items` from their `source`, if this `rank` gives any. It is to get a `share`
    /// of the result's items.
    ///
    /// # Safety
    ///
    /// The source must be valid for the items, and the target for the share as long as this lives.
    pub unsafe fn new<'h>(
        held: &'h Holdings,
        (user, datatype, items): (&Registration, &Datatype, isize),
        rank: Rank,
        source: Option<*mut c_void>,
        (share, target): (Range<isize>, *mut c_void),
    ) -> Result<&'h Self> {
        let in_bytes = |items: isize| (items * datatype.size()).unsigned_abs();
        let bytes = in_bytes(items);
        let buffer = || held.allocate_bytes(bytes + size_of::<Flag>());
        let buffers = [buffer()?, buffer()?];
        // SAFETY: as the caller promises, and both buffers have the room.
        unsafe {
            if let Some(source) = source {
                ptr::copy_nonoverlapping(source.cast(), buffers[0], bytes);
            }
            buffers.iter().for_each(|it| it.add(bytes).cast::<Flag>().write_unaligned(0));
        }
        Ok(held.keep(Self {
            registration: user.flagged(items, bytes, rank)?,
            buffers: buffers.map(Raw),
            bytes,
            share: in_bytes(share.start)..in_bytes(share.end),
            target: Raw(target.cast()),
        }))
    }

    pub fn unit(&self) -> ffi::MPI_Datatype {
        self.registration.datatype()
    }

    pub fn buffers(&self) -> [*mut c_void; 2] {
        self.buffers.map(|it| it.0.cast())
    }

    /// Hands over this rank's share, unless it is spoiled. Where the function itself has failed, the
    /// caller has its exception.
    ///
    /// # Safety
    ///
    /// The reduction must have finished.
    pub unsafe fn conclude(&self) -> Result<()> {
        let (result, Range { start, end }) = (self.buffers[1].0, self.share.clone());
        // SAFETY: the buffer has the data and the flag, and `new` was promised the target.
        let flag = unsafe {
            ptr::copy_nonoverlapping(result.add(start), self.target.0, end - start);
            result.add(self.bytes).cast::<Flag>().read_unaligned()
        };
        ensure!(
            flag == 0 || self.registration.has_failed(),
            Op,
            "the user operation threw an exception on rank {}",
            flag - 1
        );
        Ok(())
    }
}
