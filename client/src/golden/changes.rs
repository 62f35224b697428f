//! How a golden run has changed, in words such as "lands 2 ticks later".

use std::fmt;

use doorstep_io::differences::length;
use doorstep_io::output::shortened;
use doorstep_replay::{Comparison, distance_apart};
use doorstep_sim::replay::{Divergence, Recording};
use doorstep_sim::{CellId, Fx, State};
use doorstep_tools::diagnose::counted;

use super::outcome::Outcome;
use super::snapshot::{END, ENTERS, POSE, Row, rules_of, without_rules};

/// The most remarks on the happenings of one run.
const MAX_REMARKS: usize = 6;
/// Two runs that enter a cell this near each other, in metres, enter the same one, whatever it is numbered. It is less
/// than half a usual wall, whose two faces lead into different cells.
const SAME_DOORWAY: Fx = Fx::lit("0.14");

/// How a run differs from the accepted one.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// It has no snapshot yet.
    pub is_new: bool,
    /// The exact first tick, which a recording or a script's baseline gives.
    pub divergence: Option<Divergence>,
    /// The first tick whose line in the snapshot differs.
    pub first_row: Option<u32>,
    /// How far from its old end it ends, in metres.
    pub end_distance: Option<Fx>,
    /// The furthest that a sampled pose has moved, and its tick.
    pub furthest: Option<(Fx, u32)>,
    /// If all that has changed is the numbers of its cells, each one's old and new number.
    pub renumbered: Vec<[CellId; 2]>,
    /// What now happens at another tick, or only now, or no longer.
    pub remarks: Vec<String>,
}

impl Change {
    /// `has_same_path` is whether its bodies move exactly as they did, if more than the snapshot can tell.
    pub(super) fn of(
        accepted: Option<&str>,
        baseline: Option<&Recording>,
        has_same_path: Option<bool>,
        outcome: &Outcome,
    ) -> Option<Self> {
        let Some(accepted) = accepted else { return Some(Self { is_new: true, ..Self::default() }) };
        if without_rules(accepted) == without_rules(&outcome.snapshot)
            && outcome.divergence.is_none()
            && outcome.run.changed.is_empty()
        {
            return None;
        }
        let rows = |text: &str| text.lines().filter_map(Row::parse).collect::<Vec<_>>();
        let (old, new) = (rows(accepted), rows(&outcome.snapshot));
        // A snapshot that was accepted through insta leaves its baseline behind.
        let is_current = |baseline: &&Recording| {
            last_state(baseline).is_some_and(|state| accepted.contains(&state.hash().to_string()))
        };
        let baseline = baseline.filter(is_current);
        let now = &*outcome.run.recording;
        let exact_end = match baseline {
            Some(baseline) => last_state(baseline).zip(last_state(now)).map(|(old, new)| distance_apart(&old, &new)),
            None => {
                last_state(now).filter(|_| outcome.divergence.is_some()).map(|old| distance_apart(&old, &outcome.end))
            }
        };
        let first_row = (0..old.len().max(new.len())).find(|&index| old.get(index) != new.get(index));
        let mut remarks: Vec<_> = outcome.run.changed.iter().map(ToString::to_string).collect();
        let rules = outcome.run.world.rules();
        if let Some(was) = rules_of(accepted).ok().filter(|&was| was != rules) {
            remarks.push(format!("it was accepted under rules {was}, and is played under rules {rules}"));
        }
        let mut renumbered = renumbered_cells(&old, &new);
        let is_same_story = old.len() == new.len() && old.iter().zip(&new).all(|(was, now)| is_same_row(was, now));
        if !is_same_story || has_same_path == Some(false) {
            if !renumbered.is_empty() {
                remarks.push(renumbering(&renumbered));
            }
            remarks.extend(compare_happenings(&old, &new, &std::mem::take(&mut renumbered)));
        }
        Some(Self {
            is_new: false,
            divergence: outcome.divergence.clone().or_else(|| Comparison::of(baseline?, now).divergence),
            first_row: first_row
                .and_then(|index| old.get(index).into_iter().chain(new.get(index)).map(|row| row.tick).min()),
            end_distance: exact_end.or_else(|| moves(&old, &new, END).map(|(distance, _)| distance).max()),
            furthest: moves(&old, &new, POSE).max().filter(|&(distance, _)| distance > Fx::ZERO),
            renumbered,
            remarks,
        })
    }
}

fn last_state(recording: &Recording) -> Option<State> {
    recording.stored_state(recording.ticks())
}

/// Whose row it is, if there are several players, and its first word.
fn subject_and_verb(row: &Row) -> (&str, &str) {
    let mut words = row.what.split(' ');
    match words.next().unwrap_or_default() {
        who if who.strip_prefix('p').is_some_and(|number| number.parse::<u32>().is_ok()) => {
            (who, words.next().unwrap_or_default())
        }
        verb => ("", verb),
    }
}

/// How far each pose with this verb has moved, and its tick.
fn moves<'a>(old: &'a [Row], new: &'a [Row], verb: &'a str) -> impl Iterator<Item = (Fx, u32)> {
    new.iter().filter(move |row| subject_and_verb(row).1 == verb).filter_map(move |now| {
        let is_same =
            |was: &&Row| subject_and_verb(was) == subject_and_verb(now) && (verb == END || was.tick == now.tick);
        let was = old.iter().find(is_same)?.position;
        Some(((now.position.origin_in(was.cell) - was.origin).length(), now.tick))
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

/// The old and new numbers of the rooms that two runs are in at one place: at the same point, or as they enter.
fn renumbered_cells(old: &[Row], new: &[Row]) -> Vec<[CellId; 2]> {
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

fn renumbering(pairs: &[[CellId; 2]]) -> String {
    let pairs: Vec<_> = pairs.iter().map(|[was, now]| format!("{was} is now {now}")).collect();
    format!("cells were renumbered: {}", shortened(&pairs, MAX_REMARKS))
}

/// Pairs the first landing with the first, the second with the second, and so on for each kind of happening.
fn compare_happenings(old: &[Row], new: &[Row], renumbered: &[[CellId; 2]]) -> Vec<String> {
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

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.divergence, self.first_row) {
            _ if self.is_new => return f.write_str("has no snapshot yet"),
            _ if !self.renumbered.is_empty() => {
                return write!(f, "takes the same path, but {}", renumbering(&self.renumbered));
            }
            (Some(divergence), _) => write!(f, "changed from {divergence}")?,
            (None, Some(tick)) => write!(f, "changed by tick {tick}")?,
            (None, None) => f.write_str("changed by less than its snapshot shows")?,
        }
        if let Some(distance) = self.end_distance {
            write!(f, "; ends {} from where it did", length(distance))?;
        }
        if let Some((distance, tick)) = self.furthest {
            write!(f, "; is {} off at tick {tick}", length(distance))?;
        }
        self.remarks.iter().try_for_each(|remark| write!(f, "\n  {remark}"))
    }
}
