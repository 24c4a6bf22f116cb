//! A scratch folder to run commands in.

use std::fs;

use assert_cmd::Command;
use curvefold_base::Watch;
use curvefold_table::dataset::{Dataset, Table};
use curvefold_table::format::provenance::METADATA_KEY;
use curvefold_table::format::{Format, WriteOptions, Writer};

use super::{curvefold, output};

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(csv: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("in.csv"), csv).unwrap();
        Self(folder)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = curvefold(arguments);
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> String {
        output(&mut self.command(arguments))
    }

    pub fn table(&self, name: &str) -> Table {
        Dataset::open_file(&self.0.path().join(name), &Watch::default()).unwrap()
    }

    /// Copies `in.csv` to `in.parquet`, with this text as its footer.
    pub fn add_footer(&self, footer: &str) {
        let table = self.table("in.csv");
        let mut description = table.description.clone();
        description.metadata.insert(METADATA_KEY.into(), footer.into());
        let file = fs::File::create(self.0.path().join("in.parquet")).unwrap();
        let mut writer =
            Writer::create(file, Format::Parquet, &description, &WriteOptions::default()).unwrap();
        writer
            .write(vec![table.all_columns().read(0, None).unwrap().map(Result::unwrap).collect()])
            .unwrap();
        writer.finish().unwrap();
    }

    pub fn footer(&self, name: &str) -> String {
        self.table(name).description.metadata[METADATA_KEY].clone()
    }

    pub fn types(&self, name: &str) -> Vec<String> {
        let table = self.table(name);
        table.description.fields.iter().map(|field| field.data_type().to_string()).collect()
    }
}
