//! Starting other processes, and connecting to them.

use std::{
    env,
    ffi::{CString, c_char},
    iter,
    os::unix::fs::PermissionsExt,
    path::Path,
    ptr,
    sync::Mutex,
};

use crate::{
    Rank, Result,
    communicator::{Comm, Origin},
    handle::{self, Handle, Object},
    info::Info,
    job,
    library::{self, Quirk},
    singleton,
    sys::{self, lock},
};

/// A program to start.
pub struct Command {
    /// The executable, and then its arguments.
    pub words: Vec<String>,
    /// How many processes run it.
    pub processes: i32,
    /// Keys and values in turn.
    pub info: Vec<String>,
}

impl Command {
    /// Launchers end the whole job when they cannot start a program, so look for it first, unless
    /// hints say that it may be elsewhere.
    fn ensure_found(&self) -> Result<()> {
        const PLACING: [&str; 7] =
            ["host", "hostfile", "add-host", "add-hostfile", "path", "wdir", "file"];
        let program = &self.words[0];
        let runs = |file: &Path| {
            file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
        };
        let path = env::var_os("PATH").filter(|_| !program.contains('/')).unwrap_or_default();
        let found = self.info.iter().step_by(2).any(|key| PLACING.contains(&&**key))
            || runs(Path::new(program))
            || env::split_paths(&path).any(|folder| runs(&folder.join(program)));
        ensure!(found, Spawn, "\"{program}\" is no executable, here or on the PATH");
        Ok(())
    }
}

/// Commands in the library's form.
#[derive(Default)]
struct Launch {
    words: Vec<Vec<CString>>,
    processes: Vec<i32>,
    infos: Vec<Info>,
}

impl Launch {
    fn check(commands: &[Command], room: Option<i32>) -> Result<Self> {
        ensure!(
            !singleton::lacks_launcher(),
            Spawn,
            "spawning needs a launcher: start this program with -Dmpi4j.ranks=1, or with mpi4j run"
        );
        ensure!(!commands.is_empty(), Arg, "there is no command");
        let mut launch = Self::default();
        for command @ Command { words, processes, info } in commands {
            ensure!(*processes > 0, Arg, "maxprocs is not positive: {processes}");
            command.ensure_found()?;
            launch.words.push(words.iter().map(|word| text(word)).collect::<Result<_>>()?);
            launch.processes.push(*processes);
            launch.infos.push(Info::new(info)?);
        }
        let total: i64 = launch.processes.iter().copied().map(i64::from).sum();
        let room = room.unwrap_or(i32::MAX);
        ensure!(total <= room.into(), Arg, "errcodes has {room} slots for {total} processes");
        Ok(launch)
    }
}

fn text(string: &str) -> Result<CString> {
    Ok(CString::new(string)?)
}

/// The bytes for a port's name. MPICH opens none under [`Quirk::HasLongPortNames`] unless the hint
/// `port_name_size` grants more. Other libraries ignore that hint.
fn port_room() -> i32 {
    if library::has(Quirk::HasLongPortNames) { 4096 } else { sys::MAX_PORT_NAME }
}

/// Libraries copy a port's name into room of a fixed size.
fn port_text(port: &str) -> Result<CString> {
    port_within(port, port_room())
}

fn port_within(port: &str, room: i32) -> Result<CString> {
    let longest = usize::try_from(room)? - 1;
    ensure!((1..=longest).contains(&port.len()), Port, "a port's name has 1 to {longest} bytes");
    text(port)
}

fn port_from(call: impl FnOnce(*mut c_char) -> Result<()>) -> Result<String> {
    let mut port = vec![0_u8; usize::try_from(port_room())? + 1];
    call(port.as_mut_ptr().cast()).map(|()| sys::text(&port))
}

impl Comm {
    /// Checks the arguments that only the root has. If it refuses them, the others fail too.
    fn at_root<T>(&self, root: Rank, check: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.ensure_intra()?;
        let last = self.size() - 1;
        ensure!((0..=last).contains(&root), Root, "root {root} is outside the ranks 0 to {last}");
        let checked = (self.rank() == root).then(check).transpose();
        let mut refused = [i64::from(checked.is_err())];
        if self.is_ours() {
            self.announce(&mut refused, root)?;
        }
        let checked = checked?;
        ensure!(refused == [0], Arg, "root {root} refused its arguments");
        job::expect_outsiders();
        Ok(checked)
    }

    /// `MPI_Comm_spawn_multiple`. `commands` is asked only at the root, which may have `room` for
    /// only so many error codes.
    pub fn spawn(
        &self,
        root: Rank,
        commands: impl FnOnce() -> Result<Vec<Command>>,
        room: Option<i32>,
    ) -> Result<Option<Self>> {
        let launch = self.at_root(root, || Launch::check(&commands()?, room))?.unwrap_or_default();
        let pointer = |word: &CString| word.as_ptr().cast_mut();
        let mut programs: Vec<_> = launch.words.iter().map(|words| pointer(&words[0])).collect();
        let mut arguments: Vec<Vec<_>> = (launch.words.iter())
            .map(|words| {
                words[1..].iter().map(pointer).chain(iter::once(ptr::null_mut())).collect()
            })
            .collect();
        let mut lists: Vec<_> = arguments.iter_mut().map(Vec::as_mut_ptr).collect();
        let infos: Vec<_> = launch.infos.iter().map(Info::raw).collect();
        let (count, mut children) = (i32::try_from(programs.len())?, sys::COMM_NULL);
        call!(MPI_Comm_spawn_multiple(
            count,
            programs.as_mut_ptr(),
            lists.as_mut_ptr(),
            launch.processes.as_ptr(),
            infos.as_ptr(),
            root,
            self.raw(),
            &mut children,
            sys::ERRCODES_IGNORE,
        ))?;
        Self::adopt(Origin::Outside(self), Ok(children))
    }

    /// Checks the port, which only the root needs.
    fn port_at_root(&self, port: &str, root: Rank) -> Result<CString> {
        let check = || {
            // The names of Open MPI's ports are a process, a colon and a tag.
            let may_be_port = port.contains(':') || !library::has(Quirk::WaitsOnAnyPort);
            ensure!(may_be_port, Port, "the port's name is not one from openPort");
            port_text(port)
        };
        Ok(self.at_root(root, check)?.unwrap_or_default())
    }

    /// `MPI_Comm_accept`.
    pub fn accept(&self, port: &str, info: &Info, root: Rank) -> Result<Option<Self>> {
        let port = self.port_at_root(port, root)?;
        Self::adopt(
            Origin::Outside(self),
            query!(MPI_Comm_accept(port.as_ptr(), info.raw(), root, self.raw())),
        )
    }

    /// `MPI_Comm_connect`.
    pub fn connect(&self, port: &str, info: &Info, root: Rank) -> Result<Option<Self>> {
        let port = self.port_at_root(port, root)?;
        Self::adopt(
            Origin::Outside(self),
            query!(MPI_Comm_connect(port.as_ptr(), info.raw(), root, self.raw())),
        )
    }
}

/// `MPI_Comm_get_parent`: the same handle each time, until it is freed or disconnected.
pub fn parent() -> Result<Handle> {
    static PARENT: Mutex<Option<Handle>> = Mutex::new(None);
    let mut known = lock(&PARENT);
    if known.is_none() {
        let parent =
            Comm::adopt(Origin::Outside(&Comm::predefined()[0]), query!(MPI_Comm_get_parent()))?;
        *known = Some(parent.map_or(handle::NULL, Comm::register));
    }
    Ok(known.filter(|&parent| Comm::find(parent).is_ok()).unwrap_or(handle::NULL))
}

/// `MPI_Open_port`.
pub fn open_port(info: &Info) -> Result<String> {
    let (info, room) = (info.or_empty()?, text(&port_room().to_string())?);
    call!(MPI_Info_set(info.raw(), c"port_name_size".as_ptr(), room.as_ptr()))?;
    port_from(|port| call!(MPI_Open_port(info.raw(), port)))
}

/// `MPI_Close_port`.
pub fn close_port(port: &str) -> Result<()> {
    let port = port_text(port)?;
    call!(MPI_Close_port(port.as_ptr()))
}

/// `MPI_Publish_name`, or `MPI_Unpublish_name`.
pub fn publish(service: &str, info: &Info, port: &str, publishes: bool) -> Result<()> {
    let (name, port) = (text(service)?, port_within(port, sys::MAX_PORT_NAME)?);
    match publishes {
        true => call!(MPI_Publish_name(name.as_ptr(), info.raw(), port.as_ptr())),
        false => call!(MPI_Unpublish_name(name.as_ptr(), info.raw(), port.as_ptr())),
    }
    .map_err(|error| error.about(service))
}

/// `MPI_Lookup_name`.
pub fn lookup(service: &str, info: &Info) -> Result<String> {
    let name = text(service)?;
    port_from(|port| call!(MPI_Lookup_name(name.as_ptr(), info.raw(), port)))
        .map_err(|error| error.about(service))
}
