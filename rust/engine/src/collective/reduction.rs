//! Reductions. MPI always sees packed data, whatever the datatype's layout.

use std::{borrow::Cow, sync::Arc};

use super::{
    Call, Plan, either, kernels,
    movement::per_block,
    user::{Function, Registration},
};
use crate::{
    Rank, Result,
    buffer::{Access, Argument, Memory, Wire},
    communicator::Comm,
    datatype::{
        Datatype, Primitive,
        predefined::{self, COMPLEX, PAIRS, TWINS},
    },
    dialect::Dialect,
    environment,
    handle::{Handle, Ref},
    quirks,
    sys::{self, Raw, ffi},
};

/// Which reduction. The order is that of `mpi4j.Reduction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Reduction {
    Reduce,
    AllReduce,
    ReduceScatter,
    ReduceScatterBlock,
    Scan,
    ExScan,
    Local,
}

/// A predefined operation. The order is that of `mpi4j.Operator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Op {
    Max,
    Min,
    Sum,
    Prod,
    Land,
    Band,
    Lor,
    Bor,
    Lxor,
    Bxor,
    MinLoc,
    MaxLoc,
    Replace,
    NoOp,
}

/// How a reduction combines items.
pub enum Operator {
    /// Element by element.
    Predefined(Op),
    /// By the caller's function.
    #[allow(missing_docs)]
    User { function: Function, commutes: bool },
}

impl Op {
    #[inline]
    pub(crate) fn raw(self) -> ffi::MPI_Op {
        use sys::{
            BAND, BOR, BXOR, LAND, LOR, LXOR, MAX, MAXLOC, MIN, MINLOC, NO_OP, PROD, REPLACE, SUM,
        };
        *[
            &MAX, &MIN, &SUM, &PROD, &LAND, &BAND, &LOR, &BOR, &LXOR, &BXOR, &MINLOC, &MAXLOC,
            &REPLACE, &NO_OP,
        ][self as usize]
    }

    #[inline]
    fn suits(self, scalar: Primitive) -> bool {
        let is_real = matches!(scalar, Primitive::Float | Primitive::Double);
        let is_truth = scalar == Primitive::Boolean;
        match self {
            Self::Sum | Self::Prod => !is_truth,
            Self::Max | Self::Min => !is_truth || !Dialect::is_mpijava(),
            Self::Band | Self::Bor | Self::Bxor => {
                !is_real && (!is_truth || !Dialect::is_mpijava())
            }
            Self::Land | Self::Lor | Self::Lxor => !is_real,
            Self::MinLoc | Self::MaxLoc | Self::Replace | Self::NoOp => false,
        }
    }

    /// The index of the predefined type on whose items this works, in data of a datatype.
    #[inline]
    pub(crate) fn operand(self, datatype: &Datatype) -> Result<usize> {
        let atom = datatype.atom().filter(|atom| *atom >= TWINS.start);
        let operand = match (self, atom) {
            (Self::MinLoc | Self::MaxLoc, _) => atom.filter(|atom| !COMPLEX.contains(atom)),
            (Self::Sum | Self::Prod, Some(atom)) if COMPLEX.contains(&atom) => Some(atom),
            (_, Some(atom)) if !TWINS.contains(&atom) => None,
            _ if datatype.size() == 0 => Some(Primitive::Byte as usize),
            _ => {
                datatype.scalar().filter(|&scalar| self.suits(scalar)).map(|scalar| scalar as usize)
            }
        };
        match operand {
            Some(operand) => Ok(operand),
            None => Err(self.misfit(datatype)),
        }
    }

    #[cold]
    fn misfit(self, datatype: &Datatype) -> crate::Error {
        let name = format!("{self:?}").to_uppercase();
        let data = match (datatype.atom(), datatype.scalar()) {
            _ if matches!(self, Self::Replace | Self::NoOp) => {
                "a reduction: it is for windows".into()
            }
            (Some(atom), _) if COMPLEX.contains(&atom) => "complex numbers".into(),
            (Some(atom), _) if PAIRS.contains(&atom) => "pairs of a value and an index".into(),
            _ if matches!(self, Self::MinLoc | Self::MaxLoc) => {
                "this datatype: it needs a pair type".into()
            }
            (_, Some(scalar)) => format!("{}s", scalar.name()),
            _ => "packed data or a mix of types".into(),
        };
        crate::Error::new(crate::error::Class::Op, format_args!("{name} does not apply to {data}"))
    }
}

/// An operator made ready for one datatype.
struct Combination {
    op: Raw<ffi::MPI_Op>,
    /// The type that MPI is told, and how many of it an item holds.
    unit: Raw<ffi::MPI_Datatype>,
    units: isize,
    /// The most units that MPI is told: 1 if a unit holds the whole buffer.
    most: i32,
    _registration: Option<Registration>,
}

impl Combination {
    /// Libraries cut long buffers into pieces. mpiJava and MPJ Express never do, and functions
    /// written for them treat a buffer as one value, so there MPI sees it as one unit. Ranks in
    /// other languages would cut it differently.
    fn user(
        function: Function,
        commutes: bool,
        datatype: &Arc<Datatype>,
        whole: Option<i32>,
    ) -> Result<Self> {
        let whole = whole
            .filter(|&count| count > 1 && Dialect::is_mpijava() && !environment::is_mixed_job());
        let registration = match whole {
            Some(count) => Registration::new(
                Arc::new(move |from, into, units| function(from, into, units * count)),
                &Datatype::contiguous(count, datatype)?,
            ),
            None => Registration::new(function, datatype),
        }?;
        Ok(Self {
            op: Raw(Registration::op(commutes)?),
            unit: Raw(registration.datatype()),
            units: isize::from(datatype.size() > 0),
            most: whole.map_or(i32::MAX, |_| 1),
            _registration: Some(registration),
        })
    }
}

impl Operator {
    /// Also returns the datatype by which the buffers are checked and staged. `whole` is the count
    /// of a reduction in which every rank combines whole buffers.
    #[inline]
    fn prepare(
        self,
        datatype: Ref<Datatype>,
        whole: Option<i32>,
    ) -> Result<(Combination, Ref<Datatype>)> {
        let op = match self {
            Self::Predefined(op) => op,
            Self::User { function, commutes } => {
                return Ok((Combination::user(function, commutes, &datatype, whole)?, datatype));
            }
        };
        let index = op.operand(&datatype)?;
        let operand = &predefined::all()[index];
        let units =
            if Arc::ptr_eq(operand, &datatype) { 1 } else { datatype.size() / operand.size() };
        let raw = kernels::instead_of(op, index)?.unwrap_or_else(|| op.raw());
        let combination = Combination {
            op: Raw(raw),
            unit: Raw(operand.raw()?),
            units,
            most: i32::MAX,
            _registration: None,
        };
        if operand.is_contiguous() {
            return Ok((combination, datatype));
        }
        let is_plain = units == 1
            && datatype.extent() == operand.extent()
            && datatype.data() == operand.data();
        ensure!(is_plain, Op, "MINLOC and MAXLOC do not apply to types derived from padded pairs");
        Ok((combination, Cow::Borrowed(predefined::padded(index))))
    }
}

impl Comm {
    /// Runs a reduction, or starts it and returns its request's handle. Count and datatype are
    /// those of `receive`, and `counts` replaces the count of a reduce-scatter.
    #[inline(never)]
    pub fn reduce<'m, M: Memory>(
        self: &Arc<Self>,
        reduction: Reduction,
        (send, receive, counts): (&Argument<'m, M>, &Argument<'m, M>, Option<&[i32]>),
        operator: Operator,
        root: Rank,
        blocks: bool,
    ) -> Result<Handle> {
        use Reduction::{ExScan, Local, Reduce, ReduceScatter, ReduceScatterBlock, Scan};
        if send.is_in_place() || matches!(reduction, Scan | ExScan) {
            self.ensure_intra()?;
        }
        let part = (reduction == Reduce).then(|| self.part(root)).transpose()?;
        let (gets, gives) = part.map_or((true, true), |part| (part.is_root, part.is_leaf));
        let scatters = matches!(reduction, ReduceScatter | ReduceScatterBlock);
        let whole = (!scatters).then_some(receive.count);
        let datatype = receive.datatype()?;
        // Ranks in other languages use the library's own loop, and MPICH's algorithm depends on that.
        if let (&Operator::Predefined(op), true) =
            (&operator, reduction != Local && environment::is_mixed_job())
        {
            quirks::ensure_comparable(op, datatype.scalar(), "beside other programs")?;
        }
        let (combination, datatype) = operator.prepare(datatype, whole)?;
        let in_units = |items: isize| i32::try_from(items.saturating_mul(combination.units));

        let mut shares = Vec::new();
        let (given, got) = match reduction {
            ReduceScatter => {
                let counts = per_block("counts", receive.name, counts, self.size())?;
                ensure!(
                    counts.iter().all(|&count| count >= 0),
                    Count,
                    "counts {counts:?} has a negative entry"
                );
                shares = counts
                    .iter()
                    .map(|&count| in_units(count as isize))
                    .collect::<std::result::Result<_, _>>()?;
                let total = counts.iter().map(|&count| count as isize).sum();
                (total, counts[usize::try_from(self.rank())?] as isize)
            }
            ReduceScatterBlock => (receive.items()? * self.size() as isize, receive.items()?),
            _ => (receive.items()?, receive.items()?),
        };
        in_units(given)?;

        // Rank 0 of an exclusive scan gets no result, but libraries may use its buffer.
        let discards = reduction == ExScan && self.rank() == 0;
        let copies = reduction == Reduce && quirks::cannot_reduce_in_place(root);
        let in_place = send.is_in_place() && gets && !discards && !copies;
        let source = if send.is_in_place() { receive } else { send };
        let mut outgoing = match gives && !in_place {
            true => source.check_as(datatype.clone(), given, Access::Read)?,
            false => send.unused(),
        };
        let mut incoming = match reduction {
            _ if !gets => receive.unused(),
            _ if discards => source.check_as(datatype, got, Access::Discard)?,
            _ if in_place => receive.check_as(datatype, given, Access::Update)?,
            Local => receive.check_as(datatype, got, Access::Update)?,
            _ => receive.check_as(datatype, got, Access::Write)?,
        };
        outgoing.stage_unless_packed();
        incoming.stage_unless_packed();
        let root = part.map_or(0, |part| part.root);
        let count = in_units(got)?.min(combination.most);
        let call = Reducing { reduction, count, shares, in_place, root, combination };
        Plan { send: outgoing, receive: incoming, call }.run(self, blocks)
    }
}

pub(super) struct Reducing {
    reduction: Reduction,
    count: i32,
    shares: Vec<i32>,
    in_place: bool,
    root: Rank,
    combination: Combination,
}

impl Reducing {
    /// A call on a count of primitives, unless the general way might refuse it.
    #[inline(always)]
    pub fn of_primitives(
        reduction: Reduction,
        (count, primitive): (i32, Primitive),
        op: Op,
        in_place: bool,
        root: Rank,
    ) -> Option<Self> {
        if !op.suits(primitive) || primitive == Primitive::Char && environment::is_mixed_job() {
            return None;
        }
        let own = kernels::instead_of(op, primitive as usize).ok()?;
        let (op, unit) = (Raw(own.unwrap_or_else(|| op.raw())), Raw(predefined::raw(primitive)));
        let combination = Combination { op, unit, units: 1, most: i32::MAX, _registration: None };
        Some(Self { reduction, count, shares: Vec::new(), in_place, root, combination })
    }
}

impl Call for Reducing {
    fn overlaps_receives(&self, comm: &Comm, _: isize) -> bool {
        comm.peers() > 2
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn issue(&mut self, comm: ffi::MPI_Comm, send: Wire, receive: Wire, blocks: bool) -> Result<ffi::MPI_Request> {
        let (s, r) = (send.or_in_place(self.in_place).address, receive.address);
        let (n, unit, op) = (self.count, self.combination.unit.0, self.combination.op.0);
        match self.reduction {
            Reduction::Reduce => either!(blocks, MPI_Reduce | MPI_Ireduce(s, r, n, unit, op, self.root, comm)),
            Reduction::AllReduce => either!(blocks, MPI_Allreduce | MPI_Iallreduce(s, r, n, unit, op, comm)),
            Reduction::ReduceScatter => either!(blocks, MPI_Reduce_scatter | MPI_Ireduce_scatter(s, r, self.shares.as_ptr(), unit, op, comm)),
            Reduction::ReduceScatterBlock => either!(blocks, MPI_Reduce_scatter_block | MPI_Ireduce_scatter_block(s, r, n, unit, op, comm)),
            Reduction::Scan => either!(blocks, MPI_Scan | MPI_Iscan(s, r, n, unit, op, comm)),
            Reduction::ExScan => either!(blocks, MPI_Exscan | MPI_Iexscan(s, r, n, unit, op, comm)),
            Reduction::Local => call!(MPI_Reduce_local(s, r, n, unit, op)).map(|()| sys::REQUEST_NULL),
        }
    }
}
