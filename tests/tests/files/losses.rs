//! What is replaced, and what never is.

use std::fs;
use std::process::Stdio;

use doorstep_tests::sandbox::wait_until;

use crate::{copy_town, files_in, with_hut};

#[test]
fn only_a_file_with_doorsteps_mark_is_replaced_unasked() {
    let sandbox = with_hut();
    sandbox.write("room.toml", "start = { at = [1, 1] }\nroom = [{ x = [0, 4], y = [0, 4] }]");
    for (line, file, users_own) in [
        ("plot a.walk -o a.svg", "a.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\">\n</svg>\n"),
        ("report a.walk -o a.html", "a.html", "<!doctype html>\n<p>Mine.\n"),
        ("reach --world room.toml --out out", "out/plan.svg", "<svg/>"),
    ] {
        (0..2).for_each(|_| drop(sandbox.run(line).with_status(0)));
        for text in [sandbox.read(file) + "<!-- edited -->\n", users_own.into()] {
            sandbox.write(file, &text);
            sandbox.run(line).with_status(2).saying("exists already");
            assert_eq!(sandbox.read(file), text);
        }
        sandbox.run(&format!("{line} --force")).with_status(0);
        assert!(sandbox.read(file).contains("made by Doorstep"));
    }
}

#[test]
fn force_never_replaces_a_dat_file_of_the_world() {
    let sandbox = with_hut();
    copy_town(&sandbox, "town");
    sandbox.write("town/client_highres.dat", "never opened");
    sandbox.write("over.toml", "base = \"town\"");
    sandbox.write("b.walk", "spawn 0x01630111 [10 -10 0.005]\nwait 1");
    for line in [
        "run b.walk --world town --record town/client_cell_1.dat",
        "script b.walk --world over.toml -o town/client_portal.dat",
        "plot b.walk --world town -o town/../town/client_highres.dat",
        "compare --world town --count 1 --save town/client_portal.dat",
    ] {
        sandbox.run(&format!("{line} --force")).with_status(2).saying("a file that is needed");
    }
    assert_eq!(files_in(&sandbox.path("town")).len(), 3);
}

#[test]
fn force_never_replaces_a_world_file_that_was_copied_with_its_recording() {
    let sandbox = with_hut();
    sandbox.run("run a.walk --record a.rec").with_status(0);
    for name in ["a.rec", "hut.toml"] {
        sandbox.write(&format!("copy/{name}"), fs::read(sandbox.path(name)).unwrap());
    }
    for command in ["script copy/a.rec -o", "plot copy/a.rec -o", "report copy/a.rec -o", "replay copy/a.rec --record"]
    {
        sandbox.run(&format!("{command} copy/hut.toml --force")).with_status(2).saying("a file that is needed");
    }
}

#[test]
fn the_cases_of_compare_replace_only_earlier_cases() {
    let sandbox = with_hut();
    sandbox.run("compare --world hut.toml --count 2 --save suite.jsonl").with_status(0);
    sandbox.write("answers.jsonl", "{\"id\": \"other\", \"error\": \"none\"}");
    sandbox.write("out/unanswered.jsonl", "mine");
    for _ in 0..2 {
        sandbox.run("compare --world hut.toml --cases suite.jsonl --answers answers.jsonl --out out").with_status(1);
    }
    assert_eq!((sandbox.read("out/unanswered.jsonl"), files_in(&sandbox.path("out")).len()), ("mine".into(), 2));
}

#[test]
fn a_second_command_that_records_to_the_same_file_is_refused() {
    let sandbox = with_hut();
    // The first time the recording has its own name. The second time it is a draft, since an old one has the name.
    for growing in ["a.rec", "a.rec.doorstep-draft"] {
        let old = fs::read(sandbox.path("a.rec")).ok();
        let mut first =
            sandbox.command("run endless.walk --record a.rec --force").stdout(Stdio::null()).spawn().unwrap();
        wait_until("the recording grew", || fs::metadata(sandbox.path(growing)).is_ok_and(|file| file.len() > 3000));
        let second = sandbox.run("run a.walk --record a.rec --force");
        first.kill().unwrap();
        first.wait().unwrap();
        second.with_status(2).saying("a.rec: another program is writing it");
        sandbox.run(&format!("replay {growing}")).with_status(0).saying("cut short");
        assert!(old.is_none_or(|old| old == fs::read(sandbox.path("a.rec")).unwrap()));
    }
    sandbox.run("run a.walk --record a.rec --force").with_status(0);
    assert!(!sandbox.path("a.rec.doorstep-draft").exists());
}

#[test]
fn a_folder_that_cannot_be_written_is_found_out_before_the_work() {
    let sandbox = with_hut();
    for flags in ["--out a.walk/below", "--shard 1/1 --parts a.walk/below", "--record a.walk/below"] {
        let ticks = if flags.contains("record") { 9_000_000 } else { 100_000_000_000_u64 };
        sandbox
            .run(&format!("explore --world hut.toml --ticks {ticks} {flags}"))
            .with_status(2)
            .saying("a.walk/below: ");
    }
}
