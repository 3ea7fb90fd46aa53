//! NetCDF-4 and plain HDF5, where a variable is a dataset.

mod cells;
mod chunks;
mod dimensions;
mod references;
mod types;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use rust_hdf5::{H5Dataset, H5File, Hdf5Error, format::FormatError};

use self::{cells::Cells, references::References};
use super::{Attribute, Dimension, Variable, join, split};
use crate::error::{Error, Reason, Result};

/// Starts the dataset's name if a variable is named like a dimension but is not its coordinates.
const NOT_COORDINATES: &str = "_nc4_non_coord_";

/// Starts the `NAME` of a dataset that only stands for a dimension.
const NO_VARIABLE: &str = "This is a netCDF dimension but not a netCDF variable";

pub struct File {
    hdf5: H5File,
    path: PathBuf,
    file: Arc<fs::File>,
    references: References,
}

impl File {
    pub fn open(file: fs::File, path: &Path) -> Result<Self> {
        // Parallel file systems often have no locks.
        let hdf5 = H5File::options().no_locking().open(path).map_err(|error| match error {
            Hdf5Error::Format(FormatError::InvalidSignature) => {
                Error { reason: Reason::File, message: "it is not a NetCDF file".into() }
            }
            _ => error.into(),
        })?;
        let file = Arc::new(file);
        let references = References::new(file.clone(), hdf5.userblock_size())?;
        Ok(Self { hdf5, path: path.into(), file, references })
    }

    /// The dataset of a variable, with its own path.
    fn find(&self, variable: &str) -> Result<Option<(String, H5Dataset)>> {
        let (group, name) = split(variable);
        for path in [variable.into(), join(group, &format!("{NOT_COORDINATES}{name}"))] {
            match self.hdf5.dataset(&path) {
                Ok(dataset) if is_variable(&dataset) => return Ok(Some((path, dataset))),
                Ok(_) | Err(Hdf5Error::NotFound(_) | Hdf5Error::DanglingLink { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    fn all_datasets(&self) -> Result<impl Iterator<Item = (String, H5Dataset)>> {
        Ok(self.datasets(self.references.paths()?.into_iter()))
    }

    /// Those of some paths that are datasets, and can be read.
    fn datasets(
        &self,
        paths: impl Iterator<Item = String>,
    ) -> impl Iterator<Item = (String, H5Dataset)> {
        paths.filter_map(|path| self.hdf5.dataset(&path).ok().map(|dataset| (path, dataset)))
    }
}

fn is_variable(dataset: &H5Dataset) -> bool {
    !matches!(types::attribute(dataset, "NAME"), Attribute::Text(it) if it.starts_with(NO_VARIABLE))
}

impl super::File for File {
    fn variables(&self) -> Result<Vec<String>> {
        let variables = self.all_datasets()?.filter(|(_, dataset)| is_variable(dataset));
        Ok(variables.map(|(path, _)| path.replace(NOT_COORDINATES, "")).collect())
    }

    fn dimensions(&self, path: &str) -> Result<Option<Vec<Dimension>>> {
        if path.is_empty() {
            return Ok(None);
        }
        self.find(path)?.map(|(path, dataset)| self.dimensions_of(&path, &dataset)).transpose()
    }

    fn variable(&self, path: &str, dimensions: Vec<Dimension>) -> Result<Variable> {
        let (path, dataset) = self.find(path)?.expect("it has dimensions");
        let layout = types::layout(&dataset.datatype()?)?;
        let attributes = dataset.attr_names()?.into_iter().map(|name| {
            let value = types::attribute(&dataset, &name);
            (name, value)
        });
        let attributes = attributes.collect();
        let mut chunk = dataset.chunk_dims().unwrap_or_default();
        chunk.resize(dimensions.len(), 1);
        for (chunk, dimension) in chunk.iter_mut().zip(&dimensions) {
            *chunk = (*chunk).min(dimension.length).max(1);
        }
        let source = Box::new(Cells::new(self, path, dataset, &layout, &chunk)?);
        Ok(Variable { dimensions, chunk, attributes, layout, source })
    }
}

impl From<Hdf5Error> for Error {
    fn from(error: Hdf5Error) -> Self {
        match error {
            Hdf5Error::Io(error) => error.into(),
            Hdf5Error::Format(error) => error.into(),
            Hdf5Error::Unsupported(_) | Hdf5Error::ExternalFileNotFound { .. } => {
                Self { reason: Reason::File, message: error.to_string() }
            }
            _ => Self::damaged(error),
        }
    }
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        match error {
            FormatError::UnsupportedFeature(_) => {
                Self { reason: Reason::File, message: error.to_string() }
            }
            _ => Self::damaged(error),
        }
    }
}
