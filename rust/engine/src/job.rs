//! What is known of the job without asking another rank.

use std::{
    env,
    sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed},
};

use once_cell::sync::Lazy;

use crate::{Rank, numbering::UNDEFINED, os};

static RANK: AtomicI32 = AtomicI32::new(UNDEFINED);
static SIZE: AtomicI32 = AtomicI32::new(0);
static OUTSIDERS: AtomicBool = AtomicBool::new(false);

pub(crate) fn note_world(rank: Rank, size: Rank) {
    RANK.store(rank, Relaxed);
    SIZE.store(size, Relaxed);
}

/// This process's rank in the world, from Init on.
pub(crate) fn rank() -> Rank {
    RANK.load(Relaxed)
}

pub(crate) fn size() -> Rank {
    SIZE.load(Relaxed)
}

/// Notes that this rank may talk to processes that lack our settings, or that the world does not
/// know of.
pub(crate) fn expect_outsiders() {
    OUTSIDERS.store(true, Relaxed);
}

#[inline]
pub(crate) fn has_outsiders() -> bool {
    OUTSIDERS.load(Relaxed)
}

/// Whether some ranks of the job may run programs that do not use this engine. Those would never
/// join a collective of our own, so this must be told without communication, and alike on all ranks.
#[inline]
pub fn is_mixed() -> bool {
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
fn hydra_is_on_one_host() -> Option<bool> {
    Some(Ok(env::var("MPI_LOCALNRANKS").ok()?) == env::var("PMI_SIZE"))
}

/// Whether MPICH's launcher runs this job on several hosts.
pub(crate) fn hydra_spans_hosts() -> bool {
    hydra_is_on_one_host() == Some(false)
}

/// MPICH's launcher tells its ranks nothing of other programs, but on one host all can read its
/// command line.
fn hydra_runs_several_programs() -> Option<bool> {
    if !hydra_is_on_one_host()? {
        return None;
    }
    let command = os::process::command_above("pmi_proxy")?;
    Some(command.iter().any(|word| word == b":" || word == b"-configfile"))
}
