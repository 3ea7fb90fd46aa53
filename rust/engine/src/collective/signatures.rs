//! What a rank's checked arguments of a collective mean for the other ranks'.

use super::{Collective, Counts, Part};
use crate::{
    Rank, Result,
    buffer::{Buffer, Memory},
    check::collective::Flow,
    communicator::Comm,
    datatype::{Datatype, Element},
    frame::{Form, Frame},
    numbering::PROC_NULL,
    signature::Signature,
    topology::Topology,
};

/// A checked side, with the count of each block unless its blocks have their own.
pub(super) type Counted<'f, M> = (Buffer<'f, M>, isize);

/// The bytes of a side's block for a rank.
#[inline(always)]
pub(super) fn block_bytes<M: Memory>((buffer, count): Counted<'_, M>, rank: Rank) -> isize {
    let alike = || count.wrapping_mul(buffer.datatype().size());
    buffer.block_bytes(rank.unsigned_abs() as usize).unwrap_or_else(alike)
}

/// The signature of a call without its data. Only a call that has a root has a `part`.
#[inline(always)]
pub(super) fn signature(frame: &Frame, comm: &Comm, part: Option<Part>) -> Signature {
    let member = comm.history.member;
    let root = match part {
        None => Signature::NO_ROOT,
        Some(part) if part.is_root => member.place,
        Some(part) if part.is_leaf => member.place_of(part.root),
        Some(_) => Signature::IDLE,
    };
    Signature {
        alias: frame.routine().alias(frame.to.tag),
        is_nonblocking: frame.form() == Form::Nonblocking,
        root,
        ..Signature::of(frame.routine())
    }
}

/// A collective that moves data without combining them.
#[derive(Clone, Copy)]
pub(super) struct Movement<'f, M> {
    pub collective: Collective,
    pub counts: Counts,
    pub part: Part,
    pub keeps_own_block: bool,
    pub sent: Counted<'f, M>,
    pub got: Counted<'f, M>,
}

impl<M: Memory> Movement<'_, M> {
    /// Its signature, and the bytes that this rank names as a receiver in a call with a root, less
    /// those that it sends.
    #[inline(always)]
    pub fn signature(self, frame: &Frame, comm: &Comm) -> (Signature, isize) {
        use Collective::{Allgather, Alltoall, Bcast, Gather, Scatter};
        let Self { collective, counts, part, sent, got, .. } = self;
        let has_root = matches!(collective, Bcast | Gather | Scatter);
        let bare = signature(frame, comm, has_root.then_some(part));
        let side = match collective {
            Bcast | Scatter if part.is_root => sent,
            Gather if !part.is_root => sent,
            Bcast | Scatter | Gather => got,
            Allgather | Alltoall if !comm.is_inter() && counts != Counts::Typed => got,
            _ => return (bare, 0),
        };
        // Without a root the hub is rank 0, and what counts is the data that go there.
        let (typed, exchanged) = match !has_root && comm.rank() > 0 {
            true if self.keeps_own_block => (got.0, block_bytes(got, comm.rank())),
            true => (sent.0, block_bytes(sent, 0)),
            false => (side.0, side.0.bytes()),
        };
        let with_others = match collective {
            _ if !has_root => 0,
            Bcast if part.is_root => {
                side.0.bytes() * (comm.remote_size() - i32::from(part.is_leaf)) as isize
            }
            _ if part.is_root && part.is_leaf => side.0.bytes() - block_bytes(side, comm.rank()),
            _ => side.0.bytes(),
        };
        let bytes = if counts == Counts::Alike { block_bytes(side, 0) } else { with_others } as i64;
        let element = if exchanged == 0 { Element::Unknown } else { typed.datatype().element() };
        let receives = (collective == Gather) == part.is_root;
        (Signature { element, bytes, ..bare }, if receives { with_others } else { -with_others })
    }

    /// The bytes that this rank gives, unless it only receives.
    pub fn given(self, comm: &Comm) -> Option<isize> {
        use Collective::{Allgather, Barrier, Bcast, Gather, Scatter};
        match self.collective {
            Barrier => None,
            Bcast | Scatter if !self.part.is_root => None,
            Gather if !self.part.is_leaf => None,
            Gather | Allgather if self.keeps_own_block => Some(block_bytes(self.got, comm.rank())),
            _ => Some(self.sent.0.bytes()),
        }
    }

    #[cold]
    pub fn flows(self, comm: &Comm) -> Result<Vec<Flow>> {
        use Collective::{
            Allgather, Barrier, Bcast, Gather, NeighborAllgather, NeighborAlltoall, Scatter,
        };
        let Self { collective, part, keeps_own_block, sent, got, .. } = self;
        let (all, root): (Vec<_>, _) = ((0..comm.remote_size()).collect(), vec![part.root]);
        let when = |is_due: bool, ranks: Vec<Rank>| if is_due { ranks } else { Vec::new() };
        let [sources, destinations] = match collective {
            Barrier => return Ok(Vec::new()),
            Bcast | Scatter => [when(part.is_leaf, root), when(part.is_root, all)],
            Gather => [when(part.is_root, all), when(part.is_leaf, root)],
            NeighborAllgather | NeighborAlltoall => neighbors(comm)?,
            _ => [all.clone(), all],
        };
        let skips_self = keeps_own_block || collective == Bcast;
        let counts =
            |&(_, peer): &(Rank, Rank)| peer != PROC_NULL && !(skips_self && comm.is_own(peer));
        let flow = |side: Counted<'_, M>, block: Rank, peer: Rank, is_sent: bool| {
            let element = side.0.block_datatype(block.unsigned_abs() as usize).element();
            Flow { peer, is_sent, element, bytes: block_bytes(side, block) }
        };
        let outgoing = (0..).zip(destinations).filter(counts).map(|(block, peer)| {
            match keeps_own_block && collective == Allgather {
                true => flow(got, comm.rank(), peer, true),
                false => flow(sent, block, peer, true),
            }
        });
        let incoming =
            (0..).zip(sources).filter(counts).map(|(block, peer)| flow(got, block, peer, false));
        Ok(outgoing.chain(incoming).collect())
    }
}

/// The ranks from which a neighbourhood collective receives, and those to which it sends.
fn neighbors(comm: &Comm) -> Result<[Vec<Rank>; 2]> {
    let both = match comm.topology()? {
        Topology::Cartesian => {
            let pairs = (0..comm.degrees()?.0 / 2).map(|direction| comm.cart_shift(direction, 1));
            pairs.collect::<Result<Vec<_>>>()?.concat()
        }
        Topology::Graph => comm.graph_neighbors(comm.rank())?,
        _ => {
            let mut lists = comm.dist_graph_neighbors()?.into_iter();
            return Ok([(); 2].map(|()| lists.next().unwrap_or_default()));
        }
    };
    Ok([both.clone(), both])
}

/// Flows that balance only if all ranks of a reduce-scatter give the same counts.
#[cold]
pub(super) fn equal_counts(comm: &Comm, counts: &[isize], datatype: &Datatype) -> Vec<Flow> {
    // Each rank's share comes from all, in the size that each names for it.
    let flow = |peer: Rank, owner: Rank, is_sent: bool| {
        let bytes = counts[owner.unsigned_abs() as usize] * datatype.size();
        Flow { peer, is_sent, element: datatype.element(), bytes }
    };
    let peers = (0..comm.size()).filter(|_| !comm.is_inter());
    peers.flat_map(|peer| [flow(peer, peer, true), flow(peer, comm.rank(), false)]).collect()
}
