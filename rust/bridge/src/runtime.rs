//! Calls up into the Java runtime.

use std::{sync::Arc, thread};

use engine::{Error, Result, abort::abort, buffer::PinScope, handle::Handle, op::user::Function};
use jni::{
    Env, JValue, JavaVM, jni_sig, jni_str,
    objects::{Global, JClass, JFieldID, JMethodID, JObject, JStaticMethodID},
    sys::jvalue,
};
use once_cell::sync::OnceCell;

use crate::raw::{self, Jni, Lasting, Reference};

struct Runtime {
    vm: JavaVM,
    bridge: Global<JClass<'static>>,
    pin_scope: JStaticMethodID,
    copy: JStaticMethodID,
    /// `Reducer.apply`.
    apply: JMethodID,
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

pub fn vm() -> &'static JavaVM {
    &runtime().vm
}

pub fn bridge() -> &'static Global<JClass<'static>> {
    &runtime().bridge
}

pub fn start(env: &mut Env<'_>, bridge: &JClass<'_>) -> jni::errors::Result<()> {
    let (tracked, reducer) =
        (jni_str!("mpi4j/internal/Tracked"), jni_str!("mpi4j/internal/Reducer"));
    let copies = jni_sig!("(Ljava/lang/Object;ILjava/nio/ByteBuffer;Z)B");
    let runtime = Runtime {
        vm: env.get_java_vm()?,
        bridge: env.new_global_ref(bridge)?,
        pin_scope: env.get_static_method_id(bridge, jni_str!("pinScope"), jni_sig!("()B"))?,
        copy: env.get_static_method_id(bridge, jni_str!("copy"), copies)?,
        apply: env.get_method_id(reducer, jni_str!("apply"), jni_sig!("(JJI)Z"))?,
        handle: env.get_field_id(tracked, jni_str!("handle"), jni_sig!("J"))?,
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

/// How long the pinning rule lets this thread hold a pin.
pub fn pin_scope(jni: Jni) -> Result<PinScope> {
    let Runtime { bridge, pin_scope, .. } = runtime();
    let class = Reference { jni, raw: bridge.as_raw() };
    // SAFETY: the method belongs to the class, takes nothing and returns a byte.
    let ordinal = unsafe { class.call_static(pin_scope.into_raw(), &[]) }?;
    Ok(PinScope::from(ordinal.unsigned_abs()))
}

/// Has Java copy between native memory and an array from an index on, into the array if it `stores`.
///
/// # Safety
///
/// The memory must be valid.
pub unsafe fn copy(
    array: Reference,
    index: i32,
    (native, bytes): (*mut u8, usize),
    stores: bool,
) -> Result<()> {
    let Runtime { bridge, copy, .. } = runtime();
    // SAFETY: the method keeps no reference to the view, belongs to the class and takes these.
    unsafe {
        let view = Reference { raw: array.jni.new_direct_buffer(native, bytes)?, ..array };
        let arguments = [
            jvalue { l: array.raw },
            jvalue { i: index },
            jvalue { l: view.raw },
            jvalue { z: stores },
        ];
        let outcome =
            Reference { raw: bridge.as_raw(), ..array }.call_static(copy.into_raw(), &arguments);
        view.delete();
        outcome.map(drop)
    }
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

/// The bytes between a direct buffer and the start of the one that it is a slice or a view of. The
/// JDK attaches that one to it, to keep the memory alive.
///
/// # Safety
///
/// The reference must be a direct buffer.
pub unsafe fn bytes_before(buffer: Reference) -> Result<isize> {
    // SAFETY: as the caller promises.
    let own = unsafe { address_of(buffer) };
    let start = buffer.jni.safely(|env| {
        // SAFETY: it is a live local reference, which this neither deletes nor keeps.
        let (mut view, mut start) = (unsafe { JObject::from_raw(env, buffer.raw) }, own);
        while env.is_instance_of(&view, jni_str!("sun/nio/ch/DirectBuffer"))? && !view.is_null() {
            // SAFETY: it is a direct buffer.
            start = unsafe { address_of(Reference { raw: view.as_raw(), ..buffer }) };
            let attachment = jni_sig!("()Ljava/lang/Object;");
            view = env.call_method(&view, jni_str!("attachment"), attachment, &[])?.l()?;
        }
        Ok(start)
    })?;
    Ok(isize::try_from(own.addr().saturating_sub(start.addr()))?)
}

/// Makes a reducer callable by MPI, on whichever thread MPI chooses.
///
/// # Safety
///
/// The reference must be a `Reducer`.
pub unsafe fn user_function(reducer: Reference) -> Result<Function> {
    let reducer = Lasting::new(reducer, runtime().vm.get_raw())?;
    Ok(Arc::new(move |from, into, count| {
        let [from, into] = [from, into.cast_const()].map(|address| address as i64);
        let apply = |reducer: Reference| {
            let arguments = [jvalue { j: from }, jvalue { j: into }, jvalue { i: count }];
            // SAFETY: the method belongs to the object, takes these and returns a boolean.
            unsafe { reducer.call(runtime().apply.into_raw(), &arguments) }.ok()
        };
        let attach_and_apply = || {
            let attached =
                |_: &mut Env<'_>| Ok::<_, jni::errors::Error>(reducer.here().and_then(apply));
            runtime().vm.attach_current_thread_for_scope(attached).ok()?
        };
        let outcome = match reducer.here() {
            // A thread that pinned before the reduction began gets here only if the collector pins
            // regions, so another thread can run Java meanwhile.
            _ if raw::holds_pin() => {
                thread::scope(|scope| scope.spawn(attach_and_apply).join()).ok().flatten()
            }
            Some(reducer) => apply(reducer),
            None => attach_and_apply(),
        };
        outcome.unwrap_or_else(|| {
            // The reducer keeps its function's exceptions, so the JVM itself is failing.
            eprintln!("mpi4j: the JVM cannot run a user operation");
            abort(1)
        })
    }))
}
