//! How the arguments and results of native methods cross JNI.

use std::{marker::PhantomData, ptr, sync::Arc};

use engine::{
    Result,
    communicator::Comm,
    datatype::{Datatype, Primitive},
    group::Group,
    handle::{self, Handle, Object, Ref},
    info::Info,
    numbering::Comparison,
};
use jni::{
    jni_str,
    objects::{JObject, JObjectArray, JPrimitiveArray, JString, TypeArray},
    sys::jobject,
};

use crate::{
    raw::{Jni, Reference},
    runtime,
};

/// An argument of a native method.
pub trait FromJava: Sized {
    /// What the JVM passes for [`Self::SIGNATURE`].
    type Raw: Copy;
    const SIGNATURE: &'static str;

    fn from_java(jni: Jni, raw: Self::Raw) -> Result<Self>;

    /// The handle whose error handler applies, if this is the first argument.
    #[inline]
    fn owner(_: Self::Raw) -> Handle {
        handle::NULL
    }
}

/// The result of a native method.
pub trait IntoJava {
    /// What the JVM expects for [`Self::SIGNATURE`].
    type Raw;
    const SIGNATURE: &'static str;

    fn into_java(self, jni: Jni) -> Result<Self::Raw>;
}

/// Implements [`FromJava`].
macro_rules! argument {
    ($type:ty, $signature:literal, |$jni:pat_param, $value:ident: $raw:ty| $body:expr $(, owner: $owner:expr)?) => {
        impl $crate::convert::FromJava for $type {
            type Raw = $raw;
            const SIGNATURE: &'static str = $signature;

            #[inline]
            fn from_java($jni: $crate::raw::Jni, $value: $raw) -> engine::Result<Self> {
                $body
            }

            $(#[inline]
            fn owner($value: $raw) -> engine::handle::Handle {
                $owner
            })?
        }
    };
}

/// Implements [`IntoJava`].
macro_rules! result {
    ($type:ty, $signature:literal, |$jni:pat_param, $value:pat_param| -> $raw:ty $body:block) => {
        impl $crate::convert::IntoJava for $type {
            type Raw = $raw;
            const SIGNATURE: &'static str = $signature;

            #[inline]
            fn into_java(self, $jni: $crate::raw::Jni) -> engine::Result<$raw> {
                let $value = self;
                $body
            }
        }
    };
}

argument!(bool, "Z", |_, value: bool| Ok(value));
argument!(i32, "I", |_, value: i32| Ok(value));
argument!(i64, "J", |_, value: i64| Ok(value), owner: value);
argument!(Reference, "Ljava/lang/Object;", |jni, raw: jobject| Ok(Self { jni, raw }));
result!(Reference, "Ljava/lang/Object;", |_, it| -> jobject { Ok(it.raw) });
result!((), "V", |_, ()| -> () { Ok(()) });
result!(bool, "Z", |_, value| -> bool { Ok(value) });
result!(i32, "I", |_, value| -> i32 { Ok(value) });
result!(i64, "J", |_, value| -> i64 { Ok(value) });
result!(isize, "J", |_, value| -> i64 { Ok(value as i64) });
result!(f64, "D", |_, value| -> f64 { Ok(value) });
result!(Comparison, "I", |_, value| -> i32 { Ok(value as i32) });

argument!(Ref<Comm>, "J", |_, handle: i64| Comm::find(handle), owner: handle);
result!(Option<Comm>, "J", |_, comm| -> i64 { Ok(comm.map_or(handle::NULL, Comm::register)) });

fn tracked(jni: Jni, raw: jobject) -> Handle {
    // SAFETY: the signatures that lead here name subclasses of `Tracked`.
    unsafe { runtime::handle_of(Reference { jni, raw }) }
}

argument!(Ref<Datatype>, "Lmpi4j/internal/Datatype;", |jni, raw: jobject| Datatype::find(tracked(
    jni, raw
)));
argument!(Ref<Group>, "Lmpi4j/internal/Group;", |jni, raw: jobject| Group::find(tracked(jni, raw)));
result!(Datatype, "J", |_, datatype| -> i64 { Ok(Datatype::register(datatype)) });
result!(Group, "J", |_, group| -> i64 { Ok(Group::register(group)) });

/// The element type of a Java array that crosses by copy.
pub trait Element: Copy + Default {
    const PRIMITIVE: Primitive;
    const ARRAY: &'static str;
}

macro_rules! elements {
    ($($type:ty, $primitive:ident, $signature:literal;)*) => {$(
        impl Element for $type {
            const PRIMITIVE: Primitive = Primitive::$primitive;
            const ARRAY: &'static str = $signature;
        }
        argument!(Option<Vec<$type>>, $signature, |jni, raw: jobject| Array::from_java(jni, raw)?.read());
        argument!(Vec<$type>, $signature, |jni, raw: jobject| present(Array::from_java(jni, raw)?.read()?));
    )*};
}

elements! {
    bool, Boolean, "[Z";
    i32, Int, "[I";
    i64, Long, "[J";
}

fn present<T>(value: Option<T>) -> Result<T> {
    let Some(value) = value else { fail!(Arg, "an array or string argument is null") };
    Ok(value)
}

/// An array of primitives that a native method reads or fills in place. It may be null.
pub struct Array<T>(Reference, PhantomData<T>);

impl<T: Element> FromJava for Array<T> {
    type Raw = jobject;
    const SIGNATURE: &'static str = T::ARRAY;

    #[inline]
    fn from_java(jni: Jni, raw: jobject) -> Result<Self> {
        Ok(Self(Reference { jni, raw }, PhantomData))
    }
}

impl<T: Element> Array<T> {
    #[inline]
    pub fn read(&self) -> Result<Option<Vec<T>>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: the signature makes this an array of `T`, and we copy exactly its length.
        unsafe {
            let length = self.0.length();
            let mut values = vec![T::default(); usize::try_from(length)?];
            self.0.copy_region(T::PRIMITIVE, 0, length, values.as_mut_ptr().cast(), false);
            Ok(Some(values))
        }
    }

    /// Fills the start of the array, if there is one. The JVM throws if it is too short.
    #[inline]
    pub fn fill(&self, values: &[T]) -> Result<()> {
        if !self.0.is_null() {
            let (count, values) = (i32::try_from(values.len())?, values.as_ptr().cast_mut());
            // SAFETY: the signature makes this an array of `T`, and the values are only read.
            unsafe { self.0.copy_region(T::PRIMITIVE, 0, count, values.cast(), true) };
        }
        Ok(())
    }
}

fn new_array<T: TypeArray>(jni: Jni, values: &[T]) -> Result<jobject> {
    jni.safely(|env| {
        let array = JPrimitiveArray::<T>::new(env, values.len())?;
        array.set_region(env, 0, values)?;
        Ok(array.into_raw())
    })
}

result!(Vec<i32>, "[I", |jni, values| -> jobject { new_array(jni, &values) });
result!(Vec<i64>, "[J", |jni, values| -> jobject { new_array(jni, &values) });
result!(Vec<Vec<i32>>, "[[I", |jni, rows| -> jobject { new_objects(jni, jni_str!("[I"), rows) });

fn objects<T: FromJava<Raw = jobject>>(jni: Jni, raw: jobject) -> Result<Option<Vec<T>>> {
    if raw.is_null() {
        return Ok(None);
    }
    let array = Reference { jni, raw };
    let convert = |index| {
        // SAFETY: the signatures that lead here name arrays of references, and the index is in range.
        let element = unsafe { array.element(index) };
        let value = T::from_java(jni, element.raw);
        element.delete();
        value
    };
    // SAFETY: as above.
    (0..unsafe { array.length() }).map(convert).collect::<Result<_>>().map(Some)
}

/// An array of a class that holds the values.
pub fn new_objects<T: IntoJava<Raw = jobject>>(
    jni: Jni,
    class: &jni::strings::JNIStr,
    values: Vec<T>,
) -> Result<jobject> {
    let length = i32::try_from(values.len())?;
    let array =
        jni.safely(|env| Ok(env.new_object_array(length, class, JObject::null())?.into_raw()))?;
    for (index, value) in values.into_iter().enumerate() {
        let raw = value.into_java(jni)?;
        jni.safely(|env| {
            // SAFETY: both are live local references of these types.
            let (array, value) = unsafe {
                (JObjectArray::<JObject>::from_raw(env, array), JObject::from_raw(env, raw))
            };
            array.set_element(env, index, value)
        })?;
        Reference { jni, raw }.delete();
    }
    Ok(array)
}

argument!(Vec<Arc<Datatype>>, "[Lmpi4j/internal/Datatype;", |jni, raw: jobject| {
    Ok(present(objects::<Ref<Datatype>>(jni, raw)?)?.iter().map(Ref::share).collect())
});

argument!(String, "Ljava/lang/String;", |jni, raw: jobject| {
    present((!raw.is_null()).then_some(()))?;
    // SAFETY: the signature makes this a string.
    jni.safely(|env| unsafe { JString::from_raw(env, raw) }.try_to_string(env))
});
argument!(Vec<String>, "[Ljava/lang/String;", |jni, raw: jobject| present(objects(jni, raw)?));
result!(String, "Ljava/lang/String;", |jni, text| -> jobject {
    jni.safely(|env| Ok(env.new_string(text)?.into_raw()))
});
result!(Vec<String>, "[Ljava/lang/String;", |jni, all| -> jobject {
    new_objects(jni, jni_str!("java/lang/String"), all)
});

// Hints cross as keys and values in turn, and null is none.
argument!(Info, "[Ljava/lang/String;", |jni, raw: jobject| Self::new(
    &objects(jni, raw)?.unwrap_or_default()
));
result!(Info, "[Ljava/lang/String;", |jni, info| -> jobject { info.entries()?.into_java(jni) });

impl<T: IntoJava<Raw = jobject>> IntoJava for Option<T> {
    type Raw = jobject;
    const SIGNATURE: &'static str = T::SIGNATURE;

    fn into_java(self, jni: Jni) -> Result<jobject> {
        self.map_or(Ok(ptr::null_mut()), |value| value.into_java(jni))
    }
}

/// Native memory that Java sees as a direct byte buffer. It must outlive every use of that buffer.
pub struct View(pub *mut u8, pub usize);

result!(View, "Ljava/nio/ByteBuffer;", |jni, View(address, bytes)| -> jobject {
    // SAFETY: as the type demands of those who make one.
    unsafe { jni.new_direct_buffer(address, bytes) }
});
