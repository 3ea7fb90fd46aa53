//! The constructors of datatypes, and the arithmetic of their bounds.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use once_cell::sync::OnceCell;

use super::{Base, Block, Bound, Datatype, FARTHEST, Map, Primitive};
use crate::{Result, dialect::Dialect};

/// No size or displacement may pass this many bytes, so that their sums cannot overflow.
const LARGEST: i128 = 1 << 48;

/// Type maps are walked by recursion, on the caller's stack.
const DEEPEST: usize = 256;

/// What a stride or displacement counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Extents of the old type.
    Extents,
    /// Elements of the base type in mpiJava's dialect, and bytes in Open MPI's.
    Absolute,
}

fn narrow(bytes: i128) -> Result<isize> {
    ensure!(bytes.abs() <= LARGEST, Arg, "the datatype would span more than 2^48 bytes");
    Ok(isize::try_from(bytes)?)
}

fn length(name: &str, length: i32) -> Result<isize> {
    ensure!(length >= 0, Count, "{name} {length} is negative");
    Ok(length as isize)
}

fn absolute_unit(base: Base) -> isize {
    if Dialect::is_mpijava() { base.size() } else { 1 }
}

impl Unit {
    fn bytes(self, amount: i32, old: &Datatype) -> Result<isize> {
        let unit = if self == Self::Extents { old.extent() } else { absolute_unit(old.base) };
        narrow(i128::from(amount) * unit as i128)
    }
}

/// Gathers the bounds and totals of a type from its blocks.
struct Builder {
    sum: Datatype,
    has_bounds: bool,
}

impl Builder {
    fn new(base: Base) -> Self {
        Self { sum: Datatype::empty(base), has_bounds: false }
    }

    /// Adds `copies` of a block, `stride` bytes apart.
    fn add(&mut self, block: &Block, copies: isize, stride: isize) -> Result<()> {
        let (old, sum) = (&*block.old, &mut self.sum);
        let is_void = old.size == 0 && !old.lower.explicit && !old.upper.explicit;
        if block.length == 0 || copies == 0 || is_void {
            return Ok(());
        }
        // A type of markers alone has no element size yet, and keeps its bounds in elements.
        let scale = if old.base == Base::Any { absolute_unit(sum.base) } else { 1 } as i128;
        let last_item = (block.length - 1) as i128 * old.extent() as i128 * scale;
        let last_copy = (copies - 1) as i128 * stride as i128;
        let least = block.at as i128 + last_item.min(0) + last_copy.min(0);
        let most = block.at as i128 + last_item.max(0) + last_copy.max(0);

        let lower = Bound { at: narrow(least + old.lower.at as i128 * scale)?, ..old.lower };
        let upper = Bound { at: narrow(most + old.upper.at as i128 * scale)?, ..old.upper };
        if !self.has_bounds || (lower.explicit, -lower.at) > (sum.lower.explicit, -sum.lower.at) {
            sum.lower = lower;
        }
        if !self.has_bounds || (upper.explicit, upper.at) > (sum.upper.explicit, sum.upper.at) {
            sum.upper = upper;
        }
        self.has_bounds = true;
        if old.size == 0 {
            return Ok(());
        }

        let items = copies as i128 * block.length as i128;
        let size = narrow(items * old.size as i128)?;
        let data = narrow(least + old.data.start as i128)?..narrow(most + old.data.end as i128)?;
        let dense = old.dense
            && (block.length == 1 || old.is_contiguous())
            && (copies == 1 || stride == size / copies);
        if sum.size == 0 {
            (sum.data, sum.dense, sum.scalar, sum.atom) = (data, dense, old.scalar, old.atom);
        } else {
            sum.dense &= dense && data.start == sum.data.end;
            sum.data = sum.data.start.min(data.start)..sum.data.end.max(data.end);
            sum.scalar = sum.scalar.filter(|_| sum.scalar == old.scalar);
            sum.atom = sum.atom.filter(|_| sum.atom == old.atom);
        }
        sum.size = narrow(sum.size as i128 + size as i128)?;
        sum.elements += narrow(items * old.elements as i128)?;
        sum.pieces += copies * old.pieces(block.length);
        sum.alignment = sum.alignment.max(old.alignment);
        sum.depth = sum.depth.max(old.depth + 1);
        sum.over_reversed |= old.is_reversed();
        ensure!(sum.depth <= DEEPEST, Type, "datatypes nest at most {DEEPEST} deep");
        Ok(())
    }

    fn finish(self, map: Map) -> Datatype {
        let mut sum = self.sum;
        if !sum.upper.explicit {
            sum.upper.at += (-sum.extent()).rem_euclid(sum.alignment);
        }
        if sum.dense {
            sum.pieces = 1;
        }
        sum.map = map;
        sum.limited()
    }
}

impl Datatype {
    pub(super) fn empty(base: Base) -> Self {
        Self {
            map: Map::Leaf,
            base,
            size: 0,
            lower: Bound::default(),
            upper: Bound::default(),
            data: 0..0,
            alignment: 1,
            dense: true,
            most: FARTHEST >> 3,
            pieces: 0,
            elements: 0,
            depth: 0,
            over_reversed: false,
            scalar: None,
            atom: None,
            committed: AtomicBool::new(Dialect::is_mpijava()),
            raw: OnceCell::new(),
            packed: OnceCell::new(),
        }
    }

    fn strided(count: isize, length: isize, stride: isize, old: &Arc<Self>) -> Result<Self> {
        let block = Block { at: 0, length, old: old.clone() };
        let mut builder = Builder::new(old.base);
        builder.add(&block, count, stride)?;
        Ok(builder.finish(Map::Strided { count, stride, block }))
    }

    pub(super) fn listed(base: Base, mut blocks: Vec<Block>) -> Result<Self> {
        let mut builder = Builder::new(base);
        blocks.iter().try_for_each(|block| builder.add(block, 1, 0))?;
        blocks.retain(|block| block.length > 0 && block.old.size > 0);
        Ok(builder.finish(Map::Listed(blocks)))
    }

    /// One item of `old` at byte `at`.
    fn shifted(old: &Arc<Self>, at: isize) -> Result<Self> {
        Self::listed(old.base, vec![Block { at, length: 1, old: old.clone() }])
    }

    fn with_bounds(mut self, lower: isize, extent: isize) -> Self {
        self.lower = Bound { at: lower, explicit: true };
        self.upper = Bound { at: lower + extent, explicit: true };
        self.limited()
    }

    fn limited(self) -> Self {
        let largest = self.size.max(self.extent().abs()).max(1);
        Self { most: FARTHEST >> largest.ilog2() >> 1, ..self }
    }

    /// `MPI_Type_contiguous`.
    pub fn contiguous(count: i32, old: &Arc<Self>) -> Result<Self> {
        Self::strided(1, length("count", count)?, 0, old)
    }

    /// `MPI_Type_vector` and `MPI_Type_create_hvector`.
    pub fn vector(
        count: i32,
        block: i32,
        stride: i32,
        unit: Unit,
        old: &Arc<Self>,
    ) -> Result<Self> {
        let (count, block) = (length("count", count)?, length("block length", block)?);
        Self::strided(count, block, unit.bytes(stride, old)?, old)
    }

    /// `MPI_Type_indexed` and `MPI_Type_create_hindexed`.
    pub fn indexed(lengths: &[i32], starts: &[i32], unit: Unit, old: &Arc<Self>) -> Result<Self> {
        let blocks =
            blocks(lengths, starts, |_, start| Ok((unit.bytes(start, old)?, old.clone())))?;
        Self::listed(old.base, blocks)
    }

    /// `MPI_Type_create_struct`.
    pub fn structure(lengths: &[i32], starts: &[i32], olds: &[Arc<Self>]) -> Result<Self> {
        let Some(olds) = olds.get(..lengths.len()) else {
            fail!(Arg, "there are {} datatypes for {} blocks", olds.len(), lengths.len());
        };
        let mut base = Base::Of(Primitive::Byte);
        if Dialect::is_mpijava() {
            let mut bases = olds.iter().map(|old| old.base).filter(|&base| base != Base::Any);
            base = bases.next().unwrap_or(Base::Any);
            if let Some(other) = bases.find(|&other| other != base) {
                let (first, second) = (base.name(), other.name());
                fail!(Type, "a struct lies in one array, so it cannot mix {first} with {second}");
            }
        }
        let place = |at: usize, start| Ok((start as isize * absolute_unit(base), olds[at].clone()));
        Self::listed(base, blocks(lengths, starts, place)?)
    }

    /// `MPI_Type_create_resized`, in bytes.
    pub fn resized(old: &Arc<Self>, lower: i32, extent: i32) -> Result<Self> {
        Ok(Self::shifted(old, 0)?.with_bounds(lower as isize, extent as isize))
    }

    /// `MPI_Type_dup`.
    pub fn duplicate(old: &Arc<Self>) -> Result<Self> {
        let committed = AtomicBool::new(old.committed.load(Ordering::Relaxed));
        Ok(Self { committed, ..Self::shifted(old, 0)? })
    }

    /// `MPI_Type_create_subarray`. In row-major order the last dimension varies fastest.
    pub fn subarray(
        [sizes, subsizes, starts]: [&[i32]; 3],
        row_major: bool,
        old: &Arc<Self>,
    ) -> Result<Self> {
        let dimensions = sizes.len();
        let alike = dimensions > 0 && subsizes.len() == dimensions && starts.len() == dimensions;
        ensure!(
            alike,
            Arg,
            "sizes {sizes:?}, subsizes {subsizes:?} and starts {starts:?} must be alike in length"
        );
        let (mut part, mut step, mut at) = (old.clone(), old.extent(), 0);
        for turn in 0..dimensions {
            let axis = if row_major { dimensions - 1 - turn } else { turn };
            let [size, subsize, start] = [sizes, subsizes, starts].map(|all| all[axis] as isize);
            let inside = size > 0 && subsize >= 0 && start >= 0 && start + subsize <= size;
            ensure!(inside, Arg, "{subsize} from {start} leave dimension {axis}, which has {size}");
            let whole = narrow(size as i128 * step as i128)?;
            part = Arc::new(match turn {
                0 => Self::strided(1, subsize, 0, old)?,
                _ => Self::strided(subsize, 1, step, &part)?,
            });
            (at, step) = (at + start * step, whole);
        }
        Ok(Self::shifted(&part, at)?.with_bounds(0, step))
    }
}

fn blocks(
    lengths: &[i32],
    starts: &[i32],
    place: impl Fn(usize, i32) -> Result<(isize, Arc<Datatype>)>,
) -> Result<Vec<Block>> {
    let (count, given) = (lengths.len(), starts.len());
    ensure!(given >= count, Arg, "there are {given} displacements for {count} blocks");
    let block = |index: usize| {
        let (at, old) = place(index, starts[index])?;
        Ok(Block { at, length: length("block length", lengths[index])?, old })
    };
    (0..count).map(block).collect()
}
