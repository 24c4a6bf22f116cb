//! The columns that queries filter on.

use std::ops::Range;

use crate::format::Description;
use crate::format::geo;
use crate::sort::Axes;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// A top-level column's name, and then a field's in each struct. Unlike positions, these are
    /// the same in a table and in its sorted copy.
    pub path: Vec<String>,
    /// Its place among the axes of all the columns: one, or two for a geometry.
    pub axes: Range<usize>,
}

impl Column {
    /// The axes that `sort` would take for these names, and their columns.
    pub fn find(description: &Description, by: &[String]) -> Result<(Axes, Vec<Self>)> {
        if by.is_empty() && geo::geometries(description)?.is_empty() {
            let refusal = "there is no geometry; name the columns that queries filter on with --by";
            return Err(Error::Usage(refusal.into()));
        }
        let axes = Axes::find(description, by)?;
        let owners = Vec::from_iter(axes.owners());
        let first_axis = |column| owners.partition_point(|&owner| owner < column);
        let columns = axes.paths().enumerate().map(|(column, path)| Self {
            name: path.join("."),
            path: path.to_vec(),
            axes: first_axis(column)..first_axis(column + 1),
        });
        let columns = columns.collect();
        Ok((axes, columns))
    }

    pub fn is_geometry(&self) -> bool {
        self.axes.len() == 2
    }
}
