//! Files. The engine keeps each view itself, so that it knows how much of a read lies before the end
//! of the file: past it, libraries report bytes that are not there, and overwrite the buffer.

use std::{
    ffi::CString,
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    Result,
    buffer::{Access, Argument, Loan, Memory, Nearby, Wire},
    communicator::Comm,
    datatype::{Datatype, Primitive, predefined},
    group::Group,
    handle::{Handle, Kind, Object, Table},
    info::Info,
    joint::Seniority,
    quirks,
    request::{Request, Role, Status},
    sys::{self, Raw, ffi, lock},
};

// Our numbers, which are Open MPI's.
const CREATE: i32 = 1;
const READ_ONLY: i32 = 2;
const WRITE_ONLY: i32 = 4;
const READ_WRITE: i32 = 8;
const EXCLUSIVE: i32 = 64;
const SEQUENTIAL: i32 = 256;
const DISPLACEMENT_CURRENT: i64 = -54_278_278;

/// Where in the view a transfer takes place. The order is that of `mpi4j.OpenFile.Pointer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// At an offset.
    Explicit,
    /// At this rank's own file pointer.
    Own,
    /// At the pointer that the ranks share.
    Shared,
}

/// A read or a write.
#[derive(Clone, Copy)]
pub struct Io {
    /// Whether data go to the file.
    pub writes: bool,
    /// Where they go or come from.
    pub pointer: Pointer,
    /// For [`Pointer::Explicit`], in etypes.
    pub offset: i64,
    /// Whether all ranks take part.
    pub collective: bool,
}

/// What this rank sees of a file: the data of `filetype`, repeated from byte `displacement` on.
#[derive(Clone)]
struct View {
    displacement: i64,
    etype: Arc<Datatype>,
    filetype: Arc<Datatype>,
}

impl View {
    fn check(&self) -> Result<()> {
        let Self { etype, filetype, .. } = self;
        etype.ensure_committed()?;
        filetype.ensure_committed()?;
        let (unit, size) = (etype.size(), filetype.size());
        ensure!(unit > 0, Type, "the etype holds no data");
        ensure!(
            size % unit == 0,
            Type,
            "a filetype of {size} bytes is not made of etypes of {unit}"
        );
        let mut last = 0;
        let order =
            filetype.runs(0, 1, &mut |at, _| match at >= std::mem::replace(&mut last, at) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            });
        let ascends = order.is_continue() && (size == 0 || filetype.extent() > 0);
        ensure!(ascends, Type, "a filetype's displacements must not be negative or decrease");
        Ok(())
    }

    /// How many of `wanted` bytes, from an offset in etypes, lie in a file of `length` bytes.
    fn present(&self, offset: i64, wanted: isize, length: i64) -> Result<isize> {
        let filetype = &self.filetype;
        let (size, extent) = (filetype.size() as i128, filetype.extent() as i128);
        let start = i128::from(offset) * self.etype.size() as i128;
        let end = i128::from(length) - i128::from(self.displacement);
        let whole = ((end - filetype.data().end as i128).div_euclid(extent) + 1).max(0);
        let mut seen = whole * size;
        if seen < start + wanted as i128 {
            let rest = end - whole * extent;
            let _ = filetype.runs(0, 1, &mut |at, length| {
                let inside = (rest - at as i128).clamp(0, length as i128);
                seen += inside;
                if inside == length as i128 {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
        }
        Ok((seen - start).clamp(0, wanted as i128).try_into()?)
    }
}

/// A file that the ranks of a communicator have opened.
pub struct File {
    raw: Raw<ffi::MPI_File>,
    mode: i32,
    view: Mutex<View>,
    fatal: AtomicBool,
    pub(crate) seniority: Seniority,
}

impl Object for File {
    const KIND: Kind = Kind::File;

    fn table() -> &'static Table<Self> {
        static FILES: Table<File> = Table::new(Kind::File);
        &FILES
    }
}

/// Checks an access mode, and returns it in the library's numbering.
fn library_mode(mode: i32) -> Result<i32> {
    use sys::{
        MODE_APPEND, MODE_CREATE, MODE_DELETE_ON_CLOSE, MODE_EXCL, MODE_RDONLY, MODE_RDWR,
        MODE_SEQUENTIAL, MODE_UNIQUE_OPEN, MODE_WRONLY,
    };
    let valid = match mode & (READ_ONLY | WRITE_ONLY | READ_WRITE) {
        READ_ONLY => mode & (CREATE | EXCLUSIVE) == 0,
        READ_WRITE => mode & SEQUENTIAL == 0,
        access => access == WRITE_ONLY,
    };
    ensure!(
        valid && (0..2 * SEQUENTIAL).contains(&mode),
        Amode,
        "mode {mode} needs exactly one of MODE_RDONLY (without CREATE and EXCL), MODE_WRONLY and \
         MODE_RDWR (without SEQUENTIAL)"
    );
    let modes = [
        MODE_CREATE,
        MODE_RDONLY,
        MODE_WRONLY,
        MODE_RDWR,
        MODE_DELETE_ON_CLOSE,
        MODE_UNIQUE_OPEN,
        MODE_EXCL,
        MODE_APPEND,
        MODE_SEQUENTIAL,
    ];
    Ok(sys::translate_flags(mode, &modes))
}

fn path(name: &str) -> Result<CString> {
    ensure!(!name.is_empty(), BadFile, "the file's name is empty");
    Ok(CString::new(name)?)
}

impl File {
    /// `MPI_File_open`.
    pub fn open(comm: &Comm, name: &str, mode: i32, info: &Info) -> Result<Self> {
        comm.ensure_intra()?;
        let (path, modes) = (path(name)?, library_mode(mode)?);
        let seniority = Seniority::agree(comm)?;
        let raw = query!(MPI_File_open(comm.raw(), path.as_ptr(), modes, info.raw()))
            .map_err(|error| error.about(name))?;
        let byte = predefined::of(Primitive::Byte);
        let view =
            Mutex::new(View { displacement: 0, etype: byte.clone(), filetype: byte.clone() });
        Ok(Self { raw: Raw(raw), mode, view, fatal: AtomicBool::new(false), seniority })
    }

    /// `MPI_File_delete`.
    pub fn delete(name: &str, info: &Info) -> Result<()> {
        let path = path(name)?;
        call!(MPI_File_delete(path.as_ptr(), info.raw())).map_err(|error| error.about(name))
    }

    /// `MPI_File_close`, unless a request or another thread uses the file.
    pub fn free(handle: Handle) -> Result<()> {
        Self::unregister_unused(handle)?.close()
    }

    /// Collective. Nothing may follow it.
    pub(crate) fn close(&self) -> Result<()> {
        call!(MPI_File_close(&mut { self.raw.0 }))
    }

    /// Whether errors end the job instead of being thrown.
    pub fn is_fatal(&self) -> bool {
        self.fatal.load(Ordering::Relaxed)
    }

    /// Sets what [`Self::is_fatal`] answers.
    pub fn set_fatal(&self, fatal: bool) {
        self.fatal.store(fatal, Ordering::Relaxed);
    }

    /// `MPI_File_get_amode`.
    pub fn mode(&self) -> i32 {
        self.mode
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
        query!(MPI_File_get_size(self.raw.0))
    }

    /// `MPI_File_set_size`, or `MPI_File_preallocate` if the file may only grow.
    pub fn resize(&self, bytes: i64, only_grows: bool) -> Result<()> {
        ensure!(bytes >= 0, Arg, "the size is negative: {bytes}");
        self.ensure_writable()?;
        self.ensure_seekable()?;
        match only_grows {
            true => call!(MPI_File_preallocate(self.raw.0, bytes)),
            false => call!(MPI_File_set_size(self.raw.0, bytes)),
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
    pub fn set_info(&self, info: &Info) -> Result<()> {
        let info = info.or_empty()?;
        call!(MPI_File_set_info(self.raw.0, info.raw()))
    }

    /// `MPI_File_get_atomicity`.
    pub fn is_atomic(&self) -> Result<bool> {
        Ok(query!(MPI_File_get_atomicity(self.raw.0))? != 0)
    }

    /// `MPI_File_set_atomicity`.
    pub fn set_atomic(&self, atomic: bool) -> Result<()> {
        call!(MPI_File_set_atomicity(self.raw.0, atomic.into()))
    }

    /// `MPI_File_sync`. Libraries refuse it on a read-only file, where it has nothing to write.
    pub fn sync(&self) -> Result<()> {
        if self.mode & READ_ONLY == 0 { call!(MPI_File_sync(self.raw.0)) } else { Ok(()) }
    }

    /// `MPI_File_set_view`.
    pub fn set_view(
        &self,
        displacement: i64,
        [etype, filetype]: [Arc<Datatype>; 2],
        representation: &str,
        info: &Info,
    ) -> Result<()> {
        let current = displacement == DISPLACEMENT_CURRENT;
        ensure!(displacement >= 0 || current, Arg, "the displacement is negative: {displacement}");
        ensure!(
            current == (self.mode & SEQUENTIAL != 0),
            Arg,
            "DISPLACEMENT_CURRENT and MODE_SEQUENTIAL go only with each other"
        );
        ensure!(
            ["native", "internal", "external32"].contains(&&*representation.to_lowercase()),
            UnsupportedDatarep,
            "\"{representation}\" is none of native, internal and external32"
        );
        let view = View { displacement, etype, filetype };
        view.check()?;
        // Libraries divide by the size of a filetype. Nothing is transferred through an empty one.
        let tile = if view.filetype.size() == 0 { &view.etype } else { &view.filetype };
        let at = if current { sys::DISPLACEMENT_CURRENT } else { displacement };
        let (etype, tile, name) = (view.etype.raw()?, tile.raw()?, CString::new(representation)?);
        call!(MPI_File_set_view(self.raw.0, at, etype, tile, name.as_ptr(), info.raw()))?;
        *lock(&self.view) = view;
        Ok(())
    }

    /// `MPI_File_get_position`, or `MPI_File_get_position_shared`.
    pub fn position(&self, shared: bool) -> Result<i64> {
        self.ensure_seekable()?;
        match shared {
            true => query!(MPI_File_get_position_shared(self.raw.0)),
            false => query!(MPI_File_get_position(self.raw.0)),
        }
    }

    /// `MPI_File_seek`, or `MPI_File_seek_shared`. `whence` is 600, 602 or 604 for the start, the
    /// current position or the end.
    pub fn seek(&self, offset: i64, whence: i32, shared: bool) -> Result<()> {
        self.ensure_seekable()?;
        let view = lock(&self.view).clone();
        let (from, whence) = match whence {
            600 => (0, sys::SEEK_SET),
            602 if !shared => (self.position(false)?, sys::SEEK_SET),
            // Libraries miscount the etypes before the end of a file whose view has gaps.
            604 if !shared && view.filetype.size() > 0 => {
                let bytes = view.present(0, isize::MAX, self.size()?)?.unsigned_abs();
                (bytes.div_ceil(view.etype.size().unsigned_abs()).try_into()?, sys::SEEK_SET)
            }
            602 => (0, sys::SEEK_CUR),
            604 => (0, sys::SEEK_END),
            _ => fail!(Arg, "{whence} is none of SEEK_SET, SEEK_CUR and SEEK_END"),
        };
        let to = offset.saturating_add(from);
        ensure!(
            to >= 0 || whence != sys::SEEK_SET,
            Arg,
            "position {to} is before the file's start"
        );
        match shared {
            true => call!(MPI_File_seek_shared(self.raw.0, to, whence)),
            false => call!(MPI_File_seek(self.raw.0, to, whence)),
        }
    }

    /// `MPI_File_get_byte_offset`.
    pub fn byte_offset(&self, offset: i64) -> Result<i64> {
        ensure!(offset >= 0, Arg, "the offset is negative: {offset}");
        query!(MPI_File_get_byte_offset(self.raw.0, offset))
    }

    /// Reads or writes, and returns the bytes moved. Unless it `blocks` it only starts to, and
    /// returns the handle of a request.
    pub fn transfer<M: Memory>(
        self: &Arc<Self>,
        io: Io,
        data: &Argument<'_, M>,
        blocks: bool,
    ) -> Result<i64> {
        let (view, is_shared) = (lock(&self.view).clone(), io.pointer == Pointer::Shared);
        if io.writes {
            self.ensure_writable()?;
        } else {
            ensure!(self.mode & WRITE_ONLY == 0, Access, "the file was opened with MODE_WRONLY");
        }
        if !is_shared {
            self.ensure_seekable()?;
        }
        ensure!(io.offset >= 0, Arg, "the offset is negative: {}", io.offset);
        let mut buffer = data.check(match io.writes {
            true => Access::Read,
            // Where this will read is not known, so a staged copy must start as the buffer is.
            false if is_shared => Access::Update,
            false => Access::Write,
        })?;
        let (wanted, unit) = (buffer.bytes(), view.etype.size());
        ensure!(wanted % unit == 0, Type, "{wanted} bytes are not whole etypes of {unit}");
        ensure!(wanted == 0 || view.filetype.size() > 0, Type, "the view's filetype is empty");

        let (mut bytes, mut count, mut datatype) = (wanted, buffer.count()?, None);
        if !io.writes && !is_shared && wanted > 0 {
            let offset = if io.pointer == Pointer::Own { self.position(false)? } else { io.offset };
            bytes = view.present(offset, wanted, self.size()?)? / unit * unit;
            let item = buffer.datatype().size();
            count = i32::try_from(bytes / item)?;
            if bytes % item != 0 {
                buffer.stage();
                (count, datatype) = (i32::try_from(bytes / unit)?, Some(view.etype.packed()?));
            }
        }
        let issue = |wire: Wire, status: Option<&mut ffi::MPI_Status>| {
            self.issue(
                io,
                Wire { datatype: datatype.unwrap_or(wire.datatype), ..wire },
                count,
                status,
            )
        };
        if blocks || is_shared && !io.writes && quirks::hangs_reading_past_the_end() {
            let (mut nearby, mut status) = (Nearby::new(), sys::blank());
            let exposure = buffer.expose(&mut nearby)?;
            exposure.with(|wire| issue(wire, Some(&mut status)))?;
            let moved = Expected::UpTo { bytes, writes: io.writes }.judge(&status)?.bytes;
            exposure.finish(moved)?;
            let done = || {
                Request::new(sys::REQUEST_NULL, Role::File(Expected::Moved(moved)), Loan::Nothing)
            };
            return Ok(if blocks { moved as i64 } else { done().register() });
        }
        let keep = (self.clone(), buffer.datatype().clone(), view.clone());
        let (wire, loan) = buffer.loan()?;
        let role = Role::File(Expected::UpTo { bytes, writes: io.writes });
        Ok(Request::new(issue(wire, None)?, role, loan).keeping(keep).register())
    }

    /// Makes the blocking call if there is a status to fill, and else the non-blocking one.
    #[rustfmt::skip]
    fn issue(&self, io: Io, wire: Wire, n: i32, status: Option<&mut ffi::MPI_Status>) -> Result<ffi::MPI_Request> {
        let (file, at, data, datatype) = (self.raw.0, io.offset, wire.address, wire.datatype);
        macro_rules! either {
            ($blocking:ident $(| $starting:ident)?, $($at:ident)?) => {
                either!(@ $blocking $(| $starting)?, (file, $($at,)? data, n, datatype))
            };
            (@ $blocking:ident | $starting:ident, ($($argument:expr),*)) => {
                match status {
                    Some(status) => call!($blocking($($argument),*, status)).map(|()| sys::REQUEST_NULL),
                    None => query!($starting($($argument),*)),
                }
            };
            (@ $blocking:ident, ($($argument:expr),*)) => {
                match status {
                    Some(status) => call!($blocking($($argument),*, status)).map(|()| sys::REQUEST_NULL),
                    None => fail!(UnsupportedOperation, "ordered transfers always block"),
                }
            };
        }
        match (io.writes, io.pointer, io.collective) {
            (false, Pointer::Explicit, false) => either!(MPI_File_read_at | MPI_File_iread_at, at),
            (false, Pointer::Explicit, true) => either!(MPI_File_read_at_all | MPI_File_iread_at_all, at),
            (false, Pointer::Own, false) => either!(MPI_File_read | MPI_File_iread,),
            (false, Pointer::Own, true) => either!(MPI_File_read_all | MPI_File_iread_all,),
            (false, Pointer::Shared, false) => either!(MPI_File_read_shared | MPI_File_iread_shared,),
            (false, Pointer::Shared, true) => either!(MPI_File_read_ordered,),
            (true, Pointer::Explicit, false) => either!(MPI_File_write_at | MPI_File_iwrite_at, at),
            (true, Pointer::Explicit, true) => either!(MPI_File_write_at_all | MPI_File_iwrite_at_all, at),
            (true, Pointer::Own, false) => either!(MPI_File_write | MPI_File_iwrite,),
            (true, Pointer::Own, true) => either!(MPI_File_write_all | MPI_File_iwrite_all,),
            (true, Pointer::Shared, false) => either!(MPI_File_write_shared | MPI_File_iwrite_shared,),
            (true, Pointer::Shared, true) => either!(MPI_File_write_ordered,),
        }
    }
}

/// What is known of a transfer before its request is tested.
pub(crate) enum Expected {
    /// It was asked to move so many bytes.
    UpTo { bytes: isize, writes: bool },
    /// It has finished.
    Moved(isize),
}

impl Expected {
    /// Turns what the library says of a finished transfer into its outcome. Open MPI tells of a
    /// failed write, as on a full disk, only by its count.
    pub fn judge(&self, raw: &ffi::MPI_Status) -> Result<Status> {
        let (wanted, writes) = match *self {
            Self::UpTo { bytes, writes } => (bytes, writes),
            Self::Moved(bytes) => return Ok(Status { bytes, ..Status::EMPTY }),
        };
        let bytes = if wanted == 0 { 0 } else { Status::from_library(raw)?.bytes.clamp(0, wanted) };
        ensure!(!writes || bytes == wanted, Io, "only {bytes} of {wanted} bytes were written");
        Ok(Status { bytes, ..Status::EMPTY })
    }
}
