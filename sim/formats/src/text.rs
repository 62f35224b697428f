//! Text as people really save it. Every text format is read through here.

use doorstep_physics::stream::LoadError;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, or failing those Latin-1. Line endings become `\n`.
///
/// # Errors
/// If the bytes are not text. `file` names them in the error.
pub fn decode_text(file: &str, bytes: &[u8]) -> Result<String, LoadError> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
        text.ok()
            .filter(|_| rest.is_empty())
            .ok_or_else(|| LoadError::new(file, "it begins like UTF-16 text but is cut short or damaged"))
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => std::str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
    };
    // Files that were joined keep a mark each, and DOS tools end a file with Ctrl-Z.
    let text = text
        .trim_end_matches('\u{1A}')
        .replace('\u{FEFF}', "")
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    match text.find('\0') {
        Some(at) => Err(LoadError::on_line(
            file,
            text[..at].matches('\n').count() + 1,
            "this is not a text file: it holds a zero byte",
        )),
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_saving_reads_alike() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in [
            b"a 46\xB0\rb\r".to_vec(),
            "\u{FEFF}a 46°\r\nb\r\n\u{1A}".into(),
            utf16("\u{FEFF}a 46°\r\nb\r\n", u16::to_le_bytes),
            utf16("a 46°\nb\n", u16::to_le_bytes),
            utf16("\u{FEFF}a 46°\nb\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode_text("f", &bytes).as_deref(), Ok("a 46°\nb\n"));
        }
    }

    #[test]
    fn binary_is_refused_and_escapes_stay_text() {
        let error = decode_text("\x1b[2Jf", b"ab\ncd\0").unwrap_err().to_string();
        assert_eq!(error, "\\u{1b}[2Jf: line 2: this is not a text file: it holds a zero byte");
    }
}
