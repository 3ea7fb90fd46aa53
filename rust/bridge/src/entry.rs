//! Turns a plain Rust function into a native method: the gate, the conversions, and the one place
//! where errors and panics become exceptions.

use std::{
    any::Any,
    ffi::c_void,
    mem,
    panic::{self, AssertUnwindSafe},
};

use engine::{Error, Result, error::Class, gate, handle::Handle};
use jni::sys::jclass;

use crate::{
    convert::{FromJava, IntoJava},
    raw::Jni,
    runtime,
};

/// A function ready to be bound.
pub struct Native {
    pub name: &'static str,
    pub signature: String,
    pub function: *mut c_void,
}

impl Native {
    /// Whether this is the function of a Java method: `graph_neighbors` of `graphNeighbors`.
    pub fn implements(&self, method: &str) -> bool {
        self.name.replace('_', "").eq_ignore_ascii_case(method.trim_end_matches('0'))
    }
}

/// Lists a chapter's functions. The first run inside the gate. Those after `anytime:` must not call
/// MPI, or must see to the gate themselves.
macro_rules! natives {
    ($($gated:ident),* $(,)? $(; anytime: $($ungated:ident),* $(,)?)?) => {
        pub fn natives() -> Vec<$crate::entry::Native> {
            use $crate::entry::Function;
            vec![
                $($gated.native::<true>(stringify!($gated)),)*
                $($($ungated.native::<false>(stringify!($ungated)),)*)?
            ]
        }
    };
}

/// A function item whose arguments and result convert.
pub trait Function<Arguments>: Copy {
    fn native<const GATED: bool>(self, name: &'static str) -> Native;
}

/// The first argument names the object whose error handler applies.
#[inline(always)]
fn run<R: IntoJava, const GATED: bool>(
    jni: Jni,
    owner: Handle,
    work: impl FnOnce() -> Result<R>,
) -> R::Raw {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let _pass = if GATED { Some(gate::enter()?) } else { None };
        work()?.into_java(jni)
    }));
    match outcome {
        Ok(Ok(raw)) => return raw,
        Ok(Err(error)) => runtime::throw(jni, owner, &error),
        Err(payload) => runtime::throw(jni, owner, &from_panic(&*payload)),
    }
    // SAFETY: results are JNI's integers and pointers, which the JVM ignores after a throw.
    unsafe { mem::zeroed() }
}

#[cold]
fn from_panic(payload: &(dyn Any + Send)) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or_default();
    Error::new(Class::Intern, format_args!("a fault in mpi4j: {text}"))
}

macro_rules! functions {
    (@one $($A:ident)*) => {
        #[allow(non_snake_case)]
        impl<F, R, $($A),*> Function<($($A,)*)> for F
        where
            F: Fn($($A),*) -> Result<R> + Copy,
            R: IntoJava,
            $($A: FromJava,)*
        {
            fn native<const GATED: bool>(self, name: &'static str) -> Native {
                unsafe extern "system" fn method<const GATED: bool, F, R, $($A),*>(
                    jni: Jni,
                    _: jclass,
                    $($A: $A::Raw),*
                ) -> R::Raw
                where
                    F: Fn($($A),*) -> Result<R> + Copy,
                    R: IntoJava,
                    $($A: FromJava,)*
                {
                    const { assert!(size_of::<F>() == 0) };
                    // SAFETY: a function item has no bytes, and `native` was given this one.
                    let function: F = unsafe { mem::zeroed() };
                    let owners: &[Handle] = &[$($A::owner($A),)* 0];
                    run::<R, GATED>(jni, owners[0], || function($($A::from_java(jni, $A)?),*))
                }
                let arguments: &[&str] = &[$($A::SIGNATURE),*];
                let signature = format!("({}){}", arguments.concat(), R::SIGNATURE);
                Native { name, signature, function: method::<GATED, F, R, $($A),*> as *mut c_void }
            }
        }
    };
    () => { functions!(@one); };
    ($first:ident $($rest:ident)*) => {
        functions!(@one $first $($rest)*);
        functions!($($rest)*);
    };
}

functions!(A1 A2 A3 A4 A5 A6 A7);
