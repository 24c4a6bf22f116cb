//! Another program acts between any two steps of a commit, which is then finished or killed.

use std::collections::BTreeMap;

use super::*;
use crate::store::folders::files_in;

type Contents = BTreeMap<String, String>;
type Act = fn(&Path) -> io::Result<()>;

fn contents(folder: &Path) -> Contents {
    let read = |(name, _): (PathBuf, _)| {
        (name.to_str().unwrap().into(), fs::read_to_string(folder.join(name)).unwrap())
    };
    files_in(folder).unwrap().into_iter().map(read).collect()
}

fn table() -> (tempfile::TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("table/day=1");
    fs::create_dir_all(folder.join("_work")).unwrap();
    for name in ["a", "b", "kept", "_work/part"] {
        fs::write(folder.join(name), name).unwrap();
    }
    (root, folder)
}

/// Rewrites `a` and `b` as `ab`. The act comes before staging (0), before the exchange (1) or after
/// it (2), and the process is killed after that many `steps` of the three. Gives `None` if the next
/// run refuses to clear up, which it may only do if the kill came straight after the exchange.
fn rewrite(act: Act, moment: usize, steps: usize) -> Option<Contents> {
    let (root, folder) = table();
    let inputs = ["a", "b"].map(|name| InputFile::find(&folder.join(name)).unwrap());
    let rewriter = Rewriter::lock(&folder).unwrap();
    rewriter.prepare().unwrap();
    let rewrite = rewriter.begin(&folder).unwrap();
    rewrite.create(|_| "ab".into()).unwrap().write_all(b"ab").unwrap();
    let all: [&dyn Fn() -> Result<()>; 3] = [
        &|| rewrite.stage(&inputs, &[]).and(inputs.iter().try_for_each(InputFile::check_unchanged)),
        &|| rewrite.exchange(),
        &|| rewrite.settle(&inputs),
    ];
    let mut is_running = true;
    for (number, step) in all.iter().enumerate() {
        (number == moment).then(|| act(&folder).unwrap());
        is_running = is_running && number < steps && step().is_ok();
    }
    std::mem::forget(rewrite);
    drop(rewriter);
    let left = contents(root.path());
    if Rewriter::lock(&folder).is_err() {
        assert_eq!((moment, steps, contents(root.path())), (1, 2, left));
        return None;
    }
    assert_eq!(root.path().read_dir().unwrap().count(), 1);
    Some(contents(&folder))
}

fn after_only(act: Act) -> Contents {
    let (_root, folder) = table();
    act(&folder).unwrap();
    contents(&folder)
}

fn replace(file: &Path) -> io::Result<()> {
    fs::write(file.with_extension("tmp"), "replaced")?;
    fs::rename(file.with_extension("tmp"), file)
}

fn append(file: &Path) -> io::Result<()> {
    File::options().append(true).open(file)?.write_all(b" and more")
}

#[test]
fn what_others_do_to_other_files_holds() {
    let acts: [Act; 9] = [
        |folder| append(&folder.join("kept")).and_then(|()| fs::remove_file(folder.join("kept"))),
        |folder| fs::write(folder.join("late"), "late"),
        |folder| fs::create_dir(folder.join("x")).and_then(|()| fs::write(folder.join("x/y"), "y")),
        |folder| fs::remove_file(folder.join("kept")),
        |folder| replace(&folder.join("kept")),
        |folder| append(&folder.join("kept")),
        |folder| fs::rename(folder.join("kept"), folder.join("renamed")),
        |folder| fs::remove_dir_all(folder.join("_work")),
        |folder| {
            append(&folder.join("_work/part"))?;
            fs::rename(folder.join("_work/part"), folder.join("done"))
        },
    ];
    for (number, act) in acts.into_iter().enumerate() {
        for (moment, steps) in (0..3).flat_map(|moment| (0..4).map(move |steps| (moment, steps))) {
            let mut expected = after_only(act);
            if steps >= 2 {
                expected.retain(|name, _| name != "a" && name != "b");
                expected.insert("ab".into(), "ab".into());
            }
            let is_in_doubt = (moment, steps) == (1, 2) && [0, 3, 7].contains(&number);
            let expected = Some(expected).filter(|_| !is_in_doubt);
            assert_eq!(rewrite(act, moment, steps), expected, "{number} at {moment} of {steps}");
        }
    }
}

#[test]
fn an_input_that_changes_or_goes_leaves_the_folder_as_the_other_left_it() {
    let acts: [Act; 4] = [
        |folder| fs::remove_file(folder.join("a")),
        |folder| replace(&folder.join("a")),
        |folder| append(&folder.join("b")),
        |folder| {
            fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder))?;
            fs::write(folder.join("overwritten"), "all")
        },
    ];
    for (number, act) in acts.into_iter().enumerate() {
        for (moment, steps) in (0..2).flat_map(|moment| (0..4).map(move |steps| (moment, steps))) {
            let is_in_doubt = (moment, steps) == (1, 2) && [0, 3].contains(&number);
            let expected = Some(after_only(act)).filter(|_| !is_in_doubt);
            assert_eq!(rewrite(act, moment, steps), expected, "{number} at {moment} of {steps}");
        }
    }
}

#[test]
fn the_lock_outlasts_a_swap_of_the_table_itself() {
    let root = tempfile::tempdir().unwrap();
    let table = root.path().join("table");
    fs::create_dir(&table).unwrap();
    fs::write(table.join("a"), "a").unwrap();
    let rewriter = Rewriter::lock(&table).unwrap();
    rewriter.prepare().unwrap();
    let rewrite = rewriter.begin(&table).unwrap();
    drop(rewrite.create(|_| "b".into()).unwrap());
    rewrite.commit(&[InputFile::find(&table.join("a")).unwrap()], &[], || Ok(())).unwrap();
    assert!(Rewriter::lock(&table).is_err());
}
