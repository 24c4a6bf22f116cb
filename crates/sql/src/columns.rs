//! The names by which SQL can mean a table's columns.

use std::collections::HashMap;

/// Each column is a path: a top-level name, and then a field's in each struct.
pub struct Columns {
    pub paths: Vec<Vec<String>>,
    by_lower_case: HashMap<Vec<String>, Vec<usize>>,
}

fn in_lower_case(path: &[String]) -> Vec<String> {
    path.iter().map(|name| name.to_lowercase()).collect()
}

impl Columns {
    /// A struct must be among them, as well as its fields.
    pub fn new(paths: Vec<Vec<String>>) -> Self {
        let mut by_lower_case = HashMap::<_, Vec<_>>::new();
        for (column, path) in paths.iter().enumerate() {
            by_lower_case.entry(in_lower_case(path)).or_default().push(column);
        }
        Self { paths, by_lower_case }
    }

    /// Letter case matters only between columns that differ in nothing else.
    pub(crate) fn find(&self, path: &[String]) -> Option<usize> {
        let alike = self.by_lower_case.get(&in_lower_case(path))?;
        alike.iter().find(|&&column| self.paths[column] == path).or(alike.first()).copied()
    }
}
