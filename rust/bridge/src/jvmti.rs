//! The few functions of the JVM's tool interface that a diagnosis or a profile needs. No job that runs well
//! without `--check` or `--profile` gets here. The numbers are those of `jvmti.h`.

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
/// To tag objects, and to get bytecodes.
const CAPABILITIES: [u32; 4] = [1 | 8, 0, 0, 0];
const STACK_LOCAL: i32 = 24;

const SET_EVENT_NOTIFICATION_MODE: usize = 2;
const DEALLOCATE: usize = 47;
const GET_BYTECODES: usize = 75;
const GET_STACK_TRACE: usize = 104;
const GET_TAG: usize = 106;
const SET_TAG: usize = 107;
const GET_OBJECTS_WITH_TAGS: usize = 114;
const FOLLOW_REFERENCES: usize = 115;
const SET_EVENT_CALLBACKS: usize = 122;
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
        jvmti!(tool, ADD_CAPABILITIES(&CAPABILITIES => *const [u32; 4]));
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

/// Has the JVM call the first function when a collection stops the program's threads, and the second
/// before they go on. Neither may call the JVM.
pub fn watch_pauses(begin: fn(), end: fn()) -> Result<()> {
    const COLLECTION_EVENTS: [u32; 4] = [1 << 31, 0, 0, 0];
    const FIRST_EVENT: usize = 50;
    const EVENTS: [usize; 2] = [81, 82];
    const ENABLE: i32 = 1;
    static FUNCTIONS: OnceCell<[fn(); 2]> = OnceCell::new();
    extern "system" fn tell<const WHICH: usize>(_: Tool) {
        FUNCTIONS.get().inspect(|functions| functions[WHICH]());
    }
    FUNCTIONS.get_or_init(|| [begin, end]);
    let (tool, mut callbacks) = (Tool::lasting()?, [ptr::null(); EVENTS[1] - FIRST_EVENT + 1]);
    callbacks[EVENTS[0] - FIRST_EVENT] = tell::<0> as *const c_void;
    callbacks[EVENTS[1] - FIRST_EVENT] = tell::<1> as *const c_void;
    let bytes = i32::try_from(size_of_val(&callbacks))?;
    jvmti!(tool, ADD_CAPABILITIES(&COLLECTION_EVENTS => *const [u32; 4]));
    jvmti!(tool, SET_EVENT_CALLBACKS(callbacks.as_ptr() => *const *const c_void, bytes => i32));
    for event in EVENTS.map(i32::try_from) {
        jvmti!(tool, SET_EVENT_NOTIFICATION_MODE(ENABLE => i32, event? => i32, ptr::null_mut() => jobject));
    }
    Ok(())
}

/// A variable of a method that is under way.
#[derive(Clone, Copy)]
#[repr(C)]
struct Local {
    _thread_tag: i64,
    thread: i64,
    _depth: i32,
    method: *mut c_void,
    position: i64,
    slot: i32,
}

/// The variables of a thread that hold objects, each with the tag of its object.
struct Locals(i64, Vec<(Local, i64)>);

/// Notes a reference from such a variable, and follows no reference.
unsafe extern "system" fn note_local(
    kind: i32,
    local: *const Local,
    _class_tag: i64,
    _referrer_class_tag: i64,
    _size: i64,
    tag: *mut i64,
    _referrer_tag: *mut i64,
    _length: i32,
    locals: *mut Locals,
) -> i32 {
    // SAFETY: these are the details of a reference of this kind, and what `add_rethrown` has passed.
    unsafe {
        let Locals(thread, found) = &mut *locals;
        if kind == STACK_LOCAL && (*local).thread == *thread {
            if *tag == 0 {
                *tag = found.len().try_into().unwrap_or(0) + 1;
            }
            found.push((*local, *tag));
        }
    }
    0
}

impl Tool {
    /// Copies an array that the JVM has allocated, and frees it.
    ///
    /// # Safety
    ///
    /// It must have so many elements.
    unsafe fn take<T: Copy>(self, array: *mut T, count: i32) -> Result<Vec<T>> {
        let copy = match usize::try_from(count)? {
            0 => Vec::new(),
            // SAFETY: as the caller promises.
            count => unsafe { slice::from_raw_parts(array, count) }.to_vec(),
        };
        jvmti!(self, DEALLOCATE(array.cast() => *mut u8));
        Ok(copy)
    }

    /// Whether the method has yet to come to instructions that load the variable and throw it.
    fn is_thrown_later(self, Local { method, position, slot, .. }: Local) -> Result<bool> {
        const ALOAD: u8 = 0x19;
        const ALOAD_0: u8 = 0x2a;
        const WIDE: u8 = 0xc4;
        const ATHROW: u8 = 0xbf;
        let (mut count, mut code) = (0, ptr::null_mut());
        jvmti!(self, GET_BYTECODES(method => *mut c_void, &mut count => *mut i32, &mut code => *mut *mut u8));
        // SAFETY: the JVM has just made it.
        let code = unsafe { self.take(code, count) }?;
        let wanted = match u16::try_from(slot)?.to_be_bytes() {
            [0, slot @ 0..4] => vec![ALOAD_0 + slot, ATHROW],
            [0, slot] => vec![ALOAD, slot, ATHROW],
            [high, low] => vec![WIDE, ALOAD, high, low, ATHROW],
        };
        Ok(code.windows(wanted.len()).skip(position.try_into()?).any(|it| it == wanted))
    }
}

/// Adds to a `Collection` what a thread's methods hold in variables in order to throw it. That is how
/// a `finally` block and a `try` with resources keep an exception that is on its way up.
pub fn add_rethrown(thread: i64, list: Reference) -> Result<()> {
    let (tool, mut callbacks) = (Tool::new()?, [ptr::null::<c_void>(); 16]);
    callbacks[1] = note_local as *const c_void;
    let (mut locals, null) = (Locals(thread, Vec::new()), ptr::null_mut());
    jvmti!(tool, FOLLOW_REFERENCES(
        0 => i32, null => jobject, null => jobject,
        callbacks.as_ptr() => *const *const c_void, &mut locals => *mut Locals
    ));
    // A native method has no instructions.
    let thrown = locals.1.into_iter().filter(|it| tool.is_thrown_later(it.0).unwrap_or(false));
    let tags: Vec<_> = thrown.map(|it| it.1).collect();
    let (mut count, mut objects) = (0, ptr::null_mut());
    jvmti!(tool, GET_OBJECTS_WITH_TAGS(
        tags.len().try_into()? => i32, tags.as_ptr() => *const i64, &mut count => *mut i32,
        &mut objects => *mut *mut jobject, ptr::null_mut() => *mut *mut i64
    ));
    // SAFETY: the JVM has just made it.
    let objects = unsafe { tool.take(objects, count) }?;
    jvmti!(tool, DISPOSE_ENVIRONMENT());
    list.jni.safely(|env| {
        objects.into_iter().try_for_each(|object| {
            // SAFETY: these are live local references, which this neither deletes nor keeps.
            let [list, object] = [list.raw, object].map(|it| unsafe { JObject::from_raw(env, it) });
            let signature = jni_sig!("(Ljava/lang/Object;)Z");
            env.call_method(&list, jni_str!("add"), signature, &[JValue::Object(&object)]).map(drop)
        })
    })
}
