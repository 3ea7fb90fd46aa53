//! The one choice of how MPI sees a checked buffer, and the one write-back.

use std::{
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{
    Access, Blocks, Buffer, Delivery, Direction, Layout, Memory, PinScope, Span, copy::Place,
};
use crate::{
    Result,
    datatype::Datatype,
    dialect::Dialect,
    frame::{Form, Role, SLOT_BYTES, flag},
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
    /// MPI uses direct memory where it lies, or an array that its request has pinned.
    Direct,
    /// MPI uses a copy in the frame.
    Slot,
    /// MPI uses an array where it lies, during the call.
    Pinned,
    /// MPI uses a copy in memory that the call holds.
    Held,
}

/// How long MPI uses a buffer.
enum Use<'a> {
    /// Until the call returns. It remembers for its other buffer whether it may pin.
    DuringCall(&'a mut Option<bool>),
    /// Until a request has finished, which the frame does not last.
    DuringRequest,
}

/// A buffer as MPI takes it.
#[derive(Clone, Copy)]
pub(crate) struct RawBuffer<'f> {
    /// From where the datatype counts.
    pub address: *mut c_void,
    pub datatype: ffi::MPI_Datatype,
    /// Where the data start if they are one run of bytes, and else null.
    pub run: *mut c_void,
    /// Those of each block, or none.
    pub counts: &'f [isize],
    pub displacements: &'f [isize],
    pub datatypes: &'f [ffi::MPI_Datatype],
}

impl Blocks<'_> {
    /// Where the blocks start in a packed copy, which has them in order and without gaps.
    pub fn packed_displacements<'h>(&self, held: &'h Holdings) -> Result<&'h [isize]> {
        let mut next = 0;
        let start = |rank: usize| {
            let (at, unit) = (next, self.datatypes.get(rank).map_or(1, |own| own.size()));
            next = self.counts[rank].saturating_mul(unit).saturating_add(at);
            Ok(at)
        };
        Ok(held.array(self.counts.len(), start)?)
    }

    fn raw_datatypes<'h>(
        &self,
        held: &'h Holdings,
        is_packed: bool,
    ) -> Result<&'h [ffi::MPI_Datatype]> {
        let raw = |rank: usize| raw_datatype(self.datatypes[rank], is_packed);
        Ok(held.array(self.datatypes.len(), raw)?)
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
        // SAFETY: only arrays are left.
        None => PinScope::WhileWaiting == unsafe { memory.pin_scope() }?,
    };
    if pins { &PINNED } else { &COPIED }.fetch_add(1, Ordering::Relaxed);
    Ok(pins)
}

/// Below this, a copy takes less time than a pin for a request, or than matching a message first.
const WORTH_ASKING_FROM: usize = 8 << 10;

/// Pins an array for the request that the call is about to start, if it may, and returns its address.
#[inline(never)]
fn pin_for_request<M: Memory>(memory: &M, held: &Holdings) -> Result<Option<*mut u8>> {
    // SAFETY: only arrays are left.
    let Some((address, pin)) = unsafe { memory.pin_for_request() }? else { return Ok(None) };
    held.keep(pin);
    Ok(Some(address))
}

/// A buffer on its route.
#[derive(Clone, Copy)]
struct Routed {
    route: Route,
    /// As in [`RawBuffer`]. They mean nothing until an array that is to be pinned has been.
    address: *mut u8,
    run: *mut u8,
    /// Whether MPI sees the data without the gaps of their datatype.
    is_packed: bool,
}

impl<'f, M: Memory> Buffer<'f, M> {
    /// Chooses the route, and fills its copy if the call reads that. The `slot` is that of the
    /// buffer's part in the call, which in place is not always its own.
    #[inline(always)]
    fn route(&self, duration: Use<'_>, slot: Role) -> Result<Routed> {
        let room = (self.bytes() + self.spare).unsigned_abs();
        let must_stage = self.must_stage || self.access == Access::Discard;
        if room == 0 {
            // Libraries take null or equal addresses for mistakes. This one is never touched.
            let unused = self.frame.slot(slot);
            return Ok(Routed {
                route: Route::Empty,
                address: unused,
                run: unused,
                is_packed: false,
            });
        } else if self.storage.shape.is_direct() && !must_stage {
            return Ok(self.in_storage(Route::Direct, self.storage.address));
        } else if matches!(duration, Use::DuringRequest) {
            if self.is_large_array() && !self.is_reused_at_once() {
                if let Some(base) = pin_for_request(self.memory, self.frame.held())? {
                    return Ok(self.in_storage(Route::Direct, base));
                }
            }
        } else if let (Use::DuringCall(may_pin), false) = (duration, self.is_fenced) {
            // Scattered data are packed from the caller's copy, which is in the slot itself.
            if room <= SLOT_BYTES && self.layout.is_contiguous {
                let run = match self.cache() {
                    Some(cache) if slot == self.role => {
                        cache.wrapping_offset(self.layout.span.start)
                    }
                    _ => self.load(self.frame.slot(slot))?,
                };
                return Ok(self.in_copy(Route::Slot, run));
            } else if room > SLOT_BYTES {
                let pins = if self.is_brief {
                    !must_stage
                } else {
                    pins(self.memory, must_stage, *may_pin)?
                };
                *may_pin = if must_stage { *may_pin } else { Some(pins) };
                if pins {
                    return Ok(self.in_storage(Route::Pinned, ptr::null_mut()));
                }
            }
        }
        let run = self.load(match self.is_fenced {
            true => self.frame.held().allocate_fenced(room)?,
            false => self.frame.held().allocate_bytes(room)?,
        })?;
        Ok(match self.layout.is_contiguous {
            true => self.in_copy(Route::Held, run),
            false => Routed { route: Route::Held, address: run, run, is_packed: true },
        })
    }

    /// Whether this is an array that MPI could use where it lies, and worth some trouble for that.
    #[inline(always)]
    fn is_large_array(&self) -> bool {
        self.bytes().unsigned_abs() >= WORTH_ASKING_FROM
            && !self.storage.shape.is_direct()
            && !self.must_stage
            && self.access != Access::Discard
    }

    /// Programs for mpiJava count on a non-blocking send to have copied their array.
    #[inline(always)]
    fn is_reused_at_once(&self) -> bool {
        self.access == Access::Read
            && self.frame.form() == Form::Nonblocking
            && Dialect::is_mpijava()
    }

    /// How long a large array may now stay pinned. It is `None` for any other buffer.
    #[inline(always)]
    pub fn pin_scope(&self) -> Result<Option<PinScope>> {
        // SAFETY: it is an array.
        self.is_large_array().then(|| unsafe { self.memory.pin_scope() }).transpose()
    }

    #[inline(always)]
    fn in_storage(&self, route: Route, base: *mut u8) -> Routed {
        let Layout { origin, span, is_contiguous, .. } = self.layout;
        let run = if is_contiguous { base.wrapping_offset(span.start) } else { ptr::null_mut() };
        Routed { route, address: base.wrapping_offset(origin), run, is_packed: false }
    }

    /// For a copy of the span.
    #[inline(always)]
    fn in_copy(&self, route: Route, run: *mut u8) -> Routed {
        let address = run.wrapping_offset(self.layout.origin - self.layout.span.start);
        Routed { route, address, run, is_packed: false }
    }

    #[inline(always)]
    fn is_read(&self) -> bool {
        matches!(self.access, Access::Read | Access::Update)
    }

    /// If the call reads the data and the caller has copied them all to its slot: where the storage
    /// would start, had it copied all of that.
    #[inline(always)]
    fn cache(&self) -> Option<*mut u8> {
        let Layout { origin, span, .. } = self.layout;
        #[allow(clippy::cast_possible_wrap)] // It is no larger than a slot.
        let cached = self.side.cached().min(SLOT_BYTES as isize);
        let is_cached = self.is_read() && origin <= span.start && span.end <= origin + cached;
        is_cached.then(|| self.frame.slot(self.role).wrapping_offset(-origin))
    }

    /// Fills a copy that has room for the data, if the call reads them, and returns it.
    #[inline(always)]
    fn load(&self, staged: *mut u8) -> Result<*mut u8> {
        if self.is_read() {
            let place = self.cache().map_or(self.storage.place(self.memory), Place::Address);
            // SAFETY: the layout has been checked, has data, and the copy has room for them all.
            unsafe {
                self.layout.copy((self.storage, place), (staged, self.bytes()), Direction::Load)
            }?;
        }
        Ok(staged)
    }

    #[inline(always)]
    fn raw(&self, Routed { address, run, is_packed, .. }: Routed) -> Result<RawBuffer<'f>> {
        let Layout { datatype, blocks, .. } = self.layout;
        let mut raw = RawBuffer {
            address: address.cast(),
            run: run.cast(),
            datatype: if self.is_run { sys::BYTE } else { raw_datatype(datatype, is_packed)? },
            counts: &[],
            displacements: &[],
            datatypes: &[],
        };
        if let Some(blocks) = blocks {
            (raw.counts, raw.displacements) = (blocks.counts, blocks.displacements);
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
    fn pin(&self, routed: Routed, pin: &mut Option<M::Pin>) -> Result<Routed> {
        if routed.route != Route::Pinned {
            return Ok(routed);
        }
        let direction = if self.is_written() { Direction::Store } else { Direction::Load };
        // SAFETY: storage with data that is not direct is an array, and `lend` keeps the rule.
        let (base, held) = unsafe { self.memory.pin(direction) }?;
        *pin = Some(held);
        Ok(self.in_storage(Route::Pinned, base))
    }

    /// Writes back what has arrived in a staged copy.
    #[inline(always)]
    fn store(&self, Routed { route, run: staged, .. }: Routed, arrived: isize) -> Result<()> {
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
    pub fn lend(self, call: impl FnOnce(RawBuffer<'f>) -> Result<isize>) -> Result<isize> {
        self.lend_knowing(None, call)
    }

    /// The same for a caller that may know already whether it may pin.
    #[inline(always)]
    pub fn lend_knowing(
        self,
        mut may_pin: Option<bool>,
        call: impl FnOnce(RawBuffer<'f>) -> Result<isize>,
    ) -> Result<isize> {
        let routed = self.route(Use::DuringCall(&mut may_pin), self.role)?;
        let arrived = {
            let mut pin = None;
            call(self.raw(self.pin(routed, &mut pin)?)?)?
        };
        self.store(routed, arrived).map(|()| arrived)
    }

    /// Makes this fit for a call that returns before MPI is done with it, and says what is to be
    /// written back then. The caller keeps direct memory alive, and the request what the call holds.
    #[inline(always)]
    pub fn start(self, slot: Role) -> Result<(RawBuffer<'f>, Option<&'f Delivery<'f>>)> {
        let routed = self.route(Use::DuringRequest, slot)?;
        let mut delivery = None;
        if routed.route == Route::Held && self.is_written() {
            delivery = Some(self.frame.held().store(Delivery {
                staged: routed.run,
                storage: self.storage,
                layout: self.layout,
            })?);
        }
        Ok((self.raw(routed)?, delivery))
    }
}

/// As [`Buffer::lend`], for two buffers. Only `receive` may be written, and then it must be the
/// frame's receiving side.
#[inline(always)]
pub(crate) fn lend<'f, M: Memory>(
    mut send: Buffer<'f, M>,
    receive: Buffer<'f, M>,
    call: impl FnOnce(RawBuffer<'f>, RawBuffer<'f>) -> Result<isize>,
) -> Result<isize> {
    send.separate_from(&receive);
    let mut may_pin = None;
    let outward = send.route(Use::DuringCall(&mut may_pin), Role::Send)?;
    let inward = receive.route(Use::DuringCall(&mut may_pin), Role::Receive)?;
    let arrived = {
        let (mut read, mut written) = (None, None);
        let from = send.raw(send.pin(outward, &mut read)?)?;
        call(from, receive.raw(receive.pin(inward, &mut written)?)?)?
    };
    receive.store(inward, arrived).map(|()| arrived)
}
