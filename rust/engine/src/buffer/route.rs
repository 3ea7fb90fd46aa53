//! The one choice of how MPI sees a checked buffer, and the one write-back.

use std::{
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{Access, Blocks, Buffer, Delivery, Direction, Layout, Memory, Span, copy::Place};
use crate::{
    Result,
    datatype::Datatype,
    frame::{Role, SLOT_BYTES, flag},
    gate,
    holdings::Holdings,
    sys::{self, ffi},
};

static PINNED: AtomicU64 = AtomicU64::new(0);
static COPIED: AtomicU64 = AtomicU64::new(0);

/// How many large arrays blocking calls have pinned, and how many they have copied.
pub fn large_transfers() -> [u64; 2] {
    [&PINNED, &COPIED].map(|count| count.load(Ordering::Relaxed))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    /// There are no data.
    Empty,
    /// MPI uses direct memory where it lies.
    Direct,
    /// MPI uses a copy in the frame.
    Slot,
    /// MPI uses an array where it lies.
    Pinned,
    /// MPI uses a copy in memory that the call holds.
    Held,
}

/// How long MPI uses a buffer.
enum Use<'a> {
    /// Until the call returns. It remembers for its other buffer whether it may pin.
    DuringCall(&'a mut Option<bool>),
    /// Until a request has finished, which neither the frame nor a pin may last.
    DuringRequest,
}

/// A buffer as MPI takes it.
#[derive(Clone, Copy)]
pub(crate) struct RawBuffer {
    /// From where the datatype counts.
    pub address: *mut c_void,
    pub datatype: ffi::MPI_Datatype,
    /// Where the data start if they are one run of bytes, and else null.
    pub run: *mut c_void,
    /// Those of each block. Where there are none these dangle, since libraries may refuse null.
    pub counts: *const i32,
    pub displacements: *const i32,
    pub datatypes: *const ffi::MPI_Datatype,
}

impl Blocks<'_> {
    /// Where the blocks start in a packed copy, which has them in order and without gaps.
    fn packed_displacements(&self, held: &Holdings) -> Result<*const i32> {
        let mut next = 0_isize;
        let start = |rank: usize| {
            let Ok(at) = i32::try_from(next) else {
                fail!(Count, "the blocks of an array add up to more than a displacement can hold");
            };
            let unit = self.datatypes.get(rank).map_or(1, |own| own.size());
            next = next.saturating_add((self.counts[rank] as isize).saturating_mul(unit));
            Ok(at)
        };
        Ok(held.array(self.counts.len(), start)?.as_ptr())
    }

    fn raw_datatypes(&self, held: &Holdings, is_packed: bool) -> Result<*const ffi::MPI_Datatype> {
        let raw = |rank: usize| raw_datatype(self.datatypes[rank], is_packed);
        Ok(held.array(self.datatypes.len(), raw)?.as_ptr())
    }
}

#[inline(always)]
fn raw_datatype(datatype: &Datatype, is_packed: bool) -> Result<ffi::MPI_Datatype> {
    if is_packed { datatype.packed() } else { datatype.raw() }
}

/// Whether a large array is to be pinned. `may_pin` is what the caller has answered before.
#[inline(never)]
fn pins<M: Memory>(memory: &M, must_stage: bool, may_pin: Option<bool>) -> Result<bool> {
    // MPI may run an outstanding user operation inside any call, and that needs the runtime.
    let pins = match may_pin {
        _ if must_stage || gate::expects_call_backs() => false,
        Some(known) => known,
        None => memory.may_wait_pinned()?,
    };
    if pins { &PINNED } else { &COPIED }.fetch_add(1, Ordering::Relaxed);
    Ok(pins)
}

impl<'f, M: Memory> Buffer<'f, M> {
    #[inline(always)]
    fn route(&self, duration: Use<'_>) -> Result<Route> {
        let room = (self.bytes() + self.spare).unsigned_abs();
        let must_stage = self.must_stage || self.access == Access::Discard;
        Ok(match duration {
            _ if room == 0 => Route::Empty,
            _ if self.storage.shape.is_direct() && !must_stage => Route::Direct,
            Use::DuringRequest => Route::Held,
            Use::DuringCall(may_pin) if room > SLOT_BYTES => {
                let pins = pins(self.memory, must_stage, *may_pin)?;
                *may_pin = if must_stage { *may_pin } else { Some(pins) };
                if pins { Route::Pinned } else { Route::Held }
            }
            // Scattered data are packed from the caller's copy, which is in the slot itself.
            Use::DuringCall(_) if !self.layout.is_contiguous => Route::Held,
            Use::DuringCall(_) => Route::Slot,
        })
    }

    /// Returns the copy that a route needs, or null, and fills it if the call reads it. The `slot`
    /// is that of the buffer's part in the call, which in place is not always its own.
    #[inline(always)]
    fn load(&self, route: Route, slot: Role) -> Result<*mut u8> {
        let Layout { origin, span, bytes, .. } = self.layout;
        let reads = matches!(self.access, Access::Read | Access::Update);
        #[allow(clippy::cast_possible_wrap)] // It is no larger than a slot.
        let cached =
            (self.frame.sides[self.role as usize].cached as usize).min(SLOT_BYTES) as isize;
        let is_cached = reads && origin <= span.start && span.end <= origin + cached;
        // Where the storage would start, if the caller had copied all of it.
        let cache = self.frame.slot(self.role).wrapping_offset(-origin);
        let staged = match route {
            Route::Slot if is_cached && slot == self.role => {
                return Ok(cache.wrapping_offset(span.start));
            }
            Route::Slot => self.frame.slot(slot),
            Route::Held => self.frame.held().allocate_bytes((bytes + self.spare).unsigned_abs())?,
            _ => return Ok(ptr::null_mut()),
        };
        if reads {
            let place =
                if is_cached { Place::Address(cache) } else { self.storage.place(self.memory) };
            // SAFETY: the layout has been checked, has data, and the copy has room for them all.
            unsafe { self.layout.copy((self.storage, place), (staged, bytes), Direction::Load) }?;
        }
        Ok(staged)
    }

    /// Describes the staged copy if there is one, and else the storage that starts at `base`.
    #[inline(always)]
    fn raw(&self, route: Route, slot: Role, staged: *mut u8, base: *mut u8) -> Result<RawBuffer> {
        let Layout { datatype, blocks, origin, span, is_contiguous, .. } = self.layout;
        let is_packed = route == Route::Held && !is_contiguous;
        let (address, run) = match route {
            // Libraries take null or equal addresses for mistakes. This one is never touched.
            Route::Empty => (self.frame.slot(slot), self.frame.slot(slot)),
            _ if is_packed => (staged, staged),
            Route::Slot | Route::Held => (staged.wrapping_offset(origin - span.start), staged),
            _ if is_contiguous => (base.wrapping_offset(origin), base.wrapping_offset(span.start)),
            _ => (base.wrapping_offset(origin), ptr::null_mut()),
        };
        let mut raw = RawBuffer {
            address: address.cast(),
            run: run.cast(),
            datatype: if self.is_run { sys::BYTE } else { raw_datatype(datatype, is_packed)? },
            counts: ptr::dangling(),
            displacements: ptr::dangling(),
            datatypes: ptr::dangling(),
        };
        if let Some(blocks) = blocks {
            (raw.counts, raw.displacements) =
                (blocks.counts.as_ptr(), blocks.displacements.as_ptr());
            if is_packed {
                raw.displacements = blocks.packed_displacements(self.frame.held())?;
            }
            if !blocks.datatypes.is_empty() {
                raw.datatypes = blocks.raw_datatypes(self.frame.held(), is_packed)?;
            }
        }
        Ok(raw)
    }

    #[inline(always)]
    fn is_written(&self) -> bool {
        matches!(self.access, Access::Write | Access::Update)
    }

    /// Pins the array if that is its route. No other call of its `Memory` may follow meanwhile.
    #[inline(always)]
    fn base(&self, route: Route, pin: &mut Option<M::Pin>) -> Result<*mut u8> {
        if route != Route::Pinned {
            return Ok(self.storage.address);
        }
        let direction = if self.is_written() { Direction::Store } else { Direction::Load };
        // SAFETY: storage with data that is not direct is an array, and `lend` keeps the rule.
        let (base, held) = unsafe { self.memory.pin(direction) }?;
        *pin = Some(held);
        Ok(base)
    }

    /// Writes back what has arrived in a staged copy.
    #[inline(always)]
    fn store(&self, route: Route, staged: *mut u8, arrived: isize) -> Result<()> {
        let (bytes, start) = (arrived.min(self.bytes()), self.layout.span.start);
        if !matches!(route, Route::Slot | Route::Held) || !self.is_written() || bytes == 0 {
            return Ok(());
        } else if route == Route::Slot {
            let from = staged.addr() - self.frame.slot(Role::Send).addr();
            if let Some(order) =
                self.storage.shape.write_back(Span { start, end: start + bytes }, from)
            {
                self.frame.write_back.set(order);
                self.frame.raise(flag::WRITE_BACK);
                return Ok(());
            }
        }
        let place = self.storage.place(self.memory);
        // SAFETY: the layout has been checked, and the copy has room for all its data.
        unsafe { self.layout.copy((self.storage, place), (staged, bytes), Direction::Store) }
    }

    /// Shows this to a blocking call, which returns how many bytes arrived. The call must not reach
    /// the caller's runtime, which may be holding a pin.
    #[inline(always)]
    pub fn lend(self, call: impl FnOnce(RawBuffer) -> Result<isize>) -> Result<isize> {
        let route = self.route(Use::DuringCall(&mut None))?;
        let staged = self.load(route, self.role)?;
        let arrived = {
            let mut pin = None;
            call(self.raw(route, self.role, staged, self.base(route, &mut pin)?)?)?
        };
        self.store(route, staged, arrived).map(|()| arrived)
    }

    /// Makes this fit for a call that returns before MPI is done with it, and says what is to be
    /// written back then. The caller keeps direct memory alive, and the request what the call holds.
    #[inline(always)]
    pub fn start(self, slot: Role) -> Result<(RawBuffer, Option<&'f Delivery<'f>>)> {
        let route = self.route(Use::DuringRequest)?;
        let staged = self.load(route, slot)?;
        let mut delivery = None;
        if route == Route::Held && self.is_written() {
            delivery = Some(self.frame.held().store(Delivery {
                staged,
                storage: self.storage,
                layout: self.layout,
            })?);
        }
        Ok((self.raw(route, slot, staged, self.storage.address)?, delivery))
    }
}

/// As [`Buffer::lend`], for two buffers. Only `receive` may be written, and then it must be the
/// frame's receiving side.
#[inline(always)]
pub(crate) fn lend<'f, M: Memory>(
    mut send: Buffer<'f, M>,
    receive: Buffer<'f, M>,
    call: impl FnOnce(RawBuffer, RawBuffer) -> Result<isize>,
) -> Result<isize> {
    send.separate_from(&receive);
    let mut may_pin = None;
    let outward = send.route(Use::DuringCall(&mut may_pin))?;
    let outgoing = send.load(outward, Role::Send)?;
    let inward = receive.route(Use::DuringCall(&mut may_pin))?;
    let incoming = receive.load(inward, Role::Receive)?;
    let arrived = {
        let (mut read, mut written) = (None, None);
        let from = send.raw(outward, Role::Send, outgoing, send.base(outward, &mut read)?)?;
        let to =
            receive.raw(inward, Role::Receive, incoming, receive.base(inward, &mut written)?)?;
        call(from, to)?
    };
    receive.store(inward, incoming, arrived).map(|()| arrived)
}
