//! The course of a profile: its start, the parts that are saved meanwhile, and each way that it can end.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Nanos, calls, clock,
    folder::{Folder, Stage},
    lines::Job,
    part::Part,
    pauses,
    recorder::Room,
};
use crate::{
    Error, Result, abort, caller,
    communicator::{Comm, HIDDEN},
    error::Class,
    handle::Object,
    history, job, library,
    observe::{audit, report::say},
    progress,
    sys::lock,
};

/// A rank saves its part after this time, and then ever less often. That takes at most a 200th of its time.
const FIRST_SAVE: Duration = Duration::from_secs(2);
const REST_AFTER_SAVE: u32 = 200;

/// How long a failing job may take to write its profile.
const LAST_CHANCE: Duration = Duration::from_secs(10);

struct Session {
    folder: Folder,
    host: String,
    /// Whether this rank writes the files from the parts while the job runs.
    is_keeper: bool,
    /// When the rank came to Finalize.
    ended: OnceLock<Nanos>,
    /// Whether it is through with the profile, which a later failure must then leave alone.
    has_concluded: AtomicBool,
    /// Locked while this process writes.
    stage: Mutex<Stage>,
}

/// The folder and the page's template.
static WANTED: Mutex<Option<(PathBuf, String)>> = Mutex::new(None);
static SESSION: OnceLock<Session> = OnceLock::new();

fn refusal(folder: &Path, error: &io::Error) -> Error {
    let folder = folder.display();
    Error::new(
        Class::Arg,
        format_args!("-Dmpi4j.profile: cannot write to the folder {folder}: {error}"),
    )
}

/// Asks for a profile. Call before Init.
pub fn prepare(folder: String, template: String) -> Result<()> {
    let folder = PathBuf::from(folder);
    fs::create_dir_all(&folder).map_err(|error| refusal(&folder, &error))?;
    *lock(&WANTED) = Some((folder, template));
    Ok(())
}

/// Starts the profile, if one is wanted. It is collective unless the job is mixed.
pub fn start(program: &str) -> Result<()> {
    let Some((path, template)) = lock(&WANTED).take() else { return Ok(()) };
    // The first look at a stack loads classes, which is not the program's work.
    caller::current().site();
    let (ahead, id) = match Comm::find_predefined(HIDDEN) {
        Some(hidden) => {
            clock::compare(hidden, history::mix(clock::time_of_day(), std::process::id().into()))?
        }
        None => {
            let name = job::name().unwrap_or_default().bytes().map(u64::from);
            let ahead = clock::time_of_day().wrapping_sub(clock::read());
            (i64::try_from(ahead)?, name.fold(0, history::mix))
        }
    };
    clock::shift(ahead);
    let job = Job { id: format!("{id:016x}"), program: program.into(), size: job::size() };
    let folder = Folder::new(path, template, job);
    let is_keeper = folder.open().map_err(|error| refusal(&folder.path, &error))?;
    if let Some(hidden) = Comm::find_predefined(HIDDEN) {
        // Else the ranks that were served first would seem to wait for the others' work.
        progress::finish(query!(MPI_Ibarrier(hidden.raw()))?)?;
    }
    let (host, stage) = (library::processor_name()?, Mutex::new(Stage::Running));
    pauses::start(calls::restart(), Room::of(job::size()).calls / 2);
    let session = SESSION.get_or_init(|| Session {
        folder,
        host,
        is_keeper,
        ended: OnceLock::new(),
        has_concluded: false.into(),
        stage,
    });
    abort::leave_will(rescue);
    if let Err(error) = thread::Builder::new().name("mpi4j-profile".into()).spawn(|| session.run())
    {
        log::warn!("a job that is killed will leave no profile: {error}");
    }
    Ok(())
}

/// How often a rank looks whether the job is ending. A file server must bear that from all.
fn tick() -> Duration {
    Duration::from_millis(job::size().unsigned_abs().clamp(100, 1000).into())
}

fn tell(outcome: io::Result<(String, String)>, folder: &Folder) {
    match outcome {
        Ok((headline, rows)) => say(&headline, &rows),
        Err(error) => {
            say(&format!("cannot write the profile to {}: {error}", folder.path.display()), "")
        }
    }
}

impl Session {
    fn part(&self) -> Part {
        let part = calls::so_far(self.ended.get().copied());
        Part { rank: job::rank(), host: self.host.clone(), pauses: pauses::so_far(), ..part }
    }

    /// Keeps the folder up to date, for a job that is killed.
    fn run(&self) {
        let (began, mut due) = (Instant::now(), FIRST_SAVE);
        while !self.folder.is_end_announced() {
            let (stage, now) = (lock(&self.stage), began.elapsed());
            if *stage == Stage::Last {
                return;
            } else if now >= due {
                if let Err(error) = self.save_and_write() {
                    log::warn!("cannot save the profile: {error}");
                }
                due = now + FIRST_SAVE.max(now / 10).max((began.elapsed() - now) * REST_AFTER_SAVE);
            }
            drop(stage);
            thread::sleep(tick());
        }
        self.save_last();
    }

    fn save_and_write(&self) -> io::Result<()> {
        self.folder.save(&self.part(), Stage::Running)?;
        if self.is_keeper {
            // The others save at about the same time.
            thread::sleep(Duration::from_millis(5));
            self.folder.write(&self.folder.load(), false)?;
        }
        Ok(())
    }

    fn save_last(&self) {
        let mut stage = lock(&self.stage);
        if std::mem::replace(&mut *stage, Stage::Last) == Stage::Running {
            if let Err(error) = self.folder.save(&self.part(), Stage::Last) {
                log::warn!("cannot save the profile: {error}");
            }
        }
    }

    /// Ends the profile without MPI. The first rank to come here writes the files from the parts.
    fn conclude_in_folder(&self, has_finalized: bool) {
        self.save_last();
        if self.folder.announce_end() {
            let deadline = Instant::now() + 3 * tick();
            for rank in 0..job::size() {
                while !self.folder.has_last_part(rank) && Instant::now() < deadline {
                    thread::sleep(Duration::from_millis(2));
                }
            }
            let outcome = self.folder.write(&self.folder.load(), has_finalized);
            // The other ranks wait for this, and printing fails if the launcher has gone.
            self.folder.close();
            tell(outcome, &self.folder);
        }
    }
}

/// For a process that is about to end a failing job. A launcher kills all ranks once one has left, so
/// each stays until the files have been written.
fn rescue() {
    let Some(session) = SESSION.get().filter(|it| !it.has_concluded.load(Relaxed)) else { return };
    let (done, has_finished) = mpsc::channel();
    let work = move || {
        session.conclude_in_folder(false);
        while session.folder.is_open() {
            thread::sleep(Duration::from_millis(10));
        }
        // Launchers drop output that they have not read by the time that a rank fails.
        thread::sleep(Duration::from_millis(50));
        done.send(())
    };
    if thread::Builder::new().spawn(work).is_ok() {
        let _ = has_finished.recv_timeout(LAST_CHANCE);
    }
}

/// Notes that the rank has come to Finalize.
pub fn note_end() {
    SESSION.get().inspect(|session| _ = session.ended.get_or_init(clock::read));
}

/// Collective, before `MPI_Finalize`. Rank 0 writes the files, so the ranks need share no folder.
pub fn conclude() -> Result<()> {
    let Some(session) = SESSION.get() else { return Ok(()) };
    let Some(hidden) = Comm::find_predefined(HIDDEN) else {
        session.save_last();
        return Ok(());
    };
    *lock(&session.stage) = Stage::Last;
    if session.is_keeper && job::rank() > 0 {
        // On a host with a folder of its own they would stay as the profile of an unfinished job.
        session.folder.withdraw();
    }
    // A rank may have had to wait for its last save, and the comparison has a time limit.
    progress::finish(query!(MPI_Ibarrier(hidden.raw()))?)?;
    let (drift, _) = clock::compare(hidden, 0)?;
    let comm = audit::fresh_duplicate(hidden)?;
    let parts = audit::gather(&comm, &Part { drift, ..session.part() })?;
    if job::rank() == 0 {
        tell(session.folder.write(&parts, true), &session.folder);
    }
    session.has_concluded.store(true, Relaxed);
    // Only now may a rank that shares the folder remove the parts.
    progress::finish(query!(MPI_Ibarrier(comm.raw()))?)?;
    if session.is_keeper || job::rank() == 0 {
        session.folder.close();
    }
    Ok(())
}

/// Ends the profile of a mixed job, after `MPI_Finalize`, by which all ranks have saved their parts.
pub fn conclude_alone() {
    SESSION.get().filter(|_| job::is_mixed()).inspect(|session| session.conclude_in_folder(true));
}
