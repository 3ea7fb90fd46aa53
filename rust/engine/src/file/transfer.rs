//! Reads and writes. Past the end of a file, libraries report bytes that are not there and overwrite
//! the buffer, so a read is first cut to what the file has.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{File, WRITE_ONLY, view::View};
use crate::{
    Result,
    buffer::{Access, RawBuffer},
    call::{Call, Lent},
    frame::{Form, Role},
    library::{self, Quirk},
    request::{FileTransfer, Purpose},
    sys::{self, ffi},
};

/// Where in the view a transfer takes place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pointer {
    /// At the frame's position, in etypes.
    Explicit,
    /// At this rank's own file pointer.
    Own,
    /// At the pointer that the ranks share.
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Read,
    Write,
}

/// Whether a rank makes a transfer alone, or all ranks of the file take part.
#[derive(Clone, Copy)]
pub(crate) enum Coordination {
    Independent,
    Together,
}

/// A kind of transfer.
type Io = (Action, Pointer, Coordination);

/// Reads or writes, and reports the bytes moved, or starts to.
#[inline(never)]
pub(crate) fn transfer<A: Lent>(call: &Call<'_, A>, io: Io) -> Result<()> {
    let (writes, pointer) = (io.0 == Action::Write, io.1);
    let (frame, is_shared) = (call.frame, pointer == Pointer::Shared);
    let file: &File = frame.find(frame.owner)?;
    let (offset, view) =
        (if pointer == Pointer::Explicit { frame.position } else { 0 }, file.view());
    if writes {
        file.ensure_writable()?;
    } else {
        ensure!(file.mode & WRITE_ONLY == 0, Access, "the file was opened with MODE_WRONLY");
    }
    if !is_shared {
        file.ensure_seekable()?;
    }
    ensure!(offset >= 0, Arg, "the offset is negative: {offset}");
    let role = if writes { Role::Send } else { Role::Receive };
    let mut buffer = call.argument(role, "buf").check(match writes {
        true => Access::Read,
        // Where this will read is not known, so a staged copy must start as the buffer is.
        false if is_shared => Access::Update,
        false => Access::Write,
    })?;
    let (wanted, unit) = (buffer.bytes(), view.etype.size());
    ensure!(wanted % unit == 0, Type, "{wanted} bytes are not whole etypes of {unit}");
    ensure!(wanted == 0 || view.filetype.size() > 0, Type, "the view's filetype is empty");

    let (mut bytes, mut count, mut etype) = (wanted, buffer.count()?, None);
    if !writes && !is_shared && wanted > 0 {
        let start = if pointer == Pointer::Own { file.position(false)? } else { offset };
        bytes = file.present(&view, start, wanted)?;
    }
    if bytes < wanted {
        let item = buffer.datatype().size();
        count = i32::try_from(bytes / item)?;
        if bytes % item != 0 {
            buffer.stage();
            (count, etype) = (i32::try_from(bytes / unit)?, Some(view.etype.packed()?));
        }
    }
    let issue = |raw: RawBuffer, status: Option<&mut ffi::MPI_Status>| {
        let (data, datatype) = etype.map_or((raw.address, raw.datatype), |etype| (raw.run, etype));
        issue(io, (file.raw.0, offset), (data, count, datatype), status)
    };
    let expected = FileTransfer { bytes, writes };
    let may_hang = is_shared && !writes && library::has(Quirk::HangsReadingPastTheEnd);
    if frame.form() != Form::Nonblocking || may_hang {
        let mut status = sys::blank();
        let moved = buffer.lend(|raw| {
            issue(raw, Some(&mut status))?;
            Ok(expected.judge(&status)?.bytes)
        })?;
        frame.report(moved);
        return Ok(());
    }
    let (raw, delivery) = buffer.start(role)?;
    let request = issue(raw, None)?;
    frame.weigh(wanted);
    frame.held().keep(view);
    frame.report_handle(frame.start_request(request, Purpose::File(expected), delivery));
    Ok(())
}

impl File {
    pub(super) fn view(&self) -> Arc<View> {
        self.view.with(|view| view.clone())
    }

    /// How many of `wanted` bytes, from an offset in etypes, are whole etypes in the file. Asking for
    /// its size takes a system call, which a read within the last answer is spared.
    fn present(&self, view: &View, offset: i64, wanted: isize) -> Result<isize> {
        if view.present(offset, wanted, self.known_size.load(Relaxed))? == wanted {
            return Ok(wanted);
        }
        let unit = view.etype.size();
        Ok(view.present(offset, wanted, self.size()?)? / unit * unit)
    }
}

/// Makes the blocking call if there is a status to fill, and else the non-blocking one.
#[rustfmt::skip]
fn issue(io: Io, (file, at): (ffi::MPI_File, i64), (data, n, datatype): (*mut std::ffi::c_void, i32, ffi::MPI_Datatype), status: Option<&mut ffi::MPI_Status>) -> Result<ffi::MPI_Request> {
    use {Action::{Read, Write}, Coordination::{Independent, Together}};
    macro_rules! transfer {
        ($blocking:ident $(| $starting:ident)?, $($at:ident)?) => {
            transfer!(@ $blocking $(| $starting)?, (file, $($at,)? data, n, datatype))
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
    match io {
        (Read, Pointer::Explicit, Independent) => transfer!(MPI_File_read_at | MPI_File_iread_at, at),
        (Read, Pointer::Explicit, Together) => transfer!(MPI_File_read_at_all | MPI_File_iread_at_all, at),
        (Read, Pointer::Own, Independent) => transfer!(MPI_File_read | MPI_File_iread,),
        (Read, Pointer::Own, Together) => transfer!(MPI_File_read_all | MPI_File_iread_all,),
        (Read, Pointer::Shared, Independent) => transfer!(MPI_File_read_shared | MPI_File_iread_shared,),
        (Read, Pointer::Shared, Together) => transfer!(MPI_File_read_ordered,),
        (Write, Pointer::Explicit, Independent) => transfer!(MPI_File_write_at | MPI_File_iwrite_at, at),
        (Write, Pointer::Explicit, Together) => transfer!(MPI_File_write_at_all | MPI_File_iwrite_at_all, at),
        (Write, Pointer::Own, Independent) => transfer!(MPI_File_write | MPI_File_iwrite,),
        (Write, Pointer::Own, Together) => transfer!(MPI_File_write_all | MPI_File_iwrite_all,),
        (Write, Pointer::Shared, Independent) => transfer!(MPI_File_write_shared | MPI_File_iwrite_shared,),
        (Write, Pointer::Shared, Together) => transfer!(MPI_File_write_ordered,),
    }
}
