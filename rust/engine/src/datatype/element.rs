//! What a sender's and a receiver's datatypes must agree on.

use serde::{Deserialize, Serialize};

use super::{Base, Datatype, Primitive};

/// What all data of a datatype consist of. The first are numbered as the primitives are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(u8)]
pub(crate) enum Element {
    Byte,
    Boolean,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Objects,
    /// Packed data, or several primitives.
    Mixed,
    /// There are no data, or none that another rank's must match.
    Unknown,
}

impl Element {
    pub const COUNT: usize = Self::ALL.len();

    pub const ALL: [Self; 11] = {
        use Element::*;
        [Byte, Boolean, Char, Short, Int, Long, Float, Double, Objects, Mixed, Unknown]
    };

    /// Bytes and packed data match every element.
    #[inline(always)]
    pub fn is_typed(self) -> bool {
        (Self::Boolean as u8..=Self::Objects as u8).contains(&(self as u8))
    }

    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        self != other && self.is_typed() && other.is_typed()
    }

    pub fn primitive(self) -> Option<Primitive> {
        Primitive::ALL.get(self as usize).copied()
    }

    /// So many bytes of this in words, as in `4 INT`.
    pub fn amount(self, bytes: i64) -> String {
        match self.primitive() {
            Some(primitive) if bytes % primitive.size() as i64 == 0 => {
                format!("{} {}", bytes / primitive.size() as i64, primitive.name().to_uppercase())
            }
            _ if self == Self::Objects => "objects".into(),
            _ => format!("{bytes} bytes"),
        }
    }

    /// Its name without a number.
    pub fn name(self) -> String {
        match self.primitive() {
            Some(primitive) => primitive.name().to_uppercase(),
            None if self == Self::Objects => "objects".into(),
            None => "bytes".into(),
        }
    }
}

impl Datatype {
    #[inline(always)]
    pub(crate) fn element(&self) -> Element {
        match self.scalar {
            Some(primitive) => Element::ALL[primitive as usize],
            None if self.base == Base::Object => Element::Objects,
            None => Element::Mixed,
        }
    }
}
