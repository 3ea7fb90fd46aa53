//! The natives of `mpi4j.grid.Variable`, which reads boxes of a NetCDF variable.

#[macro_use]
mod error;
mod axis;
mod cell;
mod decode;
mod field;
mod source;

use std::{
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicI64, Ordering},
    },
};

use jni::{
    Env, EnvUnowned, JValue,
    errors::ThrowRuntimeExAndDefault,
    jni_sig, jni_str,
    objects::{JByteArray, JClass, JIntArray, JString},
};

use crate::{
    cell::Primitive,
    error::{Error, Result},
    field::{Conventions, Field},
};

/// The open fields by handle. No handle is used twice, and a read outlives a close.
fn fields() -> MutexGuard<'static, BTreeMap<i64, Arc<Field>>> {
    static FIELDS: Mutex<BTreeMap<i64, Arc<Field>>> = Mutex::new(BTreeMap::new());
    FIELDS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn field(handle: i64) -> Result<Arc<Field>> {
    let Some(field) = fields().get(&handle).cloned() else { fail!(File, "the file is closed") };
    Ok(field)
}

/// Runs a native's work, and has `Variable.refuse` throw if it fails. A reader that panics has met
/// a file that it did not expect.
fn run<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    class: &JClass<'local>,
    work: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    let guarded = |env: &mut Env<'local>| -> jni::errors::Result<T> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(env)));
        outcome.unwrap_or_else(|_| Err(Error::damaged("the reader gave up"))).or_else(|error| {
            if !env.exception_check() {
                let message = env.new_string(&error.message)?;
                let arguments = [JValue::Int(error.reason as i32), JValue::Object(&message)];
                let signature = jni_sig!("(ILjava/lang/String;)V");
                env.call_static_method(class, jni_str!("refuse"), signature, &arguments)?;
            }
            Ok(T::default())
        })
    };
    env.with_env(guarded).resolve::<ThrowRuntimeExAndDefault>()
}

/// What `Variable`'s constructor parses: big-endian longs, and texts after their length.
fn describe(field: &Field) -> Vec<u8> {
    fn put(bytes: &mut Vec<u8>, text: &str, numbers: &[u64]) {
        bytes.extend((text.len() as u64).to_be_bytes());
        bytes.extend(text.as_bytes());
        bytes.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
    }
    let (layout, dimensions) = (field.values.layout(), &field.values.variable.dimensions);
    let counts = [dimensions.len(), layout.members.len(), layout.size].map(|it| it as u64);
    let mut bytes: Vec<_> = counts.iter().flat_map(|count| count.to_be_bytes()).collect();
    bytes.push(field.values.is_flagged().into());
    for (index, it) in dimensions.iter().enumerate().rev() {
        let (chunk, kind) = (field.values.variable.chunk[index], field.coordinates[index].0);
        put(&mut bytes, it.name(), &[it.length, chunk, kind as u64]);
    }
    for it in &layout.members {
        put(&mut bytes, &it.name, &[it.primitive as u64, it.offset as u64, it.count as u64]);
    }
    bytes
}

/// Takes the first `rank` numbers of a grid's axes, and returns them in the file's order.
fn in_file_order(env: &Env<'_>, axes: &JIntArray<'_>, rank: usize) -> Result<Vec<u64>> {
    let mut numbers = vec![0; rank];
    axes.get_region(env, 0, &mut numbers)?;
    Ok(numbers.iter().rev().map(|number| number.unsigned_abs().into()).collect())
}

/// `Variable.open`. A negative type asks for records.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_grid_Variable_open<'local>(
    env: EnvUnowned<'local>,
    class: JClass<'local>,
    path: JString<'local>,
    name: JString<'local>,
    primitive: i32,
    raw: bool,
) -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(1);
    run(env, &class, |env| {
        let to = usize::try_from(primitive).ok().map(|index| Primitive::ALL[index]);
        let (path, name) = (path.try_to_string(env)?, name.try_to_string(env)?);
        let conventions = if raw { Conventions::Raw } else { Conventions::All };
        let field = Field::open(Path::new(&path), &name, to, conventions)?;
        let handle = NEXT.fetch_add(1, Ordering::Relaxed);
        fields().insert(handle, Arc::new(field));
        Ok(handle)
    })
}

/// `Variable.describe`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_grid_Variable_describe<'local>(
    env: EnvUnowned<'local>,
    class: JClass<'local>,
    handle: i64,
) -> JByteArray<'local> {
    run(env, &class, |env| Ok(env.byte_array_from_slice(&describe(&*field(handle)?))?))
}

/// `Variable.read`: a box of the variable, or with an axis that is not negative, of its coordinates.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_grid_Variable_read<'local>(
    env: EnvUnowned<'local>,
    class: JClass<'local>,
    handle: i64,
    axis: i32,
    start: JIntArray<'local>,
    count: JIntArray<'local>,
) -> JByteArray<'local> {
    run(env, &class, |env| {
        let field = field(handle)?;
        let values = match usize::try_from(axis) {
            Ok(axis) => field.coordinates.iter().rev().nth(axis).and_then(|it| it.1.as_ref()),
            Err(_) => Some(&field.values),
        };
        let Some(values) = values else { fail!(Dimensions, "axis {axis} has no coordinates") };
        let rank = values.variable.dimensions.len();
        let (start, count) = (in_file_order(env, &start, rank)?, in_file_order(env, &count, rank)?);
        Ok(env.byte_array_from_slice(&values.read(&start, &count)?)?)
    })
}

/// `Variable.close`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_grid_Variable_close(
    _: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: i64,
) {
    fields().remove(&handle);
}
