//! NetCDF's dimensions, found as libnetcdf finds them. Each is a dataset, called a dimension scale,
//! which also holds the coordinates if there are any.

use rust_hdf5::{H5Dataset, LinkClass};

use super::{File, is_variable, types::attribute};
use crate::{
    decode::Number,
    error::{Error, Result},
    source::{Attribute, Dimension, groups_around, join, split},
};

impl File {
    pub(super) fn dimensions_of(&self, path: &str, dataset: &H5Dataset) -> Result<Vec<Dimension>> {
        let mut scales = self.scales_of(path, dataset)?;
        let (shape, limits) = (dataset.shape()?, dataset.max_shape()?);
        let mut dimensions = Vec::new();
        for (index, &own) in shape.iter().enumerate() {
            let is_unlimited = limits[index].is_none();
            if scales[index].is_none() {
                // An axis without a scale takes the first of its group that fits and is free.
                let fits = |(path, scale): &(String, H5Dataset)| {
                    scale.shape().is_ok_and(|it| it == [own])
                        && scale.max_shape().is_ok_and(|it| it[0].is_none() == is_unlimited)
                        && !scales.iter().flatten().any(|taken| taken == path)
                };
                scales[index] = self.scales_in(split(path).0).find(fits).map(|it| it.0);
            }
            let length = match &scales[index] {
                Some(scale) if is_unlimited => own.max(self.longest_along(scale)?),
                _ => own,
            };
            dimensions.push(Dimension { path: scales[index].clone(), length });
        }
        Ok(dimensions)
    }

    /// The path of the scale that a dataset names for each of its axes.
    fn scales_of(&self, path: &str, dataset: &H5Dataset) -> Result<Vec<Option<String>>> {
        let rank = dataset.ndims()?;
        let scales = if is_scale(dataset) && rank == 1 {
            vec![Some(path.into())]
        } else if dataset.attr_names()?.iter().any(|it| it == "DIMENSION_LIST") {
            self.refuse_other_file(path)?;
            self.references.scales(&dataset.attr("DIMENSION_LIST")?.read_raw()?)?
        } else if let Attribute::Numbers(ids) = attribute(dataset, "_Netcdf4Coordinates") {
            self.refuse_other_file(path)?;
            ids.iter().map(|&id| self.scale_with_id(path, id)).collect()
        } else {
            vec![None; rank]
        };
        if scales.len() != rank {
            return Err(Error::damaged(format!("{path} names {} dimensions", scales.len())));
        }
        Ok(scales)
    }

    /// The scales of a dataset in another file cannot be found from this one.
    fn refuse_other_file(&self, path: &str) -> Result<()> {
        for link in groups_around(path).chain([path]).filter(|it| !it.is_empty()) {
            if let LinkClass::External { file, path } = self.hdf5.root_group().link_class(link)? {
                fail!(Variable, "{link} is a link to {path} in {file}: open that file");
            }
        }
        Ok(())
    }

    fn scale_with_id(&self, user: &str, id: Number) -> Option<String> {
        let has_id = |(_, scale): &(String, H5Dataset)| matches!(attribute(scale, "_Netcdf4Dimid"), Attribute::Numbers(it) if it == [id]);
        groups_around(user).flat_map(|group| self.scales_in(group)).find(has_id).map(|it| it.0)
    }

    fn scales_in(&self, group: &str) -> impl Iterator<Item = (String, H5Dataset)> {
        let names =
            self.hdf5.root_group().group(&format!("/{group}")).and_then(|it| it.link_names());
        let paths = names.into_iter().flatten().map(move |name| join(group, &name));
        self.datasets(paths).filter(|(_, dataset)| is_scale(dataset))
    }

    /// An unlimited dimension is as long as the longest variable along it.
    fn longest_along(&self, scale: &str) -> Result<u64> {
        let mut longest = 0;
        for (path, dataset) in self.all_datasets()? {
            if dataset.max_shape()?.contains(&None) && is_variable(&dataset) {
                for (it, length) in self.scales_of(&path, &dataset)?.iter().zip(dataset.shape()?) {
                    if it.as_deref() == Some(scale) {
                        longest = longest.max(length);
                    }
                }
            }
        }
        Ok(longest)
    }
}

fn is_scale(dataset: &H5Dataset) -> bool {
    matches!(attribute(dataset, "CLASS"), Attribute::Text(it) if it == "DIMENSION_SCALE")
}
