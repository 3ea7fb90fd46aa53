//! Reductions. MPI always sees the data as one run, whatever the datatype's layout.

use super::{
    Checked, Part,
    agreement::{self, Agreeing, Items},
    combination::Combination,
    enter,
    lengths::{self, Way},
    pieces::Pieces,
    reducing::{Reducing, Reduction},
    run, signatures,
};
use crate::{
    Result,
    buffer::{Access, RawBuffer, per_block},
    call::{Call, Lent},
    communicator::Comm,
    datatype::Element,
    facts::{self, Fact},
    frame::{Form, Role},
    large::{Count, MOST, Numbers, Width},
    library::{self, Quirk},
    op::Op,
    signature::Signature,
};

/// Runs or starts a reduction. Its count or counts and its datatype are those of the receiving side.
#[inline(always)]
pub fn reduce<A: Lent>(call: &Call<'_, A>, reduction: Reduction) -> Result<()> {
    reduce_as::<A, false>(call, reduction)
}

/// A reduction of 2 GiB or more starts anew here, so that all others compile to the shortest way.
#[cold]
#[inline(never)]
fn reduce_large<A: Lent>(call: &Call<'_, A>, reduction: Reduction) -> Result<()> {
    reduce_as::<A, true>(call, reduction)
}

#[inline(always)]
fn reduce_as<A: Lent, const IS_LARGE: bool>(
    call: &Call<'_, A>,
    reduction: Reduction,
) -> Result<()> {
    use Reduction::{Exscan, Local, Reduce, ReduceScatter, ReduceScatterBlock, Scan};
    let (frame, one_buffer) = (call.frame, call.is_in_place());
    let (comm, op): (&Comm, _) = (frame.find(frame.owner)?, Op::from_ordinal(frame.order.op));
    ensure!(op != Op::Null, Op, "the operation is null or has been freed");
    if one_buffer || matches!(reduction, Scan | Exscan) {
        comm.ensure_intra()?;
    }
    let part =
        if reduction == Reduce { Part::with_root(comm, frame.to.rank)? } else { Part::EVERY };
    let result = call.argument(Role::Receive, if one_buffer { "buf" } else { "recvbuf" });
    let source = if one_buffer { result } else { call.argument(Role::Send, "sendbuf") };

    let datatype = result.datatype()?;
    let is_ours = reduction == Local || comm.is_ours();
    let combination = if op.is_predefined() {
        // Ranks in other languages use the library's own loop, and MPICH's algorithm depends on that.
        if !is_ours {
            op.ensure_comparable(datatype.scalar(), "beside other programs")?;
        }
        Combination::predefined(op, datatype, is_ours)?
    } else {
        let scatters = matches!(reduction, ReduceScatter | ReduceScatterBlock);
        Combination::user(call, op, datatype, (is_ours && !scatters).then_some(result.side.count))?
    };
    let rank = usize::try_from(comm.rank())?;
    let (given, got, first, counts) = match reduction {
        ReduceScatter => {
            let counts = frame.array::<isize>(result.side.counts);
            let counts = per_block("counts", result.name, counts, comm.size())?;
            let is_negative = counts.iter().any(|&count| count < 0);
            ensure!(!is_negative, Count, "counts {counts:?} has a negative entry");
            let sum = |counts: &[isize]| counts.iter().copied().fold(0, isize::saturating_add);
            (sum(counts), counts[rank], sum(&counts[..rank]), counts)
        }
        ReduceScatterBlock => {
            let (count, ranks) = (result.count()?, comm.size() as isize);
            (
                count.saturating_mul(ranks),
                count,
                count.saturating_mul(comm.rank() as isize),
                &[][..],
            )
        }
        _ => (result.count()?, result.count()?, 0, &[][..]),
    };

    // Rank 0 of an exclusive scan gets no result, but libraries may use its buffer.
    let discards = reduction == Exscan && comm.rank() == 0;
    let size = given.saturating_mul(datatype.size());
    if !IS_LARGE && size > MOST {
        return reduce_large(call, reduction);
    }
    let bytes = size as i64;
    let copies = match reduction {
        // One piece's result could overwrite another's operand.
        ReduceScatter | ReduceScatterBlock if IS_LARGE => true,
        ReduceScatter => library::has(Quirk::CannotReduceScatterInPlace),
        _ => reduction == Reduce && part.root != 0 && library::has(Quirk::CannotReduceInPlace),
    };
    let in_place = one_buffer && part.is_root && !discards && !copies;
    let signature = match signatures::signature(frame, comm, (reduction == Reduce).then_some(part))
    {
        idle if idle.root == Signature::IDLE => idle,
        bare => {
            let element = if bytes == 0 { Element::Unknown } else { datatype.element() };
            Signature { op: op as u8, element, bytes, ..bare }
        }
    };
    let flows = move || match reduction {
        ReduceScatter => Ok(signatures::equal_counts(comm, counts, datatype)),
        _ => Ok(Vec::new()),
    };
    let datatype = combination.datatype;
    let mut send = match part.is_leaf && !in_place {
        true => source.check_as(datatype, given, None, Access::Read)?,
        false => source.unused(),
    };
    let (target, items, access) = match reduction {
        _ if discards => (source, got, Access::Discard),
        _ if in_place => (result, given, Access::Update),
        Local => (result, got, Access::Update),
        _ => (result, got, Access::Write),
    };
    let mut receive = if part.is_root {
        target.check_as(datatype, items, None, access)?
    } else {
        result.unused()
    };
    send.show_as_run();
    receive.show_as_run();
    let shares = match reduction {
        ReduceScatter => {
            &*frame.held().array(counts.len(), |rank| Ok(combination.in_units(counts[rank])))?
        }
        ReduceScatterBlock if IS_LARGE => {
            frame.held().array(usize::try_from(comm.size())?, |_| Ok(combination.in_units(got)))?
        }
        _ => &[],
    };
    let (mut width, mut pieces) = (Width::Int, None);
    if IS_LARGE {
        let whole = Pieces { held: frame.held(), all: combination.in_units(given), shares, rank };
        (width, pieces) = whole.choose((comm, frame.form()), (reduction, op, size), combination)?;
    }
    if frame.form() == Form::Persistent {
        return Ok(());
    }
    let Combination { op, unit, user, .. } = combination;
    let (count, shares) =
        (Count(combination.in_units(got)), Numbers::new(frame.held(), width, shares)?);
    let reducing = Reducing { reduction, width, count, shares, in_place, part, op, unit, pieces };
    let (_entered, pending) = match reduction {
        Local => (None, None),
        _ => {
            facts::note(|| part.is_leaf.then(|| Fact::Gave(given * datatype.size())));
            enter(comm, (signature, 0), flows).map(|(entered, pending)| (Some(entered), pending))?
        }
    };
    if reduction == Reduce && lengths::are_due(frame, comm) {
        let own = move |_| size;
        if let Some(excess) = lengths::compare(comm, (part, Way::ToRoot), own, own)? {
            return excess.refuse(frame.held(), 2, move |zeros, bytes| {
                let count = Count(combination.in_units(bytes / datatype.size().max(1)));
                let result = RawBuffer { run: zeros.run.wrapping_byte_offset(bytes), ..zeros };
                let whole = Reducing { count, in_place: false, pieces: None, ..reducing };
                whole.issue(comm.raw(), zeros, result, Form::Blocking)
            });
        }
    }
    match user.filter(|_| is_ours && reduction != Local) {
        Some(user) => {
            let items = Items { user, datatype, all: given, own: got, first };
            agreement::run(frame, comm, (send, receive), (Agreeing { reducing, items }, pending))
        }
        None => run(frame, comm, (send, receive), (reducing, pending)),
    }
}
