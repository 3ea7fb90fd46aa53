//! `mpi4j.Collectives`. Each function returns the handle of its request, unless it blocks.

use engine::{
    Rank, Result,
    collective::{Movement, Op, Operator, Reduction, Uneven},
    communicator::Comm,
    handle::{Handle, Ref},
};

use crate::{
    convert::{FromJava, TypeHandle},
    memory::JavaMemory,
    raw::Reference,
    runtime,
};

natives!(move_even, move_uneven, reduce);

ordinal!(Movement: Barrier Bcast Gather Scatter AllGather AllToAll NeighborAllGather NeighborAllToAll);
ordinal!(Reduction: Reduce AllReduce ReduceScatter ReduceScatterBlock Scan ExScan Local);
ordinal!(Op: Max Min Sum Prod Land Band Lor Bor Lxor Bxor MinLoc MaxLoc Replace NoOp);

/// The argument's name in the APIs: a call with one buffer just has `buf`.
fn names(send: &JavaMemory, receive: &JavaMemory, single: bool) -> (&'static str, &'static str) {
    if single || send.is_in_place() || receive.is_in_place() {
        ("buf", "buf")
    } else {
        ("sendbuf", "recvbuf")
    }
}

fn move_even(
    comm: Ref<Comm>,
    movement: Movement,
    send: Reference,
    send_shape: i64,
    send_place: i64,
    send_count: i32,
    send_type: TypeHandle,
    receive: Reference,
    receive_shape: i64,
    receive_place: i64,
    receive_count: i32,
    receive_type: TypeHandle,
    root: Rank,
    blocks: bool,
) -> Result<Handle> {
    let send = JavaMemory::new(send, send_shape, send_place);
    let receive = JavaMemory::new(receive, receive_shape, receive_place);
    let (from, to) = names(&send, &receive, movement == Movement::Bcast);
    let (from, to) = (
        send.argument(from, send_count, send_type),
        receive.argument(to, receive_count, receive_type),
    );
    comm.move_data(movement, (&from, None), (&to, None), root, blocks)
}

fn move_uneven(
    comm: Ref<Comm>,
    movement: Movement,
    send: Reference,
    send_shape: i64,
    send_place: i64,
    send_count: i32,
    send_counts: Option<Vec<i32>>,
    send_displacements: Option<Vec<i32>>,
    send_type: TypeHandle,
    send_types: Option<Vec<TypeHandle>>,
    receive: Reference,
    receive_shape: i64,
    receive_place: i64,
    receive_count: i32,
    receive_counts: Option<Vec<i32>>,
    receive_displacements: Option<Vec<i32>>,
    receive_type: TypeHandle,
    receive_types: Option<Vec<TypeHandle>>,
    root: Rank,
    blocks: bool,
) -> Result<Handle> {
    let side = |counts, displacements, types: Option<Vec<TypeHandle>>| {
        let datatypes = types.map(|types| types.iter().map(|datatype| datatype.0).collect());
        Uneven { counts, displacements, datatypes }
    };
    let outgoing = side(send_counts, send_displacements, send_types);
    let incoming = side(receive_counts, receive_displacements, receive_types);
    let send = JavaMemory::new(send, send_shape, send_place);
    let receive = JavaMemory::new(receive, receive_shape, receive_place);
    let (from, to) = names(&send, &receive, false);
    let (from, to) = (
        send.argument(from, send_count, send_type),
        receive.argument(to, receive_count, receive_type),
    );
    comm.move_data(movement, (&from, Some(&outgoing)), (&to, Some(&incoming)), root, blocks)
}

/// With a reducer, `op` says whether it commutes.
fn reduce(
    comm: Ref<Comm>,
    reduction: Reduction,
    send: Reference,
    send_shape: i64,
    send_place: i64,
    receive: Reference,
    receive_shape: i64,
    receive_place: i64,
    count: i32,
    counts: Option<Vec<i32>>,
    datatype: TypeHandle,
    op: i32,
    reducer: Reference,
    root: Rank,
    blocks: bool,
) -> Result<Handle> {
    let operator = if reducer.is_null() {
        Operator::Predefined(Op::from_java(reducer.jni, op)?)
    } else {
        Operator::User { function: runtime::user_function(reducer)?, commutes: op != 0 }
    };
    let send = JavaMemory::new(send, send_shape, send_place);
    let receive = JavaMemory::new(receive, receive_shape, receive_place);
    let (from, to) = names(&send, &receive, false);
    let (from, to) = (send.argument(from, count, datatype), receive.argument(to, count, datatype));
    comm.reduce(reduction, (&from, &to, counts.as_deref()), operator, root, blocks)
}
