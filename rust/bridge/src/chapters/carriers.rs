//! `Carriers`.

use engine::Result;
use jni::{jni_sig, jni_str};

use crate::raw::Reference;

natives!(; anytime: scheduler);

/// The pool that runs virtual threads, from a field that reflection may not read.
fn scheduler(any: Reference) -> Result<Reference> {
    let raw = any.jni.safely(|env| {
        let (class, name) = (jni_str!("java/lang/VirtualThread"), jni_str!("DEFAULT_SCHEDULER"));
        let pool =
            env.get_static_field(class, name, jni_sig!("Ljava/util/concurrent/ForkJoinPool;"))?;
        Ok(pool.l()?.into_raw())
    })?;
    Ok(Reference { raw, ..any })
}
