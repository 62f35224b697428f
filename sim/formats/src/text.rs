//! Text as people really save it. Every text format is read through here.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use doorstep_physics::stream::LoadError;
use encoding_rs::Encoding;

/// Decodes text by its byte-order mark. Without one it is UTF-8, or else in the code page that suits it best, such as
/// Windows-1252. Line endings become `\n`.
///
/// # Errors
/// If the bytes are not text, or are UTF-16 with no byte-order mark. `file` names them in the error.
pub fn decode_text(file: &str, bytes: &[u8]) -> Result<String, LoadError> {
    let encoding = Encoding::for_bom(bytes).map_or_else(|| guess_encoding(bytes), |(encoding, _)| encoding);
    let (text, damaged) = encoding.decode_with_bom_removal(bytes);
    // Files that were joined keep a mark each, and DOS tools end a file with Ctrl-Z.
    let text = text
        .trim_end_matches('\u{1A}')
        .replace('\u{FEFF}', "")
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let line_of = |at: usize| text[..at].matches('\n').count() + 1;
    if let Some(at) = text.find('\0') {
        let cause = "it holds a zero byte, so it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8";
        return Err(LoadError::on_line(file, line_of(at), cause));
    }
    match text.find(char::REPLACEMENT_CHARACTER) {
        Some(at) if damaged => {
            let cause = format!("it begins like {} text but is cut short or damaged", encoding.name());
            Err(LoadError::on_line(file, line_of(at), cause))
        }
        _ => Ok(text),
    }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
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
            "a 46°\nb\n".into(),
            utf16("\u{FEFF}a 46°\nb\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode_text("f", &bytes).as_deref(), Ok("a 46°\nb\n"));
        }
    }

    #[test]
    fn windows_code_pages_read_as_typed() {
        for (bytes, text) in [
            (&b"select \x93Inn door\x94\n"[..], "select “Inn door”\n"),
            (b"name = \"Tom\x92s guard\" # 3 \x96 4 \x80", "name = \"Tom’s guard\" # 3 – 4 €"),
            (b"name = \"Caf\xE9\"", "name = \"Café\""),
            (b"# \xC4\xE2\xE5\xF0\xFC \xE2 \xEF\xEE\xE4\xE2\xE0\xEB", "# Дверь в подвал"),
        ] {
            assert_eq!(decode_text("f", bytes).as_deref(), Ok(text));
        }
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_line_and_escapes_stay_text() {
        let error = |bytes: &[u8]| decode_text("\x1b[2Jf", bytes).unwrap_err().to_string();
        assert!(error(b"ab\ncd\0").starts_with("\\u{1b}[2Jf: line 2: it holds a zero byte"));
        assert!(error(b"a\0b\0").contains("UTF-16 with no byte-order mark"));
        assert!(error(b"\xFF\xFEa\0\n\0b").contains("line 2: it begins like UTF-16LE text but is cut short"));
    }
}
