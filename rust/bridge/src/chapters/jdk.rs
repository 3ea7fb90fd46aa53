//! `Jdk`.

use engine::Result;
use jni::{JValue, jni_sig, jni_str, objects::JObject};

use crate::raw::Reference;

natives!(; anytime: open);

/// Does what `setAccessible` does. JNI may reach any member, but only slowly.
fn open(member: Reference) -> Result<()> {
    member.jni.safely(|env| {
        // SAFETY: it is a live local reference, which this neither deletes nor keeps.
        let member = unsafe { JObject::from_raw(env, member.raw) };
        env.set_field(&member, jni_str!("override"), jni_sig!("Z"), JValue::Bool(true))
    })
}
