//! Windows and files: objects that ranks hold jointly, and can only close together.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use crate::{
    Result,
    communicator::{self, Comm},
    environment,
    file::File,
    handle::Object,
    sys,
    window::Window,
};

impl Comm {
    /// Whether every rank is known to run this engine, and so joins the collectives that we add to
    /// the program's. All ranks get the same answer, without communication.
    pub(crate) fn is_ours(&self) -> Result<bool> {
        if self.is_inter() || self.size() == 1 {
            return Ok(!self.is_inter());
        }
        let world = Self::predefined()[0].group()?;
        Ok(!environment::is_mixed_job() && self.group()?.difference(&world)?.size()? == 0)
    }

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
        let mut stamp = [SERIAL.fetch_add(1, Ordering::Relaxed), communicator::world_rank().into()];
        let foreign = !comm.is_ours()?;
        if !foreign {
            comm.announce(&mut stamp, 0)?;
        }
        Ok(Self { foreign, stamp })
    }
}

enum Joint {
    Window(Arc<Window>),
    File(Arc<File>),
}

/// For Finalize: closes what the program left open. MPICH 4.0 over UCX aborts on an unfreed window.
pub(crate) fn close_all() -> Result<()> {
    let mut all = Vec::new();
    for window in Window::unregister_all() {
        // Another rank may need one of these locks to get as far as Finalize.
        window.end_access()?;
        all.push((window.seniority, Joint::Window(window)));
    }
    all.extend(File::unregister_all().into_iter().map(|file| (file.seniority, Joint::File(file))));
    all.sort_by_key(|(seniority, _)| *seniority);
    all.iter().try_for_each(|(_, joint)| match joint {
        Joint::Window(window) => window.close(),
        Joint::File(file) => file.close(),
    })
}
