//! A run is the files that one `optimize` wrote to one partition. Their names say so, and so a
//! listing tells what is left to do. The names are a stored format.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// A later run is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    /// The milliseconds since 1970, and then 20 random bits, so that no name comes twice.
    id: u64,
    /// The same for all runs that were asked for the same order.
    pub order: u64,
}

const PREFIX: &str = "curvefold-";

impl Run {
    /// It comes after the table's `latest`, even if the clock has gone back.
    pub fn new(order: u64, latest: Option<Self>) -> Self {
        const RANDOM_BITS: u32 = 20;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let time = (now as u64).max(latest.map_or(0, |latest| (latest.id >> RANDOM_BITS) + 1));
        Self { id: time << RANDOM_BITS | fastrand::u64(..1 << RANDOM_BITS), order }
    }

    /// The same moment's run of another order.
    pub fn in_order(self, order: u64) -> Self {
        Self { order, ..self }
    }

    pub fn of(file: &Path) -> Option<Self> {
        // Iceberg may put a hash before a name.
        let name = file.file_name()?.to_str()?;
        let name = &name
            [name.find(PREFIX).filter(|&at| name[..at].bytes().all(|c| b"01-".contains(&c)))?..];
        let mut fields = name.strip_prefix(PREFIX)?.strip_suffix(".parquet")?.splitn(3, '-');
        let mut hexadecimal = || u64::from_str_radix(fields.next()?, 16).ok();
        let run = Self { id: hexadecimal()?, order: hexadecimal()? };
        Some(run).filter(|_| {
            let number = fields.next().and_then(|last| last.strip_prefix("part-")?.parse().ok());
            number.is_some_and(|number| run.file_name(number) == name)
        })
    }

    /// fastparquet can append to a folder only if all its names end like this.
    pub fn file_name(self, number: usize) -> String {
        format!("{PREFIX}{:016x}-{:016x}-part-{number:05}.parquet", self.id, self.order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_of_the_stored_form_is_a_run() {
        let name = "t/curvefold-00000000000000ff-0000000000000010-part-00007.parquet";
        assert_eq!(Run::of(Path::new(name)), Some(Run { id: 255, order: 16 }));
        for other in [
            "curvefold-ff-10-part-00007.parquet",
            "curvefold-00000000000000ff-0000000000000010-part-00007-1.parquet",
            "curvefold-part-00000.csv",
        ] {
            assert_eq!(Run::of(Path::new(other)), None);
        }
    }

    #[test]
    fn a_run_comes_after_one_from_the_future() {
        let future = Run { id: u64::MAX / 2, order: 9 };
        assert!(Run::new(0, Some(future)) > future);
    }
}
