//! The settings of the embedded MPICH, which must work on any one host and listen on no network.
//! They replace the user's, which are meant for some other MPI.

use std::fs;

pub fn settings() -> Vec<(&'static str, &'static str)> {
    let mut settings = vec![("MPIR_CVAR_CH4_NETMOD", "ucx"), ("UCX_TLS", "self,sm")];
    if !may_read_other_ranks() {
        settings.push(("MPIR_CVAR_CH4_CMA_ENABLE", "0"));
    }
    settings
}

/// MPICH moves a long message with `process_vm_readv`, and fails where that is denied: by a
/// container's filter, by Yama as on Ubuntu, or because the JVM has gained privileges.
fn may_read_other_ranks() -> bool {
    let (mut from, mut into) = (1_u8, 0_u8);
    let span = |byte: &mut u8| libc::iovec { iov_base: (&raw mut *byte).cast(), iov_len: 1 };
    // SAFETY: each span is one byte of this frame, and this `prctl` only answers.
    let is_allowed = unsafe {
        libc::process_vm_readv(libc::getpid(), &span(&mut into), 1, &span(&mut from), 1, 0) == 1
            && libc::prctl(libc::PR_GET_DUMPABLE) == 1
    };
    let yama = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope");
    is_allowed && !yama.is_ok_and(|scope| scope.trim() != "0")
}
