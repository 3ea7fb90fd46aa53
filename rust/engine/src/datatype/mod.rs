//! Datatypes. The engine keeps each type map itself, so that bounds are the same on every library,
//! types can be made before Init, and buffers can be checked and staged without asking MPI.

mod construct;
mod element;
pub(crate) mod predefined;
#[cfg(test)]
mod tests;
mod twins;

use std::{
    ops::{ControlFlow, Range},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

pub use construct::Unit;
pub(crate) use element::Element;
use once_cell::sync::OnceCell;
pub(crate) use twins::Packed;

use crate::{
    Result,
    handle::{Kind, Object, Table},
    sys::{Owned, ffi},
};

/// No storage reaches this far, and sums of a few such numbers cannot overflow.
pub(crate) const FARTHEST: isize = 1 << 60;

/// A type of array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[repr(u8)]
pub enum Primitive {
    Byte,
    Boolean,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    /// All of them, in order.
    pub const ALL: [Self; 8] = {
        use Primitive::{Boolean, Byte, Char, Double, Float, Int, Long, Short};
        [Byte, Boolean, Char, Short, Int, Long, Float, Double]
    };

    /// The size in bytes.
    #[inline]
    pub fn size(self) -> isize {
        1 << self.shift()
    }

    /// The base-2 logarithm of the size.
    #[inline]
    pub fn shift(self) -> u32 {
        0x3232_1100 >> (4 * self as u32) & 3
    }

    /// The name, for messages.
    pub fn name(self) -> &'static str {
        ["byte", "boolean", "char", "short", "int", "long", "float", "double"][self as usize]
    }
}

/// The elements of the storage that a datatype is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// Markers and empty types go with any storage.
    Any,
    /// A primitive type.
    Of(Primitive),
    /// References. The engine counts each as a byte, and moves their encoded form as bytes.
    Object,
}

impl Base {
    fn size(self) -> isize {
        if let Self::Of(primitive) = self { primitive.size() } else { 1 }
    }

    pub(crate) fn name(self) -> &'static str {
        if let Self::Of(primitive) = self { primitive.name() } else { "object" }
    }
}

/// `length` items of `old` from byte `at` on.
struct Block {
    at: isize,
    length: isize,
    old: Arc<Datatype>,
}

enum Map {
    Leaf,
    /// `count` copies of a block, `stride` bytes apart.
    Strided {
        count: isize,
        stride: isize,
        block: Block,
    },
    /// Blocks that all hold data.
    Listed(Vec<Block>),
}

/// One end of a datatype's extent. An explicit end overrides those that follow from data.
#[derive(Clone, Copy, Default)]
struct Bound {
    at: isize,
    explicit: bool,
}

/// A type map with its bounds, in bytes.
pub struct Datatype {
    map: Map,
    base: Base,
    size: isize,
    lower: Bound,
    upper: Bound,
    /// From the first byte of data to behind the last.
    data: Range<isize>,
    alignment: isize,
    /// Whether the data of an item are one ascending run.
    dense: bool,
    /// The most items whose bytes and extents stay within [`FARTHEST`].
    most: isize,
    /// An upper bound on the runs of an item.
    pieces: isize,
    /// The number of primitives in an item.
    elements: isize,
    depth: usize,
    /// Whether a type that this is made of has a negative extent.
    over_reversed: bool,
    /// The one primitive of which all data consist, if so.
    scalar: Option<Primitive>,
    /// The index of the one predefined type of which all data consist, if so.
    atom: Option<usize>,
    committed: AtomicBool,
    raw: OnceCell<Owned<ffi::MPI_Datatype>>,
    packed: OnceCell<Owned<ffi::MPI_Datatype>>,
}

impl Object for Datatype {
    const KIND: Kind = Kind::Datatype;

    fn table() -> &'static Table<Self> {
        static DATATYPES: Table<Datatype> = Table::new();
        &DATATYPES
    }

    #[inline]
    fn predefined() -> &'static [Arc<Self>] {
        predefined::all()
    }
}

impl Datatype {
    /// The elements of the storage that this is meant for.
    #[inline]
    pub fn base(&self) -> Base {
        self.base
    }

    /// The bytes of data in an item.
    #[inline]
    pub fn size(&self) -> isize {
        self.size
    }

    /// The lower bound.
    pub fn lower_bound(&self) -> isize {
        self.lower.at
    }

    /// The distance from one item to the next.
    #[inline]
    pub fn extent(&self) -> isize {
        self.upper.at - self.lower.at
    }

    /// From the first byte of an item's data to behind its last.
    #[inline]
    pub fn data(&self) -> Range<isize> {
        self.data.clone()
    }

    /// Whether any number of items is one run of bytes.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.dense && self.extent() == self.size
    }

    /// Whether any number of items is one run of bytes that every library finds.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_contiguous() && !self.over_reversed
    }

    /// Whether this type, or one that it is made of, has a negative extent.
    #[inline]
    fn is_reversed(&self) -> bool {
        self.over_reversed || self.extent() < 0
    }

    #[inline]
    pub(crate) fn scalar(&self) -> Option<Primitive> {
        self.scalar
    }

    #[inline]
    pub(crate) fn atom(&self) -> Option<usize> {
        self.atom
    }

    /// Whether this is one of the predefined types itself.
    #[inline]
    pub(crate) fn is_predefined(&self) -> bool {
        self.atom.is_some_and(|atom| std::ptr::eq(self, &*predefined::all()[atom]))
    }

    /// Whether an item is a single primitive, as in the predefined types.
    pub(crate) fn is_single_element(&self) -> bool {
        self.elements == 1 && self.is_contiguous()
    }

    /// An upper bound on the runs of `count` items.
    #[inline]
    pub(crate) fn pieces(&self, count: isize) -> isize {
        if self.is_contiguous() { 1 } else { count.saturating_mul(self.pieces) }
    }

    /// Allows use in communication, in the dialect that asks for it.
    pub fn commit(&self) {
        self.committed.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn ensure_committed(&self) -> Result<()> {
        let committed = self.committed.load(Ordering::Relaxed);
        ensure!(committed, Type, "the datatype has not been committed");
        Ok(())
    }

    /// Limits a number of items or extents so that their bytes cannot overflow. One that this changes
    /// is beyond any storage either way.
    #[inline(always)]
    pub(crate) fn within_reach(&self, count: isize) -> isize {
        if count >= 0 { count.min(self.most) } else { count.max(-self.most) }
    }

    /// The bytes that `count` items touch, for a positive count, from the start of the first.
    #[inline]
    pub(crate) fn span(&self, count: isize) -> Range<i128> {
        let last = (count - 1) as i128 * self.extent() as i128;
        self.data.start as i128 + last.min(0)..self.data.end as i128 + last.max(0)
    }

    /// Where the first byte of a message lies in its first item. There must be data.
    #[inline]
    pub(crate) fn first_byte(&self) -> isize {
        match &self.map {
            Map::Strided { block, .. } if !self.dense => block.old.first_byte(),
            Map::Listed(blocks) if !self.dense => blocks[0].at + blocks[0].old.first_byte(),
            _ => self.data.start,
        }
    }

    /// Visits the start and length of each run of `count` items at byte `at`, in message order.
    #[inline]
    pub fn runs(
        &self,
        at: isize,
        count: isize,
        visit: &mut impl FnMut(isize, isize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.size == 0 || count == 0 {
            ControlFlow::Continue(())
        } else if self.is_contiguous() {
            visit(at + self.data.start, count * self.size)
        } else {
            self.scattered_runs(at, count, visit)
        }
    }

    fn scattered_runs(
        &self,
        at: isize,
        count: isize,
        visit: &mut impl FnMut(isize, isize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        (0..count).map(|item| at + item * self.extent()).try_for_each(|at| match &self.map {
            &Map::Strided { count, stride, ref block } if !self.dense => {
                let (old, length) = (&*block.old, block.length);
                let mut starts = (0..count).map(|copy| at + copy * stride);
                if old.is_contiguous() {
                    let (skip, bytes) = (old.data.start, length * old.size);
                    starts.try_for_each(|start| visit(start + skip, bytes))
                } else {
                    starts.try_for_each(|start| old.scattered_runs(start, length, visit))
                }
            }
            Map::Listed(blocks) if !self.dense => blocks
                .iter()
                .try_for_each(|block| block.old.runs(at + block.at, block.length, visit)),
            _ => visit(at + self.data.start, self.size),
        })
    }

    /// Visits the primitives of `count` items in message order, as the size and the number of those
    /// that follow each other.
    pub(crate) fn primitives(
        &self,
        count: isize,
        visit: &mut impl FnMut(isize, isize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match (&self.map, self.scalar) {
            _ if self.size == 0 => ControlFlow::Continue(()),
            (_, Some(primitive)) => visit(primitive.size(), count * self.elements),
            (Map::Leaf, None) => visit(self.size, count),
            (Map::Strided { count: copies, block, .. }, None) => {
                block.old.primitives(count * copies * block.length, visit)
            }
            (Map::Listed(blocks), None) => (0..count).try_for_each(|_| {
                blocks.iter().try_for_each(|block| block.old.primitives(block.length, visit))
            }),
        }
    }

    /// The number of primitives in the first `bytes` of a message, unless they end inside one.
    pub fn elements_in(&self, bytes: isize) -> Option<isize> {
        if self.size == 0 {
            return (bytes == 0).then_some(0);
        }
        let (mut count, mut rest) = (bytes / self.size * self.elements, bytes % self.size);
        match &self.map {
            Map::Leaf => {}
            Map::Strided { block, .. } => return block.old.elements_in(bytes),
            Map::Listed(blocks) => {
                for block in blocks {
                    let taken = rest.min(block.length * block.old.size);
                    count += block.old.elements_in(taken)?;
                    rest -= taken;
                }
            }
        }
        (rest == 0).then_some(count)
    }

    /// The length of a message of `elements` primitives: the inverse of [`Self::elements_in`].
    pub fn bytes_of(&self, elements: isize) -> isize {
        if self.size == 0 {
            return 0;
        }
        let mut bytes = (elements / self.elements).saturating_mul(self.size);
        let mut rest = elements % self.elements;
        match &self.map {
            Map::Leaf => {}
            Map::Strided { block, .. } => return block.old.bytes_of(elements),
            Map::Listed(blocks) => {
                for block in blocks {
                    let taken = rest.min(block.length * block.old.elements);
                    bytes = bytes.saturating_add(block.old.bytes_of(taken));
                    rest -= taken;
                }
            }
        }
        bytes
    }
}
