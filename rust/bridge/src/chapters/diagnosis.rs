//! `Diagnosis`.

use engine::{Result, check};

use crate::{caller, jvmti, raw::Reference};

natives!(; anytime: last_site, note_pins_regions, add_rethrown);

fn last_site() -> Result<String> {
    Ok(check::last_site().into())
}

fn note_pins_regions() -> Result<()> {
    caller::note_pins_regions();
    Ok(())
}

fn add_rethrown(thread: i64, list: Reference) -> Result<()> {
    jvmti::add_rethrown(thread, list)
}
