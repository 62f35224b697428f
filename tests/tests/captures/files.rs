//! The forms of a capture, sound and otherwise.

use doorstep_tests::captures::{datagram_lines, ip_packets, pcap, pcapng, sample};
use doorstep_tests::sandbox;

use crate::{import, run_and_stop, street};

#[test]
fn every_form_gives_the_same_script() {
    let session = sample();
    let (lines, datagrams) = (session.message_lines(), session.datagrams(21));
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let expected = import(&lines, "").script;
    for (file, flags) in [
        (datagram_lines(&datagrams).into_bytes(), ""),
        (pcap(&ip_packets(&datagrams, 1500, 9000)), ""),
        (pcapng(&ip_packets(&datagrams, 50_000, 9050)), ""),
        (pcapng(&ip_packets(&datagrams, 9005, 30_000)), "--port 30000"),
        (utf16(format!("\u{FEFF}{}", lines.replace('\n', "\r\n\r\n"))), ""),
        (utf16(lines.replace('\n', "\r")), ""),
    ] {
        assert_eq!(import(file, flags).script, expected);
    }
}

#[test]
fn packets_in_any_order_and_repeated_give_the_same_script() {
    let session = run_and_stop();
    let mut packets = ip_packets(&session.datagrams(30)[1..], 50_000, 9000);
    packets.extend(packets.clone());
    packets.reverse();
    let imported = import(pcap(&packets), "").having("skipped repeats");
    assert_eq!(imported.script, import(session.message_lines(), "").script);
}

#[test]
fn a_report_that_was_lost_and_sent_again_goes_back_in_its_place() {
    let mut session = run_and_stop();
    session.time = 9.0;
    session.position(&street(107.2215));
    session.messages[2].time = 7.5;
    let imported = import(session.message_lines(), "").having("came out of order");
    assert!(imported.script.contains("hold forward run for 60\ncorrect"));
    assert_eq!(imported.errors()[1..3], [None, None]);
}

#[test]
fn a_new_connection_may_use_the_same_ids_and_counters_again() {
    let mut later = run_and_stop();
    later.messages.iter_mut().for_each(|message| message.time += 60.0);
    let datagrams = [run_and_stop().datagrams(448), later.datagrams(448)].concat();
    assert_eq!(import(datagram_lines(&datagrams), "").json["reports"], 6);
}

#[test]
fn a_cut_file_gives_what_it_has() {
    let packets = ip_packets(&run_and_stop().datagrams(40), 50_000, 9000);
    for file in [pcap(&packets), pcapng(&packets)] {
        let imported = import(&file[..file.len() - 9], "").having("which is cut short, from frame 8");
        assert_eq!(imported.having("messages that lack a piece: 1").errors(), [None, Some(0)]);
    }
    let lines = run_and_stop().message_lines();
    import(&lines[..lines.len() - 9], "").having("neither a datagram nor a message: 1, first at line 4");
}

#[test]
fn a_file_that_is_larger_than_the_buffer_is_streamed_and_clients_are_kept_apart() {
    let mut noise = run_and_stop().datagrams(448);
    noise.iter_mut().for_each(|datagram| datagram.bytes = vec![0x55; 60_000]);
    let mut packets: Vec<_> = (0..8).flat_map(|_| ip_packets(&noise, 50_002, 53)).collect();
    packets.extend(ip_packets(&run_and_stop().datagrams(448), 50_000, 9000));
    packets.extend(ip_packets(&sample().datagrams(448), 50_001, 9000));
    let imported = import(pcap(&packets), "").having("0 (3 reports), 1 (5 reports); this is client 1");
    let imported = imported.having("were not captured whole: 40, first at frame 1");
    imported.sandbox.run("import capture -o b.walk --world village --client 0 --within 0.001").with_status(0);
    imported.sandbox.run("import capture -o c.walk --client 2").with_status(2).saying("no such client");
}

#[test]
fn a_servers_capture_of_a_hundred_clients_has_them_all() {
    let datagrams = run_and_stop().datagrams(448);
    let packets: Vec<_> = (50_000..50_100).flat_map(|port| ip_packets(&datagrams, port, 9000)).collect();
    assert_eq!(import(pcap(&packets), "--client 99").errors(), [None, Some(0), Some(0)]);
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_refused() {
    sandbox!().run("import /dev/zero -o a.walk").with_status(2).saying("it is no capture");
}

#[test]
fn what_is_no_use_is_refused_with_its_cause_and_no_file_is_lost() {
    let (sandbox, mut chat) = (sandbox!(), doorstep_tests::captures::Session::default());
    chat.gossip();
    for (file, said) in [
        (Vec::new(), "it is empty"),
        (b"Rar!\x1A\x07".to_vec(), "unpack it first"),
        (b"\x1F\x8B\x08".to_vec(), "it cannot be read"),
        (b"PK\x03\x04 and no more".to_vec(), "it is a damaged zip file"),
        (b"spawn here".to_vec(), "it is no capture"),
        (pcap(&[])[..10].to_vec(), "its header is damaged"),
        (pcap(&[]), "there is no movement in it: it has no messages"),
        (chat.message_lines().into_bytes(), "there is no movement in it: of its messages of the game (5)"),
    ] {
        sandbox.write("capture", file);
        sandbox.run("import capture -o a.walk").with_status(2).saying("capture: ").saying(said);
    }
    assert!(!sandbox.path("a.walk").exists());
    sandbox.write("capture", run_and_stop().message_lines());
    sandbox.run("import capture -o a.walk --from 9").with_status(2).saying("no report within those times");
    sandbox.run("import capture -o capture --force").with_status(2);
    sandbox.run("import capture -o a.walk").with_status(0);
    sandbox.run("import capture -o a.walk").with_status(2).saying("exists already");
}
