//! Text from a file or a pipe, a line at a time, in constant memory.

use std::io::{self, BufRead, BufReader, Read};

use doorstep_sim::load::decode_text;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The longest line that is read, in bytes.
const MAX_LINE_BYTES: usize = 1 << 20;
/// A line that goes on for this many bytes ends the reading, since the input may never end.
const MAX_SKIPPED_BYTES: usize = 256 << 20;

/// One line, without its ending.
pub struct Line {
    /// The line's number, from 1.
    pub number: usize,
    /// The text, or why the line cannot be read.
    pub text: Result<String, &'static str>,
}

/// The lines of some text, however it was saved. Each is given as soon as its end has been read.
pub struct Lines {
    reader: Box<dyn BufRead + Send>,
    number: usize,
    /// The last line ended in a carriage return, so a line feed that comes next belongs to it.
    after_return: bool,
}

impl Lines {
    /// The lines that `source` gives.
    pub fn new(source: impl Read + Send + 'static) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(source);
        Self { reader: Box::new(BufReader::new(decoded)), number: 0, after_return: false }
    }

    /// The next line, or `None` at the end.
    pub fn read(&mut self) -> io::Result<Option<Line>> {
        let (mut bytes, mut length) = (Vec::new(), 0);
        loop {
            let buffer = self.reader.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            if buffer.is_empty() {
                return Ok((length > 0).then(|| self.finish(&bytes, length)));
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let part = &buffer[..end.unwrap_or(buffer.len())];
            length += part.len();
            if length <= MAX_LINE_BYTES {
                bytes.extend_from_slice(part);
            } else if length > MAX_SKIPPED_BYTES {
                return Err(io::Error::other(format!("line {} has no end within 256 MiB", self.number + 1)));
            }
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = part.len() + usize::from(end.is_some());
            self.reader.consume(used);
            if end.is_some() {
                return Ok(Some(self.finish(&bytes, length)));
            }
        }
    }

    fn finish(&mut self, bytes: &[u8], length: usize) -> Line {
        self.number += 1;
        let text = if length > MAX_LINE_BYTES {
            Err("it is longer than the limit of 1 MiB")
        } else {
            decode_text("", bytes).or(Err("it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8"))
        };
        Line { number: self.number, text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(bytes: Vec<u8>) -> Vec<Result<String, &'static str>> {
        let mut lines = Lines::new(io::Cursor::new(bytes));
        std::iter::from_fn(|| lines.read().unwrap()).map(|line| line.text).collect()
    }

    #[test]
    fn every_usual_saving_reads_alike() {
        for bytes in [
            "café\n\nb\n".into(),
            "\u{FEFF}café\r\n\r\nb".into(),
            b"caf\xE9\r\rb\r".to_vec(),
            "\u{FEFF}café\r\n\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ] {
            assert_eq!(read_all(bytes), ["café", "", "b"].map(|text| Ok(text.to_owned())));
        }
    }

    #[test]
    fn a_line_that_is_too_long_or_no_text_costs_only_itself() {
        let lines = read_all([&vec![b'x'; MAX_LINE_BYTES + 1][..], b"\na\0\nb"].concat());
        assert!(
            lines[0].as_ref().unwrap_err().contains("1 MiB") && lines[1].as_ref().unwrap_err().contains("not text")
        );
        assert_eq!(lines[2..], [Ok("b".to_owned())]);
    }
}
