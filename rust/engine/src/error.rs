//! The one error type, and MPI's error classes in our numbering.

use std::{collections::TryReserveError, ffi::NulError, fmt, num::TryFromIntError};

/// The result of every fallible function of the engine.
pub type Result<T> = std::result::Result<T, Error>;

/// Makes an error out of the way. Formatting in place would keep the values named out of registers.
#[cold]
#[inline(never)]
pub fn rarely(error: impl FnOnce() -> Error) -> Error {
    error()
}

/// Returns early with an error of the given class.
#[macro_export]
macro_rules! fail {
    ($class:ident, $($message:tt)+) => {
        return Err($crate::error::rarely(move || {
            $crate::Error::new($crate::error::Class::$class, format_args!($($message)+))
        }))
    };
}

/// Returns early with an error of the given class unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $class:ident, $($message:tt)+) => {
        if !$condition {
            $crate::fail!($class, $($message)+);
        }
    };
}

macro_rules! classes {
    ($($class:ident $constant:ident $number:literal,)*) => {
        /// An MPI error class. The numbers are Open MPI's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Class {
            $(#[doc = concat!("`MPI_", stringify!($constant), "`")] $class = $number,)*
            /// MPI has not started, or has started or ended already.
            State = 254,
            /// Another thread's Finalize ended a wait. Programs see it as `MPI_ERR_OTHER`.
            Interrupted = 255,
        }

        impl Class {
            /// Each class, with its name in `mpi.h` after `MPI_`.
            pub(crate) const ALL: &[(Self, &str)] = &[$((Self::$class, stringify!($constant)),)*];
        }
    };
}

classes! {
    Buffer ERR_BUFFER 1, Count ERR_COUNT 2, Type ERR_TYPE 3, Tag ERR_TAG 4, Comm ERR_COMM 5,
    Rank ERR_RANK 6, Request ERR_REQUEST 7, Root ERR_ROOT 8, Group ERR_GROUP 9, Op ERR_OP 10,
    Topology ERR_TOPOLOGY 11, Dims ERR_DIMS 12, Arg ERR_ARG 13, Unknown ERR_UNKNOWN 14,
    Truncate ERR_TRUNCATE 15, Other ERR_OTHER 16, Intern ERR_INTERN 17, InStatus ERR_IN_STATUS 18,
    Pending ERR_PENDING 19, Access ERR_ACCESS 20, Amode ERR_AMODE 21, Assert ERR_ASSERT 22,
    BadFile ERR_BAD_FILE 23, Base ERR_BASE 24, Conversion ERR_CONVERSION 25, Disp ERR_DISP 26,
    DupDatarep ERR_DUP_DATAREP 27, FileExists ERR_FILE_EXISTS 28, FileInUse ERR_FILE_IN_USE 29,
    File ERR_FILE 30, InfoKey ERR_INFO_KEY 31, InfoNoKey ERR_INFO_NOKEY 32,
    InfoValue ERR_INFO_VALUE 33, Info ERR_INFO 34, Io ERR_IO 35, Keyval ERR_KEYVAL 36,
    LockType ERR_LOCKTYPE 37, Name ERR_NAME 38, NoMem ERR_NO_MEM 39, NotSame ERR_NOT_SAME 40,
    NoSpace ERR_NO_SPACE 41, NoSuchFile ERR_NO_SUCH_FILE 42, Port ERR_PORT 43, Quota ERR_QUOTA 44,
    ReadOnly ERR_READ_ONLY 45, RmaConflict ERR_RMA_CONFLICT 46, RmaSync ERR_RMA_SYNC 47,
    Service ERR_SERVICE 48, Size ERR_SIZE 49, Spawn ERR_SPAWN 50,
    UnsupportedDatarep ERR_UNSUPPORTED_DATAREP 51,
    UnsupportedOperation ERR_UNSUPPORTED_OPERATION 52, Win ERR_WIN 53, RmaRange ERR_RMA_RANGE 68,
    RmaAttach ERR_RMA_ATTACH 69, RmaFlavor ERR_RMA_FLAVOR 70, RmaShared ERR_RMA_SHARED 71,
}

/// A refused or failed call. One word wide, so that a `Result` stays in registers.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Box<(Class, String)>);

impl Error {
    /// Makes an error whose message names the argument and the numbers. The caller adds the call.
    #[cold]
    pub fn new(class: Class, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((class, message.to_string())))
    }

    /// The MPI error class.
    pub fn class(&self) -> Class {
        self.0.0
    }

    /// Adds the name of the file or service concerned.
    pub(crate) fn about(self, name: &str) -> Self {
        Self::new(self.class(), format_args!("\"{name}\": {self}"))
    }
}

impl From<TryFromIntError> for Error {
    fn from(_: TryFromIntError) -> Self {
        Self::new(Class::Count, format_args!("a count is negative or exceeds {}", i32::MAX))
    }
}

impl From<TryReserveError> for Error {
    fn from(error: TryReserveError) -> Self {
        Self::new(Class::NoMem, format_args!("{error}"))
    }
}

impl From<NulError> for Error {
    fn from(error: NulError) -> Self {
        Self::new(Class::Arg, format_args!("a string has a NUL at byte {}", error.nul_position()))
    }
}
