//! Room on a disk, and locks on files.

use std::{
    fs::{File, OpenOptions},
    io, mem,
    ops::Range,
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, OpenOptionsExt},
    },
    path::Path,
};

/// What tells files apart on one host. Other hosts see the same inode, on another device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    pub device: u64,
    pub inode: u64,
}

/// The identity of the file to which a name leads.
pub fn identity(path: &Path) -> io::Result<Identity> {
    path.metadata().map(|it| Identity { device: it.dev(), inode: it.ino() })
}

/// Opens a file that exists, without waiting for the other end if it is a pipe.
pub fn open(path: &Path, reads: bool, writes: bool) -> io::Result<File> {
    OpenOptions::new().read(reads).write(writes).custom_flags(libc::O_NONBLOCK).open(path)
}

/// Gives a range of bytes their blocks on the disk. The file's size and data stay as they are.
pub fn reserve(file: &File, bytes: Range<i64>) -> io::Result<()> {
    let (mode, length) = (libc::FALLOC_FL_KEEP_SIZE, bytes.end - bytes.start);
    // SAFETY: the descriptor is open, and no memory is passed.
    while unsafe { libc::fallocate(file.as_raw_fd(), mode, bytes.start, length) } != 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}

/// Whether [`reserve`] failed because the file system cannot do that.
pub fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EOPNOTSUPP | libc::ENOSYS))
}

/// Gives the first bytes their blocks on any file system, and extends the file to hold them.
pub fn preallocate(file: &File, bytes: i64) -> io::Result<()> {
    loop {
        // SAFETY: the descriptor is open, and no memory is passed.
        match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, bytes) } {
            0 => return Ok(()),
            libc::EINTR => {}
            code => return Err(io::Error::from_raw_os_error(code)),
        }
    }
}

/// The bytes that are free on a file's disk, if it tells.
pub fn free_bytes(file: &File) -> Option<u64> {
    // SAFETY: the struct is plain numbers, which the call fills for an open descriptor.
    let disk = unsafe {
        let mut disk: libc::statvfs = mem::zeroed();
        (libc::fstatvfs(file.as_raw_fd(), &mut disk) == 0).then_some(disk)
    }?;
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// The size to which this process may write a file: `ulimit -f`, or else [`i64::MAX`].
pub fn size_limit() -> i64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it fills the struct, or fails and leaves it.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur.try_into().unwrap_or(i64::MAX)
}

/// Ends this process's locks on ranges of a file, through whichever descriptor it took them.
pub fn unlock_ranges(file: &File) {
    #[allow(clippy::cast_possible_truncation)] // It is 2.
    let (l_type, l_whence) = (libc::F_UNLCK as i16, 0);
    let all = libc::flock { l_type, l_whence, l_start: 0, l_len: 0, l_pid: 0 };
    // SAFETY: the descriptor is open, and this command reads one such struct.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &all) };
}

/// Locks a file or a folder until it is closed. Returns `false` if another holds that lock, and so
/// `true` on a file system that has none.
pub fn try_lock(file: &File) -> bool {
    // SAFETY: the descriptor is open, and no memory is passed.
    let outcome = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) };
    outcome == 0 || io::Error::last_os_error().kind() != io::ErrorKind::WouldBlock
}
