//! NetCDF-4, where a variable is an HDF5 dataset.

use std::path::Path;

use hdf5_reader::{
    ByteOrder, Dataset, Datatype, H5Type, Hdf5File, SliceInfo, SliceInfoElem, StringSize,
    dtype_element_size, error::Result as Hdf5Result,
};
use netcdf_reader::nc4::types::hdf5_to_nc_type;
use smallvec::SmallVec;

use super::{Source, primitive};
use crate::{
    cell::{Layout, Member, Primitive},
    error::{Error, Reason, Result},
};

const LARGEST_RECORD: usize = 1 << 16;

pub struct File(Hdf5File);

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let file = Hdf5File::open(path)?;
        let (claimed, length) = (file.superblock().eof_address, file.storage().len());
        if claimed > length {
            return Err(Error::damaged(format!(
                "its header claims {claimed} bytes, but it has {length}"
            )));
        }
        Ok(Self(file))
    }

    /// `shape` can exceed the dataset's, if another variable has made a shared dimension grow.
    pub fn cells(&self, path: &str, shape: &[u64]) -> Result<Cells> {
        Ok(Cells(self.0.dataset(path)?.with_padded_shape(shape)?))
    }
}

pub struct Cells(Dataset);

impl Cells {
    pub fn chunks(&self) -> Vec<u32> {
        self.0.chunks().unwrap_or_default()
    }

    pub fn layout(&self) -> Result<Layout> {
        let size = dtype_element_size(self.0.dtype())?;
        if size > LARGEST_RECORD {
            fail!(Record, "its records have {size} bytes, and the limit is {LARGEST_RECORD}");
        }
        let mut layout = Layout { size, members: Vec::new() };
        add_members(&mut layout, "", self.0.dtype(), 0, 1)?;
        if layout.members.is_empty() {
            fail!(Record, "its records have no members");
        }
        Ok(layout)
    }

    fn read_as<T: H5Type + AsRef<[u8]>>(&self, selection: &SliceInfo) -> Result<Vec<u8>> {
        let cells = self.0.read_slice::<T>(selection)?;
        let mut bytes = Vec::with_capacity(cells.len() * T::element_size(self.0.dtype()));
        cells.iter().for_each(|cell| bytes.extend_from_slice(cell.as_ref()));
        Ok(bytes)
    }
}

/// Adds `count` values of a type as members. Those of nested records are named `outer.inner`.
fn add_members(
    layout: &mut Layout,
    name: &str,
    of: &Datatype,
    offset: usize,
    count: usize,
) -> Result<()> {
    let size = dtype_element_size(of)?;
    let bytes = size.saturating_mul(count);
    if bytes == 0
        || offset.saturating_add(bytes) > layout.size
        || layout.members.len() > layout.size
    {
        return Err(Error::damaged(format!("member {name} does not fit its record")));
    }
    let (primitive, count, order) = match of {
        Datatype::FixedPoint { byte_order, .. } | Datatype::FloatingPoint { byte_order, .. } => {
            let primitive = primitive(&hdf5_to_nc_type(of)?).expect("a number is a primitive");
            (primitive, count, *byte_order)
        }
        Datatype::String { size: StringSize::Fixed(_), .. } | Datatype::Opaque { .. } => {
            (Primitive::U8, bytes, ByteOrder::LittleEndian)
        }
        Datatype::Enum { base, .. } => return add_members(layout, name, base, offset, count),
        Datatype::Array { base, .. } => {
            let count = bytes / dtype_element_size(base)?.max(1);
            return add_members(layout, name, base, offset, count);
        }
        Datatype::Compound { fields, .. } => {
            for index in 0..count {
                for field in fields {
                    let name = match (name, count) {
                        ("", _) => field.name.clone(),
                        (_, 1) => format!("{name}.{}", field.name),
                        _ => format!("{name}[{index}].{}", field.name),
                    };
                    let offset = offset + index * size + field.byte_offset as usize;
                    add_members(layout, &name, &field.datatype, offset, 1)?;
                }
            }
            return Ok(());
        }
        _ => fail!(Record, "member {name} of its records has no fixed size"),
    };
    let is_big_endian = order == ByteOrder::BigEndian;
    layout.members.push(Member { name: name.into(), primitive, offset, count, is_big_endian });
    Ok(())
}

impl Source for Cells {
    fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        let range = |(&start, count)| SliceInfoElem::Slice { start, end: start + count, step: 1 };
        let selection = SliceInfo { selections: start.iter().zip(count).map(range).collect() };
        match self.0.raw_element_size()? {
            1 => self.read_as::<Bytes<[u8; 1]>>(&selection),
            2 => self.read_as::<Bytes<[u8; 2]>>(&selection),
            4 => self.read_as::<Bytes<[u8; 4]>>(&selection),
            8 => self.read_as::<Bytes<[u8; 8]>>(&selection),
            _ => self.read_as::<Bytes<Record>>(&selection),
        }
    }
}

/// A cell as the file holds it. The reader slices a dataset only into cells of some Rust type.
#[derive(Clone)]
struct Bytes<T>(T);

/// Room for a cell of any size, which needs no allocation for the usual ones.
#[derive(Clone)]
struct Record(SmallVec<[u8; 32]>);

impl From<&[u8]> for Record {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl AsRef<[u8]> for Record {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl<T: AsRef<[u8]>> AsRef<[u8]> for Bytes<T> {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<T: Clone + Send + for<'a> TryFrom<&'a [u8]>> H5Type for Bytes<T> {
    fn hdf5_type() -> Datatype {
        Datatype::Opaque { size: 0, tag: String::new() }
    }

    fn from_bytes(bytes: &[u8], _: &Datatype) -> Hdf5Result<Self> {
        let wrong_size =
            |_| hdf5_reader::error::Error::InvalidData("a cell of another size".into());
        T::try_from(bytes).map(Self).map_err(wrong_size)
    }

    fn element_size(of: &Datatype) -> usize {
        dtype_element_size(of).unwrap_or_default()
    }
}

impl From<hdf5_reader::error::Error> for Error {
    fn from(error: hdf5_reader::error::Error) -> Self {
        use hdf5_reader::error::Error::{Io, UnsupportedFilter};
        match error {
            Io(error) => error.into(),
            UnsupportedFilter(_) => Self {
                reason: Reason::File,
                message: format!("{error}: compress it anew with nccopy -F none -d 1"),
            },
            _ => Self::damaged(error),
        }
    }
}
