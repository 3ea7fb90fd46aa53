//! The counts, displacements and datatypes of a side in a `v` or `w` collective.

use std::mem;

use crate::{
    Result,
    biased_lock::BiasedLock,
    datatype::Datatype,
    handle::{Handle, Ref},
    sys::{Raw, ffi},
};

/// The first entries of an array, one for each block.
#[inline(always)]
pub(crate) fn per_block<'a, T>(
    what: &str,
    name: &str,
    entries: Option<&'a [T]>,
    blocks: i32,
) -> Result<&'a [T]> {
    let Some(entries) = entries else { fail!(Arg, "the {what} of {name} are null") };
    match entries.get(..usize::try_from(blocks)?) {
        Some(entries) => Ok(entries),
        None => fail!(Arg, "{name} has {} {what}, but {blocks} ranks need one each", entries.len()),
    }
}

/// Arrays with an entry for each block.
pub(crate) struct BlockArguments<'a> {
    pub counts: &'a [i32],
    /// In extents, or in bytes if blocks have their own datatypes.
    pub displacements: &'a [i32],
    pub datatypes: Option<&'a [Handle]>,
}

#[derive(Default)]
struct Arrays {
    counts: Vec<i32>,
    displacements: Vec<i32>,
    /// Empty unless blocks have their own.
    datatypes: Vec<Ref<Datatype>>,
    /// What MPI is told in place of the last two.
    packed_displacements: Vec<i32>,
    raw_datatypes: Vec<Raw<ffi::MPI_Datatype>>,
}

/// Arrays whose room is kept for later calls, which then allocate nothing.
#[allow(clippy::vec_box)] // A box moves faster than five vectors.
static IDLE: BiasedLock<Vec<Box<Arrays>>> = BiasedLock::new(Vec::new());
const MOST_IDLE: usize = 8;

/// Our own copy of such arrays, which MPI may use for as long as it lives.
pub(crate) struct Blocks(Option<Box<Arrays>>);

/// The arrays as MPI takes them.
#[derive(Clone, Copy)]
pub(crate) struct RawBlocks {
    pub counts: *const i32,
    pub displacements: *const i32,
    pub datatypes: *const ffi::MPI_Datatype,
}

impl RawBlocks {
    /// For a side that a rank does not use. Libraries may refuse null even there.
    pub const NONE: Self = Self {
        counts: std::ptr::dangling(),
        displacements: std::ptr::dangling(),
        datatypes: std::ptr::dangling(),
    };
}

impl Blocks {
    #[inline(always)]
    pub(super) fn new(
        given: &BlockArguments<'_>,
        find: impl Fn(Handle) -> Result<Ref<Datatype>>,
    ) -> Result<Self> {
        let mut arrays = IDLE.with(Vec::pop).unwrap_or_default();
        given.counts.clone_into(&mut arrays.counts);
        given.displacements.clone_into(&mut arrays.displacements);
        for &handle in given.datatypes.unwrap_or_default() {
            arrays.datatypes.push(find(handle)?);
        }
        Ok(Self(Some(arrays)))
    }

    /// So many blocks of a count of items in a row.
    pub(super) fn alike(blocks: i32, count: i32) -> Result<Self> {
        i32::try_from(i64::from(blocks - 1) * i64::from(count))?;
        let mut arrays = IDLE.with(Vec::pop).unwrap_or_default();
        arrays.counts.clear();
        arrays.counts.resize(usize::try_from(blocks)?, count);
        arrays.displacements.clear();
        arrays.displacements.extend((0..blocks).map(|block| block * count));
        Ok(Self(Some(arrays)))
    }

    pub(super) fn swap(&mut self, first: usize, second: usize) {
        let arrays = self.arrays_mut();
        arrays.counts.swap(first, second);
        arrays.displacements.swap(first, second);
    }

    #[inline(always)]
    fn arrays_mut(&mut self) -> &mut Arrays {
        self.0.as_mut().expect("only dropping takes the arrays")
    }

    #[inline(always)]
    fn arrays(&self) -> &Arrays {
        self.0.as_ref().expect("only dropping takes the arrays")
    }

    /// The byte at which each block starts, its count and its datatype, which may be the `common` one.
    #[inline(always)]
    pub(super) fn each<'a>(
        &'a self,
        common: &'a Datatype,
    ) -> impl Iterator<Item = (isize, isize, &'a Datatype)> {
        let Arrays { counts, displacements, datatypes, .. } = self.arrays();
        let unit = if datatypes.is_empty() { common.extent() } else { 1 };
        counts.iter().zip(displacements).enumerate().map(move |(rank, (&count, &at))| {
            let datatype = datatypes.get(rank).map_or(common, |own| own);
            ((at as isize).saturating_mul(unit), count as isize, datatype)
        })
    }

    /// The bytes of data in one block.
    #[inline(always)]
    pub fn bytes(&self, rank: usize, common: &Datatype) -> isize {
        let Arrays { counts, datatypes, .. } = self.arrays();
        counts[rank] as isize * datatypes.get(rank).map_or(common, |own| own).size()
    }

    /// Describes the blocks as they lie, or as a `packed` copy has them: in order and without gaps.
    #[inline(always)]
    pub(super) fn raw(&mut self, common: &Datatype, packed: bool) -> Result<RawBlocks> {
        let arrays = self.arrays_mut();
        arrays.packed_displacements.clear();
        arrays.raw_datatypes.clear();
        let mut next = 0_isize;
        for (rank, count) in arrays.counts.iter_mut().enumerate() {
            let own = arrays.datatypes.get(rank);
            let size = own.map_or(common, |own| own).size();
            if size == 0 {
                // Or libraries would look at the buffer's address.
                *count = 0;
            }
            if let Some(own) = own {
                arrays.raw_datatypes.push(Raw(if packed { own.packed()? } else { own.raw()? }));
            }
            if packed {
                let Ok(at) = i32::try_from(next) else {
                    fail!(
                        Count,
                        "the blocks of an array add up to more than a displacement can hold"
                    );
                };
                arrays.packed_displacements.push(at);
                next =
                    next.saturating_add((*count as isize).saturating_mul(own.map_or(1, |_| size)));
            }
        }
        let displacements =
            if packed { &arrays.packed_displacements } else { &arrays.displacements };
        Ok(RawBlocks {
            counts: arrays.counts.as_ptr(),
            displacements: displacements.as_ptr(),
            datatypes: arrays.raw_datatypes.as_ptr().cast(),
        })
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        if let Some(mut arrays) = mem::take(&mut self.0) {
            arrays.datatypes.clear();
            IDLE.with(|idle| {
                if idle.len() < MOST_IDLE {
                    idle.push(arrays);
                }
            });
        }
    }
}
