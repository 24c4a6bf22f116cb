//! A file's least and greatest values, from those of its row groups.

use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_row::{RowConverter, SortField};
use curvefold_order::ZoneMap;
use curvefold_order::zones::Extents;

/// The least minimum and the greatest maximum, each as bytes that are in the order of the values,
/// and with its group. `None` unless every group that has values says.
pub fn extremes(extents: &Extents) -> Option<[(Vec<u8>, usize); 2]> {
    let bounds = |array: &ArrayRef| {
        let converter = RowConverter::new(vec![SortField::new(array.data_type().clone())]).ok()?;
        let rows = converter.convert_columns(std::slice::from_ref(array)).ok()?;
        let bound = |group| {
            let is_known =
                array.is_valid(group) && !array.data_type().is_null() && !extents.wrapped[group];
            is_known.then(|| (rows.row(group).data().to_vec(), group))
        };
        (0..array.len())
            .filter(|&group| !extents.only_nulls[group])
            .map(bound)
            .collect::<Option<Vec<_>>>()
    };
    Some([bounds(&extents.minima)?.into_iter().min()?, bounds(&extents.maxima)?.into_iter().max()?])
}

/// The file as one group of one row, so that a share of rows is a share of files.
pub fn whole_file(zones: &ZoneMap) -> ZoneMap {
    let whole = |extents: &Extents| {
        let [minima, maxima] = match extremes(extents) {
            Some([(_, low), (_, high)]) => {
                [extents.minima.slice(low, 1), extents.maxima.slice(high, 1)]
            }
            None => [(); 2].map(|()| new_null_array(extents.minima.data_type(), 1)),
        };
        let only_nulls = vec![!extents.only_nulls.contains(&false)];
        let may_have_nulls = vec![extents.may_have_nulls.contains(&true)];
        Extents { minima, maxima, wrapped: vec![false], only_nulls, may_have_nulls }
    };
    let columns =
        zones.columns.iter().map(|(name, axes)| (name.clone(), axes.iter().map(whole).collect()));
    ZoneMap { rows: vec![1], columns: columns.collect() }
}
