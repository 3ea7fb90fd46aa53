//! What only the caller's runtime knows: the lines of the program, and its threads.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// In place of a site that cannot be found.
pub const UNKNOWN: &str = "an unknown line";

/// The runtime that calls the engine.
pub trait Caller: Sync {
    /// The program's file and line from which this thread has called. It must hold no pin.
    fn site(&self) -> &'static str;

    /// The method of the API that the program has called there.
    fn call(&self) -> &'static str;

    /// The name of this thread. It must hold no pin.
    fn thread(&self) -> String;

    /// Looks at the program's threads, from a thread of the engine. It may block for any time.
    /// Exceptions are found for threads that are closing something, or for all.
    fn census(&self, all_exceptions: bool) -> Option<Census>;

    /// Whether a thread waits with a pin that it may hold only because the program has no other.
    fn is_pinned_alone(&self) -> bool;
}

/// The threads of the program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// Changes whenever a thread has started, ended or woken.
    pub fingerprint: i64,
    /// All but the idle ones, which only another thread can wake.
    pub threads: Vec<Thread>,
}

/// A thread that is in MPI, or may do something by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    /// The number that it writes into frames, which is zero for the thread that called Init.
    pub id: i64,
    /// Its name.
    pub name: String,
    /// Whether it is in the engine.
    pub is_inside: bool,
    /// Whether that is in a call that closes a file, a window, a grid or MPI.
    pub is_closing: bool,
    /// The method of the API that it is in, if any.
    pub call: String,
    /// Its file and line in the program, if any.
    pub site: String,
    /// The trace of the exception from which it is unwinding, if any.
    pub exception: String,
}

static CALLER: OnceLock<&dyn Caller> = OnceLock::new();

/// Makes this the caller, unless there is one.
pub fn adopt(caller: &'static dyn Caller) {
    CALLER.get_or_init(|| caller);
}

pub(crate) fn current() -> &'static dyn Caller {
    *CALLER.get().expect("the bridge adopts a caller")
}
