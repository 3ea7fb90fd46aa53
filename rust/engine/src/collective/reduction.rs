//! Reductions. MPI always sees the data as one run, whatever the datatype's layout.

use super::{Collective, Part, run};
use crate::{
    Rank, Result,
    buffer::{Access, RawBuffer, per_block, pool::Block},
    call::{Argument, Call},
    communicator::Comm,
    datatype::{Datatype, predefined},
    dialect::Dialect,
    frame::{Form, Role},
    handle::{Object, Ref},
    job,
    library::{self, Quirk},
    op::{Op, user::Registration},
    sys::{self, Raw, ffi},
};

/// Which reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Reduce,
    Allreduce,
    ReduceScatter,
    ReduceScatterBlock,
    Scan,
    Exscan,
    /// Combines the sending side into the receiving side, on this rank alone.
    Local,
}

/// An operation made ready for one datatype.
struct Combination {
    op: Raw<ffi::MPI_Op>,
    /// The type that MPI is told, and how many of it an item holds.
    unit: Raw<ffi::MPI_Datatype>,
    units: isize,
    /// The most units that MPI is told: 1 if a unit holds the whole buffer.
    most: i32,
    user: Option<Registration>,
}

impl Combination {
    /// Also returns the datatype by which the buffers are checked and staged.
    #[inline(always)]
    fn predefined(op: Op, datatype: Ref<Datatype>) -> Result<(Self, Ref<Datatype>)> {
        let index = op.operand(&datatype)?;
        let operand = &predefined::all()[index];
        let units =
            if datatype.size() == operand.size() { 1 } else { datatype.size() / operand.size() };
        let (op, unit) = (Raw(op.raw_for(index)?), Raw(operand.raw()?));
        let combination = Self { op, unit, units, most: i32::MAX, user: None };
        if operand.is_contiguous() {
            return Ok((combination, datatype));
        }
        let is_plain = units == 1
            && datatype.extent() == operand.extent()
            && datatype.data() == operand.data();
        ensure!(is_plain, Op, "MINLOC and MAXLOC do not apply to types derived from padded pairs");
        Ok((combination, Ref::permanent(predefined::padded(index))))
    }

    /// `whole` is the count of a reduction in which every rank combines whole buffers.
    ///
    /// Libraries cut long buffers into pieces. mpiJava and MPJ Express never do, and functions
    /// written for them treat a buffer as one value, so there MPI sees it as one unit. Ranks in
    /// other languages would cut it differently.
    fn user<A: Argument>(
        call: &Call<'_, A>,
        op: Op,
        datatype: &Datatype,
        whole: Option<isize>,
    ) -> Result<Self> {
        let whole = whole.filter(|&count| count > 1 && Dialect::is_mpijava() && !job::is_mixed());
        let items = i32::try_from(whole.unwrap_or(1))?;
        let user = Registration::new(call.function()?, datatype.packed_form(), items)?;
        Ok(Self {
            op: Raw(Registration::op(op == Op::Commutative)?),
            unit: Raw(user.datatype()),
            units: isize::from(datatype.size() > 0),
            most: whole.map_or(i32::MAX, |_| 1),
            user: Some(user),
        })
    }

    #[inline(always)]
    fn in_units(&self, items: isize) -> Result<i32> {
        Ok(i32::try_from(items.saturating_mul(self.units))?)
    }

    /// The counts of a reduce-scatter in units, in memory that lasts as long as MPI needs them.
    fn shares(&self, counts: &[i32]) -> Result<Block> {
        let mut shares = Block::new(isize::try_from(size_of_val(counts))?)?;
        for (rank, &count) in counts.iter().enumerate() {
            ensure!(count >= 0, Count, "counts {counts:?} has a negative entry");
            // SAFETY: the block has room for an int for each count.
            unsafe {
                shares
                    .address()
                    .add(size_of::<i32>() * rank)
                    .cast::<[u8; 4]>()
                    .write(self.in_units(count as isize)?.to_ne_bytes())
            };
        }
        Ok(shares)
    }
}

/// Runs or starts a reduction. Its count or counts and its datatype are those of the receiving side.
#[inline(always)]
pub fn reduce<A: Argument>(call: &Call<'_, A>, reduction: Reduction) -> Result<()> {
    use Reduction::{Exscan, Local, Reduce, ReduceScatter, ReduceScatterBlock, Scan};
    let (frame, comm, one_buffer) = (call.frame, Comm::find(call.frame.owner)?, call.is_in_place());
    let op = Op::from_ordinal(frame.order.op);
    ensure!(op != Op::Null, Op, "the operation is null or has been freed");
    if one_buffer || matches!(reduction, Scan | Exscan) {
        comm.ensure_intra()?;
    }
    let part =
        if reduction == Reduce { Part::with_root(&comm, frame.to.rank)? } else { Part::EVERY };
    let source = || {
        if one_buffer {
            call.buffer(Role::Receive, "buf")
        } else {
            call.buffer(Role::Send, "sendbuf")
        }
    };
    let mut receive = call.buffer(Role::Receive, if one_buffer { "buf" } else { "recvbuf" });

    let datatype = receive.given_datatype()?;
    let (combination, datatype) = if op.is_predefined() {
        // Ranks in other languages use the library's own loop, and MPICH's algorithm depends on that.
        if reduction != Local && job::is_mixed() {
            op.ensure_comparable(datatype.scalar(), "beside other programs")?;
        }
        Combination::predefined(op, datatype)?
    } else {
        let scatters = matches!(reduction, ReduceScatter | ReduceScatterBlock);
        (
            Combination::user(call, op, &datatype, (!scatters).then_some(receive.side().count))?,
            datatype,
        )
    };
    let mut shares = Block::default();
    let (given, got) = match reduction {
        ReduceScatter => {
            let counts = per_block(
                "counts",
                receive.name,
                frame.array::<i32>(receive.side().counts),
                comm.size(),
            )?;
            shares = combination.shares(counts)?;
            (
                counts.iter().map(|&count| count as isize).sum(),
                counts[usize::try_from(comm.rank())?] as isize,
            )
        }
        ReduceScatterBlock => {
            (receive.given_count()?.saturating_mul(comm.size() as isize), receive.given_count()?)
        }
        _ => (receive.given_count()?, receive.given_count()?),
    };
    combination.in_units(given)?;

    // Rank 0 of an exclusive scan gets no result, but libraries may use its buffer.
    let discards = reduction == Exscan && comm.rank() == 0;
    let copies = reduction == Reduce && part.root != 0 && library::has(Quirk::CannotReduceInPlace);
    let in_place = one_buffer && part.is_root && !discards && !copies;
    let mut send = source();
    if part.is_leaf && !in_place {
        send.check_as(datatype.clone(), given, Access::Read)?;
    }
    match reduction {
        _ if !part.is_root => {}
        _ if discards => {
            receive = source();
            receive.check_as(datatype, got, Access::Discard)?;
        }
        _ if in_place => receive.check_as(datatype, given, Access::Update)?,
        Local => receive.check_as(datatype, got, Access::Update)?,
        _ => receive.check_as(datatype, got, Access::Write)?,
    }
    send.stage_unless_contiguous();
    receive.stage_unless_contiguous();
    let count = combination.in_units(got)?.min(combination.most);
    let shares = (Raw(shares.address().cast_const().cast()), shares);
    run(
        frame,
        comm,
        (send, receive),
        Reducing { reduction, count, shares, in_place, root: part.root, combination },
    )
}

struct Reducing {
    reduction: Reduction,
    count: i32,
    shares: (Raw<*const i32>, Block),
    in_place: bool,
    root: Rank,
    combination: Combination,
}

impl Collective for Reducing {
    fn overlaps_receives(&self, comm: &Comm, _: isize) -> bool {
        comm.remote_size() > 2
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn issue(&self, comm: ffi::MPI_Comm, send: RawBuffer, receive: RawBuffer, form: Form) -> Result<ffi::MPI_Request> {
        let (s, r) = (if self.in_place { sys::IN_PLACE } else { send.run }, receive.run);
        let (n, unit, op) = (self.count, self.combination.unit.0, self.combination.op.0);
        match self.reduction {
            Reduction::Reduce => either!(form, MPI_Reduce | MPI_Ireduce(s, r, n, unit, op, self.root, comm)),
            Reduction::Allreduce => either!(form, MPI_Allreduce | MPI_Iallreduce(s, r, n, unit, op, comm)),
            Reduction::ReduceScatter => either!(form, MPI_Reduce_scatter | MPI_Ireduce_scatter(s, r, self.shares.0.0, unit, op, comm)),
            Reduction::ReduceScatterBlock => either!(form, MPI_Reduce_scatter_block | MPI_Ireduce_scatter_block(s, r, n, unit, op, comm)),
            Reduction::Scan => either!(form, MPI_Scan | MPI_Iscan(s, r, n, unit, op, comm)),
            Reduction::Exscan => either!(form, MPI_Exscan | MPI_Iexscan(s, r, n, unit, op, comm)),
            Reduction::Local => call!(MPI_Reduce_local(s, r, n, unit, op)).map(|()| sys::REQUEST_NULL),
        }
    }

    /// A user's function that fails spoils the result on other ranks too, so they must hear of it.
    /// Where it failed, the caller has its exception.
    #[inline(always)]
    fn conclude(self, comm: &Comm) -> Result<()> {
        let Some(user) = &self.combination.user else { return Ok(()) };
        if self.reduction == Reduction::Local || job::is_mixed() {
            return Ok(());
        }
        let (own, mut culprit) = (if user.has_failed() { comm.rank() } else { -1 }, -1);
        let (from, into) = ((&raw const own).cast(), (&raw mut culprit).cast());
        call!(MPI_Allreduce(from, into, 1, sys::INT32_T, sys::MAX, comm.raw()))?;
        ensure!(
            own >= 0 || culprit < 0,
            Op,
            "the user operation threw an exception on rank {culprit}"
        );
        Ok(())
    }
}
