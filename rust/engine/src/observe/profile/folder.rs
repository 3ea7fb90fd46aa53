//! The folder of a profile: its three files, and the parts that ranks leave there while the job runs.

use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use super::{
    lines::{Job, Profile},
    page,
    part::Part,
    summary::Summary,
    trace,
};
use crate::{
    Rank, job,
    observe::report::{plain, say},
};

const REPORT: &str = "report.html";
const SUMMARY: &str = "summary.json";
const TRACE: &str = "trace.json";

/// Among the parts, it tells all ranks that the job is ending.
const END: &str = "end";

/// Whether a rank will record more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Running,
    Last,
}

pub struct Folder {
    /// As the user has named it.
    pub path: PathBuf,
    template: String,
    job: Job,
    parts: PathBuf,
}

impl Folder {
    pub fn new(path: PathBuf, template: String, job: Job) -> Self {
        Self { parts: path.join(format!(".parts-{}", job.id)), path, template, job }
    }

    /// Makes room for the job. Of the ranks that see the same folder, this returns true on one.
    pub fn open(&self) -> io::Result<bool> {
        fs::create_dir_all(&self.path)?;
        match fs::create_dir(&self.parts) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => self.clear_remains(),
            outcome => outcome.and_then(|()| self.set_earlier_aside()).map(|()| true),
        }
    }

    /// A job that was killed may have had the same name. If so, this rank finds a part of its own.
    fn clear_remains(&self) -> io::Result<bool> {
        let remove = |stage| fs::remove_file(self.part(job::rank(), stage)).is_ok();
        if !(remove(Stage::Running) | remove(Stage::Last)) || job::rank() > 0 {
            return Ok(false);
        }
        drop(fs::remove_file(self.parts.join(END)));
        self.set_earlier_aside().map(|()| true)
    }

    /// Removes the files that were written while the job ran.
    pub fn withdraw(&self) {
        if !self.has_other_job() {
            [SUMMARY, REPORT, TRACE]
                .iter()
                .for_each(|it| drop(fs::remove_file(self.path.join(it))));
        }
    }

    pub fn is_open(&self) -> bool {
        self.parts.exists()
    }

    /// Removes the parts, and the folder itself on a host that has no more than those.
    pub fn close(&self) {
        // They go in one step, or a late rank could announce the end anew.
        let closed = self.parts.with_extension("closed");
        drop(fs::rename(&self.parts, &closed).and_then(|()| fs::remove_dir_all(closed)));
        drop(fs::remove_dir(&self.path));
    }

    /// Tells the ranks that the job is ending. This too returns true on one.
    pub fn announce_end(&self) -> bool {
        File::create_new(self.parts.join(END)).is_ok()
    }

    pub fn is_end_announced(&self) -> bool {
        self.parts.join(END).exists()
    }

    fn part(&self, rank: Rank, stage: Stage) -> PathBuf {
        self.parts.join(format!("{rank}.{}", if stage == Stage::Last { "last" } else { "running" }))
    }

    pub fn has_last_part(&self, rank: Rank) -> bool {
        self.part(rank, Stage::Last).exists()
    }

    pub fn save(&self, part: &Part, stage: Stage) -> io::Result<()> {
        let bytes = postcard::to_allocvec(part).map_err(io::Error::other)?;
        self.replace(&self.part(part.rank, stage), |out| out.write_all(&bytes))
    }

    /// The latest part of each rank that has left one.
    pub fn load(&self) -> Vec<Part> {
        let read = |rank, stage| postcard::from_bytes(&fs::read(self.part(rank, stage)).ok()?).ok();
        let latest = |rank| read(rank, Stage::Last).or_else(|| read(rank, Stage::Running));
        (0..self.job.size).filter_map(latest).collect()
    }

    /// Writes the three files. Returns the findings for the terminal.
    pub fn write(&self, parts: &[Part], is_complete: bool) -> io::Result<(String, String)> {
        let profile = Profile::new(&self.job, parts, is_complete);
        if self.has_other_job() {
            self.set_earlier_aside()?;
        }
        self.replace(&self.path.join(SUMMARY), |out| {
            Ok(serde_json::to_writer_pretty(out, &Summary::of(&profile))?)
        })?;
        self.replace(&self.path.join(REPORT), |out| page::write(&profile, &self.template, out))?;
        self.replace(&self.path.join(TRACE), |out| Ok(trace::write(&profile, out)?))?;
        Ok(profile.brief(&self.path.join(REPORT).to_string_lossy()))
    }

    /// A process that is killed meanwhile leaves the file as it was.
    fn replace(
        &self,
        file: &Path,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let draft = self.parts.join(format!("{}.draft", job::rank()));
        let mut out = BufWriter::with_capacity(64 << 10, File::create(&draft)?);
        write(&mut out)?;
        out.flush()?;
        drop(out);
        fs::rename(draft, file)
    }

    /// Whether a job that runs at the same time has written its files.
    fn has_other_job(&self) -> bool {
        let mut head = Vec::new();
        let read =
            File::open(self.path.join(SUMMARY)).and_then(|it| it.take(128).read_to_end(&mut head));
        read.is_ok() && !String::from_utf8_lossy(&head).contains(&self.job.id)
    }

    /// Moves the files of another job to a folder of their own, and says so.
    fn set_earlier_aside(&self) -> io::Result<()> {
        let mut earlier = vec![SUMMARY, REPORT, TRACE];
        earlier.retain(|name| self.path.join(name).exists());
        if earlier.is_empty() {
            return Ok(());
        }
        let names = (1..).map(|number| self.path.join(format!("earlier-{number}")));
        let aside = names.into_iter().find(|it| !it.exists()).unwrap_or_default();
        fs::create_dir(&aside)?;
        earlier.iter().try_for_each(|name| fs::rename(self.path.join(name), aside.join(name)))?;
        say(&format!("the earlier profile has moved to {}", plain(&aside.to_string_lossy())), "");
        Ok(())
    }
}
