//! One version of a table.

use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, Watch, refusal};
use curvefold_remote::{Stores, is_url, shown};
use delta_kernel::actions::deletion_vector::DeletionVectorDescriptor;
use delta_kernel::table_features::ColumnMappingMode;
use delta_kernel::{Engine as _, KernelResult, Snapshot, SnapshotRef};
use roaring::RoaringTreemap;
use serde_json::{Value, json};

use crate::actions::DataFile;
use crate::engine::{Engine, Rows};
use crate::features;
use crate::storage::{Storage, folder_url, path_of};

pub struct DeltaTable {
    /// As the user spelt it.
    pub name: PathBuf,
    pub(crate) engine: Engine,
    pub(crate) snapshot: SnapshotRef,
    /// The two actions, as the log has them.
    pub(crate) metadata: Value,
    pub(crate) protocol: Value,
}

impl DeltaTable {
    /// Its latest version, or `None` if the folder has no Delta log.
    pub fn open(folder: &Path, stores: &Stores, watch: &Watch) -> Result<Option<Self>> {
        let (storage, name) = (Storage(stores.clone()), shown(folder));
        is_url(folder).then(|| stores.to_read(folder)).transpose()?;
        if !storage.has_files(&folder.join("_delta_log"))? {
            return Ok(None);
        }
        let (engine, url) = (Engine::new(storage, watch), folder_url(folder).in_file(&name)?);
        let snapshot = Snapshot::builder_for(url).build(&engine);
        Self::of(name, engine, snapshot).map(Some)
    }

    fn of(name: PathBuf, engine: Engine, snapshot: KernelResult<SnapshotRef>) -> Result<Self> {
        let snapshot = snapshot.map_err(|error| engine.explain(error)).in_file(&name)?;
        let configuration = snapshot.table_configuration();
        let (metadata, protocol) =
            (json!(configuration.metadata()), json!(configuration.protocol()));
        Ok(Self { name, engine, snapshot, metadata, protocol })
    }

    /// The latest version. Only one that is read afresh shows that the table was made again.
    pub(crate) fn latest(&self, afresh: bool) -> Result<Self> {
        let snapshot = match afresh {
            true => Snapshot::builder_for(self.snapshot.table_root()).build(&self.engine),
            false => Snapshot::builder_from(self.snapshot.clone()).build(&self.engine),
        };
        Self::of(self.name.clone(), self.engine.clone(), snapshot)
    }

    pub fn schema(&self) -> Result<Value> {
        Ok(serde_json::from_str(self.metadata["schemaString"].as_str().unwrap_or_default())?)
    }

    /// By their logical names.
    pub fn partition_columns(&self) -> Vec<&str> {
        self.metadata["partitionColumns"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        self.metadata["configuration"][name].as_str()
    }

    pub(crate) fn is_on(&self, property: &str) -> bool {
        self.property(property).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn has_feature(&self, name: &str) -> bool {
        features::listed(&self.protocol).any(|feature| feature == name)
    }

    /// Whether columns have physical names, and whether files are matched by id instead.
    pub fn column_mapping(&self) -> (bool, bool) {
        let mode = self.snapshot.table_configuration().column_mapping_mode();
        (mode != ColumnMappingMode::None, mode == ColumnMappingMode::Id)
    }

    /// The hidden columns in which moved rows keep their ids and their versions, if they are to.
    pub fn tracking_columns(&self) -> Result<Option<[&str; 2]>> {
        if !(self.has_feature("rowTracking") && self.is_on("delta.enableRowTracking")) {
            return Ok(None);
        }
        let name =
            |what| self.property(&format!("delta.rowTracking.materializedRow{what}ColumnName"));
        let names = name("Id").zip(name("CommitVersion")).map(<[_; 2]>::from);
        names
            .map(Some)
            .ok_or_else(|| refusal!("it has rowTracking, but names no columns to keep the ids in"))
    }

    pub fn check_writable(&self) -> Result<()> {
        features::check_writable(&self.protocol, &self.metadata["configuration"])
            .in_file(&self.name)
    }

    /// It writes to a store, and so is not for a dry run.
    pub fn check_storage(&self) -> Result<()> {
        self.engine.storage().check_exclusive(self.snapshot.table_root()).in_file(&self.name)
    }

    /// The oldest comes first.
    pub fn files(&self) -> Result<Vec<DataFile>> {
        let mut files = Vec::new();
        let mut scan = || -> KernelResult<()> {
            let scan = self.snapshot.clone().scan_builder().without_row_transforms().build()?;
            for batch in scan.scan_metadata(&self.engine)? {
                let live = batch?.scan_files.apply_selection_vector()?;
                for row in &Rows::of(&*live)?.0 {
                    files.push((row["modificationTime"].as_i64(), DataFile::scanned(row)?));
                }
            }
            Ok(())
        };
        scan().map_err(|error| self.engine.explain(error)).in_file(&self.name)?;
        files.sort_by(|(a, ours), (b, theirs)| (a, &ours.path).cmp(&(b, &theirs.path)));
        Ok(files.into_iter().map(|(_, file)| file).collect())
    }

    /// The path or URL that a path in the log stands for.
    pub fn locate(&self, path: &str) -> Result<PathBuf> {
        let root = self.snapshot.table_root();
        let real = path_of(&root.join(path).in_file(&self.name)?);
        let below = real.strip_prefix(path_of(root)).ok().filter(|_| !is_url(&real));
        Ok(below.map_or_else(|| real.clone(), |below| self.name.join(below)))
    }

    /// Their positions in the file.
    pub fn deleted_rows(&self, file: &DataFile) -> Result<RoaringTreemap> {
        let Some(vector) = &file.deletion_vector else { return Ok(RoaringTreemap::new()) };
        let read = || {
            let (text, number) =
                (|name| vector[name].as_str().unwrap_or_default(), |name| vector[name].as_i64());
            let descriptor = DeletionVectorDescriptor::try_new(
                text("storageType").parse()?,
                text("pathOrInlineDv"),
                number("offset").map(|offset| offset as i32),
                number("sizeInBytes").unwrap_or(-1) as i32,
                number("cardinality").unwrap_or(-1),
            )?;
            descriptor.read(self.engine.storage_handler(), self.snapshot.table_root())
        };
        let rows = read().map_err(|error| self.engine.explain(error))?;
        match rows.len() == file.deleted_rows() {
            true => Ok(rows),
            false => {
                Err(refusal!("its deletion vector does not have the rows that the log counts"))
            }
        }
    }
}
