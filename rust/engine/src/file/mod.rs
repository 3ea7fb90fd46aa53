//! Files, and the calls on them that move no data.

mod collective;
mod disk;
mod issue;
mod mode;
mod open;
mod position;
mod ranks;
mod representation;
mod transfer;
mod view;

use std::{
    collections::BTreeMap,
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
    },
};

use disk::Disk;
pub(crate) use issue::{Action, Coordination, Pointer};
use mode::{READ_ONLY, SEQUENTIAL};
use open::Opening;
use ranks::{Ranks, Same};
use representation::Representation;
use transfer::Transfer;
use view::View;

use crate::{
    Error, Result,
    biased_lock::BiasedLock,
    call::{Call, Lent},
    communicator::Comm,
    datatype::{Datatype, Primitive, predefined},
    frame::Form,
    gate,
    group::Group,
    handle::{Handle, Kind, Object, Table},
    history::{Entered, History},
    info::Info,
    library::{self, Quirk},
    os,
    routine::Routine,
    seniority::Seniority,
    sys::{self, Raw, ffi, lock},
};

/// Our number, which is Open MPI's.
const DISPLACEMENT_CURRENT: i64 = -54_278_278;

/// A file that the ranks of a communicator have opened.
///
/// A collective call takes as a `Result` each argument that its caller may have failed to find, so that
/// the other ranks hear of that too.
pub struct File {
    raw: Raw<ffi::MPI_File>,
    mode: i32,
    ranks: Ranks,
    disk: Disk,
    /// The last is the current one. The others stay while a call may still be using them.
    #[allow(clippy::redundant_allocation, clippy::vec_box)] // Calls refer to the `Arc` itself.
    views: BiasedLock<Vec<Box<Arc<View>>>>,
    /// A size that the file has had since the last call after which MPI lets it be smaller.
    known_size: AtomicI64,
    /// In etypes, or negative if only the library knows it.
    own_position: AtomicI64,
    /// Whether the library is known to have a place for the shared position.
    has_pointer_file: AtomicBool,
    /// Those of the transfers whose requests only join the other ranks.
    outcomes: Mutex<BTreeMap<Handle, Result<isize>>>,
    /// What the caller has given to [`Self::fail_next`].
    failure: Mutex<Option<Error>>,
    fatal: AtomicBool,
    pub(crate) seniority: Seniority,
    pub(crate) history: History,
}

impl Object for File {
    const KIND: Kind = Kind::File;

    fn table() -> &'static Table<Self> {
        static FILES: Table<File> = Table::new();
        &FILES
    }
}

/// Reads or writes, and reports the bytes moved, or starts to.
#[inline(never)]
pub(crate) fn transfer<A: Lent>(call: &Call<'_, A>, io: issue::Io) -> Result<()> {
    let (frame, (action, pointer, coordination)) = (call.frame, io);
    let file: &File = frame.find(frame.owner)?;
    let view = file.view();
    if coordination == Coordination::Together {
        if !matches!(file.ranks, Ranks::One) {
            return file.transfer_together(call, view, io);
        }
        file.take_failure()?;
    }
    let transfer = Transfer::check(call, (file, view), (action, pointer))?;
    if frame.form() == Form::Nonblocking && transfer.may_start(Coordination::Independent)? {
        return transfer.start(Coordination::Independent);
    }
    transfer.run(Coordination::Independent).map(|bytes| frame.report(bytes))
}

impl File {
    /// `MPI_File_open`.
    pub fn open(comm: &Comm, name: Result<String>, mode: i32, info: Result<Info>) -> Result<Self> {
        comm.ensure_intra()?;
        let entered = comm.enter(Routine::OPEN)?;
        let (seniority, ranks) = (Seniority::agree(comm)?, Ranks::of(comm)?);
        let (name, info) = ranks.agree_on(name.and_then(|name| {
            let info = info?;
            let same = Opening { name: &name, mode, info: &info }.check()?;
            Ok(((name, info), same))
        }))?;
        let (raw, mut disk) = Opening { name: &name, mode, info: &info }.open(comm, &ranks)?;
        if let Ranks::Ours(_) = ranks {
            disk.least_limit = !ranks.largest(Ok(((), [!os::file::size_limit()])))?.1[0];
        }
        let byte = predefined::of(Primitive::Byte);
        let (etype, filetype, representation) =
            (byte.clone(), byte.clone(), Representation::Native);
        let view = View { displacement: 0, etype, filetype, representation };
        Ok(Self {
            raw: Raw(raw),
            mode,
            ranks,
            disk,
            views: BiasedLock::new(vec![Box::new(view.into())]),
            known_size: AtomicI64::new(0),
            own_position: AtomicI64::new(position::UNKNOWN),
            has_pointer_file: AtomicBool::new(false),
            outcomes: Mutex::default(),
            failure: Mutex::default(),
            fatal: AtomicBool::new(false),
            seniority,
            history: entered.history_of_child(&format!("the file {name:?}")),
        })
    }

    /// Notes a blocking collective call without data.
    fn enter(&self, routine: Routine) -> Result<Entered<'_>> {
        self.history.enter(routine, self.ranks.comm())
    }

    /// `MPI_File_delete`.
    pub fn delete(name: &str, info: &Info) -> Result<()> {
        let path = open::c_name(name)?;
        call!(MPI_File_delete(path.as_ptr(), info.raw())).map_err(|error| error.about(name))
    }

    /// `MPI_File_close`, unless a request or another thread uses the file.
    pub fn free(handle: Handle) -> Result<()> {
        let closed = Self::unregister_unused(handle)?.close();
        closed.and(sys::reap())
    }

    /// Collective. Nothing may follow it, also if it fails.
    pub(crate) fn close(&self) -> Result<()> {
        let _entered = self.enter(Routine::CLOSE)?;
        let unreported =
            mem::take(&mut *lock(&self.outcomes)).into_values().try_for_each(|it| it.map(drop));
        let closed = call!(MPI_File_close(&mut { self.raw.0 }));
        self.ranks.agree(self.take_failure().and(unreported).and(closed))
    }

    /// Makes the next collective transfer, [`Self::sync`] or close fail on all ranks, with an error of
    /// the class that has this number. It is for what only the caller knows to be wrong.
    pub fn fail_next(&self, class: i32, message: &str) {
        let class = ranks::class_numbered(class.into());
        *lock(&self.failure) = Some(Error::new(class, format_args!("{message}")));
    }

    fn take_failure(&self) -> Result<()> {
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    /// Whether errors end the job instead of being thrown.
    pub fn is_fatal(&self) -> bool {
        self.fatal.load(Relaxed)
    }

    /// Sets what [`Self::is_fatal`] answers.
    pub fn set_fatal(&self, fatal: bool) {
        self.fatal.store(fatal, Relaxed);
    }

    /// `MPI_File_get_amode`.
    pub fn mode(&self) -> i32 {
        self.mode
    }

    /// For use within one call. Counting a reference to it would take as long as the rest of the checks.
    #[inline(always)]
    fn view(&self) -> &Arc<View> {
        let current = self.views.with(|views| &raw const *views[views.len() - 1]);
        // SAFETY: only `set_view` drops one, after its own last use and with no other call under way.
        unsafe { &*current }
    }

    fn ensure_writable(&self) -> Result<()> {
        ensure!(self.mode & READ_ONLY == 0, ReadOnly, "the file was opened with MODE_RDONLY");
        Ok(())
    }

    fn ensure_seekable(&self) -> Result<()> {
        let seekable = self.mode & SEQUENTIAL == 0;
        ensure!(seekable, UnsupportedOperation, "the file was opened with MODE_SEQUENTIAL");
        Ok(())
    }

    /// `MPI_File_get_size`.
    pub fn size(&self) -> Result<i64> {
        query!(MPI_File_get_size(self.raw.0)).inspect(|&size| self.known_size.store(size, Relaxed))
    }

    /// For a call after which MPI lets the file be smaller.
    fn forget_size(&self) {
        self.known_size.store(0, Relaxed);
        self.disk.forget_room();
    }

    fn agree_on_size(&self, bytes: i64) -> Result<()> {
        let check = || {
            ensure!(bytes >= 0, Arg, "the size is negative: {bytes}");
            self.ensure_writable()?;
            self.ensure_seekable()?;
            let limit = os::file::size_limit();
            ensure!(
                bytes <= limit || bytes <= self.size()?,
                Io,
                "files are limited to {limit} bytes (ulimit -f), but the size is {bytes}"
            );
            Ok(((), [Same::Number("sizes", bytes)]))
        };
        self.ranks.agree_on(check()).map(|()| self.forget_size())
    }

    /// `MPI_File_set_size`.
    pub fn set_size(&self, bytes: i64) -> Result<()> {
        let _entered = self.enter(Routine::SET_SIZE)?;
        self.agree_on_size(bytes)?;
        let outcome = call!(MPI_File_set_size(self.raw.0, bytes));
        self.ranks.agree(outcome.map_err(|error| self.disk.explain(error, 1)))
    }

    /// `MPI_File_preallocate`. Open MPI's overlooks a full disk, and overwrites what the file holds, so
    /// the library's is called only where other programs expect it or we cannot reach the file.
    pub fn preallocate(&self, bytes: i64) -> Result<()> {
        let _entered = self.enter(Routine::PREALLOCATE)?;
        self.agree_on_size(bytes)?;
        let by_library = || {
            call!(MPI_File_preallocate(self.raw.0, bytes))
                .map_err(|it| self.disk.explain(it, bytes))
        };
        if self.ranks.is_mixed() {
            return self.disk.reserve(0..bytes).and(by_library());
        }
        let done = if self.ranks.is_first() { self.disk.preallocate(bytes) } else { None };
        let is_done = [done.is_some().into()];
        match self.ranks.largest(done.transpose().map(|_| ((), is_done)))? {
            ((), [0]) => self.ranks.agree(by_library()),
            _ => Ok(()),
        }
    }

    /// `MPI_File_get_group`.
    pub fn group(&self) -> Result<Group> {
        Group::adopt(query!(MPI_File_get_group(self.raw.0))?)
    }

    /// `MPI_File_get_info`.
    pub fn info(&self) -> Result<Info> {
        Info::adopt(query!(MPI_File_get_info(self.raw.0))?)
    }

    /// `MPI_File_set_info`.
    pub fn set_info(&self, info: Result<Info>) -> Result<()> {
        let _entered = self.enter(Routine::SET_INFO)?;
        let checked = info.and_then(|info| Ok((info.or_empty()?, [open::shared_hints(&info)?])));
        let info = self.ranks.agree_on(checked)?;
        self.ranks.agree(call!(MPI_File_set_info(self.raw.0, info.raw())))
    }

    /// `MPI_File_get_atomicity`.
    pub fn is_atomic(&self) -> Result<bool> {
        Ok(query!(MPI_File_get_atomicity(self.raw.0))? != 0)
    }

    /// `MPI_File_set_atomicity`.
    pub fn set_atomic(&self, atomic: bool) -> Result<()> {
        let _entered = self.enter(Routine::SET_ATOMICITY)?;
        self.ranks.agree_on(Ok(((), [Same::Coded("values of atomicity", atomic.into())])))?;
        call!(MPI_File_set_atomicity(self.raw.0, atomic.into()))
    }

    /// `MPI_File_sync`. Libraries refuse it on a read-only file, where it has nothing to write.
    pub fn sync(&self) -> Result<()> {
        let _entered = self.enter(Routine::SYNC)?;
        self.forget_size();
        let by_library = || call!(MPI_File_sync(self.raw.0)).map_err(|it| self.disk.explain(it, 1));
        let outcome = if self.mode & READ_ONLY != 0 {
            Ok(())
        } else if library::has(Quirk::RefusesSyncBesideRequests) && !self.ranks.is_mixed() {
            // All that Open MPI does is to wait for the other ranks, and to call `fsync`.
            let ((), [lacks_descriptor]) =
                self.ranks.largest(Ok(((), [(!self.disk.is_open()).into()])))?;
            if lacks_descriptor == 1 { by_library() } else { self.disk.sync() }
        } else {
            by_library()
        };
        self.ranks.agree(self.take_failure().and(outcome))
    }

    /// `MPI_File_set_view`.
    pub fn set_view(
        &self,
        displacement: i64,
        [etype, filetype]: [Result<Arc<Datatype>>; 2],
        representation: Result<String>,
        info: Result<Info>,
    ) -> Result<()> {
        let _entered = self.enter(Routine::SET_VIEW)?;
        let current = displacement == DISPLACEMENT_CURRENT;
        let check = || {
            let (etype, filetype, info) = (etype?, filetype?, info?);
            ensure!(
                displacement >= 0 || current,
                Arg,
                "the displacement is negative: {displacement}"
            );
            ensure!(
                current == (self.mode & SEQUENTIAL != 0),
                Arg,
                "DISPLACEMENT_CURRENT and MODE_SEQUENTIAL go only with each other"
            );
            let representation = Representation::named(&representation?)?;
            let view = View { displacement, etype, filetype, representation };
            view.check(self.mode & READ_ONLY == 0)?;
            let types = view.raw()?;
            let same = Same::Coded("data representations", representation as i64);
            let hints = open::shared_hints(&info)?;
            Ok(((view, types, info), [same, hints]))
        };
        let (mut view, types, info) = self.ranks.agree_on(check())?;
        let mut at = if current { sys::DISPLACEMENT_CURRENT } else { displacement };
        if current && !self.ranks.is_mixed() {
            at = self.shared_byte()?;
            view.displacement = at;
        }
        self.own_position.store(position::UNKNOWN, Relaxed);
        let (etype, filetype, native) = (types.etype, types.filetype, c"native".as_ptr());
        let outcome = call!(MPI_File_set_view(self.raw.0, at, etype, filetype, native, info.raw()));
        if outcome.is_ok() {
            let view = Box::new(Arc::new(view));
            drop(self.views.with(|views| {
                let unused = (gate::threads_inside() == 1).then(|| mem::take(views));
                views.push(view);
                unused
            }));
        }
        self.ranks.agree(outcome)
    }
}
