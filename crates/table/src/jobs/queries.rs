//! What a caller says about queries.

use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, Setting, Watch, refusal, usage};
use curvefold_order::QuerySpec;
use curvefold_sql::Log;
use walkdir::WalkDir;

use super::history;
use crate::format::Format;

#[derive(Clone, Debug, Default)]
pub struct QueryOptions {
    /// Scripts and histories, or folders of them.
    pub files: Vec<PathBuf>,
    pub scripts: Vec<String>,
    /// Each is what would follow `WHERE`.
    pub conditions: Vec<String>,
    pub table: Option<String>,
    pub sql_column: Option<String>,
}

impl QueryOptions {
    /// `None` if there are no queries. `memory` is the job's, if that has a limit.
    pub fn read(&self, memory: Option<u64>, watch: &Watch) -> Result<Option<QuerySpec>> {
        if self.files.is_empty() && self.scripts.is_empty() {
            let settings = [(Setting::TABLE, &self.table), (Setting::SQL_COLUMN, &self.sql_column)];
            if let Some(&(setting, _)) = settings.iter().find(|(_, value)| value.is_some()) {
                return Err(usage!(setting, " describes ", Setting::QUERIES, ", and needs that"));
            } else if self.conditions.is_empty() {
                return Ok(None);
            }
        }
        let mut log = Log::within(memory);
        for path in &self.files {
            for file in if path.is_dir() { logs_in(path)? } else { vec![path.clone()] } {
                history::read(&file, self.sql_column.as_deref(), &mut log, watch)?;
            }
        }
        for (number, script) in self.scripts.iter().enumerate() {
            let name = if self.scripts.len() > 1 {
                format!("queries[{number}]")
            } else {
                "queries".into()
            };
            log.add_script(&name, script)?;
        }
        self.conditions.iter().for_each(|condition| log.add_condition(condition));
        Ok(Some(QuerySpec { log: log.into(), table: self.table.clone() }))
    }
}

fn logs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_log = |path: &Path| {
        ["sql", "json", "jsonl", "ndjson", "csv"].contains(&&*history::extension(path))
            || Format::from_extension(path).is_some()
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.in_file(folder)?;
        files.extend(
            (entry.file_type().is_file() && is_log(entry.path())).then(|| entry.into_path()),
        );
    }
    match files.is_empty() {
        true => Err(refusal!("it holds no .sql, CSV, JSON or Parquet file")).in_file(folder),
        false => Ok(files),
    }
}
