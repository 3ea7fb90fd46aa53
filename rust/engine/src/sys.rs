//! The C library: its constants, the macro that checks its return codes, and owners of its handles.

use std::{
    collections::BTreeMap,
    ffi::CStr,
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
};

pub use mpi::ffi;

use crate::{Error, Result, error::Class, os};

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

/// Calls an MPI function and checks its return code.
///
/// The caller vouches for the arguments: handles come from live owners, pointers from locals or
/// from a checked buffer, and arrays are as long as MPI will read.
///
/// A [`Width`] and `=>` in front choose between a function and its `_c` form.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: as the macro's documentation demands of its callers.
        match unsafe { $crate::sys::ffi::$function($($argument),*) } {
            0 => Ok(()),
            code => Err($crate::sys::failure(stringify!($function), code)),
        }
    };
    ($width:ident => $function:ident($($argument:expr),* $(,)?)) => {
        match $width {
            $crate::sys::Width::Int => call!($function($($crate::sys::Argument::narrow($argument)),*)),
            $crate::sys::Width::Long => {
                let address = $crate::sys::long_function(concat!(stringify!($function), "_c\0"))?;
                // SAFETY: as above. The arm above proves the arguments to be those of the function
                // with `int` counts, from which this one differs as `Argument` says.
                match unsafe {
                    let function: unsafe extern "C" fn($(inferred!($argument)),*) -> i32 =
                        std::mem::transmute(address);
                    function($($argument),*)
                } {
                    0 => Ok(()),
                    code => Err($crate::sys::failure(concat!(stringify!($function), "_c"), code)),
                }
            }
        }
    };
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// Like [`call!`], for a function whose last argument receives its result.
macro_rules! query {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut result = $crate::sys::blank();
        call!($function($($argument,)* &mut result)).map(|()| result)
    }};
    ($width:ident => $function:ident($($argument:expr),* $(,)?)) => {{
        let mut result = $crate::sys::blank();
        call!($width => $function($($argument,)* &raw mut result)).map(|()| result)
    }};
}

/// Calls the blocking or the non-blocking function for a form, and returns the latter's request.
macro_rules! either {
    ($width:ident => $form:expr, $blocking:ident | $starting:ident($($argument:expr),* $(,)?)) => {
        match $form {
            Form::Nonblocking => query!($width => $starting($($argument),*)),
            _ => call!($width => $blocking($($argument),*)).map(|()| $crate::sys::REQUEST_NULL),
        }
    };
    ($form:expr, $blocking:ident | $starting:ident($($argument:expr),* $(,)?)) => {
        match $form {
            Form::Nonblocking => query!($starting($($argument),*)),
            _ => call!($blocking($($argument),*)).map(|()| $crate::sys::REQUEST_NULL),
        }
    };
}

/// Which of a function's two forms is called, as in `call!(width => MPI_Send(...))`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Int,
    /// The one whose name ends in `_c`.
    Long,
}

/// The address of a function of [`Width::Long`], whose name ends in a NUL.
#[cold]
pub fn long_function(name: &'static str) -> Result<*const std::ffi::c_void> {
    let name = CStr::from_bytes_until_nul(name.as_bytes()).unwrap_or_default();
    let address = os::process::symbol(name);
    ensure!(
        !address.is_null(),
        Count,
        "this MPI library lacks {name:?}, which so large a count needs"
    );
    Ok(address)
}

/// An argument of a function that has both widths, as that of [`Width::Long`] takes it.
pub trait Argument {
    type Narrow;

    /// As the function of [`Width::Int`] takes it.
    fn narrow(self) -> Self::Narrow;
}

macro_rules! unchanged {
    ($([$($generics:tt)*] $type:ty,)*) => {$(
        impl<$($generics)*> Argument for $type {
            type Narrow = Self;

            #[inline(always)]
            fn narrow(self) -> Self {
                self
            }
        }
    )*};
}

unchanged! {
    [] i32, [] i64, [] isize, [T] *const T, [T] *mut T,
    [] ffi::MPI_Comm, [] ffi::MPI_Datatype, [] ffi::MPI_Op, [] ffi::MPI_Win,
}

/// A C type for which zero bytes are a valid value.
pub trait Plain: Copy {}
impl Plain for i32 {}
impl Plain for i64 {}
impl Plain for isize {}
impl Plain for ffi::MPI_Comm {}
impl Plain for ffi::MPI_Datatype {}
impl Plain for ffi::MPI_File {}
impl Plain for ffi::MPI_Group {}
impl Plain for ffi::MPI_Info {}
impl Plain for ffi::MPI_Message {}
impl Plain for ffi::MPI_Op {}
impl Plain for ffi::MPI_Request {}
impl Plain for ffi::MPI_Status {}
impl Plain for ffi::MPI_Win {}

/// A value for MPI to overwrite.
pub fn blank<T: Plain>() -> T {
    // SAFETY: `Plain` types are integers, raw pointers, or structs of them.
    unsafe { mem::zeroed() }
}

/// Bytes as an `MPI_Aint`, which is a word in every ABI, under different names.
pub fn aint(bytes: isize) -> ffi::MPI_Aint {
    bytes as _
}

/// The library's flags for a set of ours, given its value for each of our bits from the lowest on.
pub fn translate_flags(ours: i32, theirs: &[i32]) -> i32 {
    (0..).zip(theirs).filter(|(bit, _)| ours >> bit & 1 == 1).fold(0, |all, (_, flag)| all | flag)
}

/// The text that MPI left in a buffer, up to its NUL.
pub fn text(buffer: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(buffer).unwrap_or_default();
    text.to_string_lossy().into_owned()
}

/// The error for a code that one of the library's functions has returned.
#[cold]
pub fn failure(function: &str, code: i32) -> Error {
    let mut buffer = vec![0_u8; MAX_ERROR_STRING.unsigned_abs() as usize + 1];
    let (mut class, mut length) = (ERR_UNKNOWN, 0);
    // SAFETY: the buffer has the length that MPI asks for. If these fail, the defaults stand.
    unsafe {
        ffi::MPI_Error_class(code, &mut class);
        ffi::MPI_Error_string(code, buffer.as_mut_ptr().cast(), &mut length);
    }
    let name = error_classes().into_iter().find(|&(theirs, _)| theirs == class).map(|it| it.1);
    let class = Class::ALL.iter().find(|(_, ours)| Some(*ours) == name);
    let text = text(&buffer);
    Error::new(
        class.map_or(Class::Other, |it| it.0),
        format_args!("{function} failed: {}", text.trim_end()),
    )
}

/// Locks a mutex. Our critical sections leave their data whole even if they panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A handle of the library, which is a pointer in some ABIs, made fit to cross threads.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Raw<T: Copy>(pub T);

// SAFETY: MPI's handles belong to the process, and the gate enforces the thread level.
unsafe impl<T: Copy> Send for Raw<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Copy> Sync for Raw<T> {}

/// A handle that can be freed without waiting for other ranks.
pub trait Local: Copy + 'static {
    fn free(self) -> Result<()>;
}

macro_rules! local {
    ($($handle:ident $free:ident,)*) => {$(
        impl Local for ffi::$handle {
            fn free(mut self) -> Result<()> {
                call!($free(&mut self))
            }
        }
    )*};
}

local! {
    MPI_Comm MPI_Comm_free,
    MPI_Datatype MPI_Type_free,
    MPI_Group MPI_Group_free,
    MPI_Info MPI_Info_free,
}

type Disposal = Box<dyn FnOnce() -> Result<()> + Send>;

/// How to free each owned handle, by its serial number, and those whose owners were dropped.
struct Ledger {
    serial: u64,
    live: BTreeMap<u64, Disposal>,
    dropped: Vec<Disposal>,
}

static LEDGER: Mutex<Ledger> =
    Mutex::new(Ledger { serial: 0, live: BTreeMap::new(), dropped: Vec::new() });

/// Owns a handle. Dropping may happen outside the gate, so it only queues the handle for [`reap`].
pub struct Owned<T: Local> {
    raw: Raw<T>,
    serial: Option<u64>,
}

impl<T: Local> Owned<T> {
    /// Takes over a new handle. Making handles is also what frees the dropped ones.
    pub fn new(raw: T) -> Result<Self> {
        let (raw, mut ledger) = (Raw(raw), lock(&LEDGER));
        ledger.serial += 1;
        let serial = ledger.serial;
        ledger.live.insert(serial, Box::new(move || { raw }.0.free()));
        drop(ledger);
        let owned = Self { raw, serial: Some(serial) };
        reap().map(|()| owned)
    }

    /// Wraps a handle that must never be freed.
    pub fn predefined(raw: T) -> Self {
        Self { raw: Raw(raw), serial: None }
    }

    /// Gives up the handle, for a caller that ends it in another way.
    pub fn disown(self) -> T {
        self.forget();
        self.raw.0
    }

    /// Sees to it that the handle is never freed.
    pub fn forget(&self) {
        if let Some(serial) = self.serial {
            lock(&LEDGER).live.remove(&serial);
        }
    }

    pub fn is_owned(&self) -> bool {
        self.serial.is_some_and(|serial| lock(&LEDGER).live.contains_key(&serial))
    }

    pub fn get(&self) -> T {
        self.raw.0
    }
}

impl<T: Local> Drop for Owned<T> {
    fn drop(&mut self) {
        if let Some(serial) = self.serial {
            let mut ledger = lock(&LEDGER);
            let disposal = ledger.live.remove(&serial);
            ledger.dropped.extend(disposal);
        }
    }
}

/// Commits a new datatype, and takes it over.
pub fn commit(mut raw: ffi::MPI_Datatype) -> Result<Owned<ffi::MPI_Datatype>> {
    call!(MPI_Type_commit(&mut raw))?;
    Owned::new(raw)
}

/// Frees the handles whose owners were dropped.
pub fn reap() -> Result<()> {
    let dropped = mem::take(&mut lock(&LEDGER).dropped);
    dropped.into_iter().try_for_each(|free| free())
}

/// For Finalize: frees every owned handle. Programs rarely do, and MPICH warns of each leak.
pub fn reap_all() -> Result<()> {
    reap()?;
    let live = mem::take(&mut lock(&LEDGER).live);
    live.into_values().rev().try_for_each(|free| free())
}
