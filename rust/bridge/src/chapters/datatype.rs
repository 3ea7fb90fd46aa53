//! `mpi4j.Datatypes`. None of this calls MPI, so all of it works before Init.

use std::sync::Arc;

use engine::{
    Result, buffer,
    datatype::{Base, Datatype, Unit},
    handle::{Handle, Ref},
};

use crate::{convert::TypeHandle, memory::JavaMemory, raw::Reference};

natives! {
    ; anytime: contiguous, vector, indexed, struct_, resized, duplicate, subarray, commit, describe,
    elements_in, bytes_of, object_slots, pack, load,
}

fn unit(absolute: bool) -> Unit {
    if absolute { Unit::Absolute } else { Unit::Extents }
}

fn contiguous(count: i32, old: Ref<Datatype>) -> Result<Datatype> {
    Datatype::contiguous(count, &old)
}

fn vector(
    count: i32,
    length: i32,
    stride: i32,
    absolute: bool,
    old: Ref<Datatype>,
) -> Result<Datatype> {
    Datatype::vector(count, length, stride, unit(absolute), &old)
}

fn indexed(
    lengths: Vec<i32>,
    starts: Vec<i32>,
    absolute: bool,
    old: Ref<Datatype>,
) -> Result<Datatype> {
    Datatype::indexed(&lengths, &starts, unit(absolute), &old)
}

fn struct_(lengths: Vec<i32>, starts: Vec<i32>, olds: Vec<Arc<Datatype>>) -> Result<Datatype> {
    Datatype::structure(&lengths, &starts, &olds)
}

fn resized(old: Ref<Datatype>, lower: i32, extent: i32) -> Result<Datatype> {
    Datatype::resized(&old, lower, extent)
}

fn duplicate(old: Ref<Datatype>) -> Result<Datatype> {
    Datatype::duplicate(&old)
}

fn subarray(
    sizes: Vec<i32>,
    subsizes: Vec<i32>,
    starts: Vec<i32>,
    row_major: bool,
    old: Ref<Datatype>,
) -> Result<Datatype> {
    Datatype::subarray([&sizes, &subsizes, &starts], row_major, &old)
}

fn commit(datatype: Ref<Datatype>) -> Result<()> {
    datatype.commit();
    Ok(())
}

/// The facts in the order of `Type.Facts`.
fn describe(datatype: Ref<Datatype>) -> Result<Vec<i64>> {
    let base = match datatype.base() {
        Base::Of(primitive) => primitive as isize,
        Base::Object => 8,
        Base::Any => 9,
    };
    let data = datatype.data();
    let facts =
        [base, datatype.size(), datatype.lower_bound(), datatype.extent(), data.start, data.end];
    Ok(facts.map(|fact| fact as i64).into())
}

fn elements_in(datatype: Ref<Datatype>, bytes: i64) -> Result<isize> {
    Ok(datatype.elements_in(isize::try_from(bytes)?).unwrap_or(-1))
}

fn bytes_of(datatype: Ref<Datatype>, elements: i64) -> Result<isize> {
    ensure!(elements >= 0, Count, "count {elements} is negative");
    Ok(datatype.bytes_of(isize::try_from(elements)?))
}

fn object_slots(datatype: Ref<Datatype>, offset: i64, count: i32, most: i32) -> Result<Vec<i32>> {
    buffer::object_slots(&datatype, offset, count, usize::try_from(most)?)
}

fn pack(
    _owner: Handle,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    bytes: Reference,
    bytes_shape: i64,
    position: i64,
    unpacks: bool,
) -> Result<i32> {
    let (data, packed) =
        (JavaMemory::new(object, shape, place), JavaMemory::new(bytes, bytes_shape, position));
    if unpacks {
        buffer::unpack(
            &packed.argument("inbuf", 0, datatype),
            &data.argument("outbuf", count, datatype),
        )
    } else {
        buffer::pack(
            &data.argument("inbuf", count, datatype),
            &packed.argument("outbuf", 0, datatype),
        )
    }
}

/// Moves an operand of a user operation from MPI's memory to Java's, or back if `stores`.
fn load(
    address: i64,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    stores: bool,
) -> Result<()> {
    let memory = JavaMemory::new(object, shape, place);
    let (operand, packed) = (memory.argument("the operand", count, datatype), address as *mut u8);
    // SAFETY: the only caller, `Reducer`, passes the address and count that MPI gave it.
    unsafe { if stores { buffer::store(&operand, packed) } else { buffer::load(packed, &operand) } }
}
