//! Workarounds for what MPI libraries get wrong, each with its version and reason.

mod neighbors;

use std::{
    env,
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicBool, AtomicU8, Ordering},
    time::Instant,
};

pub use neighbors::swapped_dimensions;
use once_cell::sync::{Lazy, OnceCell};

use crate::{
    Error, Result, Tag,
    buffer::Wire,
    collective::Op,
    communicator::Comm,
    datatype::{Datatype, Primitive},
    environment,
    error::Class,
    gate, request,
    sys::{self, Owned, ffi},
};

pub fn is_open_mpi() -> bool {
    static OPEN_MPI: Lazy<bool> = Lazy::new(|| environment::library().contains("Open MPI"));
    *OPEN_MPI
}

/// Open MPI 4.1 and 5.0 write a too-long message past the end of a contiguous receive buffer in
/// the RDMA protocols of `ob1`, over every transport. With this at zero a rank's sends use none of
/// them. Unlike the transports' own switches it leaves windows working, and ranks may disagree.
const RDMA_SETTING: &str = "OMPI_MCA_pml_ob1_max_rdma_per_request";

static RECEIVES_MAY_BLOCK: AtomicBool = AtomicBool::new(false);
static RECEIVES_NEED_FENCE: AtomicBool = AtomicBool::new(false);

/// Changes the library's settings, unless the user has made them. Call before `MPI_Init`.
pub fn prepare() {
    if !is_open_mpi() {
        return;
    }
    let by_user = env::var(RDMA_SETTING).ok();
    if by_user.is_none() {
        // SAFETY: glibc's `setenv` may race with `getenv` on another thread. The JVM reads its
        // environment at start-up, and `MPI_Init` is about to call `setenv` itself.
        unsafe { env::set_var(RDMA_SETTING, "0") };
    }
    if by_user.map_or_else(environment::is_mixed_job, |value| value != "0") {
        expect_foreign_senders();
    }
}

/// Notes that messages may come from ranks that lack our settings.
pub fn expect_foreign_senders() {
    environment::note_outsiders();
    RECEIVES_NEED_FENCE.store(is_open_mpi(), Ordering::Relaxed);
}

/// Notes the thread level that the library provides.
pub fn note_thread_level(provided: i32) {
    let blocks = provided == sys::THREAD_SINGLE && is_open_mpi() && has_own_core() == Some(true);
    RECEIVES_MAY_BLOCK.store(blocks, Ordering::Relaxed);
}

/// Whether Open MPI 4 has bound this rank, or else its cores are enough for all ranks of the host.
fn has_own_core() -> Option<bool> {
    let ranks: usize = env::var("OMPI_COMM_WORLD_LOCAL_SIZE").ok()?.parse().ok()?;
    let is_bound = env::var_os("OMPI_MCA_orte_bound_at_launch").is_some();
    Some(is_bound || std::thread::available_parallelism().ok()?.get() >= ranks)
}

/// At the lowest thread level Open MPI's `MPI_Recv` takes a tenth less than a request for a short
/// message. It does not yield the core, and Finalize cannot end it, but that level promises that no
/// other thread of the program needs either.
#[inline(always)]
pub fn receives_by_blocking() -> bool {
    RECEIVES_MAY_BLOCK.load(Ordering::Relaxed) && !RECEIVES_NEED_FENCE.load(Ordering::Relaxed)
}

/// Against senders that do use RDMA: a datatype that adds two far-away bytes to a receive buffer.
/// Open MPI copies into such a type piece by piece, within its bounds. A message that reaches the
/// extra bytes is longer than the buffer, which the caller finds from its length.
#[inline]
pub fn fence(wire: &Wire, count: i32) -> Result<Option<Owned<ffi::MPI_Datatype>>> {
    if RECEIVES_NEED_FENCE.load(Ordering::Relaxed) {
        fenced_type(wire.address, count, wire.datatype).map(Some)
    } else {
        Ok(None)
    }
}

#[cold]
fn fenced_type(
    address: *mut c_void,
    count: i32,
    datatype: ffi::MPI_Datatype,
) -> Result<Owned<ffi::MPI_Datatype>> {
    static SPILL: [AtomicU8; 3] = [const { AtomicU8::new(0) }; 3];
    let spill = isize::try_from(SPILL.as_ptr().addr())? - isize::try_from(address.addr())?;
    let mut raw = query!(MPI_Type_create_struct(
        3,
        [count, 1, 1].as_ptr(),
        [0, spill, spill + 2].map(sys::aint).as_ptr(),
        [datatype, sys::BYTE, sys::BYTE].as_ptr(),
    ))?;
    call!(MPI_Type_commit(&mut raw))?;
    Owned::new(raw)
}

/// Open MPI 4.1 miscounts a short contiguous message from a rank to itself that meets a posted
/// receive, and so truncates it in silence. It counts one with gaps rightly, so this sends a copy
/// that has them. Returns `None` for a message that needs no such care.
#[inline(never)]
pub fn send_to_self(
    wire: Wire,
    count: i32,
    comm: &Comm,
    tag: Tag,
) -> Result<Option<ffi::MPI_Request>> {
    /// The eager limit of the `self` transport, less the header.
    const EAGER: i32 = 1024 - 56;
    static SPACED_BYTE: OnceCell<Owned<ffi::MPI_Datatype>> = OnceCell::new();
    if !is_open_mpi() {
        return Ok(None);
    }
    let size = query!(MPI_Type_size_x(wire.datatype))?.saturating_mul(count.into());
    let Ok(bytes @ 2..=EAGER) = i32::try_from(size) else { return Ok(None) };
    let spaced = SPACED_BYTE.get_or_try_init(|| {
        let mut raw = query!(MPI_Type_create_resized(sys::BYTE, 0, 2))?;
        call!(MPI_Type_commit(&mut raw))?;
        Owned::new(raw)
    })?;
    let mut packed = vec![0_u8; usize::try_from(bytes)?];
    let room = packed.as_mut_ptr().cast();
    call!(MPI_Pack(wire.address, count, wire.datatype, room, bytes, &mut 0, comm.raw()))?;
    let copy: Vec<[u8; 2]> = packed.into_iter().map(|byte| [byte; 2]).collect();
    let raw =
        query!(MPI_Isend(copy.as_ptr().cast(), bytes, spaced.get(), comm.rank(), tag, comm.raw()))?;
    let mut done = 0;
    query!(MPI_Request_get_status(raw, &mut done))?;
    if done == 0 {
        // Only if the user has lowered the eager limit. MPI still reads the copy.
        std::mem::forget(copy);
    }
    Ok(Some(raw))
}

/// Open MPI 4.1 leaves a blocking collective at its first truncated message, with its other receives
/// still posted. Any later call could fill them: on a stack that has been left, in an array that has
/// moved, or in memory that the library has freed. Nothing can recall them.
/// It often reports the truncation as some other error.
#[cold]
pub fn after_failed_collective(error: Error, overlaps_receives: bool) -> Error {
    use Class::{InStatus, Intern, Other, Pending, Truncate, Unknown};
    let class = error.class();
    if !matches!(class, Truncate | InStatus | Pending | Other | Unknown | Intern) {
        return error;
    }
    if is_open_mpi() && overlaps_receives {
        gate::condemn();
    }
    Error::new(class, format_args!("{error} (do the ranks' counts and datatypes agree?)"))
}

/// MPICH 4.0's `MPI_Reduce` reads from the address of `MPI_IN_PLACE`, and so crashes, when the root
/// is not rank 0 and the data are not small.
#[inline]
pub fn cannot_reduce_in_place(root: crate::Rank) -> bool {
    root != 0 && !is_open_mpi()
}

/// Open MPI 4.1 takes a vector's stride of -1 byte for "the extent of a block", and so moves other
/// bytes than the type names, also from outside the buffer.
pub fn misreads_stride(bytes: isize) -> bool {
    bytes == -1 && is_open_mpi()
}

/// MPICH 4.0 aborts the job when a message ends inside an element of the receive's datatype, as one
/// of another type may. So a run of bytes is received as such, if an `int` can count them.
#[inline(always)]
pub fn as_bytes(wire: Wire, bytes: isize) -> Option<(Wire, i32)> {
    Some((Wire { datatype: sys::BYTE, ..wire }, i32::try_from(bytes).ok()?))
}

/// For the same reason, whether a receive with gaps needs a datatype made of bytes.
pub fn aborts_inside_elements() -> bool {
    !is_open_mpi()
}

/// MPICH 4.0's `MPI_Allgatherv` ignores the displacement on a communicator of one rank.
pub fn misplaces_lone_block() -> bool {
    !is_open_mpi()
}

/// MPICH 4.0's `MPI_MIN` and `MPI_MAX` compare unsigned 16-bit integers as signed ones. Some
/// calls are refused for that, so the library itself is asked.
pub fn compares_chars_as_signed() -> bool {
    static SIGNED: Lazy<bool> = Lazy::new(|| {
        let (high, mut larger) = (0x8000_u16, 1_u16);
        let (from, into) = ((&raw const high).cast(), (&raw mut larger).cast());
        call!(MPI_Reduce_local(from, into, 1, sys::UINT16_T, sys::MAX)).is_err() || larger != high
    });
    *SIGNED
}

/// Refuses what that fault would get wrong, where the loop must be the library's own.
pub fn ensure_comparable(op: Op, scalar: Option<Primitive>, place: &str) -> Result<()> {
    let compares_chars = matches!((op, scalar), (Op::Min | Op::Max, Some(Primitive::Char)));
    ensure!(
        !compares_chars || !compares_chars_as_signed(),
        UnsupportedOperation,
        "this MPI library gets MIN and MAX of chars wrong {place}: use ints"
    );
    Ok(())
}

/// MPICH 4.0 moves the wrong data for some types that involve a negative extent, so it is given a
/// packed copy, also of a direct buffer.
#[inline]
pub fn misreads(datatype: &Datatype) -> bool {
    datatype.is_reversed() && !is_open_mpi()
}

/// Open MPI 4.1's AVX reductions saturate 8- and 16-bit sums: 20,000 + 20,000 gives 32,767.
pub fn saturates_narrow_sums() -> bool {
    is_open_mpi()
}

/// Whether such a sum saturates in a window, where we cannot supply the loop. Shorter runs than a
/// vector register are summed rightly.
pub fn saturates_narrow_run(bytes: isize) -> bool {
    bytes >= 16 && saturates_narrow_sums()
}

/// Open MPI 4.1's `rdma` windows crash when they compare and swap 8 bytes through the shared-memory
/// transport: at the caller's own rank, and at any rank of an allocated window. That transport swaps
/// with the processor, so ours is atomic with it; a network card's would not be. The components
/// that are still loaded after `MPI_Init` tell which is in use.
pub fn crashes_swapping_longs() -> bool {
    static CRASHES: Lazy<bool> = Lazy::new(|| {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let uses = |component: &&str| maps.contains(&format!("/mca_{component}.so"));
        ["osc_rdma", "btl_vader"].iter().all(uses)
            && !["btl_openib", "btl_uct", "btl_ugni", "btl_ofi", "pml_ucx"].iter().any(uses)
    });
    *CRASHES
}

/// MPICH 4.0 over UCX takes a window to start at the multiple of 16 bytes before its base, so other
/// ranks reach the wrong bytes. A window must start this much earlier, which is in the same page.
pub fn window_margin(base: usize) -> usize {
    static ROUNDS: Lazy<bool> = Lazy::new(|| environment::library().contains("ch4:ucx"));
    if *ROUNDS { base % 16 } else { 0 }
}

/// Open MPI 4.1's `rdma` windows accumulate pairs as if they had no padding, and lose part of them.
pub fn ignores_padding() -> bool {
    is_open_mpi()
}

/// Whether MPICH's launcher runs this job on several hosts. There version 4.0 leaves the other ranks
/// running when one exits with a failing status, though not when it aborts or dies of a signal.
pub fn hydra_spans_hosts() -> bool {
    environment::hydra_is_on_one_host() == Some(false)
}

/// MPICH 4.0 over UCX and TCP can hang in `MPI_Finalize`: a rank waits for each rank that it has sent
/// to, and one that has nobody left to wait for answers no more. So every rank sends to every other,
/// if all are here `together`, and then pauses, so that none answers before it has asked.
pub fn before_finalize(together: bool) -> Result<()> {
    if !hydra_spans_hosts() || !environment::library().contains("ch4:ucx") {
        return Ok(());
    }
    if together {
        greet_every_rank()?;
    }
    std::thread::sleep(std::time::Duration::from_millis(200));
    Ok(())
}

fn greet_every_rank() -> Result<()> {
    // Unlike `MPI_Alltoall`, this form never routes small blocks through other ranks.
    let starts: Vec<i32> = (0..query!(MPI_Comm_size(sys::COMM_WORLD))?).collect();
    let (ones, sent, mut got) =
        (vec![1; starts.len()], vec![0_u8; starts.len()], vec![0_u8; starts.len()]);
    let (from, into, ones, starts) =
        (sent.as_ptr().cast(), got.as_mut_ptr().cast(), ones.as_ptr(), starts.as_ptr());
    call!(MPI_Alltoallv(
        from,
        ones,
        starts,
        sys::BYTE,
        into,
        ones,
        starts,
        sys::BYTE,
        sys::COMM_WORLD
    ))
}

/// MPICH 5.0's `MPI_Finalize` aborts if a short message on the world or on self was never received,
/// and crashes if it was a long one. So they are received into no room. Those that arrive while it
/// runs do no harm. Returns their tags.
pub fn drop_unmatched_messages(deadline: Instant) -> Result<Vec<Tag>> {
    /// A library may look at only a few arrivals for each probe.
    const VAIN_PROBES: u32 = 64;
    let mut tags = Vec::new();
    if is_open_mpi() {
        return Ok(tags);
    }
    for comm in [sys::COMM_WORLD, sys::COMM_SELF] {
        let (mut vain, mut found, mut message) = (0, 0, sys::MESSAGE_NULL);
        while vain < VAIN_PROBES && Instant::now() < deadline {
            let mut status =
                query!(MPI_Improbe(sys::ANY_SOURCE, sys::ANY_TAG, comm, &mut found, &mut message))?;
            vain = if found == 0 { vain + 1 } else { 0 };
            if found != 0 {
                tags.push(status.MPI_TAG);
                let mut raw = query!(MPI_Imrecv(ptr::dangling_mut(), 0, sys::BYTE, &mut message))?;
                while request::test(&mut raw, &mut status).is_none() && Instant::now() < deadline {}
            }
        }
    }
    Ok(tags)
}

/// Open MPI 4.1 never finishes a non-blocking read that meets the end of the file.
pub fn hangs_reading_past_the_end() -> bool {
    is_open_mpi()
}

/// The bytes for a port's name. Over UCX those of MPICH 5.0 exceed its own `MPI_MAX_PORT_NAME`, and
/// it opens no port unless the hint `port_name_size` grants more. Other libraries ignore that hint.
pub fn port_room() -> i32 {
    if !is_open_mpi() && environment::version().0 >= 5 { 4096 } else { sys::MAX_PORT_NAME }
}

/// Open MPI waits for a peer on any string. The names of its ports are a process, a colon and a tag.
pub fn may_be_port(name: &str) -> bool {
    !is_open_mpi() || name.contains(':')
}
