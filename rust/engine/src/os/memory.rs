//! Mapped pages.

use std::{ffi::c_void, io, mem, ptr};

#[allow(clippy::cast_possible_truncation)] // A `usize` has 64 bits.
pub fn page_size() -> usize {
    // SAFETY: this only asks.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.unsigned_abs() as usize
}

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

    /// Memory that ends at a page that nobody may touch. [`Self::length`] includes that page.
    pub fn fenced(bytes: usize) -> io::Result<Self> {
        let room = bytes.next_multiple_of(page_size());
        let pages = Self::anonymous(room + page_size(), 0)?;
        // SAFETY: this is the last page of our own mapping.
        match unsafe { libc::mprotect((pages.start + room) as _, page_size(), libc::PROT_NONE) } {
            0 => Ok(pages),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// A second mapping of shared memory, which outlives the first, and where `address` is in it.
    pub fn alias(address: usize, bytes: usize) -> io::Result<(Self, usize)> {
        let skip = address % page_size();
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
