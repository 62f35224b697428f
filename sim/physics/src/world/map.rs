//! Map coordinates, such as `42.1N, 33.6E`, by which players name places outdoors.

use super::position::refuse;
use super::{CELL_SIZE, CellId, LANDBLOCK_SIZE, ParsePositionError, Position};
use crate::math::{Fx, MAX_COORDINATE, Vec3};

/// The column and row of the land cell whose middle is 0 on the map.
const ZERO_CELL: i32 = 1019;
/// Land cells in one unit of the map.
const CELLS_PER_UNIT: i32 = 10;
/// Points are rounded to this many parts of a metre, so that a coordinate with one decimal is exactly a cell's middle.
const PARTS_PER_METRE: i32 = 10_000;
/// No map coordinate is larger.
const MAX_UNITS: Fx = Fx::int(103);

impl Position {
    /// The position's map coordinates, such as `42.1N, 33.6E`, if it is outdoors. They name the land cell that it is
    /// in.
    pub fn map_coordinates(&self) -> Option<String> {
        if self.cell.is_indoor() {
            return None;
        }
        let (column, row) = self.rehomed()?.cell.grid();
        let text = |square: i32, positive: char, negative: char| {
            let (tenths, letter) = ((square - ZERO_CELL).abs(), if square < ZERO_CELL { negative } else { positive });
            format!("{}.{}{letter}", tenths / CELLS_PER_UNIT, tenths % CELLS_PER_UNIT)
        };
        Some(format!("{}, {}", text(row, 'N', 'S'), text(column, 'E', 'W')))
    }
}

/// The place of the first map coordinates among `words`, if there are any.
pub(super) fn find_map_coordinates(words: &[&str]) -> Option<Result<Position, ParsePositionError>> {
    (0..words.len()).find_map(|start| {
        let mut rest = &words[start..];
        let first = take_coordinate(&mut rest)?;
        // In `42,1N 33,6E` each whole part has become a word of its own.
        let is_whole = |word: &&str| word.parse::<u8>().is_ok();
        if words[..start].last().is_some_and(is_whole) && !words[start].contains('.') && !rest.is_empty() {
            return Some(refuse("write the decimals of map coordinates with a point, as in 42.1N, 33.6E"));
        }
        let (north, east) = match (first, take_coordinate(&mut rest)?) {
            ((Axis::North, north), (Axis::East, east)) | ((Axis::East, east), (Axis::North, north)) => (north, east),
            _ => return None,
        };
        let Some(ground) = ground_at(east, north) else {
            return Some(refuse("the map runs from 101.9 south and west to 102.0 north and east"));
        };
        Some(height_in(rest).map(|z| Position { origin: Vec3 { z, ..ground.origin }, ..ground }))
    })
}

/// The height in metres that `words` begin with, written as `97.33Z` or `97.33 Z`. Without one, that of the ground.
fn height_in(words: &[&str]) -> Result<Fx, ParsePositionError> {
    let before_z = |word: &str| word.trim_end_matches('.').strip_suffix(['Z', 'z']).map(str::to_owned);
    let value = |word: &str| word.replace('\u{2212}', "-").parse::<Fx>().ok();
    let Some(&first) = words.first() else { return Ok(Position::ON_GROUND) };
    let height = match (before_z(first), words.get(1).and_then(|word| before_z(word))) {
        (Some(number), _) => value(&number),
        (None, Some(rest)) if rest.is_empty() => value(first),
        (None, Some(decimals)) if value(first).and(value(&decimals)).is_some() => {
            return refuse("write the decimals of a height with a point, as in 97.33Z");
        }
        _ => None,
    };
    match height {
        Some(z) if !(-MAX_COORDINATE..=MAX_COORDINATE).contains(&z) => {
            refuse(format!("a height is within ±{MAX_COORDINATE}"))
        }
        height => Ok(height.unwrap_or(Position::ON_GROUND)),
    }
}

enum Axis {
    North,
    East,
}

/// Takes `42.1N` or `42.1 N` from the front of `words`. South and west are negative.
fn take_coordinate(words: &mut &[&str]) -> Option<(Axis, Fx)> {
    let word = words.split_off_first()?.trim_end_matches('.');
    let (number, letter) = match word.find(char::is_alphabetic) {
        Some(index) => word.split_at(index),
        None => (word, words.split_off_first()?.trim_end_matches('.')),
    };
    let value: Fx = number.parse().ok().filter(|value| *value >= Fx::ZERO)?;
    match letter {
        "N" | "n" => Some((Axis::North, value)),
        "S" | "s" => Some((Axis::North, -value)),
        "E" | "e" => Some((Axis::East, value)),
        "W" | "w" => Some((Axis::East, -value)),
        _ => None,
    }
}

fn ground_at(east: Fx, north: Fx) -> Option<Position> {
    let ((column, x), (row, y)) = (along_axis(east)?, along_axis(north)?);
    Some(Position::new(CellId::at(column, row)?, Vec3::new(x, y, Position::ON_GROUND)))
}

/// The column or row of a map coordinate's land cell, and its metres within that cell's landblock.
fn along_axis(units: Fx) -> Option<(i32, Fx)> {
    const CELL: i32 = CELL_SIZE * PARTS_PER_METRE;
    if units.abs() > MAX_UNITS {
        return None;
    }
    let parts = (units * (CELLS_PER_UNIT * CELL) + Fx::lit("0.5")).floor() + ZERO_CELL * CELL + CELL / 2;
    Some((parts.div_euclid(CELL), Fx::int(parts.rem_euclid(LANDBLOCK_SIZE * PARTS_PER_METRE)) / PARTS_PER_METRE))
}
