//! No command loses a file, gives a path of the machine away, or leaves a process behind.

mod leaks;
mod losses;
#[cfg(unix)]
mod mishaps;
mod processes;

use std::fs;
use std::path::{Path, PathBuf};

use doorstep_tests::sandbox::Sandbox;
use doorstep_tests::{repository, town_folder};

const DAT_FILES: [&str; 2] = ["client_cell_1.dat", "client_portal.dat"];

/// A sandbox with `hut.toml`, and `a.walk` in it.
fn with_hut() -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("hut.toml", fs::read(repository("tests/data/formats/hut.toml")).unwrap());
    sandbox.write("a.walk", "world hut.toml\nrepeat 200\nhold forward for 1\nhold back for 1\nend");
    sandbox.write("endless.walk", "world hut.toml\nhold forward turn-left for 9000000");
    sandbox
}

fn copy_town(sandbox: &Sandbox, folder: &str) {
    for name in DAT_FILES {
        sandbox.write(&format!("{folder}/{name}"), fs::read(town_folder().join(name)).unwrap());
    }
}

/// Every file in `folder` and below it, in order.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}
