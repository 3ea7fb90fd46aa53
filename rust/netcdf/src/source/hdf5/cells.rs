//! Reads boxes of a dataset.

use std::{
    fs,
    sync::{Arc, Mutex, PoisonError},
};

use rust_hdf5::{
    FileLocking, FillValue, H5Dataset, format::messages::filter, swmr::SwmrFileReader,
};

use super::{File, chunks::ChunkCache};
use crate::{
    cell::{Layout, Primitive},
    decode::Number,
    error::{Error, Result},
    source::{Source, region::Region},
};

/// The filters that the reader can undo.
const FILTERS: [u16; 15] = [
    filter::FILTER_DEFLATE,
    filter::FILTER_SHUFFLE,
    filter::FILTER_FLETCHER32,
    filter::FILTER_SZIP,
    filter::FILTER_NBIT,
    filter::FILTER_SCALEOFFSET,
    filter::FILTER_BZIP2,
    filter::FILTER_LZF,
    filter::FILTER_BLOSC,
    filter::FILTER_BLOSC2,
    filter::FILTER_LZ4,
    filter::FILTER_BSHUF,
    filter::FILTER_ZSTD,
    filter::FILTER_BITGROOM,
    filter::FILTER_BITROUND,
];

enum Reader {
    Numbers(H5Dataset),
    /// A dataset is sliced only into a Rust type. This is the crate's way to slice it into bytes.
    Records {
        file: Box<Mutex<SwmrFileReader>>,
        path: String,
    },
}

pub struct Cells {
    reader: Reader,
    layout: Layout,
    /// The dataset's cells. The variable has more if another has made a shared dimension grow.
    extent: Region,
    /// What each of those further cells holds.
    fill: Vec<u8>,
    /// None unless the chunks are filtered, and so have to be read whole.
    cache: Option<ChunkCache>,
    file: Arc<fs::File>,
    file_length: u64,
}

impl Cells {
    pub fn new(
        file: &File,
        path: String,
        dataset: H5Dataset,
        layout: &Layout,
        chunk: &[u64],
    ) -> Result<Self> {
        let filters = dataset.filters()?;
        if let Some(unknown) = filters.iter().find(|it| !FILTERS.contains(&it.id)) {
            let (id, name) = (unknown.id, unknown.name.as_deref().unwrap_or("unnamed"));
            fail!(
                File,
                "the grid cannot decode its filter {id}, {name}: \
                 compress it anew with nccopy -F none -d 1"
            );
        }
        let shape = dataset.shape()?;
        let extent = Region::new(&vec![0; shape.len()], &shape);
        let fill = fill(&dataset, layout)?;
        let reader = if layout.is_record() {
            let records = SwmrFileReader::open_with_locking(&file.path, FileLocking::Disabled)?;
            Reader::Records { file: Box::new(Mutex::new(records)), path }
        } else {
            Reader::Numbers(dataset)
        };
        Ok(Self {
            reader,
            layout: layout.clone(),
            cache: (!filters.is_empty()).then(|| ChunkCache::new(&extent, chunk, layout.size)),
            extent,
            fill,
            file: file.file.clone(),
            file_length: file.file.metadata()?.len(),
        })
    }

    /// Reads a box that lies within the dataset.
    fn read_within(&self, region: &Region) -> Result<Vec<u8>> {
        match &self.cache {
            Some(cache) => cache.read(region, |region| self.read_file(region)),
            None => self.read_file(region),
        }
    }

    fn read_file(&self, Region { start, count }: &Region) -> Result<Vec<u8>> {
        let cells = match &self.reader {
            Reader::Numbers(dataset) => {
                read_numbers(dataset, self.layout.members[0].primitive, start, count)?
            }
            Reader::Records { file, path } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let mut cells = file.read_slice_raw(path, start, count)?;
                self.layout.make_native(&mut cells);
                cells
            }
        };
        // HDF5 reads zeros beyond the end of a file.
        if self.file.metadata()?.len() < self.file_length {
            return Err(Error::damaged("it has shrunk since it was opened"));
        }
        Ok(cells)
    }
}

impl Source for Cells {
    fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        let region = Region::new(start, count);
        let within = region.overlap(&self.extent);
        if within == region {
            return self.read_within(&region);
        }
        let mut cells = region.filled(&self.fill)?;
        if within.cells() > 0 {
            within.copy(&self.read_within(&within)?, self.layout.size, &region, &mut cells)?;
        }
        Ok(cells)
    }
}

/// The dataset's fill value, or else NetCDF's for the type.
fn fill(dataset: &H5Dataset, layout: &Layout) -> Result<Vec<u8>> {
    let mut cell = vec![0; layout.size];
    match dataset.fill_value()? {
        FillValue::UserDefined(stored) if stored.len() == layout.size => {
            cell = stored;
            layout.make_native(&mut cell);
        }
        _ if layout.is_record() => {}
        _ => {
            let primitive = layout.members[0].primitive;
            Number::default_fill(primitive).write(primitive, &mut cell);
        }
    }
    Ok(cell)
}

fn read_numbers(
    dataset: &H5Dataset,
    primitive: Primitive,
    start: &[u64],
    count: &[u64],
) -> Result<Vec<u8>> {
    macro_rules! read {
        ($type:ty) => {{
            let numbers = dataset.read_numeric_slice_as::<$type>(start, count)?;
            numbers.into_iter().map(<$type>::to_ne_bytes).collect::<Vec<_>>().into_flattened()
        }};
    }
    Ok(match primitive {
        Primitive::I8 => read!(i8),
        Primitive::U8 => read!(u8),
        Primitive::I16 => read!(i16),
        Primitive::U16 => read!(u16),
        Primitive::I32 => read!(i32),
        Primitive::U32 => read!(u32),
        Primitive::I64 => read!(i64),
        Primitive::U64 => read!(u64),
        Primitive::F32 => read!(f32),
        Primitive::F64 => read!(f64),
    })
}
