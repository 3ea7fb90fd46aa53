//! Sockets on this host, and what the kernel knows of this process's connections.

use std::{
    collections::BTreeSet,
    ffi::c_int,
    fs, io, mem,
    os::{
        fd::{AsRawFd, RawFd},
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixStream},
    },
};

/// The address of a socket on this host that leaves no file behind.
pub fn address(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(name)
}

/// A text that is the same for processes that reach each other at such addresses.
pub fn neighborhood() -> String {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    format!("{}{}", boot.trim(), fs::read_link("/proc/self/ns/net").unwrap_or_default().display())
}

pub fn user() -> u32 {
    // SAFETY: this takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}

/// # Safety
///
/// `T` must be the option's type, and any bytes a value of it.
unsafe fn option<T>(socket: RawFd, name: c_int) -> Option<T> {
    let mut length = size_of::<T>().try_into().ok()?;
    // SAFETY: as the caller promises. The kernel writes at most `length` bytes.
    unsafe {
        let mut value: T = mem::zeroed();
        let into = (&raw mut value).cast();
        (libc::getsockopt(socket, libc::SOL_SOCKET, name, into, &mut length) == 0).then_some(value)
    }
}

/// Whether the process at the other end is this user's.
pub fn is_own_user(stream: &UnixStream) -> bool {
    // SAFETY: the option is this struct of integers.
    let peer = unsafe { option::<libc::ucred>(stream.as_raw_fd(), libc::SO_PEERCRED) };
    peer.is_some_and(|peer| peer.uid == user())
}

fn tcp_sockets() -> impl Iterator<Item = RawFd> {
    let all = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let descriptors = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    // SAFETY: the option is an int.
    descriptors.filter(|&it| unsafe { option(it, libc::SO_PROTOCOL) } == Some(libc::IPPROTO_TCP))
}

/// The sockets on which this process listens for TCP connections.
pub fn tcp_listeners() -> BTreeSet<RawFd> {
    // SAFETY: the option is an int.
    tcp_sockets()
        .filter(|&it| unsafe { option::<c_int>(it, libc::SO_ACCEPTCONN) } == Some(1))
        .collect()
}

/// The bytes that this process has written to TCP connections, and that have not arrived yet.
pub fn bytes_under_way() -> u64 {
    let queued = |socket: RawFd| {
        let mut bytes: c_int = 0;
        // SAFETY: this request writes an int, and changes nothing.
        unsafe { libc::ioctl(socket, libc::TIOCOUTQ, &mut bytes) };
        u64::from(bytes.unsigned_abs())
    };
    tcp_sockets().map(queued).sum()
}
