//! One rank's read or write.
//!
//! Past the end of a file, libraries report bytes that are not there and overwrite the buffer, so a read
//! is first cut to what the file has. They report a failed write only if it is independent and blocking
//! ([`Quirk::MishandlesFailedWrites`]), so any other kind becomes that unless the disk has room for it.

use std::{
    cell::Cell,
    fs, slice,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use super::{
    File,
    disk::Room,
    issue::{
        Action::{self, Read, Write},
        Coordination::{self, Independent},
        Pointer, issue,
    },
    mode::WRITE_ONLY,
    position,
    representation::{self, Representation::External32},
    view::{self, View},
};
use crate::{
    Error, Result,
    buffer::{Access, Buffer, RawBuffer},
    call::{Call, Lent},
    frame::{Frame, Role},
    large::{self, Width},
    library::{self, Quirk},
    request::{self, FileTransfer, Purpose},
    sys::{self, ffi},
};

/// Writing a run of up to so many bytes takes about as long as asking for room.
const SHORT_RUN: isize = 64 << 10;

/// A transfer whose arguments have been checked.
pub struct Transfer<'f, A> {
    frame: &'f Frame,
    file: &'f File,
    view: &'f Arc<View>,
    action: Action,
    pointer: Pointer,
    /// In etypes, if the pointer is explicit.
    offset: i64,
    buffer: Buffer<'f, A>,
    /// The bytes to move, which for a read may be fewer than the buffer has.
    bytes: isize,
    count: isize,
    /// What `count` counts, if the library is to see the staged copy as one run.
    packed: Option<ffi::MPI_Datatype>,
    /// Whether the library has been called.
    pub is_issued: Cell<bool>,
}

fn role(action: Action) -> Role {
    if action == Write { Role::Send } else { Role::Receive }
}

impl<'f, A: Lent> Transfer<'f, A> {
    #[inline(always)]
    pub fn check(
        call: &'f Call<'_, A>,
        (file, view): (&'f File, &'f Arc<View>),
        (action, pointer): (Action, Pointer),
    ) -> Result<Self> {
        let (frame, is_shared) = (call.frame, pointer == Pointer::Shared);
        let offset = if pointer == Pointer::Explicit { frame.position } else { 0 };
        if action == Write {
            file.ensure_writable()?;
        } else {
            ensure!(file.mode & WRITE_ONLY == 0, Access, "the file was opened with MODE_WRONLY");
        }
        if !is_shared {
            file.ensure_seekable()?;
        }
        ensure!(offset >= 0, Arg, "the offset is negative: {offset}");
        let buffer = call.argument(role(action), "buf").check(match action {
            Write => Access::Read,
            // The library may report more than it has read, so a copy must start as the buffer is.
            Read if is_shared => Access::Update,
            Read => Access::Write,
        })?;
        let (bytes, count, unit) = (buffer.bytes(), buffer.count(), view.etype.size());
        ensure!(bytes % unit == 0, Type, "{bytes} bytes are not whole etypes of {unit}");
        ensure!(bytes == 0 || view.filetype.size() > 0, Type, "the view's filetype is empty");

        let (packed, is_issued) = (None, Cell::new(false));
        let mut transfer = Self {
            frame,
            file,
            view,
            action,
            pointer,
            offset,
            buffer,
            bytes,
            count,
            packed,
            is_issued,
        };
        let datatype = buffer.datatype();
        // Libraries count a read to the end of the file rightly only if neither side has gaps.
        let has_gaps = || view.has_gaps() || !datatype.is_plain() || datatype.data().start != 0;
        let is_packed = transfer.is_swapped()
            || view::is_misread(datatype)
            || is_shared && action == Read && has_gaps();
        if bytes > 0 && is_packed {
            transfer.buffer.stage();
            transfer.packed = Some(datatype.packed()?);
        }
        if !is_shared {
            transfer.cut()?;
        }
        Ok(transfer)
    }

    /// Turns a transfer at the shared position into one at an offset.
    pub fn place(&mut self, offset: i64) -> Result<()> {
        (self.pointer, self.offset) = (Pointer::Explicit, offset);
        self.cut()
    }

    pub fn etypes(&self) -> i64 {
        (self.bytes / self.view.etype.size()) as i64
    }

    #[inline(always)]
    fn is_swapped(&self) -> bool {
        self.view.representation == External32
    }

    /// Where the transfer starts, unless that is the shared position.
    #[inline(always)]
    fn start_offset(&self) -> Result<i64> {
        if self.pointer == Pointer::Own { self.file.own_position() } else { Ok(self.offset) }
    }

    /// Cuts a read to what the file has.
    #[inline(always)]
    fn cut(&mut self) -> Result<()> {
        let wanted = self.bytes;
        if self.action == Read && wanted > 0 {
            self.bytes = self.file.present(self.view, self.start_offset()?, wanted)?;
        }
        if self.bytes < wanted {
            let (item, etype) = (self.buffer.datatype().size(), &self.view.etype);
            self.count = self.bytes / item;
            if self.bytes % item != 0 {
                self.buffer.stage();
                self.count = self.bytes / etype.size();
                self.packed = Some(etype.packed()?);
            }
        }
        Ok(())
    }

    /// Asks the disk for room if this writes. Returns the answer, and the byte behind the write.
    pub fn make_room(&self) -> Result<(Room, i64)> {
        if self.action == Read || self.bytes == 0 || !library::has(Quirk::MishandlesFailedWrites) {
            return Ok((Room::Reserved, 0));
        } else if self.pointer == Pointer::Shared {
            return Ok((Room::Likely, 0));
        } else if self.bytes <= SHORT_RUN && !self.view.has_gaps() {
            return Ok((Room::NotAsked, 0));
        }
        let span = self.view.span(self.start_offset()?, self.bytes);
        Ok((self.file.disk.make_room(self.view, &span, self.bytes), span.end))
    }

    /// For an ordered write whose place is not known. The ranks together write at least its bytes from
    /// the shared position on, so it is refused if those have no room.
    pub fn ensure_least_room(&self) -> Result<()> {
        let Self { file, view, bytes, .. } = *self;
        if self.action == Read || bytes == 0 || view.has_gaps() || !file.tells_shared_position() {
            return Ok(());
        }
        file.disk.reserve(view.span(file.shared_position()?, bytes))
    }

    /// Whether the library can be left to finish this after the call has returned.
    pub fn may_start(&self, coordination: Coordination) -> Result<bool> {
        Ok(match self.action {
            _ if self.bytes > large::MOST && library::has(Quirk::MishandlesLongTransfers) => false,
            Read if self.pointer == Pointer::Shared => {
                self.packed.is_none() && !library::has(Quirk::HangsReadingPastTheEnd)
            }
            Read => !self.is_swapped(),
            Write if coordination == Independent && self.bytes <= SHORT_RUN => false,
            Write => self.make_room()?.0 == Room::Reserved,
        })
    }

    /// Makes the library's blocking call, and returns the bytes moved.
    #[inline(always)]
    pub fn run(&self, coordination: Coordination) -> Result<isize> {
        let (mut most, mut _turn) = (self.bytes, None);
        if self.pointer == Pointer::Shared && coordination == Independent {
            (most, _turn) = self.prepare_shared()?;
        }
        let mut status = sys::blank();
        self.buffer.lend(|raw| {
            let issued = self.issue(raw, coordination, Some(&mut status));
            match issued.and_then(|_| self.expected().judge(&status)) {
                Err(error) => Err(self.failure(error)),
                Ok(status) if self.action == Write => Ok(status.bytes),
                Ok(status) => Ok(self.swap(raw, status.bytes.min(most))),
            }
        })
    }

    /// Readies an independent transfer at the shared position. Returns the most bytes that it can move,
    /// and a lock that keeps that true: where a read will start is known only while no other rank reads.
    #[inline(never)]
    fn prepare_shared(&self) -> Result<(isize, Option<fs::File>)> {
        let Self { file, view, bytes, .. } = *self;
        if self.action == Write && bytes > 0 {
            file.ensure_pointer_file()?;
        } else if bytes > 0 && view.has_gaps() && file.tells_shared_position() {
            let turn = file.disk.take_turn()?;
            return Ok((file.present(view, file.shared_position()?, bytes)?, turn));
        }
        Ok((bytes, None))
    }

    /// Makes the library's non-blocking call, and reports its request.
    pub fn start(&self, coordination: Coordination) -> Result<()> {
        request::ensure_room()?;
        let (frame, (raw, delivery)) = (self.frame, self.buffer.start(role(self.action))?);
        let request = self.issue(raw, coordination, None).map_err(|error| self.failure(error))?;
        frame.weigh(self.buffer.bytes());
        frame.held().keep(self.view.clone());
        frame.report_handle(frame.start_request(request, Purpose::File(self.expected()), delivery));
        Ok(())
    }

    #[inline(always)]
    fn expected(&self) -> FileTransfer {
        FileTransfer { bytes: self.bytes, writes: self.action == Write }
    }

    #[inline(always)]
    fn issue(
        &self,
        raw: RawBuffer<'_>,
        coordination: Coordination,
        status: Option<&mut ffi::MPI_Status>,
    ) -> Result<ffi::MPI_Request> {
        if self.action == Write {
            self.swap(raw, self.bytes);
        }
        if self.pointer == Pointer::Own {
            self.file.own_position.fetch_add(self.etypes(), Relaxed);
        }
        self.is_issued.set(true);
        let (data, datatype) = match self.packed {
            _ if self.count == 0 => (raw.address, sys::BYTE),
            Some(packed) => (raw.run, packed),
            None => (raw.address, raw.datatype),
        };
        let (io, at) = ((self.action, self.pointer, coordination), (self.file.raw.0, self.offset));
        let width =
            if library::has(Quirk::CutsLongCounts) { Width::Int } else { Width::of(self.count) };
        issue(io, at, (data, width, width.items(self.frame.held(), self.count, datatype)?), status)
    }

    /// Converts the first bytes of the staged copy to or from the view's representation, and returns
    /// their number.
    #[inline(always)]
    fn swap(&self, raw: RawBuffer<'_>, bytes: isize) -> isize {
        if self.is_swapped() && bytes > 0 {
            // SAFETY: such data are staged, so this is our own copy, with room for all of them. The
            // first bytes have been loaded or read, and the library is not using them.
            let packed = unsafe { slice::from_raw_parts_mut(raw.run.cast(), bytes.unsigned_abs()) };
            representation::swap(self.buffer.datatype(), packed);
        }
        bytes
    }

    #[cold]
    fn failure(&self, error: Error) -> Error {
        self.file.own_position.store(position::UNKNOWN, Relaxed);
        if self.action == Write { self.file.disk.explain(error, self.bytes as i64) } else { error }
    }
}

impl File {
    /// How many of `wanted` bytes, from an offset in etypes, are whole etypes in the file. Asking for
    /// its size takes a system call, which a read within the last answer is spared.
    #[inline(always)]
    fn present(&self, view: &View, offset: i64, wanted: isize) -> Result<isize> {
        if view.holds(offset, wanted, self.known_size.load(Relaxed))? {
            return Ok(wanted);
        }
        let unit = view.etype.size();
        Ok(view.present(offset, wanted, self.size()?)? / unit * unit)
    }
}
