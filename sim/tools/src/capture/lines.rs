//! Dereth's two forms of capture: a JSON object a line, each a datagram or a whole message.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

use super::message::Sender;
use super::play::Micros;
use super::skips::Skip;
use super::traffic::Traffic;

/// A longer line is skipped.
const MAX_LINE_BYTES: u64 = 4 << 20;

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
    let (mut bytes, mut is_capture) = (Vec::new(), false);
    while let Some(read) = next_line(&mut text, &mut bytes).transpose() {
        if read.is_err() || traffic.is_full() {
            traffic.skips.advance("line");
            traffic.skips.note(if read.is_err() { Skip::Damaged } else { Skip::TooLong });
            break;
        }
        for line in String::from_utf8_lossy(&bytes).trim_end().split('\r') {
            traffic.skips.advance("line");
            // Files that were joined keep a byte-order mark each, and DOS tools end a file with Ctrl-Z.
            let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}' || c == '\u{1A}');
            match take_line(line, traffic) {
                Some(()) => is_capture = true,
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

/// Reads a line into `bytes`, or the start of one that is too long. Gives nothing at the end of the text.
fn next_line(text: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<Option<()>> {
    bytes.clear();
    if text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', bytes)? as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n")
    {
        text.skip_until(b'\n')?;
    }
    Ok((!bytes.is_empty()).then_some(()))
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
