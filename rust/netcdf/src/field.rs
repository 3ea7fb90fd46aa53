//! A variable as a grid sees it: the conventions for packing and missing values.

use std::path::Path;

use crate::{
    axis::{self, Kind},
    cell::{Layout, Primitive},
    decode::{Decoder, Number},
    error::Result,
    source::{self, Attribute, Variable},
};

const MOST_DIMENSIONS: usize = 4;

/// A variable with the way to decode it. Records are not decoded.
pub struct Values {
    pub variable: Variable,
    decoder: Option<Decoder>,
}

/// A variable, and the coordinates of each of its dimensions.
pub struct Field {
    pub values: Values,
    pub coordinates: Vec<(Kind, Option<Values>)>,
}

/// Which of a variable's attributes apply to its numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conventions {
    Raw,
    /// All but the valid range, which files often state as -180 to 180 for longitudes up to 360.
    Coordinates,
    All,
}

impl Field {
    /// Opens a variable of scalars to be read as `to`, or with no such type, one of records.
    pub fn open(
        path: &Path,
        name: &str,
        to: Option<Primitive>,
        conventions: Conventions,
    ) -> Result<Self> {
        let (file, name) = (source::open(path)?, &source::join("", name));
        let Some(dimensions) = file.dimensions(name)? else {
            let names = file.variables()?;
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            fail!(Variable, "the file has no such variable; it has {names}");
        };
        let rank = dimensions.len();
        if !(1..=MOST_DIMENSIONS).contains(&rank) {
            fail!(Dimensions, "it has {rank} dimensions, and a grid has 1 to {MOST_DIMENSIONS}");
        }
        let variable = file.variable(name, dimensions)?;
        let mut coordinates = Vec::new();
        for dimension in &variable.dimensions {
            if !(1..=i32::MAX.unsigned_abs().into()).contains(&dimension.length) {
                let (name, length) = (dimension.name(), dimension.length);
                fail!(Dimensions, "dimension {name} has {length} cells, not 1 to {}", i32::MAX);
            }
            let (kind, found) = axis::coordinates(&*file, name, &variable, dimension)?;
            let as_doubles = |it| Values::new(it, Some(Primitive::F64), Conventions::Coordinates);
            coordinates.push((kind, found.map(as_doubles).transpose()?));
        }
        Ok(Self { values: Values::new(variable, to, conventions)?, coordinates })
    }
}

impl Values {
    fn new(variable: Variable, to: Option<Primitive>, conventions: Conventions) -> Result<Self> {
        let decoder = match (to, variable.layout.is_record()) {
            (Some(to), false) => Some(decoder(&variable, to, conventions)?),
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

fn decoder(variable: &Variable, to: Primitive, conventions: Conventions) -> Result<Decoder> {
    let declared = variable.layout.members[0].primitive;
    let is_unsigned = variable.text("_Unsigned").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let from = if is_unsigned { declared.unsigned() } else { declared };
    let mut decoder = Decoder { from, to, missing: Vec::new(), valid: [None; 2], packing: None };
    if conventions != Conventions::Raw {
        let first = |name| numbers(variable, name).map(|all| all.first().map(|it| it.double()));
        let factors = (first("scale_factor")?.unwrap_or(1.0), first("add_offset")?.unwrap_or(0.0));
        decoder.packing = Some(factors).filter(|&factors| factors != (1.0, 0.0));
        let missing = missing(variable, declared)?;
        decoder.missing = missing.iter().filter_map(|it| it.as_stored_in(from)).collect();
        decoder.missing.dedup();
    }
    if conventions == Conventions::All {
        decoder.valid = valid_range(variable, declared, &decoder)?;
    }
    if to == Primitive::I8 && from == Primitive::U8 && decoder.packing.is_none() {
        decoder.to = from;
    }
    Ok(decoder)
}

fn missing(variable: &Variable, declared: Primitive) -> Result<Vec<Number>> {
    let mut missing = marks(variable, "_FillValue")?;
    // Like `ncdump`, we take every byte for data.
    if missing.is_empty() && declared.size() > 1 {
        missing.push(Number::default_fill(declared));
    }
    missing.extend(marks(variable, "missing_value")?);
    Ok(missing)
}

fn valid_range(
    variable: &Variable,
    declared: Primitive,
    decoder: &Decoder,
) -> Result<[Option<Number>; 2]> {
    let bounds = |name| -> Result<Vec<_>> {
        Ok(marks(variable, name)?.into_iter().map(|it| bound(it, declared, decoder)).collect())
    };
    Ok(match bounds("valid_range")?[..] {
        [least @ Some(_), greatest @ Some(_)] => [least, greatest],
        _ => [bounds("valid_min")?.pop().flatten(), bounds("valid_max")?.pop().flatten()],
    })
}

/// An end of the valid range as a stored value. The conventions give it the stored type, so one
/// that the type cannot hold, or a float for packed integers, is in other units and bounds nothing.
fn bound(end: Number, declared: Primitive, decoder: &Decoder) -> Option<Number> {
    let stored = end.as_stored_in(decoder.from)?;
    let is_marked_unsigned = declared != decoder.from;
    let is_unpacked =
        matches!(end, Number::Floating(_)) && decoder.packing.is_some() && !declared.is_floating();
    ((stored.double() == end.double() || is_marked_unsigned) && !is_unpacked).then_some(stored)
}

/// The numbers of an attribute that marks cells as missing. Text such as "none" marks no cell.
fn marks(variable: &Variable, name: &str) -> Result<Vec<Number>> {
    match variable.text(name) {
        Some(text) => Ok(parse(text).into_iter().collect()),
        None => numbers(variable, name),
    }
}

/// An attribute's numbers, which some writers give as text. None if it is absent.
fn numbers(variable: &Variable, name: &str) -> Result<Vec<Number>> {
    match variable.attributes.get(name) {
        None => Ok(Vec::new()),
        Some(Attribute::Numbers(numbers)) => Ok(numbers.clone()),
        Some(Attribute::Text(text)) => match parse(text) {
            Some(number) => Ok(vec![number]),
            None => fail!(Variable, "attribute {name} is \"{text}\", which is not a number"),
        },
        Some(Attribute::Unreadable(cause)) => {
            fail!(Variable, "attribute {name} cannot be read as a number: {cause}")
        }
    }
}

fn parse(text: &str) -> Option<Number> {
    text.trim().trim_end_matches(['f', 'F']).parse().ok().map(Number::Floating)
}
