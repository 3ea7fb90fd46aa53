//! Where a grid wraps around after one or two ranks, a rank's two neighbours are the same rank. In
//! an all-to-all, the block sent to the right must still arrive as the one from the left. Open MPI
//! 4.1 swaps the two in its non-blocking forms, and MPICH 4.0 in its `v` forms.

use once_cell::sync::OnceCell;

use crate::{
    Result,
    communicator::Comm,
    request,
    sys::{self, Owned},
    topology::Topology,
};

/// The dimensions whose two blocks one form of the all-to-all would swap on this communicator.
pub fn swapped_dimensions(comm: &Comm, uneven: bool, blocks: bool) -> Result<Vec<usize>> {
    static SWAPS: [[OnceCell<bool>; 2]; 2] = [const { [const { OnceCell::new() }; 2] }; 2];
    let known = &SWAPS[usize::from(uneven)][usize::from(blocks)];
    if known.get() == Some(&false) || comm.topology()? != Topology::Cartesian {
        return Ok(Vec::new());
    }
    let [dims, periods, _] = comm.cart_get()?;
    let mut axes: Vec<_> =
        (0..dims.len()).filter(|&at| periods[at] != 0 && dims[at] <= 2).collect();
    if !axes.is_empty() && !*known.get_or_try_init(|| swaps(uneven, blocks))? {
        axes.clear();
    }
    Ok(axes)
}

/// Tries the form on a ring of this rank alone. Undoing a swap that a later release no longer
/// makes would be as wrong, so versions are no guide.
#[cold]
#[rustfmt::skip]
fn swaps(uneven: bool, blocks: bool) -> Result<bool> {
    let (ones, starts, sent, mut got) = ([1; 2], [0, 1], [1_u8, 2], [0_u8; 2]);
    let (n, at, s, r) = (ones.as_ptr(), starts.as_ptr(), sent.as_ptr().cast(), got.as_mut_ptr().cast());
    let ring = Owned::new(query!(MPI_Cart_create(sys::COMM_SELF, 1, n, n, 0))?)?;
    let (byte, comm) = (sys::BYTE, ring.get());
    match (uneven, blocks) {
        (false, true) => call!(MPI_Neighbor_alltoall(s, 1, byte, r, 1, byte, comm)),
        (true, true) => call!(MPI_Neighbor_alltoallv(s, n, at, byte, r, n, at, byte, comm)),
        (false, false) => request::wait(query!(MPI_Ineighbor_alltoall(s, 1, byte, r, 1, byte, comm))?),
        (true, false) => request::wait(query!(MPI_Ineighbor_alltoallv(s, n, at, byte, r, n, at, byte, comm))?),
    }?;
    Ok(got == sent)
}
