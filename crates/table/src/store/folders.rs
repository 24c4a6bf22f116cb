//! What the system can do with whole folders.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::input::Stamp;
use super::paths::parent;

/// All but folders, by their paths below `folder`. Links are not followed.
pub fn files_in(folder: &Path) -> io::Result<Vec<(PathBuf, Stamp)>> {
    let files = entries_in(folder)?.into_iter();
    Ok(files.filter_map(|(name, stamp)| Some((name, stamp?))).collect())
}

/// Each folder comes before its entries, and has no stamp. What goes meanwhile is left out.
pub fn entries_in(folder: &Path) -> io::Result<Vec<(PathBuf, Option<Stamp>)>> {
    let mut entries = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1) {
        let stamped = entry.and_then(|entry| {
            let metadata = (!entry.file_type().is_dir()).then(|| entry.metadata()).transpose()?;
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            Ok((name.to_owned(), metadata.as_ref().map(Stamp::of)))
        });
        let is_gone = |error: &walkdir::Error| {
            error.depth() > 0
                && error.io_error().is_some_and(|e| e.kind() == io::ErrorKind::NotFound)
        };
        if !stamped.as_ref().is_err_and(is_gone) {
            entries.push(stamped?);
        }
    }
    Ok(entries)
}

/// `path`, and then the same with `-1`, `-2` and so on before its extension.
pub fn names_like(path: &Path) -> impl Iterator<Item = PathBuf> {
    let numbered = (1..).map(|number| {
        let stem = path.file_stem().unwrap_or_default().display();
        let name = path.with_file_name(format!("{stem}-{number}"));
        name.with_added_extension(path.extension().unwrap_or_default())
    });
    [path.to_owned()].into_iter().chain(numbered)
}

/// A system may forbid a link to another user's file. A copy has the original's time, and so stands
/// for it.
pub fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    if std::fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    let (mut original, mut copy) = (File::open(from)?, File::create_new(to)?);
    let metadata = original.metadata()?;
    io::copy(&mut original, &mut copy)?;
    copy.set_permissions(metadata.permissions())?;
    copy.set_modified(metadata.modified()?)?;
    copy.sync_all()
}

pub fn sync_folders(top: &Path) -> io::Result<()> {
    let mut folders =
        WalkDir::new(top).into_iter().filter_entry(|entry| entry.file_type().is_dir());
    folders.try_for_each(|folder| sync_folder(folder?.path()))
}

/// Windows, and some network file systems, have no such thing.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}

pub fn is_mount_point(folder: &Path) -> bool {
    let device = |path: &Path| Some(Stamp::of(&path.metadata().ok()?).identity?.0);
    device(folder).zip(device(parent(folder))).is_some_and(|(inner, outer)| inner != outer)
}

/// Whether this process works in the folder, which has no link in its path, or below it.
pub fn holds_current(folder: &Path) -> bool {
    std::env::current_dir().is_ok_and(|current| current.starts_with(folder))
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod system {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    use rustix::fs::{Access, CWD, RenameFlags, access, renameat_with};

    use super::*;

    /// Makes two folders change places in one step.
    pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
        Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
    }

    pub fn check_writable(folder: &Path) -> io::Result<()> {
        Ok(access(folder, Access::WRITE_OK | Access::EXEC_OK)?)
    }

    /// Only its owner can enter it. Its entries still inherit its group and default ACLs.
    pub fn make_private(folder: &Path) -> io::Result<()> {
        let mode = folder.metadata()?.mode() & !0o077;
        std::fs::set_permissions(folder, PermissionsExt::from_mode(mode))
    }

    pub fn has_other_names(file: &Metadata) -> bool {
        file.nlink() > 1
    }

    pub fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
        Ok(renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE)?)
    }

    /// Gives `copy` the mode of `model`, and as far as this user may its owner, group and ACLs.
    pub fn copy_access(model: &Path, copy: &Path) -> io::Result<()> {
        let metadata = model.metadata()?;
        let group = Some(metadata.gid());
        let _ = chown(copy, Some(metadata.uid()), group).or_else(|_| chown(copy, None, group));
        // A file's other attributes, such as checksums, are true of its own bytes alone.
        let is_kept = |name: &std::ffi::OsString| {
            metadata.is_dir() || name.to_string_lossy().starts_with("system.")
        };
        for name in xattr::list_deref(model).into_iter().flatten().filter(is_kept) {
            if let Ok(Some(value)) = xattr::get_deref(model, &name) {
                let _ = xattr::set(copy, &name, &value);
            }
        }
        std::fs::set_permissions(copy, metadata.permissions())
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    use super::*;

    pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn check_writable(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn make_private(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn has_other_names(_: &Metadata) -> bool {
        false
    }

    pub use exchange as rename_unless_taken;

    pub fn copy_access(model: &Path, copy: &Path) -> io::Result<()> {
        std::fs::set_permissions(copy, model.metadata()?.permissions())
    }
}

pub use system::{
    check_writable, copy_access, exchange, has_other_names, make_private, rename_unless_taken,
};
