//! Searches for the best columns to sort by, one after another or along a curve.

use std::collections::BTreeSet;

use curvefold_base::Result;
use rayon::prelude::*;

/// A list of columns, and what it costs.
pub(super) type Costed = (Vec<usize>, f64);

/// The lists of each length that are tried with one more column.
const BEAM: usize = 6;

#[derive(Clone, Copy)]
pub(super) enum Search<'a> {
    /// A further column matters only after those that have a value in many rows, which these do.
    Lists { has_ties: &'a [bool] },
    /// For a curve, to which their order matters little.
    Sets,
}

/// The best list of up to `most` of the columns.
pub(super) fn best_list(
    columns: &[usize],
    most: usize,
    search: Search,
    cost: impl Fn(&[usize]) -> Result<f64> + Sync,
) -> Result<Option<Costed>> {
    let is_set = matches!(search, Search::Sets);
    let costs = |lists: BTreeSet<Vec<usize>>| -> Result<Vec<Costed>> {
        let costed =
            Vec::from_iter(lists).into_par_iter().map(|list| cost(&list).map(|cost| (list, cost)));
        let mut costed = costed.collect::<Result<Vec<_>>>()?;
        costed.sort_by(|a, b| a.1.total_cmp(&b.1));
        Ok(costed)
    };
    let (mut starts, mut best) = (vec![Vec::<usize>::new()], None::<Costed>);
    for length in 1..=most {
        let mut lists = BTreeSet::new();
        for start in &starts {
            for &column in columns.iter().filter(|column| !start.contains(column)) {
                let mut list = [&start[..], &[column]].concat();
                if is_set {
                    list.sort_unstable();
                }
                lists.insert(list);
            }
        }
        let costed = costs(lists)?;
        match (costed.first(), &best) {
            (Some(longer), Some(best)) if longer.1 >= 0.999 * best.1 && length > 2 => break,
            (Some(longer), Some(best)) if longer.1 >= 0.999 * best.1 => {}
            (None, _) => break,
            (longer, _) => best = longer.cloned(),
        }
        // Two columns, such as x and y, may be of use only together.
        let kept = if length == 1 { columns.len() } else { BEAM };
        let can_go_on = |list: &Vec<usize>| match search {
            Search::Lists { has_ties } => list.iter().all(|&column| has_ties[column]),
            Search::Sets => true,
        };
        starts = costed.into_iter().map(|(list, _)| list).filter(can_go_on).take(kept).collect();
    }
    let Some((list, _)) = best.as_ref().filter(|_| is_set) else { return Ok(best) };
    // A curve favours its first axes a little.
    let turned = |by| [&list[by..], &list[..by]].concat();
    Ok(costs((0..list.len()).map(turned).collect())?.into_iter().next())
}
