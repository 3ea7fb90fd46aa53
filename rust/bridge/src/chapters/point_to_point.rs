//! `mpi4j.PointToPoint`.

use engine::{
    Rank, Result, Tag,
    buffer::Access,
    communicator::Comm,
    handle::{Handle, Kind, Object, Ref},
    point_to_point::{Mode, Origin},
    request::Status,
};

use crate::{
    convert::{Array, TypeHandle},
    memory::JavaMemory,
    raw::Reference,
};

natives!(send, start_send, receive, start_receive, send_receive, probe, check);

ordinal!(Mode: Standard Buffered Synchronous);

fn send(
    comm: Ref<Comm>,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    destination: Rank,
    tag: Tag,
    mode: Mode,
) -> Result<Handle> {
    let memory = JavaMemory::new(object, shape, place);
    comm.send(&memory.argument("buf", count, datatype), destination, tag, mode)
}

fn start_send(
    comm: Ref<Comm>,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    destination: Rank,
    tag: Tag,
    mode: Mode,
) -> Result<Handle> {
    let memory = JavaMemory::new(object, shape, place);
    comm.start_send(&memory.argument("buf", count, datatype), destination, tag, mode)
}

/// `from` is a communicator, or a message that a probe took.
#[inline(always)]
fn with_origin<T>(
    from: Handle,
    source: Rank,
    tag: Tag,
    work: impl FnOnce(Origin<'_>) -> Result<T>,
) -> Result<T> {
    let comm;
    work(if Kind::Message.includes(from) {
        Origin::Probed(from)
    } else {
        comm = Comm::find(from)?;
        Origin::check(&comm, source, tag)?
    })
}

/// Java knows source and tag unless it asked for them, so a receive returns only the length.
#[inline(always)]
pub(super) fn report(status: Status, matched: &Array<i32>) -> Result<isize> {
    matched.fill(&[status.source, status.tag])?;
    Ok(status.bytes)
}

fn receive(
    from: Handle,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    source: Rank,
    tag: Tag,
    matched: Array<i32>,
) -> Result<isize> {
    let memory = JavaMemory::new(object, shape, place);
    let buffer = memory.argument("buf", count, datatype);
    report(with_origin(from, source, tag, |origin| origin.receive(&buffer))?, &matched)
}

fn start_receive(
    from: Handle,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    source: Rank,
    tag: Tag,
) -> Result<Handle> {
    let memory = JavaMemory::new(object, shape, place);
    with_origin(
        from,
        source,
        tag,
        #[inline(always)]
        |origin| origin.start_receive(&memory.argument("buf", count, datatype)),
    )
}

fn send_receive(
    comm: Ref<Comm>,
    send: Reference,
    send_shape: i64,
    send_place: i64,
    send_count: i32,
    send_type: TypeHandle,
    destination: Rank,
    send_tag: Tag,
    receive: Reference,
    receive_shape: i64,
    receive_place: i64,
    receive_count: i32,
    receive_type: TypeHandle,
    source: Rank,
    receive_tag: Tag,
    matched: Array<i32>,
) -> Result<isize> {
    let send = JavaMemory::new(send, send_shape, send_place);
    let receive = JavaMemory::new(receive, receive_shape, receive_place);
    let status = comm.send_receive(
        (&send.argument("sendbuf", send_count, send_type), destination, send_tag),
        (
            &receive.argument("recvbuf", receive_count, receive_type),
            &Origin::check(&comm, source, receive_tag)?,
        ),
    )?;
    report(status, &matched)
}

/// Source, tag, length and the message's handle, if there is a message.
fn probe(
    comm: Ref<Comm>,
    source: Rank,
    tag: Tag,
    blocks: bool,
    takes: bool,
) -> Result<Option<Vec<i64>>> {
    let found = Origin::check(&comm, source, tag)?.probe(blocks, takes)?;
    Ok(found.map(|(status, message)| {
        vec![status.source.into(), status.tag.into(), status.bytes as i64, message]
    }))
}

/// Checks the arguments of a send or a receive that starts later.
fn check(
    comm: Ref<Comm>,
    object: Reference,
    shape: i64,
    place: i64,
    count: i32,
    datatype: TypeHandle,
    peer: Rank,
    tag: Tag,
    sends: bool,
) -> Result<()> {
    let memory = JavaMemory::new(object, shape, place);
    let buffer = memory.argument("buf", count, datatype);
    if sends { buffer.check(Access::Read) } else { buffer.check_receive() }?;
    comm.check_envelope(peer, tag, sends)
}
