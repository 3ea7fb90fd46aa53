//! Memory that the caller may keep using after its window is gone.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex},
};

use crate::{Result, os::memory::Pages, sys::lock};

/// Pages of ours, which stay mapped for as long as a window or a [`Lease`] holds them.
pub struct Mapping {
    _pages: Pages,
    /// The first byte of the window's memory.
    pub address: usize,
}

impl Mapping {
    /// New zeroed memory.
    pub fn private(bytes: usize) -> Result<Arc<Self>> {
        Self::adopt(Pages::private(bytes).map(|pages| (pages, 0)), bytes)
    }

    /// A second mapping of the library's shared memory, which outlives the library's own.
    pub fn alias(address: usize, bytes: usize) -> Result<Arc<Self>> {
        if bytes == 0 { Self::private(0) } else { Self::adopt(Pages::alias(address, bytes), bytes) }
    }

    fn adopt(mapped: io::Result<(Pages, usize)>, bytes: usize) -> Result<Arc<Self>> {
        match mapped {
            Ok((pages, skip)) => {
                Ok(Arc::new(Self { address: pages.address() + skip, _pages: pages }))
            }
            Err(error) => fail!(NoMem, "cannot map {bytes} bytes of a window: {error}"),
        }
    }
}

/// Window memory that stays valid until [`end_lease`].
pub struct Lease {
    /// What to give to [`end_lease`].
    pub id: i64,
    /// The first byte lent.
    pub address: *mut u8,
}

static LEASES: Mutex<(i64, BTreeMap<i64, Arc<Mapping>>)> = Mutex::new((0, BTreeMap::new()));

impl Lease {
    pub(super) fn new(mapping: Arc<Mapping>, offset: usize) -> Self {
        let address = (mapping.address + offset) as *mut u8;
        let (last, leases) = &mut *lock(&LEASES);
        *last += 1;
        leases.insert(*last, mapping);
        Self { id: *last, address }
    }
}

/// Takes back lent memory. It calls no MPI.
///
/// # Safety
///
/// Nobody may touch the memory through this lease again.
pub unsafe fn end_lease(id: i64) {
    let mapping = lock(&LEASES).1.remove(&id);
    drop(mapping);
}
