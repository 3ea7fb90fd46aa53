//! Calls up into the Java runtime.

use std::{sync::Arc, thread};

use engine::{Error, Result, collective::user::Function, handle::Handle};
use jni::{
    Env, JValue, jni_sig, jni_str,
    objects::{Global, JClass, JFieldID, JObject, JStaticMethodID},
    signature::{Primitive, ReturnType},
    sys::jobject,
};
use once_cell::sync::OnceCell;

use crate::raw::{self, Jni, Reference};

struct Runtime {
    bridge: Global<JClass<'static>>,
    may_pin: JStaticMethodID,
    /// `Tracked.handle`.
    handle: JFieldID,
    /// `Buffer.address`.
    address: JFieldID,
}

static RUNTIME: OnceCell<Runtime> = OnceCell::new();

#[inline]
fn runtime() -> &'static Runtime {
    RUNTIME.get().expect("the loader starts the bridge")
}

pub fn start(env: &mut Env<'_>, bridge: &JClass<'_>) -> jni::errors::Result<()> {
    let tracked = env.find_class(jni_str!("mpi4j/Tracked"))?;
    let runtime = Runtime {
        bridge: env.new_global_ref(bridge)?,
        may_pin: env.get_static_method_id(bridge, jni_str!("mayPin"), jni_sig!("()Z"))?,
        handle: env.get_field_id(&tracked, jni_str!("handle"), jni_sig!("J"))?,
        address: env.get_field_id(
            jni_str!("java/nio/Buffer"),
            jni_str!("address"),
            jni_sig!("J"),
        )?,
    };
    RUNTIME.get_or_init(|| runtime);
    Ok(())
}

/// Leaves the API's exception pending, unless Java has thrown one of its own.
#[cold]
pub fn throw(jni: Jni, owner: Handle, error: &Error) {
    if jni.has_exception() {
        return;
    }
    // The method always throws, so the call always reports an error.
    let _ = jni.safely(|env| {
        let message = env.new_string(error.to_string())?;
        let arguments =
            [JValue::Long(owner), JValue::Int(error.class() as i32), JValue::Object(&message)];
        env.call_static_method(
            &runtime().bridge,
            jni_str!("fail"),
            jni_sig!("(JILjava/lang/String;)V"),
            &arguments,
        )
        .map(drop)
    });
}

/// Whether the pinning rule lets this thread wait with an array pinned.
pub fn may_pin(jni: Jni) -> Result<bool> {
    let (runtime, returns) = (runtime(), ReturnType::Primitive(Primitive::Boolean));
    // SAFETY: the method belongs to the class, takes nothing and returns a boolean.
    jni.safely(|env| unsafe {
        env.call_static_method_unchecked(&runtime.bridge, runtime.may_pin, returns, &[])?.z()
    })
}

/// The handle of a datatype or group. Taking the object keeps the collector from freeing it.
///
/// # Safety
///
/// The reference must be null or a `Tracked`.
#[inline]
pub unsafe fn handle_of(tracked: Reference) -> Handle {
    // SAFETY: as the caller promises.
    if tracked.is_null() { 0 } else { unsafe { tracked.long_field(runtime().handle.into_raw()) } }
}

/// A direct buffer's address. `GetDirectBufferAddress` reads this same field, after a test of the
/// class that Java has made already and that costs ten times as much.
///
/// # Safety
///
/// The reference must be a direct buffer.
#[inline]
pub unsafe fn address_of(buffer: Reference) -> *mut u8 {
    // SAFETY: as the caller promises.
    unsafe { buffer.long_field(runtime().address.into_raw()) as *mut u8 }
}

/// The Java object that frees a new handle when it is collected.
pub fn track(jni: Jni, handle: Handle) -> Result<jobject> {
    jni.safely(|env| {
        let (name, signature) = (jni_str!("track"), jni_sig!("(J)Ljava/lang/Object;"));
        Ok(env
            .call_static_method(&runtime().bridge, name, signature, &[JValue::Long(handle)])?
            .l()?
            .into_raw())
    })
}

/// Makes a `Reducer` callable by MPI, on whichever thread MPI chooses.
pub fn user_function(reducer: Reference) -> Result<Function> {
    let (vm, reducer) = reducer.jni.safely(|env| {
        // SAFETY: this is a live local reference.
        let local = unsafe { JObject::from_raw(env, reducer.raw) };
        Ok((env.get_java_vm()?, env.new_global_ref(local)?))
    })?;
    Ok(Arc::new(move |from, into, count| {
        let [from, into] = [from, into.cast_const()].map(|address| address as i64);
        let apply = || {
            vm.attach_current_thread_for_scope(|env| {
                let arguments = [JValue::Long(from), JValue::Long(into), JValue::Int(count)];
                env.call_method(&reducer, jni_str!("apply"), jni_sig!("(JJI)V"), &arguments)
                    .map(drop)
            })
        };
        // A thread that pinned before the reduction began gets here only if the collector pins
        // regions, so another thread can run Java meanwhile.
        let outcome = if raw::holds_pin() {
            thread::scope(|scope| scope.spawn(apply).join())
        } else {
            Ok(apply())
        };
        if !matches!(outcome, Ok(Ok(()))) {
            // The reducer keeps its function's exceptions, so the JVM itself is failing.
            eprintln!("mpi4j: cannot run a user operation: {outcome:?}");
            engine::environment::abort(1);
        }
    }))
}
