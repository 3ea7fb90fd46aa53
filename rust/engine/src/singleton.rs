//! A rank that no launcher has started.

use std::env;

use crate::{
    job,
    library::{self, Quirk},
};

/// Whether asking for what only a launcher knows or does would hang: see [`Quirk::RunsAnyMpiexec`].
pub fn lacks_launcher() -> bool {
    let is_launched = job::size() > 1
        || ["PMI_FD", "PMI_PORT", "PMIX_RANK"].iter().any(|name| env::var_os(name).is_some());
    library::has(Quirk::RunsAnyMpiexec) && !is_launched && !has_hydra_on_path()
}

/// The `mpiexec` of MPICH and its kin is a link to `mpiexec.hydra`, or stands beside it.
fn has_hydra_on_path() -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .find_map(|folder| folder.join("mpiexec").canonicalize().ok())
        .is_some_and(|program| program.with_extension("hydra").exists())
}
