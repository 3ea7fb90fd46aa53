//! Against [`Quirk::TruncatesCollectives`]: the blocks' lengths go ahead of a blocking collective
//! with a root, the same way as its data. No rank waits for one that it would not wait for anyway.

use super::Part;
use crate::{
    Rank, Result,
    buffer::RawBuffer,
    communicator::Comm,
    frame::{Form, Frame},
    holdings::Holdings,
    large,
    library::{self, Quirk},
    sys::{self, ffi},
};

/// Which way the data go, and whether the root's blocks have lengths of their own.
#[derive(Clone, Copy)]
pub(super) enum Way {
    FromRoot,
    ToRoot,
    ScatteredBlocks,
    GatheredBlocks,
}

/// Whether the ranks of a collective with a root call [`compare`].
#[inline(always)]
pub(super) fn are_due(frame: &Frame, comm: &Comm) -> bool {
    library::has(Quirk::TruncatesCollectives)
        && frame.form() != Form::Nonblocking
        && comm.is_ours()
        && !comm.is_inter()
}

/// What a rank is about to get, if that is more than it has room for.
pub(super) struct Excess {
    /// The bytes of a block that is too long, and the room for it.
    sent: isize,
    room: isize,
    /// The bytes of each rank's block, if they have lengths of their own and this is the root.
    each: Vec<isize>,
}

impl Excess {
    /// Joins the other ranks in the collective, which with counts that disagree might never end, and
    /// drops the data. `join` gets a buffer of zeros for so many `blocks`, and the bytes of one.
    #[cold]
    pub fn refuse(
        self,
        held: &Holdings,
        blocks: Rank,
        join: impl FnOnce(RawBuffer<'_>, isize) -> Result<ffi::MPI_Request>,
    ) -> Result<()> {
        let Self { sent, room, each } = self;
        let (mut starts, mut end) = (Vec::new(), 0_isize);
        for &bytes in &each {
            starts.push(end);
            end = end.saturating_add(bytes);
        }
        let bytes = if each.is_empty() { sent.saturating_mul(blocks as isize) } else { end };
        if bytes <= large::MOST {
            let address = held.array(bytes.unsigned_abs(), |_| Ok(0_u8))?.as_mut_ptr().cast();
            let (counts, displacements) = (&each[..], &starts[..]);
            let (run, datatype) = (address, sys::BYTE);
            join(
                RawBuffer { address, run, datatype, counts, displacements, datatypes: &[] },
                sent,
            )?;
        }
        fail!(
            Truncate,
            "a block of {sent} bytes is longer than the {room} that this rank has room for, and was \
             dropped (do the ranks' counts and datatypes agree?)"
        )
    }
}

/// Takes the bytes that this rank sends to a rank, and those that it has room for from one.
#[cold]
#[inline(never)]
pub(super) fn compare(
    comm: &Comm,
    (Part { root, is_root, .. }, way): (Part, Way),
    sent: impl Fn(Rank) -> isize,
    room: impl Fn(Rank) -> isize,
) -> Result<Option<Excess>> {
    let (raw, long, mut own, mut heard) = (comm.raw(), sys::INT64_T, sent(root), 0_isize);
    let (from, into) = ((&raw mut own).cast(), (&raw mut heard).cast());
    let peers = if is_root { 0..comm.size() } else { 0..0 };
    let excess = |sent, source| {
        Some(Excess { sent, room: room(source), each: Vec::new() }).filter(|it| it.sent > it.room)
    };
    Ok(match way {
        Way::FromRoot => {
            call!(MPI_Bcast(if is_root { from } else { into }, 1, long, root, raw))?;
            excess(heard, root)
        }
        Way::ToRoot => {
            call!(MPI_Reduce(from, into, 1, long, sys::MAX, root, raw))?;
            excess(heard, root).filter(|_| is_root)
        }
        Way::ScatteredBlocks => {
            let each = Vec::from_iter(peers.map(sent));
            call!(MPI_Scatter(each.as_ptr().cast(), 1, long, into, 1, long, root, raw))?;
            excess(heard, root).filter(|_| !is_root)
        }
        Way::GatheredBlocks => {
            let mut each = vec![0_isize; peers.len()];
            call!(MPI_Gather(from, 1, long, each.as_mut_ptr().cast(), 1, long, root, raw))?;
            let first = peers.zip(&each).find_map(|(rank, &sent)| excess(sent, rank));
            first.map(|it| Excess { each, ..it })
        }
    })
}
