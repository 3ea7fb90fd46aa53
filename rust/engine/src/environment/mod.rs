//! Starting MPI, and what it tells of itself and the job.

mod ending;
mod vigil;

use std::{env, fs, os::unix::process::parent_id, ptr, sync::Mutex};

pub use ending::{abort, finalize};
pub use mpi::environment::{time, time_resolution, version};
use once_cell::sync::Lazy;
pub(crate) use vigil::note_outsiders;

use crate::{Result, communicator, gate, quirks, sys};

/// The library's thread levels, in our order: 0 is single and 3 is multiple.
fn thread_levels() -> [i32; 4] {
    [sys::THREAD_SINGLE, sys::THREAD_FUNNELED, sys::THREAD_SERIALIZED, sys::THREAD_MULTIPLE]
}

/// Starts MPI, and returns the thread level that it provides.
pub fn init(required: i32) -> Result<i32> {
    static STARTING: Mutex<()> = Mutex::new(());
    let levels = thread_levels();
    let Some(&level) = usize::try_from(required).ok().and_then(|at| levels.get(at)) else {
        fail!(Arg, "{required} is not a thread level");
    };
    let _alone = sys::lock(&STARTING);
    ensure!(!mpi::environment::is_finalized(), Other, "MPI is finalized, and cannot start again.");
    ensure!(!mpi::environment::is_initialized(), Other, "MPI is already initialized.");

    quirks::prepare();
    let provided = query!(MPI_Init_thread(ptr::null_mut(), ptr::null_mut(), level))?;
    quirks::note_thread_level(provided);
    communicator::start()?;
    if query!(MPI_Comm_get_parent())? != sys::COMM_NULL {
        quirks::expect_foreign_senders();
    }
    ending::watch_exit();
    gate::open(provided == sys::THREAD_MULTIPLE);
    log::info!("started {}; mixed job: {}", library(), is_mixed_job());
    Ok(i32::try_from(levels.iter().position(|&level| level == provided).unwrap_or(0))?)
}

/// The library's name and version, in its own words.
pub fn library() -> String {
    let text = mpi::environment::library_version().unwrap_or_default();
    text.trim_end_matches(['\0', '\n']).to_owned()
}

/// The name of this host.
pub fn processor_name() -> Result<String> {
    match mpi::environment::processor_name() {
        Ok(name) => Ok(name),
        Err(error) => fail!(Other, "the host's name is not text: {error}"),
    }
}

/// Whether some ranks of the job may run programs that do not use this engine. Those would never
/// join a collective of our own, so this must be told without communication, and alike on all ranks.
pub fn is_mixed_job() -> bool {
    static MIXED: Lazy<bool> = Lazy::new(|| match env::var("MPI4J_MIXED_JOB") {
        Ok(value) => !matches!(&*value.to_lowercase(), "" | "0" | "false" | "no"),
        Err(_) => {
            env::var("OMPI_NUM_APP_CTX").is_ok_and(|programs| programs != "1")
                || hydra_runs_several_programs().unwrap_or(false)
        }
    });
    *MIXED
}

/// Whether all ranks are on this host, if MPICH's launcher started them.
pub(crate) fn hydra_is_on_one_host() -> Option<bool> {
    Some(Ok(env::var("MPI_LOCALNRANKS").ok()?) == env::var("PMI_SIZE"))
}

/// MPICH's launcher tells its ranks nothing of other programs, but on one host all can read its
/// command line.
fn hydra_runs_several_programs() -> Option<bool> {
    if !hydra_is_on_one_host()? {
        return None;
    }
    let parent = |process: u32| -> Option<u32> {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    };
    let mut proxy = parent_id();
    while !fs::read_to_string(format!("/proc/{proxy}/comm")).ok()?.contains("pmi_proxy") {
        proxy = parent(proxy)?;
    }
    let command = fs::read(format!("/proc/{}/cmdline", parent(proxy)?)).ok()?;
    Some(command.split(|&byte| byte == 0).any(|word| word == b":" || word == b"-configfile"))
}
