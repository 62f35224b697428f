//! The output that the manual's pages on diagnosis show is what the commands print.

use std::fs;

use doorstep_tests::repository;
use doorstep_tests::sandbox::{Said, Sandbox};

const FILES: [&str; 4] = [
    "docs/diagnosis/hut.toml",
    "docs/diagnosis/visit.walk",
    "recordings/hut.toml",
    "recordings/hut-cellar-headroom.walk",
];

/// What `command` prints. Its words are apart by spaces, except within quotation marks.
fn output(command: &str, sandbox: &Sandbox) -> String {
    let folder = sandbox.path("docs/diagnosis");
    let parts = command.split('"').enumerate();
    let words: Vec<_> = parts
        .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect();
    if words[0] == "cat" {
        return fs::read_to_string(folder.join(words[1])).unwrap();
    }
    let said = Said::by(sandbox.command("").args(&words[1..]).current_dir(folder));
    said.err + &said.out
}

#[test]
fn every_console_example_prints_what_it_shows() {
    let sandbox = doorstep_tests::sandbox!();
    for file in FILES {
        sandbox.write(file, fs::read(repository(file)).unwrap());
    }
    let mut commands = 0;
    for page in ["docs/diagnosis.md", "docs/probes.md", "docs/picking.md"] {
        let text = fs::read_to_string(repository(page)).unwrap().replace('\r', "");
        let blocks = text.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap();
            let printed = output(command, &sandbox);
            let mut lines = printed.lines();
            for line in shown.lines().filter(|&line| line != "…") {
                let matches =
                    |printed: &str| line.strip_suffix('…').map_or(printed == line, |start| printed.starts_with(start));
                assert!(lines.any(matches), "{page}: `{command}` does not print\n{line}\nbut\n{printed}");
            }
            commands += 1;
        }
    }
    assert!(commands > 10);
}
