//! Captures with no world: stand-in ground, and the marks where the client was held up.
//!
//! The client here is Doorstep's own body in a world with walls, of which the importer is told nothing.

use base64::Engine;
use doorstep_io::worlds;
use doorstep_sim::{Rules, WorldFile};
use doorstep_tests::captures::{SECRET, Session, logger_pcap};
use doorstep_tests::sandbox::{Said, Sandbox};
use doorstep_tests::{sandbox, town_folder};
use serde_json::Value;

use crate::archives::zip;

/// Steps that run to each of these points in turn, and stop there.
fn legs(points: &[&str]) -> String {
    points.iter().map(|to| format!("face {to}\nhold forward until near {to} within 0.9 limit 900\nstop\n")).collect()
}

fn in_village(steps: &str) -> Session {
    let world = worlds::open_under(Some("village"), None, Rules::ORIGINAL).unwrap();
    Session::of_script(&format!("spawn 0xA9B40025 [101 99 94]\nrun 1.4\n{steps}"), world.source)
}

fn import(session: &Session) -> (Sandbox, Value) {
    let sandbox = sandbox!();
    sandbox.write("capture", logger_pcap(&session.datagrams(448)));
    let said = sandbox.run("import capture -o a.walk --json").with_status(0).saying("The ground is a stand-in");
    assert_eq!((&said.json()["stand_in"], &said.json()["warnings"]), (&true.into(), &Value::Array(Vec::new())));
    (sandbox, said.json())
}

fn partings(json: &Value) -> Vec<&str> {
    json["positions"].as_array().unwrap().iter().filter_map(|position| position["parting"].as_str()).collect()
}

#[track_caller]
fn assert_follows(session: &Session) {
    let (sandbox, json) = import(session);
    assert!(json["mean_error"].as_f64().unwrap() < 0.15 && partings(&json).is_empty(), "{}", sandbox.read("a.walk"));
    sandbox.run("run a.walk").with_status(0);
}

#[test]
fn a_free_run_into_a_cellar_and_up_to_a_loft_is_followed_and_not_marked() {
    let to_cellar = legs(&["101 106", "95.48 108.28", "88.60 107.31", "88.90 105.13", "84.40 104.50"]);
    let to_loft = legs(&["88.90 105.13", "88.60 107.31", "83.99 106.66", "83.69 108.84", "89.83 109.71"]);
    assert_follows(&in_village(&format!("{to_cellar}expect z below 92\n{to_loft}expect z above 96\nwait 30")));
}

#[test]
fn so_is_one_over_a_hill_a_border_and_a_platform() {
    let world = "[[ramp]]\nx = [98, 104]\ny = [40, 46]\nz = [0, 2]\nup = 'north'\n\
                 [[block]]\nx = [98, 104]\ny = [46, 52]\nz = [0, 2]\n\
                 [[ramp]]\nx = [98, 104]\ny = [52, 58]\nz = [0, 2]\nup = 'south'\n\
                 [terrain]\nheight = 0\nrings = 1\nhill = [{ at = [110, 170], radius = 80, height = 25 }]\n";
    let world = WorldFile::parse_under("hill", world, Rules::ORIGINAL, |_| Err("no base")).unwrap();
    let over_hill = "face 7\nhold forward for 600\nstop\nexpect y above 200\nface 220\nhold forward for 300\nwait 40";
    let steps = format!("spawn 0xA9B40021 [101 20 0]\nrun 2\n{}{over_hill}", legs(&["101 70"]));
    assert_follows(&Session::of_script(&steps, std::sync::Arc::new(world)));
}

/// The client runs into the inn, glances along one of its walls, and then pushes squarely at another.
fn held_up_in_the_inn() -> Session {
    let way = legs(&["101 122", "101 127.5"]);
    in_village(&format!("{way}face 125\nhold forward for 36\nstop\nface south\nwait 5\nhold forward for 90\nwait 30"))
}

#[test]
fn where_the_client_was_deflected_or_stopped_is_marked() {
    let (sandbox, json) = import(&held_up_in_the_inn());
    assert_eq!(partings(&json), ["deflected", "stopped"], "{}", sandbox.read("a.walk"));
    assert!(sandbox.read("a.walk").contains("mark \"the client was stopped "));
    assert!(sandbox.read("a.toml").starts_with("# Stand-in ground"));
    for run in ["a.walk", "capture"] {
        sandbox.run(&format!("plot {run} -o a.svg")).with_status(0);
        assert!(sandbox.read("a.svg").contains("on stand-in ground") && sandbox.read("a.svg").contains("m apart"));
    }
}

#[test]
fn a_zipped_capture_becomes_a_report_in_one_command_with_nothing_personal_in_it() {
    let (sandbox, mut session) = (sandbox!(), held_up_in_the_inn());
    session.gossip();
    let archive = zip(&[(&format!("{SECRET}/pkt_log.pcap"), logger_pcap(&session.datagrams(448)))]);
    sandbox.write(&format!("{SECRET}.zip"), archive);
    let written = sandbox.run(&format!("report {SECRET}.zip -o a.html --json")).with_status(0).json();
    assert!(written["problem"]["text"].as_str().unwrap().starts_with("the client was stopped"));
    assert!(written["script"].as_str().unwrap().contains("\nexpect near "), "{written}");

    let page = sandbox.read("a.html");
    let packed = page.split("type=\"text/plain\"").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap());
    let unpacked = packed.map(|text| base64::engine::general_purpose::STANDARD.decode(text).unwrap());
    let parts: Vec<_> = unpacked.map(|bytes| miniz_oxide::inflate::decompress_to_vec_zlib(&bytes).unwrap()).collect();
    assert!(String::from_utf8_lossy(&parts[0]).contains("The ground is a stand-in"));
    for bytes in parts.iter().map(Vec::as_slice).chain([page.as_bytes()]) {
        assert!(!String::from_utf8_lossy(bytes).contains(&SECRET[..6]));
    }
}

#[test]
fn with_the_games_files_on_the_machine_those_are_used() {
    let sandbox = sandbox!();
    sandbox.write("capture", crate::run_and_stop().message_lines());
    let said = Said::by(sandbox.command("import capture -o a.walk --json").env("ACDREAM_DAT_DIR", town_folder()));
    assert_eq!(said.with_status(0).json()["world"], "game");
    assert!(sandbox.read("a.walk").contains("\nworld game\n") && !sandbox.path("a.toml").exists());
}

#[test]
fn a_report_from_beyond_the_edge_of_the_map_is_skipped() {
    let mut session = crate::run_and_stop();
    session.position(&doorstep_sim::Position { cell: doorstep_sim::CellId(0xFFB4_0100), ..crate::street(108.0) });
    let sandbox = sandbox!();
    sandbox.write("capture", session.message_lines());
    assert_eq!(sandbox.run("import capture -o a.walk --json").with_status(0).json()["reports"], 3);
    sandbox.run("run a.walk").with_status(0);
}
