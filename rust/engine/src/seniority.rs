//! The order in which Finalize closes windows and files, which ranks can only close together.

use std::sync::atomic::{AtomicI64, Ordering};

use crate::{Result, communicator::Comm, job, sys};

impl Comm {
    /// Gives every rank the values of `root`. The communicator must be ours.
    pub(crate) fn announce(&self, values: &mut [i64], root: i32) -> Result<()> {
        let count = i32::try_from(values.len())?;
        call!(MPI_Bcast(values.as_mut_ptr().cast(), count, sys::INT64_T, root, self.raw()))
    }
}

/// An object's place in the order in which Finalize closes them. Its ranks agree on it, also where
/// their threads made objects in different orders. Those shared with other programs come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seniority {
    pub foreign: bool,
    stamp: [i64; 2],
}

impl Seniority {
    /// Collective.
    pub fn agree(comm: &Comm) -> Result<Self> {
        static SERIAL: AtomicI64 = AtomicI64::new(0);
        let mut stamp = [SERIAL.fetch_add(1, Ordering::Relaxed), job::rank().into()];
        let foreign = !comm.is_ours() || comm.is_inter();
        if !foreign {
            comm.announce(&mut stamp, 0)?;
        }
        Ok(Self { foreign, stamp })
    }
}
