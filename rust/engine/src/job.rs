//! What is known of the job without a collective.

use std::{
    collections::BTreeSet,
    env,
    path::Path,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicI32, Ordering::Relaxed},
        mpsc,
    },
};

use crate::{
    Rank, Result, hydra, library, numbering::UNDEFINED, os, settings, slurm, sys, tree::Neighbors,
};

static RANK: AtomicI32 = AtomicI32::new(UNDEFINED);
static SIZE: AtomicI32 = AtomicI32::new(0);
static MIXED: AtomicBool = AtomicBool::new(true);
static NAME: OnceLock<Option<String>> = OnceLock::new();
static HAS_MPIEXEC: AtomicBool = AtomicBool::new(false);
static OUTSIDERS: AtomicBool = AtomicBool::new(false);

/// What [`identify`] needs to have been done before `MPI_Init`.
pub(crate) struct Prepared {
    /// The name of Hydra's store, if the job can only be known from that. Other launchers that look
    /// like it have not been tried.
    store: Option<String>,
    notes: Option<slurm::Notes>,
    watch: Option<mpsc::Sender<()>>,
}

pub(crate) fn prepare() -> Result<Prepared> {
    let told = settings::mixed_job()?;
    let asks = hydra::is_on_one_host().is_some() && library::is_mpich() && told != Some(false);
    let store = asks.then(hydra::store).flatten();
    let step =
        || Some(format!("{}.{}", env::var("SLURM_JOB_ID").ok()?, env::var("SLURM_STEP_ID").ok()?));
    NAME.get_or_init(|| store.clone().or_else(|| env::var("PMIX_NAMESPACE").ok()).or_else(step));
    let needs_note = hydra::spans_hosts() && told.is_none();
    let store = store.filter(|store| needs_note && hydra::leave_note(store).is_some());
    let has_mpiexec =
        hydra::is_on_one_host().is_some() || env::var_os("OMPI_COMM_WORLD_SIZE").is_some();
    HAS_MPIEXEC.store(has_mpiexec, Relaxed);
    let notes = (!has_mpiexec).then(slurm::Notes::leave).flatten();
    Ok(Prepared { store, watch: notes.as_ref().and_then(slurm::Notes::watch_tasks), notes })
}

/// What the launcher calls the job, if it tells.
pub(crate) fn name() -> Option<&'static str> {
    NAME.get()?.as_deref()
}

/// Whether the launcher tells that all ranks are on this host.
pub(crate) fn is_on_one_host() -> bool {
    hydra::is_on_one_host() == Some(true)
        || env::var("OMPI_COMM_WORLD_LOCAL_SIZE") == Ok(size().to_string())
        || srun_has_one_host() == Some(true)
}

/// Whether Hydra or `srun` tells that they are not.
pub(crate) fn spans_hosts() -> bool {
    hydra::spans_hosts() || srun_has_one_host() == Some(false)
}

fn srun_has_one_host() -> Option<bool> {
    let tasks = slurm::tasks_on_this_node().filter(|_| !HAS_MPIEXEC.load(Relaxed))?;
    Some(Rank::try_from(tasks.len()).is_ok_and(|tasks| tasks >= size()))
}

/// Whether the launcher may let the other ranks go on when one has failed. Only those of Open MPI and
/// MPICH are known not to.
pub(crate) fn outlives_its_ranks() -> bool {
    size() > 1 && !HAS_MPIEXEC.load(Relaxed)
}

/// Learns the facts below. Call after `MPI_Init`. If the job [`outlives_its_ranks`], this returns the
/// neighbours that are known to run mpi4j.
pub(crate) fn identify(Prepared { store, notes, watch }: Prepared) -> Result<Neighbors> {
    drop(watch);
    RANK.store(query!(MPI_Comm_rank(sys::COMM_WORLD))?, Relaxed);
    SIZE.store(query!(MPI_Comm_size(sys::COMM_WORLD))?, Relaxed);
    let is_spawned = query!(MPI_Comm_get_parent())? != sys::COMM_NULL;
    OUTSIDERS.store(is_spawned, Relaxed);
    // A spawned job inherits what was said of its parents.
    let told = settings::mixed_job()?.filter(|&is_mixed| is_mixed || !is_spawned);
    if !outlives_its_ranks() {
        let is_ours =
            || store.map_or_else(|| runs_only_mpi4j(is_spawned), |it| hydra::has_note(&it));
        MIXED.store(told.unwrap_or_else(|| size() > 1 && !is_ours()), Relaxed);
        return Ok(Neighbors::default());
    }
    let neighbors = Neighbors::find(rank(), size(), |all| match notes {
        _ if told == Some(false) => all,
        Some(notes) => notes.read(all),
        None => Vec::new(),
    });
    let are_ours = neighbors.agree_that_all_are_ours(told == Some(true))?;
    MIXED.store(told.unwrap_or(!are_ours), Relaxed);
    Ok(neighbors)
}

/// This process's rank in the world, from Init on.
pub(crate) fn rank() -> Rank {
    RANK.load(Relaxed)
}

pub(crate) fn size() -> Rank {
    SIZE.load(Relaxed)
}

/// Notes that this rank may talk to processes that the world does not know of.
pub(crate) fn expect_outsiders() {
    OUTSIDERS.store(true, Relaxed);
}

#[inline]
pub(crate) fn has_outsiders() -> bool {
    OUTSIDERS.load(Relaxed)
}

/// Whether some ranks of the job may run programs that do not use this engine. Those would never
/// join a collective of our own, so this is told without one, alike on all ranks, and a
/// job that cannot be known counts as mixed.
#[inline]
pub(crate) fn is_mixed() -> bool {
    MIXED.load(Relaxed)
}

/// Open MPI's launcher tells its ranks what it was given. MPICH's does not, but on one host all can
/// read its command line.
fn runs_only_mpi4j(is_spawned: bool) -> bool {
    if let Ok(programs) = env::var("OMPI_NUM_APP_CTX") {
        let program = env::var("OMPI_COMMAND").unwrap_or_default();
        return programs == "1"
            && (is_java(&program) || !is_on_one_host() || finds_all_ranks("OMPI_COMM_WORLD_RANK"));
    }
    let is_readable = !is_spawned && hydra::is_on_one_host() == Some(true);
    let command = is_readable.then(hydra::command).flatten();
    command.is_some_and(|words| {
        !words.iter().any(|word| word == ":" || word == "-configfile")
            && finds_all_ranks("PMI_RANK")
    })
}

fn is_java(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == "java")
}

/// Whether each rank has a JVM on this host: a script may start another program on some. Every rank
/// has come to `MPI_Init` when that returns on any, and none can finalize before this one does.
fn finds_all_ranks(rank_variable: &str) -> bool {
    let is_jvm = |process| {
        os::process::name_of(process) == "java"
            || os::process::libraries_of(process).contains("/libmpi4j_")
    };
    let all = os::process::started_alike(rank_variable).into_iter();
    let ranks: BTreeSet<_> = all.filter(|(process, _)| is_jvm(*process)).map(|it| it.1).collect();
    (0..size()).all(|rank| ranks.contains(&rank.to_string()))
}
