//! `Diagnosis`.

use engine::{Result, check, tasks};

use crate::{jvmti, pinning, raw::Reference};

natives!(; anytime: last_site, note_pins_regions, add_rethrown, note_tasks, has_computing_task);

fn last_site() -> Result<String> {
    Ok(check::last_site().into())
}

fn note_pins_regions(most_lasting: i32) -> Result<()> {
    pinning::note_pins_regions(most_lasting);
    Ok(())
}

fn note_tasks(begins: bool) -> Result<()> {
    tasks::note(begins);
    Ok(())
}

fn has_computing_task() -> Result<bool> {
    Ok(tasks::any_computes())
}

fn add_rethrown(thread: i64, list: Reference) -> Result<()> {
    jvmti::add_rethrown(thread, list)
}
