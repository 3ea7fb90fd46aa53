//! The kinds of transfer, and the library's function for each.

use crate::{
    Result,
    large::{Items, Width},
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
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coordination {
    Independent,
    Together,
}

/// A kind of transfer.
pub type Io = (Action, Pointer, Coordination);

/// Makes the blocking call if there is a status to fill, and else the non-blocking one.
#[rustfmt::skip]
pub fn issue(io: Io, (file, at): (ffi::MPI_File, i64), (data, width, items): (*mut std::ffi::c_void, Width, Items), status: Option<&mut ffi::MPI_Status>) -> Result<ffi::MPI_Request> {
    use {Action::{Read, Write}, Coordination::{Independent, Together}};
    let (Items { count: n, datatype }, status) = (items, status.map(std::ptr::from_mut));
    macro_rules! transfer {
        ($blocking:ident $(| $starting:ident)?, $($at:ident)?) => {
            transfer!(@ $blocking $(| $starting)?, (file, $($at,)? data, n, datatype))
        };
        (@ $blocking:ident | $starting:ident, ($($argument:expr),*)) => {
            match status {
                Some(status) => call!(width => $blocking($($argument),*, status)).map(|()| sys::REQUEST_NULL),
                None => query!(width => $starting($($argument),*)),
            }
        };
        (@ $blocking:ident, ($($argument:expr),*)) => {
            match status {
                Some(status) => call!(width => $blocking($($argument),*, status)).map(|()| sys::REQUEST_NULL),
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
