//! `mpi4j.Requests`.

use std::cell::Cell;

use engine::{
    Result,
    handle::Handle,
    request::{self, Until, cancel, release},
};

use crate::{
    convert::{Array, References},
    memory::JavaMemory,
    raw::Reference,
};

natives!(complete, cancel, release);

ordinal!(Until: Tested Any All);

/// What `Transfer` reads in the first of a request's two slots, in place of a message's length.
const UNFINISHED: i64 = -1;
const CANCELLED: i64 = -2;
const FAILED: i64 = -3;

/// `slots` has two for each request. The first comes with its handle and goes back with the length
/// of its message, and the second gets source and tag, or an error class. `arrays` has the array of
/// each. Returns the error messages, if any request failed.
fn complete(slots: Array<i64>, arrays: References, until: Until) -> Result<Option<Vec<String>>> {
    let mut values = slots.read()?.unwrap_or_default();
    let handles: Vec<Handle> = values
        .chunks_exact_mut(2)
        .map(|pair| std::mem::replace(&mut pair[0], UNFINISHED))
        .collect();
    let (mut failures, taken) = (None, Cell::new(None::<Reference>));
    let memory = |index, storage| {
        // SAFETY: the runtime passes an array for each handle.
        let array = unsafe { arrays.get(index) }?;
        if let Some(previous) = taken.replace(Some(array)) {
            previous.delete();
        }
        Ok(JavaMemory::again(array, storage))
    };
    let outcome = request::complete(&handles, until, memory, |index, outcome| {
        let pair = match outcome {
            Ok(status) if status.cancelled => [CANCELLED, 0],
            Ok(status) => [
                status.bytes as i64,
                i64::from(status.source) << 32 | i64::from(status.tag) & 0xffff_ffff,
            ],
            Err(error) => {
                failures.get_or_insert_with(|| vec![String::new(); handles.len()])[index] =
                    error.to_string();
                [FAILED, error.class() as i64]
            }
        };
        values[2 * index..][..2].copy_from_slice(&pair);
    });
    slots.fill(&values)?;
    outcome.map(|()| failures)
}
