//! The operation and the unit of a reduction, as the library is told them.

use crate::{
    Result,
    call::{Call, Lent},
    datatype::{Datatype, predefined},
    dialect::Dialect,
    op::{Op, user::Registration},
    sys::ffi,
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
        let commutes = op == Op::Commutative;
        let user = Registration::new(call.function()?, datatype.packed_form(), group, commutes)?;
        Ok(Self {
            op: Registration::op(commutes)?,
            datatype,
            unit: user.datatype(),
            group,
            operands: isize::from(datatype.size() > 0),
            user: Some(call.frame.held().keep(user)),
        })
    }

    #[inline(always)]
    pub fn in_units(self, items: isize) -> isize {
        let operands = items.saturating_mul(self.operands);
        if self.group == 1 { operands } else { operands / self.group }
    }
}
