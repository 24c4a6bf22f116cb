//! What the kernel needs in order to replay a log. Its rows are JSON values, and it writes nothing.

mod checkpoint;
mod rows;

use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use curvefold_base::threads::lock;
use curvefold_base::{Error, Result, Watch, refusal};
use delta_kernel::schema::{MetadataColumnSpec, SchemaRef, StructType};
use delta_kernel::{
    EngineData, EvaluationHandler, FileDataReadResultIterator, FileMeta, FileSlice,
    FilteredEngineData, JsonHandler, KernelError, KernelResult, KernelResultIterator,
    KernelResultIteratorStatic, ParquetFooter, ParquetHandler, PredicateRef, StorageHandler,
};
use serde_json::Value;
use url::Url;

pub use self::rows::Rows;
use self::rows::{BATCH_ROWS, Batches, unused};
use crate::storage::{Content, Storage};

#[derive(Clone)]
pub struct Engine(Arc<Inner>);

struct Inner {
    storage: Storage,
    watch: Watch,
    /// The latest of our own errors, of which the kernel passes on only that there was one.
    failure: Mutex<Option<Error>>,
}

const OUR_FAILURE: &str = "the engine failed";

impl Engine {
    pub fn new(storage: Storage, watch: &Watch) -> Self {
        Self(Inner { storage, watch: watch.without_progress(), failure: None.into() }.into())
    }

    pub fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub fn watch(&self) -> &Watch {
        &self.0.watch
    }

    pub fn explain(&self, error: KernelError) -> Error {
        let text = error.without_backtrace().to_string();
        let ours = lock(&self.0.failure).clone().filter(|_| text.contains(OUR_FAILURE));
        ours.unwrap_or_else(|| refusal!("its Delta log cannot be read: {text}"))
    }

    fn pass<T>(&self, outcome: Result<T>) -> KernelResult<T> {
        self.0.watch.check().and(outcome).map_err(|error| {
            *lock(&self.0.failure) = Some(error);
            KernelError::generic(OUR_FAILURE)
        })
    }

    /// No batch spans two files. `schema` may ask for a column with each row's file.
    fn read(
        &self,
        files: &[FileMeta],
        schema: &StructType,
        batches: impl Fn(&Arc<Content>) -> Result<Batches> + Send + 'static,
    ) -> KernelResult<FileDataReadResultIterator> {
        let (contents, engine) = (self.pass(self.storage().open(files))?, self.clone());
        let column =
            schema.metadata_column(&MetadataColumnSpec::FilePath).map(|own| own.name.clone());
        let all = contents.into_iter().map(Arc::new).zip(files.to_vec()).flat_map(
            move |(content, file)| {
                let own =
                    batches(&content).unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
                let column = column.clone();
                own.map(move |batch| {
                    let mut rows = content.explain(batch)?;
                    for row in rows.iter_mut().filter_map(Value::as_object_mut) {
                        row.extend(
                            column.clone().map(|name| (name, file.location.as_str().into())),
                        );
                    }
                    Ok(Rows(rows))
                })
            },
        );
        Ok(Box::new(all.map(move |batch| Ok(Box::new(engine.pass(batch)?) as _))))
    }
}

fn json_lines(content: &Arc<Content>) -> Result<Batches> {
    let lines = BufReader::new(content.read_from(0)?).lines();
    let lines = lines.filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    let mut rows = lines.map(|line| Ok(serde_json::from_str(&line?)?));
    Ok(Box::new(std::iter::from_fn(move || {
        let batch = rows.by_ref().take(BATCH_ROWS).collect::<Result<Vec<Value>>>();
        Some(batch).filter(|batch| !batch.as_ref().is_ok_and(Vec::is_empty))
    })))
}

impl delta_kernel::Engine for Engine {
    fn evaluation_handler(&self) -> Arc<dyn EvaluationHandler> {
        Arc::new(rows::Evaluator)
    }

    fn storage_handler(&self) -> Arc<dyn StorageHandler> {
        Arc::new(self.clone())
    }

    fn json_handler(&self) -> Arc<dyn JsonHandler> {
        Arc::new(self.clone())
    }

    fn parquet_handler(&self) -> Arc<dyn ParquetHandler> {
        Arc::new(self.clone())
    }
}

impl StorageHandler for Engine {
    fn list_from(&self, start: &Url) -> KernelResult<KernelResultIteratorStatic<FileMeta>> {
        Ok(Box::new(self.pass(self.storage().list_after(start))?.into_iter().map(Ok)))
    }

    fn read_files(&self, files: Vec<FileSlice>) -> KernelResult<KernelResultIteratorStatic<Bytes>> {
        let engine = self.clone();
        Ok(Box::new(files.into_iter().map(move |(url, range)| {
            let bytes = engine.pass(engine.storage().read(&url))?;
            let bytes = bytes.ok_or_else(|| KernelError::file_not_found(url))?;
            range.map_or(Ok(bytes.into()), |_| unused())
        })))
    }

    fn copy_atomic(&self, _: &Url, _: &Url) -> KernelResult<()> {
        unused()
    }

    fn put(&self, _: &Url, _: Bytes, _: bool) -> KernelResult<()> {
        unused()
    }

    fn head(&self, _: &Url) -> KernelResult<FileMeta> {
        unused()
    }

    fn delete(&self, _: &Url) -> KernelResult<()> {
        unused()
    }
}

impl JsonHandler for Engine {
    fn read_json_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        _: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        self.read(files, &schema, json_lines)
    }

    fn parse_json(
        &self,
        _: Box<dyn EngineData>,
        _: SchemaRef,
    ) -> KernelResult<Box<dyn EngineData>> {
        unused()
    }

    fn write_json_file(
        &self,
        _: &Url,
        _: KernelResultIterator<'_, FilteredEngineData>,
        _: bool,
    ) -> KernelResult<u64> {
        unused()
    }
}

impl ParquetHandler for Engine {
    fn read_parquet_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        _: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        self.read(files, &schema.clone(), move |content| checkpoint::read(content, &schema))
    }

    fn read_parquet_footer(&self, file: &FileMeta) -> KernelResult<ParquetFooter> {
        let content =
            Arc::new(self.pass(self.storage().open(std::slice::from_ref(file)))?.remove(0));
        Ok(ParquetFooter { schema: self.pass(content.explain(checkpoint::outline(&content)))? })
    }

    fn write_parquet_file(
        &self,
        _: Url,
        _: KernelResultIteratorStatic<Box<dyn EngineData>>,
    ) -> KernelResult<u64> {
        unused()
    }
}
