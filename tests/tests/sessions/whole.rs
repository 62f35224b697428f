//! Real processes on loopback, each guest behind a bad network of its own.

use std::fs;
use std::net::UdpSocket;
use std::thread;
use std::time::{Duration, Instant};

use doorstep_replay::Rng;
use doorstep_session::{Body, Datagram, seal};
use doorstep_sim::Rules;
use doorstep_sim::VILLAGE;
use doorstep_tests::town_folder;
use serde_json::{Value, json};

use crate::process::{Ended, Folder, Running};
use crate::relay::Relay;
use crate::{crowd, door_and_item, script_at};

fn untouched(bytes: &[u8]) -> Vec<Vec<u8>> {
    vec![bytes.to_vec()]
}

fn is_packet(bytes: &[u8]) -> bool {
    matches!(Datagram::decode(bytes).unwrap().body, Body::Packet(_))
}

struct Session {
    folder: Folder,
    peers: Vec<Running>,
    relays: Vec<Relay>,
}

impl Session {
    fn start(scripts: &[String], flags: &[&str]) -> Self {
        let folder = Folder::new(scripts);
        let (host, address) = folder.host(scripts.len(), flags[0]);
        let (mut peers, mut relays) = (vec![host], Vec::new());
        for (number, flags) in flags.iter().enumerate().skip(1) {
            let relay = Relay::start(address, number as u64, untouched);
            peers.push(folder.join(relay.address, number, flags));
            relays.push(relay);
        }
        Self { folder, peers, relays }
    }

    fn kill_once_under_way(&mut self, number: usize) {
        let began = Instant::now();
        while self.folder.run("replay 1.rec").json["recordings"][0]["ticks"].as_u64() < Some(200) {
            assert!(began.elapsed() < Duration::from_secs(120), "the session does not get under way");
            thread::sleep(Duration::from_millis(50));
        }
        self.peers.remove(number);
    }

    fn end(&mut self, status: i32) -> Vec<Ended> {
        self.peers.drain(..).map(|peer| peer.end().with(status)).collect()
    }
}

/// What all the peers report under `name`, on which they must agree.
#[track_caller]
fn agreed(ended: &[Ended], name: &str) -> Value {
    ended.iter().for_each(|peer| assert_eq!(peer.json[name], ended[0].json[name], "{name}"));
    assert_ne!(ended[0].json[name], Value::Null, "{name}");
    ended[0].json[name].clone()
}

/// Each one's recording is whole, and replays alone to the hash that it reported.
fn check_recordings(folder: &Folder, ended: &[Ended]) {
    for Ended { json: peer, .. } in ended {
        let replayed = &folder.run(&format!("replay {}.rec", peer["player"])).with(0).json["recordings"][0];
        assert_eq!(
            [&replayed["ticks"], &replayed["hash"], &replayed["truncated"]],
            [&peer["ticks"], &peer["hash"], &json!(false)]
        );
    }
}

fn pacing(ticks: u32) -> String {
    format!("repeat {}\nhold forward turn-right for 60\njump 0.3\nwait 40\nend", ticks / 100)
}

#[test]
fn four_peers_finish_3000_ticks_with_one_hash() {
    let laps = "run\nrepeat 4\ngoto 101 112\nexpect near 101 112\ngoto 101 128\nexpect cell 0xA9B4010A\nend";
    let scripts = [
        pacing(3000),
        script_at(100.0, 105.0, laps),
        script_at(102.0, 110.0, &pacing(2900)),
        script_at(101.0, 80.0, laps),
    ];
    let mut session = Session::start(&scripts, &[""; 4]);
    let ended = session.end(0);
    assert_eq!([agreed(&ended, "ticks"), agreed(&ended, "ending")], [json!(3000), json!("finished")]);
    agreed(&ended, "hash");
    check_recordings(&session.folder, &ended);
    for harm in session.relays.into_iter().map(Relay::finish) {
        assert!(
            (15..=25).contains(&(100 * harm.dropped / harm.sent)) && harm.duplicated > 0 && harm.reordered > 0,
            "{harm:?}"
        );
    }
}

#[test]
fn a_killed_guest_leaves_at_one_tick_and_the_rest_go_on() {
    let scripts = [pacing(600), "wait 9000000".into(), pacing(500)];
    let mut session = Session::start(&scripts, &["--timeout 8", "", ""]);
    session.kill_once_under_way(1);
    let ended = session.end(1);
    assert_eq!([agreed(&ended, "ending"), agreed(&ended, "cut_short")], [json!("cut-short"), json!([1])]);
    assert!(ended[0].errors.contains("the script of player 1 was cut short"), "{}", ended[0].errors);
    let departures = agreed(&ended, "departures");
    assert_eq!((departures.as_array().unwrap().len(), &departures[0]["player"]), (1, &json!(1)));
    assert_eq!(agreed(&ended, "bodies")[1]["present"], false);
    assert!(agreed(&ended, "ticks").as_u64() >= Some(600));
    agreed(&ended, "hash");
    check_recordings(&session.folder, &ended);
    assert_eq!(session.folder.run("replay 1.rec").json["recordings"][0]["divergence"], Value::Null);
}

#[test]
fn a_killed_host_leaves_whole_recordings() {
    let mut session =
        Session::start(&["wait 9000000".into(), pacing(300), pacing(300)], &["", "--timeout 8", "--timeout 8"]);
    session.kill_once_under_way(0);
    let ended = session.end(1);
    assert_eq!(agreed(&ended, "ending"), "host-lost");
    assert!(ended.iter().all(|peer| peer.json["ticks"].as_u64() > Some(0)));
    check_recordings(&session.folder, &ended);
}

#[test]
fn a_script_that_the_hosts_error_cuts_short_does_not_pass() {
    let folder = Folder::new(&["wait 5\nselect nobody".into(), "wait 500\nexpect grounded".into()]);
    let (_host, address) = folder.host(2, "");
    let guest = folder.join(address, 1, "").end().with(1);
    assert!(guest.errors.contains("1.walk: the session ended before the script did"), "{}", guest.errors);
    assert_eq!(guest.json["ending"], "host-failed");
}

#[cfg(unix)]
#[test]
fn a_guest_that_was_frozen_learns_that_it_was_dropped_though_the_host_has_gone() {
    let folder = Folder::new(&["wait 100".into(), "wait 9000000".into()]);
    let (host, address) = folder.host(2, "--timeout 4");
    let mut guest = folder.join(address, 1, "");
    guest.wait_for("playing as");
    guest.signal("STOP");
    assert_eq!(host.end().with(1).json["cut_short"], json!([1]));
    guest.signal("CONT");
    assert_eq!(guest.end().with(1).json["ending"], "dropped");
}

#[cfg(unix)]
#[test]
fn a_guest_is_told_that_the_hosts_disk_is_full() {
    let folder = Folder::new(&[pacing(100_000), "wait 5".into()]);
    let mut host = folder.start_on_small_disk("host --listen 127.0.0.1:0 --script 0.walk --record 0.rec --timeout 60");
    let guest = folder.join(host.wait_for("listening on ").parse().unwrap(), 1, "").end().with(1);
    assert!(guest.errors.contains("the host cannot write its recording"), "{}", guest.errors);
    assert!(host.end().with(2).errors.contains("0.rec: cannot be written"));
}

#[cfg(unix)]
#[test]
fn an_interrupted_host_ends_the_session_for_all_at_one_tick() {
    let mut session = Session::start(&["wait 9000000".into(), "wait 5".into()], &["", ""]);
    session.peers[1].wait_for("playing as");
    session.peers[0].signal("INT");
    let ended: Vec<_> = session.peers.drain(..).map(Running::end).collect();
    assert_eq!(agreed(&ended, "ending"), "host-left");
    agreed(&ended, "hash");
    check_recordings(&session.folder, &ended);
}

fn check_flip(tick: u32) {
    let mut session = Session::start(&vec![pacing(200); 3], &["", "", &format!("--flip-bit {tick}")]);
    let ended = session.end(1);
    assert_eq!(agreed(&ended, "desync"), json!({ "tick": tick, "players": [2] }));
    assert!(ended.iter().all(|peer| peer.errors.contains(&format!("desync at tick {tick},"))));
    check_recordings(&session.folder, &ended[..2]);
    let found = &session.folder.run("diff 1.rec 2.rec").with(1).json["divergence"];
    assert_eq!(
        [&found["tick"], &found["values_tick"], &found["fields"]],
        [&json!(tick), &json!(tick), &json!(["position"])]
    );
    assert_eq!(found["values"][0]["player"], 2);
}

#[test]
fn a_flipped_bit_is_reported_at_its_tick() {
    check_flip(77);
}

#[test]
fn so_is_one_in_the_last_tick() {
    check_flip(200);
}

#[test]
fn doors_and_items_are_shared() {
    let ended = Session::start(&door_and_item(), &[""; 2]).end(0);
    assert_eq!(agreed(&ended, "failures"), json!([]));
    agreed(&ended, "hash");
}

#[test]
fn a_session_has_its_rules_and_its_players_names() {
    let scripts = ["rules original\nplayer Ann\nwait 5".into(), "wait 5".into()];
    let mut session = Session::start(&scripts, &["", "--rules original --name Bob"]);
    let ended = session.end(0);
    assert_eq!(
        [agreed(&ended, "names"), agreed(&ended, "rules")],
        [json!(["Ann", "Bob"]), json!(Rules::ORIGINAL.to_string())]
    );
    check_recordings(&session.folder, &ended);
}

#[test]
fn a_solid_crowd_pushes_nobody_into_a_wall() {
    let mut session = Session::start(&crowd(4), &["--solid", "", "", ""]);
    let ended = session.end(0);
    // Without --solid they would all end on one spot.
    let bodies = agreed(&ended, "bodies");
    let feet: Vec<[f64; 3]> =
        (0..4).map(|number| serde_json::from_value(bodies[number]["pos"].clone()).unwrap()).collect();
    for (index, a) in feet.iter().enumerate() {
        assert!(feet[..index].iter().all(|b| (a[0] - b[0]).hypot(a[1] - b[1]) > 0.9), "{feet:?}");
    }
    let replayed = session.folder.run("replay 3.rec --check").with(0);
    assert_eq!(replayed.json["recordings"][0]["hash"], agreed(&ended, "hash"));
}

#[test]
fn a_refusal_names_what_differs_and_the_host_waits_on() {
    let folder = Folder::new(&vec!["wait 5".into(); 2]);
    folder.write("moved.toml", VILLAGE.replacen("at = [108, 108]", "at = [108, 108.01]", 1));
    folder.write("same.toml", VILLAGE.replace('\n', "\r\n"));
    let (host, address) = folder.host(2, "--code sesame");
    for (flags, cause) in [
        ("", "it needs a join code"),
        ("--code Sesame --world moved.toml", "the join code is wrong"),
        ("--code sesame --world moved.toml", "the world differs: the host has [village, world file"),
        (
            "--code sesame --rules 1",
            &format!("the rules version differs: the host has {}, and this peer has 1", Rules::MENDED),
        ),
        (
            "--code sesame --rules original",
            &format!("the host has {}, and this peer has {}", Rules::MENDED, Rules::ORIGINAL),
        ),
    ] {
        let refused = folder.join(address, 1, flags).end().with(2);
        assert!(refused.errors.contains(cause) && !folder.has("1.rec"), "{}", refused.errors);
    }
    let ended = [folder.join(address, 1, "--code sesame --world same.toml"), host].map(|peer| peer.end().with(0));
    assert_eq!(agreed(&ended, "ticks"), 5);
}

#[test]
fn dat_files_that_differ_far_from_every_spawn_are_refused() {
    let folder = Folder::new(&vec!["spawn 0x0163010E [11.9 -18.8 1.3]\nwait 5".into(); 2]);
    let read = |name| fs::read(town_folder().join(name)).unwrap();
    let (cells, mut changed) = (read("client_cell_1.dat"), read("client_cell_1.dat"));
    // A terrain record starts with its id, a flag and 81 kinds of ground, and then come its heights.
    let record = cells.windows(8).position(|bytes| matches!(bytes, [0xFF, 0xFF, 0xB4, 0xA9, 1, 0, 0, 0])).unwrap();
    changed[record + 8 + 2 * 81] ^= 1;
    for (name, cells) in [("town", &cells), ("copy", &cells), ("changed", &changed)] {
        folder.write(&format!("{name}/client_cell_1.dat"), cells);
        folder.write(&format!("{name}/client_portal.dat"), read("client_portal.dat"));
    }
    let (host, address) = folder.host(2, "--world town");
    let refused = folder.join(address, 1, "--world changed").end().with(2).errors;
    assert!(
        refused.contains("the host has [town, DAT files") && refused.contains("this peer has [changed, DAT"),
        "{refused}"
    );
    agreed(&[folder.join(address, 1, "--world copy"), host].map(|peer| peer.end().with(0)), "hash");
}

#[test]
fn garbage_from_a_stranger_and_from_a_peer_changes_nothing() {
    let folder = Folder::new(&vec![pacing(300); 2]);
    folder.write("both.walk", format!("player a\n{0}\nplayer b\n{0}", pacing(300)));
    let (host, address) = folder.host(2, "");
    let (stranger, mut rng) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Rng::new(1));
    let relay = Relay::start(address, 2, move |bytes| {
        stranger.send_to(&rng.bytes(5000), address).unwrap();
        let mut flipped = bytes.to_vec();
        flipped[rng.below(bytes.len() as u32) as usize] ^= 1 << rng.below(8);
        let mut sent = vec![bytes.to_vec(), flipped, bytes[..bytes.len() / 2].to_vec(), Vec::new()];
        if is_packet(bytes) {
            stranger.send_to(bytes, address).unwrap();
            // The header is sound, and then comes a packet that claims 2⁶³ bytes, or one of no known kind.
            sent.push(seal([&bytes[..14], &[0xFF; 8], &[0x7F]].concat()));
            sent.push(seal([&bytes[..14], &[1, 9]].concat()));
        }
        sent
    });
    let ended = [folder.join(relay.address, 1, ""), host].map(|peer| peer.end().with(0));
    assert_eq!(agreed(&ended, "hash"), folder.run("run both.walk").with(0).json["hash"]);
    assert!(ended.iter().all(|peer| peer.json["dropped_datagrams"].as_u64() > Some(10)));
}

#[test]
fn a_host_that_is_not_there_and_a_recording_that_is_are_plain_errors() {
    let folder = Folder::new(&vec!["wait 5".into(); 2]);
    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    let join = || folder.join(deaf.local_addr().unwrap(), 1, "--timeout 0.5").end().with(2).errors;
    assert!(join().contains("did not answer within 0.5 s"));
    folder.write("1.rec", "precious");
    assert!(join().contains("1.rec: it exists already"));
}
