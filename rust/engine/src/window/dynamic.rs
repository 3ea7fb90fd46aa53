//! Dynamic windows. Each rank lists what it has attached in a second window, which origins read
//! before an access, since a wrong address would crash the target.

use std::{ffi::c_void, ops::Range, sync::Mutex};

use super::{Backing, Segment, Window, exposed};
use crate::{
    Rank, Result,
    communicator::Comm,
    frame::Shape,
    info::Info,
    sys::{self, lock},
};

/// The most buffers attached at one rank, which is also the default limit of Open MPI.
const SLOTS: usize = 64;

/// The first address of each attached buffer and the one behind its last, or zero if none.
type Regions = [[i64; 2]; SLOTS];

/// What is attached to a window.
pub struct Directory {
    own: Mutex<Regions>,
    /// Every rank's list. It stays locked, and shared, for its whole life.
    published: Option<Box<Window>>,
}

impl Directory {
    /// Collective, if the lists are to be `published`.
    pub fn new(comm: &Comm, published: bool) -> Result<Self> {
        let mut directory = Self { own: Mutex::new([[0; 2]; SLOTS]), published: None };
        if published {
            let list = Segment { bytes: size_of::<Regions>().try_into()?, unit: 1 };
            let window = Window::allocate(comm, list, false, &Info::new(&[])?)?;
            // SAFETY: the window has just been given this much memory, and nobody reads it yet.
            unsafe { (window.base as *mut u8).write_bytes(0, size_of::<Regions>()) };
            call!(MPI_Barrier(comm.raw()))?;
            window.lock_all(0)?;
            directory.published = Some(Box::new(window));
        }
        Ok(directory)
    }

    /// Writes one end of a region. Its end is written last, so a reader never sees half of one.
    fn publish(&self, slot: usize, end: usize, address: i64) -> Result<()> {
        let Some(list) = &self.published else { return Ok(()) };
        let (at, long) = (sys::aint((8 * (2 * slot + end)).try_into()?), sys::INT64_T);
        list.with_raw(|raw| {
            call!(MPI_Put((&raw const address).cast(), 1, long, list.rank, at, 1, long, raw))?;
            call!(MPI_Win_flush(list.rank, raw))
        })
    }

    /// Fails if the addresses are known to lie outside what `rank` has attached.
    pub fn ensure_attached(&self, rank: Rank, is_own: bool, span: &Range<i128>) -> Result<()> {
        let mut regions = *lock(&self.own);
        match &self.published {
            _ if is_own => {}
            Some(list) => list.with_raw(|raw| {
                let (count, long) = (i32::try_from(2 * SLOTS)?, sys::INT64_T);
                call!(MPI_Get(
                    regions.as_mut_ptr().cast(),
                    count,
                    long,
                    rank,
                    0,
                    count,
                    long,
                    raw
                ))?;
                call!(MPI_Win_flush(rank, raw))
            })?,
            None => return Ok(()),
        }
        let holds = |&[start, end]: &[i64; 2]| span.start >= start.into() && span.end <= end.into();
        ensure!(
            regions.iter().any(holds),
            RmaRange,
            "addresses {:#x} to {:#x} are not in a buffer that rank {rank} has attached",
            span.start,
            span.end
        );
        Ok(())
    }

    /// Collective.
    pub fn close(&self, window: &Window) -> Result<()> {
        let Some(list) = &self.published else { return Ok(()) };
        list.end_access()?;
        list.close()?;
        // All ranks are here now, so none reaches these any more.
        let regions = *lock(&self.own);
        let mut attached = regions.iter().filter(|[_, end]| *end != 0);
        attached.try_for_each(|&[start, _]| window.withdraw(start))
    }
}

impl Window {
    fn directory(&self) -> Result<&Directory> {
        let Backing::Dynamic(directory) = &self.backing else {
            fail!(RmaFlavor, "only a dynamic window takes attached memory");
        };
        Ok(directory)
    }

    fn withdraw(&self, start: i64) -> Result<()> {
        self.with_raw(|raw| call!(MPI_Win_detach(raw, start as *const c_void)))
    }

    /// `MPI_Win_attach`. The caller keeps the memory alive until it is detached.
    pub fn attach(&self, memory: (usize, Shape), bytes: i64) -> Result<()> {
        let (directory, start) = (self.directory()?, i64::try_from(exposed(memory, bytes)?)?);
        if start == 0 {
            return Ok(());
        }
        let (end, mut regions) = (start + bytes, lock(&directory.own));
        let overlaps =
            |&[from, to]: &[i64; 2]| to != 0 && (from == start || from < end && start < to);
        ensure!(!regions.iter().any(overlaps), RmaAttach, "base overlaps an attached buffer");
        let Some(slot) = regions.iter().position(|[_, end]| *end == 0) else {
            fail!(RmaAttach, "at most {SLOTS} buffers can be attached: detach one");
        };
        regions[slot] = [start, end];
        drop(regions);
        // Open MPI cannot detach what it attached with a size of zero.
        let length = sys::aint(bytes.max(1).try_into()?);
        self.with_raw(|raw| call!(MPI_Win_attach(raw, start as *mut c_void, length)))
            .inspect_err(|_| lock(&directory.own)[slot][1] = 0)?;
        directory.publish(slot, 0, start)?;
        directory.publish(slot, 1, end)
    }

    /// `MPI_Win_detach`, of the buffer at an address.
    pub fn detach(&self, start: i64) -> Result<()> {
        let directory = self.directory()?;
        if start == 0 {
            return Ok(());
        }
        let slot = lock(&directory.own).iter().position(|&[from, to]| from == start && to != 0);
        let Some(slot) = slot else { fail!(Base, "base is not attached to the window") };
        directory.publish(slot, 1, 0)?;
        lock(&directory.own)[slot][1] = 0;
        self.withdraw(start)
    }
}
