//! The classic, 64-bit-offset and CDF-5 formats, where a variable is a plain array in the file.
//! Those along the unlimited dimension are interleaved: a record has one step of each.

mod header;

use std::{fs, os::unix::fs::FileExt, sync::Arc};

pub use self::header::Version;
use self::header::{Entry, Header};
use super::{Dimension, Source, Variable};
use crate::{
    cell::{Layout, Primitive},
    error::{Error, Result},
};

pub struct File {
    file: Arc<fs::File>,
    variables: Vec<Entry>,
    records: u64,
    record_stride: u64,
}

impl File {
    pub fn open(file: fs::File, version: Version) -> Result<Self> {
        let Header { records, variables } = Header::read(&file, version)?;
        let length = file.metadata()?.len();
        let in_records: Vec<_> = variables.iter().filter(|it| is_in_records(it)).collect();
        let record_stride = match in_records[..] {
            [only] => bytes(only),
            _ => in_records
                .iter()
                .map(|it| bytes(it).checked_next_multiple_of(4).unwrap_or(u64::MAX))
                .fold(0, u64::saturating_add),
        };
        let first_record = in_records.iter().map(|it| it.origin).min();
        let records = records.unwrap_or_else(|| {
            first_record.map_or(0, |first| length.saturating_sub(first) / record_stride)
        });
        let file = Self { file: Arc::new(file), variables, records, record_stride };
        for variable in &file.variables {
            let (name, end) = (&variable.name, file.end(variable));
            if end > length {
                return Err(Error::damaged(format!(
                    "its header has {name} end at byte {end}, but it has {length} bytes"
                )));
            }
            if !is_in_records(variable) && records > 1 && first_record.is_some_and(|it| end > it) {
                return Err(Error::damaged(format!("its header has {name} among the records")));
            }
        }
        Ok(file)
    }

    /// Where a variable's last cell ends.
    fn end(&self, variable: &Entry) -> u64 {
        let records = if is_in_records(variable) { self.records } else { 1 };
        let Some(last) = records.checked_sub(1) else { return 0 };
        let last_record = last.saturating_mul(self.record_stride);
        variable.origin.saturating_add(last_record).saturating_add(bytes(variable))
    }

    fn find(&self, name: &str) -> Option<&Entry> {
        self.variables.iter().find(|it| it.name == name)
    }
}

fn is_in_records(variable: &Entry) -> bool {
    variable.dimensions.first().is_some_and(|it| it.length == 0)
}

/// The size of a variable, or of its part of a record.
fn bytes(variable: &Entry) -> u64 {
    let size = variable.primitive.map_or(1, Primitive::size) as u64;
    variable.dimensions.iter().fold(size, |bytes, it| bytes.saturating_mul(it.length.max(1)))
}

impl super::File for File {
    fn variables(&self) -> Result<Vec<String>> {
        Ok(self.variables.iter().map(|it| it.name.clone()).collect())
    }

    fn dimensions(&self, path: &str) -> Result<Option<Vec<Dimension>>> {
        Ok(self.find(path).map(|variable| {
            let mut dimensions = variable.dimensions.clone();
            if is_in_records(variable) {
                dimensions[0].length = self.records;
            }
            dimensions
        }))
    }

    fn variable(&self, path: &str, dimensions: Vec<Dimension>) -> Result<Variable> {
        let entry = self.find(path).expect("it has dimensions");
        let Some(primitive) = entry.primitive else {
            fail!(Variable, "its type is char, not a number or a record");
        };
        let mut strides = vec![0; dimensions.len()];
        let mut next = primitive.size() as u64;
        for (stride, dimension) in strides.iter_mut().zip(&dimensions).rev() {
            (*stride, next) = (next, next.saturating_mul(dimension.length));
        }
        if is_in_records(entry) {
            strides[0] = self.record_stride;
        }
        let layout = Layout::scalar(primitive, true);
        let (file, origin) = (self.file.clone(), entry.origin);
        Ok(Variable {
            chunk: vec![1; dimensions.len()],
            dimensions,
            attributes: entry.attributes.clone(),
            layout: layout.clone(),
            source: Box::new(Cells { file, origin, layout, strides }),
        })
    }
}

struct Cells {
    file: Arc<fs::File>,
    origin: u64,
    layout: Layout,
    /// In bytes, for each dimension.
    strides: Vec<u64>,
}

impl Source for Cells {
    fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        let size = self.layout.size as u64;
        // The innermost dimensions that lie together in the file are read in one go.
        let (mut outer, mut run) = (count.len(), size);
        while outer > 0 && self.strides[outer - 1] == run {
            outer -= 1;
            run *= count[outer];
        }
        let corner: u64 = start.iter().zip(&self.strides).map(|(at, stride)| at * stride).sum();
        let bytes = |bytes: u64| usize::try_from(bytes).map_err(Error::damaged);
        let mut cells = vec![0; bytes(count.iter().product::<u64>() * size)?];
        for (mut number, cells) in (0..).zip(cells.chunks_exact_mut(bytes(run)?)) {
            let mut offset = self.origin + corner;
            for dimension in (0..outer).rev() {
                offset += number % count[dimension] * self.strides[dimension];
                number /= count[dimension];
            }
            self.file.read_exact_at(cells, offset)?;
        }
        self.layout.make_native(&mut cells);
        Ok(cells)
    }
}
