//! Reads a location out of pasted text: what `/loc` prints, a row of SQL, or map coordinates.

use std::str::FromStr;

use super::map::find_map_coordinates;
use super::position::refuse;
use super::{CellId, ParsePositionError, Position};
use crate::math::{Angle, Fx, MAX_COORDINATE, Vec3};

type Parsed<T> = Result<T, ParsePositionError>;

/// Users' text for an error: escaped, and cut short.
fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

impl FromStr for CellId {
    type Err = ParsePositionError;

    fn from_str(text: &str) -> Parsed<Self> {
        hex_id(text).and_then(valid_cell)
    }
}

fn hex_id(text: &str) -> Parsed<u32> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let well_formed = (digits.len() == 8 || digits.len() < text.len()) && !digits.starts_with('+');
    match u32::from_str_radix(digits, 16) {
        Ok(id) if well_formed => Ok(id),
        _ => refuse(format!("{} is not a cell such as 0xA9B40147", quoted(text))),
    }
}

fn valid_cell(id: u32) -> Parsed<CellId> {
    match CellId(id) {
        cell if cell.is_valid() => Ok(cell),
        cell => refuse(format!("{cell} is no cell: its last four digits must be 0001 to 0040, or 0100 to FFFD")),
    }
}

impl Position {
    /// The place of the first map coordinates in `text`, if it has any.
    pub fn from_map_coordinates(text: &str) -> Option<Self> {
        find_map_coordinates(&split(text).iter().map(|word| word.text).collect::<Vec<_>>())?.ok()
    }
}

impl FromStr for Position {
    type Err = ParsePositionError;

    /// Of several locations in the text the last counts, since a row of SQL has other ids before its cell.
    fn from_str(text: &str) -> Parsed<Self> {
        let words = split(text);
        let mut mistake = None;
        for index in (0..words.len()).rev() {
            let rest = &words[index + 1..];
            let Some(id) = id_before(words[index].text, rest) else { continue };
            match id.and_then(|id| position_with_id(id, rest)) {
                Ok(position) => return Ok(position),
                Err(error) => mistake = mistake.or(Some(error)),
            }
        }
        if let Some(mistake) = mistake {
            return Err(mistake);
        }
        let texts: Vec<_> = words.iter().map(|word| word.text).collect();
        find_map_coordinates(&texts).unwrap_or_else(|| {
            refuse(
                "a location looks like 0xA9B40147 [141.0 10.0 90.95], with an optional rotation w x y z, or like 42.1N, 33.6E",
            )
        })
    }
}

/// A word or a number.
#[derive(Clone, Copy)]
struct Word<'t> {
    /// The spaces and punctuation before it.
    gap: &'t str,
    text: &'t str,
}

impl Word<'_> {
    fn value(self) -> Option<Fx> {
        // A sentence may end after it.
        self.text.trim_end_matches('.').replace('\u{2212}', "-").parse().ok()
    }

    fn coordinate(self) -> Parsed<Fx> {
        match self.value() {
            Some(value) if (-MAX_COORDINATE..=MAX_COORDINATE).contains(&value) => Ok(value),
            Some(_) => refuse(format!("{} is beyond ±{MAX_COORDINATE}", quoted(self.text))),
            None => refuse(format!("{} is not a number", quoted(self.text))),
        }
    }

    /// Whether the word goes on from the word before, and does not begin a comment or another row.
    fn follows_on(self) -> bool {
        self.gap.chars().all(|c| c.is_whitespace() || ",[]".contains(c))
    }
}

fn split(mut text: &str) -> Vec<Word<'_>> {
    let is_in_word = |c: char| c.is_alphanumeric() || "+-.\u{2212}".contains(c);
    let mut words = Vec::new();
    while let Some(start) = text.find(is_in_word) {
        let (gap, rest) = text.split_at(start);
        let (word, rest) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        words.push(Word { gap, text: word });
        text = rest;
    }
    words
}

/// The id that `word` gives, if it is written like that of a cell and a point comes after it.
fn id_before(word: &str, rest: &[Word<'_>]) -> Option<Parsed<u32>> {
    /// The first id of the first landblock but one. A smaller number is a count or a coordinate.
    const LEAST_DECIMAL: u32 = 0x0001_0000;
    let next = rest.first()?;
    if !next.gap.contains('[') && next.value().is_none() {
        return None;
    }
    let word = word.trim_matches(['-', '.']);
    // Eight digits could be either. They are decimal in a row of SQL, which has commas and no brackets.
    let is_in_row = next.gap.contains(',') && !next.gap.contains('[') && !word.starts_with('0');
    match word.parse::<u32>() {
        Ok(id) if id >= LEAST_DECIMAL && (word.len() > 8 || is_in_row) => Some(Ok(id)),
        _ => {
            let last_part = word.rsplit(['-', '.']).next()?;
            let is_bare_hex = last_part.len() == 8 && last_part.bytes().all(|digit| digit.is_ascii_hexdigit());
            (is_bare_hex || last_part.starts_with("0x") || last_part.starts_with("0X")).then(|| hex_id(last_part))
        }
    }
}

/// The location that has the cell `id` and goes on with `words`. Servers write most outdoor locations with an id that
/// ends in 0000, which stands for the land cell at the point.
fn position_with_id(id: u32, words: &[Word<'_>]) -> Parsed<Position> {
    if id == 0 || CellId(id).index() != 0 {
        return position_in(valid_cell(id)?, words);
    }
    let position = position_in(CellId(id).landblock().cell(1), words)?;
    position.rehomed().map_or_else(|| refuse("that point is beyond the edge of the world"), Ok)
}

/// The point and the rotation that `words`, of which there is at least one, begin with.
fn position_in(cell: CellId, words: &[Word<'_>]) -> Parsed<Position> {
    let in_brackets = words[0].gap.contains('[');
    let count = if in_brackets {
        1 + words[1..].iter().take_while(|word| !word.gap.contains(']')).count()
    } else {
        words.len().min(3)
    };
    let (point, rest) = words.split_at(count);
    refuse_decimal_commas(&words[..words.len().min(count + usize::from(!in_brackets))])?;
    let [x, y, z] = point else {
        let place = if in_brackets { "in the brackets" } else { "after the cell" };
        return refuse(format!("expected 3 numbers {place}, as x y z, but found {count}"));
    };
    let origin = Vec3::new(x.coordinate()?, y.coordinate()?, z.coordinate()?);
    Ok(Position { cell, origin, heading: heading_in(rest)? })
}

/// The rotation that `words` begin with, or north if they begin with something else.
fn heading_in(words: &[Word<'_>]) -> Parsed<Angle> {
    let wrong = || refuse("a rotation is 4 numbers, w x y z, and not all zero, or is written as `heading 90`");
    let is_named = words.first().is_some_and(|word| word.text.eq_ignore_ascii_case("heading"));
    let words = &words[usize::from(is_named)..];
    let numbers = &words[..words.iter().take(5).take_while(|word| word.follows_on() && word.value().is_some()).count()];
    refuse_decimal_commas(numbers)?;
    match numbers {
        [degrees] if is_named => Ok(Angle::from_degrees(degrees.coordinate()?)),
        _ if is_named => wrong(),
        [] => Ok(Angle::ZERO),
        // A row of SQL may have more columns.
        [w, x, y, z, more @ ..] if more.iter().all(|word| word.gap.contains(',')) => {
            let parts = [w.coordinate()?, x.coordinate()?, y.coordinate()?, z.coordinate()?];
            if parts == [Fx::ZERO; 4] { wrong() } else { Ok(Angle::from_quaternion(parts)) }
        }
        _ => wrong(),
    }
}

/// Bare commas between some numbers and spaces between others mean decimal commas, which are not guessed at.
fn refuse_decimal_commas(words: &[Word<'_>]) -> Parsed<()> {
    let pairs = || words.windows(2).filter(|pair| pair[1].value().is_some());
    match pairs().find(|pair| pair[1].gap == ",") {
        Some(pair) if pairs().any(|other| other[1].gap != ",") => {
            let number = quoted(&format!("{},{}", pair[0].text, pair[1].text));
            refuse(format!("{number} has a comma; write decimals with a point, and put spaces between numbers"))
        }
        _ => Ok(()),
    }
}
