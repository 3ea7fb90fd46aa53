//! Access modes, in our numbers, which are Open MPI's.

use crate::{Result, sys};

pub const CREATE: i32 = 1;
pub const READ_ONLY: i32 = 2;
pub const WRITE_ONLY: i32 = 4;
pub const READ_WRITE: i32 = 8;
pub const EXCLUSIVE: i32 = 64;
pub const APPEND: i32 = 128;
pub const SEQUENTIAL: i32 = 256;

pub fn check(mode: i32) -> Result<()> {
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
    Ok(())
}

/// A mode in the library's numbering.
pub fn for_library(mode: i32) -> i32 {
    use sys::{
        MODE_APPEND, MODE_CREATE, MODE_DELETE_ON_CLOSE, MODE_EXCL, MODE_RDONLY, MODE_RDWR,
        MODE_SEQUENTIAL, MODE_UNIQUE_OPEN, MODE_WRONLY,
    };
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
    sys::translate_flags(mode, &modes)
}
