//! `NativeMemory`.

use engine::{Result, buffer::scratch};

use crate::{convert::View, raw::Reference};

natives!(; anytime: allocate, reserve, release);

fn allocate(bytes: i32) -> Result<View> {
    let bytes = usize::try_from(bytes)?;
    Ok(View(scratch::allocate(bytes)?, bytes))
}

fn reserve(bytes: i32) -> Result<View> {
    let bytes = usize::try_from(bytes)?;
    Ok(View(scratch::reserve(bytes)?, bytes))
}

fn release(view: Reference, used: i64) -> Result<()> {
    // SAFETY: the runtime shows these views to nobody, and releases each after its last use.
    unsafe { scratch::release(view.direct_address(), usize::try_from(used)?) };
    Ok(())
}
