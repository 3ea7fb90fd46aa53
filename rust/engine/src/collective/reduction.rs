//! Reductions. MPI always sees the data as one run, whatever the datatype's layout.

use std::ptr;

use super::{
    Part,
    agreement::{self, Agreeing, Items},
    enter,
    reducing::{Reducing, Reduction},
    run, signatures,
};
use crate::{
    Result,
    buffer::{Access, per_block},
    call::{Call, Lent},
    communicator::Comm,
    datatype::{Datatype, Element, predefined},
    dialect::Dialect,
    frame::Role,
    library::{self, Quirk},
    op::{Op, user::Registration},
    signature::Signature,
    sys::ffi,
};

/// An operation made ready for one datatype.
#[derive(Clone, Copy)]
struct Combination<'f> {
    op: ffi::MPI_Op,
    /// The datatype by which the buffers are checked and staged.
    datatype: &'f Datatype,
    /// The type that MPI is told, and how many of it an item holds.
    unit: ffi::MPI_Datatype,
    units: isize,
    /// The most units that MPI is told: 1 if a unit holds the whole buffer.
    most: i32,
    user: Option<&'f Registration>,
}

impl<'f> Combination<'f> {
    #[inline(always)]
    fn predefined(op: Op, mut datatype: &'f Datatype, is_ours: bool) -> Result<Self> {
        let index = op.operand(datatype)?;
        let mut operand = &predefined::all()[index];
        let kernel = op.kernel(index, is_ours)?;
        let units =
            if datatype.size() == operand.size() { 1 } else { datatype.size() / operand.size() };
        if !operand.is_contiguous() {
            let is_plain = units == 1
                && datatype.extent() == operand.extent()
                && datatype.data() == operand.data();
            ensure!(
                is_plain,
                Op,
                "MINLOC and MAXLOC do not apply to types derived from padded pairs"
            );
            datatype = predefined::padded(index);
            if kernel.is_some() {
                // It moves whole items, so the library's own copies need room for the last padding.
                operand = predefined::padded(index);
            }
        }
        Ok(Self {
            op: kernel.unwrap_or_else(|| op.raw()),
            datatype,
            unit: operand.raw()?,
            units,
            most: i32::MAX,
            user: None,
        })
    }

    /// `whole` is the count of a reduction in which only our own ranks combine whole buffers.
    ///
    /// Libraries cut long buffers into pieces. mpiJava and MPJ Express never do, and functions
    /// written for them treat a buffer as one value, so there MPI sees it as one unit. Ranks in
    /// other languages would cut it differently.
    #[inline(never)]
    fn user<A: Lent>(
        call: &Call<'f, A>,
        op: Op,
        datatype: &'f Datatype,
        whole: Option<isize>,
    ) -> Result<Self> {
        let whole = whole.filter(|&count| count > 1 && Dialect::is_mpijava());
        let items = i32::try_from(whole.unwrap_or(1))?;
        let user = Registration::new(call.function()?, datatype.packed_form(), items)?;
        Ok(Self {
            op: Registration::op(op == Op::Commutative)?,
            datatype,
            unit: user.datatype(),
            units: isize::from(datatype.size() > 0),
            most: whole.map_or(i32::MAX, |_| 1),
            user: Some(call.frame.held().keep(user)),
        })
    }

    #[inline(always)]
    fn in_units(self, items: isize) -> Result<i32> {
        Ok(i32::try_from(items.saturating_mul(self.units))?)
    }
}

/// Runs or starts a reduction. Its count or counts and its datatype are those of the receiving side.
#[inline(always)]
pub fn reduce<A: Lent>(call: &Call<'_, A>, reduction: Reduction) -> Result<()> {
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
    let (given, got, shares) = match reduction {
        ReduceScatter => {
            let counts = frame.array::<i32>(result.side.counts);
            let counts = per_block("counts", result.name, counts, comm.size())?;
            let shares = frame.held().array(counts.len(), |rank| {
                ensure!(counts[rank] >= 0, Count, "counts {counts:?} has a negative entry");
                combination.in_units(counts[rank] as isize)
            })?;
            let given = counts.iter().map(|&count| count as isize).sum();
            (given, counts[usize::try_from(comm.rank())?] as isize, shares.as_ptr())
        }
        ReduceScatterBlock => {
            (result.count()?.saturating_mul(comm.size() as isize), result.count()?, ptr::null())
        }
        _ => (result.count()?, result.count()?, ptr::null()),
    };
    combination.in_units(given)?;

    // Rank 0 of an exclusive scan gets no result, but libraries may use its buffer.
    let discards = reduction == Exscan && comm.rank() == 0;
    let copies = reduction == Reduce && part.root != 0 && library::has(Quirk::CannotReduceInPlace);
    let in_place = one_buffer && part.is_root && !discards && !copies;
    let bytes = given.saturating_mul(datatype.size()) as i64;
    let signature = match signatures::signature(frame, comm, (reduction == Reduce).then_some(part))
    {
        idle if idle.root == Signature::IDLE => idle,
        bare => {
            let element = if bytes == 0 { Element::Unknown } else { datatype.element() };
            Signature { op: op as u8, element, bytes, ..bare }
        }
    };
    let flows = move || match (reduction == ReduceScatter)
        .then(|| frame.array::<i32>(result.side.counts))
    {
        Some(Some(counts)) => Ok(signatures::equal_counts(comm, counts, datatype)),
        _ => Ok(Vec::new()),
    };
    let Combination { op, datatype, unit, most, user, .. } = combination;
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
    let count = combination.in_units(got)?.min(most);
    let reducing = Reducing { reduction, count, shares, in_place, part, op, unit };
    let (_entered, pending) = match reduction {
        Local => (None, None),
        _ => {
            enter(comm, (signature, 0), flows).map(|(entered, pending)| (Some(entered), pending))?
        }
    };
    match user.filter(|_| is_ours && reduction != Local) {
        Some(user) => {
            let items = Items { user, datatype, all: given, own: got };
            agreement::run(frame, comm, (send, receive), (Agreeing { reducing, items }, pending))
        }
        None => run(frame, comm, (send, receive), (reducing, pending)),
    }
}
