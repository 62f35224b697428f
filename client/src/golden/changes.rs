//! How a golden run has changed, in words such as "lands 2 ticks later".

use std::fmt;

use doorstep_io::differences::length;
use doorstep_lab::diagnose::counted;
use doorstep_lab::replay::{Comparison, Divergence, Recording, distance_apart};
use doorstep_sim::{Fx, State};

use super::outcome::Outcome;
use super::snapshot::{END, POSE, Row, rules_of, without_rules};

/// The most remarks on the happenings of one run.
const MAX_REMARKS: usize = 6;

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
    /// What now happens at another tick, or only now, or no longer.
    pub remarks: Vec<String>,
}

impl Change {
    pub(super) fn of(accepted: Option<&str>, baseline: Option<&Recording>, outcome: &Outcome) -> Option<Self> {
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
        remarks.extend(compare_happenings(&old, &new));
        Some(Self {
            is_new: false,
            divergence: outcome.divergence.clone().or_else(|| Comparison::of(baseline?, now).divergence),
            first_row: first_row
                .and_then(|index| old.get(index).into_iter().chain(new.get(index)).map(|row| row.tick).min()),
            end_distance: exact_end.or_else(|| moves(&old, &new, END).map(|(distance, _)| distance).max()),
            furthest: moves(&old, &new, POSE).max().filter(|&(distance, _)| distance > Fx::ZERO),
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

/// Pairs the first landing with the first, the second with the second, and so on for each kind of happening.
fn compare_happenings(old: &[Row], new: &[Row]) -> Vec<String> {
    let describe = |row: &Row| match subject_and_verb(row) {
        (_, POSE) => None,
        (who, END) => Some((format!("{who} {END}").trim().to_owned(), row.tick)),
        (_, "enters") => Some((format!("{} {}", row.what, row.position.cell), row.tick)),
        _ => Some((row.what.clone(), row.tick)),
    };
    let mut unpaired: Vec<_> = old.iter().filter_map(describe).collect();
    let (mut remarks, mut last_shift) = (Vec::new(), 0);
    for (what, tick) in new.iter().filter_map(describe) {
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
