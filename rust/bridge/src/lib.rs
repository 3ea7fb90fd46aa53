//! The JNI face of the engine.
//!
//! A native method is a plain Rust function in [`chapters`]: its arguments and result convert by
//! the traits of [`convert`], and [`entry`] turns its errors and panics into exceptions.

#[macro_use]
extern crate mpi4j_engine as engine;

#[macro_use]
mod entry;
#[macro_use]
mod convert;
mod caller;
mod chapters;
mod jvmti;
mod memory;
mod pinning;
mod raw;
mod runtime;

use jni::{
    Env, EnvUnowned, NativeMethod,
    errors::{Result, ThrowRuntimeExAndDefault},
    objects::{JClass, JObjectArray, JString},
    strings::JNIString,
};

/// `Bridge.start`: learns the runtime's classes, and the dialect of its API.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_Bridge_start<'local>(
    mut env: EnvUnowned<'local>,
    bridge: JClass<'local>,
    mpijava: bool,
    check_types: bool,
) {
    use engine::dialect::Dialect;
    env.with_env(|env| {
        env_logger::Builder::new()
            .filter_level(log::LevelFilter::Error)
            // It traces every argument that it converts.
            .filter_module("jni", log::LevelFilter::Error)
            .parse_env("MPI4J_LOG")
            .init();
        if mpijava { Dialect::MpiJava } else { Dialect::OpenMpi { check_types } }.adopt();
        engine::caller::adopt(&caller::Jvm);
        runtime::start(env, &bridge)
    })
    .resolve::<ThrowRuntimeExAndDefault>();
}

/// `Bridge.bind`: binds the native methods that a chapter's class declares. A private one
/// may add a zero to its function's name. It fails unless the two sides agree exactly.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_Bridge_bind<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    class: JClass<'local>,
    chapter: JString<'local>,
    declared: JObjectArray<'local, JString<'local>>,
) {
    env.with_env(|env: &mut Env<'local>| -> Result<()> {
        let chapter = chapter.try_to_string(env)?;
        let mut natives = chapters::natives(&chapter);
        for index in 0..declared.len(env)? {
            let element = declared.get_element(env, index)?;
            let name = element.try_to_string(env)?;
            env.delete_local_ref(element);
            let at = natives.iter().position(|native| native.implements(&name));
            let native = natives
                .swap_remove(at.unwrap_or_else(|| panic!("{chapter}.{name} has no function")));
            let (name, signature) = (JNIString::from(name), JNIString::from(native.signature));
            // SAFETY: the signature was derived from the function's own types.
            unsafe {
                let method = NativeMethod::from_raw_parts(&name, &signature, native.function);
                env.register_native_methods(&class, &[method])?;
            }
        }
        let unused: Vec<_> = natives.iter().map(|native| native.name).collect();
        assert!(unused.is_empty(), "{chapter} does not declare {unused:?}");
        Ok(())
    })
    .resolve::<ThrowRuntimeExAndDefault>();
}
