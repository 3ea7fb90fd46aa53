//! The launcher's key-value store, in versions 1 and 2 of PMI. This uses the library's own connection,
//! at moments when the library does not.

use std::{
    env,
    io::{Read, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    sync::{Arc, OnceLock},
    thread::{self, JoinHandle},
};

use crate::os;

/// Version 2 starts each message with its length, in so many characters.
const LENGTH_DIGITS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    One,
    Two,
}

fn descriptor() -> Option<i32> {
    env::var("PMI_FD").ok()?.parse().ok()
}

fn read_line(mut from: impl Read) -> Option<String> {
    let (mut line, mut byte) = (String::new(), [0]);
    while from.read_exact(&mut byte).ok().map(|()| byte[0])? != b'\n' {
        line.push(byte[0].into());
    }
    Some(line)
}

fn field(message: &str, name: &str) -> Option<String> {
    let mut pairs = message.split([' ', ';']);
    pairs.find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

impl Version {
    fn send(self, mut to: impl Write, command: &str) -> Option<()> {
        let message = match self {
            Self::One => format!("cmd={command}\n"),
            Self::Two => {
                let body = format!("cmd={};", command.replace(' ', ";"));
                format!("{:<LENGTH_DIGITS$}{body}", body.len())
            }
        };
        to.write_all(message.as_bytes()).ok()
    }

    /// Sends a command, and returns a field of the answer.
    fn ask(self, mut launcher: impl Read + Write, command: &str, name: &str) -> Option<String> {
        self.send(&mut launcher, command)?;
        if self == Self::One {
            return field(&read_line(launcher)?, name);
        }
        let mut length = [0; LENGTH_DIGITS];
        launcher.read_exact(&mut length).ok()?;
        let mut answer = vec![0; String::from_utf8_lossy(&length).trim().parse().ok()?];
        launcher.read_exact(&mut answer).ok()?;
        field(&String::from_utf8_lossy(&answer), name)
    }
}

/// Sends a command in version 1, and returns a field of the answer.
pub fn ask(command: &str, name: &str) -> Option<String> {
    Version::One.ask(&*os::process::descriptor(descriptor()?), command, name)
}

/// The connection to Slurm.
pub struct Store {
    launcher: UnixStream,
    name: String,
    /// The library chooses it.
    version: OnceLock<Version>,
}

impl Store {
    fn put(&self, key: &str) -> Option<()> {
        let version = *self.version.get()?;
        let command = match version {
            Version::One => format!("put kvsname={} key={key} value=1", self.name),
            Version::Two => format!("kvs-put key={key} value=1"),
        };
        version.ask(&self.launcher, &command, "rc").map(drop)
    }

    /// Call after `MPI_Init`, once the [`Relay`] has been dropped.
    pub fn has(&self, key: &str) -> bool {
        let value = self.version.get().and_then(|&version| {
            let command = match version {
                Version::One => format!("get kvsname={} key={key}", self.name),
                Version::Two => format!("kvs-get jobid={} srcid=-1 key={key}", self.name),
            };
            version.ask(&self.launcher, &command, "value")
        });
        value.is_some()
    }

    /// Has the launcher kill all ranks.
    pub fn abort(&self) {
        match self.version.get() {
            Some(Version::One) => Version::One.send(&self.launcher, "abort exitcode=1"),
            Some(Version::Two) => Version::Two.send(&self.launcher, "abort isworld=TRUE"),
            None => None,
        };
    }

    /// Passes on the library's greeting, puts the key, and only then passes on the answer.
    fn greet(&self, mut library: &UnixStream, key: &str) -> Option<()> {
        let greeting = read_line(library)?;
        (&self.launcher).write_all(format!("{greeting}\n").as_bytes()).ok()?;
        let answer = read_line(&self.launcher)?;
        if field(&answer, "rc").is_some_and(|code| code == "0") {
            let is_two = field(&answer, "pmi_version").is_some_and(|it| it == "2");
            self.version.get_or_init(|| if is_two { Version::Two } else { Version::One });
            self.put(key)?;
        }
        library.write_all(format!("{answer}\n").as_bytes()).ok()
    }
}

/// Stands between the library and Slurm during `MPI_Init`, to put a key before the ranks exchange theirs.
/// Slurm takes no command before a greeting and no second greeting, so we cannot go first.
pub struct Relay {
    store: Arc<Store>,
    descriptor: i32,
    library: Arc<UnixStream>,
    thread: Option<JoinHandle<()>>,
}

impl Relay {
    /// Call before `MPI_Init`.
    pub fn start(name: String, key: String) -> Option<Self> {
        let descriptor = descriptor()?;
        let launcher = os::socket::inherited(descriptor)?;
        let store = Arc::new(Store { launcher, name, version: OnceLock::new() });
        let (library, stand_in) = UnixStream::pair().ok()?;
        let library = Arc::new(library);
        let (own_store, own_library) = (Arc::clone(&store), Arc::clone(&library));
        let relay = move || {
            if own_store.greet(&own_library, &key).is_some() {
                drop(os::socket::relay([&own_library, &own_store.launcher]));
            }
            drop(own_library.shutdown(Shutdown::Both));
        };
        let thread = thread::Builder::new().name("mpi4j-pmi".into()).spawn(relay).ok()?;
        os::socket::replace(descriptor, stand_in);
        Some(Self { store, descriptor, library, thread: Some(thread) })
    }

    pub fn store(&self) -> Arc<Store> {
        Arc::clone(&self.store)
    }
}

impl Drop for Relay {
    /// Gives the library its connection back.
    fn drop(&mut self) {
        os::socket::replace(self.descriptor, &self.store.launcher);
        drop(self.library.shutdown(Shutdown::Both));
        drop(self.thread.take().map(JoinHandle::join));
    }
}
