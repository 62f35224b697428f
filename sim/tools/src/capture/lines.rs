//! Dereth's two forms of capture: a JSON object a line, each a datagram or a whole message.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

use super::message::Sender;
use super::play::Micros;
use super::skips::Skip;
use super::traffic::Traffic;

/// Reading ends after this many bytes in a row that are no line of a capture.
const MAX_UNUSABLE_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
struct Line {
    dir: String,
    t: Option<f64>,
    data: Option<String>,
    t_rel: Option<f64>,
    payload_hex: Option<String>,
}

/// Gives every datagram or message to `traffic`. `bytes` begin with `head`.
pub(super) fn read(head: &[u8], bytes: impl Read, traffic: &mut Traffic) -> Result<(), &'static str> {
    let unmarked_utf16 = match head {
        [1..=0x7F, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0, 1..=0x7F, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    };
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().encoding(unmarked_utf16).build(bytes));
    let (mut bytes, mut is_capture, mut unusable) = (Vec::new(), false, 0);
    loop {
        bytes.clear();
        let read = text.by_ref().take(MAX_UNUSABLE_BYTES).read_until(b'\n', &mut bytes);
        if matches!(read, Ok(0)) {
            break;
        } else if read.is_err() || unusable >= MAX_UNUSABLE_BYTES || traffic.is_full() {
            traffic.skips.advance("line");
            traffic.skips.note(if traffic.is_full() { Skip::TooLong } else { Skip::Damaged });
            break;
        }
        unusable += bytes.len() as u64;
        for line in String::from_utf8_lossy(&bytes).trim_end().split('\r') {
            traffic.skips.advance("line");
            // Files that were joined keep a byte-order mark each, and DOS tools end a file with Ctrl-Z.
            let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}' || c == '\u{1A}');
            match take_line(line, traffic) {
                Some(()) => (is_capture, unusable) = (true, 0),
                None if line.is_empty() => {}
                None => traffic.skips.note(Skip::BadLine),
            }
        }
    }
    if !is_capture {
        return Err(
            "it is no capture: neither pcap, nor pcapng, nor JSON lines with `dir` and either `t` and `data` or `t_rel` and `payload_hex`",
        );
    }
    Ok(())
}

fn take_line(line: &str, traffic: &mut Traffic) -> Option<()> {
    let line: Line = serde_json::from_str(line).ok()?;
    let sender = match line.dir.to_ascii_lowercase().as_str() {
        "c2s" => Sender::Client,
        "s2c" => Sender::Server,
        _ => return None,
    };
    let time = Duration::try_from_secs_f64(line.t_rel.or(line.t)?).ok()?;
    let time = Micros::try_from((time.as_nanos() + 500) / 1000).ok()?;
    match line.payload_hex {
        Some(message) => traffic.add_message(None, time, sender, &hex::decode(message).ok()?),
        None => traffic.add_packet(None, time, sender, &hex::decode(line.data?).ok()?),
    }
    Some(())
}
