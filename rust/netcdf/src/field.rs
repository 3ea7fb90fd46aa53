//! A variable as a grid sees it: the conventions for packing, missing values and coordinates.

use std::path::Path;

use crate::{
    cell::{Layout, Primitive},
    decode::{Decoder, Number},
    error::Result,
    source::{Attribute, File, Variable},
};

const MOST_DIMENSIONS: usize = 4;

/// A variable with the way to decode it. Records are not decoded.
pub struct Values {
    pub variable: Variable,
    decoder: Option<Decoder>,
}

/// A variable, and the coordinates of those of its dimensions that have any.
pub struct Field {
    pub values: Values,
    pub coordinates: Vec<Option<Values>>,
}

impl Field {
    /// Opens a variable of scalars to be read as `to`, or with no such type, one of records.
    pub fn open(path: &Path, name: &str, to: Option<Primitive>, raw: bool) -> Result<Self> {
        let file = File::open(path)?;
        let variable = file.variable(name)?;
        let rank = variable.dimensions.len();
        if !(1..=MOST_DIMENSIONS).contains(&rank) {
            fail!(Dimensions, "it has {rank} dimensions, and a grid has 1 to {MOST_DIMENSIONS}");
        }
        let mut coordinates = Vec::new();
        for dimension in &variable.dimensions {
            if !(1..=i32::MAX.unsigned_abs().into()).contains(&dimension.length) {
                let (name, length) = (&dimension.name, dimension.length);
                fail!(Dimensions, "dimension {name} has {length} cells, not 1 to {}", i32::MAX);
            }
            let found = file.coordinates(name, dimension)?;
            coordinates
                .push(found.map(|it| Values::new(it, Some(Primitive::F64), false)).transpose()?);
        }
        Ok(Self { values: Values::new(variable, to, raw)?, coordinates })
    }
}

impl Values {
    fn new(variable: Variable, to: Option<Primitive>, raw: bool) -> Result<Self> {
        let decoder = match (to, variable.layout.is_record()) {
            (Some(to), false) => Some(decoder(&variable, to, raw)?),
            (None, true) => None,
            (Some(_), true) => {
                fail!(Record, "it holds records: open it with type(CellType.RECORD)")
            }
            (None, false) => fail!(Record, "it holds plain numbers, not records"),
        };
        Ok(Self { variable, decoder })
    }

    /// The layout of the cells that [`Self::read`] returns, without their flag.
    pub fn layout(&self) -> Layout {
        match &self.decoder {
            Some(decoder) => Layout::scalar(decoder.to, cfg!(target_endian = "big")),
            None => self.variable.layout.clone(),
        }
    }

    pub fn is_flagged(&self) -> bool {
        self.decoder.as_ref().is_some_and(Decoder::is_flagged)
    }

    /// Reads a box, whose corner and extents are in the file's order of dimensions.
    pub fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        let stored = self.variable.read(start, count)?;
        Ok(match &self.decoder {
            Some(decoder) => decoder.decode(&stored),
            None => stored,
        })
    }
}

fn decoder(variable: &Variable, to: Primitive, raw: bool) -> Result<Decoder> {
    let declared = variable.layout.members[0].primitive;
    let from = match variable.attributes.get("_Unsigned") {
        Some(Attribute::Text(text)) if text.trim().eq_ignore_ascii_case("true") => {
            declared.unsigned()
        }
        _ => declared,
    };
    let (mut missing, mut packing) = (Vec::new(), None);
    if !raw {
        missing = numbers(variable, "_FillValue").unwrap_or_default();
        if missing.is_empty() {
            missing.extend(default_fill(declared));
        }
        // Text such as "none" marks no cell.
        missing.extend(numbers(variable, "missing_value").unwrap_or_default());
        let first = |name| numbers(variable, name).map(|all| all.first().map(|it| it.double()));
        let factors = (first("scale_factor")?.unwrap_or(1.0), first("add_offset")?.unwrap_or(0.0));
        packing = Some(factors).filter(|&factors| factors != (1.0, 0.0));
    }
    let mut missing: Vec<_> = missing.iter().filter_map(|it| it.as_stored_in(from)).collect();
    missing.dedup();
    let keeps_unsigned = to == Primitive::I8 && from == Primitive::U8 && packing.is_none();
    Ok(Decoder { from, to: if keeps_unsigned { from } else { to }, missing, packing })
}

/// An attribute's numbers, which some writers give as text. None if it is absent.
fn numbers(variable: &Variable, name: &str) -> Result<Vec<Number>> {
    match variable.attributes.get(name) {
        None => Ok(Vec::new()),
        Some(Attribute::Numbers(numbers)) => Ok(numbers.clone()),
        Some(Attribute::Text(text)) => match text.trim().trim_end_matches(['f', 'F']).parse() {
            Ok(number) => Ok(vec![Number::Floating(number)]),
            Err(_) => fail!(Variable, "attribute {name} is \"{text}\", which is not a number"),
        },
    }
}

/// What NetCDF puts in cells that were never written. Like `ncdump`, we take every byte for data.
fn default_fill(primitive: Primitive) -> Option<Number> {
    Some(match primitive {
        Primitive::I8 | Primitive::U8 => return None,
        Primitive::I16 => Number::Signed(-32_767),
        Primitive::U16 => Number::Unsigned(u16::MAX.into()),
        Primitive::I32 => Number::Signed(-2_147_483_647),
        Primitive::U32 => Number::Unsigned(u32::MAX.into()),
        Primitive::I64 => Number::Signed(i64::MIN + 2),
        Primitive::U64 => Number::Unsigned(u64::MAX - 1),
        Primitive::F32 | Primitive::F64 => Number::Floating(9.969_209_968_386_869e36),
    })
}
