//! Mapped pages.

use std::{ffi::c_void, io, mem, ptr};

/// Pages that stay mapped until this is dropped.
pub struct Pages {
    start: usize,
    length: usize,
}

impl Pages {
    /// New zeroed memory.
    pub fn private(bytes: usize) -> io::Result<Self> {
        Self::anonymous(bytes, 0)
    }

    /// Address space, which costs memory only where it is written.
    pub fn reserved(bytes: usize) -> io::Result<Self> {
        let pages = Self::anonymous(bytes, libc::MAP_NORESERVE)?;
        // SAFETY: advice on our own mapping. Without it a small write could cost a 2 MiB page.
        unsafe { libc::madvise(pages.start as *mut _, pages.length, libc::MADV_NOHUGEPAGE) };
        Ok(pages)
    }

    /// A second mapping of shared memory, which outlives the first, and where `address` is in it.
    pub fn alias(address: usize, bytes: usize) -> io::Result<(Self, usize)> {
        // SAFETY: this only asks.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
        let skip = address % usize::try_from(page_size).map_err(io::Error::other)?;
        let (page, length) = ((address - skip) as *mut c_void, skip + bytes);
        // SAFETY: with an old size of zero, Linux maps shared pages again and leaves the old be.
        let start = unsafe { libc::mremap(page, 0, length, libc::MREMAP_MAYMOVE) };
        Ok((Self::adopt(start, length)?, skip))
    }

    fn anonymous(bytes: usize, flags: i32) -> io::Result<Self> {
        let (length, access) = (bytes.max(1), libc::PROT_READ | libc::PROT_WRITE);
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping touches no memory in use.
        Self::adopt(unsafe { libc::mmap(ptr::null_mut(), length, access, flags, -1, 0) }, length)
    }

    fn adopt(start: *mut c_void, length: usize) -> io::Result<Self> {
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { start: start as usize, length })
    }

    pub fn address(&self) -> usize {
        self.start
    }

    pub fn length(&self) -> usize {
        self.length
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping of ours, which nobody uses any more.
        unsafe { libc::munmap(self.start as *mut _, self.length) };
    }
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
