//! Files: opening and closing them, their views and their pointers.

mod transfer;
mod view;

use std::{
    ffi::CString,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, Ordering},
    },
};

pub(crate) use transfer::{Action, Coordination, Pointer, transfer};
use view::View;

use crate::{
    Result,
    biased_lock::BiasedLock,
    communicator::Comm,
    datatype::{Datatype, Primitive, predefined},
    group::Group,
    handle::{Handle, Kind, Object, Table},
    info::Info,
    seniority::Seniority,
    sys::{self, Raw, ffi},
};

// Our numbers, which are Open MPI's.
const CREATE: i32 = 1;
const READ_ONLY: i32 = 2;
const WRITE_ONLY: i32 = 4;
const READ_WRITE: i32 = 8;
const EXCLUSIVE: i32 = 64;
const SEQUENTIAL: i32 = 256;
const DISPLACEMENT_CURRENT: i64 = -54_278_278;

/// A file that the ranks of a communicator have opened.
pub struct File {
    raw: Raw<ffi::MPI_File>,
    mode: i32,
    view: BiasedLock<Arc<View>>,
    /// A size that the file has had since the last call after which MPI lets it be smaller.
    known_size: AtomicI64,
    fatal: AtomicBool,
    pub(crate) seniority: Seniority,
}

impl Object for File {
    const KIND: Kind = Kind::File;

    fn table() -> &'static Table<Self> {
        static FILES: Table<File> = Table::new();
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
        let view = View { displacement: 0, etype: byte.clone(), filetype: byte.clone() };
        let (view, fatal) = (BiasedLock::new(view.into()), AtomicBool::new(false));
        Ok(Self { raw: Raw(raw), mode, view, known_size: AtomicI64::new(0), fatal, seniority })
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
            .inspect(|&size| self.known_size.store(size, Ordering::Relaxed))
    }

    /// `MPI_File_set_size`, or `MPI_File_preallocate` if the file may only grow.
    pub fn resize(&self, bytes: i64, only_grows: bool) -> Result<()> {
        ensure!(bytes >= 0, Arg, "the size is negative: {bytes}");
        self.ensure_writable()?;
        self.ensure_seekable()?;
        self.known_size.store(0, Ordering::Relaxed);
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
        self.known_size.store(0, Ordering::Relaxed);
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
        let view = Arc::new(view);
        drop(self.view.with(|current| std::mem::replace(current, view)));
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

    /// `MPI_File_seek`, or `MPI_File_seek_shared`.
    pub fn seek(&self, offset: i64, whence: i32, shared: bool) -> Result<()> {
        // The numbers of Open MPI's API.
        const SET: i32 = 600;
        const CUR: i32 = 602;
        const END: i32 = 604;
        self.ensure_seekable()?;
        let view = self.view();
        let (from, whence) = match whence {
            SET => (0, sys::SEEK_SET),
            CUR if !shared => (self.position(false)?, sys::SEEK_SET),
            // Libraries miscount the etypes before the end of a file whose view has gaps.
            END if !shared && view.filetype.size() > 0 => {
                let bytes = view.present(0, isize::MAX, self.size()?)?.unsigned_abs();
                (bytes.div_ceil(view.etype.size().unsigned_abs()).try_into()?, sys::SEEK_SET)
            }
            CUR => (0, sys::SEEK_CUR),
            END => (0, sys::SEEK_END),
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
}
