//! Where a grid wraps around after one or two ranks, a rank's two neighbours are the same rank. In
//! an all-to-all, the block sent to the right must still arrive as the one from the left. Open MPI
//! 4.1 swaps the two in its non-blocking forms, and MPICH 4.0 in its `v` forms.

use once_cell::sync::OnceCell;

use super::Counts;
use crate::{
    Result,
    communicator::Comm,
    frame::Form,
    progress,
    sys::{self, Owned},
};

/// Returns the counts with which to call the library, and the dimensions in which it will then swap
/// the two blocks. Undoing that takes a `v` form.
#[inline(always)]
pub fn undo_swaps(form: Form, comm: &Comm, counts: Counts) -> Result<(Counts, &[usize])> {
    let (doubled, starts) = (comm.doubled_dimensions()?, form == Form::Nonblocking);
    if doubled.is_empty() || !swaps(counts == Counts::Varying, starts)? {
        return Ok((counts, &[]));
    }
    Ok((Counts::Varying, if swaps(true, starts)? { doubled } else { &[] }))
}

#[inline(always)]
fn swaps(is_varying: bool, starts: bool) -> Result<bool> {
    static SWAPS: [[OnceCell<bool>; 2]; 2] = [const { [const { OnceCell::new() }; 2] }; 2];
    SWAPS[usize::from(is_varying)][usize::from(starts)]
        .get_or_try_init(|| try_form(is_varying, starts))
        .copied()
}

/// Tries the form on a ring of this rank alone. Undoing a swap that a later release no longer
/// makes would be as wrong, so versions are no guide.
#[cold]
#[rustfmt::skip]
fn try_form(is_varying: bool, starts: bool) -> Result<bool> {
    let (ones, places, sent, mut got) = ([1; 2], [0, 1], [1_u8, 2], [0_u8; 2]);
    let (n, at, s, r) = (ones.as_ptr(), places.as_ptr(), sent.as_ptr().cast(), got.as_mut_ptr().cast());
    let ring = Owned::new(query!(MPI_Cart_create(sys::COMM_SELF, 1, n, n, 0))?)?;
    let (byte, comm, form) = (sys::BYTE, ring.get(), if starts { Form::Nonblocking } else { Form::Blocking });
    progress::finish(match is_varying {
        false => either!(form, MPI_Neighbor_alltoall | MPI_Ineighbor_alltoall(s, 1, byte, r, 1, byte, comm)),
        true => either!(form, MPI_Neighbor_alltoallv | MPI_Ineighbor_alltoallv(s, n, at, byte, r, n, at, byte, comm)),
    }?)?;
    Ok(got == sent)
}
