//! The output that the manual's pages on diagnosis show is what the commands print.

use std::fs;

use doorstep_tests::repository;

const FILES: [&str; 4] = [
    "docs/diagnosis/hut.toml",
    "docs/diagnosis/visit.walk",
    "recordings/hut.toml",
    "recordings/hut-cellar-headroom.walk",
];

#[test]
fn every_console_example_prints_what_it_shows() {
    let sandbox = doorstep_tests::sandbox!();
    for file in FILES {
        sandbox.write(file, fs::read(repository(file)).unwrap());
    }
    let pages = ["docs/diagnosis.md", "docs/tools.md"];
    let check = |page| sandbox.check_examples("docs/diagnosis", &fs::read_to_string(repository(page)).unwrap());
    let commands: usize = pages.into_iter().map(check).sum();
    assert!(commands > 10);
}
