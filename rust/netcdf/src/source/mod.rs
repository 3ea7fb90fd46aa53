//! NetCDF files. No other module knows the crates that parse them.

mod classic;
mod hdf5;

use std::{collections::HashMap, fs, path::Path};

use netcdf_reader::{NcAttrValue, NcFile, NcGroup, NcType, NcVariable};

use crate::{
    cell::{Layout, Primitive},
    decode::Number,
    error::{Error, Reason, Result},
};

/// Where a variable's cells are.
trait Source: Send + Sync {
    /// Returns the cells of a box as the file holds them, the last dimension varying fastest.
    fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>>;
}

pub struct Dimension {
    pub name: String,
    pub length: u64,
    /// How many cells along it the file compresses together.
    pub chunk: u64,
}

pub enum Attribute {
    Numbers(Vec<Number>),
    Text(String),
}

/// An open variable. It keeps its file open.
pub struct Variable {
    pub dimensions: Vec<Dimension>,
    pub attributes: HashMap<String, Attribute>,
    pub layout: Layout,
    source: Box<dyn Source>,
}

impl Variable {
    /// Returns the cells of a box, in the machine's byte order.
    pub fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        let mut cells = self.source.read(start, count)?;
        self.layout.make_native(&mut cells);
        Ok(cells)
    }
}

enum Format {
    Classic(classic::File),
    Hdf5(hdf5::File),
}

/// A file whose header has been checked against its length.
pub struct File {
    root: NcGroup,
    format: Format,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for a writer.
        if !fs::metadata(path)?.is_file() {
            fail!(File, "it is not a regular file");
        }
        let header = NcFile::open(path)?;
        let format = match header.as_classic() {
            Some(classic) => Format::Classic(classic::File::open(path, classic.root_group())?),
            None => Format::Hdf5(hdf5::File::open(path)?),
        };
        Ok(Self { root: header.root_group()?.clone(), format })
    }

    /// Opens a variable, which is `group/name` if it is in a group.
    pub fn variable(&self, path: &str) -> Result<Variable> {
        let Some(header) = self.root.variable(path) else {
            let mut names = Vec::new();
            list_variables(&self.root, "", &mut names);
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            fail!(Variable, "the file has no such variable; it has {names}");
        };
        let is_record = matches!(header.dtype, NcType::Compound { .. });
        let (source, layout, chunks): (Box<dyn Source>, _, _) =
            match (&self.format, primitive(&header.dtype)) {
                (Format::Classic(file), Some(primitive)) => (
                    Box::new(file.cells(header, primitive)),
                    Layout::scalar(primitive, true),
                    vec![],
                ),
                (Format::Hdf5(file), primitive) if primitive.is_some() || is_record => {
                    let cells = file.cells(path, &header.shape())?;
                    let (layout, chunks) = (cells.layout()?, cells.chunks());
                    (Box::new(cells), layout, chunks)
                }
                _ => fail!(Variable, "its type is {:?}, not a number or a record", header.dtype),
            };
        let dimensions = header.dimensions.iter().enumerate().map(|(index, it)| Dimension {
            name: it.name.clone(),
            length: it.size,
            chunk: chunks.get(index).map_or(1, |&chunk| u64::from(chunk).min(it.size).max(1)),
        });
        Ok(Variable {
            dimensions: dimensions.collect(),
            attributes: attributes(header),
            layout,
            source,
        })
    }

    /// Opens the numeric variable that is named like a dimension of the variable at `path`, in that
    /// one's group or the nearest above.
    pub fn coordinates(&self, path: &str, dimension: &Dimension) -> Result<Option<Variable>> {
        let mut group = path;
        while !group.is_empty() {
            group = group.rsplit_once('/').map_or("", |(parent, _)| parent);
            let path = format!("{group}/{}", dimension.name);
            let path = path.trim_start_matches('/');
            let is_axis = |it: &NcVariable| {
                primitive(&it.dtype).is_some()
                    && matches!(&it.dimensions[..],
                        [only] if only.name == dimension.name && only.size == dimension.length)
            };
            if self.root.variable(path).is_some_and(is_axis) {
                return self.variable(path).map(Some);
            }
        }
        Ok(None)
    }
}

fn list_variables(group: &NcGroup, prefix: &str, names: &mut Vec<String>) {
    names.extend(group.variables.iter().map(|it| format!("{prefix}{}", it.name)));
    for child in &group.groups {
        list_variables(child, &format!("{prefix}{}/", child.name), names);
    }
}

fn primitive(of: &NcType) -> Option<Primitive> {
    Some(match of {
        NcType::Byte => Primitive::I8,
        NcType::UByte => Primitive::U8,
        NcType::Short => Primitive::I16,
        NcType::UShort => Primitive::U16,
        NcType::Int => Primitive::I32,
        NcType::UInt => Primitive::U32,
        NcType::Int64 => Primitive::I64,
        NcType::UInt64 => Primitive::U64,
        NcType::Float => Primitive::F32,
        NcType::Double => Primitive::F64,
        NcType::Enum { base, .. } => return primitive(base),
        _ => return None,
    })
}

fn attributes(variable: &NcVariable) -> HashMap<String, Attribute> {
    fn numbers<T: Copy + Into<W>, W>(values: &[T], wrap: fn(W) -> Number) -> Attribute {
        Attribute::Numbers(values.iter().map(|&value| wrap(value.into())).collect())
    }
    let convert = |value: &NcAttrValue| {
        Some(match value {
            NcAttrValue::Bytes(values) => numbers(values, Number::Signed),
            NcAttrValue::Shorts(values) => numbers(values, Number::Signed),
            NcAttrValue::Ints(values) => numbers(values, Number::Signed),
            NcAttrValue::Int64s(values) => numbers(values, Number::Signed),
            NcAttrValue::UBytes(values) => numbers(values, Number::Unsigned),
            NcAttrValue::UShorts(values) => numbers(values, Number::Unsigned),
            NcAttrValue::UInts(values) => numbers(values, Number::Unsigned),
            NcAttrValue::UInt64s(values) => numbers(values, Number::Unsigned),
            NcAttrValue::Floats(values) => numbers(values, Number::Floating),
            NcAttrValue::Doubles(values) => numbers(values, Number::Floating),
            NcAttrValue::UserDefined { values, .. } => {
                Attribute::Numbers(values.iter().filter_map(enum_number).collect())
            }
            text => Attribute::Text(text.as_string()?),
        })
    };
    variable
        .attributes
        .iter()
        .filter_map(|it| Some((it.name.clone(), convert(&it.value)?)))
        .collect()
}

fn enum_number(value: &netcdf_reader::NcValue) -> Option<Number> {
    let netcdf_reader::NcValue::Enum(member) = value else { return None };
    let whole = member.value.as_i128()?;
    whole.try_into().map(Number::Signed).or_else(|_| whole.try_into().map(Number::Unsigned)).ok()
}

impl From<netcdf_reader::Error> for Error {
    fn from(error: netcdf_reader::Error) -> Self {
        use netcdf_reader::Error::{InvalidMagic, Io, UnsupportedFeature, UnsupportedVersion};
        match error {
            Io(error) => error.into(),
            InvalidMagic | UnsupportedVersion(_) => {
                Self { reason: Reason::File, message: "it is not a NetCDF file".into() }
            }
            UnsupportedFeature(_) => Self { reason: Reason::File, message: error.to_string() },
            _ => Self::damaged(error),
        }
    }
}
