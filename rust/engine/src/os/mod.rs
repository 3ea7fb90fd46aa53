//! All that is particular to Linux and glibc.

pub mod file;
pub mod memory;
pub mod process;
pub mod rdma;
pub mod socket;
pub mod thread;
