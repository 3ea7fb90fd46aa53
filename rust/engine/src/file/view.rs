//! A file's view, which the engine keeps itself so that it knows where the file ends within it.

use std::{ops::ControlFlow, sync::Arc};

use crate::{Result, datatype::Datatype};

/// What this rank sees of a file: the data of `filetype`, repeated from byte `displacement` on.
pub struct View {
    pub displacement: i64,
    pub etype: Arc<Datatype>,
    pub filetype: Arc<Datatype>,
}

impl View {
    pub fn check(&self) -> Result<()> {
        let Self { etype, filetype, .. } = self;
        etype.ensure_committed()?;
        filetype.ensure_committed()?;
        let (unit, size) = (etype.size(), filetype.size());
        ensure!(unit > 0, Type, "the etype holds no data");
        ensure!(
            size % unit == 0,
            Type,
            "a filetype of {size} bytes is not made of etypes of {unit}"
        );
        let mut last = 0;
        let order =
            filetype.runs(0, 1, &mut |at, _| match at >= std::mem::replace(&mut last, at) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            });
        let ascends = order.is_continue() && (size == 0 || filetype.extent() > 0);
        ensure!(ascends, Type, "a filetype's displacements must not be negative or decrease");
        Ok(())
    }

    /// How many of `wanted` bytes, from an offset in etypes, lie in a file of `length` bytes.
    pub fn present(&self, offset: i64, wanted: isize, length: i64) -> Result<isize> {
        let filetype = &self.filetype;
        let (size, extent) = (filetype.size() as i128, filetype.extent() as i128);
        let start = i128::from(offset) * self.etype.size() as i128;
        let end = i128::from(length) - i128::from(self.displacement);
        let whole = ((end - filetype.data().end as i128).div_euclid(extent) + 1).max(0);
        let mut seen = whole * size;
        if seen < start + wanted as i128 {
            let rest = end - whole * extent;
            let _ = filetype.runs(0, 1, &mut |at, length| {
                let inside = (rest - at as i128).clamp(0, length as i128);
                seen += inside;
                if inside == length as i128 {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
        }
        Ok((seen - start).clamp(0, wanted as i128).try_into()?)
    }
}
