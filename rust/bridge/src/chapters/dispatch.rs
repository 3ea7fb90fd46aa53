//! `Dispatch`: the one native of all calls with buffers or requests, and the frames that they use.

use engine::{
    Result,
    dispatch::{self, OwnedFrame},
    frame::{Frame, Shape},
};

use crate::{convert::View, raw::Reference};

natives!(; anytime: call, allocate, view, grow_list, deliver, failure_class, failure_text);

argument!(&'static OwnedFrame, "J", |_, address: i64| Ok(at(address)), owner: at(address).frame.owner);

#[inline(always)]
fn at(address: i64) -> &'static OwnedFrame {
    // SAFETY: the runtime passes only what `allocate` gave it, and frames are never freed.
    unsafe { &*(address as *const OwnedFrame) }
}

#[inline(always)]
fn call(
    frame: &'static OwnedFrame,
    send: Reference,
    receive: Reference,
    third: Reference,
) -> Result<i64> {
    // SAFETY: `Call` describes its arguments truly, on a frame that it has to itself.
    unsafe { dispatch::call(frame, [send, receive, third]) }
}

fn allocate() -> Result<i64> {
    Ok(std::ptr::from_ref(OwnedFrame::allocate()).expose_provenance().try_into()?)
}

fn view(owned: &'static OwnedFrame) -> Result<View> {
    Ok(View((&raw const owned.frame).cast_mut().cast(), size_of::<Frame>()))
}

fn grow_list(owned: &'static OwnedFrame, words: i32) -> Result<View> {
    let words = usize::try_from(words)?;
    // SAFETY: the runtime has the frame to itself, and replaces its views of the list.
    Ok(View(unsafe { owned.frame.grow_list(words) }?, words * size_of::<i64>()))
}

/// Returns the number of the delivery's failure, or -1.
fn deliver(owned: &'static OwnedFrame, number: i32, array: Reference, shape: i64) -> Result<i32> {
    let failure = owned.workspace.borrow_mut().deliver(number.try_into()?, array, Shape(shape));
    Ok(failure.map_or(Ok(-1), i32::try_from)?)
}

fn failure_class(owned: &'static OwnedFrame, number: i32) -> Result<i32> {
    Ok(owned.workspace.borrow().failure(number.try_into()?).class() as i32)
}

fn failure_text(owned: &'static OwnedFrame, number: i32) -> Result<String> {
    Ok(owned.workspace.borrow().failure(number.try_into()?).to_string())
}
