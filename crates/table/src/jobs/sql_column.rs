//! Finds the column of a history that holds the SQL, and passes that on to a log.

use std::collections::{BTreeMap, BTreeSet};

use curvefold_base::words::some_of;
use curvefold_base::{Result, Setting, names, usage};
use curvefold_sql::{Log, Place, looks_like_sql};

/// Unless it is named, the column is chosen by the first rows, or by as many as have this much text.
const FIRST_ROWS: usize = 1000;
const FIRST_BYTES: usize = 4 << 20;
/// So many names are kept, to say what there is in place of a missing one.
const NAMES_KEPT: usize = 1000;

/// The names and values of a row's strings.
pub(super) type Fields = Vec<(String, String)>;

pub(super) struct SqlColumn<'a> {
    pub log: &'a mut Log,
    name: Option<String>,
    /// The names that rows had, until one had this column.
    instead: Option<BTreeSet<String>>,
    /// The rows that came before the column was chosen.
    waiting: Vec<(Place, Fields)>,
    waiting_bytes: usize,
}

impl<'a> SqlColumn<'a> {
    pub fn new(log: &'a mut Log, name: Option<&str>) -> Self {
        let (name, instead) = (name.map(String::from), Some(BTreeSet::new()));
        Self { log, name, instead, waiting: Vec::new(), waiting_bytes: 0 }
    }

    pub fn add(&mut self, place: Place, fields: Fields) -> Result<()> {
        let Some(wanted) = &self.name else {
            self.waiting_bytes +=
                fields.iter().map(|(name, text)| name.len() + text.len()).sum::<usize>();
            self.waiting.push((place, fields));
            let has_enough = self.waiting.len() >= FIRST_ROWS || self.waiting_bytes >= FIRST_BYTES;
            return if has_enough { self.choose() } else { Ok(()) };
        };
        let exact = fields.iter().find(|(name, _)| name == wanted);
        if let Some((_, sql)) =
            exact.or_else(|| fields.iter().find(|(name, _)| names::alike(name, wanted)))
        {
            self.instead = None;
            return self.log.add_entry(&place, sql);
        }
        if let Some(names) = self.instead.as_mut().filter(|names| names.len() < NAMES_KEPT) {
            names.extend(fields.into_iter().map(|(name, _)| name));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        match (&self.name, &self.instead) {
            (None, _) if !self.waiting.is_empty() => self.choose(),
            (Some(wanted), Some(others)) if !others.is_empty() => {
                names::find(&Vec::from_iter(others), wanted).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn choose(&mut self) -> Result<()> {
        let mut statements = BTreeMap::<&String, usize>::new();
        for (name, text) in self.waiting.iter().flat_map(|(_, fields)| fields) {
            *statements.entry(name).or_default() += usize::from(looks_like_sql(text));
        }
        let most = statements.values().max().copied().unwrap_or(0);
        statements.retain(|_, count| 2 * *count > most);
        self.name = match Vec::from_iter(statements.into_keys())[..] {
            [only] => Some(only.clone()),
            [] => {
                return Err(usage!(
                    "no column of it starts with SQL statements; name one with ",
                    Setting::SQL_COLUMN
                ));
            }
            ref several => {
                let example = Setting::SQL_COLUMN.to(several[0]);
                return Err(usage!(
                    "each of ",
                    some_of(several),
                    " holds SQL; choose one, as in ",
                    example
                ));
            }
        };
        std::mem::take(&mut self.waiting)
            .into_iter()
            .try_for_each(|(place, fields)| self.add(place, fields))
    }
}
