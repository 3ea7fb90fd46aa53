//! How ranks end each other under a launcher that lets a job go on when one has failed, as `srun` does.
//!
//! Neighbours in the [`tree`] hold a connection that is silent until one of them ends. One that fails
//! sends its status, which spreads to all, so that the launcher kills nobody and returns that status.
//! If one is killed, the kernel closes its connections.

use std::{
    fs::File,
    io::{self, Read, Write},
    net::TcpListener,
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::{UnixListener, UnixStream},
    },
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    Rank, Result, library, os, settings, sys,
    tree::{self, Neighbors},
};

/// How long a neighbour gets to connect, and to answer a status with its own.
const CONNECTING: Duration = Duration::from_secs(1);
const ANSWERING: Duration = Duration::from_millis(1500);

/// The first of the two bytes that a line ever carries. The second is the status.
const FAILED: u8 = b'f';
const FINALIZED: u8 = b'z';

/// Has room for a host's name and port, and for [`os::socket::neighborhood`].
const LONGEST_TEXT: usize = 512;

/// The random bytes by which a rank knows that a connection is its parent's.
type Token = [u8; 16];

/// How a neighbour has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// With a status for the whole job.
    Failed(i32),
    Finalized,
    /// Without a word.
    Vanished(Rank),
}

struct Line {
    rank: Rank,
    socket: File,
    end: OnceLock<End>,
}

struct Lines {
    lines: Vec<Line>,
    /// Whether there is one to each neighbour.
    are_all: bool,
}

static LINES: OnceLock<Lines> = OnceLock::new();
static HAS_SPOKEN: AtomicBool = AtomicBool::new(false);

/// Connects the neighbours, who must call this too. `follow` hears of a neighbour's end, on a thread of
/// its own, unless this rank has told of its own by then.
pub fn establish(neighbors: &Neighbors, follow: fn(End)) -> Result<()> {
    let here = os::socket::neighborhood();
    neighbors.children.iter().try_for_each(|&child| tree::send(child, here.as_bytes()))?;
    let mut listener = None;
    if let Some(parent) = neighbors.parent {
        let is_near = sys::text(&tree::receive::<LONGEST_TEXT>(parent)?) == here;
        listener = (is_near || settings::listens()?).then(|| Listener::open(is_near)).flatten();
        tree::send(parent, listener.as_ref().map_or(&[], |it| &it.invitation))?;
    }
    let mut sockets = Vec::new();
    for &child in &neighbors.children {
        let socket = connect(&tree::receive::<LONGEST_TEXT>(child)?);
        tree::send(child, &[socket.is_some().into()])?;
        sockets.push((child, socket));
    }
    if let Some(parent) = neighbors.parent {
        let has_connected = tree::receive::<1>(parent)? != [0];
        let socket = listener.filter(|_| has_connected).and_then(|it| it.accept());
        tree::send(parent, &[socket.is_some().into()])?;
        sockets.push((parent, socket));
    }
    for (child, socket) in &mut sockets[..neighbors.children.len()] {
        let has_accepted = tree::receive::<1>(*child)? != [0];
        socket.take_if(|_| !has_accepted);
    }
    let are_all = neighbors.are_all && sockets.iter().all(|(_, socket)| socket.is_some());
    let made = sockets.into_iter().filter_map(|(rank, socket)| Some((rank, socket?)));
    let lines = made.map(|(rank, socket)| Line { rank, socket, end: OnceLock::new() }).collect();
    for line in &LINES.get_or_init(|| Lines { lines, are_all }).lines {
        let thread = thread::Builder::new().name("mpi4j-lifeline".into());
        if let Err(error) = thread.spawn(move || line.listen(follow)) {
            log::warn!("the end of rank {} may go unnoticed: {error}", line.rank);
        }
    }
    Ok(())
}

impl Line {
    fn listen(&self, follow: fn(End)) {
        let mut word = [0; 2];
        let end = match (&self.socket).read_exact(&mut word).map(|()| word) {
            Ok([FAILED, status]) => End::Failed(status.into()),
            Ok(_) => End::Finalized,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => End::Vanished(self.rank),
            // A firewall may reset a connection that has long been idle.
            Err(_) => return,
        };
        self.end.get_or_init(|| end);
        if !HAS_SPOKEN.load(SeqCst) {
            follow(end);
        }
    }
}

fn say(word: [u8; 2]) {
    if !HAS_SPOKEN.swap(true, SeqCst) {
        for line in LINES.get().iter().flat_map(|it| &it.lines) {
            // One who has ended needs no word.
            drop((&line.socket).write_all(&word));
        }
    }
}

/// From now on this process may end without ending the job.
pub fn release() {
    say([FINALIZED, 0]);
}

/// Tells the neighbours to end the job, and returns whether all have taken that on. If that is so for
/// each rank that hears of it, all ranks end.
pub fn pull(status: i32) -> bool {
    let Some(Lines { lines, are_all }) = LINES.get() else { return false };
    say([FAILED, status.to_le_bytes()[0]]);
    let deadline = Instant::now() + ANSWERING;
    while lines.iter().any(|line| line.end.get().is_none()) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
    // One who has vanished may have been the only way to others.
    *are_all && lines.iter().all(|it| matches!(it.end.get(), Some(End::Failed(_) | End::Finalized)))
}

enum Socket {
    Near(UnixListener),
    Far(TcpListener),
}

/// Waits for a rank's parent, and is closed before Init returns.
struct Listener {
    socket: Socket,
    token: Token,
    /// The token, then the name of a local socket or a host and a port.
    invitation: Vec<u8>,
}

impl Listener {
    fn open(is_near: bool) -> Option<Self> {
        let mut token = Token::default();
        getrandom::fill(&mut token).ok()?;
        let (socket, place) = if is_near {
            let name = format!("mpi4j-lifeline/{}", getrandom::u64().ok()?);
            (Socket::Near(UnixListener::bind_addr(&os::socket::address(&name).ok()?).ok()?), name)
        } else {
            let socket = os::socket::listen_on_any_port().ok()?;
            let (host, port) = (library::processor_name().ok()?, socket.local_addr().ok()?.port());
            (Socket::Far(socket), format!("{host}:{port}"))
        };
        Some(Self { socket, token, invitation: [&token, place.as_bytes()].concat() })
    }

    /// The parent has connected, so its connection waits here, perhaps behind those of strangers.
    fn accept(&self) -> Option<File> {
        let listener = match &self.socket {
            Socket::Near(it) => it.as_fd(),
            Socket::Far(it) => it.as_fd(),
        };
        let deadline = Instant::now() + 3 * CONNECTING;
        while Instant::now() < deadline && os::socket::is_readable_within(listener, CONNECTING) {
            let socket = File::from(match &self.socket {
                Socket::Near(it) => OwnedFd::from(it.accept().ok()?.0),
                Socket::Far(it) => OwnedFd::from(it.accept().ok()?.0),
            });
            let mut token = Token::default();
            if os::socket::is_readable_within(&socket, CONNECTING)
                && (&socket).read(&mut token).is_ok()
                && token == self.token
            {
                return Some(socket);
            }
        }
        None
    }
}

fn connect(invitation: &[u8]) -> Option<File> {
    let (token, place) = invitation.split_at(size_of::<Token>());
    let place = Some(sys::text(place)).filter(|it| !it.is_empty())?;
    let mut socket = File::from(match place.rsplit_once(':') {
        Some((host, port)) => {
            OwnedFd::from(os::socket::connect(host, port.parse().ok()?, CONNECTING).ok()?)
        }
        None => OwnedFd::from(UnixStream::connect_addr(&os::socket::address(&place).ok()?).ok()?),
    });
    socket.write_all(token).ok().map(|()| socket)
}
