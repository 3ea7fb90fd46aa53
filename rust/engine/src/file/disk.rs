//! The file as the operating system has it: whether a write will find room, and why one has failed.

use std::{
    fs,
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
    process,
    sync::Mutex,
    time::{Duration, SystemTime},
};

use super::view::View;
use crate::{
    Error, Result,
    error::Class,
    job,
    library::{self, Quirk},
    os, progress,
    sys::lock,
};

/// The bytes of a block on most disks.
const BLOCK: i64 = 4096;

/// A span is reserved with its gaps if the ranks together may fill one part in so many.
const SPARSEST: i64 = 4;

/// How long a rank waits for its turn. Only another program would hold the lock for longer.
const PATIENCE: Duration = Duration::from_secs(10);

/// What is known of the room for a write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// Asking would take as long as the write, which so must go by a call that reports a failure.
    NotAsked,
    /// The write may fail, so it too must go by such a call.
    Doubtful,
    /// The disk has enough free bytes, but cannot reserve them.
    Likely,
    /// The file has the blocks.
    Reserved,
}

pub struct Disk {
    /// There is none if only the library can reach the file.
    path: Option<PathBuf>,
    /// Our own descriptor of a file that may be written.
    file: Option<fs::File>,
    /// How many ranks have opened the file.
    ranks: i64,
    /// The least limit on a file's size that any rank had then. Ranks write each other's data.
    pub least_limit: i64,
    /// The last bytes that were reserved, which a write within them need not ask for.
    reserved: Mutex<Range<i64>>,
}

impl Disk {
    pub fn new(path: Option<&Path>, is_writable: bool, ranks: i32) -> Self {
        let open =
            |path| os::file::open(path, true, true).or_else(|_| os::file::open(path, false, true));
        let file = path.filter(|_| is_writable).and_then(|path| open(path).ok());
        let (path, reserved) = (path.map(Path::to_owned), Mutex::default());
        Self { path, file, ranks: ranks.into(), least_limit: i64::MAX, reserved }
    }

    /// Reserves room for a positive number of bytes that are to be written to a span of the view.
    /// Libraries may write the gaps too.
    pub fn make_room(&self, view: &View, span: &Range<i64>, bytes: isize) -> Room {
        let Some(file) = &self.file else { return Room::Likely };
        let limit = os::file::size_limit().min(self.least_limit);
        let touched = (bytes as i64)
            .saturating_add((view.runs(bytes) as i64).saturating_mul(BLOCK / SPARSEST));
        let of_all_ranks = touched.saturating_mul(self.ranks);
        if span.end > limit || (span.end - span.start) / SPARSEST > of_all_ranks {
            return Room::Doubtful;
        }
        let known = lock(&self.reserved).clone();
        if known.start <= span.start && span.end <= known.end {
            return Room::Reserved;
        }
        let end = (span.end.saturating_add(BLOCK - 1) / BLOCK * BLOCK).clamp(span.end, limit);
        let blocks = span.start / BLOCK * BLOCK..end;
        match os::file::reserve(file, blocks.clone()) {
            Ok(()) => {
                *lock(&self.reserved) = blocks;
                Room::Reserved
            }
            Err(error) if os::file::is_unsupported(&error) => {
                let needed = of_all_ranks.max(span.end - span.start).unsigned_abs();
                let is_short = os::file::free_bytes(file).is_some_and(|free| free < needed);
                if is_short { Room::Doubtful } else { Room::Likely }
            }
            Err(_) => Room::Doubtful,
        }
    }

    /// For a call after which the file may have lost blocks.
    pub fn forget_room(&self) {
        *lock(&self.reserved) = 0..0;
    }

    /// Gives the first bytes their room and extends the file, unless only the library can reach it.
    pub fn preallocate(&self, bytes: i64) -> Option<Result<()>> {
        let file = self.file.as_ref()?;
        let outcome = if bytes == 0 { Ok(()) } else { os::file::preallocate(file, bytes) };
        Some(outcome.map_err(|error| no_room(bytes, &error)))
    }

    /// Gives bytes their room if the file system can, and leaves the size as it is.
    pub fn reserve(&self, span: Range<i64>) -> Result<()> {
        let (bytes, limit) = (span.end - span.start, os::file::size_limit());
        let Some(file) = self.file.as_ref().filter(|_| bytes > 0) else { return Ok(()) };
        let end = span.end;
        ensure!(
            end <= limit,
            Io,
            "files are limited to {limit} bytes (ulimit -f), but this needs {end}"
        );
        match os::file::reserve(file, span) {
            Err(error) if is_full(&error) => Err(no_room(bytes, &error)),
            _ => Ok(()),
        }
    }

    /// Whether we have a descriptor of our own.
    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    /// Writes the file's data to the disk, if it [is open](Self::is_open).
    pub fn sync(&self) -> Result<()> {
        let outcome = self.file.as_ref().map_or(Ok(()), fs::File::sync_all);
        outcome.map_err(|error| failure(&error, "the data cannot be written to the disk"))
    }

    /// Tidies up after the library has failed to write so many bytes, and adds the likely cause.
    #[cold]
    pub fn explain(&self, error: Error, bytes: i64) -> Error {
        if let Some(file) =
            self.file.as_ref().filter(|_| library::has(Quirk::KeepsLockAfterFailure))
        {
            os::file::unlock_ranges(file);
        }
        let free = self.file.as_ref().and_then(os::file::free_bytes);
        match (free, os::file::size_limit()) {
            (Some(free), _) if free < bytes.unsigned_abs() => Error::new(
                Class::NoSpace,
                format_args!("the disk is full, with {free} bytes free: {error}"),
            ),
            (_, i64::MAX) => Error::new(Class::Io, format_args!("{error}")),
            (_, limit) => Error::new(
                Class::Io,
                format_args!("files are limited to {limit} bytes (ulimit -f): {error}"),
            ),
        }
    }

    /// As [`try_pointer_file`].
    pub fn try_pointer_file(&self) -> Result<()> {
        self.path.as_deref().map_or(Ok(()), try_pointer_file)
    }

    /// Keeps out the other ranks that ask for a turn, until the result is dropped. The lock is on the
    /// folder, because over NFS one on the file would keep out the library's own.
    pub fn take_turn(&self) -> Result<Option<fs::File>> {
        let folder = self.path.as_deref().and_then(|path| fs::File::open(folder_of(path)).ok());
        progress::holds_within(PATIENCE, || Ok(folder.as_ref().is_none_or(os::file::try_lock)))?;
        Ok(folder)
    }
}

/// Against [`Quirk::AbortsWithoutPointerFile`]: checks that a small file can be written beside this one.
pub fn try_pointer_file(beside: &Path) -> Result<()> {
    if !library::has(Quirk::AbortsWithoutPointerFile) || !folder_of(beside).exists() {
        return Ok(());
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let path = folder_of(beside).join(format!(".mpi4j-{}-{}-{now}", job::rank(), process::id()));
    let outcome = fs::File::create_new(&path).and_then(|mut trial| {
        let written = trial.write_all(&[0; size_of::<i64>()]);
        drop(trial);
        written.and(fs::remove_file(&path))
    });
    let what =
        "the library keeps the shared position in a file beside this one, which cannot be written";
    outcome.map_err(|error| failure(&error, what))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn no_room(bytes: i64, error: &io::Error) -> Error {
    failure(error, &format!("there is no room for {bytes} bytes"))
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

fn failure(error: &io::Error, what: &str) -> Error {
    let class = if is_full(error) { Class::NoSpace } else { Class::Io };
    Error::new(class, format_args!("{what}: {error}"))
}
