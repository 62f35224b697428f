//! What goes into a report. `.ci/report` tests the page in a browser.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use doorstep_tests::sandbox::Sandbox;
use doorstep_tests::{repository, town_folder};
use serde_json::Value;

fn sandbox_with_runs() -> Sandbox {
    let sandbox = doorstep_tests::sandbox!();
    for entry in fs::read_dir(repository("tests/data/reports")).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

/// The bytes that `page` holds under this id.
fn enclosed(page: &str, id: &str) -> Vec<u8> {
    let text = page.split_once(&format!("id=\"{id}\">")).unwrap().1.split_once('<').unwrap().0;
    miniz_oxide::inflate::decompress_to_vec_zlib(&STANDARD.decode(text).unwrap()).unwrap()
}

fn data_of(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("report {arguments} -o out.html")).with_status(0);
    serde_json::from_slice(&enclosed(&sandbox.read("out.html"), "run-data")).unwrap()
}

fn problem_of(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("report {arguments} -o out.html --json")).with_status(0).json()["problem"].take()
}

#[test]
fn a_report_opens_on_the_last_mark_or_else_the_first_fault() {
    let sandbox = sandbox_with_runs();
    let marked = problem_of(&sandbox, "two-players.walk");
    assert_eq!((&marked["kind"], &marked["player"]), (&"mark".into(), &1.into()));
    assert_eq!(marked["text"], "stopped by <i>nothing</i>");
    assert_eq!(problem_of(&sandbox, "trap.walk")["kind"], "finding");

    sandbox.write("plain.walk", "world hut.toml\nrun\ngoto 60 57.8\ngoto 57.8 57.8\ngoto 57.8 63.2\n");
    assert_eq!(problem_of(&sandbox, "plain.walk")["kind"], "end");
    sandbox.run("run plain.walk --record plain.rec").with_status(0);
    sandbox.edit("hut.toml", "y = [-1.6, 1.2]", "y = [-1.6, 2.4]");
    assert_eq!(problem_of(&sandbox, "plain.rec --world hut.toml --changed-world")["kind"], "divergence");
    sandbox.write("wrong.walk", "wait 3\nexpect z 0\n");
    assert_eq!(problem_of(&sandbox, "wrong.walk")["heading"], "Failed expectation at tick 3");
}

#[test]
fn notes_stay_text_in_the_page_and_in_an_issue() {
    let sandbox = sandbox_with_runs();
    sandbox.write("a&b&.walk", "mark \"</noscript><b> ``` `\"\nwait 1\n");
    let data = data_of(&sandbox, "a&b&.walk");
    let page = sandbox.read("out.html");
    assert!(page.contains("<title>a&amp;b&amp;.walk") && page.contains("&lt;/noscript&gt;&lt;b&gt;"));
    let issue = data["issues"][0].as_str().unwrap();
    assert!(issue.starts_with("````text\n") && issue.ends_with("\n````\n"), "{issue}");
}

#[test]
fn a_report_holds_no_path_and_its_recording_still_replays() {
    let sandbox = sandbox_with_runs();
    for file in ["client_cell_1.dat", "client_portal.dat"] {
        sandbox.write(&format!("private/town/{file}"), fs::read(town_folder().join(file)).unwrap());
    }
    let town = sandbox.path("private/town");
    sandbox.write("private/over.toml", format!("version = 1\nbase = {:?}\n", town.to_str().unwrap()));
    for world in [town, sandbox.path("private/over.toml")] {
        let script = format!(
            "world {}\nspawn 0xA9B40018 [57.435 187 94.005]\nrun\ngoto 57.435 182\ngoto 50 182\nmark\n",
            world.display()
        );
        sandbox.write("private/a.walk", script);
        sandbox.run("run private/a.walk --record private/a.rec --force").with_status(0);
        for run in ["private/a.rec", "private/a.walk"] {
            sandbox.run(&format!("report {run} -o out.html")).with_status(0);
            let page = sandbox.read("out.html");
            let recording = enclosed(&page, "recording-data");
            for bytes in [page.as_bytes(), &enclosed(&page, "run-data"), &recording] {
                assert!(
                    !["private/", "private\\"].iter().any(|folder| String::from_utf8_lossy(bytes).contains(folder))
                );
            }
            sandbox.write("private/saved.rec", recording);
            let replayed = sandbox.command("replay saved.rec").current_dir(sandbox.path("private")).output().unwrap();
            assert!(replayed.status.success(), "{replayed:?}");
        }
    }
}

#[test]
fn a_recording_of_the_first_format_is_enclosed_in_that_format() {
    let sandbox = sandbox_with_runs();
    sandbox.write("old.rec", fs::read(repository("tests/data/formats/release-1/two-crates.rec")).unwrap());
    sandbox.run("report old.rec -o out.html").with_status(0);
    sandbox.write("saved.rec", enclosed(&sandbox.read("out.html"), "recording-data"));
    assert_eq!(sandbox.run("trace saved.rec").with_status(0).out, sandbox.run("trace old.rec").out);
    assert_eq!(sandbox.run("info saved.rec --json").json()["format_version"], 1);
}

#[test]
fn geometry_is_only_what_lies_near_the_path_and_can_be_left_out() {
    let sandbox = sandbox_with_runs();
    let kinds = |data: &Value| -> Vec<String> {
        data["groups"].as_array().unwrap().iter().map(|group| group["kind"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(kinds(&data_of(&sandbox, "ramp.walk")), ["object", "structure", "terrain"]);
    sandbox.write("afar.walk", "world hut.toml\nspawn 0xA9B40013 [60 40 0]\nwait 5\n");
    assert_eq!(kinds(&data_of(&sandbox, "afar.walk")), ["terrain"]);
    let bare = data_of(&sandbox, "ramp.walk --no-geometry");
    assert!(kinds(&bare).is_empty() && bare["rooms"] == Value::Array(Vec::new()));
}

#[test]
fn of_the_games_geometry_a_report_holds_only_what_the_run_needs_unless_asked() {
    let sandbox = sandbox_with_runs();
    sandbox.write("over.toml", format!("version = 1\nbase = {:?}\n", town_folder().to_str().unwrap()));
    let shapes = |data: &Value| -> usize {
        data["groups"].as_array().unwrap().iter().map(|group| group["shapes"].as_array().unwrap().len()).sum()
    };
    for world in [town_folder(), sandbox.path("over.toml")] {
        let start = format!("world {}\nspawn 0xA9B40018 [57.435 187 94.005]\n", world.display());
        sandbox.write("still.walk", format!("{start}wait 5\n"));
        assert!((1..=2).contains(&shapes(&data_of(&sandbox, "still.walk"))), "more than the ground under the body");

        sandbox.write("a.walk", format!("{start}run\ngoto 57.435 182\ngoto 50 182\nmark\n"));
        let (touched, all) = (data_of(&sandbox, "a.walk"), data_of(&sandbox, "a.walk --surroundings"));
        assert!(5 * shapes(&touched) < shapes(&all), "{} of {}", shapes(&touched), shapes(&all));
        assert_eq!(touched["names"].as_object().unwrap().keys().len(), all["names"].as_object().unwrap().keys().len());
        let hits = touched["players"][0]["hit"].as_array().unwrap();
        assert!(hits.iter().any(|change| change.as_i64() > Some(0)), "the wall that stopped the body is missing");
        assert!(!touched["rooms"].as_array().unwrap().is_empty());
    }
}

#[test]
fn of_an_object_with_a_shape_of_the_games_a_report_holds_a_box_and_what_was_touched() {
    let (sandbox, run) = (sandbox_with_runs(), repository("recordings/objects/gate.walk"));
    let shapes = |flags: &str| {
        let data = data_of(&sandbox, &format!("{} {flags}", run.display()));
        let gate = data["groups"].as_array().unwrap().iter().find(|group| group["name"] == "Gate").unwrap();
        assert_eq!(gate["poses"].as_array().unwrap().len(), 4, "it is added, opened, closed and removed");
        gate["shapes"].as_array().unwrap().len()
    };
    assert!((6..shapes("--surroundings")).contains(&shapes("")));
}

#[test]
fn a_door_of_server_content_is_shown_as_what_stopped_the_body() {
    let sandbox = sandbox_with_runs();
    for (from, to) in [("crypt.toml", "crypt.toml"), ("weenies.sql", "sql/1.sql"), ("0200.sql", "sql/2.sql")] {
        sandbox.write(to, fs::read(repository(&format!("docs/content/{from}"))).unwrap());
    }
    sandbox
        .write("a.walk", "world crypt.toml\ncontent sql\nspawn 0x02000100 [8 5 0] heading 90\nhold forward for 30\n");
    let data = data_of(&sandbox, "a.walk");
    assert!(data["names"].as_object().unwrap().keys().any(|name| name.contains("0x70200001")), "{}", data["names"]);
}

#[test]
fn every_moment_has_a_script_that_fails_or_says_why_it_has_none() {
    let sandbox = sandbox_with_runs();
    sandbox.write("late.walk", "world hut.toml\nspawn 60 40\nwait 2000\nmark\nhold forward for 30\nexpect y 0\n");
    let moments = data_of(&sandbox, "late.walk")["moments"].take();
    assert!(moments[0]["reproduction"]["outcome"].as_str().unwrap().starts_with("There is no script, since no inv"));
    sandbox.write("again.walk", moments[1]["reproduction"]["script"].as_str().unwrap());
    sandbox.run("run again.walk").with_status(1).saying("at tick 600, expected y 0").saying("but y is 42.6");
}

#[test]
fn a_report_replaces_a_report_but_nothing_else() {
    let sandbox = sandbox_with_runs();
    (0..2).for_each(|_| drop(sandbox.run("report ramp.walk -o out.html").with_status(0)));
    sandbox.write("index.html", "<!doctype html>\n<p>Somebody's own page.\n");
    sandbox.run("report ramp.walk -o index.html").with_status(2).saying("exists already");
    sandbox.run("report ramp.walk -o ramp.walk --force").with_status(2);
}
