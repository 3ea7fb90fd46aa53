//! `Datatypes`. None of this calls MPI, so all of it works before Init.

use std::sync::Arc;

use engine::{
    Result,
    datatype::{Base, Datatype, Unit},
    handle::Ref,
    pack,
};

natives! {
    ; anytime: contiguous, vector, indexed, struct_, resized, duplicate, subarray, commit, describe,
    elements_in, bytes_of, object_slots,
}

fn unit(absolute: bool) -> Unit {
    if absolute { Unit::Absolute } else { Unit::Extents }
}

fn contiguous(count: i32, old: Ref<Datatype>) -> Result<Datatype> {
    Datatype::contiguous(count, &old.share())
}

fn vector(
    count: i32,
    length: i32,
    stride: i32,
    absolute: bool,
    old: Ref<Datatype>,
) -> Result<Datatype> {
    Datatype::vector(count, length, stride, unit(absolute), &old.share())
}

fn indexed(
    lengths: Vec<i32>,
    starts: Vec<i32>,
    absolute: bool,
    old: Ref<Datatype>,
) -> Result<Datatype> {
    Datatype::indexed(&lengths, &starts, unit(absolute), &old.share())
}

fn struct_(lengths: Vec<i32>, starts: Vec<i32>, olds: Vec<Arc<Datatype>>) -> Result<Datatype> {
    Datatype::structure(&lengths, &starts, &olds)
}

fn resized(old: Ref<Datatype>, lower: i32, extent: i32) -> Result<Datatype> {
    Datatype::resized(&old.share(), lower, extent)
}

fn duplicate(old: Ref<Datatype>) -> Result<Datatype> {
    Datatype::duplicate(&old.share())
}

fn subarray(
    sizes: Vec<i32>,
    subsizes: Vec<i32>,
    starts: Vec<i32>,
    row_major: bool,
    old: Ref<Datatype>,
) -> Result<Datatype> {
    Datatype::subarray([&sizes, &subsizes, &starts], row_major, &old.share())
}

fn commit(datatype: Ref<Datatype>) -> Result<()> {
    datatype.commit();
    Ok(())
}

/// The facts in the order of `Datatype.Facts`.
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
    pack::object_slots(&datatype, offset, count, usize::try_from(most)?)
}
