//! The threads that run a pool's tasks. Their rank works while one of them is outside MPI, although
//! the pool's other threads wait there for messages.

use std::sync::Mutex;

use super::waits::Waits;
use crate::{biased_lock, os, sys::lock};

static THREADS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// Notes that this thread begins or ends to run tasks.
pub fn note(begins: bool) {
    let (mut threads, own) = (lock(&THREADS), os::thread::pointer());
    if begins {
        threads.push(own);
    } else if let Some(at) = threads.iter().position(|&it| it == own) {
        threads.swap_remove(at);
    }
}

/// Whether a thread runs a task, and is not in an MPI call.
pub fn any_computes() -> bool {
    let threads = lock(&THREADS).clone();
    !threads.is_empty() && {
        let waits = biased_lock::visit(|| Waits::new().by_thread());
        threads.iter().any(|thread| !waits.contains_key(thread))
    }
}
