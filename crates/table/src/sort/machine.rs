//! The memory that the machine offers, and how its allocator treats it.

use std::fs;
use std::path::Path;

use sysinfo::System;

/// Half of what the machine has, or of the limit on this process's control group.
pub fn default_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = cgroup_limit(&memberships, Path::new("/sys/fs/cgroup"));
    system.total_memory().min(limit.unwrap_or(u64::MAX)) / 2
}

/// The least limit on the groups that the process is in, and on those above them. Each line of
/// `memberships` is `id:controllers:path`, and version 2 of control groups names no controller.
fn cgroup_limit(memberships: &str, root: &Path) -> Option<u64> {
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, names) = match controllers {
            "" => (root.to_owned(), &["memory.max", "memory.high"][..]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"][..])
            }
            _ => return None,
        };
        let folders = Path::new(group).ancestors().map(|above| root.join(above));
        let files = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
    };
    memberships.lines().filter_map(limit).min()
}

/// glibc returns freed memory to the system beyond twice the largest mapping that it has freed, and
/// the next chunk then faults it all in again. So this frees a large one, which is never touched.
pub fn let_allocator_reuse(memory: u64) {
    let bytes = (memory / rayon::current_num_threads() as u64 / 16).min(30 << 20);
    std::hint::black_box(Vec::<u8>::with_capacity(bytes as usize));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_on_the_way_up_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "900\n"),
            ("slurm/job/memory.max", "max\n"),
            ("slurm/other/memory.max", "1\n"),
            ("systemd/unit/memory.high", "700\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |memberships| cgroup_limit(memberships, root.path());
        assert_eq!(limit("0::/slurm/job/step\n"), Some(900));
        assert_eq!(limit("0::/systemd/unit\n"), Some(700));
        assert_eq!(limit("5:cpu:/slurm/other\n4:memory:/docker/unseen\n"), Some(500));
        assert_eq!(limit("0::/\n"), None);
    }
}
