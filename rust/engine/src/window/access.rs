//! One-sided operations, each checked against its target's memory before it is issued.

use std::{ffi::c_void, ops::ControlFlow, ptr, sync::Arc};

use once_cell::sync::Lazy;

use super::{Backing, Window, local};
use crate::{
    Rank, Result,
    buffer::{Access, Argument, Memory},
    call::{Call, Lent},
    datatype::{Datatype, Primitive, Unit, predefined},
    frame::{Form, Role, StorageKind},
    holdings::Holdings,
    large::{self, Count, Width},
    library::{self, Quirk},
    numbering::PROC_NULL,
    op::Op,
    progress,
    request::{self, Purpose},
    sys::{self, ffi},
};

/// Which operation. A get's origin is the receiving side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Put,
    Get,
    Accumulate,
    GetAccumulate,
}

/// Checked items at a fixed address. That of a target means something only at this rank.
#[derive(Clone, Copy)]
pub(super) struct Items<'d> {
    pub address: *mut u8,
    pub count: isize,
    pub datatype: &'d Datatype,
}

impl<'d> Items<'d> {
    #[inline(always)]
    fn of<M: Memory>(argument: Argument<'d, M>, access: Access) -> Result<Self> {
        use StorageKind::{Array, Heap, Hidden, ReadOnlyHeap};
        let (name, side) = (argument.name, argument.side);
        ensure!(
            side.shape.is_direct()
                || !matches!(side.shape.kind(), Array | Heap | Hidden | ReadOnlyHeap)
                || side.count == 0,
            Buffer,
            "{name} must be a direct buffer or a segment, since MPI uses it until the epoch ends"
        );
        let buffer = argument.check(access)?;
        ensure_readable_type(buffer.datatype())?;
        side.shape.ensure_native_order(name)?;
        let address = buffer.start(argument.role)?.0.address.cast();
        Ok(Self { address, count: buffer.count(), datatype: buffer.datatype() })
    }

    #[inline(always)]
    pub fn bytes(&self) -> isize {
        self.count.saturating_mul(self.datatype.size())
    }

    #[inline(always)]
    fn told(&self, held: &Holdings, width: Width) -> Result<(Count, ffi::MPI_Datatype)> {
        width.items(held, self.count, self.datatype.raw()?).map(|it| (it.count, it.datatype))
    }

    /// Makes this take exactly the data of other items. Libraries differ on room to spare.
    #[inline(always)]
    fn receive(&mut self, name: &str, from: &Self) -> Result<()> {
        let (bytes, room, size) = (from.bytes(), self.bytes(), self.datatype.size().max(1));
        if bytes != room || bytes == 0 {
            ensure!(bytes <= room, Truncate, "{bytes} bytes do not fit the {room} of {name}");
            ensure!(
                bytes % size == 0,
                Type,
                "{bytes} bytes are not whole items of {name}'s datatype"
            );
            self.count = bytes / size;
        }
        Ok(())
    }

    /// A type whose one item is the even or the odd elements of these.
    fn alternate(&self, element: Primitive, parity: usize) -> Result<Datatype> {
        ensure!(
            self.bytes() <= large::MOST,
            Count,
            "this MPI library cannot sum 2 GiB of bytes, chars or shorts in one accumulation"
        );
        let mut starts = Vec::new();
        let _ = self.datatype.runs(0, self.count, &mut |at, length| {
            starts.extend((at..at + length).step_by(element.size().unsigned_abs()));
            ControlFlow::Continue(())
        });
        let starts = starts.into_iter().skip(parity).step_by(2).map(i32::try_from);
        let starts = starts.collect::<std::result::Result<Vec<_>, _>>()?;
        Datatype::indexed(&vec![1; starts.len()], &starts, Unit::Absolute, predefined::of(element))
    }
}

/// Other calls stage a type that the library would misread, which a window cannot.
#[inline(always)]
fn ensure_readable_type(datatype: &Datatype) -> Result<()> {
    ensure!(
        !datatype.is_misread(),
        Type,
        "this MPI library cannot use a type of negative extent in a window"
    );
    Ok(())
}

/// Accumulation works on one predefined type, of which all sides must consist.
#[inline(always)]
fn ensure_accumulable(action: Action, op: Op, sides: &[Items<'_>; 3]) -> Result<()> {
    let datatype = sides[2].datatype;
    let alike = |side: &Items<'_>| side.count == 0 || side.datatype.atom() == datatype.atom();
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

/// Where an operation goes: a rank, and a displacement as the library counts it.
type Target = (Rank, isize);

/// A window of the library, and what the call holds.
type Issuer<'f> = (ffi::MPI_Win, &'f Holdings);

/// From this many unfinished operations on, a window slows its rank down to its targets' pace.
const MOST_UNFINISHED: u32 = 50_000;

impl Window {
    /// Against [`Quirk::RunsOutOfRequests`]. Under a lock this flushes. Other epochs have no flush, so
    /// it returns whether to wait for the next operation, as MPICH allows in any epoch.
    #[cold]
    fn must_catch_up(&self, unfinished: u32) -> Result<bool> {
        /// A prime, so that the waits meet every target of a loop.
        const BETWEEN_WAITS: u32 = 61;
        static IS_MPICH: Lazy<bool> = Lazy::new(library::is_mpich);
        Ok(!self.flush_if_passive()? && unfinished % BETWEEN_WAITS == 0 && *IS_MPICH)
    }

    /// Checks the epoch and the bounds, and gives the items their address. The result is `None` if
    /// there is nothing to do, and else also says whether to wait for the operation.
    #[inline(always)]
    fn reach(
        &self,
        rank: Rank,
        displacement: i64,
        items: &mut Items<'_>,
    ) -> Result<Option<(Target, bool)>> {
        if rank == PROC_NULL {
            return Ok(None);
        }
        let (index, Items { count, datatype, .. }) = (self.member(rank)?, *items);
        let segment = self.segments[index];
        ensure_readable_type(datatype)?;
        let unfinished = self.epochs.with(|epochs| epochs.note_access(rank))?;
        let waits = library::has(Quirk::RunsOutOfRequests)
            && unfinished > MOST_UNFINISHED
            && self.must_catch_up(unfinished)?;
        ensure!(displacement >= 0, Disp, "the target displacement is negative: {displacement}");
        if count == 0 || datatype.size() == 0 {
            return Ok(None);
        }
        let at = i128::from(displacement) * i128::from(segment.map_or(1, |segment| segment.unit));
        let reach = datatype.span(count);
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
        let at = isize::try_from(at)?;
        items.address = (self.base as *mut u8).wrapping_offset(at);
        let at = match self.margins.get(index) {
            Some(&margin) => isize::try_from(margin)? + at,
            None => displacement.try_into()?,
        };
        Ok(Some(((rank, at), waits)))
    }

    /// Issues an operation of 2 GiB or more in pieces, under [`Quirk::CutsLongCounts`] or
    /// [`Quirk::MishandlesLongTransfers`]. Returns whether it has.
    #[cold]
    #[inline(never)]
    fn issue_in_pieces(
        &self,
        raw: Issuer<'_>,
        how: (Action, Op),
        sides: [Items<'_>; 3],
        (rank, at): Target,
    ) -> Result<bool> {
        const PIECE_BYTES: isize = 256 << 20;
        let quirk = match how.0 {
            Action::Put | Action::Get => Quirk::CutsLongCounts,
            _ => Quirk::MishandlesLongTransfers,
        };
        if !library::has(quirk) {
            return Ok(false);
        }
        // The unit of a displacement as the library counts it, which other programs' ranks do not tell.
        let unit = match self.segments[self.member(rank)?] {
            _ if !self.margins.is_empty() || matches!(self.backing, Backing::Dynamic(_)) => 1,
            Some(segment) => isize::try_from(segment.unit)?,
            None => isize::MAX,
        };
        // A piece has whole items on every side, and starts at a displacement.
        let sizes = sides.iter().filter(|side| side.count > 0).map(|side| side.datatype.size());
        let multiple = |a: isize, b| (a / large::common_divisor([a, b])).saturating_mul(b);
        let least = sizes.fold(1, multiple).saturating_mul(unit);
        if least > large::MOST {
            let fits = sides.iter().all(|side| side.count <= large::MOST);
            ensure!(
                fits,
                Count,
                "this MPI library cannot reach so many items of this window at once"
            );
            return Ok(false);
        }
        let (step, bytes) = ((PIECE_BYTES / least).max(1) * least, sides[2].bytes());
        for done in (0..bytes).step_by(step.unsigned_abs()) {
            let skip = |side: Items<'_>| done / side.datatype.size() * side.datatype.extent();
            let piece = sides.map(|side| match side.count {
                0 => side,
                _ => Items {
                    address: side.address.wrapping_offset(skip(side)),
                    count: step.min(bytes - done) / side.datatype.size(),
                    ..side
                },
            });
            issue(raw, how, &piece, (rank, at + skip(sides[2]) / unit), Form::Blocking)?;
        }
        Ok(true)
    }

    /// Issues an accumulation that the library would get wrong in pieces that it gets right. Returns
    /// whether this is such a one.
    #[inline(always)]
    fn accumulate_in_pieces(
        &self,
        raw: Issuer<'_>,
        (action, op): (Action, Op),
        sides: &[Items<'_>; 3],
        (rank, at): Target,
    ) -> Result<bool> {
        /// Shorter runs than a vector register are summed rightly.
        const SATURATED_FROM: isize = 16;
        let Items { count, datatype, .. } = sides[2];
        op.ensure_comparable(datatype.scalar(), "in a window")?;
        let narrow = datatype.scalar().filter(|scalar| op == Op::Sum && scalar.size() <= 2);
        if let Some(element) = narrow.filter(|_| {
            sides[2].bytes() >= SATURATED_FROM && library::has(Quirk::SaturatesNarrowSums)
        }) {
            return accumulate_alternately(raw, (action, element), *sides, (rank, at))
                .map(|()| true);
        }
        let atom = datatype.atom().map(|atom| &predefined::all()[atom]);
        let Some(pair) =
            atom.filter(|atom| !atom.is_contiguous() && library::has(Quirk::IgnoresPadding))
        else {
            return Ok(false);
        };
        ensure!(
            pair.data().end == pair.size()
                && sides.iter().all(|side| side.datatype.is_predefined())
                && (count == 1 || !self.margins.is_empty()),
            UnsupportedOperation,
            "Open MPI accumulates padded pairs wrongly: use LONG_INT or DOUBLE_INT itself, and \
             beside other programs one pair at a time"
        );
        accumulate_singly(raw, (action, op), (*sides, pair), (rank, at)).map(|()| true)
    }
}

/// Sums the even elements and then the odd ones, which keeps the library from using vectors.
#[cold]
fn accumulate_alternately(
    raw: Issuer<'_>,
    (action, element): (Action, Primitive),
    sides: [Items<'_>; 3],
    target: Target,
) -> Result<()> {
    for parity in 0..2 {
        let halves = sides.iter().map(|side| side.alternate(element, parity));
        let halves = halves.collect::<Result<Vec<_>>>()?;
        let half = |at: usize| match sides[at] {
            side if side.count == 0 => side,
            side => Items { count: 1, datatype: &halves[at], ..side },
        };
        issue(raw, (action, Op::Sum), &[0, 1, 2].map(half), target, Form::Blocking)?;
    }
    Ok(())
}

#[cold]
fn accumulate_singly(
    raw: Issuer<'_>,
    how: (Action, Op),
    (sides, pair): ([Items<'_>; 3], &Arc<Datatype>),
    (rank, at): Target,
) -> Result<()> {
    for skip in (0..sides[2].count).map(|item| item * pair.extent()) {
        let single = sides.map(|side| match side.count {
            0 => side,
            _ => Items { address: side.address.wrapping_offset(skip), count: 1, datatype: pair },
        });
        issue(raw, how, &single, (rank, at + skip), Form::Blocking)?;
    }
    Ok(())
}

/// Starts an operation. The non-blocking form hands the caller a request, unless it has finished.
/// The caller keeps the buffers alive until the epoch ends or the target is flushed.
#[inline(always)]
pub(crate) fn access<A: Lent>(call: &Call<'_, A>, action: Action) -> Result<()> {
    let (frame, window) = (call.frame, call.frame.find::<Window>(call.frame.owner)?);
    let accumulates = matches!(action, Action::Accumulate | Action::GetAccumulate);
    let op = if accumulates { Op::from_ordinal(frame.order.op) } else { Op::Replace };
    ensure!(op.is_predefined(), Op, "one-sided calls take only predefined operations");
    let target = &frame.sides[Role::Target as usize];
    let datatype: &Datatype = frame.find(target.datatype)?;
    ensure!(target.count >= 0, Count, "the target count is negative: {}", target.count);
    datatype.ensure_committed()?;

    let mut there = Items { address: ptr::null_mut(), count: target.count, datatype };
    let (mut origin, mut fetched) = (Items { count: 0, ..there }, Items { count: 0, ..there });
    let given = call.argument(Role::Send, "origin");
    let got = call.argument(Role::Receive, if action == Action::Get { "origin" } else { "result" });
    if action != Action::Get && (action, op) != (Action::GetAccumulate, Op::NoOp) {
        origin = Items::of(given, Access::Read)?;
        there.receive("the target", &origin)?;
    }
    if matches!(action, Action::Get | Action::GetAccumulate) {
        fetched = Items::of(got, Access::Write)?;
        fetched.receive(got.name, &there)?;
    }
    let Some((place, waits)) = window.reach(frame.to.rank, frame.position, &mut there)? else {
        return Ok(());
    };
    ensure!(origin.address != fetched.address, Buffer, "origin and result are the same memory");
    let (sides, form) = ([origin, fetched, there], frame.form());
    if accumulates {
        ensure_accumulable(action, op, &sides)?;
    }

    let Some(raw) = window.raw else { return local::perform(action, op, &sides) };
    let raw = (raw.0, frame.held());
    if accumulates && window.accumulate_in_pieces(raw, (action, op), &sides, place)?
        || there.bytes() > large::MOST && window.issue_in_pieces(raw, (action, op), sides, place)?
    {
        return if form == Form::Nonblocking { window.flush(place.0, true) } else { Ok(()) };
    }
    if form == Form::Nonblocking {
        request::ensure_room()?;
    } else if waits {
        return issue_and_wait(raw, (action, op), &sides, place);
    }
    let request = issue(raw, (action, op), &sides, place, form)?;
    if form == Form::Nonblocking {
        frame.report_handle(frame.start_request(request, Purpose::Other, None));
    }
    Ok(())
}

#[cold]
fn issue_and_wait(
    raw: Issuer<'_>,
    how: (Action, Op),
    sides: &[Items<'_>; 3],
    place: Target,
) -> Result<()> {
    progress::finish(issue(raw, how, sides, place, Form::Nonblocking)?)
}

/// `MPI_Compare_and_swap`, with the value to compare as the third side. The caller keeps the buffers
/// alive as for [`access`].
pub(crate) fn compare_and_swap<A: Lent>(call: &Call<'_, A>) -> Result<()> {
    let (frame, window) = (call.frame, call.frame.find::<Window>(call.frame.owner)?);
    let datatype: &Datatype = frame.find(frame.sides[Role::Target as usize].datatype)?;
    let is_integer = datatype.atom().is_some_and(|atom| atom <= Primitive::Long as usize);
    ensure!(datatype.is_predefined() && is_integer, Type, "only integers and booleans are swapped");
    let origin = Items::of(call.argument(Role::Send, "origin"), Access::Read)?;
    let compare = Items::of(call.argument(Role::Target, "compare"), Access::Read)?;
    let result = Items::of(call.argument(Role::Receive, "result"), Access::Write)?;
    let is_one = |side: &Items<'_>| side.count == 1 && ptr::eq(side.datatype, datatype);
    assert!([origin, compare, result].iter().all(is_one), "a swap has one item on each side");
    let mut there = compare;
    let Some(((rank, at), _)) = window.reach(frame.to.rank, frame.position, &mut there)? else {
        return Ok(());
    };
    let sides = [origin, compare, result, there];
    let Some(raw) = window.raw else {
        local::swap(&sides);
        return Ok(());
    };
    let in_rdma = !matches!(window.backing, Backing::Shared { .. });
    if in_rdma && datatype.size() == 8 && library::crashes_swapping_longs() {
        if rank == window.rank {
            return local::swap_long(&sides);
        }
        ensure!(
            !matches!(window.backing, Backing::Library),
            UnsupportedOperation,
            "this Open MPI crashes swapping longs in a private window that other programs share: \
             swap ints, or use a shared window or one over a buffer"
        );
    }
    let [new, old, before] = [origin, compare, result].map(|side| side.address.cast());
    call!(MPI_Compare_and_swap(new, old, before, datatype.raw()?, rank, sys::aint(at), raw.0))
}

#[inline(always)]
#[rustfmt::skip]
fn issue((window, held): Issuer<'_>, (action, op): (Action, Op), sides: &[Items<'_>; 3], (rank, at): Target, form: Form) -> Result<ffi::MPI_Request> {
    let [origin, result, there] = sides;
    let width = Width::of(origin.count.max(result.count).max(there.count));
    let (o, r, at) = (origin.address.cast::<c_void>(), result.address.cast::<c_void>(), sys::aint(at));
    let ((on, ot), (rn, rt), (tn, tt)) = (origin.told(held, width)?, result.told(held, width)?, there.told(held, width)?);
    let is_single = || form != Form::Nonblocking && there.count == 1 && sides.iter().all(|side| side.datatype.is_predefined());
    match action {
        Action::Put => either!(width => form, MPI_Put | MPI_Rput(o, on, ot, rank, at, tn, tt, window)),
        Action::Get => either!(width => form, MPI_Get | MPI_Rget(r, rn, rt, rank, at, tn, tt, window)),
        Action::Accumulate => either!(width => form, MPI_Accumulate | MPI_Raccumulate(o, on, ot, rank, at, tn, tt, op.raw(), window)),
        Action::GetAccumulate if is_single() && !library::hangs_fetching() => call!(MPI_Fetch_and_op(o, r, tt, rank, at, op.raw(), window)).map(|()| sys::REQUEST_NULL),
        Action::GetAccumulate => either!(width => form, MPI_Get_accumulate | MPI_Rget_accumulate(o, on, ot, r, rn, rt, rank, at, tn, tt, op.raw(), window)),
    }
}
