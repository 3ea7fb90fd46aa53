//! Settings that keep a library from its faults. The user's own value always stands.

use std::env;

use crate::{
    library::{self, Quirk},
    os,
};

/// Sets a variable of the environment, unless it is set. Call before `MPI_Init`.
pub fn offer(name: &str, value: &str) {
    if env::var_os(name).is_none() {
        // SAFETY: glibc's `setenv` may race with `getenv` on another thread. The JVM reads its
        // environment at start-up, and `MPI_Init` is about to call `setenv` itself.
        unsafe { env::set_var(name, value) };
    }
}

/// Makes the settings that need nothing more. Call before `MPI_Init`.
pub fn apply() {
    if library::has(Quirk::OverrunsInSegments) {
        offer("FI_OFI_RXM_SAR_LIMIT", "0");
    }
    // The hooks keep a cache of the memory that is registered with a network card.
    if library::has(Quirk::PatchesRunningCode) && !os::rdma::has_device() {
        offer("OMPI_MCA_memory", "^patcher");
    }
}
