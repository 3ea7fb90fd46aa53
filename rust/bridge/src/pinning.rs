//! How long this JVM lets an array stay pinned, and the pins that last as long as a request.

use std::{
    ffi::c_void,
    sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed},
};

use engine::{Result, buffer::PinScope};
use once_cell::sync::OnceCell;

use crate::{
    raw::{Lasting, Reference},
    runtime,
};

static PINS_REGIONS: AtomicBool = AtomicBool::new(false);

/// How many more pins may outlast their native calls.
static LASTING_LEFT: AtomicI32 = AtomicI32::new(0);

/// For a collector that goes on working around a pinned array.
pub fn note_pins_regions(most_lasting: i32) {
    PINS_REGIONS.store(true, Relaxed);
    LASTING_LEFT.store(most_lasting, Relaxed);
}

pub fn pins_regions() -> bool {
    PINS_REGIONS.load(Relaxed)
}

/// Whether a pin gives the array itself. Under `-Xcheck:jni` it gives a copy of all of it, whose
/// release would undo what other threads and requests have written to other parts meanwhile.
///
/// # Safety
///
/// The reference must be an array of primitives.
unsafe fn is_in_place(array: Reference) -> Result<bool> {
    static ANSWER: OnceCell<bool> = OnceCell::new();
    if let Some(&known) = ANSWER.get() {
        return Ok(known);
    }
    // SAFETY: as the caller promises, and no other call is made under the pins.
    let (first, second) = unsafe { (array.pin_array(false)?, array.pin_array(false)?) };
    Ok(*ANSWER.get_or_init(|| first.0 == second.0))
}

/// # Safety
///
/// The reference must be an array of primitives.
pub unsafe fn scope(array: Reference) -> Result<PinScope> {
    Ok(match runtime::pin_scope(array.jni)? {
        // SAFETY: as the caller promises.
        PinScope::WhileMoving if !unsafe { is_in_place(array) }? => PinScope::Never,
        scope => scope,
    })
}

/// An array that stays where it is until this is dropped, on any of the JVM's threads.
pub struct LastingPin {
    array: Lasting,
    address: usize,
}

impl LastingPin {
    /// Also returns the array's address. It is `None` where the JVM allows no more such pins.
    ///
    /// # Safety
    ///
    /// The reference must be an array of primitives.
    pub unsafe fn new(array: Reference) -> Result<Option<(*mut u8, Self)>> {
        // The first question to the runtime also has it look at the collector.
        let is_allowed = runtime::pin_scope(array.jni)? == PinScope::WhileWaiting
            && LASTING_LEFT.load(Relaxed) > 0
            // SAFETY: as the caller promises.
            && unsafe { is_in_place(array) }?;
        if !is_allowed {
            return Ok(None);
        }
        let lasting = Lasting::new(array, runtime::vm().get_raw())?;
        // SAFETY: it is an array, and the runtime has said that this JVM lets the pin last.
        let address = unsafe { array.begin_pin() }?;
        LASTING_LEFT.fetch_sub(1, Relaxed);
        Ok(Some((address.cast(), Self { array: lasting, address: address.expose_provenance() })))
    }
}

impl Drop for LastingPin {
    fn drop(&mut self) {
        if let Some(array) = self.array.here() {
            // SAFETY: this is the address that pinning the array gave.
            unsafe { array.end_pin(self.address as *mut c_void, true) };
            LASTING_LEFT.fetch_add(1, Relaxed);
        }
    }
}
