//! `mpi4j.Runs`: blocking calls on runs of numbers, whose bounds the runtime has checked.

use std::ptr;

use engine::{
    Rank, Result, Tag,
    buffer::Run,
    collective::{Movement, Op, Reduction},
    communicator::Comm,
    datatype::Primitive,
    handle::Ref,
    point_to_point::{Mode, Origin},
    request::Status,
};

use crate::{
    convert::Array,
    raw::{Pin, Reference},
    runtime,
};

natives!(send, receive, send_receive, move_blocks, reduce);

ordinal!(Primitive: Byte Boolean Char Short Int Long Float Double);

/// What `Runs` reads in place of a message's length.
const DECLINED: i32 = -1;

/// A run on its way to the engine.
#[derive(Clone, Copy)]
struct Side {
    /// The array, if it is to be pinned. Until then the address counts from its start.
    array: Option<Reference>,
    address: *mut u8,
    bytes: isize,
    /// Whether this is a direct buffer that has no address.
    is_lost: bool,
}

impl Side {
    /// Takes what `Runs.place` gave for a buffer.
    #[inline(always)]
    fn new(buffer: Reference, place: i64, bytes: isize) -> Self {
        const DIRECT: i64 = 1;
        const PINNED: i64 = 2;
        // SAFETY: the runtime says so only of direct buffers.
        let origin = (place & 3 == DIRECT).then(|| unsafe { runtime::address_of(buffer) });
        let is_lost = origin.is_some_and(<*mut u8>::is_null);
        #[allow(clippy::cast_possible_truncation)] // Addresses have 64 bits.
        let address =
            (origin.unwrap_or(ptr::null_mut()) as isize + (place >> 2) as isize) as *mut u8;
        Self { array: (place & 3 == PINNED).then_some(buffer), address, bytes, is_lost }
    }

    /// The run, which is valid while the pin lives. With `None` the call takes the general way.
    #[inline(always)]
    fn open(self, writes: bool) -> Result<Option<(Run, Option<Pin>)>> {
        if self.is_lost {
            return Ok(None);
        }
        let (mut address, mut pin) = (self.address, None);
        if let Some(array) = self.array {
            if !Run::admits_pin(self.bytes) {
                return Ok(None);
            }
            // SAFETY: this is an array of numbers, and callers make no JNI call under the pin.
            let (start, held) = unsafe { array.pin(writes) }?;
            (address, pin) = (start.wrapping_add(address.addr()), Some(held));
        }
        // SAFETY: the runtime has checked that the bytes lie in the buffer, which the call holds.
        Ok(Some((unsafe { Run::new(address, self.bytes) }, pin)))
    }
}

/// Shows a side to a call, or returns `None`.
#[inline(always)]
fn with_one<T>(
    side: Side,
    writes: bool,
    call: impl FnOnce(Run) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let Some((run, _pin)) = side.open(writes)? else { return Ok(None) };
    call(run)
}

/// Shows a call its two sides, unless they overlap, which MPI forbids.
#[inline(always)]
fn with_two<T>(
    send: Side,
    receive: Side,
    call: impl FnOnce(Run, Run) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let Some((to, _written)) = receive.open(true)? else { return Ok(None) };
    let Some((from, _read)) = send.open(false)? else { return Ok(None) };
    if from.overlaps(to) { Ok(None) } else { call(from, to) }
}

/// Reports a receive as the general way does, unless it was declined.
#[inline(always)]
fn report(status: Option<Status>, matched: &Array<i32>) -> Result<i32> {
    let Some(status) = status else { return Ok(DECLINED) };
    Ok(i32::try_from(super::point_to_point::report(status, matched)?)?)
}

#[inline(always)]
fn send(
    comm: Ref<Comm>,
    buffer: Reference,
    place: i64,
    count: i32,
    element: Primitive,
    destination: Rank,
    tag: Tag,
    mode: Mode,
) -> Result<bool> {
    let side = Side::new(buffer, place, count as isize * element.size());
    let call = |run| comm.send_run((run, count, element), destination, tag, mode);
    Ok(with_one(side, false, call)?.is_some())
}

#[inline(always)]
fn receive(
    comm: Ref<Comm>,
    buffer: Reference,
    place: i64,
    room: i32,
    source: Rank,
    tag: Tag,
    matched: Array<i32>,
) -> Result<i32> {
    let origin = Origin::check(&comm, source, tag)?;
    let side = Side::new(buffer, place, room as isize);
    report(with_one(side, true, |run| origin.receive_run(run).map(Some))?, &matched)
}

fn send_receive(
    comm: Ref<Comm>,
    send: Reference,
    send_place: i64,
    count: i32,
    element: Primitive,
    destination: Rank,
    send_tag: Tag,
    receive: Reference,
    receive_place: i64,
    room: i32,
    source: Rank,
    receive_tag: Tag,
    matched: Array<i32>,
) -> Result<i32> {
    let origin = Origin::check(&comm, source, receive_tag)?;
    let send = Side::new(send, send_place, count as isize * element.size());
    let receive = Side::new(receive, receive_place, room as isize);
    let call = |from, to| {
        comm.exchange_runs(((from, count, element), destination, send_tag), (to, &origin)).map(Some)
    };
    report(with_two(send, receive, call)?, &matched)
}

#[inline(always)]
fn move_blocks(
    comm: Ref<Comm>,
    movement: Movement,
    send: Reference,
    send_place: i64,
    sent: i32,
    receive: Reference,
    receive_place: i64,
    room: i32,
    count: i32,
    element: Primitive,
    root: Rank,
) -> Result<bool> {
    let mut send = Side::new(send, send_place, sent as isize);
    let mut receive = Side::new(receive, receive_place, room as isize);
    if movement == Movement::Bcast && root == comm.rank() {
        (send, receive) = (receive, send);
    }
    // SAFETY: the runtime has measured each side by the blocks that this rank's part needs.
    let call = |from, to| unsafe { comm.move_runs(movement, (from, to), (count, element), root) };
    Ok(with_two(send, receive, |from, to| call(from, to).map(Some))?.is_some())
}

#[inline(always)]
fn reduce(
    comm: Ref<Comm>,
    reduction: Reduction,
    send: Reference,
    send_place: i64,
    sent: i32,
    receive: Reference,
    receive_place: i64,
    room: i32,
    count: i32,
    element: Primitive,
    op: Op,
    root: Rank,
) -> Result<bool> {
    let send = Side::new(send, send_place, sent as isize);
    let receive = Side::new(receive, receive_place, room as isize);
    // SAFETY: as in `move_blocks`.
    let call =
        |from, to| unsafe { comm.reduce_runs(reduction, (from, to), (count, element), op, root) };
    Ok(with_two(send, receive, call)?.is_some())
}
