//! From a file's numbers to a grid's: missing values, unpacking and Java's casts.

use crate::cell::Primitive;

/// A number of any NetCDF type, without loss. Only those of one variant are to be compared.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    Floating(f64),
}

#[allow(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    reason = "these are Java's casts"
)]
impl Number {
    /// What NetCDF puts in cells that were never written.
    pub fn default_fill(primitive: Primitive) -> Self {
        match primitive {
            Primitive::I8 => Self::Signed(-127),
            Primitive::U8 => Self::Unsigned(u8::MAX.into()),
            Primitive::I16 => Self::Signed(-32_767),
            Primitive::U16 => Self::Unsigned(u16::MAX.into()),
            Primitive::I32 => Self::Signed(-2_147_483_647),
            Primitive::U32 => Self::Unsigned(u32::MAX.into()),
            Primitive::I64 => Self::Signed(i64::MIN + 2),
            Primitive::U64 => Self::Unsigned(u64::MAX - 1),
            Primitive::F32 | Primitive::F64 => Self::Floating(9.969_209_968_386_869e36),
        }
    }

    #[inline(always)]
    pub fn read(primitive: Primitive, bytes: &[u8]) -> Self {
        macro_rules! read {
            ($variant:ident, $type:ty) => {
                Self::$variant(<$type>::from_ne_bytes(bytes.try_into().expect("one cell")).into())
            };
        }
        match primitive {
            Primitive::I8 => read!(Signed, i8),
            Primitive::U8 => read!(Unsigned, u8),
            Primitive::I16 => read!(Signed, i16),
            Primitive::U16 => read!(Unsigned, u16),
            Primitive::I32 => read!(Signed, i32),
            Primitive::U32 => read!(Unsigned, u32),
            Primitive::I64 => read!(Signed, i64),
            Primitive::U64 => read!(Unsigned, u64),
            Primitive::F32 => read!(Floating, f32),
            Primitive::F64 => read!(Floating, f64),
        }
    }

    #[inline(always)]
    pub fn write(self, primitive: Primitive, bytes: &mut [u8]) {
        match primitive {
            Primitive::I8 | Primitive::U8 => bytes[0] = self.int().to_le_bytes()[0],
            Primitive::I16 | Primitive::U16 => {
                bytes[..2].copy_from_slice(&(self.int() as i16).to_ne_bytes());
            }
            Primitive::I32 | Primitive::U32 => {
                bytes[..4].copy_from_slice(&self.int().to_ne_bytes())
            }
            Primitive::I64 | Primitive::U64 => {
                bytes[..8].copy_from_slice(&self.long().to_ne_bytes());
            }
            Primitive::F32 => bytes[..4].copy_from_slice(&self.float().to_ne_bytes()),
            Primitive::F64 => bytes[..8].copy_from_slice(&self.double().to_ne_bytes()),
        }
    }

    fn int(self) -> i32 {
        match self {
            Self::Floating(value) => value as i32,
            whole => whole.long() as i32,
        }
    }

    fn long(self) -> i64 {
        match self {
            Self::Signed(value) => value,
            Self::Unsigned(value) => value as i64,
            Self::Floating(value) => value as i64,
        }
    }

    fn float(self) -> f32 {
        match self {
            Self::Signed(value) => value as f32,
            Self::Unsigned(value) => value as f32,
            Self::Floating(value) => value as f32,
        }
    }

    pub fn double(self) -> f64 {
        match self {
            Self::Signed(value) => value as f64,
            Self::Unsigned(value) => value as f64,
            Self::Floating(value) => value,
        }
    }

    /// What a cell of type `primitive` holds where an attribute, which may have another type,
    /// names this number. None if no such cell can hold it.
    pub fn as_stored_in(self, primitive: Primitive) -> Option<Self> {
        let whole = match (self, primitive) {
            (_, Primitive::F32) => return Some(Self::Floating(self.float().into())),
            (_, Primitive::F64) => return Some(Self::Floating(self.double())),
            (Self::Signed(value), _) => value.into(),
            (Self::Unsigned(value), _) => value.into(),
            (Self::Floating(value), _) if value.fract() == 0.0 => value as i128,
            (Self::Floating(_), _) => return None,
        };
        let values = 1_i128 << (8 * primitive.size());
        if primitive == primitive.unsigned() {
            // A classic file has to write the attributes of an `_Unsigned` variable as signed.
            let fits = (-values / 2..values).contains(&whole);
            u64::try_from(whole.rem_euclid(values)).ok().filter(|_| fits).map(Self::Unsigned)
        } else {
            let fits = (-values / 2..values / 2).contains(&whole);
            i64::try_from(whole).ok().filter(|_| fits).map(Self::Signed)
        }
    }
}

/// Turns a variable's scalars into a grid's cells.
#[derive(Debug)]
pub struct Decoder {
    pub from: Primitive,
    pub to: Primitive,
    /// The stored values that stand for none.
    pub missing: Vec<Number>,
    /// The least and the greatest stored value that are not missing.
    pub valid: [Option<Number>; 2],
    /// The scale and the offset.
    pub packing: Option<(f64, f64)>,
}

impl Decoder {
    /// Integers have no NaN, so where one can be missing, a byte after each says whether it is.
    pub fn is_flagged(&self) -> bool {
        let marks_some = !self.missing.is_empty() || self.valid != [None; 2];
        !self.to.is_floating() && (self.from.is_floating() || marks_some)
    }

    #[inline(always)]
    fn is_missing(&self, raw: Number) -> bool {
        let [least, greatest] = self.valid;
        self.missing.contains(&raw)
            || least.is_some_and(|it| raw < it)
            || greatest.is_some_and(|it| raw > it)
    }

    pub fn decode(&self, stored: &[u8]) -> Vec<u8> {
        let is_flagged = self.is_flagged();
        let stride = self.to.size() + usize::from(is_flagged);
        let mut cells = vec![0; stored.len() / self.from.size() * stride];
        for (stored, cell) in
            stored.chunks_exact(self.from.size()).zip(cells.chunks_exact_mut(stride))
        {
            let raw = Number::read(self.from, stored);
            let value = match self.packing {
                _ if self.is_missing(raw) => Number::Floating(f64::NAN),
                Some((scale, offset)) => Number::Floating(raw.double() * scale + offset),
                None => raw,
            };
            value.write(self.to, cell);
            if is_flagged {
                cell[stride - 1] = value.double().is_nan().into();
            }
        }
        cells
    }
}
