//! What a name in a query can lead back to. Scans go by their number in the statement.

/// A table, a subquery or any other item of `FROM`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relation {
    /// What qualifies its columns.
    pub name: Option<String>,
    /// The columns that it is known to have.
    pub outputs: Vec<Output>,
    /// The scans whose columns all come through under their own names.
    pub whole: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub name: String,
    /// The scans' columns that it is a plain copy of: several after a `UNION`.
    pub origins: Vec<Origin>,
}

/// A scan, and the path of a column in it.
pub(crate) type Origin = (usize, Vec<String>);

pub(crate) fn alike(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || !a.is_ascii() && a.to_lowercase() == b.to_lowercase()
}

impl Relation {
    /// The scans that a filter on this can reach.
    pub fn scans(&self) -> Vec<usize> {
        let copied = self.outputs.iter().flat_map(|output| &output.origins).map(|origin| origin.0);
        let mut scans = Vec::from_iter(copied.chain(self.whole.iter().copied()));
        scans.sort_unstable();
        scans.dedup();
        scans
    }

    /// The entries that a copy has.
    pub fn size(&self) -> usize {
        self.whole.len() + self.outputs.iter().map(|one| one.origins.len().max(1)).sum::<usize>()
    }

    fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| alike(&output.name, name))
    }

    fn origins(&self, path: &[String]) -> Vec<Origin> {
        match self.output(&path[0]) {
            Some(output) => {
                let origins = output.origins.iter();
                origins.map(|(scan, start)| (*scan, [start, &path[1..]].concat())).collect()
            }
            None => self.whole.iter().map(|&scan| (scan, path.to_vec())).collect(),
        }
    }

    /// The same columns, through which no filter passes, as after a `LIMIT`.
    pub fn sealed(mut self) -> Self {
        self.whole.clear();
        self.outputs.iter_mut().for_each(|output| output.origins.clear());
        self
    }

    /// The rows of both, as after a `UNION`.
    pub fn stack(&mut self, other: Self, by_name: bool) {
        let by_position = !by_name && self.outputs.len() == other.outputs.len();
        for (position, theirs) in other.outputs.into_iter().enumerate() {
            let named = || self.outputs.iter().position(|own| alike(&own.name, &theirs.name));
            match if by_position { Some(position) } else { named() } {
                Some(own) => self.outputs[own].origins.extend(theirs.origins),
                None => self.outputs.push(Output { origins: Vec::new(), ..theirs }),
            }
        }
        self.whole.extend(other.whole);
    }

    /// For a copy of its scans that starts at this number.
    pub fn renumbered(mut self, from: usize, to: usize) -> Self {
        let copied = self.outputs.iter_mut().flat_map(|output| &mut output.origins);
        let scans = copied.map(|origin| &mut origin.0).chain(&mut self.whole);
        scans.for_each(|scan| *scan = *scan - from + to);
        self
    }
}

/// The relation that a name such as `db.trips.fare` is qualified by, and the rest of the name.
pub(crate) fn qualified<'a, 'b>(
    relations: &'a [Relation],
    path: &'b [String],
) -> Option<(&'a Relation, &'b [String])> {
    (1..path.len()).find_map(|end| {
        let is_named =
            |one: &&Relation| one.name.as_ref().is_some_and(|n| alike(n, &path[end - 1]));
        Some((relations.iter().find(is_named)?, &path[end..]))
    })
}

/// The columns that a name may mean. A table's columns are not known, so a bare name may be in any.
pub(crate) fn origins(relations: &[Relation], path: &[String]) -> Vec<Origin> {
    if let Some((relation, rest)) = qualified(relations, path) {
        return relation.origins(rest);
    }
    match relations.iter().find(|relation| relation.output(&path[0]).is_some()) {
        Some(relation) => relation.origins(path),
        None => relations.iter().flat_map(|relation| relation.origins(path)).collect(),
    }
}
