//! Memory that the caller may keep using after its window is gone.

use std::{
    collections::BTreeMap,
    io, mem, ptr,
    sync::{Arc, Mutex},
};

use crate::{Result, sys::lock};

/// Pages of ours, which stay mapped for as long as a window or a [`Lease`] holds them.
pub struct Mapping {
    start: usize,
    length: usize,
    /// The first byte of the window's memory.
    pub address: usize,
}

impl Mapping {
    /// New zeroed memory.
    pub fn private(bytes: usize) -> Result<Arc<Self>> {
        let (length, access) = (bytes.max(1), libc::PROT_READ | libc::PROT_WRITE);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping touches no memory in use.
        Self::adopt(unsafe { libc::mmap(ptr::null_mut(), length, access, flags, -1, 0) }, length, 0)
    }

    /// A second mapping of the library's shared memory, which outlives the library's own.
    pub fn alias(address: usize, bytes: usize) -> Result<Arc<Self>> {
        if bytes == 0 {
            return Self::private(0);
        }
        // SAFETY: this only asks.
        let skip = address % usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) })?;
        let (page, length) = ((address - skip) as *mut libc::c_void, skip + bytes);
        // SAFETY: with an old size of zero, Linux maps shared pages again and leaves the old be.
        Self::adopt(unsafe { libc::mremap(page, 0, length, libc::MREMAP_MAYMOVE) }, length, skip)
    }

    fn adopt(start: *mut libc::c_void, length: usize, skip: usize) -> Result<Arc<Self>> {
        let error = io::Error::last_os_error();
        ensure!(start != libc::MAP_FAILED, NoMem, "cannot map {length} bytes of a window: {error}");
        Ok(Arc::new(Self { start: start as usize, length, address: start as usize + skip }))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping of ours, which nobody uses any more.
        unsafe { libc::munmap(self.start as *mut _, self.length) };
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

/// The bytes free where MPI libraries keep shared memory. To touch more is a fatal signal.
pub fn shared_room() -> i64 {
    // SAFETY: the struct is of integers, and the path ends in a NUL.
    let (status, facts) = unsafe {
        let mut facts: libc::statvfs = mem::zeroed();
        (libc::statvfs(c"/dev/shm".as_ptr(), &mut facts), facts)
    };
    let free = i64::try_from(facts.f_bavail.saturating_mul(facts.f_frsize));
    free.ok().filter(|_| status == 0 && facts.f_blocks > 0).unwrap_or(i64::MAX)
}
