//! How ranks reach each other without MPI, in which they may all be stuck.
//!
//! Each rank listens on a local socket that is named after its user, its job and its rank, and admits
//! only that user. A rank that rank 0 cannot reach in this way listens on a TCP port too. All ranks
//! learn the job's name and secret from rank 0 at Init. In a mixed job they cannot, so there the name
//! is the launcher's, and no rank listens on the network.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::net::{UnixListener, UnixStream},
    process,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use siphasher::sip128::SipHasher24;

use super::{
    snapshot::{Question, Snapshot},
    wire::{self, Secret},
};
use crate::{
    Error, Rank, Result, check,
    communicator::{Comm, HIDDEN},
    error::Class,
    handle::Object,
    job, library, os, settings, sys,
};

/// How long a peer gets to connect or to say what it wants, and a rank to answer.
const ASKING_TAKES: Duration = Duration::from_secs(1);
const ANSWERING_TAKES: Duration = Duration::from_secs(4);

/// Each listener turns away those who come while so many are being served.
const MOST_PEERS: usize = 32;

/// How many ranks are asked at once.
pub const ASKERS: usize = 32;

/// The first byte on a local socket.
const STATUS: u8 = b's';
const QUESTION: u8 = b'q';

/// What a rank does for those who reach it.
pub struct Service {
    pub answer: fn(Question) -> Snapshot,
    pub status: fn() -> String,
}

pub struct Link {
    job: String,
    service: Service,
    secret: Secret,
    /// On rank 0: the host and the port of each rank that listens on the network.
    ports: BTreeMap<Rank, (String, u16)>,
}

/// What rank 0 tells all ranks.
#[derive(Clone, Copy)]
#[repr(C)]
struct Welcome {
    name: [u8; 8],
    secret: Secret,
    /// A hash of what the ranks share that reach its local socket.
    neighborhood: [u8; 16],
    checks: u8,
}

/// A port, or zero, and a host's name.
type Address = [u8; 258];

fn digest(text: &str) -> [u8; 16] {
    SipHasher24::new().hash(text.as_bytes()).as_bytes()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Link {
    /// Collective. Returns the listener for the network too, if this rank has one.
    pub fn establish(service: Service) -> Result<(Self, Option<TcpListener>)> {
        let Some(hidden) = Comm::find_predefined(HIDDEN) else {
            let name = job::name().map_or_else(|| process::id().to_string(), str::to_owned);
            return Ok((
                Self {
                    job: hex(&digest(&name)[..8]),
                    service,
                    secret: [0; 16],
                    ports: BTreeMap::new(),
                },
                None,
            ));
        };
        let unlucky =
            |error: io::Error| Error::new(Class::Other, format_args!("no random numbers: {error}"));
        let own = Welcome {
            name: wire::random().map_err(unlucky)?,
            secret: wire::random().map_err(unlucky)?,
            neighborhood: digest(&os::socket::neighborhood()),
            checks: check::is_on().into(),
        };
        let (mut first, comm) = (own, hidden.raw());
        call!(MPI_Bcast(
            (&raw mut first).cast(),
            size_of::<Welcome>().try_into()?,
            sys::BYTE,
            0,
            comm
        ))?;
        ensure!(
            first.checks == own.checks,
            Arg,
            "-Dmpi4j.check is true on only one of this rank and rank 0"
        );

        let listens = first.neighborhood != own.neighborhood && settings::listens()?;
        let listener = listens.then(|| os::socket::listen_on_any_port().ok()).flatten();
        let mut address: Address = [0; size_of::<Address>()];
        if let Some(bound) = listener.as_ref().and_then(|it| it.local_addr().ok()) {
            let bytes = bound
                .port()
                .to_le_bytes()
                .into_iter()
                .chain(library::processor_name()?.into_bytes());
            address
                .iter_mut()
                .zip(bytes.take(size_of::<Address>() - 1))
                .for_each(|(place, byte)| *place = byte);
        }
        let mut all = vec![address; if job::rank() == 0 { job::size().try_into()? } else { 0 }];
        let (from, into, size) =
            (address.as_ptr().cast(), all.as_mut_ptr().cast(), address.len().try_into()?);
        call!(MPI_Gather(from, size, sys::BYTE, into, size, sys::BYTE, 0, comm))?;
        let parsed = all.iter().map(|it| (sys::text(&it[2..]), u16::from_le_bytes([it[0], it[1]])));
        let ports = (0..).zip(parsed).filter(|(_, (_, port))| *port != 0).collect();
        Ok((Self { job: hex(&first.name), service, secret: first.secret, ports }, listener))
    }

    fn local_address(&self, rank: Rank) -> io::Result<std::os::unix::net::SocketAddr> {
        os::socket::address(&format!("mpi4j/{}/{}/{rank}", os::socket::user(), self.job))
    }

    fn connect_locally(&self, rank: Rank) -> io::Result<UnixStream> {
        let stream = UnixStream::connect_addr(&self.local_address(rank)?)?;
        if os::socket::is_own_user(&stream) {
            Ok(stream)
        } else {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }

    /// Whether a rank listens on this host.
    pub fn is_near(&self, rank: Rank) -> bool {
        self.connect_locally(rank).is_ok()
    }

    /// The answers of those of some ranks that give one. They come by rank.
    pub fn ask_all(&self, ranks: &[Rank], question: &Question) -> Vec<Snapshot> {
        // This rank would take the questions to the others for data under way.
        let own = ranks.contains(&job::rank()).then(|| (self.service.answer)(question.clone()));
        let ask = |ranks: &[Rank]| -> Vec<_> {
            let others = ranks.iter().filter(|&&rank| rank != job::rank());
            others.filter_map(|&rank| self.ask(rank, question).ok()).collect()
        };
        let mut all: Vec<_> = thread::scope(|scope| {
            let start = |ranks| {
                thread::Builder::new()
                    .name("mpi4j-ask".into())
                    .spawn_scoped(scope, move || ask(ranks))
            };
            let askers: Vec<_> =
                ranks.chunks(ranks.len().div_ceil(ASKERS).max(1)).map(start).collect();
            askers
                .into_iter()
                .flat_map(|asker| asker.ok()?.join().ok())
                .flatten()
                .chain(own)
                .collect()
        });
        all.sort_by_key(|snapshot| snapshot.rank);
        all
    }

    fn ask(&self, rank: Rank, question: &Question) -> io::Result<Snapshot> {
        let Some((host, port)) = self.ports.get(&rank) else {
            let mut stream = Timed::new(self.connect_locally(rank)?, ANSWERING_TAKES);
            stream.write_all(&[QUESTION])?;
            return wire::ask(&mut stream, &self.secret, rank, question);
        };
        let mut stream =
            Timed::new(os::socket::connect(host, *port, ASKING_TAKES)?, ANSWERING_TAKES);
        wire::ask(&mut stream, &self.secret, rank, question)
    }

    /// Starts the threads that listen.
    pub fn serve(&'static self, network: Option<TcpListener>) -> io::Result<()> {
        if let Some(network) = network {
            listen(move || network.accept().map(|it| it.0), move |it| self.answer(it))?;
        }
        let local = UnixListener::bind_addr(&self.local_address(job::rank())?)?;
        let accept = move || local.accept().map(|it| it.0);
        listen(accept, move |mut stream: Timed<UnixStream>| {
            let mut kind = [0];
            if os::socket::is_own_user(&stream.socket) {
                stream.read_exact(&mut kind)?;
            }
            match kind {
                [QUESTION] => self.answer(stream),
                [STATUS] => Timed::new(stream.socket, ANSWERING_TAKES)
                    .write_all((self.service.status)().as_bytes()),
                _ => Ok(()),
            }
        })
    }

    fn answer<S: Socket>(&self, mut stream: Timed<S>) -> io::Result<()> {
        wire::answer(&mut stream, &self.secret, job::rank(), |stream, question| {
            stream.deadline = Instant::now() + ANSWERING_TAKES;
            (self.service.answer)(question)
        })
    }
}

/// Serves each peer on a thread of its own, so that a silent one holds up no other.
fn listen<S: Socket>(
    accept: impl Fn() -> io::Result<S> + Send + 'static,
    serve: impl Fn(Timed<S>) -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<()> {
    let run = move || {
        let (peers, serve) = (&AtomicUsize::new(0), &serve);
        thread::scope(|scope| {
            loop {
                let Ok(socket) = accept() else {
                    // The process may have run out of descriptors.
                    thread::sleep(ASKING_TAKES);
                    continue;
                };
                let work = move || {
                    // One who has gone away, or has no right to ask, needs no answer.
                    drop(serve(Timed::new(socket, ASKING_TAKES)));
                    peers.fetch_sub(1, Relaxed);
                };
                let builder = thread::Builder::new().name("mpi4j-answer".into());
                if peers.fetch_add(1, Relaxed) >= MOST_PEERS
                    || builder.spawn_scoped(scope, work).is_err()
                {
                    peers.fetch_sub(1, Relaxed);
                }
            }
        })
    };
    thread::Builder::new()
        .name("mpi4j-listener".into())
        .spawn(run)
        .map(drop::<thread::JoinHandle<()>>)
}

trait Socket: Read + Write + Send + 'static {
    fn set_timeouts(&self, timeout: Option<Duration>) -> io::Result<()>;
}

macro_rules! sockets {
    ($($type:ty),*) => {$(
        impl Socket for $type {
            fn set_timeouts(&self, timeout: Option<Duration>) -> io::Result<()> {
                self.set_read_timeout(timeout).and_then(|()| self.set_write_timeout(timeout))
            }
        }
    )*};
}

sockets!(UnixStream, TcpStream);

/// A connection with a deadline, which a peer cannot put off by sending a byte now and then.
struct Timed<S> {
    socket: S,
    deadline: Instant,
}

impl<S: Socket> Timed<S> {
    fn new(socket: S, time: Duration) -> Self {
        Self { socket, deadline: Instant::now() + time }
    }

    fn within_deadline(&mut self) -> io::Result<&mut S> {
        // A time of zero is refused.
        self.socket.set_timeouts(Some(self.deadline.saturating_duration_since(Instant::now())))?;
        Ok(&mut self.socket)
    }
}

impl<S: Socket> Read for Timed<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.within_deadline()?.read(buffer)
    }
}

impl<S: Socket> Write for Timed<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.within_deadline()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.flush()
    }
}
