//! The files of a log, on disk or in a store. The kernel knows them by URL.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, refusal};
use curvefold_remote::{Object, Place, Stores, is_url, read_ahead};
use delta_kernel::FileMeta;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

pub struct Storage(pub Stores);

/// A file that can be read from any position.
pub enum Content {
    File(PathBuf, u64),
    Object(Object),
}

pub fn path_of(url: &Url) -> PathBuf {
    let local = (url.scheme() == "file").then(|| url.to_file_path().ok()).flatten();
    local.unwrap_or_else(|| {
        let key = percent_decode_str(url.path()).decode_utf8_lossy();
        format!("{}{key}", &url[..Position::BeforePath]).into()
    })
}

fn below(folder: &Url, names: &Path) -> Url {
    let mut url = folder.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(names.iter().map(|name| name.to_string_lossy()));
    }
    url
}

/// It ends in `/`.
pub fn folder_url(folder: &Path) -> Result<Url> {
    if !is_url(folder) {
        let url = Url::from_directory_path(folder.canonicalize()?);
        return url.map_err(|()| refusal!("its path cannot be made a URL"));
    }
    let bucket =
        Vec::from_iter(folder.iter().take(2).map(|name| name.to_string_lossy())).join("//");
    let url =
        below(&Url::parse(&format!("{bucket}/"))?, &PathBuf::from_iter(folder.iter().skip(2)));
    Ok(Url::parse(&format!("{}/", url.as_str().trim_end_matches('/')))?)
}

impl Storage {
    fn place(&self, path: &Path) -> Result<Option<Place>> {
        is_url(path).then(|| self.0.to_read(path)).transpose()
    }

    pub fn has_files(&self, folder: &Path) -> Result<bool> {
        Ok(match self.place(folder)? {
            Some(place) => !place.is_on_the_web() && !place.first_names(1)?.is_empty(),
            None => folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()),
        })
    }

    /// The files beside `start` whose names come after its own, ascending.
    pub fn list_after(&self, start: &Url) -> Result<Vec<FileMeta>> {
        let (folder, start) = (start.join(".")?, path_of(start));
        let (path, mut files) = (path_of(&folder), Vec::new());
        if let Some(place) = self.place(&start)? {
            files = place.siblings_after()?;
        } else {
            for entry in path.read_dir().in_file(&path)? {
                let file = entry.in_file(&path)?.path();
                // Another writer's temporary file may be gone by now.
                let metadata = (file > start).then(|| file.metadata().ok()).flatten();
                files.extend(metadata.filter(|own| own.is_file()).map(|own| (file, own.len())));
            }
        }
        files.sort();
        let meta = |(file, size): (PathBuf, u64)| {
            Some(FileMeta::new(below(&folder, file.strip_prefix(&path).ok()?), 0, size))
        };
        Ok(files.into_iter().filter_map(meta).collect())
    }

    /// `None` if there is no such file.
    pub fn read(&self, url: &Url) -> Result<Option<Vec<u8>>> {
        let path = path_of(url);
        match self.place(&path)? {
            Some(place) => place.get(),
            None => match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                read => read.map(Some).in_file(&path),
            },
        }
    }

    /// They are fetched ahead, in turn.
    pub fn open(&self, files: &[FileMeta]) -> Result<Vec<Content>> {
        let open = |file: &FileMeta| {
            let path = path_of(&file.location);
            Ok(match self.place(&path)? {
                Some(place) => Content::Object(Object::immutable(place, file.size)),
                None => Content::File(path.clone(), path.metadata().in_file(&path)?.len()),
            })
        };
        let contents = files.iter().map(open).collect::<Result<Vec<_>>>()?;
        read_ahead(contents.iter().filter_map(|content| match content {
            Content::Object(object) => Some((object, Vec::from_iter(Some(0..object.bytes())))),
            Content::File(..) => None,
        }));
        Ok(contents)
    }

    /// Makes a whole file appear. Gives false if its name is taken.
    pub fn create(&self, url: &Url, bytes: &[u8]) -> Result<bool> {
        let path = path_of(url);
        if is_url(&path) {
            return self.0.to_write(&path)?.put(bytes.into(), false);
        }
        let folder = path.parent().unwrap_or(&path);
        let mut file =
            tempfile::Builder::new().make_in(folder, |own| File::create_new(own)).in_file(&path)?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all()).in_file(&path)?;
        match file.persist_noclobber(&path) {
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            persisted => drop(persisted.in_file(&path)?),
        }
        // The commit is there for all to see, whether or not this system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(true)
    }

    /// Some servers take a conditional write for a plain one, and would let a commit replace another.
    pub fn check_exclusive(&self, table: &Url) -> Result<()> {
        let probe = table.join(&format!("_curvefold-probe-{:016x}", fastrand::u64(..)))?;
        if !is_url(&path_of(table)) {
            return Ok(());
        }
        let made_twice = self.create(&probe, b"1").and_then(|_| self.create(&probe, b"2"));
        Place::try_to_delete(&[self.0.to_write(&path_of(&probe))?]);
        match made_twice? {
            true => Err(refusal!(
                "its store ignores If-None-Match, so a commit could overwrite another writer's"
            )),
            false => Ok(()),
        }
    }
}

impl Content {
    pub fn bytes(&self) -> u64 {
        match self {
            Self::File(_, bytes) => *bytes,
            Self::Object(object) => object.bytes(),
        }
    }

    pub fn read_from(&self, position: u64) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Object(object) => Box::new(object.read_from(position)),
            Self::File(path, _) => {
                let mut file = File::open(path)?;
                io::Seek::seek(&mut file, io::SeekFrom::Start(position))?;
                Box::new(file)
            }
        })
    }

    /// Names the file in an error, or gives the failed request that was behind it.
    pub fn explain<T>(&self, outcome: Result<T>) -> Result<T> {
        match self {
            Self::File(path, _) => outcome.in_file(path),
            Self::Object(object) => outcome
                .map_err(|error| object.failure().cloned().unwrap_or(error))
                .in_file(object.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_and_its_url_stand_for_each_other() {
        for folder in ["s3://bucket/", "s3://bucket/a b/50%25/c#d?/", "abfss://box@me.example/t/"] {
            assert_eq!(path_of(&folder_url(Path::new(folder)).unwrap()).as_os_str(), folder);
        }
    }
}
