//! When receives must be guarded against [`Quirk::OverrunsReceives`].
//!
//! A setting makes a rank's sends use none of the faulty protocols. Unlike the transports' own
//! switches it leaves windows working, and ranks may disagree on it. Only a rank that may hear from
//! one without the setting needs the guards, which stand beside the calls.

use std::{
    env,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::{
    job,
    library::{self, Quirk},
    presets,
};

const SETTING: &str = "OMPI_MCA_pml_ob1_max_rdma_per_request";

/// Zero, as our launchers spell it when they give it to all ranks.
const BY_LAUNCHER: &str = "00";

static FOR_OUTSIDERS: AtomicBool = AtomicBool::new(false);
static FOR_ALL: AtomicBool = AtomicBool::new(false);

/// Who has chosen the setting's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chooser {
    Engine,
    Launcher,
    /// A user who does that gets the library's own behaviour.
    User,
}

/// Makes the setting, unless it has been made. Call before `MPI_Init`.
pub fn prevent() -> Chooser {
    match env::var_os(SETTING) {
        Some(value) if value == BY_LAUNCHER => Chooser::Launcher,
        Some(_) => Chooser::User,
        None => {
            if library::has(Quirk::OverrunsReceives) {
                presets::offer(SETTING, "0");
            }
            Chooser::Engine
        }
    }
}

/// Call after `MPI_Init`, when the transport and the job are known.
pub fn choose_guards(chooser: Chooser) {
    let guards =
        chooser != Chooser::User && library::has(Quirk::OverrunsReceives) && library::may_use_ob1();
    FOR_OUTSIDERS.store(guards, Relaxed);
    FOR_ALL.store(guards && chooser == Chooser::Engine && job::is_mixed(), Relaxed);
}

/// Whether a message may come from a rank that lacks the setting.
#[inline(always)]
pub fn needs_guard() -> bool {
    FOR_ALL.load(Relaxed) | (job::has_outsiders() & FOR_OUTSIDERS.load(Relaxed))
}
