//! Full disks, and Ctrl-C.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use doorstep_tests::repository;
use doorstep_tests::sandbox::{Said, signal, wait_until};
use serde_json::Value;

use crate::{files_in, with_hut};

#[test]
fn a_full_disk_leaves_the_old_file_and_no_draft() {
    let sandbox = with_hut();
    for command in
        ["plot a.walk -o", "script a.walk -o", "report a.walk -o", "compare --world hut.toml --count 50 --save"]
    {
        sandbox.write("out/old", "precious");
        let said = Said::by(&mut sandbox.command_on_small_disk(&format!("{command} out/old --force"), 1));
        said.with_status(2).saying("out/old: cannot be written: File too large");
        assert_eq!((sandbox.read("out/old"), files_in(&sandbox.path("out")).len()), ("precious".into(), 1));
    }
}

#[test]
fn a_recording_on_a_full_disk_names_the_file_and_the_cause_and_keeps_both_old_and_new() {
    let sandbox = with_hut();
    for command in ["explore --world hut.toml --ticks 90000", "run endless.walk"] {
        sandbox.write("a.rec", "precious");
        let said = Said::by(&mut sandbox.command_on_small_disk(&format!("{command} --record a.rec --force"), 16));
        said.with_status(2).saying("a.rec: cannot be written: File too large").saying("a.rec.doorstep-draft");
        assert_eq!(sandbox.read("a.rec"), "precious");
        sandbox.run("replay a.rec.doorstep-draft").with_status(0).saying("cut short");
    }
}

#[test]
fn an_interrupted_exploration_has_its_findings_on_disk_and_prints_its_summary() {
    let sandbox = with_hut();
    sandbox.write("trap.toml", fs::read(repository("recordings/traps/stale-ground.toml")).unwrap());
    let line = "explore --world trap.toml --rules original --ticks 100000000 --part-ticks 100000 --threads 1 --json";
    let child = sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let scripts = || files_in(&sandbox.path("findings"));
    wait_until("a finding was written", || scripts().iter().any(|path| path.extension().unwrap() == "walk"));
    signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.signal(), &summary["interrupted"]), (Some(2), &true.into()));
    let findings = summary["findings"].as_array().unwrap();
    assert_eq!(findings.len(), scripts().len());
    sandbox.run(&format!("run {} --check", findings[0]["script"].as_str().unwrap())).with_status(1);
}

#[test]
fn an_interrupted_recording_is_whole_and_an_interrupted_suite_leaves_the_old_one() {
    let sandbox = with_hut();
    sandbox.write("out/suite", "precious");
    for (line, growing) in [
        ("run endless.walk --record a.rec", "a.rec"),
        ("compare --world hut.toml --count 9000000 --save out/suite --force", "out/suite.doorstep-draft"),
    ] {
        let mut child = sandbox.command(line).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the file grew", || fs::metadata(sandbox.path(growing)).is_ok_and(|file| file.len() > 3000));
        signal(&child, "TERM");
        assert_eq!(child.wait().unwrap().signal(), Some(15));
    }
    assert_eq!(sandbox.run("replay a.rec --json").with_status(0).json()["recordings"][0]["truncated"], false);
    assert_eq!((sandbox.read("out/suite"), files_in(&sandbox.path("out")).len()), ("precious".into(), 1));
}
