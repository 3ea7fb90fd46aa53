//! Windows: making and freeing them, and their memory.
//!
//! A window of one rank has no MPI window behind it: Open MPI 4.1 cannot make one over a buffer, and
//! the memory that libraries allocate for one could not outlive it.

mod access;
mod dynamic;
mod epoch;
mod local;
mod mapping;

use std::{
    collections::BTreeMap,
    ffi::c_void,
    ptr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

pub(crate) use access::{Action, access, compare_and_swap};
use dynamic::Directory;
use epoch::Epochs;
use mapping::Mapping;
pub use mapping::{Lease, end_lease};

use crate::{
    Rank, Result,
    biased_lock::BiasedLock,
    buffer::Storage,
    communicator::Comm,
    frame::{Shape, StorageKind},
    group::Group,
    handle::{Handle, Kind, Object, Table},
    history::{Entered, History},
    info::Info,
    library::{self, Quirk},
    os,
    progress::Service,
    routine::Routine,
    seniority::Seniority,
    sys::{self, Raw, ffi, lock},
};

/// Whose memory a window exposes.
enum Backing {
    /// The caller's.
    Lent,
    /// Ours.
    Mapped(Arc<Mapping>),
    /// The library's shared memory. `open` is whether ranks may reach each other's directly.
    Shared { open: bool, aliases: Mutex<BTreeMap<Rank, Arc<Mapping>>> },
    /// The library's own, since other programs expect `MPI_Win_allocate`.
    Library,
    /// Whatever is attached.
    Dynamic(Box<Directory>),
}

/// A rank's memory in a window.
#[derive(Clone, Copy)]
pub struct Segment {
    /// Its length.
    pub bytes: i64,
    /// The bytes in a unit of displacement.
    pub unit: i64,
}

/// Memory that other ranks reach without this one's help.
pub struct Window {
    raw: Option<Raw<ffi::MPI_Win>>,
    rank: Rank,
    group: Group,
    base: usize,
    backing: Backing,
    /// Each rank's memory, where it is known.
    segments: Vec<Option<Segment>>,
    /// The bytes that the library's window has before each rank's memory. Unless this is empty, as
    /// it is beside other programs, the library's unit of displacement is a byte.
    margins: Vec<i64>,
    epochs: BiasedLock<Epochs>,
    /// Some libraries serve other ranks' accesses only while this rank polls.
    _service: Option<Service>,
    fatal: AtomicBool,
    pub(crate) seniority: Seniority,
    /// Its collective calls.
    pub(crate) history: History,
    /// On which its ranks compare those, under `--check`.
    comm: Option<Comm>,
    /// The thread that waits for the end of a posted epoch, or zero.
    pub(crate) waiter: AtomicUsize,
}

impl Object for Window {
    const KIND: Kind = Kind::Window;

    fn table() -> &'static Table<Self> {
        static WINDOWS: Table<Window> = Table::new();
        &WINDOWS
    }
}

/// What the ranks have told each other before they make a window.
struct Census<'c> {
    comm: &'c Comm,
    own: Segment,
    segments: Vec<Option<Segment>>,
    margins: Vec<i64>,
    /// The least free shared memory that any rank sees.
    shared_room: i64,
    seniority: Seniority,
    entered: Entered<'c>,
}

impl<'c> Census<'c> {
    fn take(comm: &'c Comm, routine: Routine, own: Segment, margin: usize) -> Result<Self> {
        comm.ensure_intra()?;
        let Segment { bytes, unit } = own;
        ensure!((0..1 << 48).contains(&bytes), Size, "size {bytes} is outside 0 to 2^48 bytes");
        let units = 1..=i32::MAX.into();
        ensure!(units.contains(&unit), Disp, "a unit of {unit} bytes is outside 1 to 2^31 - 1");
        let entered = comm.enter(routine)?;
        let seniority = Seniority::agree(comm)?;
        let mut segments = vec![None; usize::try_from(comm.size())?];
        segments[usize::try_from(comm.rank())?] = Some(own);
        let (mut shared_room, mut margins) = (i64::MAX, Vec::new());
        if !seniority.foreign {
            let (ours, long) =
                ([bytes, unit, os::memory::shared_room(), margin.try_into()?], sys::INT64_T);
            let mut all = vec![ours; segments.len()];
            let (from, to) = (ours.as_ptr().cast(), all.as_mut_ptr().cast());
            call!(MPI_Allgather(from, 4, long, to, 4, long, comm.raw()))?;
            for (segment, [bytes, unit, room, margin]) in segments.iter_mut().zip(all) {
                *segment = Some(Segment { bytes, unit });
                shared_room = shared_room.min(room);
                margins.push(margin);
            }
        }
        Ok(Self { comm, own, segments, margins, shared_room, seniority, entered })
    }

    fn library_unit(&self) -> Result<i32> {
        Ok(if self.seniority.foreign { self.own.unit.try_into()? } else { 1 })
    }

    fn is_alone(&self) -> bool {
        self.comm.size() == 1
    }

    fn is_on_one_node(&self) -> Result<bool> {
        let node = self.comm.split_shared(true, 0, &Info::new(&[])?)?;
        Ok(node.is_some_and(|node| node.size() == self.comm.size()))
    }

    fn total(&self) -> i64 {
        self.segments.iter().flatten().fold(0, |sum, segment| sum.saturating_add(segment.bytes))
    }

    fn expose(self, base: usize, backing: Backing, info: &Info) -> Result<Window> {
        let margin = self.margins.get(usize::try_from(self.comm.rank())?).copied().unwrap_or(0);
        let (bytes, unit) =
            (sys::aint((margin + self.own.bytes).try_into()?), self.library_unit()?);
        let (address, comm) = ((base - usize::try_from(margin)?) as *mut c_void, self.comm.raw());
        let raw = (!self.is_alone())
            .then(|| query!(MPI_Win_create(address, bytes, unit, info.raw(), comm)))
            .transpose()
            .map_err(explain_shortage)?;
        self.finish(raw, base, backing)
    }

    fn allocate(self, bytes: i64, backing: Backing, info: &Info) -> Result<Window> {
        let (bytes, unit) = (sys::aint(bytes.try_into()?), self.library_unit()?);
        let mut base: *mut c_void = ptr::null_mut();
        let (info, comm, out) = (info.raw(), self.comm.raw(), (&raw mut base).cast());
        let raw = match backing {
            Backing::Library => query!(MPI_Win_allocate(bytes, unit, info, comm, out)),
            _ => query!(MPI_Win_allocate_shared(bytes, unit, info, comm, out)),
        }
        .map_err(explain_shortage)?;
        self.finish(Some(raw), base as usize, backing)
    }

    fn finish(
        mut self,
        raw: Option<ffi::MPI_Win>,
        base: usize,
        backing: Backing,
    ) -> Result<Window> {
        if let Some(raw) = raw {
            call!(MPI_Win_set_errhandler(raw, sys::ERRORS_RETURN))?;
            if self.seniority.foreign && matches!(backing, Backing::Shared { .. }) {
                for (rank, segment) in (0..).zip(&mut self.segments) {
                    *segment = Some(query_shared(raw, rank)?.1);
                }
            }
        }
        let history = self.entered.history_of_child("a window");
        Ok(Window {
            comm: if history.is_checked() { self.comm.duplicate(None)? } else { None },
            history,
            waiter: AtomicUsize::new(0),
            raw: raw.map(Raw),
            rank: self.comm.rank(),
            group: self.comm.group()?,
            base,
            backing,
            segments: self.segments,
            margins: self.margins,
            epochs: BiasedLock::default(),
            _service: raw.map(|_| Service::begin()),
            fatal: AtomicBool::new(false),
            seniority: self.seniority,
        })
    }
}

fn explain_shortage(error: crate::Error) -> crate::Error {
    crate::communicator::explain_shortage(error, Window::all().len())
}

fn query_shared(raw: ffi::MPI_Win, rank: Rank) -> Result<(usize, Segment)> {
    let (mut bytes, mut unit, mut base) = (0, 0, ptr::null_mut::<c_void>());
    call!(MPI_Win_shared_query(raw, rank, &mut bytes, &mut unit, (&raw mut base).cast()))?;
    Ok((base as usize, Segment { bytes: bytes as _, unit: unit.into() }))
}

/// The address of a buffer that is to give a window `bytes` of memory.
fn exposed((address, shape): (usize, Shape), bytes: i64) -> Result<usize> {
    let storage = Storage::new(shape, 0);
    ensure!(bytes >= 0, Size, "the size is negative: {bytes} bytes");
    match shape.kind() {
        StorageKind::Direct if storage.span.end > 0 => {}
        _ if bytes == 0 => return Ok(0),
        StorageKind::Direct => {}
        StorageKind::Null => fail!(Buffer, "base is null"),
        StorageKind::ReadOnly => {
            fail!(Buffer, "base is read-only, but other ranks may write to it")
        }
        _ => fail!(
            Buffer,
            "base must be a direct buffer or a native segment, since the collector moves heap memory"
        ),
    }
    shape.ensure_native_order("base")?;
    let room = storage.span.end as i64;
    ensure!(bytes <= room, Size, "base has {room} bytes, but the window needs {bytes}");
    Ok(address)
}

impl Window {
    /// `MPI_Win_create`. The caller keeps the memory alive until the window is freed.
    pub fn create(comm: &Comm, memory: (usize, Shape), own: Segment, info: &Info) -> Result<Self> {
        let base = exposed(memory, own.bytes)?;
        // The window must start this much earlier, which is in the same page.
        let margin = if library::has(Quirk::RoundsWindowBase) { base % 16 } else { 0 };
        let census = Census::take(comm, Routine::WIN_CREATE, own, margin)?;
        ensure!(
            margin == 0 || own.bytes == 0 || !census.seniority.foreign,
            Base,
            "this MPICH misplaces the data of a window that starts {margin} bytes past a multiple \
             of 16: beside other programs, give it a whole buffer and not a slice"
        );
        census.expose(base, Backing::Lent, info)
    }

    /// `MPI_Win_allocate`, or `MPI_Win_allocate_shared`.
    ///
    /// A private window is made of shared memory within a node and of our own beyond, since
    /// [`Self::lease`] can lend no other.
    pub fn allocate(comm: &Comm, own: Segment, shared: bool, info: &Info) -> Result<Self> {
        const CACHE_LINE: i64 = 64;
        let census = Census::take(comm, Routine::WIN_ALLOCATE, own, 0)?;
        // The next rank's memory follows ours, and must be aligned: see `Quirk::RoundsWindowBase`.
        let aligned = (own.bytes / CACHE_LINE + 1) * CACHE_LINE;
        let in_shared_memory = Backing::Shared { open: shared, aliases: Mutex::default() };
        if census.seniority.foreign {
            return match shared {
                true => census.allocate(own.bytes, in_shared_memory, info),
                false => census.allocate(aligned, Backing::Library, info),
            };
        }
        if !census.is_alone() {
            let (near, total, room) =
                (census.is_on_one_node()?, census.total(), census.shared_room);
            if shared {
                ensure!(near, RmaShared, "the ranks are on several nodes: split them by node");
                ensure!(total <= room, NoMem, "{total} bytes are wanted, and /dev/shm has {room}");
                return census.allocate(own.bytes, in_shared_memory, info);
            } else if near && total <= room / 2 {
                return census.allocate(aligned, in_shared_memory, info);
            }
        }
        let mapping = Mapping::private(own.bytes.try_into()?)?;
        census.expose(mapping.address, Backing::Mapped(mapping), info)
    }

    /// `MPI_Win_create_dynamic`.
    pub fn dynamic(comm: &Comm, info: &Info) -> Result<Self> {
        let census =
            Census::take(comm, Routine::WIN_CREATE_DYNAMIC, Segment { bytes: 0, unit: 1 }, 0)?;
        let raw = (!census.is_alone())
            .then(|| query!(MPI_Win_create_dynamic(info.raw(), comm.raw())))
            .transpose()
            .map_err(explain_shortage)?;
        let directory = Directory::new(comm, raw.is_some() && !census.seniority.foreign)?;
        census.finish(raw, 0, Backing::Dynamic(directory.into()))
    }

    #[inline(always)]
    fn enter(&self, routine: Routine) -> Result<Entered<'_>> {
        self.history.enter(routine, self.comm.as_ref().map_or(sys::COMM_NULL, Comm::raw))
    }

    /// Runs `call` with the library's window, if there is one.
    fn with_raw(&self, call: impl FnOnce(ffi::MPI_Win) -> Result<()>) -> Result<()> {
        self.raw.map_or(Ok(()), |raw| call(raw.0))
    }

    /// Checks a rank, and returns its index.
    #[inline]
    fn member(&self, rank: Rank) -> Result<usize> {
        let last = self.segments.len() - 1;
        match usize::try_from(rank) {
            Ok(index) if index <= last => Ok(index),
            _ => fail!(Rank, "rank {rank} is outside the window's ranks 0 to {last}"),
        }
    }

    /// The address of this rank's memory.
    pub fn base(&self) -> usize {
        self.base
    }

    /// A rank's memory.
    #[inline]
    pub fn segment(&self, rank: Rank) -> Result<Segment> {
        let Some(segment) = self.segments[self.member(rank)?] else {
            fail!(RmaFlavor, "rank {rank} may run another program, which does not tell its size");
        };
        Ok(segment)
    }

    /// Lends `bytes` of a rank's memory from `offset` on, or the rest for `None`, and says how many.
    pub fn lease(&self, rank: Rank, offset: i64, bytes: Option<i64>) -> Result<(Lease, usize)> {
        self.member(rank)?;
        let mapping = match (&self.backing, self.raw) {
            (Backing::Mapped(mapping), _) if rank == self.rank => mapping.clone(),
            (Backing::Shared { open, aliases }, Some(raw)) if *open || rank == self.rank => {
                let known = lock(aliases).get(&rank).cloned();
                let alias = known.map_or_else(
                    || {
                        Mapping::alias(
                            query_shared(raw.0, rank)?.0,
                            self.segment(rank)?.bytes.try_into()?,
                        )
                    },
                    Ok,
                )?;
                lock(aliases).entry(rank).or_insert(alias).clone()
            }
            (Backing::Mapped(_) | Backing::Shared { .. }, _) => {
                fail!(RmaFlavor, "rank {rank}'s memory is private: allocate a shared window")
            }
            (Backing::Library, _) => fail!(
                RmaFlavor,
                "a private window shared with other programs is reached only by one-sided calls: \
                 allocate a shared one, or create one over a buffer"
            ),
            _ => fail!(RmaFlavor, "the window's memory is the buffers that it was given"),
        };
        let size = self.segment(rank)?.bytes;
        let bytes = bytes.unwrap_or(size.saturating_sub(offset));
        ensure!(
            (0..=size).contains(&offset) && (0..=size - offset).contains(&bytes),
            RmaRange,
            "{bytes} bytes from byte {offset} are outside the {size} bytes of rank {rank}"
        );
        let fits = i32::try_from(bytes).is_ok();
        ensure!(fits, Size, "{bytes} bytes are too many for one buffer: ask for parts");
        Ok((Lease::new(mapping, offset.try_into()?), bytes.try_into()?))
    }

    /// `MPI_Win_get_group`.
    pub fn group(&self) -> Result<Group> {
        self.group.union(&self.group)
    }

    /// `MPI_Win_get_info`.
    pub fn info(&self) -> Result<Info> {
        match self.raw {
            Some(raw) => Info::adopt(query!(MPI_Win_get_info(raw.0))?),
            None => Info::adopt(query!(MPI_Info_create())?),
        }
    }

    /// `MPI_Win_set_info`.
    pub fn set_info(&self, info: &Info) -> Result<()> {
        let info = info.or_empty()?;
        self.with_raw(|raw| call!(MPI_Win_set_info(raw, info.raw())))
    }

    /// Sets what reports call it.
    pub fn rename(&self, name: String) {
        self.history.rename(name);
    }

    /// Whether errors end the job instead of being thrown.
    pub fn is_fatal(&self) -> bool {
        self.fatal.load(Ordering::Relaxed)
    }

    /// Sets what [`Self::is_fatal`] answers.
    pub fn set_fatal(&self, fatal: bool) {
        self.fatal.store(fatal, Ordering::Relaxed);
    }

    /// `MPI_Win_free`, unless a request or another thread uses the window. It ends open epochs.
    pub fn free(handle: Handle) -> Result<()> {
        let window = Self::unregister_unused(handle)?;
        let outcome = window.end_access().and_then(|()| window.close());
        if outcome.is_err() {
            // The library may go on using the memory.
            std::mem::forget(window);
        }
        outcome
    }

    /// Collective. It must follow [`Self::end_access`], and nothing may follow it.
    pub(crate) fn close(&self) -> Result<()> {
        let _entered = self.enter(Routine::WIN_FREE)?;
        self.end_exposure()?;
        if let Backing::Dynamic(directory) = &self.backing {
            directory.close(self)?;
        }
        self.with_raw(|mut raw| call!(MPI_Win_free(&mut raw)))
    }
}
