//! The layers inside the physics and the tools point one way.

use std::fs;
use std::path::{Path, PathBuf};

use doorstep_tests::repository;

fn sources(folder: &Path) -> Vec<PathBuf> {
    if !folder.is_dir() {
        return vec![folder.with_extension("rs")];
    }
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn check(crate_folder: &str) {
    let folder = repository(crate_folder).join("src");
    let root = fs::read_to_string(folder.join("lib.rs")).unwrap();
    let layers: Vec<_> = root.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    assert!(layers.len() > 1);
    for (depth, layer) in layers.iter().enumerate() {
        for path in
            sources(&folder.join(layer)).into_iter().filter(|path| path.extension().is_some_and(|kind| kind == "rs"))
        {
            let text = fs::read_to_string(&path).unwrap();
            for used in text
                .split("crate::")
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
            {
                assert!(layers[..=depth].contains(&used) || used == "rule_tests", "{} uses `{used}`", path.display());
            }
        }
    }
}

#[test]
fn a_layer_uses_only_those_declared_before_it() {
    check("sim/physics");
    check("sim/tools");
}

/// The names that `text` imports with each `use` that begins with `prefix`.
fn imported<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    let lists = text.split(prefix).skip(1).filter_map(|rest| rest.split(';').next());
    lists.flat_map(|list| list.split([',', '{', '}']).filter_map(|path| path.rsplit("::").next()).map(str::trim))
}

#[test]
fn the_client_takes_from_the_stable_interface_whatever_that_has() {
    let stable = fs::read_to_string(repository("sim/src/lib.rs")).unwrap();
    let folders = ["src", "io/src", "golden/src", "session/src", "window/src"];
    let files = folders.into_iter().flat_map(|folder| sources(&repository("client").join(folder)));
    for path in files.filter(|path| path.extension().is_some_and(|kind| kind == "rs")) {
        // The probes have an `Event` of their own, and animations a `Command`.
        let text = fs::read_to_string(&path).unwrap().replace("physics::probe::", "").replace("physics::motion::", "");
        for inner in ["physics", "formats", "replay", "audit"].map(|name| format!("use doorstep_{name}::")) {
            let offered: Vec<_> = imported(&stable, &inner).filter(|name| !name.is_empty()).collect();
            let taken = imported(&text, &inner).find(|name| offered.contains(name));
            assert!(offered.len() > 5 && taken.is_none(), "{} goes round it for {taken:?}", path.display());
        }
    }
}
