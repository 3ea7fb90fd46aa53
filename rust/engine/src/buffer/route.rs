//! The one choice of how MPI sees a checked buffer, and the one write-back.

use std::{
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{
    Access, Buffer, Delivery, Direction, Layout, Memory,
    blocks::RawBlocks,
    copy::{Place, Target},
    pool::Block,
};
use crate::{
    Result,
    frame::{Role, SLOT_BYTES, flag},
    gate,
    sys::ffi,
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
    /// MPI uses a copy in pooled memory.
    Pooled,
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
    pub blocks: RawBlocks,
}

/// What a request holds of a buffer until MPI is done with it.
pub(crate) enum Staged {
    Nothing,
    Outgoing(#[expect(dead_code)] Block),
    Incoming(Delivery),
}

impl<M: Memory> Buffer<'_, M> {
    #[inline(always)]
    fn route(&self, duration: Use<'_>) -> Result<Route> {
        let room = self.bytes() + self.spare;
        let must_stage = self.must_stage || self.access == Access::Discard;
        Ok(match duration {
            _ if room == 0 => Route::Empty,
            _ if self.storage.is_direct() && !must_stage => Route::Direct,
            Use::DuringRequest => Route::Pooled,
            Use::DuringCall(may_pin) if room.unsigned_abs() > SLOT_BYTES => {
                if Self::pins(self.memory, must_stage, may_pin)? {
                    Route::Pinned
                } else {
                    Route::Pooled
                }
            }
            // Scattered data are packed from the caller's copy, which is in the slot itself.
            Use::DuringCall(_) if !self.layout.is_contiguous => Route::Pooled,
            Use::DuringCall(_) => Route::Slot,
        })
    }

    #[inline(never)]
    fn pins(memory: M, must_stage: bool, may_pin: &mut Option<bool>) -> Result<bool> {
        // MPI may run an outstanding user operation inside any call, and that needs the runtime.
        let pins = match *may_pin {
            _ if must_stage || gate::expects_call_backs() => false,
            Some(known) => known,
            None => *may_pin.insert(memory.may_wait_pinned()?),
        };
        if pins { &PINNED } else { &COPIED }.fetch_add(1, Ordering::Relaxed);
        Ok(pins)
    }

    /// The address at which the storage would start, if the caller has copied all of the data.
    #[inline(always)]
    fn cached(&self) -> Option<*mut u8> {
        let Layout { origin, span, .. } = &self.layout;
        let cached = isize::try_from((self.side().cached as usize).min(SLOT_BYTES)).ok()?;
        let covers = *origin <= span.start && span.end <= origin + cached;
        covers.then(|| self.frame.slot(self.role).wrapping_offset(-origin))
    }

    /// Returns the copy that a route needs, or null, and fills it if the call reads it. The `slot`
    /// is that of the buffer's part in the call, which in place is not always its own.
    #[inline(always)]
    fn load(&self, route: Route, slot: Role, block: &mut Block) -> Result<*mut u8> {
        let cached = self.cached();
        let staged = match (route, cached) {
            (Route::Slot, Some(base)) if slot == self.role && self.spare == 0 => {
                return Ok(base.wrapping_offset(self.layout.span.start));
            }
            (Route::Slot, _) => self.frame.slot(slot),
            (Route::Pooled, _) => {
                *block = Block::new(self.bytes() + self.spare)?;
                block.address()
            }
            _ => return Ok(ptr::null_mut()),
        };
        if matches!(self.access, Access::Read | Access::Update) {
            let place = cached.map_or(self.storage.place(self.memory), Place::Address);
            // SAFETY: the layout has been checked, has data, and the copy has room for them all.
            unsafe {
                self.layout.copy((&self.storage, place), (staged, self.bytes()), Direction::Load)
            }?;
        }
        Ok(staged)
    }

    /// Describes the staged copy if there is one, and else the storage that starts at `base`.
    #[inline(always)]
    fn raw(&mut self, route: Route, staged: *mut u8, base: *mut u8) -> Result<RawBuffer> {
        let nowhere = ptr::from_mut(self).cast::<u8>();
        let Layout { datatype, blocks, origin, span, is_contiguous, .. } = &mut self.layout;
        let is_packed = !staged.is_null() && !*is_contiguous;
        let (address, run) = match route {
            // Libraries take null or equal addresses for mistakes. This one is never touched.
            Route::Empty => (nowhere, nowhere),
            _ if is_packed => (staged, staged),
            Route::Slot | Route::Pooled => (staged.wrapping_offset(*origin - span.start), staged),
            _ if *is_contiguous => {
                (base.wrapping_offset(*origin), base.wrapping_offset(span.start))
            }
            _ => (base.wrapping_offset(*origin), ptr::null_mut()),
        };
        Ok(RawBuffer {
            address: address.cast(),
            run: run.cast(),
            datatype: if is_packed { datatype.packed()? } else { datatype.raw()? },
            blocks: blocks
                .as_mut()
                .map_or(Ok(RawBlocks::NONE), |it| it.raw(datatype, is_packed))?,
        })
    }

    #[inline(always)]
    fn is_written(&self) -> bool {
        matches!(self.access, Access::Write | Access::Update)
    }

    /// Pins the array if that is its route. No other call of its `Memory` may follow meanwhile.
    #[inline(always)]
    fn expose(&mut self, route: Route, staged: *mut u8) -> Result<(RawBuffer, Option<M::Pin>)> {
        let (mut base, mut pin) = (self.storage.address, None);
        if route == Route::Pinned {
            let direction = if self.is_written() { Direction::Store } else { Direction::Load };
            // SAFETY: storage with data that is not direct is an array, and `lend` keeps the rule.
            (base, pin) =
                unsafe { self.memory.pin(direction) }.map(|(base, pin)| (base, Some(pin)))?;
        }
        Ok((self.raw(route, staged, base)?, pin))
    }

    /// Writes back what has arrived in a staged copy.
    #[inline(always)]
    fn store(&self, route: Route, staged: *mut u8, arrived: isize) -> Result<()> {
        let (bytes, start) = (arrived.min(self.bytes()), self.layout.span.start);
        if staged.is_null() || !self.is_written() || bytes == 0 {
            return Ok(());
        }
        let from = staged.addr().wrapping_sub(self.frame.slot(Role::Send).addr());
        if let (Route::Slot, Some(order)) =
            (route, self.storage.write_back(start..start + bytes, from))
        {
            self.frame.write_back.set(order);
            self.frame.raise(flag::WRITE_BACK);
            return Ok(());
        }
        let place = self.storage.place(self.memory);
        // SAFETY: the layout has been checked, and the copy has room for all its data.
        unsafe { self.layout.copy((&self.storage, place), (staged, bytes), Direction::Store) }
    }

    /// Shows this to a blocking call, which returns how many bytes arrived. The call must not reach
    /// the caller's runtime, which may be holding a pin.
    #[inline(always)]
    pub fn lend(&mut self, call: impl FnOnce(RawBuffer) -> Result<isize>) -> Result<isize> {
        let (route, mut block) = (self.route(Use::DuringCall(&mut None))?, Block::default());
        let staged = self.load(route, self.role, &mut block)?;
        let arrived = {
            let (raw, _pin) = self.expose(route, staged)?;
            call(raw)?
        };
        self.store(route, staged, arrived).map(|()| arrived)
    }

    /// Makes this fit for a call that returns before MPI is done with it. The caller keeps direct
    /// memory alive, and what [`Self::into_parts`] gives must live as long.
    #[inline(always)]
    pub fn start(&mut self) -> Result<(RawBuffer, Block)> {
        let (route, mut block) = (self.route(Use::DuringRequest)?, Block::default());
        let staged = self.load(route, self.role, &mut block)?;
        Ok((self.raw(route, staged, self.storage.address)?, block))
    }

    /// What a request must hold of a buffer that was started with a copy in `staged`: the data, and
    /// the layout unless they have it.
    #[inline(always)]
    pub fn into_parts(self, staged: Block) -> (Staged, Option<Layout>) {
        if staged.is_empty() {
            return (Staged::Nothing, Some(self.layout));
        } else if !self.is_written() {
            return (Staged::Outgoing(staged), Some(self.layout));
        }
        let (target, layout) = match self.layout.is_contiguous {
            true => (Target::Span(self.layout.span.clone()), Some(self.layout)),
            false => (Target::Scattered(Box::new(self.layout)), None),
        };
        (Staged::Incoming(Delivery { staged, storage: self.storage, target }), layout)
    }
}

/// As [`Buffer::lend`], for two buffers. Only `receive` may be written, and then it must be the
/// frame's receiving side.
#[inline(always)]
pub(crate) fn lend<'f, M: Memory>(
    send: &mut Buffer<'f, M>,
    receive: &mut Buffer<'f, M>,
    call: impl FnOnce(RawBuffer, RawBuffer) -> Result<isize>,
) -> Result<isize> {
    send.separate_from(receive);
    let (mut may_pin, mut blocks) = (None, (Block::default(), Block::default()));
    let outward = send.route(Use::DuringCall(&mut may_pin))?;
    let inward = receive.route(Use::DuringCall(&mut may_pin))?;
    let outgoing = send.load(outward, Role::Send, &mut blocks.0)?;
    let incoming = receive.load(inward, Role::Receive, &mut blocks.1)?;
    let arrived = {
        let (from, _read) = send.expose(outward, outgoing)?;
        let (to, _written) = receive.expose(inward, incoming)?;
        call(from, to)?
    };
    receive.store(inward, incoming, arrived).map(|()| arrived)
}
