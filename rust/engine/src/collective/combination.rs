//! The operation and the unit of a reduction, as the library is told them.

use std::sync::Arc;

use crate::{
    Result,
    call::{Call, Lent},
    datatype::{Datatype, Packed, predefined},
    dialect::Dialect,
    large::{self, Width},
    op::{
        Op,
        user::{Function, Registration},
    },
    sys::{Raw, ffi},
};

/// An operation made ready for one datatype.
#[derive(Clone, Copy)]
pub(super) struct Combination<'f> {
    pub op: ffi::MPI_Op,
    /// The datatype by which the buffers are checked and staged.
    pub datatype: &'f Datatype,
    /// The type that MPI is told. It holds a `group` of the operands that the operation combines.
    pub unit: ffi::MPI_Datatype,
    group: isize,
    /// The operands in an item.
    operands: isize,
    pub width: Width,
    pub user: Option<&'f Registration>,
}

impl<'f> Combination<'f> {
    #[inline(always)]
    pub fn predefined(op: Op, mut datatype: &'f Datatype, is_ours: bool) -> Result<Self> {
        let index = op.operand(datatype)?;
        let mut operand = &predefined::all()[index];
        let kernel = op.kernel(index, is_ours)?;
        let operands =
            if datatype.size() == operand.size() { 1 } else { datatype.size() / operand.size() };
        if !operand.is_contiguous() {
            let is_plain = operands == 1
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
            group: 1,
            operands,
            width: Width::Int,
            user: None,
        })
    }

    /// `whole` is the count of a reduction in which only our own ranks combine whole buffers.
    ///
    /// Libraries cut long buffers into pieces. mpiJava and MPJ Express never do, and functions
    /// written for them treat a buffer as one value, so there MPI sees it as one unit. Ranks in
    /// other languages would cut it differently.
    #[inline(never)]
    pub fn user<A: Lent>(
        call: &Call<'f, A>,
        op: Op,
        datatype: &'f Datatype,
        whole: Option<isize>,
    ) -> Result<Self> {
        let group = whole.filter(|&count| count > 1 && Dialect::is_mpijava()).unwrap_or(1);
        Self::user_in_groups(call, op, datatype, group)
    }

    fn user_in_groups<A: Lent>(
        call: &Call<'f, A>,
        op: Op,
        datatype: &'f Datatype,
        group: isize,
    ) -> Result<Self> {
        let user = Registration::new(call.function()?, datatype.packed_form(), group)?;
        Ok(Self {
            op: Registration::op(op == Op::Commutative)?,
            datatype,
            unit: user.datatype(),
            group,
            operands: isize::from(datatype.size() > 0),
            width: Width::Int,
            user: Some(call.frame.held().keep(user)),
        })
    }

    #[inline(always)]
    pub fn in_units(self, items: isize) -> isize {
        let operands = items.saturating_mul(self.operands);
        if self.group == 1 { operands } else { operands / self.group }
    }

    /// Whether an `int` cannot count the units of so many items.
    #[inline(always)]
    pub fn is_too_many(self, items: isize) -> bool {
        self.in_units(items) > large::MOST
    }

    /// This for too many items: `all` that a rank gives, its `own` of the result, and the `shares`
    /// of a reduce-scatter. MPI 4's functions take them with the library's own operations. Any
    /// other is given an `int`, so there a unit holds a group of operands.
    #[cold]
    #[inline(never)]
    pub fn widen<A: Lent>(
        self,
        call: &Call<'f, A>,
        op: Op,
        (all, own, shares): (isize, isize, &[isize]),
    ) -> Result<Self> {
        if self.user.is_none() && self.op == op.raw() && large::has_functions() {
            return Ok(Self { width: Width::Long, ..self });
        }
        let common = large::common_divisor(shares.iter().copied().chain([own]));
        let group = group(self.in_units(all), self.in_units(common))?;
        if self.user.is_some() {
            return Self::user_in_groups(call, op, self.datatype, group);
        }
        // The library's own operations take only its own types.
        let (inner, operand) = (Raw(self.op), Raw(self.unit));
        let function: Function = Arc::new(move |from, into, count| {
            let (inner, operand) = (inner, operand);
            call!(MPI_Reduce_local(from.cast(), into.cast(), count, operand.0, inner.0)).is_ok()
        });
        let bytes = Packed { count: large::bounds(self.unit)?.1, of: None };
        let unit = call.frame.held().keep(Registration::new(function, bytes, group)?).datatype();
        Ok(Self { op: Registration::op(true)?, unit, group, ..self })
    }
}

/// A divisor of `common` in whose multiples an `int` can count `all`. A small one lets the library
/// cut the data as it likes.
fn group(all: isize, common: isize) -> Result<isize> {
    const SMALL: isize = 1 << 16;
    let mut groups = (2..=SMALL).rev().chain([common]);
    match groups.find(|group| common % group == 0 && all / group <= large::MOST) {
        Some(group) => Ok(group),
        None => fail!(
            Count,
            "the counts add up to {all}, which this MPI library can reduce only if they have a \
             common divisor that brings it below 2^31"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_divides_every_count_and_leaves_an_int() {
        let prime = 3_000_000_019;
        assert_eq!(group(3_000_000_000, 3_000_000_000).unwrap(), 64_000);
        assert_eq!(group(2 * prime, 2 * prime).unwrap(), 2 * prime);
        assert_eq!(group(3 * prime, prime).unwrap(), prime);
        assert!(group(prime, 1).is_err());
    }
}
