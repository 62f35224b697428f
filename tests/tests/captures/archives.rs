//! Captures as people pass them around: from other loggers and networks, packed, and piped.

use std::fs::{self, File};
use std::io::{Cursor, Write};

use doorstep_tests::captures::{logger_pcap, sample};
use doorstep_tests::sandbox::Said;
use doorstep_tests::{repository, sandbox};
use zip::write::SimpleFileOptions;

use crate::run_and_stop;

/// A zip file of these names and bytes.
pub fn zip(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn every_link_and_packing_gives_its_report_from_a_file_or_a_pipe() {
    for name in ["logger.pcap", "cooked-vlan.pcap", "pppoe.pcap", "one.pcap.gz", "one.zip", "one.7z"] {
        let (sandbox, path) = (sandbox!(), repository(&format!("tests/data/captures/{name}")));
        sandbox.write(name, fs::read(&path).unwrap());
        assert_eq!(
            sandbox.run(&format!("import {name} -o a.walk --json")).with_status(0).json()["reports"],
            1,
            "{name}"
        );
        let piped = Said::by(sandbox.command("import - -o b.walk --json").stdin(File::open(&path).unwrap()));
        assert_eq!(piped.with_status(0).json()["reports"], 1, "{name}");
    }
}

#[test]
fn an_archive_says_which_of_its_files_hold_movement_and_gives_the_busiest() {
    let sandbox = sandbox!();
    let [short, long] = [run_and_stop(), sample()].map(|session| logger_pcap(&session.datagrams(448)));
    let notes = ("notes.txt", b"I got stuck".to_vec());
    sandbox.write("all.zip", zip(&[("a/short.pcap", short), notes.clone(), ("b.zip", zip(&[("long.pcap", long)]))]));
    let said = sandbox.run("import all.zip -o a.walk").with_status(0).saying("movement in 2 of its 3 files");
    said.saying("a/short.pcap: 3 reports\n").saying("b.zip/long.pcap: 5 reports (imported)");
    assert_eq!(sandbox.run("import all.zip -o b.walk --entry short.pcap --json").json()["reports"], 3);
    sandbox.run("import all.zip -o c.walk --entry other").with_status(2).saying("it has no file called other");
    sandbox.write("none.zip", zip(&[notes]));
    sandbox.run("import none.zip -o c.walk").with_status(2).saying("notes.txt: it is no capture");
}

#[test]
fn a_packed_file_that_is_cut_short_gives_what_it_has() {
    let (sandbox, bytes) = (sandbox!(), fs::read(repository("tests/data/captures/one.pcap.gz")).unwrap());
    sandbox.write("cut.gz", &bytes[..bytes.len() - 4]);
    sandbox.run("import cut.gz -o a.walk").with_status(0).saying("1 report").saying("which is damaged");
}
