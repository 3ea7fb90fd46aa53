//! The launcher's key-value store, through the PMIx library that MPI itself uses. That counts those
//! who have started it, so we can hold it beside MPI. The layouts are those of PMIx 2 and later.

use std::{
    ffi::{CStr, CString, c_char, c_int, c_void},
    mem, ptr,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::{
    Rank,
    library::{self, Quirk},
    os, sys,
};

const LIBRARY: &CStr = c"libpmix.so.2";

const SUCCESS: c_int = 0;
const BOOL: u16 = 1;
const GLOBAL: u8 = 3;

/// Has a get fail at once if this node lacks the key.
const IMMEDIATE: &[u8] = b"pmix.immediate";

/// Whether MPI has taken our hold on the library for its own.
static IS_TAKEN_OVER: AtomicBool = AtomicBool::new(false);

/// `pmix_proc_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Process {
    namespace: [u8; 256],
    rank: Rank,
}

/// `pmix_value_t`.
#[repr(C)]
struct Value {
    kind: u16,
    data: [u64; 3],
}

const TRUE: Value = Value { kind: BOOL, data: [1_u64.to_le(), 0, 0] };

/// `pmix_info_t`.
#[repr(C)]
struct Info {
    key: [u8; 512],
    flags: u32,
    value: Value,
}

/// Calls a function of the loaded library, which returns a status. `None` if either is missing.
macro_rules! pmix {
    ($name:literal($($argument:expr => $type:ty),*)) => {
        os::process::symbol_of(LIBRARY, $name).map(|address| {
            // SAFETY: the types are those of `pmix.h`, and the pointers are to live locals.
            unsafe {
                mem::transmute::<*const c_void, unsafe extern "C" fn($($type),*) -> c_int>(address)(
                    $($argument),*
                )
            }
        })
    };
}

/// A hold on the library.
pub struct Store {
    own: Process,
    /// Whether we have started `MPI_T`.
    holds_tools: bool,
}

impl Store {
    /// Puts a key, which `MPI_Init` then commits and exchanges with the library's own.
    pub fn open(key: &str) -> Option<Self> {
        (!library::has(Quirk::MayNotSharePmix)).then_some(())?;
        // Open MPI 4 gets PMIx through a component. This loads those, so we need not guess at the copy.
        let holds_tools = os::process::symbol_of(LIBRARY, c"PMIx_Init").is_none()
            && query!(MPI_T_init_thread(sys::THREAD_SINGLE)).is_ok();
        let (mut own, key) = (Process { namespace: [0; 256], rank: 0 }, CString::new(key).ok()?);
        let status = pmix!(c"PMIx_Init"(&raw mut own => *mut Process, ptr::null() => *const Info, 0 => usize));
        (status? == SUCCESS).then_some(())?;
        if library::has(Quirk::TakesOverPmix) {
            hand_over(own);
        }
        let mut value = TRUE;
        pmix!(c"PMIx_Put"(GLOBAL => u8, key.as_ptr() => *const c_char, &raw mut value => *mut Value));
        Some(Self { own, holds_tools })
    }

    /// Call after `MPI_Init`. PMIx would wait for a rank of this node to put a key that it lacks. For
    /// another rank it asks that one's node, unless MPI has had all keys collected.
    pub fn has(&self, rank: Rank, key: &str, is_on_this_node: bool) -> bool {
        let Some(key) = CString::new(key).ok().filter(|_| has_awaited_all_ranks()) else {
            return false;
        };
        let mut info = Info { key: [0; 512], flags: 0, value: TRUE };
        info.key[..IMMEDIATE.len()].copy_from_slice(IMMEDIATE);
        let (process, mut value) = (Process { rank, ..self.own }, ptr::null_mut());
        let status = pmix!(c"PMIx_Get"(
            &raw const process => *const Process,
            key.as_ptr() => *const c_char,
            if is_on_this_node { &raw const info } else { ptr::null() } => *const Info,
            is_on_this_node.into() => usize,
            &raw mut value => *mut *mut Value
        ));
        // SAFETY: the value is null or from `malloc`, and one of this kind owns nothing else.
        unsafe { libc::free(value.cast()) };
        status == Some(SUCCESS)
    }

    /// Has the launcher kill all ranks.
    pub fn abort() {
        pmix!(c"PMIx_Abort"(1 => c_int, c"".as_ptr() => *const c_char, ptr::null() => *const Process, 0 => usize));
    }
}

impl Drop for Store {
    /// MPI has its own holds by now.
    fn drop(&mut self) {
        if !IS_TAKEN_OVER.load(Relaxed) {
            let_go();
        }
        if self.holds_tools {
            drop(call!(MPI_T_finalize()));
        }
    }
}

fn let_go() {
    pmix!(c"PMIx_Finalize"(ptr::null() => *const Info, 0 => usize));
}

/// Against [`Quirk::TakesOverPmix`]: writes this process's name where Open MPI's own call would have.
fn hand_over(own: Process) {
    /// How `opal_process_info_t` of `opal/util/proc.h` begins.
    #[repr(C)]
    struct ProcessInfo {
        name: [u32; 2],
        process: Process,
    }
    let info = os::process::symbol(c"opal_process_info").cast::<ProcessInfo>().cast_mut();
    // SAFETY: the variable is writable, and no thread uses it before `MPI_Init`.
    if let Some(info) = unsafe { info.as_mut() } {
        info.process = own;
        IS_TAKEN_OVER.store(true, Relaxed);
    }
}

/// Call after `MPI_Finalize`. A release that takes a hold of its own after all leaves our hold, and Slurm kills
/// a job whose rank exits with one.
pub fn finalize() {
    // The function returns a `bool`, so only the lowest byte counts.
    if IS_TAKEN_OVER.load(Relaxed) && pmix!(c"PMIx_Initialized"()).is_some_and(|it| it & 0xff != 0)
    {
        let_go();
    }
}

/// Open MPI can be told to return from Init early. A key that is missing may then only be late.
fn has_awaited_all_ranks() -> bool {
    // SAFETY: the variable is a `bool`, and is constant after `MPI_Init`.
    unsafe { os::process::symbol(c"ompi_async_mpi_init").cast::<bool>().as_ref() != Some(&true) }
}
