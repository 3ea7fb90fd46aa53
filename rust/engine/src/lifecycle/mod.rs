//! Starting and ending MPI.

mod exit;
mod finalize;

use std::{ptr, sync::Mutex};

pub use finalize::finalize;

use crate::{Result, communicator, gate, job, library, point_to_point, sys};

/// The thread levels, by our numbers.
pub(crate) const THREAD_LEVELS: [&str; 4] =
    ["THREAD_SINGLE", "THREAD_FUNNELED", "THREAD_SERIALIZED", "THREAD_MULTIPLE"];

/// Starts MPI, and returns the thread level that it provides.
pub fn init(required: i32) -> Result<i32> {
    static STARTING: Mutex<()> = Mutex::new(());
    let levels =
        [sys::THREAD_SINGLE, sys::THREAD_FUNNELED, sys::THREAD_SERIALIZED, sys::THREAD_MULTIPLE];
    let Some(&level) = usize::try_from(required).ok().and_then(|at| levels.get(at)) else {
        fail!(Arg, "{required} is not a thread level");
    };
    let _alone = sys::lock(&STARTING);
    ensure!(!mpi::environment::is_finalized(), Other, "MPI is finalized, and cannot start again.");
    ensure!(!mpi::environment::is_initialized(), State, "MPI is already initialized.");

    library::identify();
    point_to_point::avoid_overruns();
    let provided = query!(MPI_Init_thread(ptr::null_mut(), ptr::null_mut(), level))?;
    communicator::start()?;
    if query!(MPI_Comm_get_parent())? != sys::COMM_NULL {
        job::expect_outsiders();
    }
    exit::watch();
    gate::open(provided == sys::THREAD_MULTIPLE);
    log::info!("started {}; mixed job: {}", library::description(), job::is_mixed());
    Ok(i32::try_from(levels.iter().position(|&level| level == provided).unwrap_or(0))?)
}
