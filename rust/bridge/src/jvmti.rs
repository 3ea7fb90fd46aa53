//! The few functions of the JVM's tool interface that a diagnosis needs. No job that runs well without
//! `--check` gets here. The numbers are those of `jvmti.h`.

use std::{
    ffi::c_void,
    mem, ptr, slice,
    sync::atomic::{AtomicI64, Ordering::Relaxed},
};

use engine::Result;
use jni::{
    JValue, jni_sig, jni_str,
    objects::JObject,
    sys::{JNI_OK, jobject},
};
use once_cell::sync::OnceCell;

use crate::{raw::Reference, runtime};

const VERSION_1_2: i32 = 0x3001_0200;
const CAN_TAG_OBJECTS: [u32; 4] = [1, 0, 0, 0];
const STACK_LOCAL: i32 = 24;

const DEALLOCATE: usize = 47;
const GET_STACK_TRACE: usize = 104;
const GET_TAG: usize = 106;
const SET_TAG: usize = 107;
const GET_OBJECTS_WITH_TAGS: usize = 114;
const FOLLOW_REFERENCES: usize = 115;
const DISPOSE_ENVIRONMENT: usize = 127;
const ADD_CAPABILITIES: usize = 142;

/// An environment, which has tags of its own.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Tool(*const *const *const c_void);

// SAFETY: an environment may be used by any thread of the JVM.
unsafe impl Send for Tool {}
// SAFETY: as for `Send`.
unsafe impl Sync for Tool {}

/// Calls a function by its number. The caller vouches for the arguments and their types.
macro_rules! jvmti {
    ($tool:expr, $number:ident($($argument:expr => $type:ty),*)) => {{
        let tool: Tool = $tool;
        // SAFETY: as the macro's documentation demands of its callers.
        let code = unsafe {
            let function: unsafe extern "system" fn(Tool, $($type),*) -> i32 = mem::transmute(*(*tool.0).add($number - 1));
            function(tool, $($argument),*)
        };
        ensure!(code == 0, Intern, "JVMTI's {} failed with {code}", stringify!($number));
    }};
}

impl Tool {
    /// Call on a thread of the JVM.
    fn new() -> Result<Self> {
        let (vm, mut tool) = (runtime::vm().get_raw(), ptr::null_mut());
        // SAFETY: the JVM answers with an environment, or with an error.
        let status = unsafe { ((**vm).v1_2.GetEnv)(vm, &mut tool, VERSION_1_2) };
        ensure!(status == JNI_OK, UnsupportedOperation, "this JVM has no tool interface");
        let tool = Self(tool.cast());
        jvmti!(tool, ADD_CAPABILITIES(&CAN_TAG_OBJECTS => *const [u32; 4]));
        Ok(tool)
    }

    fn lasting() -> Result<Self> {
        static TOOL: OnceCell<Tool> = OnceCell::new();
        TOOL.get_or_try_init(Self::new).copied()
    }
}

/// A method and a position in it.
pub type StackFrame = [usize; 2];

/// Fills in this thread's innermost frames, and leaves the rest as they are.
pub fn stack(frames: &mut [StackFrame]) -> Result<()> {
    let (most, mut count) = (i32::try_from(frames.len())?, 0);
    jvmti!(Tool::lasting()?, GET_STACK_TRACE(
        ptr::null_mut() => jobject, 0 => i32, most => i32, frames.as_mut_ptr() => *mut StackFrame, &mut count => *mut i32
    ));
    Ok(())
}

/// A positive number that no other object has.
pub fn identity(object: Reference) -> Result<i64> {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let (tool, mut tag) = (Tool::lasting()?, 0);
    jvmti!(tool, GET_TAG(object.raw => jobject, &mut tag => *mut i64));
    if tag == 0 {
        tag = LAST.fetch_add(1, Relaxed) + 1;
        jvmti!(tool, SET_TAG(object.raw => jobject, tag => i64));
    }
    Ok(tag)
}

/// Tags the objects in one thread's variables, and follows no reference.
unsafe extern "system" fn tag_local(
    kind: i32,
    info: *const [i64; 2],
    _class_tag: i64,
    _referrer_class_tag: i64,
    _size: i64,
    tag: *mut i64,
    _referrer_tag: *mut i64,
    _length: i32,
    thread: *const i64,
) -> i32 {
    // SAFETY: the details of such a reference start with its thread's tag and id.
    unsafe {
        if kind == STACK_LOCAL && (*info)[1] == *thread {
            *tag = 1;
        }
    }
    0
}

/// Adds the objects that a thread's methods hold in variables to a `Collection`.
pub fn add_locals(thread: i64, list: Reference) -> Result<()> {
    let (tool, mut callbacks) = (Tool::new()?, [ptr::null::<c_void>(); 16]);
    callbacks[1] = tag_local as *const c_void;
    jvmti!(tool, FOLLOW_REFERENCES(
        0 => i32, ptr::null_mut() => jobject, ptr::null_mut() => jobject, callbacks.as_ptr() => *const *const c_void, &thread => *const i64
    ));
    let added = list.jni.safely(|env| env.ensure_local_capacity(1 << 12)).and_then(|()| {
        let (mut count, mut objects) = (0_i32, ptr::null_mut());
        jvmti!(tool, GET_OBJECTS_WITH_TAGS(
            1 => i32, &1 => *const i64, &mut count => *mut i32, &mut objects => *mut *mut jobject, ptr::null_mut() => *mut *mut i64
        ));
        // SAFETY: the JVM has made an array of so many local references.
        let found = if count > 0 { unsafe { slice::from_raw_parts(objects, count.try_into()?) }.to_vec() } else { Vec::new() };
        jvmti!(tool, DEALLOCATE(objects.cast() => *mut u8));
        list.jni.safely(|env| {
            found.into_iter().try_for_each(|object| {
                // SAFETY: these are live local references, which this neither deletes nor keeps.
                let [list, object] = [list.raw, object].map(|it| unsafe { JObject::from_raw(env, it) });
                env.call_method(&list, jni_str!("add"), jni_sig!("(Ljava/lang/Object;)Z"), &[JValue::Object(&object)]).map(drop)
            })
        })
    });
    jvmti!(tool, DISPOSE_ENVIRONMENT());
    added
}
