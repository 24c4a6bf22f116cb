//! A log of statements, and the filters that they put on one table.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use curvefold_base::words::count;
use curvefold_base::{Result, Setting, Watch, names, refusal, usage};
use rayon::prelude::*;

use crate::columns::Columns;
use crate::condition::Condition;
use crate::fold::Folder;
use crate::identify::{self, TableName};
use crate::scans::{Scan, Walker};
use crate::{parse, script};

pub const MAX_LOG_BYTES: u64 = 256_000_000;
const MAX_STATEMENTS: u64 = 1_000_000;

/// Where a statement came from, such as line 7 of a file.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<str>,
    /// `line` or `row`.
    pub unit: &'static str,
    pub number: usize,
}

/// Statements that are spelt alike are kept once.
#[derive(Debug, Default)]
pub struct Log {
    statements: HashMap<Box<str>, Repeats>,
    conditions: Vec<String>,
    unreadable: Vec<Unused>,
    count: u64,
    bytes: u64,
    literals: u64,
    /// The memory of the job that is to use it, if that has a limit.
    job_memory: Option<u64>,
}

#[derive(Debug)]
struct Repeats {
    /// How many statements came before the first.
    after: u64,
    first: Place,
    count: u64,
}

#[derive(Debug)]
pub struct Filters {
    /// One for each distinct statement that scans the table, with how often it came.
    pub queries: Vec<(Condition, u64)>,
    pub unused: Vec<Unused>,
}

#[derive(Clone, Debug)]
pub struct Unused {
    /// That of the first of `count` statements that are alike.
    pub place: Place,
    pub count: u64,
    /// It reads on from "it".
    pub reason: String,
}

impl Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Place { source, unit, number } = &self.place;
        write!(f, "{source}, {unit} {number}: it {}", self.reason)
    }
}

impl Log {
    pub fn within(job_memory: Option<u64>) -> Self {
        Self { job_memory, ..Self::default() }
    }

    /// While a log is read, it and the text that it comes from may each take a third of the memory.
    pub fn room(&self) -> u64 {
        self.job_memory.map_or(u64::MAX, |memory| memory / 3)
    }

    pub fn check_room(&self, bytes: u64) -> Result<()> {
        match bytes > self.room() {
            true => Err(refusal!(
                "the queries are very many, so raise ",
                Setting::MEMORY,
                ", or give a sample of them"
            )),
            false => Ok(()),
        }
    }

    /// The most that it takes while it is parsed and used, for statements of the usual kinds.
    pub fn memory(&self) -> u64 {
        700 * self.statements.len() as u64 + 3 * self.bytes + 250 * self.literals
    }

    pub fn add_script(&mut self, source: &str, text: &str) -> Result<()> {
        let source = Arc::<str>::from(source);
        script::statements(text).try_for_each(|(number, statement)| {
            self.add_statement(Place { source: source.clone(), unit: "line", number }, statement)
        })
    }

    /// One entry of a history, which may hold several statements or none.
    pub fn add_entry(&mut self, place: &Place, text: &str) -> Result<()> {
        script::statements(text).try_for_each(|(_, text)| self.add_statement(place.clone(), text))
    }

    pub fn add_unreadable(&mut self, place: Place, reason: String) -> Result<()> {
        self.unreadable.push(Unused { place, count: 1, reason });
        self.admit(0)
    }

    /// What would follow `WHERE` in a query on the table.
    pub fn add_condition(&mut self, text: &str) {
        self.conditions.push(text.into());
    }

    /// Each statement and condition, in a spelling that does not depend on their layout.
    pub fn plain_texts(&self) -> impl Iterator<Item = String> {
        let conditions = self.conditions.iter().map(|text| &**text);
        self.statements.keys().map(|text| &**text).chain(conditions).map(script::plain_spelling)
    }

    fn add_statement(&mut self, first: Place, text: &str) -> Result<()> {
        if let Some(repeats) = self.statements.get_mut(text) {
            repeats.count += 1;
            return self.admit(0);
        }
        self.statements.insert(text.into(), Repeats { after: self.count, first, count: 1 });
        self.literals += script::count_literals(text) as u64;
        self.admit(text.len() as u64)
    }

    fn admit(&mut self, bytes: u64) -> Result<()> {
        (self.count, self.bytes) = (self.count + 1, self.bytes + bytes);
        if self.count > MAX_STATEMENTS || self.bytes > MAX_LOG_BYTES {
            let (statements, size) =
                (count(MAX_STATEMENTS, "statement"), MAX_LOG_BYTES / 1_000_000);
            return Err(refusal!(
                "the queries exceed {statements} or {size} MB; give a sample of them"
            ));
        }
        const ENTRY_BYTES: u64 = 250;
        self.check_room(
            ENTRY_BYTES * (self.statements.len() + self.unreadable.len()) as u64 + self.bytes,
        )
    }

    /// `table` is the name that the statements have for the table, if the user gave it.
    pub fn filters(
        &self,
        columns: &Columns,
        table: Option<&str>,
        watch: &Watch,
    ) -> Result<Filters> {
        let folder = Folder { now: DateTime::<Utc>::from(SystemTime::now()).naive_utc() };
        let mut statements =
            Vec::from_iter(self.statements.iter().map(|(text, repeats)| (&**text, repeats)));
        statements.sort_unstable_by_key(|(_, repeats)| repeats.after);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let (typed, read) = pool.stack_size(parse::STACK_BYTES).build()?.install(|| {
            let typed = self.conditions.iter().map(|text| typed_condition(text, columns, &folder));
            let typed = typed.collect::<Result<Vec<_>>>()?;
            let read =
                |(text, _): &(&str, _)| watch.check().map(|()| scans(text, columns, &folder));
            Result::<_>::Ok((typed, statements.par_iter().map(read).collect::<Result<Vec<_>>>()?))
        })?;

        let all = read.iter().flatten().flatten().map(|scan| (&scan.table, &scan.evidence));
        let ours = match table {
            Some(name) => Some(TableName::typed(name)),
            None => identify::ours(all)?,
        };
        let queries = typed.into_iter().map(|condition| (condition, 1)).collect();
        let mut filters = Filters { queries, unused: self.unreadable.clone() };
        for ((_, &Repeats { ref first, count, .. }), scans) in statements.into_iter().zip(read) {
            match scans.and_then(|scans| on_table(scans, ours.as_ref(), table.is_some())) {
                Ok(condition) => filters.queries.push((condition, count)),
                Err(reason) => filters.unused.push(Unused { place: first.clone(), count, reason }),
            }
        }
        Ok(filters)
    }
}

fn scans(text: &str, columns: &Columns, folder: &Folder) -> Result<Vec<Scan>, String> {
    let statements = parse::statement(text)?;
    let scans = statements.iter().map(|statement| Walker::new(columns, folder).scans(statement));
    let scans = scans.collect::<Option<Vec<_>>>().ok_or("is too complex")?;
    let mut scans = Vec::from_iter(scans.into_iter().flatten());
    scans.shrink_to_fit();
    Ok(scans)
}

/// A statement reads the groups that any of its scans of the table reads.
fn on_table(
    mut scans: Vec<Scan>,
    table: Option<&TableName>,
    is_stated: bool,
) -> Result<Condition, String> {
    let is_ours = |scan: &Scan| table.is_none_or(|table| table.matches(&scan.table));
    scans.retain(is_ours);
    match scans.iter().find_map(|scan| Some((scan.table.last(), scan.evidence.foreign.as_ref()?))) {
        Some((name, column)) if !is_stated => {
            Err(format!("asks {name:.60} for {column:.60}, which this table lacks"))
        }
        _ if scans.is_empty() || table.is_none() => Err("does not scan this table".into()),
        _ => {
            // Each use of a CTE may have the same one.
            scans.dedup_by(|a, b| a.condition == b.condition);
            Ok(Condition::any(scans.into_iter().map(|scan| scan.condition)))
        }
    }
}

/// The user has just typed it, so a fault in it is an error.
fn typed_condition(text: &str, columns: &Columns, folder: &Folder) -> Result<Condition> {
    let bare = text.trim().trim_end_matches(';');
    let has_keyword =
        bare.split_whitespace().next().is_some_and(|w| w.eq_ignore_ascii_case("where"));
    let query =
        format!("SELECT * FROM \"the table\" {} {bare}", if has_keyword { "" } else { "WHERE" });
    let scans = scans(&query, columns, folder)
        .map_err(|reason| usage!(Setting::WHERE.to(format!("{text:.60}")), " {reason}"))?;
    let Some(Scan { evidence, condition, .. }) = scans.into_iter().next() else {
        return Ok(Condition::TRUE);
    };
    if let Some(name) = evidence.foreign {
        names::find(&Vec::from_iter(columns.paths.iter().map(|path| path.join("."))), &name)?;
    }
    Ok(condition)
}
