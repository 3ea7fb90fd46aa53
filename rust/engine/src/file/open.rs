//! Opening a file. Libraries hang if some ranks cannot open it, and name the files that hold the shared
//! position after each rank's own spelling. So the ranks first make sure that they all can open one
//! and the same file, and then give the library the first rank's name for it.

use std::{
    ffi::{CString, OsStr},
    fs, io,
    os::unix::ffi::OsStrExt,
    path::{self, Path, PathBuf},
};

use super::{
    disk::{self, Disk},
    mode::{self, APPEND, CREATE, EXCLUSIVE, READ_ONLY, SEQUENTIAL, WRITE_ONLY},
    ranks::{Ranks, Same, broadcast},
};
use crate::{
    Error, Result,
    communicator::Comm,
    error::Class,
    handle::Object,
    info::Info,
    library::{self, Quirk},
    os,
    sys::{self, ffi},
};

/// The arguments of `MPI_File_open`.
pub struct Opening<'a> {
    pub name: &'a str,
    pub mode: i32,
    pub info: &'a Info,
}

pub fn c_name(name: &str) -> Result<CString> {
    ensure!(!name.is_empty(), BadFile, "the file's name is empty");
    Ok(CString::new(name)?)
}

/// Stands for the hints that tune collective calls. Libraries hang if only some ranks give one.
pub fn shared_hints(info: &Info) -> Result<Same> {
    const PREFIXES: [&str; 5] = ["cb_", "collective_", "ind_", "romio_", "striping_"];
    let entries = if info.raw() == sys::INFO_NULL { Vec::new() } else { info.entries()? };
    let shared = entries.chunks_exact(2).filter(|it| PREFIXES.iter().any(|p| it[0].starts_with(p)));
    let hash = |entry: &[String]| {
        entry.join("=").bytes().fold(0_i64, |sum, byte| sum.wrapping_mul(257) ^ i64::from(byte))
    };
    let name = "values for the hints cb_*, collective_*, ind_*, romio_* or striping_*";
    Ok(Same::Coded(name, shared.map(hash).fold(0, i64::wrapping_add)))
}

/// Splits a name into the prefix that chooses a driver of MPICH's ROMIO, and the path. There is no
/// path if the driver's files are not the operating system's.
fn split(name: &str) -> (&str, Option<&Path>) {
    const WITH_PATHS: [&str; 6] = ["ufs:", "nfs:", "xfs:", "gpfs:", "panfs:", "lustre:"];
    const WITHOUT: [&str; 5] = ["pvfs2:", "daos:", "ime:", "quobyte:", "testfs:"];
    let (prefix, rest) = name.split_at(name.find(':').map_or(0, |colon| colon + 1));
    let is_in = |known: &[&str]| {
        library::has(Quirk::TakesDriverFromName)
            && known.iter().any(|it| it.eq_ignore_ascii_case(prefix))
    };
    if is_in(&WITH_PATHS) {
        (prefix, Some(Path::new(rest)))
    } else if is_in(&WITHOUT) {
        (prefix, None)
    } else {
        ("", Some(Path::new(name)))
    }
}

impl Opening<'_> {
    /// The checks that need no other rank, and what must be the same on all.
    pub fn check(&self) -> Result<[Same; 2]> {
        c_name(self.name)?;
        mode::check(self.mode)?;
        Ok([Same::Number("access modes", self.mode.into()), shared_hints(self.info)?])
    }

    /// Collective, once the ranks have agreed on [`Self::check`].
    pub fn open(&self, comm: &Comm, ranks: &Ranks) -> Result<(ffi::MPI_File, Disk)> {
        // We need the calls that libraries refuse on a sequential file, and refuse them ourselves.
        let mode = if ranks.is_mixed() { self.mode } else { self.mode & !SEQUENTIAL };
        let Ranks::Ours(own) = ranks else {
            self.ensure_pointer_file(ranks)?;
            let raw = self.issue(comm.raw(), &fitting(self.name, comm)?, mode)?;
            return Ok((raw, self.disk(split(self.name).1, comm)));
        };
        let is_new = ranks.agree(if ranks.is_first() { self.create() } else { Ok(false) })?;
        let opened = self.common_name(own).and_then(|name| {
            self.ensure_pointer_file(ranks)?;
            Ok((fitting(&name, comm)?, name))
        });
        let opened = ranks.agree(opened).and_then(|(c_name, name)| {
            let mode = if mode & CREATE == 0 { mode } else { mode & !EXCLUSIVE };
            let raw = ranks.agree(self.issue(comm.raw(), &c_name, mode))?;
            Ok((raw, self.disk(split(&name).1, comm)))
        });
        if opened.is_err() {
            if let Some(path) = split(self.name).1.filter(|_| is_new) {
                let _ = fs::canonicalize(path).and_then(fs::remove_file);
            }
            // No rank goes on before the file is gone.
            ranks.agree(Ok(()))?;
        }
        opened
    }

    fn issue(&self, comm: ffi::MPI_Comm, name: &CString, mode: i32) -> Result<ffi::MPI_File> {
        query!(MPI_File_open(comm, name.as_ptr(), mode::for_library(mode), self.info.raw()))
            .map_err(|error| error.about(self.name))
    }

    fn disk(&self, path: Option<&Path>, comm: &Comm) -> Disk {
        Disk::new(path, self.mode & READ_ONLY == 0, comm.size())
    }

    /// Creates the file if the mode asks for that, and returns whether it is new. The library does it,
    /// because hints such as `striping_factor` act only then.
    fn create(&self) -> Result<bool> {
        let is_new = !split(self.name).1.is_some_and(Path::exists);
        if self.mode & CREATE == 0 || !is_new && self.mode & EXCLUSIVE == 0 {
            return Ok(false);
        }
        let (alone, mode) = (&Comm::predefined()[1], WRITE_ONLY | CREATE | self.mode & EXCLUSIVE);
        let mut raw = self.issue(alone.raw(), &fitting(self.name, alone)?, mode)?;
        call!(MPI_File_close(&mut raw)).map(|()| is_new)
    }

    /// Libraries set the shared position of a file that is opened for appending.
    fn ensure_pointer_file(&self, ranks: &Ranks) -> Result<()> {
        match split(self.name).1 {
            Some(path) if self.mode & APPEND != 0 && ranks.is_first() => {
                disk::try_pointer_file(path)
            }
            _ => Ok(()),
        }
    }

    /// Collective. Checks that this rank can open the first rank's file, and returns a name for it.
    fn common_name(&self, comm: &Comm) -> Result<String> {
        let (name, own_path) = (self.name, split(self.name).1);
        let absolute = own_path.and_then(|path| path::absolute(path).ok()).unwrap_or_default();
        let own = os::file::identity(&absolute);
        let inode = own.as_ref().map_or(String::new(), |it| it.inode.to_string());
        let facts = [name.as_bytes(), absolute.as_os_str().as_bytes(), inode.as_bytes()].join(&0);
        let facts = broadcast(comm, facts, 0)?;
        let mut facts = facts.split(|&byte| byte == 0).map(OsStr::from_bytes);
        let [first_name, first_path, first_inode] =
            [(); 3].map(|()| facts.next().unwrap_or_default());
        let (first_name, first_path) = (first_name.to_string_lossy(), PathBuf::from(first_path));

        let (prefix, Some(spelled)) = split(&first_name) else {
            ensure!(name == first_name, NotSame, "\"{name}\" is not rank 0's \"{first_name}\"");
            return Ok(name.into());
        };
        let first = os::file::identity(&first_path);
        let is_same = match (&own, &first) {
            (Ok(own), Ok(first)) => own == first,
            // Another host may have the file system in another place.
            (Ok(_), Err(_)) => *first_inode == *inode,
            (Err(_), _) => absolute == first_path,
        };
        if !is_same {
            let (own, first) = (absolute.display(), first_path.display());
            let message = format_args!(
                "\"{own}\" is not the file \"{first}\" that rank 0 names: all ranks must open the \
                 same file, or each its own on COMM_SELF"
            );
            return Err(Error::new(Class::NotSame, message));
        }
        let (reads, writes) = (self.mode & WRITE_ONLY == 0, self.mode & READ_ONLY == 0);
        let own =
            os::file::open(&absolute, reads, writes).and(own).map_err(|it| self.refusal(&it))?;
        Ok(match first_path.to_str() {
            _ if os::file::identity(spelled).is_ok_and(|it| it == own) => first_name.to_string(),
            Some(path) if first.is_ok() => format!("{prefix}{path}"),
            _ => name.into(),
        })
    }

    fn refusal(&self, error: &io::Error) -> Error {
        use io::ErrorKind::{
            ExecutableFileBusy, IsADirectory, NotADirectory, NotFound, PermissionDenied,
            ReadOnlyFilesystem,
        };
        let class = match error.kind() {
            NotFound => Class::NoSuchFile,
            PermissionDenied => Class::Access,
            ReadOnlyFilesystem => Class::ReadOnly,
            IsADirectory | NotADirectory => Class::BadFile,
            ExecutableFileBusy => Class::FileInUse,
            _ => Class::Io,
        };
        Error::new(class, format_args!("cannot be opened: {error}")).about(self.name)
    }
}

/// The name for the library. Against [`Quirk::OverrunsOnLongFileNames`], one that is too long is refused.
fn fitting(name: &str, comm: &Comm) -> Result<CString> {
    let (length, most) = (name.len(), 255 - format!(".locktest.{}", comm.size() - 1).len());
    ensure!(
        length <= most || !library::has(Quirk::OverrunsOnLongFileNames),
        BadFile,
        "\"{name}\" has {length} bytes, but this Open MPI crashes on a name of more than {most}: \
         use a relative name or a link"
    );
    if length == 1 && name != "/" && library::has(Quirk::MisreadsOneLetterNames) {
        return c_name(&format!("./{name}"));
    }
    c_name(name)
}
