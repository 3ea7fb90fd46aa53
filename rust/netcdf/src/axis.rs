//! Finds the coordinates of a dimension, by the COARDS and CF conventions.

use crate::{
    error::{Reason, Result},
    source::{Dimension, File, Variable, groups_around, join, split},
};

/// The constants of `mpi4j.grid.Variable.Coordinates`, in their order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The file gives none.
    None,
    Plain,
    Longitudes,
    /// The file gives some, but does not say to which of two dimensions they belong.
    Ambiguous,
    /// The file gives more or fewer than there are cells.
    Miscounted,
}

/// A variable of coordinates, and its path.
type Found = (String, Variable);

/// Returns what coordinates a dimension of the variable at `path` has, with their variable.
pub fn coordinates(
    file: &dyn File,
    path: &str,
    variable: &Variable,
    dimension: &Dimension,
) -> Result<(Kind, Option<Variable>)> {
    let mut found = None;
    if let Some(own) = &dimension.path {
        let nearby = groups_around(path).map(|group| join(group, dimension.name()));
        for candidate in nearby.chain([own.clone()]) {
            found = along(file, candidate, dimension)?;
            if found.is_some() {
                break;
            }
        }
    }
    if found.is_none() {
        let mut listed = listed(file, path, variable, dimension)?;
        let is_twice = variable.dimensions.iter().filter(|it| *it == dimension).count() > 1;
        if !listed.is_empty() && is_twice && dimension.path.is_none() {
            return Ok((Kind::Ambiguous, None));
        }
        // Both along one dimension are the places of stations or of a track, and no axis.
        if listed.iter().any(is_longitude) && listed.iter().any(is_latitude) {
            listed.retain(|it| !is_longitude(it) && !is_latitude(it));
        }
        let is_axis =
            |it: &Found| is_longitude(it) || is_latitude(it) || it.1.text("axis").is_some();
        found = listed.into_iter().min_by_key(|it| !is_axis(it));
    }
    Ok(match found {
        None => (Kind::None, None),
        Some((_, it)) if it.dimensions[0] != *dimension => (Kind::Miscounted, None),
        Some(it) if is_longitude(&it) => (Kind::Longitudes, Some(it.1)),
        Some(it) => (Kind::Plain, Some(it.1)),
    })
}

/// The variables along a dimension that the attribute `coordinates` names.
fn listed(
    file: &dyn File,
    path: &str,
    variable: &Variable,
    dimension: &Dimension,
) -> Result<Vec<Found>> {
    let mut listed = Vec::new();
    let names = variable.text("coordinates").unwrap_or_default();
    for name in names.split(|it: char| it.is_whitespace() || it == ',').filter(|it| !it.is_empty())
    {
        for candidate in groups_around(path).map(|group| join(group, name)) {
            if candidate != path && file.dimensions(&candidate)?.is_some() {
                listed.extend(along(file, candidate, dimension)?);
                break;
            }
        }
    }
    Ok(listed)
}

/// Opens a variable if it exists, holds numbers, and has this dimension and no other.
fn along(file: &dyn File, path: String, dimension: &Dimension) -> Result<Option<Found>> {
    let is_along = |all: &Vec<Dimension>| match (&all[..], &dimension.path) {
        ([only], Some(_)) => only.path == dimension.path,
        ([only], None) => only == dimension,
        _ => false,
    };
    let Some(dimensions) = file.dimensions(&path)?.filter(is_along) else { return Ok(None) };
    match file.variable(&path, dimensions) {
        Ok(variable) => Ok((!variable.layout.is_record()).then_some((path, variable))),
        Err(error) if matches!(error.reason, Reason::Variable | Reason::Record) => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_longitude(found: &Found) -> bool {
    is_in_degrees(found, &["east", "e"], &["longitude", "grid_longitude", "lon"])
}

fn is_latitude(found: &Found) -> bool {
    is_in_degrees(found, &["north", "n"], &["latitude", "grid_latitude", "lat"])
}

/// Whether the units are degrees in a direction, as in `degrees_east` or `degreeE`. Where they are
/// plain degrees or absent, the standard name or the variable's own decides.
fn is_in_degrees((path, variable): &Found, directions: &[&str], names: &[&str]) -> bool {
    let units = variable.text("units").unwrap_or_default().to_ascii_lowercase();
    let rest = ["degrees", "degree", "deg"].iter().find_map(|it| units.strip_prefix(it));
    match rest.map(|it| it.trim_start_matches(['_', ' '])) {
        Some(direction) if !direction.is_empty() => directions.contains(&direction),
        None if !units.is_empty() => false,
        _ => {
            let name = variable.text("standard_name").unwrap_or(split(path).1);
            names.iter().any(|it| it.eq_ignore_ascii_case(name))
        }
    }
}
