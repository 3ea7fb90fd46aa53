//! The few JNI calls of the hot paths, straight over `jni::sys`. The safe API costs a third of a
//! small message's time, and its guard for a pinned array makes JNI calls that forbid a second pin.
//!
//! Every value here is valid for one native call on its thread: the types are neither `Send` nor
//! constructible outside the conversions of arguments, whose Java types the JVM has checked.

use std::{
    cell::Cell,
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use engine::{Error, Result, datatype::Primitive, error::Class};
use jni::{
    Env, EnvUnowned, Outcome,
    sys::{
        JNI_ABORT, JNI_OK, JNI_VERSION_1_6, JNIEnv, JavaVM, jfieldID, jmethodID, jobject, jvalue,
    },
};

/// The calling thread's JNI environment.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Jni(*mut JNIEnv);

/// Calls a JNI function. The caller vouches for the arguments.
macro_rules! jni {
    ($jni:expr, $function:ident($($argument:expr),*)) => {
        ((**$jni.0).v1_6.$function)($jni.0, $($argument),*)
    };
}

/// A reference that Java passed, which may be null.
#[derive(Clone, Copy)]
pub struct Reference {
    pub jni: Jni,
    pub raw: jobject,
}

thread_local! {
    static PINS: Cell<u32> = const { Cell::new(0) };
}

/// Whether this thread has an array pinned, and so must not call Java.
pub fn holds_pin() -> bool {
    PINS.get() > 0
}

static IS_PINNED: AtomicBool = AtomicBool::new(false);

/// Whether the last thing that any thread did to an array was to pin it.
pub fn is_pinned() -> bool {
    IS_PINNED.load(Relaxed)
}

impl Jni {
    /// Runs `work` with the safe API.
    pub fn safely<T>(self, work: impl FnOnce(&mut Env<'_>) -> jni::errors::Result<T>) -> Result<T> {
        // SAFETY: the JVM passed this environment to the native call that is running.
        let mut env = unsafe { EnvUnowned::from_raw(self.0) };
        match env.with_env_no_catch(work).into_outcome() {
            Outcome::Ok(value) => Ok(value),
            Outcome::Err(error) => Err(Error::new(Class::Intern, format_args!("JNI: {error}"))),
            Outcome::Panic(payload) => std::panic::resume_unwind(payload),
        }
    }

    /// A direct byte buffer over native memory. Its constructor is Java code and may overflow the
    /// stack, on which the safe API's sorting of exceptions recurses until the process dies.
    ///
    /// # Safety
    ///
    /// The memory must outlive every use of the buffer.
    pub unsafe fn new_direct_buffer(self, address: *mut u8, bytes: usize) -> Result<jobject> {
        // SAFETY: as the caller promises.
        let buffer =
            unsafe { jni!(self, NewDirectByteBuffer(address.cast(), i64::try_from(bytes)?)) };
        ensure!(
            !self.has_exception() && !buffer.is_null(),
            NoMem,
            "the JVM cannot make a direct buffer"
        );
        Ok(buffer)
    }

    fn unless_thrown<T>(self, answer: T) -> Result<T> {
        ensure!(!self.has_exception(), Intern, "a call into Java has thrown");
        Ok(answer)
    }

    pub fn has_exception(self) -> bool {
        // SAFETY: this takes no argument.
        unsafe { jni!(self, ExceptionCheck()) }
    }
}

impl Reference {
    pub fn is_null(self) -> bool {
        self.raw.is_null()
    }

    /// # Safety
    ///
    /// This must be an object with the method, which takes the arguments and returns a boolean.
    pub unsafe fn call(self, method: jmethodID, arguments: &[jvalue]) -> Result<bool> {
        // SAFETY: as the caller promises.
        self.jni.unless_thrown(unsafe {
            jni!(self.jni, CallBooleanMethodA(self.raw, method, arguments.as_ptr()))
        })
    }

    /// # Safety
    ///
    /// This must be a class with the static method, which takes the arguments and returns a byte.
    pub unsafe fn call_static(self, method: jmethodID, arguments: &[jvalue]) -> Result<i8> {
        // SAFETY: as the caller promises.
        self.jni.unless_thrown(unsafe {
            jni!(self.jni, CallStaticByteMethodA(self.raw, method, arguments.as_ptr()))
        })
    }

    /// Gives up a reference that we made, so that loops do not pile them up.
    pub fn delete(self) {
        // SAFETY: this is a live local reference or null.
        unsafe { jni!(self.jni, DeleteLocalRef(self.raw)) }
    }

    /// # Safety
    ///
    /// This must be an object that has the field.
    #[inline]
    pub unsafe fn long_field(self, field: jfieldID) -> i64 {
        // SAFETY: as the caller promises.
        unsafe { jni!(self.jni, GetLongField(self.raw, field)) }
    }

    /// The address of a direct buffer, or null.
    #[inline]
    pub fn direct_address(self) -> *mut u8 {
        // SAFETY: this accepts any reference.
        unsafe { jni!(self.jni, GetDirectBufferAddress(self.raw)).cast() }
    }

    /// # Safety
    ///
    /// This must be an array.
    #[inline]
    pub unsafe fn length(self) -> i32 {
        // SAFETY: as the caller promises.
        unsafe { jni!(self.jni, GetArrayLength(self.raw)) }
    }

    /// # Safety
    ///
    /// This must be an array of references that has the index.
    #[inline]
    pub unsafe fn element(self, index: i32) -> Self {
        // SAFETY: as the caller promises.
        Self { raw: unsafe { jni!(self.jni, GetObjectArrayElement(self.raw, index)) }, ..self }
    }

    /// Copies elements out of an array, or into it if `writes`.
    ///
    /// # Safety
    ///
    /// This must be an array of `element` that has the range, and `native` must be valid for it.
    #[inline]
    pub unsafe fn copy_region(
        self,
        element: Primitive,
        start: i32,
        count: i32,
        native: *mut u8,
        writes: bool,
    ) {
        macro_rules! region {
            ($($element:ident $get:ident $set:ident,)*) => {
                // SAFETY: as the caller promises.
                unsafe {
                    match (element, writes) {$(
                        (Primitive::$element, false) => jni!(self.jni, $get(self.raw, start, count, native.cast())),
                        (Primitive::$element, true) => jni!(self.jni, $set(self.raw, start, count, native.cast())),
                    )*}
                }
            };
        }
        region! {
            Byte GetByteArrayRegion SetByteArrayRegion,
            Boolean GetBooleanArrayRegion SetBooleanArrayRegion,
            Char GetCharArrayRegion SetCharArrayRegion,
            Short GetShortArrayRegion SetShortArrayRegion,
            Int GetIntArrayRegion SetIntArrayRegion,
            Long GetLongArrayRegion SetLongArrayRegion,
            Float GetFloatArrayRegion SetFloatArrayRegion,
            Double GetDoubleArrayRegion SetDoubleArrayRegion,
        }
    }

    /// The address of an array, which does not move while the pin lives.
    ///
    /// # Safety
    ///
    /// This must be an array of primitives, and until the pin is dropped the thread must make no JNI
    /// call but to pin another.
    #[inline]
    pub unsafe fn pin_array(self, writes: bool) -> Result<(*mut u8, Pin)> {
        // SAFETY: as the caller promises.
        let address = unsafe { self.begin_pin() }?;
        PINS.set(PINS.get() + 1);
        IS_PINNED.store(true, Relaxed);
        Ok((address.cast(), Pin { array: self, address, writes }))
    }

    /// # Safety
    ///
    /// This must be an array of primitives, and the pin must end as soon as this JVM needs it to.
    #[inline]
    pub unsafe fn begin_pin(self) -> Result<*mut c_void> {
        // SAFETY: as the caller promises.
        let address =
            unsafe { jni!(self.jni, GetPrimitiveArrayCritical(self.raw, ptr::null_mut())) };
        ensure!(!address.is_null(), NoMem, "the JVM cannot pin the array");
        Ok(address)
    }

    /// # Safety
    ///
    /// The address must be one that [`Self::begin_pin`] has given for this array.
    #[inline]
    pub unsafe fn end_pin(self, address: *mut c_void, was_written: bool) {
        let mode = if was_written { 0 } else { JNI_ABORT };
        // SAFETY: as the caller promises.
        unsafe { jni!(self.jni, ReleasePrimitiveArrayCritical(self.raw, address, mode)) }
    }
}

/// A reference that outlasts the native call, on any thread.
pub struct Lasting {
    vm: *mut JavaVM,
    raw: jobject,
}

// SAFETY: the JVM and a global reference belong to all threads.
unsafe impl Send for Lasting {}
// SAFETY: as for `Send`.
unsafe impl Sync for Lasting {}

impl Lasting {
    pub fn new(reference: Reference, vm: *mut JavaVM) -> Result<Self> {
        // SAFETY: this is a live reference or null.
        let raw = unsafe { jni!(reference.jni, NewGlobalRef(reference.raw)) };
        ensure!(!raw.is_null(), NoMem, "the JVM cannot hold on to an object");
        Ok(Self { vm, raw })
    }

    /// The reference for the calling thread, if that is attached to the JVM.
    pub fn here(&self) -> Option<Reference> {
        let mut env = ptr::null_mut();
        // SAFETY: any thread may ask this.
        let status = unsafe { ((**self.vm).v1_4.GetEnv)(self.vm, &mut env, JNI_VERSION_1_6) };
        (status == JNI_OK).then_some(Reference { jni: Jni(env.cast()), raw: self.raw })
    }
}

impl Drop for Lasting {
    fn drop(&mut self) {
        if let Some(Reference { jni, raw }) = self.here() {
            // SAFETY: this is a global reference, which nobody uses any more.
            unsafe { jni!(jni, DeleteGlobalRef(raw)) };
        }
    }
}

/// An array that is pinned within one native call.
pub struct Pin {
    array: Reference,
    address: *mut c_void,
    writes: bool,
}

impl Drop for Pin {
    #[inline]
    fn drop(&mut self) {
        PINS.set(PINS.get() - 1);
        IS_PINNED.store(false, Relaxed);
        // SAFETY: this is the address that pinning the array gave.
        unsafe { self.array.end_pin(self.address, self.writes) }
    }
}
