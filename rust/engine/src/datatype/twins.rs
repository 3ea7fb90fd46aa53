//! The library's twins of our datatypes, made at first use.

use super::{Datatype, Map, Primitive, predefined};
use crate::{
    Result, large,
    library::{self, Quirk},
    sys::{self, Owned, aint, commit, ffi},
};

/// A count of one primitive in a row, or of plain bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed {
    pub count: isize,
    pub of: Option<Primitive>,
}

impl Packed {
    /// A committed type that no other caller has.
    pub fn create(self) -> Result<Owned<ffi::MPI_Datatype>> {
        let element = self.of.map_or(sys::BYTE, predefined::raw);
        large::repeat(self.count, element, 0)
    }
}

impl Datatype {
    /// The committed type that describes this layout.
    #[inline(always)]
    pub(crate) fn raw(&self) -> Result<ffi::MPI_Datatype> {
        match self.raw.get() {
            Some(raw) => Ok(raw.get()),
            None => self.create_raw(),
        }
    }

    #[cold]
    fn create_raw(&self) -> Result<ffi::MPI_Datatype> {
        self.raw.get_or_try_init(|| self.create()).map(Owned::get)
    }

    /// A committed type of the same size without gaps, for staged data. Keeping the size of an item
    /// lets ranks that stage and ranks that do not cut a collective into the same segments.
    #[inline(never)]
    pub(crate) fn packed(&self) -> Result<ffi::MPI_Datatype> {
        if self.is_plain() && self.data.start == 0 {
            return self.raw();
        }
        self.packed.get_or_try_init(|| self.packed_form().create()).map(Owned::get)
    }

    /// What an item is without its gaps.
    #[inline]
    pub(crate) fn packed_form(&self) -> Packed {
        Packed {
            count: if self.scalar.is_some() { self.elements } else { self.size },
            of: self.scalar,
        }
    }

    /// Whether the library would move the wrong data for this type.
    #[inline]
    pub(crate) fn is_misread(&self) -> bool {
        library::has(Quirk::MisreadsReversedTypes) && self.is_reversed()
    }

    #[cold]
    fn create(&self) -> Result<Owned<ffi::MPI_Datatype>> {
        let raw = match &self.map {
            Map::Strided { count, stride, block } if self.size > 0 => {
                let (count, length) = (i32::try_from(*count)?, i32::try_from(block.length)?);
                let old = block.old.raw()?;
                match count {
                    1 => query!(MPI_Type_contiguous(length, old))?,
                    _ if *stride == -1 && library::has(Quirk::MisreadsStrideOfMinusOne) => {
                        let starts: Vec<_> =
                            (0..count as isize).map(|copy| aint(copy * stride)).collect();
                        query!(MPI_Type_create_hindexed_block(count, length, starts.as_ptr(), old))?
                    }
                    _ => query!(MPI_Type_create_hvector(count, length, aint(*stride), old))?,
                }
            }
            Map::Listed(blocks) if self.size > 0 => {
                let (mut lengths, mut starts, mut olds) = (Vec::new(), Vec::new(), Vec::new());
                for block in blocks {
                    lengths.push(i32::try_from(block.length)?);
                    starts.push(aint(block.at));
                    olds.push(block.old.raw()?);
                }
                let count = i32::try_from(blocks.len())?;
                let (lengths, starts) = (lengths.as_ptr(), starts.as_ptr());
                if olds.iter().all(|old| *old == olds[0]) {
                    query!(MPI_Type_create_hindexed(count, lengths, starts, olds[0]))?
                } else {
                    query!(MPI_Type_create_struct(count, lengths, starts, olds.as_ptr()))?
                }
            }
            _ => query!(MPI_Type_contiguous(i32::try_from(self.size)?, sys::BYTE))?,
        };
        let ours = (self.lower.at, self.extent());
        if large::bounds(raw)? == ours {
            return commit(raw);
        }
        let natural = Owned::new(raw)?;
        commit(query!(MPI_Type_create_resized(natural.get(), aint(ours.0), aint(ours.1)))?)
    }
}
