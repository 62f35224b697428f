//! What is written for sharing says nothing of the machine, and what is printed cannot steer a terminal.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::{captures, repository};

use crate::{copy_town, files_in, with_hut};

const USER: &str = "zelda-quux";

/// The command of a user whose home is the sandbox's folder [`USER`]. In `line`, `~` stands for its whole path.
fn at_home(sandbox: &Sandbox, line: &str) -> Command {
    let (home, mut command) = (sandbox.path(USER), sandbox.command(""));
    command.args(line.split_whitespace().map(|word| word.replace('~', home.to_str().unwrap())));
    command.envs(["XDG_DATA_HOME", "HOME", "USERPROFILE", "LOCALAPPDATA"].map(|name| (name, &home)));
    command
}

/// The text of a file, with all that a report has packed into it.
fn unpacked(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let packed = text.split(['<', '>']).filter_map(|part| STANDARD.decode(part.trim()).ok());
    let inflated = packed.filter_map(|bytes| miniz_oxide::inflate::decompress_to_vec_zlib(&bytes).ok());
    inflated.fold(text.to_string(), |all, bytes| all + &String::from_utf8_lossy(&bytes) + &unzipped(&bytes))
}

/// The text of all that `bytes` hold, if they are a zip file.
fn unzipped(bytes: &[u8]) -> String {
    let Ok(mut zip) = zip::ZipArchive::new(io::Cursor::new(bytes)) else { return String::new() };
    (0..zip.len()).map(|index| io::read_to_string(zip.by_index(index).unwrap()).unwrap()).collect()
}

#[test]
fn nothing_that_any_command_writes_holds_the_users_name_and_all_of_it_finds_its_world() {
    let sandbox = doorstep_tests::sandbox!();
    let run = |line: &str| Said::by(&mut at_home(&sandbox, line));
    copy_town(&sandbox, &format!("{USER}/games/town"));
    let base = sandbox.path(USER).join("games/town");
    for (name, text) in [
        ("worlds/over.toml", format!("base = {:?}", base.to_str().unwrap())),
        ("worlds/trap.toml", fs::read_to_string(repository("recordings/traps/stale-ground.toml")).unwrap()),
        ("a.walk", "spawn 0xA9B40018 [57.435 187 94.005]\nrun\ngoto 57.435 182\ngoto 50 182\nmark".into()),
        ("capture", captures::sample().message_lines()),
    ] {
        sandbox.write(&format!("{USER}/{name}"), text);
    }
    for path in files_in(&repository("tests/data/town-pack/sql")) {
        let name = path.file_name().unwrap().display();
        sandbox.write(&format!("{USER}/sql/{name}"), fs::read(&path).unwrap());
    }
    let inputs = files_in(sandbox.folder());

    // The outputs lie above the home folder, from where even a relative path would name it.
    for (kind, world) in
        [("dat", "~/games/town"), ("over", "~/worlds/over.toml"), ("sql", "~/games/town --content ~/sql")]
    {
        for line in [
            "run ~/a.walk --record KIND.rec --world WORLD",
            "replay KIND.rec --record KIND-again.rec",
            "script KIND.rec -o KIND.walk",
            "shrink KIND.rec --keep blocked -o KIND-shrunk.walk",
            "shrink KIND.rec --keep blocked --with-world -o KIND-part.walk",
            "report KIND.rec -o KIND.html",
            "report ~/a.walk -o KIND-script.html --world WORLD",
            "plot ~/a.walk ~/a.walk -o KIND.svg --world WORLD",
            "import ~/capture -o KIND-imported.walk --world WORLD",
        ] {
            run(&line.replace("KIND", kind).replace("WORLD", world)).with_status(0);
        }
    }
    for line in [
        "plot -o world.svg",
        "reach --no-jump --out reached",
        "reach --no-jump --shard 1/1",
        "explore --ticks 300 --record wander.rec",
        "explore --ticks 300 --shard 1/1",
        "compare --count 3 --save ~/suite.jsonl",
        "resolve ~/suite.jsonl --script 1 -o case.walk",
    ] {
        run(&format!("{line} --world ~/worlds/trap.toml")).with_status(0);
    }
    run("explore --ticks 50000 --rules original --world ~/worlds/trap.toml").with_status(1);
    run("demo --no-window").with_status(0);
    sandbox.write("recordings/golden.rec", fs::read(sandbox.path("over.rec")).unwrap());
    run("goldens --update").with_status(0);
    hold_a_session(&sandbox);
    let printed = run("script over.rec").with_status(0).out;
    sandbox.write("printed.walk", printed);

    let written: Vec<_> = files_in(sandbox.folder()).into_iter().filter(|path| !inputs.contains(path)).collect();
    let sandbox_name = sandbox.folder().file_name().unwrap().to_str().unwrap();
    let mut runs = 0;
    for path in &written {
        let mut text = unpacked(&fs::read(path).unwrap());
        if path.extension().is_some_and(|kind| kind == "rec" || kind == "walk") {
            // In another folder it must still find its world.
            let is_beside_its_world = path.with_extension("toml").exists();
            let moved = if is_beside_its_world {
                path.clone()
            } else {
                sandbox.path("far/away").with_extension(path.extension().unwrap())
            };
            sandbox.write(moved.to_str().unwrap(), fs::read(path).unwrap());
            let said = Said::by(at_home(&sandbox, "replay").arg(&moved));
            assert!(said.status != 2 && said.out.contains("agree"), "{}: {said:?}", path.display());
            runs += 1;
        }
        if path.extension().is_some_and(|kind| kind == "rec") {
            text += &Said::by(at_home(&sandbox, "info --json").arg(path)).with_status(0).json()["world"].to_string();
        }
        assert!(!text.contains(USER) && !text.contains(sandbox_name), "{} holds a path", path.display());
    }
    assert!(runs >= 20 && unpacked(&fs::read(sandbox.path("dat.html")).unwrap()).contains("world town@"), "{runs}");
}

fn hold_a_session(sandbox: &Sandbox) {
    let own = "--script ~/a.walk --world ~/games/town --timeout 60";
    let mut host = at_home(sandbox, &format!("host --listen 127.0.0.1:0 --record host.rec {own}"));
    let mut host = host.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(host.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| line.strip_prefix("listening on ").map(str::to_owned)).unwrap();
    Said::by(&mut at_home(sandbox, &format!("join {address} --record guest.rec {own}"))).with_status(0);
    assert!(host.wait().unwrap().success());
}

#[test]
fn on_another_machine_a_world_is_sought_nearby_by_its_name() {
    let (theirs, ours) = (doorstep_tests::sandbox!(), doorstep_tests::sandbox!());
    copy_town(&theirs, "games/town");
    theirs.write("a.walk", "spawn 0x01630111 [10 -10 0.005]\nwait 1");
    theirs.run("run a.walk --world games/town --record out/a.rec").with_status(0);
    theirs.run("script out/a.rec -o out/a.walk").with_status(0);
    for name in ["a.rec", "a.walk"] {
        ours.write(&format!("inbox/{name}"), fs::read(theirs.path("out").join(name)).unwrap());
        ours.run(&format!("replay inbox/{name}")).with_status(2).saying("town@");
    }
    copy_town(&ours, "town");
    ours.run("replay inbox/a.rec inbox/a.walk").with_status(0);
}

#[test]
fn a_case_id_that_would_steer_a_terminal_is_escaped_in_json() {
    let (sandbox, id) = (with_hut(), "a\u{9B}2J\u{202E}b\u{7F}");
    sandbox.write(
        "case.jsonl",
        format!(r#"{{"id": "{id}", "cell": "0xA9B40025", "from": [100, 100, 99], "to": [100, 100, 98]}}"#),
    );
    sandbox.write("answer.jsonl", format!(r#"{{"id": "{id}", "error": "{id}"}}"#));
    let compared =
        sandbox.run("compare --world hut.toml --cases case.jsonl --answers answer.jsonl --save suite.jsonl --json");
    let resolved =
        sandbox.run("resolve --world hut.toml case.jsonl --json --probe resolve --probe-json").with_status(0);
    assert_eq!([&compared.json()["groups"][0]["id"], &resolved.json()["id"]], [id; 2]);
    let saved = [sandbox.read("suite.jsonl"), sandbox.read("disagreements/declined.jsonl")];
    for text in [compared.out, resolved.out, resolved.err].iter().chain(&saved) {
        assert!(text.contains(r"a\u009b2J\u202eb\u007f") && !text.contains(['\u{9B}', '\u{202E}', '\u{7F}']), "{text}");
    }
}
