//! `MPI_Dist_graph_create` made of other calls: each edge goes to the ranks at its two ends, which
//! then know their neighbours.

use super::weights;
use crate::{
    Result,
    communicator::Comm,
    info::Info,
    sys::{self, ffi},
};

/// Whether the edge that a rank is told of leads to it or from it.
const INCOMING: i32 = 0;
const OUTGOING: i32 = 1;

/// Takes checked edges as source, destination and weight.
pub(super) fn create(
    comm: &Comm,
    edges: impl Iterator<Item = [i32; 3]>,
    is_weighted: bool,
    info: &Info,
    reorder: bool,
) -> Result<ffi::MPI_Comm> {
    let mut notes = vec![Vec::new(); usize::try_from(comm.size())?];
    for [source, destination, weight] in edges {
        notes[usize::try_from(destination)?].extend([INCOMING, source, weight]);
        notes[usize::try_from(source)?].extend([OUTGOING, destination, weight]);
    }
    let heard = exchange(comm, &notes)?;
    let side = |end: i32| -> (Vec<_>, Vec<_>) {
        heard.chunks(3).filter(|note| note[0] == end).map(|note| (note[1], note[2])).unzip()
    };
    let ((sources, inward), (destinations, outward)) = (side(INCOMING), side(OUTGOING));
    let raw = |all: &[i32]| weights("weights", is_weighted.then_some(all), all.len());
    query!(MPI_Dist_graph_create_adjacent(
        comm.raw(),
        i32::try_from(sources.len())?,
        sources.as_ptr(),
        raw(&inward)?,
        i32::try_from(destinations.len())?,
        destinations.as_ptr(),
        raw(&outward)?,
        info.raw(),
        reorder.into(),
    ))
}

/// Sends each rank its list, and returns those for this rank, joined in the order of their senders.
fn exchange(comm: &Comm, lists: &[Vec<i32>]) -> Result<Vec<i32>> {
    let sent = lists.iter().map(|it| Ok(i32::try_from(it.len())?)).collect::<Result<Vec<_>>>()?;
    let (mut got, int, raw) = (vec![0; sent.len()], sys::INT32_T, comm.raw());
    call!(MPI_Alltoall(sent.as_ptr().cast(), 1, int, got.as_mut_ptr().cast(), 1, int, raw))?;
    let ((from, _), (to, total)) = (starts(&sent)?, starts(&got)?);
    let (given, mut heard) = (lists.concat(), Vec::with_capacity(total + 1));
    // With room for one more, an empty list has an address of its own, as libraries demand.
    heard.resize(total, 0);
    call!(MPI_Alltoallv(
        given.as_ptr().cast(),
        sent.as_ptr(),
        from.as_ptr(),
        int,
        heard.as_mut_ptr().cast(),
        got.as_ptr(),
        to.as_ptr(),
        int,
        raw,
    ))?;
    Ok(heard)
}

/// Where blocks start that follow each other, and where the last ends.
fn starts(counts: &[i32]) -> Result<(Vec<i32>, usize)> {
    let (mut starts, mut end) = (Vec::new(), 0);
    for &count in counts {
        starts.push(i32::try_from(end)?);
        end += usize::try_from(count)?;
    }
    Ok((starts, end))
}
