//! What `srun` lets a rank know of its job.
//!
//! It does not tell which programs it has started. So each rank that runs mpi4j leaves a note in the
//! job's key-value store, which the exchange of addresses in `MPI_Init` makes known to all.

use std::{
    env,
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use crate::{Rank, os, pmi, pmix};

/// How often a rank in `MPI_Init` counts the tasks of its node.
const COUNTING: Duration = Duration::from_secs(1);

fn uses_pmix() -> bool {
    env::var("PMIX_NAMESPACE").is_ok_and(|name| name.starts_with("slurm.pmix."))
}

/// The step's tasks on this node. The ranks of an `mpiexec` within a step inherit these too.
pub fn tasks_on_this_node() -> Option<Vec<Rank>> {
    (uses_pmix() || env::var_os("PMI_JOBID").is_some()).then_some(())?;
    env::var("SLURM_GTIDS").ok()?.split(',').map(|task| task.parse().ok()).collect()
}

fn key(rank: Rank) -> String {
    format!("mpi4j-{rank}")
}

/// The job's store, with this rank's note in it.
pub enum Notes {
    Pmi(pmi::Relay),
    Pmix(Box<pmix::Store>),
}

impl Notes {
    /// Call before `MPI_Init`.
    pub fn leave() -> Option<Self> {
        tasks_on_this_node()?;
        let own_key = |variable| Some(key(env::var(variable).ok()?.parse().ok()?));
        if uses_pmix() {
            pmix::Store::open(&own_key("PMIX_RANK")?).map(Box::new).map(Self::Pmix)
        } else {
            pmi::Relay::start(env::var("PMI_JOBID").ok()?, own_key("PMI_RANK")?).map(Self::Pmi)
        }
    }

    /// Returns those of some ranks that have left a note. Call after `MPI_Init`.
    pub fn read(self, mut ranks: Vec<Rank>) -> Vec<Rank> {
        match self {
            Self::Pmi(relay) => {
                let store = relay.store();
                drop(relay);
                ranks.retain(|&rank| store.has(&key(rank)));
            }
            Self::Pmix(store) => {
                let near = tasks_on_this_node().unwrap_or_default();
                ranks.retain(|rank| store.has(*rank, &key(*rank), near.contains(rank)));
            }
        }
        ranks
    }

    /// `MPI_Init` would wait for good for a task that has ended, and Slurm lets it. So this ends the job
    /// if this node loses one, until what it returns is dropped. Slurm makes all of them before any runs.
    pub fn watch_tasks(&self) -> Option<mpsc::Sender<()>> {
        let tasks = tasks_on_this_node()?.len();
        let daemon = os::process::ancestor("slurmstepd")?;
        let pmi: Option<Arc<_>> = match self {
            Self::Pmi(relay) => Some(relay.store()),
            Self::Pmix(_) => None,
        };
        let (done, end) = mpsc::channel();
        let watch = move || {
            let goes_on = || end.recv_timeout(COUNTING) == Err(RecvTimeoutError::Timeout);
            while goes_on() {
                if os::process::count_children(daemon).is_some_and(|left| 0 < left && left < tasks)
                {
                    eprintln!("mpi4j: a task of this node has ended before Init, ending the job");
                    // Slurm drops the output that it has not passed on when it kills a job.
                    thread::sleep(COUNTING / 4);
                    return pmi.map_or_else(pmix::Store::abort, |store| store.abort());
                }
            }
        };
        thread::Builder::new().spawn(watch).ok().map(|_| done)
    }
}
