//! Sockets, and what the kernel knows of this process's connections.

use std::{
    collections::BTreeSet,
    ffi::c_int,
    fs,
    io::{self, Read, Write},
    mem,
    net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream, ToSocketAddrs},
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd},
        linux::net::SocketAddrExt,
        unix::{
            fs::FileTypeExt,
            net::{SocketAddr, UnixStream},
        },
    },
    time::Duration,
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

/// Listens on all interfaces.
pub fn listen_on_any_port() -> io::Result<TcpListener> {
    TcpListener::bind((Ipv6Addr::UNSPECIFIED, 0))
        .or_else(|_| TcpListener::bind((Ipv4Addr::UNSPECIFIED, 0)))
}

/// Gives each address of the host so much time.
pub fn connect(host: &str, port: u16, time: Duration) -> io::Result<TcpStream> {
    let stream =
        (host, port).to_socket_addrs()?.find_map(|it| TcpStream::connect_timeout(&it, time).ok());
    stream.ok_or_else(|| io::ErrorKind::HostUnreachable.into())
}

/// A duplicate of a descriptor that the process was started with, if that is a socket.
pub fn inherited(number: RawFd) -> Option<UnixStream> {
    let file = super::process::descriptor(number).try_clone().ok()?;
    file.metadata().ok()?.file_type().is_socket().then(|| OwnedFd::from(file).into())
}

/// Makes such a descriptor lead to another socket.
pub fn replace(number: RawFd, socket: impl AsFd) {
    // SAFETY: both descriptors are open, and stay so.
    unsafe { libc::dup2(socket.as_fd().as_raw_fd(), number) };
}

/// Waits until any of some sockets has something to read or has ended, and tells which.
fn poll<const N: usize>(
    sockets: [BorrowedFd<'_>; N],
    time: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut all =
        sockets.map(|it| libc::pollfd { fd: it.as_raw_fd(), events: libc::POLLIN, revents: 0 });
    let milliseconds = time.and_then(|it| it.as_millis().try_into().ok()).unwrap_or(-1);
    // SAFETY: the array is as long as is said.
    while unsafe { libc::poll(all.as_mut_ptr(), N as libc::nfds_t, milliseconds) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(all.map(|it| it.revents != 0))
}

pub fn is_readable_within(socket: impl AsFd, time: Duration) -> bool {
    poll([socket.as_fd()], Some(time)).is_ok_and(|[is_readable]| is_readable)
}

/// Writes to each of two sockets what comes from the other, until one ends.
pub fn relay(mut sockets: [&UnixStream; 2]) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let from = usize::from(!poll(sockets.map(AsFd::as_fd), None)?[0]);
        match sockets[from].read(&mut buffer)? {
            0 => return Ok(()),
            length => sockets[1 - from].write_all(&buffer[..length])?,
        }
    }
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
