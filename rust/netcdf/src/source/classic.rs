//! The classic, 64-bit-offset and CDF-5 formats, where a variable is a plain array in the file.
//!
//! The reader crate maps the file, so one that shrinks while a grid is open would kill the process
//! with SIGBUS; and its other way in fails on headers over 64 KiB. So it only parses the header.

use std::{fs, os::unix::fs::FileExt, path::Path, sync::Arc};

use netcdf_reader::{NcGroup, NcVariable, classic::data::compute_record_stride};

use super::Source;
use crate::{
    cell::Primitive,
    error::{Error, Result},
};

pub struct File {
    file: Arc<fs::File>,
    record_stride: u64,
}

impl File {
    pub fn open(path: &Path, header: &NcGroup) -> Result<Self> {
        let file = fs::File::open(path)?;
        let length = file.metadata()?.len();
        let record_stride = compute_record_stride(&header.variables)?;
        for variable in &header.variables {
            let end = end(variable, record_stride);
            if end > length {
                let name = &variable.name;
                return Err(Error::damaged(format!(
                    "its header has {name} end at byte {end}, but it has {length} bytes"
                )));
            }
        }
        Ok(Self { file: Arc::new(file), record_stride })
    }

    pub fn cells(&self, variable: &NcVariable, primitive: Primitive) -> Cells {
        let size = primitive.size() as u64;
        let mut strides = variable.shape();
        let mut stride = size;
        for length in strides.iter_mut().rev() {
            (*length, stride) = (stride, stride.saturating_mul(*length));
        }
        if variable.is_record_var {
            strides[0] = self.record_stride;
        }
        Cells { file: self.file.clone(), origin: variable.data_offset, size, strides }
    }
}

/// Where a variable's last cell ends.
fn end(variable: &NcVariable, record_stride: u64) -> u64 {
    let size = variable.dtype.size().map_or(u64::MAX, |size| size as u64);
    let shape = variable.shape();
    let (records, within) = match shape.split_first() {
        Some((0, _)) => return 0,
        Some((&records, within)) if variable.is_record_var => (records, within),
        _ => (1, &shape[..]),
    };
    let bytes = within.iter().fold(size, |bytes, &length| bytes.saturating_mul(length));
    let last_record = (records - 1).saturating_mul(record_stride);
    variable.data_offset.saturating_add(last_record).saturating_add(bytes)
}

pub struct Cells {
    file: Arc<fs::File>,
    origin: u64,
    size: u64,
    /// In bytes, for each dimension.
    strides: Vec<u64>,
}

impl Source for Cells {
    fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        // The innermost dimensions that lie together in the file are read in one go.
        let (mut outer, mut run) = (count.len(), self.size);
        while outer > 0 && self.strides[outer - 1] == run {
            outer -= 1;
            run *= count[outer];
        }
        let corner: u64 = start.iter().zip(&self.strides).map(|(at, stride)| at * stride).sum();
        let bytes = |bytes: u64| usize::try_from(bytes).map_err(Error::damaged);
        let mut cells = vec![0; bytes(count.iter().product::<u64>() * self.size)?];
        for (mut number, cells) in (0..).zip(cells.chunks_exact_mut(bytes(run)?)) {
            let mut offset = self.origin + corner;
            for dimension in (0..outer).rev() {
                offset += number % count[dimension] * self.strides[dimension];
                number /= count[dimension];
            }
            self.file.read_exact_at(cells, offset)?;
        }
        Ok(cells)
    }
}
