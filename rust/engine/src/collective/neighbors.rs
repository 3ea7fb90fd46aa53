//! Where a grid wraps around after one or two ranks, a rank's two neighbours are the same rank. In
//! an all-to-all, the block sent to the right must still arrive as the one from the left. Open MPI
//! 4.1 swaps the two in its non-blocking forms, and MPICH 4.0 in its `v` forms.

use once_cell::sync::OnceCell;

use super::Counts;
use crate::{
    Result,
    buffer::{Buffer, Memory},
    communicator::Comm,
    frame::Form,
    progress,
    sys::{self, Owned},
};

/// Where the library would swap two neighbours' blocks, swaps the places that it puts them in. That
/// takes a `v` form, so this returns the form to use.
#[inline(always)]
pub fn undo_swaps<'f, M: Memory>(
    form: Form,
    comm: &Comm,
    counts: Counts,
    (send, receive): (&mut Buffer<'f, M>, &mut Buffer<'f, M>),
) -> Result<Counts> {
    let (doubled, starts) = (comm.doubled_dimensions()?, form == Form::Nonblocking);
    if doubled.is_empty() || !swaps(counts == Counts::Varying, starts)? {
        return Ok(counts);
    }
    if counts == Counts::Alike {
        let (degree, _) = comm.degrees()?;
        send.cut_into_blocks(degree)?;
        receive.cut_into_blocks(degree)?;
    }
    if swaps(true, starts)? {
        for dimension in doubled {
            receive.swap_blocks(2 * dimension, 2 * dimension + 1);
        }
    }
    Ok(Counts::Varying)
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
