//! NetCDF files. No other module knows their formats, or the crate that reads HDF5.

mod classic;
mod hdf5;
mod region;

use std::{collections::HashMap, fs, io::Read, path::Path};

use crate::{cell::Layout, decode::Number, error::Result};

/// A file whose header has been checked against its length. The path of a variable is
/// `group/name` if it is in a group.
pub trait File {
    /// The paths of all variables.
    fn variables(&self) -> Result<Vec<String>>;

    /// The dimensions of a variable, or None if there is no such variable.
    fn dimensions(&self, path: &str) -> Result<Option<Vec<Dimension>>>;

    /// Opens a variable, given what [`Self::dimensions`] returned for it.
    fn variable(&self, path: &str, dimensions: Vec<Dimension>) -> Result<Variable>;
}

/// Where a variable's cells are.
trait Source: Send + Sync {
    /// Returns the cells of a box in the machine's byte order, the last dimension varying fastest.
    fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>>;
}

#[derive(Clone, PartialEq, Eq)]
pub struct Dimension {
    /// `group/name`, or None if the file does not name the dimension, as plain HDF5 need not.
    pub path: Option<String>,
    pub length: u64,
}

impl Dimension {
    pub fn name(&self) -> &str {
        self.path.as_deref().map_or("(unnamed)", |path| split(path).1)
    }
}

#[derive(Clone)]
pub enum Attribute {
    Numbers(Vec<Number>),
    /// Bytes that are not UTF-8 have become U+FFFD.
    Text(String),
    /// Why it is neither. That matters only if the attribute is needed.
    Unreadable(String),
}

/// An open variable. It keeps its file open.
pub struct Variable {
    pub dimensions: Vec<Dimension>,
    /// How many cells along each dimension the file stores together.
    pub chunk: Vec<u64>,
    pub attributes: HashMap<String, Attribute>,
    pub layout: Layout,
    source: Box<dyn Source>,
}

impl Variable {
    /// Returns the cells of a box, in the machine's byte order.
    pub fn read(&self, start: &[u64], count: &[u64]) -> Result<Vec<u8>> {
        self.source.read(start, count)
    }

    /// An attribute that is text, without the space around it.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.attributes.get(name) {
            Some(Attribute::Text(text)) => Some(text.trim()),
            _ => None,
        }
    }
}

pub fn open(path: &Path) -> Result<Box<dyn File>> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        fail!(File, "it is not a regular file");
    }
    let file = fs::File::open(path)?;
    let mut magic = Vec::new();
    (&file).take(4).read_to_end(&mut magic)?;
    Ok(match classic::Version::of(&magic) {
        Some(version) => Box::new(classic::File::open(file, version)?),
        None => Box::new(hdf5::File::open(file, path)?),
    })
}

/// Splits a path into its group, which is empty for the root, and its name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Follows a path from a group. It may start with `/`, and hold `.` and `..`.
pub fn join(group: &str, path: &str) -> String {
    let mut names = Vec::new();
    let start = if path.starts_with('/') { "" } else { group };
    for name in start.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// The group of a path, and then each group above it.
pub fn groups_around(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(split(path).0), |group| (!group.is_empty()).then(|| split(group).0))
}
