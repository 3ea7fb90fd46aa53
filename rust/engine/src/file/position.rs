//! The file pointers: this rank's own, and the one that the ranks share.

use std::sync::atomic::Ordering::Relaxed;

use super::{File, mode::SEQUENTIAL, ranks::Same};
use crate::{Result, communicator::Comm, routine::Routine, sys};

// The numbers of Open MPI's API.
const SET: i32 = 600;
const CUR: i32 = 602;
const END: i32 = 604;

/// In place of this rank's position: only the library knows it.
pub const UNKNOWN: i64 = i64::MIN;

impl File {
    /// `MPI_File_get_position`, or `MPI_File_get_position_shared`.
    pub fn position(&self, shared: bool) -> Result<i64> {
        self.ensure_seekable()?;
        if shared { self.shared_position() } else { query!(MPI_File_get_position(self.raw.0)) }
    }

    /// Libraries do not for a sequential file, but know that mode only beside other programs.
    pub(super) fn tells_shared_position(&self) -> bool {
        self.mode & SEQUENTIAL == 0 || !self.ranks.is_mixed()
    }

    pub(super) fn shared_position(&self) -> Result<i64> {
        query!(MPI_File_get_position_shared(self.raw.0))
    }

    /// This rank's position. MPICH finds it by walking the view from its start, so we count along.
    pub(super) fn own_position(&self) -> Result<i64> {
        match self.own_position.load(Relaxed) {
            ..0 => self.position(false).inspect(|&it| self.own_position.store(it, Relaxed)),
            known => Ok(known),
        }
    }

    /// `MPI_File_seek`, or `MPI_File_seek_shared`.
    pub fn seek(&self, offset: i64, whence: i32, shared: bool) -> Result<()> {
        let checked = self.ensure_seekable().and_then(|()| library_whence(whence));
        if !shared {
            let to = checked.and_then(|_| self.target(offset, whence, || self.own_position()))?;
            self.own_position.store(UNKNOWN, Relaxed);
            return call!(MPI_File_seek(self.raw.0, to, sys::SEEK_SET));
        }
        let _entered = self.enter(Routine::SEEK_SHARED)?;
        let same =
            [Same::Number("offsets", offset), Same::Number("values of whence", whence.into())];
        let library_whence = self.ranks.agree_on(checked.map(|it| (it, same)))?;
        if self.ranks.is_mixed() {
            if whence == SET {
                self.target(offset, whence, || Ok(0))?;
            }
            self.ensure_pointer_file()?;
            return call!(MPI_File_seek_shared(self.raw.0, offset, library_whence));
        }
        let to = match self.ranks.is_first() {
            true => self.target(offset, whence, || self.shared_position()),
            false => Ok(0),
        };
        self.move_shared(to)
    }

    /// Where a seek leads. Libraries miscount the etypes before the end of a file.
    fn target(&self, offset: i64, whence: i32, current: impl Fn() -> Result<i64>) -> Result<i64> {
        let to = offset.saturating_add(match whence {
            CUR => current()?,
            END => self.view().end(self.size()?)?,
            _ => 0,
        });
        ensure!(to >= 0, Arg, "position {to} is before the file's start");
        Ok(to)
    }

    /// Collective. Sets the shared position to the largest that any rank gives.
    fn move_shared(&self, to: Result<i64>) -> Result<()> {
        let ready = if self.ranks.is_first() { self.ensure_pointer_file() } else { Ok(()) };
        let ((), [to]) = self.ranks.largest(to.and_then(|to| ready.map(|()| ((), [to]))))?;
        call!(MPI_File_seek_shared(self.raw.0, to, sys::SEEK_SET))?;
        self.has_pointer_file.store(true, Relaxed);
        Ok(())
    }

    /// Collective, once all ranks have agreed to an ordered transfer. Moves the shared position past
    /// so many etypes of each rank, and returns where this rank's start.
    pub(super) fn take_in_order(&self, comm: &Comm, etypes: i64) -> Result<i64> {
        let before = if comm.rank() == 0 { self.shared_position() } else { Ok(0) };
        let own = before.as_ref().map_or(0, |before| before + etypes);
        let mut end = 0_i64;
        let (from, into) = ((&raw const own).cast(), (&raw mut end).cast());
        call!(MPI_Scan(from, into, 1, sys::INT64_T, sys::SUM, comm.raw()))?;
        self.move_shared(before.map(|_| end)).map(|()| end - etypes)
    }

    /// The byte of the file at the shared position. Collective, and not beside other programs.
    pub(super) fn shared_byte(&self) -> Result<i64> {
        let view = self.view();
        let own = if self.ranks.is_first() && view.filetype.size() > 0 {
            self.shared_position().map(|at| view.span(at, 1).start)
        } else {
            Ok(view.displacement)
        };
        self.ranks.largest(own.map(|byte| ((), [byte]))).map(|((), [byte])| byte)
    }

    /// Call before the library may have to write the shared position for the first time.
    #[inline]
    pub(super) fn ensure_pointer_file(&self) -> Result<()> {
        if !self.has_pointer_file.load(Relaxed) {
            // Another rank may have written it while there was room.
            let is_written = || self.shared_position().is_ok_and(|position| position > 0);
            self.disk
                .try_pointer_file()
                .or_else(|error| is_written().then_some(()).ok_or(error))?;
            self.has_pointer_file.store(true, Relaxed);
        }
        Ok(())
    }

    /// `MPI_File_get_byte_offset`.
    pub fn byte_offset(&self, offset: i64) -> Result<i64> {
        ensure!(offset >= 0, Arg, "the offset is negative: {offset}");
        query!(MPI_File_get_byte_offset(self.raw.0, offset))
    }
}

fn library_whence(whence: i32) -> Result<i32> {
    match whence {
        SET => Ok(sys::SEEK_SET),
        CUR => Ok(sys::SEEK_CUR),
        END => Ok(sys::SEEK_END),
        _ => fail!(Arg, "{whence} is none of SEEK_SET, SEEK_CUR and SEEK_END"),
    }
}
