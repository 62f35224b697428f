//! How the lines of two snapshots differ, in words such as "lands 2 ticks later".

use doorstep_formats::counted;
use doorstep_io::output::shortened;
use doorstep_sim::{CellId, Fx};

use crate::snapshot::{END, ENTERS, POSE, Row};

/// The most remarks on the events of one run.
const MAX_REMARKS: usize = 6;
/// Two runs that enter a cell this near each other, in metres, enter the same one, whatever it is numbered. It is less
/// than half a usual wall, whose two faces lead into different cells.
const SAME_DOORWAY: Fx = Fx::lit("0.14");

/// The player that `row` is about, if there are several players, and the row's first word.
fn subject_and_verb(row: &Row) -> (&str, &str) {
    let mut words = row.what.split(' ');
    match words.next().unwrap_or_default() {
        who if who.strip_prefix('p').is_some_and(|number| number.parse::<u32>().is_ok()) => {
            (who, words.next().unwrap_or_default())
        }
        verb => ("", verb),
    }
}

/// The tick of each pose with this verb, and how far that pose has moved.
pub fn moves<'a>(old: &'a [Row], new: &'a [Row], verb: &'a str) -> impl Iterator<Item = (u32, Fx)> {
    new.iter().filter(move |row| subject_and_verb(row).1 == verb).filter_map(move |now| {
        let is_same =
            |was: &&Row| subject_and_verb(was) == subject_and_verb(now) && (verb == END || was.tick == now.tick);
        let was = old.iter().find(is_same)?.position;
        Some((now.tick, (now.position.origin_in(was.cell) - was.origin).length()))
    })
}

/// What a row says, without the number of a solid that it names.
fn unnumbered(row: &Row) -> &str {
    if row.what.contains('"') { &row.what } else { row.what.split(':').next().unwrap_or_default() }
}

/// Whether two rows say the same but for the numbers of cells and solids.
fn is_same_row(was: &Row, now: &Row) -> bool {
    (was.tick, unnumbered(was), was.position.origin) == (now.tick, unnumbered(now), now.position.origin)
        && was.position.cell.landblock() == now.position.cell.landblock()
}

/// Whether two snapshots say the same but for the numbers of cells and solids.
pub fn differ_only_in_numbers(old: &[Row], new: &[Row]) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(was, now)| is_same_row(was, now))
}

/// The old and new numbers of the rooms that two runs are in at one place: at the same point, or as they enter.
pub fn renumbered_cells(old: &[Row], new: &[Row]) -> Vec<[CellId; 2]> {
    let indoors = |row: &&Row| row.position.cell.is_indoor();
    let mut pairs: Vec<[CellId; 2]> = Vec::new();
    for now in new.iter().filter(indoors) {
        let distance = |was: &&Row| (was.position.origin_in(now.position.cell) - now.position.origin).length();
        let is_same_place = |was: &&Row| {
            let both_enter = subject_and_verb(was) == subject_and_verb(now) && subject_and_verb(now).1 == ENTERS;
            was.position.cell.landblock() == now.position.cell.landblock()
                && (is_same_row(was, now) || both_enter && distance(was) <= SAME_DOORWAY)
        };
        let nearest = old
            .iter()
            .filter(indoors)
            .filter(is_same_place)
            .min_by_key(|was| (distance(was), was.tick.abs_diff(now.tick)));
        if let Some(pair) = nearest.map(|was| [was.position.cell, now.position.cell])
            && pairs.iter().all(|known| known[0] != pair[0] && known[1] != pair[1])
        {
            pairs.push(pair);
        }
    }
    pairs.retain(|[was, now]| was != now);
    pairs
}

pub fn renumbering(pairs: &[[CellId; 2]]) -> String {
    let pairs: Vec<_> = pairs.iter().map(|[was, now]| format!("{was} is now {now}")).collect();
    format!("cells were renumbered: {}", shortened(&pairs, MAX_REMARKS))
}

/// Pairs the first landing with the first, the second with the second, and so on for each kind of event.
pub fn compare_events(old: &[Row], new: &[Row], renumbered: &[[CellId; 2]]) -> Vec<String> {
    let describe = |row: &Row, cell: CellId| match subject_and_verb(row) {
        (_, POSE) => None,
        (who, END) => Some((format!("{who} {END}").trim().to_owned(), row.tick)),
        (_, ENTERS) => Some((format!("{} {cell}", row.what), row.tick)),
        (who, "blocked") if !row.what.contains('"') => Some((format!("{who} blocked").trim().to_owned(), row.tick)),
        _ => Some((row.what.clone(), row.tick)),
    };
    let new_number = |cell: CellId| renumbered.iter().find(|[was, _]| *was == cell).map_or(cell, |[_, now]| *now);
    let mut unpaired: Vec<_> = old.iter().filter_map(|row| describe(row, new_number(row.position.cell))).collect();
    let (mut remarks, mut last_shift) = (Vec::new(), 0);
    for (what, tick) in new.iter().filter_map(|row| describe(row, row.position.cell)) {
        let Some(index) = unpaired.iter().position(|(was, _)| *was == what) else {
            remarks.push((tick, format!("new: {what} at tick {tick}")));
            continue;
        };
        let shift = i64::from(tick) - i64::from(unpaired.remove(index).1);
        // All that follows a delay is late by as much, which is no news.
        if std::mem::replace(&mut last_shift, shift) != shift && shift != 0 {
            let way = if shift > 0 { "later" } else { "sooner" };
            remarks.push((tick, format!("{what} {} {way}, at tick {tick}", counted(shift.unsigned_abs(), "tick"))));
        }
    }
    remarks.extend(unpaired.into_iter().map(|(what, tick)| (tick, format!("gone: {what} at tick {tick}"))));
    remarks.sort_by_key(|&(tick, _)| tick);
    let more = (remarks.len() > MAX_REMARKS).then(|| format!("and {} more", remarks.len() - MAX_REMARKS));
    remarks.into_iter().take(MAX_REMARKS).map(|(_, remark)| remark).chain(more).collect()
}
