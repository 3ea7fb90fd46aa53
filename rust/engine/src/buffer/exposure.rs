//! Showing a checked buffer to MPI: where it lies, pinned, or as a staged copy.

use std::{
    ffi::c_void,
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{Access, Buffer, Memory, Nearby, Placement, Staging, Storage};
use crate::{
    Result,
    collective::user,
    sys::{self, ffi},
};

/// Below this many bytes a copy costs less than asking whether a pin is safe.
const PINNED_FROM: isize = 1537;

static PINNED: AtomicU64 = AtomicU64::new(0);
static COPIED: AtomicU64 = AtomicU64::new(0);

/// How many large arrays blocking calls have pinned, and how many they have copied.
pub fn large_transfers() -> [u64; 2] {
    [&PINNED, &COPIED].map(|count| count.load(Ordering::Relaxed))
}

#[inline]
pub(super) fn count_pinned(bytes: isize) {
    if bytes >= PINNED_FROM {
        PINNED.fetch_add(1, Ordering::Relaxed);
    }
}

/// A buffer as MPI takes it.
#[derive(Clone, Copy)]
pub struct Wire {
    pub address: *mut c_void,
    pub datatype: ffi::MPI_Datatype,
    /// Whether this is the packed copy, in which blocks follow each other without gaps.
    pub staged: bool,
}

enum Route {
    Fixed(*mut u8),
    Pinned,
    Staged(*mut u8, Staging),
}

/// A buffer on its way to MPI in a blocking call.
pub struct Exposure<'b, M> {
    buffer: &'b Buffer<'b, M>,
    route: Route,
}

impl<M: Memory> Buffer<'_, M> {
    #[inline]
    pub(super) fn is_large(&self) -> bool {
        self.bytes() >= PINNED_FROM
    }

    /// Chooses the route of a blocking call, and copies the data out if it must.
    #[inline]
    pub(crate) fn expose<'b>(&'b self, nearby: &'b mut Nearby) -> Result<Exposure<'b, M>> {
        let route = match self.fixed_address()? {
            Some(address) => Route::Fixed(address),
            None if self.is_large() && self.may_pin()? => Route::Pinned,
            None => self.stage_in(Nearby::holds(self.bytes()).then(|| nearby.address()))?,
        };
        Ok(Exposure { buffer: self, route })
    }

    /// The address of a buffer that needs neither a pin nor a copy.
    #[inline]
    fn fixed_address(&self) -> Result<Option<*mut u8>> {
        let Placement { storage, whole, .. } = &self.placement;
        Ok(if self.bytes() == 0 {
            // Libraries take null or equal addresses for mistakes. This one is never touched.
            Some(std::ptr::from_ref(self).cast_mut().cast())
        } else if storage.is_direct() && !self.staged && self.access != Access::Discard {
            Some(self.memory.address()?.wrapping_offset(whole.at))
        } else {
            None
        })
    }

    fn may_pin(&self) -> Result<bool> {
        // MPI may run an outstanding user operation inside any call, and that needs the runtime.
        let pins = !self.staged
            && self.access != Access::Discard
            && !user::any_outstanding()
            && (self.placement.storage.pinnable || self.memory.may_wait_pinned()?);
        if pins { &PINNED } else { &COPIED }.fetch_add(1, Ordering::Relaxed);
        Ok(pins)
    }

    #[inline]
    fn stage_in(&self, room: Option<*mut u8>) -> Result<Route> {
        let mut staging =
            if room.is_some() { Staging::default() } else { Staging::new(self.bytes())? };
        let address = room.unwrap_or_else(|| staging.address());
        if matches!(self.access, Access::Read | Access::Update) {
            // SAFETY: the placement is this memory's, and `address` has room for all the data.
            unsafe { self.placement.copy(self.memory, address, self.bytes(), false)? };
        }
        Ok(Route::Staged(address, staging))
    }

    #[inline]
    fn wire(&self, address: *mut u8, staged: bool) -> Result<Wire> {
        let datatype = if staged { self.datatype().packed()? } else { self.datatype().raw()? };
        Ok(Wire { address: address.cast(), datatype, staged })
    }

    #[inline]
    fn is_written(&self) -> bool {
        matches!(self.access, Access::Write | Access::Update)
    }

    /// Makes the buffer fit for a call that returns before MPI is done with it. Arrays are staged,
    /// since a pin must not outlast a call. Direct memory the caller must keep alive.
    #[inline]
    pub(crate) fn loan(self) -> Result<(Wire, Loan)> {
        if let Some(address) = self.fixed_address()? {
            return Ok((self.wire(address, false)?, Loan::Nothing));
        }
        let Route::Staged(address, staging) = self.stage_in(None)? else { unreachable!() };
        let wire = self.wire(address, true)?;
        if self.is_written() {
            Ok((
                wire,
                Loan::Incoming(Delivery {
                    staging,
                    target: Target::Placed(Box::new(self.placement)),
                }),
            ))
        } else {
            Ok((wire, Loan::Outgoing(staging)))
        }
    }
}

impl<M: Memory> Exposure<'_, M> {
    /// Runs MPI's part. `call` must not reach the caller's runtime, which may be holding a pin.
    #[inline]
    pub fn with<T>(&self, call: impl FnOnce(Wire) -> Result<T>) -> Result<T> {
        let buffer = self.buffer;
        match self.route {
            Route::Fixed(address) => call(buffer.wire(address, false)?),
            Route::Staged(address, _) => call(buffer.wire(address, true)?),
            Route::Pinned => buffer.memory.pinned(buffer.is_written(), |array| {
                call(buffer.wire(array.wrapping_offset(buffer.placement.whole.at), false)?)
            }),
        }
    }

    /// Writes back what arrived, if it was staged.
    #[inline]
    pub fn finish(self, arrived: isize) -> Result<()> {
        let Buffer { memory, placement, .. } = self.buffer;
        match self.route {
            // SAFETY: the placement is this memory's, and the staging has room for all the data.
            Route::Staged(address, _) if self.buffer.is_written() => unsafe {
                placement.copy(*memory, address, arrived.min(placement.bytes), true)
            },
            _ => Ok(()),
        }
    }
}

/// Shows two buffers to a blocking call, which returns how many bytes arrived and a result.
#[inline]
pub fn lend<M: Memory, T>(
    send: &Buffer<'_, M>,
    receive: &Buffer<'_, M>,
    call: impl FnOnce(Wire, Wire) -> Result<(isize, T)>,
) -> Result<T> {
    let (mut first, mut second) = (Nearby::new(), Nearby::new());
    let (outgoing, incoming) = (send.expose(&mut first)?, receive.expose(&mut second)?);
    let (arrived, result) = outgoing.with(|from| incoming.with(|to| call(from, to)))?;
    incoming.finish(arrived)?;
    Ok(result)
}

impl Wire {
    /// `MPI_IN_PLACE` instead of this buffer, if the argument was the marker.
    #[inline]
    pub fn or_in_place(self, in_place: bool) -> Self {
        if in_place { Self { address: sys::IN_PLACE, ..self } } else { self }
    }
}

/// What a request holds of a buffer until MPI is done with it.
pub enum Loan {
    Nothing,
    Outgoing(#[expect(dead_code)] Staging),
    Incoming(Delivery),
}

impl Loan {
    /// For staged data that go to a checked run of an array.
    #[inline(always)]
    pub(super) fn of_run(staging: Staging, storage: Storage, run: Range<isize>) -> Self {
        Self::Incoming(Delivery { staging, target: Target::Run(storage, run) })
    }
}

/// Staged data that are still to be written to their storage.
pub struct Delivery {
    staging: Staging,
    target: Target,
}

enum Target {
    Run(Storage, Range<isize>),
    Placed(Box<Placement>),
}

impl Delivery {
    /// Writes what arrived into `memory`, which is told the storage that it must be.
    #[inline(always)]
    pub fn finish<M: Memory>(
        &mut self,
        arrived: isize,
        memory: impl FnOnce(Storage) -> Result<M>,
    ) -> Result<()> {
        let staged = self.staging.address();
        // SAFETY: by `Memory`'s contract this is such storage as the target was checked against.
        unsafe {
            match &self.target {
                _ if arrived == 0 => Ok(()),
                Target::Run(storage, run) => memory(*storage)?.copy(
                    run.start..run.start + arrived.min(run.end - run.start),
                    staged,
                    true,
                ),
                Target::Placed(placement) => placement.copy(
                    &memory(placement.storage)?,
                    staged,
                    arrived.min(placement.bytes),
                    true,
                ),
            }
        }
    }
}
