//! What a cell consists of.

use std::ops::Range;

/// The constants of `mpi4j.grid.Primitive`, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Primitive {
    pub const ALL: [Self; 10] = {
        use Primitive::*;
        [I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
    };

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The unsigned type of the same size, if there is one.
    pub fn unsigned(self) -> Self {
        match self {
            Self::I8 => Self::U8,
            Self::I16 => Self::U16,
            Self::I32 => Self::U32,
            Self::I64 => Self::U64,
            other => other,
        }
    }
}

/// A run of primitives within a cell.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub primitive: Primitive,
    pub offset: usize,
    pub count: usize,
    pub is_big_endian: bool,
}

impl Member {
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.count * self.primitive.size()
    }
}

/// A cell's size in bytes, and its members. A scalar has one member, without a name.
#[derive(Clone, Debug)]
pub struct Layout {
    pub size: usize,
    pub members: Vec<Member>,
}

impl Layout {
    pub fn scalar(primitive: Primitive, is_big_endian: bool) -> Self {
        let member = Member { name: String::new(), primitive, offset: 0, count: 1, is_big_endian };
        Self { size: primitive.size(), members: vec![member] }
    }

    pub fn is_record(&self) -> bool {
        !self.members[0].name.is_empty()
    }

    /// Turns cells from the file's byte order into the machine's.
    pub fn make_native(&self, cells: &mut [u8]) {
        let foreign = |member: &&Member| member.is_big_endian != cfg!(target_endian = "big");
        for member in self.members.iter().filter(foreign) {
            let swap: fn(&mut [u8]) = match member.primitive.size() {
                1 => continue,
                2 => reverse_each::<2>,
                4 => reverse_each::<4>,
                _ => reverse_each::<8>,
            };
            if member.bytes().len() == self.size {
                swap(cells);
            } else {
                cells.chunks_exact_mut(self.size).for_each(|cell| swap(&mut cell[member.bytes()]));
            }
        }
    }
}

fn reverse_each<const SIZE: usize>(bytes: &mut [u8]) {
    bytes.chunks_exact_mut(SIZE).for_each(<[u8]>::reverse);
}
