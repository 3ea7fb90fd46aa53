//! Why a variable cannot be read.

/// The first constants of `mpi4j.grid.GridException.Reason`, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    File,
    Variable,
    Dimensions,
    Record,
}

/// A failure. The Java side adds the names of the file and the variable.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub reason: Reason,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error`] from the function.
macro_rules! fail {
    ($reason:ident, $($message:tt)+) => {
        return Err($crate::error::Error {
            reason: $crate::error::Reason::$reason,
            message: format!($($message)+),
        })
    };
}

impl Error {
    pub fn damaged(cause: impl std::fmt::Display) -> Self {
        Self {
            reason: Reason::File,
            message: format!("the file is truncated or damaged ({cause})"),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::UnexpectedEof {
            return Self::damaged(error);
        }
        Self { reason: Reason::File, message: format!("the file cannot be read: {error}") }
    }
}

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Self { reason: Reason::File, message: error.to_string() }
    }
}
