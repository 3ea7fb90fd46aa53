//! User operations. MPI gives a callback no context but the datatype, so each reduction gets a
//! datatype of its own, by which the callback finds the function: on any thread, for any overlap.

use std::{
    ffi::c_void,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use once_cell::sync::OnceCell;

use crate::{
    Result,
    datatype::Datatype,
    gate,
    sys::{Owned, Raw, ffi, lock},
};

/// Combines a count of packed items from the first address into those at the second. It must not
/// panic, and reports failure in its own way, since MPI has none.
pub type Function = Arc<dyn Fn(*const u8, *mut u8, i32) + Send + Sync>;

static FUNCTIONS: Mutex<Vec<(Raw<ffi::MPI_Datatype>, Function)>> = Mutex::new(Vec::new());
static OUTSTANDING: AtomicUsize = AtomicUsize::new(0);

/// Whether MPI might call a user's function.
#[inline]
pub(crate) fn any_outstanding() -> bool {
    OUTSTANDING.load(Ordering::Acquire) > 0
}

/// Ties a function to a datatype of its own until dropped.
pub(super) struct Registration(Owned<ffi::MPI_Datatype>);

impl Registration {
    pub fn new(function: Function, datatype: &Datatype) -> Result<Self> {
        let own = datatype.create_packed()?;
        lock(&FUNCTIONS).push((Raw(own.get()), function));
        OUTSTANDING.fetch_add(1, Ordering::AcqRel);
        Ok(Self(own))
    }

    pub fn datatype(&self) -> ffi::MPI_Datatype {
        self.0.get()
    }

    /// The one MPI operation of all functions that commute, or of all that do not.
    pub fn op(commutes: bool) -> Result<ffi::MPI_Op> {
        static OPS: [OnceCell<Raw<ffi::MPI_Op>>; 2] = [OnceCell::new(), OnceCell::new()];
        let create = || query!(MPI_Op_create(Some(dispatch), commutes.into())).map(Raw);
        Ok(OPS[usize::from(commutes)].get_or_try_init(create)?.0)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&FUNCTIONS).retain(|(datatype, _)| datatype.0 != self.0.get());
        OUTSTANDING.fetch_sub(1, Ordering::AcqRel);
    }
}

unsafe extern "C" fn dispatch(
    from: *mut c_void,
    into: *mut c_void,
    count: *mut i32,
    datatype: *mut ffi::MPI_Datatype,
) {
    // SAFETY: MPI passes pointers to the count and to the datatype that it was given.
    let (count, datatype) = unsafe { (*count, *datatype) };
    let function = lock(&FUNCTIONS)
        .iter()
        .find(|(own, _)| own.0 == datatype)
        .map(|(_, function)| function.clone());
    match function {
        _ if gate::is_exiting() => {}
        Some(function) => gate::call_back(|| function(from.cast(), into.cast(), count)),
        None => {
            eprintln!("mpi4j: the MPI library called a user operation with an unknown datatype");
            crate::environment::abort(1)
        }
    }
}
