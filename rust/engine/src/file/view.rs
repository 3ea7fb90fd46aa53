//! A file's view, which the engine keeps itself so that it knows which bytes a transfer reaches.

use std::{
    ops::{ControlFlow, Range},
    sync::Arc,
};

use super::representation::Representation;
use crate::{
    Result,
    datatype::Datatype,
    library::{self, Quirk},
    sys::{self, Owned, aint, ffi},
};

/// Whether [`Quirk::MisreadsPairsInFiles`] may apply to a type.
#[inline(always)]
pub fn is_misread(datatype: &Datatype) -> bool {
    datatype.scalar().is_none() && !datatype.is_plain() && library::has(Quirk::MisreadsPairsInFiles)
}

/// A view's datatypes as the library gets them.
pub struct RawView {
    pub etype: ffi::MPI_Datatype,
    pub filetype: ffi::MPI_Datatype,
    _made: Option<Owned<ffi::MPI_Datatype>>,
}

/// What this rank sees of a file: the data of `filetype`, repeated from byte `displacement` on.
pub struct View {
    pub displacement: i64,
    pub etype: Arc<Datatype>,
    pub filetype: Arc<Datatype>,
    pub representation: Representation,
}

impl View {
    pub fn check(&self, is_writable: bool) -> Result<()> {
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
        let (mut last, mut overlaps) = (0..0, false);
        let order = filetype.runs(0, 1, &mut |at, length| {
            let before = std::mem::replace(&mut last, at..at + length);
            overlaps |= at < before.end;
            if at >= before.start { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let ascends = order.is_continue() && (size == 0 || filetype.extent() > 0);
        ensure!(ascends, Type, "a filetype's displacements must not be negative or decrease");
        let is_refused = overlaps && is_writable && library::has(Quirk::RefusesOverlapAlone);
        ensure!(!is_refused, Type, "a filetype's blocks may overlap only with MODE_RDONLY");
        Ok(())
    }

    pub fn raw(&self) -> Result<RawView> {
        // Libraries need only the size of an etype.
        let etype = self.etype.packed()?;
        // They divide by the size of a filetype. Nothing is transferred through an empty one.
        if self.filetype.size() == 0 {
            return Ok(RawView { etype, filetype: etype, _made: None });
        }
        let made = is_misread(&self.filetype).then(|| as_bytes(&self.filetype)).transpose()?;
        let filetype = made.as_ref().map_or_else(|| self.filetype.raw(), |it| Ok(it.get()))?;
        Ok(RawView { etype, filetype, _made: made })
    }

    /// Whether bytes of the file are skipped from the displacement on.
    #[inline(always)]
    pub fn has_gaps(&self) -> bool {
        !self.filetype.is_contiguous() || self.filetype.data().start != 0
    }

    /// The byte of the file that holds a byte of the view. The filetype must not be empty.
    fn locate(&self, byte: i128) -> i64 {
        let (size, extent) = (self.filetype.size() as i128, self.filetype.extent() as i128);
        let (mut rest, mut inside) = (byte % size, 0);
        let _ = self.filetype.runs(0, 1, &mut |at, length| {
            inside = at as i128 + rest;
            rest -= length as i128;
            if rest < 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let tile = (byte / size).saturating_mul(extent);
        tile.saturating_add(inside + i128::from(self.displacement)).try_into().unwrap_or(i64::MAX)
    }

    /// From the first to behind the last byte of the file that a positive number of bytes reach, from
    /// an offset in etypes.
    pub fn span(&self, offset: i64, bytes: isize) -> Range<i64> {
        let start = i128::from(offset) * self.etype.size() as i128;
        self.locate(start)..self.locate(start + bytes as i128 - 1).saturating_add(1)
    }

    /// About how many runs of the file hold so many bytes of the view.
    pub fn runs(&self, bytes: isize) -> isize {
        let each = self.filetype.size() / self.filetype.pieces(1).max(1);
        if self.filetype.is_contiguous() { 1 } else { bytes / each.max(1) + 1 }
    }

    /// The offset behind the last etype that starts in a file of `length` bytes.
    pub fn end(&self, length: i64) -> Result<i64> {
        if self.filetype.size() == 0 {
            return Ok(0);
        }
        let bytes = self.present(0, isize::MAX, length)?.unsigned_abs();
        Ok(bytes.div_ceil(self.etype.size().unsigned_abs()).try_into()?)
    }

    /// Whether so many bytes, from an offset in etypes, lie in a file of `length` bytes.
    #[inline(always)]
    pub fn holds(&self, offset: i64, wanted: isize, length: i64) -> Result<bool> {
        if self.has_gaps() {
            return Ok(self.present(offset, wanted, length)? == wanted);
        }
        let start = i128::from(offset) * self.etype.size() as i128 + i128::from(self.displacement);
        Ok(start + wanted as i128 <= length.into())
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

/// A type of the same bytes and bounds that is made of `MPI_BYTE` alone.
fn as_bytes(filetype: &Datatype) -> Result<Owned<ffi::MPI_Datatype>> {
    const LONGEST: i32 = 1 << 30;
    let (mut starts, mut lengths) = (Vec::new(), Vec::new());
    let _ = filetype.runs(0, 1, &mut |at, length| {
        for done in (0..length).step_by(LONGEST as usize) {
            starts.push(aint(at + done));
            lengths.push(i32::try_from(length - done).map_or(LONGEST, |rest| rest.min(LONGEST)));
        }
        ControlFlow::Continue(())
    });
    let count = i32::try_from(starts.len())?;
    let runs =
        query!(MPI_Type_create_hindexed(count, lengths.as_ptr(), starts.as_ptr(), sys::BYTE))?;
    let (runs, lower) = (Owned::new(runs)?, aint(filetype.lower_bound()));
    sys::commit(query!(MPI_Type_create_resized(runs.get(), lower, aint(filetype.extent())))?)
}
