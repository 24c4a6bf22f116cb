//! Commits replacements as the next version, however many other writers come first.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use curvefold_base::{Error, InFile, Result, message, refusal};
use serde_json::{Value, json};
use url::Url;

use crate::actions::Replacement;
use crate::table::DeltaTable;

/// How often a commit is sent whose version stays free, though it was not accepted.
const SENDS: u32 = 5;

impl DeltaTable {
    /// Gives for each replacement the version that undid it, or `None` if it was committed. After an
    /// error the commit may yet appear, so its files must stay. `by` is for the table's history.
    pub fn commit(&self, replacements: &[Replacement], by: &[String]) -> Result<Vec<Option<u64>>> {
        let mut owners = HashMap::new();
        for (number, replacement) in replacements.iter().enumerate() {
            for file in &replacement.removed {
                owners.insert(self.locate(&file.path)?, number);
            }
        }
        let (id, mut conflicts) =
            (format!("{:032x}", fastrand::u128(..)), vec![None; replacements.len()]);
        let (mut latest, mut checked) = (self.latest(true)?, self.snapshot.version());
        loop {
            self.check_still(&latest).in_file(&self.name)?;
            for version in checked + 1..=latest.snapshot.version() {
                let gone = || refusal!("version {version} is no longer in its log; run this again");
                let actions = self.actions(version)?.ok_or_else(gone).in_file(&self.name)?;
                let files = actions.iter().flat_map(|action| [&action["add"], &action["remove"]]);
                for path in files.filter_map(|file| file["path"].as_str()) {
                    if let Some(&owner) = owners.get(&self.locate(path)?) {
                        conflicts[owner].get_or_insert(version);
                    }
                }
            }
            checked = latest.snapshot.version();
            let sound =
                replacements.iter().zip(&conflicts).filter(|(_, conflict)| conflict.is_none());
            let sound = Vec::from_iter(sound.map(|(replacement, _)| replacement));
            if sound.is_empty()
                || self.send(checked + 1, &latest.next_commit(&sound, by, &id)?, &id)?
            {
                return Ok(conflicts);
            }
            latest = latest.latest(false)?;
        }
    }

    /// The location and size of a file that the latest of our commits added, if that was lately.
    pub fn last_written(&self) -> Result<Option<(PathBuf, u64)>> {
        const VERSIONS: usize = 1000;
        for version in (0..=self.snapshot.version()).rev().take(VERSIONS) {
            let Some(actions) = self.actions(version)? else { break };
            let writer =
                actions.iter().find_map(|action| action["commitInfo"]["engineInfo"].as_str());
            let added = actions
                .iter()
                .find_map(|one| one["add"]["path"].as_str().zip(one["add"]["size"].as_u64()));
            if let Some((path, size)) =
                added.filter(|_| writer.is_some_and(|name| name.starts_with("curvefold/")))
            {
                return Ok(Some((self.locate(path)?, size)));
            }
        }
        Ok(None)
    }

    /// Refuses a table that our files no longer suit.
    fn check_still(&self, latest: &Self) -> Result<()> {
        let is_same = |member| self.metadata[member] == latest.metadata[member];
        let changed = if !is_same("id") || latest.snapshot.version() < self.snapshot.version() {
            "identity"
        } else if !is_same("schemaString")
            || !is_same("partitionColumns")
            || self.column_mapping() != latest.column_mapping()
        {
            "schema"
        } else if self.protocol != latest.protocol
            || self.tracking_columns()? != latest.tracking_columns()?
        {
            "protocol"
        } else {
            return latest.check_writable();
        };
        Err(refusal!(
            "another writer changed its {changed} meanwhile, so this was not committed; run it again"
        ))
    }

    fn commit_url(&self, version: u64) -> Result<Url> {
        Ok(self.snapshot.table_root().join(&format!("_delta_log/{version:020}.json"))?)
    }

    fn actions(&self, version: u64) -> Result<Option<Vec<Value>>> {
        let parse = |text: Vec<u8>| {
            serde_json::Deserializer::from_slice(&text).into_iter().collect::<Result<_, _>>()
        };
        let text = self.engine.storage().read(&self.commit_url(version)?)?;
        text.map(parse).transpose().in_file(&self.name)
    }

    /// Gives whether the version is ours. A lost reply makes our own commit look like a rival's, and
    /// a store may refuse one with nothing written, so only reading it back tells.
    fn send(&self, version: u64, text: &str, id: &str) -> Result<bool> {
        let unknown = |error: Error| {
            let outcome = "if it arrives after all, it is whole, and either way no row is lost";
            error.reworded(|cause| message!("the commit was not confirmed: ", cause, "; {outcome}"))
        };
        let mut failure = refusal!("the store kept refusing version {version}");
        for attempt in 0..SENDS {
            self.engine.watch().check()?;
            match self.engine.storage().create(&self.commit_url(version)?, text.as_bytes()) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(error) => failure = error,
            }
            if let Some(actions) = self.actions(version).map_err(unknown)? {
                return Ok(actions.iter().any(|action| action["commitInfo"]["txnId"] == id));
            }
            std::thread::sleep(Duration::from_millis(50 << attempt));
        }
        Err(unknown(failure)).in_file(&self.name)
    }

    /// The text of the version after this one.
    fn next_commit(
        &self,
        replacements: &[&Replacement],
        by: &[String],
        id: &str,
    ) -> Result<String> {
        let (snapshot, explain) = (&self.snapshot, |error| self.engine.explain(error));
        let mut time = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as i64;
        let previous_time = snapshot.get_in_commit_timestamp(&self.engine).map_err(explain)?;
        time = previous_time.map_or(time, |previous| time.max(previous + 1));
        let gives_ids =
            self.has_feature("rowTracking") && !self.is_on("delta.rowTrackingSuspended");
        let last_id = gives_ids.then(|| snapshot.get_row_tracking_high_water_mark(&self.engine));
        let mut last_id = last_id.transpose().map_err(explain)?.map(|last| last.unwrap_or(-1));

        let removed = Vec::from_iter(replacements.iter().flat_map(|one| &one.removed));
        let added = Vec::from_iter(replacements.iter().flat_map(|one| &one.added));
        let mut info = json!({
            "timestamp": time,
            "operation": "OPTIMIZE",
            "operationParameters": {"predicate": "[]", "zOrderBy": json!(by).to_string()},
            "readVersion": snapshot.version(),
            "isolationLevel": "SnapshotIsolation",
            "isBlindAppend": false,
            "operationMetrics": {
                "numRemovedFiles": removed.len().to_string(),
                "numRemovedBytes": removed.iter().map(|file| file.size).sum::<u64>().to_string(),
                "numAddedFiles": added.len().to_string(),
                "numAddedBytes": added.iter().map(|file| file.size).sum::<u64>().to_string(),
            },
            "engineInfo": concat!("curvefold/", env!("CARGO_PKG_VERSION")),
            "txnId": id,
        });
        if previous_time.is_some() {
            info["inCommitTimestamp"] = time.into();
        }
        if self.tracking_columns()?.is_some() {
            info["tags"] = json!({"delta.rowTracking.preserved": "true"});
        }
        let mut actions = vec![json!({"commitInfo": info})];
        actions.extend(removed.iter().map(|file| file.remove(time)));
        for Replacement { removed, added } in replacements {
            for file in added {
                actions.push(file.add(
                    removed[0],
                    time,
                    last_id.map(|last| (last + 1, snapshot.version() + 1)),
                ));
                last_id = last_id.map(|last| last + file.rows as i64);
            }
        }
        actions.extend(last_id.map(|last| {
            let configuration = json!({"rowIdHighWaterMark": last}).to_string();
            json!({"domainMetadata": {"domain": "delta.rowTracking", "configuration": configuration, "removed": false}})
        }));
        Ok(actions.iter().map(|action| format!("{action}\n")).collect())
    }
}
