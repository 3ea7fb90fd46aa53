//! The header of a classic file: big-endian numbers, and byte strings padded to four bytes.

use std::{
    collections::HashMap,
    fs,
    io::{BufReader, ErrorKind, Read, Seek},
};

use crate::{
    cell::{Layout, Primitive},
    decode::Number,
    error::{Error, Result},
    source::{Attribute, Dimension},
};

const DIMENSION_TAG: u64 = 0x0a;
const VARIABLE_TAG: u64 = 0x0b;
const ATTRIBUTE_TAG: u64 = 0x0c;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Classic,
    Offset64,
    Cdf5,
}

impl Version {
    /// The version that a file's first four bytes name.
    pub fn of(magic: &[u8]) -> Option<Self> {
        match magic {
            b"CDF\x01" => Some(Self::Classic),
            b"CDF\x02" => Some(Self::Offset64),
            b"CDF\x05" => Some(Self::Cdf5),
            _ => None,
        }
    }
}

pub struct Header {
    /// The number of records, or None if the file was streamed, so that only its length tells.
    pub records: Option<u64>,
    pub variables: Vec<Entry>,
}

/// A variable. The dimension of the records has the length 0 here.
pub struct Entry {
    pub name: String,
    pub dimensions: Vec<Dimension>,
    pub attributes: HashMap<String, Attribute>,
    /// None for characters.
    pub primitive: Option<Primitive>,
    /// Where its first cell is.
    pub origin: u64,
}

impl Header {
    pub fn read(file: &fs::File, version: Version) -> Result<Self> {
        let mut parser = Parser { input: BufReader::new(file), version };
        parser.input.rewind()?;
        let _magic = parser.number(4)?;
        let streaming = if version == Version::Cdf5 { u64::MAX } else { u32::MAX.into() };
        let records = Some(parser.count()?).filter(|&records| records != streaming);
        let dimensions = parser.list(DIMENSION_TAG, |it| {
            Ok(Dimension { path: Some(it.name()?), length: it.count()? })
        })?;
        let _global = parser.list(ATTRIBUTE_TAG, Parser::attribute)?;
        Ok(Self { records, variables: parser.list(VARIABLE_TAG, |it| it.variable(&dimensions))? })
    }
}

struct Parser<'a> {
    input: BufReader<&'a fs::File>,
    version: Version,
}

impl Parser<'_> {
    fn number(&mut self, size: usize) -> Result<u64> {
        let mut bytes = [0; 8];
        self.input.read_exact(&mut bytes[8 - size..])?;
        Ok(u64::from_be_bytes(bytes))
    }

    fn count(&mut self) -> Result<u64> {
        self.number(if self.version == Version::Cdf5 { 8 } else { 4 })
    }

    /// Reads a count, and then so many items of a size.
    fn items(&mut self, size: usize) -> Result<Vec<u8>> {
        let length = self.count()?.saturating_mul(size as u64);
        let file = self.input.get_ref();
        if length > file.metadata()?.len() {
            return Err(std::io::Error::from(ErrorKind::UnexpectedEof).into());
        }
        let mut bytes = vec![0; usize::try_from(length).map_err(Error::damaged)?];
        self.input.read_exact(&mut bytes)?;
        let _padding = self.number(bytes.len().next_multiple_of(4) - bytes.len())?;
        Ok(bytes)
    }

    fn name(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.items(1)?).trim_end_matches('\0').into())
    }

    fn list<T>(&mut self, tag: u64, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (found, count) = (self.number(4)?, self.count()?);
        if found != tag && (found, count) != (0, 0) {
            return Err(Error::damaged(format!("its header has the tag {found} for {tag}")));
        }
        (0..count).map(|_| item(self)).collect()
    }

    /// Reads an `nc_type`, which is None for characters.
    fn primitive(&mut self) -> Result<Option<Primitive>> {
        Ok(Some(match self.number(4)? {
            1 => Primitive::I8,
            2 => return Ok(None),
            3 => Primitive::I16,
            4 => Primitive::I32,
            5 => Primitive::F32,
            6 => Primitive::F64,
            7 => Primitive::U8,
            8 => Primitive::U16,
            9 => Primitive::U32,
            10 => Primitive::I64,
            11 => Primitive::U64,
            other => return Err(Error::damaged(format!("its header has the type {other}"))),
        }))
    }

    fn attribute(&mut self) -> Result<(String, Attribute)> {
        let name = self.name()?;
        let Some(primitive) = self.primitive()? else {
            return Ok((name, Attribute::Text(self.name()?)));
        };
        let mut bytes = self.items(primitive.size())?;
        Layout::scalar(primitive, true).make_native(&mut bytes);
        let numbers = bytes.chunks_exact(primitive.size()).map(|it| Number::read(primitive, it));
        Ok((name, Attribute::Numbers(numbers.collect())))
    }

    fn variable(&mut self, all: &[Dimension]) -> Result<Entry> {
        let name = self.name()?;
        let mut dimensions = Vec::new();
        for _ in 0..self.count()? {
            let id = self.count()?;
            match usize::try_from(id).ok().and_then(|id| all.get(id)) {
                Some(it) if it.length > 0 || dimensions.is_empty() => dimensions.push(it.clone()),
                _ => return Err(Error::damaged(format!("{name} cannot have dimension {id}"))),
            }
        }
        let attributes = self.list(ATTRIBUTE_TAG, Self::attribute)?.into_iter().collect();
        let primitive = self.primitive()?;
        // The size follows from the dimensions, and this field cannot hold that of a large variable.
        let _size = self.count()?;
        let origin = self.number(if self.version == Version::Classic { 4 } else { 8 })?;
        Ok(Entry { name, dimensions, attributes, primitive, origin })
    }
}
