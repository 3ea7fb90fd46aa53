//! What MPICH's launcher, Hydra, lets a rank know of its job.
//!
//! It tells each rank only the number of its own program. So the last rank, if it runs mpi4j and that
//! number is 0, leaves a note in the job's key-value store: then there is only one program.

use std::env;

use crate::{os, pmi::ask};

const PROXY: &str = "pmi_proxy";
const NOTE: &str = "mpi4j-one-program";

fn number(variable: &str) -> Option<i32> {
    env::var(variable).ok()?.parse().ok()
}

/// Whether all ranks are on this host, if Hydra started them.
pub fn is_on_one_host() -> Option<bool> {
    Some(number("MPI_LOCALNRANKS")? == number("PMI_SIZE")?)
}

/// Whether Hydra runs this job on several hosts.
pub fn spans_hosts() -> bool {
    is_on_one_host() == Some(false)
}

/// Hydra's process on this host, if that has started this one.
pub fn proxy() -> Option<u32> {
    os::process::ancestor(PROXY)
}

/// The words with which Hydra was started, if that was on this host.
pub fn command() -> Option<Vec<String>> {
    os::process::command_above(PROXY)
}

/// The name of the job's store. Call before `MPI_Init`.
pub fn store() -> Option<String> {
    ask("init pmi_version=1 pmi_subversion=1", "rc")?;
    ask("get_my_kvsname", "kvsname")
}

/// Leaves the note if it is due. Call before `MPI_Init`, whose exchange of addresses between the hosts
/// makes the note known to all.
pub fn leave_note(store: &str) -> Option<()> {
    let is_last = number("PMI_RANK")? + 1 == number("PMI_SIZE")?;
    if is_last && ask("get_appnum", "appnum")? == "0" {
        ask(&format!("put kvsname={store} key={NOTE} value=1"), "rc")?;
    }
    Some(())
}

/// Call after `MPI_Init`.
pub fn has_note(store: &str) -> bool {
    ask(&format!("get kvsname={store} key={NOTE}"), "rc").is_some_and(|code| code == "0")
}
