//! The names of rooms, objects and players: how they are compared, and how they are written in quotation marks.

use unicode_normalization::UnicodeNormalization;

/// Whether two names read the same. Letter case does not count. Nor does what only a program would notice, and what
/// pasting from a web page changes: the kind and number of spaces, curled quotation marks, and how accents are encoded.
pub fn is_same_name(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

/// The letters by which `name` is compared.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    let is_invisible = |c: &char| matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}');
    let straight = |c: char| match c {
        '\u{2018}' | '\u{2019}' => '\'',
        _ if is_quote(c) => '"',
        _ => c,
    };
    let spaced = name.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    spaced.filter(move |c| !is_invisible(c)).nfkd().flat_map(char::to_lowercase).map(straight)
}

/// Word processors and chat programs curl quotation marks.
pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\u{201C}' | '\u{201D}')
}

/// Splits the text after an opening quotation mark into what is quoted and what follows the closing mark.
///
/// Backslashes are special only before a quotation mark, so that a Windows path needs no escapes. There each pair stands
/// for one backslash, and an odd one makes the mark part of the text, unless no other mark is left to close it.
pub(crate) fn split_quoted(mut rest: &str) -> Option<(String, &str)> {
    let mut text = String::new();
    loop {
        let (at, mark) = rest.char_indices().find(|&(_, c)| is_quote(c))?;
        let (before, after) = (&rest[..at], &rest[at + mark.len_utf8()..]);
        let plain = before.trim_end_matches('\\');
        let backslashes = before.len() - plain.len();
        if backslashes % 2 == 1 && !after.contains(is_quote) {
            return Some((text + before, after));
        }
        text += &before[..plain.len() + backslashes / 2];
        if backslashes % 2 == 0 {
            return Some((text, after));
        }
        text.push(mark);
        rest = after;
    }
}

/// `text` in quotation marks, such that [`split_quoted`] gives it back.
pub(crate) fn in_quotes(text: &str) -> String {
    let (mut written, mut backslashes) = (String::from('"'), 0);
    for c in text.chars() {
        if is_quote(c) {
            written += &"\\".repeat(backslashes + 1);
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        written.push(c);
    }
    written + &"\\".repeat(backslashes) + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_from_quotation_marks() {
        for text in ["Inn", "The \"Inn\"", "“Inn”", r"C:\my worlds\", r#"a\"b\\"#, "\""] {
            let line = in_quotes(text) + " and \"more\"";
            assert_eq!(split_quoted(&line[1..]), Some((text.into(), " and \"more\"")), "{line}");
        }
        assert_eq!(split_quoted(r#"C:\my worlds\""#), Some((r"C:\my worlds\".into(), "")));
    }

    #[test]
    fn names_are_the_same_if_they_read_the_same() {
        assert!(is_same_name("Great\u{A0}hall ", "great  HALL"));
        assert!(is_same_name("Tom’s “Café”", "tom's \"cafe\u{301}\""));
        assert!(!is_same_name("Great hall", "Greathall") && !is_same_name("Café", "Cafe"));
    }
}
