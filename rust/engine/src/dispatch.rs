//! The table of operations, and the one place through which every call with buffers or requests goes.

use std::{cell::RefCell, sync::atomic::Ordering::Relaxed};

use crate::{
    Result,
    buffer::Direction::{Load, Store},
    call::{Call, Lent},
    collective::{
        Collective as C,
        Counts::{Alike, Typed, Varying},
        Reduction as R, communicate, reduce,
    },
    file::{
        self,
        Action::{Read, Write},
        Coordination::{Independent, Together},
        Pointer,
    },
    frame::{Envelope, Frame},
    gate, observe, os,
    pack::{fingerprint, move_operand, pack},
    point_to_point::{Mode, Probe, probe, receive, send, send_receive},
    request::{
        Workspace,
        complete::{Until, complete},
    },
    routine::Routine,
    window::{self, Action},
};

/// A frame, and what the engine keeps with it from call to call.
#[repr(C)]
pub struct OwnedFrame {
    /// What the caller writes and reads.
    pub frame: Frame,
    /// Where it fetches what a completion has left.
    pub workspace: RefCell<Workspace>,
}

impl OwnedFrame {
    /// A new one. It is never freed, since callers reuse theirs.
    pub fn allocate() -> &'static Self {
        let owned =
            Box::leak(Box::new(Self { frame: Frame::new(), workspace: RefCell::default() }));
        observe::add_frame(&owned.frame);
        owned
    }
}

/// How much of a small array the caller should copy to its slot before a call, which saves the engine
/// asking for it. A wrong guess costs time, never safety.
#[derive(Clone, Copy)]
pub(crate) enum Guess {
    /// Nothing: the call does not read it.
    None,
    /// Its count of items.
    One,
    /// That for each rank.
    Each,
    /// The rest of the array.
    Rest,
}

/// An entry of the table, as callers know it.
pub(crate) struct Entry {
    pub name: &'static str,
    pub guesses: [Guess; 2],
}

type Function<A> = fn(&Call<'_, A>, &RefCell<Workspace>) -> Result<()>;

/// The `local` operations do not call MPI, and so work on any thread and in a user operation.
macro_rules! operations {
    (gated { $($gated:tt)* } local { $first:ident $($local:tt)* }) => {
        const FIRST_LOCAL: u8 = Routine::$first as u8;
        operations! { $($gated)* $first $($local)* }
    };
    ($($name:ident($send:ident, $receive:ident) = |$call:ident $(, $workspace:ident)?| $body:expr;)*) => {
        const _: () = {
            let (order, mut at) = ([$(Routine::$name as usize),*], 0);
            while at < order.len() {
                assert!(order[at] == at, "the table is not in the order of the routines");
                at += 1;
            }
        };

        pub(crate) const OPERATIONS: &[Entry] = &[
            $(Entry { name: stringify!($name), guesses: [Guess::$send, Guess::$receive] },)*
        ];

        #[inline(always)]
        #[allow(non_snake_case)]
        fn function<A: Lent>(operation: u8) -> Function<A> {
            $(fn $name<A: Lent>($call: &Call<'_, A>, _workspace: &RefCell<Workspace>) -> Result<()> {
                $(let $workspace = &mut _workspace.borrow_mut();)?
                $body
            })*
            let all: &[Function<A>] = const { &[$($name),*] };
            all[usize::from(operation)]
        }
    };
}

operations! {
    gated {
        SEND(One, None) = |call| send(call, Mode::Standard);
        BSEND(One, None) = |call| send(call, Mode::Buffered);
        SSEND(One, None) = |call| send(call, Mode::Synchronous);
        RECV(None, None) = |call| receive(call);
        SENDRECV(One, None) = |call| send_receive(call);
        PROBE(None, None) = |call| probe(call.frame, Probe::Look);
        MPROBE(None, None) = |call| probe(call.frame, Probe::Match);

        WAITSOME(None, None) = |call, workspace| complete(call, workspace, Until::Some);
        WAITALL(None, None) = |call, workspace| complete(call, workspace, Until::All);

        BARRIER(None, None) = |call| communicate(call, C::Barrier, Alike);
        BCAST(None, One) = |call| communicate(call, C::Bcast, Alike);
        GATHER(One, Each) = |call| communicate(call, C::Gather, Alike);
        GATHERV(One, Rest) = |call| communicate(call, C::Gather, Varying);
        SCATTER(Each, One) = |call| communicate(call, C::Scatter, Alike);
        SCATTERV(Rest, One) = |call| communicate(call, C::Scatter, Varying);
        ALLGATHER(One, Each) = |call| communicate(call, C::Allgather, Alike);
        ALLGATHERV(One, Rest) = |call| communicate(call, C::Allgather, Varying);
        ALLTOALL(Each, Each) = |call| communicate(call, C::Alltoall, Alike);
        ALLTOALLV(Rest, Rest) = |call| communicate(call, C::Alltoall, Varying);
        ALLTOALLW(Rest, Rest) = |call| communicate(call, C::Alltoall, Typed);
        NEIGHBOR_ALLGATHER(One, Rest) = |call| communicate(call, C::NeighborAllgather, Alike);
        NEIGHBOR_ALLGATHERV(One, Rest) = |call| communicate(call, C::NeighborAllgather, Varying);
        NEIGHBOR_ALLTOALL(Rest, Rest) = |call| communicate(call, C::NeighborAlltoall, Alike);
        NEIGHBOR_ALLTOALLV(Rest, Rest) = |call| communicate(call, C::NeighborAlltoall, Varying);

        REDUCE(One, None) = |call| reduce(call, R::Reduce);
        ALLREDUCE(One, None) = |call| reduce(call, R::Allreduce);
        REDUCE_SCATTER(Rest, None) = |call| reduce(call, R::ReduceScatter);
        REDUCE_SCATTER_BLOCK(Each, None) = |call| reduce(call, R::ReduceScatterBlock);
        SCAN(One, None) = |call| reduce(call, R::Scan);
        EXSCAN(One, None) = |call| reduce(call, R::Exscan);
        REDUCE_LOCAL(One, One) = |call| reduce(call, R::Local);

        PUT(None, None) = |call| window::access(call, Action::Put);
        GET(None, None) = |call| window::access(call, Action::Get);
        ACCUMULATE(None, None) = |call| window::access(call, Action::Accumulate);
        GET_ACCUMULATE(None, None) = |call| window::access(call, Action::GetAccumulate);
        COMPARE_AND_SWAP(None, None) = |call| window::compare_and_swap(call);

        READ_AT(None, None) = |call| file::transfer(call, (Read, Pointer::Explicit, Independent));
        READ_AT_ALL(None, None) = |call| file::transfer(call, (Read, Pointer::Explicit, Together));
        READ(None, None) = |call| file::transfer(call, (Read, Pointer::Own, Independent));
        READ_ALL(None, None) = |call| file::transfer(call, (Read, Pointer::Own, Together));
        READ_SHARED(None, One) = |call| file::transfer(call, (Read, Pointer::Shared, Independent));
        READ_ORDERED(None, One) = |call| file::transfer(call, (Read, Pointer::Shared, Together));
        WRITE_AT(One, None) = |call| file::transfer(call, (Write, Pointer::Explicit, Independent));
        WRITE_AT_ALL(One, None) = |call| file::transfer(call, (Write, Pointer::Explicit, Together));
        WRITE(One, None) = |call| file::transfer(call, (Write, Pointer::Own, Independent));
        WRITE_ALL(One, None) = |call| file::transfer(call, (Write, Pointer::Own, Together));
        WRITE_SHARED(One, None) = |call| file::transfer(call, (Write, Pointer::Shared, Independent));
        WRITE_ORDERED(One, None) = |call| file::transfer(call, (Write, Pointer::Shared, Together));
    }
    local {
        PACK(One, None) = |call| pack(call, Load);
        UNPACK(Rest, None) = |call| pack(call, Store);
        FILL_OPERAND(None, None) = |call| move_operand(call, Store);
        RETURN_OPERAND(One, None) = |call| move_operand(call, Load);
        FINGERPRINT(One, None) = |call| fingerprint(call);
    }
}

/// Makes the call that a frame describes. The result has flags, and above them a number.
///
/// # Safety
///
/// As for [`Call::new`].
#[inline(always)]
pub unsafe fn call<A: Lent>(owned: &OwnedFrame, arguments: [A; 3]) -> Result<i64> {
    let frame = &owned.frame;
    // SAFETY: as the caller promises.
    let call = unsafe { Call::new(frame, arguments) };
    frame.result.set(0);
    frame.matched.set(Envelope::NONE.word());
    let operation = frame.order.operation;
    let _pass = if operation < FIRST_LOCAL { Some(gate::enter()?) } else { None };
    let function = function(operation);
    frame.inside.store(os::thread::pointer(), Relaxed);
    let outcome = if observe::is_watching() {
        observe::watch(frame, || function(&call, &owned.workspace))
    } else {
        function(&call, &owned.workspace)
    };
    frame.inside.store(0, Relaxed);
    // SAFETY: the operation has returned. After a panic, the next call lets go.
    unsafe { frame.let_go() };
    outcome.map(|()| frame.result.get())
}
