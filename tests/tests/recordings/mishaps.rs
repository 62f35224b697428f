//! Slips that people make with the commands. None may lose a file, or pass for success.

use std::fs;
use std::process::Stdio;

use crate::commands::sandbox_with_hut;

#[test]
fn a_reader_that_goes_away_changes_no_exit_status() {
    let sandbox = sandbox_with_hut();
    sandbox.write("good.walk", "world hut.toml\nwait 500");
    sandbox.write("bad.walk", "world hut.toml\njump\nwait 500\nexpect z 12");
    for (line, status) in [
        ("trace good.walk", 0),
        ("script good.walk", 0),
        ("trace bad.walk", 1),
        ("run bad.walk", 1),
        ("replay bad.walk", 1),
        ("diff good.walk bad.walk", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = sandbox.command(line).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{line}");
    }
}

#[test]
fn neither_a_picture_nor_a_recording_replaces_what_is_needed() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", "world hut.toml\nwait 3");
    sandbox.run("run a.walk --record misnamed.svg").with_status(0);
    sandbox.run("plot a.walk -o misnamed.svg").with_status(2).saying("exists already");
    (0..2).for_each(|_| drop(sandbox.run("plot a.walk -o a.svg").with_status(0)));
    sandbox.run("run a.walk --record hut.toml --force").with_status(2).saying("a file that is needed");
    sandbox.run("replay misnamed.svg a.walk").with_status(0);
}

#[test]
fn a_script_of_a_recording_brings_the_world_that_has_since_been_edited() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", "world hut.toml\ngoto 53 44\njump 0.0999999999\nwait 20");
    sandbox.run("run a.walk --record a.rec").with_status(0);
    fs::write(sandbox.path("hut.toml"), "room = [{ x = [0, 4], y = [0, 4] }]").unwrap();
    assert_eq!(sandbox.run("script a.rec").with_status(2).saying("with -o it is written beside").out, "");
    sandbox.run("script a.rec -o b.walk").with_status(0).saying("b.toml: its world");
    sandbox.run("diff a.rec b.walk").with_status(0);
}

#[test]
fn places_that_are_not_as_written_are_pointed_out() {
    let sandbox = sandbox_with_hut();
    sandbox.write("a.walk", "teleport 0xA9B40999 [1 1 1]");
    sandbox.run("run a.walk").with_status(0).saying("tick 1: no cell has room where player 0 asks to be put");
    sandbox.write("a.walk", "spawn 0xA9B40999 [1 1 1]");
    sandbox.run("run a.walk").with_status(2).saying("line 1: cell 0xA9B40999 is not in this world");
    sandbox.write("a.walk", "spawn 0xA9B40105 [141 10 90.95]");
    sandbox.run("run a.walk").with_status(2).saying("not in room 0xA9B40105 of this world");
    sandbox.run("info hut.toml").with_status(2).saying("a world goes after --world");
}

#[test]
fn files_saved_in_windows_1252_read_as_typed() {
    let sandbox = doorstep_tests::sandbox!();
    sandbox.write("quotes.walk", include_bytes!("../../data/text/windows-1252.walk"));
    sandbox.write("guard.toml", include_bytes!("../../data/text/windows-1252.toml"));
    sandbox.write("guard.walk", "world guard.toml\nselect \"Tom’s guard\"");
    sandbox.run("run quotes.walk --check").with_status(0);
    sandbox.run("run guard.walk --check").with_status(0);
}
