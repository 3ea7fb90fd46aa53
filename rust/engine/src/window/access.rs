//! One-sided operations, each checked against its target's memory before it is issued.

use std::{borrow::Cow, ops::ControlFlow, ptr, sync::Arc};

use super::{Backing, Window, local};
use crate::{
    Rank, Result,
    buffer::{Access, Argument, Form, Memory},
    collective::Op,
    datatype::{Datatype, Primitive, Unit, predefined},
    handle::{self, Handle, Ref},
    numbering::PROC_NULL,
    quirks,
    request::Request,
    sys::{self, ffi, lock},
};

/// Which operation. The order is that of `mpi4j.Window.Action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Action {
    Put,
    Get,
    Accumulate,
    GetAccumulate,
}

/// The items in a rank's memory that an operation reaches.
pub struct Target {
    /// The rank.
    pub rank: Rank,
    /// Where they start, in that rank's units.
    pub displacement: i64,
    /// Their number.
    pub count: i32,
    /// Their datatype.
    pub datatype: Ref<Datatype>,
}

/// Checked items at a fixed address. That of a target means something only at this rank.
#[derive(Clone)]
pub(super) struct Side {
    pub address: *mut u8,
    pub count: i32,
    pub datatype: Ref<Datatype>,
}

impl Side {
    pub fn new(address: *mut u8, count: i32, datatype: &Arc<Datatype>) -> Self {
        Self { address, count, datatype: Cow::Owned(datatype.clone()) }
    }

    fn of<M: Memory>(argument: &Argument<'_, M>, access: Access) -> Result<Self> {
        let moves =
            matches!(argument.memory.storage().form, Form::Array | Form::Heap | Form::Hidden);
        ensure!(
            !moves || argument.count == 0,
            Buffer,
            "{} must be a direct buffer, since MPI uses it until the epoch ends",
            argument.name
        );
        let buffer = argument.check(access)?;
        let (count, datatype) = (buffer.count()?, buffer.datatype().clone());
        ensure_readable_type(&datatype)?;
        Ok(Self { address: buffer.loan()?.0.address.cast(), count, datatype })
    }

    pub fn bytes(&self) -> isize {
        (self.count as isize).saturating_mul(self.datatype.size())
    }

    /// Makes this take exactly the data of another side. Libraries differ on room to spare.
    fn receive(&mut self, name: &str, from: &Self) -> Result<()> {
        let (bytes, room, size) = (from.bytes(), self.bytes(), self.datatype.size().max(1));
        ensure!(bytes <= room, Truncate, "{bytes} bytes do not fit the {room} of {name}");
        ensure!(bytes % size == 0, Type, "{bytes} bytes are not whole items of {name}'s datatype");
        self.count = i32::try_from(bytes / size)?;
        Ok(())
    }

    /// The even or the odd elements, as one item.
    fn alternate(&self, element: Primitive, parity: usize) -> Result<Self> {
        let mut starts = Vec::new();
        let _ = self.datatype.runs(0, self.count as isize, &mut |at, length| {
            starts.extend((at..at + length).step_by(element.size().unsigned_abs()));
            ControlFlow::Continue(())
        });
        let starts = starts.into_iter().skip(parity).step_by(2).map(i32::try_from);
        let starts = starts.collect::<std::result::Result<Vec<_>, _>>()?;
        let (ones, old) = (vec![1; starts.len()], predefined::of(element));
        Ok(Self::new(
            self.address,
            1,
            &Datatype::indexed(&ones, &starts, Unit::Absolute, old)?.into(),
        ))
    }
}

/// Part of an accumulation, and its distance in bytes from the target's displacement.
type Piece = ([Side; 3], isize);

fn cut_each(sides: &[Side; 3], cut: impl Fn(&Side) -> Result<Side>) -> Result<[Side; 3]> {
    let part = |side: &Side| if side.count == 0 { Ok(side.clone()) } else { cut(side) };
    Ok([part(&sides[0])?, part(&sides[1])?, part(&sides[2])?])
}

/// Other calls stage a type that the library would misread, which a window cannot.
fn ensure_readable_type(datatype: &Datatype) -> Result<()> {
    ensure!(
        !quirks::misreads(datatype),
        Type,
        "this MPI library cannot use a type of negative extent in a window"
    );
    Ok(())
}

fn is_predefined(datatype: &Arc<Datatype>) -> bool {
    datatype.atom().is_some_and(|atom| Arc::ptr_eq(datatype, &predefined::all()[atom]))
}

/// Accumulation works on one predefined type, of which all sides must consist.
fn ensure_accumulable(action: Action, op: Op, sides: &[Side; 3]) -> Result<()> {
    let datatype = &sides[2].datatype;
    let alike = |side: &Side| side.count == 0 || side.datatype.atom() == datatype.atom();
    ensure!(
        datatype.atom().is_some() && sides.iter().all(alike),
        Type,
        "the datatypes of an accumulation must all consist of the same predefined type"
    );
    match op {
        Op::NoOp => ensure!(action == Action::GetAccumulate, Op, "NO_OP needs a result to fetch"),
        Op::Replace => {}
        _ => _ = op.operand(datatype)?,
    }
    Ok(())
}

impl Window {
    /// Checks the epoch and the bounds. The result is `None` if there is nothing to do.
    fn reach(&self, target: &Target, count: i32) -> Result<Option<Side>> {
        let Target { rank, displacement, ref datatype, .. } = *target;
        if rank == PROC_NULL {
            return Ok(None);
        }
        let segment = self.segments[self.member(rank)?];
        ensure_readable_type(datatype)?;
        lock(&self.epochs).ensure_access(rank)?;
        ensure!(displacement >= 0, Disp, "the target displacement is negative: {displacement}");
        if count == 0 || datatype.size() == 0 {
            return Ok(None);
        }
        let at = i128::from(displacement) * i128::from(segment.map_or(1, |segment| segment.unit));
        let reach = datatype.span(count as isize);
        let span = at + reach.start..at + reach.end;
        if let Backing::Dynamic(directory) = &self.backing {
            directory.ensure_attached(rank, rank == self.rank, &span)?;
        } else if let Some(bytes) = segment.map(|segment| segment.bytes) {
            ensure!(
                span.start >= 0 && span.end <= bytes.into(),
                RmaRange,
                "{count} items at displacement {displacement} need bytes {} to {}, but rank {rank} \
                 exposes {bytes}",
                span.start,
                span.end
            );
        }
        let address = (self.base as *mut u8).wrapping_offset(at.try_into()?);
        Ok(Some(Side { address, count, datatype: datatype.clone() }))
    }

    /// A checked target's rank, and its displacement as the library counts it.
    fn place(&self, target: &Target) -> Result<(Rank, isize)> {
        let at = match self.margins.get(self.member(target.rank)?) {
            Some(margin) => margin + target.displacement * self.segment(target.rank)?.unit,
            None => target.displacement,
        };
        Ok((target.rank, at.try_into()?))
    }

    /// Cuts an accumulation that the library would get wrong into pieces that it gets right.
    fn split(&self, op: Op, sides: &[Side; 3]) -> Result<Option<Vec<Piece>>> {
        let Side { count, datatype, .. } = &sides[2];
        quirks::ensure_comparable(op, datatype.scalar(), "in a window")?;
        let narrow = datatype.scalar().filter(|scalar| op == Op::Sum && scalar.size() <= 2);
        if let Some(element) = narrow.filter(|_| quirks::saturates_narrow_run(sides[2].bytes())) {
            let half = |parity| Ok((cut_each(sides, |side| side.alternate(element, parity))?, 0));
            return (0..2).map(half).collect::<Result<_>>().map(Some);
        }
        let atom = datatype.atom().map(|atom| &predefined::all()[atom]);
        let Some(pair) = atom.filter(|atom| !atom.is_contiguous() && quirks::ignores_padding())
        else {
            return Ok(None);
        };
        ensure!(
            pair.data().end == pair.size()
                && sides.iter().all(|side| is_predefined(&side.datatype))
                && (*count == 1 || !self.margins.is_empty()),
            UnsupportedOperation,
            "Open MPI accumulates padded pairs wrongly: use LONG_INT or DOUBLE_INT itself, and \
             beside other programs one pair at a time"
        );
        let single = |item: isize| {
            let skip = item * pair.extent();
            Ok((
                cut_each(sides, |side| Ok(Side::new(side.address.wrapping_offset(skip), 1, pair)))?,
                skip,
            ))
        };
        (0..*count as isize).map(single).collect::<Result<_>>().map(Some)
    }

    /// Starts an operation, and returns the handle of its request if one is wanted and it has not
    /// finished. The caller keeps the buffers alive until the epoch ends or the target is flushed.
    pub fn access<M: Memory>(
        self: &Arc<Self>,
        (action, op): (Action, Op),
        (origin, result): (&Argument<'_, M>, &Argument<'_, M>),
        target: &Target,
        wants_request: bool,
    ) -> Result<Handle> {
        ensure!(target.count >= 0, Count, "the target count is negative: {}", target.count);
        target.datatype.ensure_committed()?;
        let mut there = Side {
            address: ptr::null_mut(),
            count: target.count,
            datatype: target.datatype.clone(),
        };
        let nothing = Side { count: 0, ..there.clone() };
        let mut origin = match (action, op) {
            (Action::Get, _) => Side::of(origin, Access::Write)?,
            (Action::GetAccumulate, Op::NoOp) => nothing.clone(),
            _ => Side::of(origin, Access::Read)?,
        };
        match (action, op) {
            (Action::Get, _) => origin.receive("origin", &there)?,
            (Action::GetAccumulate, Op::NoOp) => {}
            _ => there.receive("the target", &origin)?,
        }
        let mut fetched = nothing;
        if action == Action::GetAccumulate {
            fetched = Side::of(result, Access::Write)?;
            fetched.receive("result", &there)?;
        }
        let Some(there) = self.reach(target, there.count)? else { return Ok(handle::NULL) };
        ensure!(origin.address != fetched.address, Buffer, "origin and result are the same memory");
        let sides = [origin, fetched, there];
        let accumulates = matches!(action, Action::Accumulate | Action::GetAccumulate);
        if accumulates {
            ensure_accumulable(action, op, &sides)?;
        }

        let Some(raw) = self.raw else {
            return local::perform(action, op, &sides).map(|()| handle::NULL);
        };
        let (rank, at) = self.place(target)?;
        if let Some(parts) = if accumulates { self.split(op, &sides)? } else { None } {
            for (part, skip) in &parts {
                issue(raw.0, (action, op), part, (rank, at + skip), false)?;
            }
            let done = if wants_request { self.flush(target.rank, true) } else { Ok(()) };
            return done.map(|()| handle::NULL);
        }
        let request = issue(raw.0, (action, op), &sides, (rank, at), wants_request)?;
        let keep = || (self.clone(), sides.map(|side| side.datatype));
        Ok(request.map_or(handle::NULL, |request| Request::other(request, keep()).register()))
    }

    /// `MPI_Compare_and_swap`. The caller keeps the buffers alive as for [`Self::access`].
    pub fn compare_and_swap<M: Memory>(
        &self,
        [origin, compare, result]: [&Argument<'_, M>; 3],
        target: &Target,
    ) -> Result<()> {
        let datatype = &target.datatype;
        let is_integer = datatype.atom().is_some_and(|atom| atom <= Primitive::Long as usize);
        ensure!(
            is_predefined(datatype) && is_integer,
            Type,
            "only integers and booleans are swapped"
        );
        let (origin, compare) = (Side::of(origin, Access::Read)?, Side::of(compare, Access::Read)?);
        let result = Side::of(result, Access::Write)?;
        let Some(there) = self.reach(target, 1)? else { return Ok(()) };
        let [new, old, before] = [&origin, &compare, &result].map(|side| side.address.cast());
        let sides = [origin, compare, result, there];
        let Some(raw) = self.raw else {
            local::swap(&sides);
            return Ok(());
        };
        let in_rdma = !matches!(self.backing, Backing::Shared { .. });
        if in_rdma && datatype.size() == 8 && quirks::crashes_swapping_longs() {
            if target.rank == self.rank {
                return local::swap_long(&sides);
            }
            ensure!(
                !matches!(self.backing, Backing::Library),
                UnsupportedOperation,
                "this Open MPI crashes swapping longs in a private window that other programs \
                 share: swap ints, or use a shared window or one over a buffer"
            );
        }
        let (at, datatype) = (sys::aint(self.place(target)?.1), datatype.raw()?);
        call!(MPI_Compare_and_swap(new, old, before, datatype, target.rank, at, raw.0))
    }
}

#[rustfmt::skip]
fn issue(
    window: ffi::MPI_Win,
    (action, op): (Action, Op),
    sides @ [origin, result, there]: &[Side; 3],
    (rank, at): (Rank, isize),
    wants_request: bool,
) -> Result<Option<ffi::MPI_Request>> {
    macro_rules! either {
        ($plain:ident | $request:ident($($argument:expr),*)) => {
            if wants_request {
                query!($request($($argument),*, window)).map(Some)
            } else {
                call!($plain($($argument),*, window)).map(|()| None)
            }
        };
    }
    let (o, on, ot) = (origin.address.cast(), origin.count, origin.datatype.raw()?);
    let (r, rn, rt) = (result.address.cast(), result.count, result.datatype.raw()?);
    let at = sys::aint(at);
    let (tn, tt, op) = (there.count, there.datatype.raw()?, op.raw());
    let is_single = || tn == 1 && sides.iter().all(|side| is_predefined(&side.datatype));
    match action {
        Action::Put => either!(MPI_Put | MPI_Rput(o, on, ot, rank, at, tn, tt)),
        Action::Get => either!(MPI_Get | MPI_Rget(origin.address.cast(), on, ot, rank, at, tn, tt)),
        Action::Accumulate => either!(MPI_Accumulate | MPI_Raccumulate(o, on, ot, rank, at, tn, tt, op)),
        Action::GetAccumulate if !wants_request && is_single() => call!(MPI_Fetch_and_op(o, r, tt, rank, at, op, window)).map(|()| None),
        Action::GetAccumulate => either!(MPI_Get_accumulate | MPI_Rget_accumulate(o, on, ot, r, rn, rt, rank, at, tn, tt, op)),
    }
}
