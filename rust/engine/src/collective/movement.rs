//! The collectives that move data without combining them.

use std::sync::Arc;

use super::{Call, Plan, either};
use crate::{
    Rank, Result,
    buffer::{
        Access::{self, Read, Update},
        Argument, Buffer, Memory, Wire,
    },
    communicator::Comm,
    datatype::Datatype,
    handle::{Handle, Object},
    quirks,
    sys::{Raw, ffi},
};

/// Which collective. The order is that of `mpi4j.Movement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Movement {
    Barrier,
    Bcast,
    Gather,
    Scatter,
    AllGather,
    AllToAll,
    NeighborAllGather,
    NeighborAllToAll,
}

/// The arrays of one side of a `v` or `w` collective. A rank that does not use them may omit them.
#[derive(Default)]
pub struct Uneven {
    /// The items in each block.
    pub counts: Option<Vec<i32>>,
    /// Where each block starts: in extents, or in bytes if blocks have their own datatypes.
    pub displacements: Option<Vec<i32>>,
    /// The datatype of each block, in a `w` collective.
    pub datatypes: Option<Vec<Handle>>,
}

/// The first entries of an array, one for each block.
pub(super) fn per_block<'a, T>(
    what: &str,
    name: &str,
    entries: Option<&'a [T]>,
    blocks: i32,
) -> Result<&'a [T]> {
    let Some(entries) = entries else { fail!(Arg, "the {what} of {name} are null") };
    match entries.get(..usize::try_from(blocks)?) {
        Some(entries) => Ok(entries),
        None => fail!(Arg, "{name} has {} {what}, but {blocks} ranks need one each", entries.len()),
    }
}

/// The arrays of one side as MPI takes them.
#[derive(Default)]
struct Layout {
    counts: Vec<i32>,
    displacements: Vec<i32>,
    /// The displacements in the staged copy, unless they overflow.
    packed: Option<Vec<i32>>,
    /// The datatype of each block, as it lies and as it is staged. A `v` collective has one.
    datatypes: [Vec<Raw<ffi::MPI_Datatype>>; 2],
}

impl Layout {
    /// So many blocks of `count` items in a row.
    fn even(blocks: i32, count: i32) -> Result<Box<Self>> {
        let starts = (0..blocks).map(|block| i32::try_from(i64::from(block) * i64::from(count)));
        let displacements: Vec<_> = starts.collect::<std::result::Result<_, _>>()?;
        let (counts, packed) = (vec![count; displacements.len()], Some(displacements.clone()));
        Ok(Box::new(Self { counts, displacements, packed, ..Self::default() }))
    }

    /// Exchanges the two blocks of a grid's dimension.
    fn swap(&mut self, dimension: usize) {
        let arrays = [&mut self.counts, &mut self.displacements];
        for array in arrays.into_iter().chain(&mut self.packed) {
            array.swap(2 * dimension, 2 * dimension + 1);
        }
    }

    /// Counts, displacements and datatypes.
    fn for_wire(&self, wire: Wire) -> Result<(*const i32, *const i32, *const ffi::MPI_Datatype)> {
        let displacements =
            if wire.staged { self.packed.as_ref() } else { Some(&self.displacements) };
        let Some(displacements) = displacements else {
            fail!(Count, "the blocks of an array add up to more than a displacement can hold");
        };
        let datatypes = self.datatypes[usize::from(wire.staged)].as_ptr().cast();
        Ok((self.counts.as_ptr(), displacements.as_ptr(), datatypes))
    }

    fn datatype(&self, wire: Wire) -> ffi::MPI_Datatype {
        self.datatypes[usize::from(wire.staged)].first().map_or(wire.datatype, |raw| raw.0)
    }
}

/// One side of a call: a buffer, with its arrays if the collective is a `v` or `w` one.
type Side<'a, 'm, M> = (&'a Argument<'m, M>, Option<&'a Uneven>);

/// A checked side.
struct Checked<'m, M> {
    buffer: Buffer<'m, M>,
    count: i32,
    layout: Option<Box<Layout>>,
}

impl<'m, M: Memory> Checked<'m, M> {
    #[inline]
    fn unused(argument: &Argument<'m, M>) -> Self {
        Self { buffer: argument.unused(), count: 0, layout: None }
    }

    /// Items without data count as none, or libraries would look at the buffer's address.
    #[inline]
    fn even(buffer: Buffer<'m, M>, count: i32) -> Self {
        Self { count: if buffer.datatype().size() == 0 { 0 } else { count }, buffer, layout: None }
    }

    /// A side that holds one block.
    #[inline]
    fn single(argument: &Argument<'m, M>, access: Access) -> Result<Self> {
        Ok(Self::even(argument.check(access)?, argument.count))
    }

    /// A side that holds a block for each of `ranks`.
    #[inline]
    fn many((argument, uneven): Side<'_, 'm, M>, ranks: i32, access: Access) -> Result<Self> {
        match uneven {
            None => Ok(Self::even(argument.check_for(ranks, access)?, argument.count)),
            Some(uneven) => Self::uneven(argument, uneven, ranks, access),
        }
    }

    fn uneven(
        argument: &Argument<'m, M>,
        uneven: &Uneven,
        ranks: i32,
        access: Access,
    ) -> Result<Self> {
        let name = argument.name;
        let counts = per_block("counts", name, uneven.counts.as_deref(), ranks)?;
        let starts = per_block("displacements", name, uneven.displacements.as_deref(), ranks)?;
        let own_types = uneven.datatypes.is_some();
        let handles = match &uneven.datatypes {
            Some(handles) => per_block("datatypes", name, Some(handles), ranks)?,
            None => &vec![argument.datatype; counts.len()],
        };
        let blocks = (0..counts.len()).map(|rank| {
            let datatype = Datatype::find(handles[rank])?;
            datatype.ensure_committed()?;
            let unit = if own_types { 1 } else { datatype.extent() as i128 };
            Ok((i128::from(starts[rank]) * unit, counts[rank], datatype))
        });
        let buffer = argument.check_blocks(blocks, access)?;

        let (mut layout, mut packed, mut next) = (Layout::default(), Vec::new(), 0_isize);
        for block in &buffer.blocks()[..if own_types { counts.len() } else { counts.len().min(1) }]
        {
            layout.datatypes[0].push(Raw(block.datatype.raw()?));
            layout.datatypes[1].push(Raw(block.datatype.packed()?));
        }
        for block in buffer.blocks() {
            packed.push(i32::try_from(next).ok());
            next = next.saturating_add(if own_types { block.bytes() } else { block.count });
        }
        layout.packed = packed.into_iter().collect();
        let with_data = counts.iter().zip(buffer.blocks());
        layout.counts =
            with_data.map(|(&count, block)| if block.bytes() == 0 { 0 } else { count }).collect();
        layout.displacements = starts.to_vec();
        Ok(Self { buffer, count: 0, layout: Some(Box::new(layout)) })
    }

    /// The bytes of the block for `rank`.
    #[inline]
    fn block_bytes(&self, rank: Rank) -> isize {
        match self.buffer.blocks().get(rank.unsigned_abs() as usize) {
            Some(block) => block.bytes(),
            None => self.count as isize * self.buffer.datatype().size(),
        }
    }
}

impl Comm {
    /// Runs a collective, or starts it and returns its request's handle.
    ///
    /// A broadcast's buffer is the receiving side. With the in-place marker as one side, the other
    /// is the buffer on every rank, and a rank that is not the root has only its own block in it.
    #[inline(never)]
    pub fn move_data<'m, M: Memory>(
        self: &Arc<Self>,
        movement: Movement,
        send: Side<'_, 'm, M>,
        receive: Side<'_, 'm, M>,
        root: Rank,
        blocks: bool,
    ) -> Result<Handle> {
        use Movement::{AllGather, AllToAll, Barrier, Bcast, Gather, NeighborAllGather, Scatter};
        let (from, to, peers) = (send.0, receive.0, self.peers());
        let mut in_place = from.is_in_place() || to.is_in_place();
        ensure!(!in_place || !self.is_inter(), Buffer, "an intercommunicator has no in-place form");
        let part =
            matches!(movement, Bcast | Gather | Scatter).then(|| self.part(root)).transpose()?;
        let (is_root, is_leaf) = part.map_or((true, true), |part| (part.is_root, part.is_leaf));
        in_place &= is_root;
        let own = |argument, other, access| match argument {
            _ if in_place || !is_leaf => Ok(Checked::unused(argument)),
            _ if Argument::is_in_place(argument) => Checked::single(other, access),
            _ => Checked::single(argument, access),
        };
        let all = |side: Side<'_, 'm, M>, access| {
            if is_root { Checked::many(side, peers, access) } else { Ok(Checked::unused(side.0)) }
        };
        // Receiving sides are updated, not just written: MPI does not say when less has arrived.
        let (outgoing, incoming) = match movement {
            Barrier => (Checked::unused(from), Checked::unused(to)),
            Bcast if is_root => (Checked::single(to, Read)?, Checked::unused(from)),
            Bcast => (Checked::unused(from), own(to, to, Update)?),
            Gather | AllGather => (own(from, to, Read)?, all(receive, Update)?),
            Scatter => {
                let alike = (from.datatype, from.count) == (to.datatype, to.count);
                let fills = is_root && send.1.is_none() && alike;
                (all(send, Read)?, own(to, from, if fills { Access::Write } else { Update })?)
            }
            AllToAll => (all(send, Read)?, all(receive, Update)?),
            _ => {
                let (sources, destinations) = self.degrees()?;
                let outgoing = match movement {
                    NeighborAllGather => Checked::single(from, Read)?,
                    _ => Checked::many(send, destinations, Read)?,
                };
                (outgoing, Checked::many(receive, sources, Update)?)
            }
        };
        if matches!(movement, Gather | AllGather | Scatter | AllToAll)
            && is_root
            && !in_place
            && !self.is_inter()
        {
            let (sent, room) =
                (outgoing.block_bytes(self.rank()), incoming.block_bytes(self.rank()));
            ensure!(
                sent <= room,
                Truncate,
                "this rank sends itself {sent} bytes, but has room for {room}"
            );
        }
        let is_lone_gather = movement == AllGather && peers == 1 && !self.is_inter();
        let mut call = Moving {
            movement: if is_lone_gather && quirks::misplaces_lone_block() {
                Gather
            } else {
                movement
            },
            uneven: send.1.is_some(),
            own_types: send.1.is_some_and(|uneven| uneven.datatypes.is_some()),
            in_place,
            is_root,
            root: part.map_or(0, |part| part.root),
            counts: (outgoing.count, incoming.count),
            layouts: (outgoing.layout, incoming.layout),
        };
        if movement == Movement::NeighborAllToAll {
            call.undo_swaps(self, blocks)?;
        }
        Plan { send: outgoing.buffer, receive: incoming.buffer, call }.run(self, blocks)
    }
}

pub(super) struct Moving {
    movement: Movement,
    uneven: bool,
    own_types: bool,
    in_place: bool,
    is_root: bool,
    root: Rank,
    counts: (i32, i32),
    layouts: (Option<Box<Layout>>, Option<Box<Layout>>),
}

impl Call for Moving {
    fn overlaps_receives(&self, comm: &Comm, bytes: isize) -> bool {
        match self.movement {
            Movement::NeighborAllGather | Movement::NeighborAllToAll => true,
            Movement::AllToAll => comm.peers() > 2 || comm.is_inter(),
            // Only large gathers take their blocks in two pieces.
            Movement::Gather => comm.peers() > 2 && !self.uneven && bytes >= 128 << 10,
            _ => false,
        }
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn issue(&mut self, comm: ffi::MPI_Comm, send: Wire, receive: Wire, blocks: bool) -> Result<ffi::MPI_Request> {
        let scatters = self.movement == Movement::Scatter;
        let send = send.or_in_place(self.in_place && !scatters);
        let receive = receive.or_in_place(self.in_place && scatters);
        if self.uneven {
            return self.issue_uneven(comm, send, receive, blocks);
        }
        let (s, sn, st) = (send.address, self.counts.0, send.datatype);
        let (r, rn, rt) = (receive.address, self.counts.1, receive.datatype);
        let root = self.root;
        match self.movement {
            Movement::Barrier => either!(blocks, MPI_Barrier | MPI_Ibarrier(comm)),
            Movement::Bcast if self.is_root => either!(blocks, MPI_Bcast | MPI_Ibcast(s, sn, st, root, comm)),
            Movement::Bcast => either!(blocks, MPI_Bcast | MPI_Ibcast(r, rn, rt, root, comm)),
            Movement::Gather => either!(blocks, MPI_Gather | MPI_Igather(s, sn, st, r, rn, rt, root, comm)),
            Movement::Scatter => either!(blocks, MPI_Scatter | MPI_Iscatter(s, sn, st, r, rn, rt, root, comm)),
            Movement::AllGather => either!(blocks, MPI_Allgather | MPI_Iallgather(s, sn, st, r, rn, rt, comm)),
            Movement::AllToAll => either!(blocks, MPI_Alltoall | MPI_Ialltoall(s, sn, st, r, rn, rt, comm)),
            Movement::NeighborAllGather => either!(blocks, MPI_Neighbor_allgather | MPI_Ineighbor_allgather(s, sn, st, r, rn, rt, comm)),
            Movement::NeighborAllToAll => either!(blocks, MPI_Neighbor_alltoall | MPI_Ineighbor_alltoall(s, sn, st, r, rn, rt, comm)),
        }
    }
}

impl Moving {
    /// A call on blocks that are alike, and not in place.
    #[inline]
    pub fn even(movement: Movement, is_root: bool, root: Rank, counts: (i32, i32)) -> Self {
        let (uneven, own_types, in_place) = (false, false, false);
        Self { movement, uneven, own_types, in_place, is_root, root, counts, layouts: (None, None) }
    }

    /// Where the library would swap two neighbours' blocks, swaps the places that it puts them in.
    fn undo_swaps(&mut self, comm: &Comm, blocks: bool) -> Result<()> {
        if !self.uneven {
            if quirks::swapped_dimensions(comm, false, blocks)?.is_empty() {
                return Ok(());
            }
            let (degree, _) = comm.degrees()?;
            let (sent, got) = self.counts;
            self.layouts = (Some(Layout::even(degree, sent)?), Some(Layout::even(degree, got)?));
            self.uneven = true;
        }
        for dimension in quirks::swapped_dimensions(comm, true, blocks)? {
            self.layouts.1.iter_mut().for_each(|incoming| incoming.swap(dimension));
        }
        Ok(())
    }

    #[inline(never)]
    #[rustfmt::skip]
    fn issue_uneven(&self, comm: ffi::MPI_Comm, send: Wire, receive: Wire, blocks: bool) -> Result<ffi::MPI_Request> {
        let absent = Layout { packed: Some(Vec::new()), ..Layout::default() };
        let [outgoing, incoming] = [&self.layouts.0, &self.layouts.1].map(|layout| layout.as_deref().unwrap_or(&absent));
        let (s, sn, st, (sc, sd, sts)) = (send.address, self.counts.0, outgoing.datatype(send), outgoing.for_wire(send)?);
        let (r, rn, rt, (rc, rd, rts)) = (receive.address, self.counts.1, incoming.datatype(receive), incoming.for_wire(receive)?);
        let root = self.root;
        match self.movement {
            Movement::Gather => either!(blocks, MPI_Gatherv | MPI_Igatherv(s, sn, st, r, rc, rd, rt, root, comm)),
            Movement::Scatter => either!(blocks, MPI_Scatterv | MPI_Iscatterv(s, sc, sd, st, r, rn, rt, root, comm)),
            Movement::AllGather => either!(blocks, MPI_Allgatherv | MPI_Iallgatherv(s, sn, st, r, rc, rd, rt, comm)),
            Movement::AllToAll if self.own_types => either!(blocks, MPI_Alltoallw | MPI_Ialltoallw(s, sc, sd, sts, r, rc, rd, rts, comm)),
            Movement::AllToAll => either!(blocks, MPI_Alltoallv | MPI_Ialltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
            Movement::NeighborAllGather => either!(blocks, MPI_Neighbor_allgatherv | MPI_Ineighbor_allgatherv(s, sn, st, r, rc, rd, rt, comm)),
            Movement::NeighborAllToAll => either!(blocks, MPI_Neighbor_alltoallv | MPI_Ineighbor_alltoallv(s, sc, sd, st, r, rc, rd, rt, comm)),
            Movement::Barrier | Movement::Bcast => unreachable!("these have no uneven form"),
        }
    }
}
