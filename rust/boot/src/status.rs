//! The client of a rank's status socket. Java cannot reach an abstract Unix socket by itself.

use std::{
    ffi::c_char,
    io::{self, Read, Write},
    mem,
    os::{
        fd::{AsRawFd, FromRawFd},
        unix::net::UnixStream,
    },
    time::{Duration, Instant},
};

/// A rank answers within 3 s, unless it is stopped.
const PATIENCE: Duration = Duration::from_secs(5);

/// Room for the lines of some thousands of threads.
const MOST_BYTES: usize = 1 << 20;

const QUESTION: &[u8] = b"s";

/// Returns the process that listens under a name, and the whole lines that it answers in time.
/// Returns nothing unless that process is this user's.
pub fn ask(name: &str) -> Option<(libc::pid_t, String)> {
    let mut stream = connect(name).ok()?;
    let peer = credentials(&stream).ok()?;
    // SAFETY: the call has no arguments, and cannot fail.
    if peer.uid != unsafe { libc::geteuid() } {
        return None;
    }
    let mut answer = Vec::new();
    // What has arrived before a failure still counts.
    drop(converse(&mut stream, &mut answer));
    answer.truncate(answer.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
    Some((peer.pid, String::from_utf8_lossy(&answer).into_owned()))
}

fn converse(stream: &mut UnixStream, answer: &mut Vec<u8>) -> io::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    stream.write_all(QUESTION)?;
    stream.set_nonblocking(false)?;
    let mut piece = [0; 4096];
    while answer.len() < MOST_BYTES {
        // This fails for a time of zero, and so at the deadline.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut piece) {
            Ok(0) => return Ok(()),
            Ok(count) => answer.extend_from_slice(&piece[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The standard library's `connect` would wait for good on a stopped rank whose backlog is full.
fn connect(name: &str) -> io::Result<UnixStream> {
    let family = libc::AF_UNIX.try_into().map_err(io::Error::other)?;
    let mut address = libc::sockaddr_un { sun_family: family, sun_path: [0; 108] };
    // The zero in front makes the name abstract.
    let room = address.sun_path.get_mut(1..=name.len()).ok_or(io::ErrorKind::InvalidInput)?;
    room.iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = c_char::from_ne_bytes([byte]));
    let length = mem::offset_of!(libc::sockaddr_un, sun_path) + 1 + name.len();
    let length = length.try_into().map_err(io::Error::other)?;

    let kind = libc::SOCK_STREAM | libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;
    // SAFETY: nothing else owns the new descriptor, and the address is at least `length` long.
    unsafe {
        let stream = UnixStream::from_raw_fd(checked(libc::socket(libc::AF_UNIX, kind, 0))?);
        checked(libc::connect(stream.as_raw_fd(), (&raw const address).cast(), length))?;
        Ok(stream)
    }
}

fn credentials(stream: &UnixStream) -> io::Result<libc::ucred> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut length = size_of_val(&peer).try_into().map_err(io::Error::other)?;
    let (socket, into) = (stream.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: the option is a `ucred`, and `length` is the room for it.
    checked(unsafe {
        libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, into, &mut length)
    })?;
    Ok(peer)
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
