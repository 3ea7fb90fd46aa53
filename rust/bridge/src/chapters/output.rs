//! `WholeLines`.

use engine::{
    Result,
    datatype::Primitive,
    output::{self, Stream},
};

use crate::raw::Reference;

natives!(; anytime: write, flush);

fn stream(is_error: bool) -> Stream {
    if is_error { Stream::Err } else { Stream::Out }
}

/// Returns whether it could.
fn write(is_error: bool, array: Reference, offset: i32, count: i32) -> Result<bool> {
    let mut bytes = vec![0; usize::try_from(count)?];
    // SAFETY: the runtime has checked that this is a range of an array of bytes.
    unsafe { array.copy_region(Primitive::Byte, offset, count, bytes.as_mut_ptr(), false) };
    Ok(output::write(stream(is_error), &bytes).is_ok())
}

fn flush(is_error: bool) -> Result<bool> {
    Ok(output::flush(stream(is_error)).is_ok())
}
