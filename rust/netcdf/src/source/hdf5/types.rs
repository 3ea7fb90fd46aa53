//! From HDF5's datatypes to cells and attributes.

use rust_hdf5::{ByteOrder, DatatypeMessage as Datatype, H5Dataset};

use crate::{
    cell::{Layout, Member, Primitive},
    decode::Number,
    error::{Error, Result},
    source::Attribute,
};

const LARGEST_RECORD: usize = 1 << 16;

/// The primitive that holds every value of a type, if it is a number.
fn primitive(of: &Datatype) -> Option<Primitive> {
    let signed = match of.element_size() {
        1 => Primitive::I8,
        2 => Primitive::I16,
        4 => Primitive::I32,
        8 => Primitive::I64,
        _ => return None,
    };
    match of {
        Datatype::FixedPoint { signed: true, .. } => Some(signed),
        Datatype::FixedPoint { .. } | Datatype::BitField { .. } => Some(signed.unsigned()),
        Datatype::FloatingPoint { size: 8, .. } => Some(Primitive::F64),
        Datatype::FloatingPoint { .. } => Some(Primitive::F32),
        Datatype::Enum { base, .. } => primitive(base),
        _ => None,
    }
}

fn is_big_endian(of: &Datatype) -> bool {
    of.contains_byte_order(ByteOrder::BigEndian)
}

pub fn layout(of: &Datatype) -> Result<Layout> {
    if let Some(primitive) = primitive(of) {
        return Ok(Layout::scalar(primitive, is_big_endian(of)));
    }
    if !matches!(of, Datatype::Compound { .. }) {
        fail!(Variable, "its type is {of}, not a number of up to 8 bytes or a record");
    }
    let size = of.element_size() as usize;
    if size > LARGEST_RECORD {
        fail!(Record, "its records have {size} bytes, and the limit is {LARGEST_RECORD}");
    }
    let mut layout = Layout { size, members: Vec::new() };
    add_members(&mut layout, "", of, 0, 1)?;
    if layout.members.first().is_none_or(|it| it.name.is_empty()) {
        fail!(Record, "its records have no named members");
    }
    Ok(layout)
}

/// Adds `count` values of a type as members. Those of nested records are named `outer.inner`.
fn add_members(
    layout: &mut Layout,
    name: &str,
    of: &Datatype,
    offset: usize,
    count: usize,
) -> Result<()> {
    if let Datatype::VarLenString { .. } | Datatype::VarLenSequence { .. } = of {
        fail!(Record, "member {name} of its records has no fixed size");
    }
    let size = of.element_size() as usize;
    let bytes = size.saturating_mul(count);
    if bytes == 0
        || offset.saturating_add(bytes) > layout.size
        || layout.members.len() > layout.size
    {
        return Err(Error::damaged(format!("member {name} does not fit its record")));
    }
    let (primitive, count) = match of {
        Datatype::FixedString { .. } | Datatype::Opaque { .. } => (Primitive::U8, bytes),
        Datatype::Array { base, .. } => {
            let count = bytes / (base.element_size() as usize).max(1);
            return add_members(layout, name, base, offset, count);
        }
        Datatype::Compound { members, .. } => {
            for index in 0..count {
                for member in members {
                    let name = match (name, count) {
                        ("", _) => member.name.clone(),
                        (_, 1) => format!("{name}.{}", member.name),
                        _ => format!("{name}[{index}].{}", member.name),
                    };
                    let offset = offset + index * size + member.offset as usize;
                    add_members(layout, &name, &member.datatype, offset, 1)?;
                }
            }
            return Ok(());
        }
        // A record is not converted, so its floats must be Java's already.
        _ => match primitive(of).filter(|it| it.size() == size) {
            Some(it) if !it.is_floating() || of.ieee_format().is_some() => (it, count),
            _ => fail!(Record, "member {name} of its records is {of}, which Java does not have"),
        },
    };
    let is_big_endian = is_big_endian(of);
    layout.members.push(Member { name: name.into(), primitive, offset, count, is_big_endian });
    Ok(())
}

/// Reads an attribute. One that is absent is unreadable.
pub fn attribute(dataset: &H5Dataset, name: &str) -> Attribute {
    fn numbers<T>(values: Vec<T>, wrap: fn(T) -> Number) -> Attribute {
        Attribute::Numbers(values.into_iter().map(wrap).collect())
    }
    let read = || -> rust_hdf5::Result<_> {
        let attribute = dataset.attr(name)?;
        Ok(match primitive(&attribute.datatype()?) {
            None => Attribute::Text(attribute.read_strings_lossy()?.join(" ")),
            Some(it) if it.is_floating() => numbers(attribute.read_numeric_as()?, Number::Floating),
            Some(it) if it == it.unsigned() => {
                numbers(attribute.read_numeric_as()?, Number::Unsigned)
            }
            Some(_) => numbers(attribute.read_numeric_as()?, Number::Signed),
        })
    };
    read().unwrap_or_else(|error| Attribute::Unreadable(error.to_string()))
}
