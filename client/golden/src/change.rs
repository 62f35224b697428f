//! How a golden run differs from the accepted one: from which tick, by how much, and what the body met then and now.

use std::fmt;

use anyhow::Result;
use doorstep_io::differences::length;
use doorstep_io::runs;
use doorstep_replay::{Comparison, distance_apart, have_same_path};
use doorstep_sim::replay::{Divergence, Recording};
use doorstep_sim::{CellId, Fx, StatePart};
use serde::{Serialize, Serializer};

use crate::baseline::Baseline;
use crate::outcome::{Outcome, Source};
use crate::remarks::{self, renumbering};
use crate::situation::Situation;
use crate::snapshot::{END, POSE, Row, has_hash_of_all_ticks};

/// What is known of an accepted run beyond its snapshot.
pub(crate) enum History {
    /// The baseline, which covers every tick.
    Baseline(Baseline),
    /// A check of every tick, and the whole states of a few.
    Recording(Box<Recording>),
    Nothing,
}

/// How a run differs from the accepted one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Change {
    /// The run has no snapshot yet.
    pub(crate) new: bool,
    /// Every state is as it was. Only the world differs, as when its solids are numbered otherwise.
    pub(crate) same_states: bool,
    /// The first tick that is known to differ.
    pub(crate) tick: Option<u32>,
    /// The exact first difference, unless only the snapshot could be compared.
    pub(crate) divergence: Option<FirstDifference>,
    /// The furthest that a body is from where it was on the same tick, in metres. Under 1 mm it may be 0.
    #[serde(serialize_with = "metres")]
    pub(crate) max_distance: Option<Fx>,
    pub(crate) max_distance_tick: Option<u32>,
    /// Whether `max_distance` is that of all ticks, and not only of the few that were kept.
    pub(crate) every_tick_compared: bool,
    /// How far from its old end a body ends, in metres.
    #[serde(serialize_with = "metres")]
    pub(crate) end_distance: Option<Fx>,
    /// If all that has changed is the numbers of cells, each one's old and new number.
    #[serde(serialize_with = "cell_pairs")]
    pub(crate) renumbered: Vec<[CellId; 2]>,
    /// Whether the run still plays as accepted under the rules that it was accepted under, which are not today's.
    pub(crate) caused_by_rules: bool,
    /// What now happens at another tick, or only now, or no longer.
    pub(crate) remarks: Vec<String>,
}

/// The first tick on which a run's state differs.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct FirstDifference {
    pub tick: u32,
    /// The parts of the state that differ.
    pub fields: Vec<String>,
    /// The rules that the run was accepted under, and those that it was played under.
    pub rules: [String; 2],
    pub rules_versions: [u32; 2],
    /// The first player whose body differs, if there are several.
    pub player: Option<usize>,
    /// The first differing player's tick in the accepted run.
    pub then: Option<Situation>,
    pub now: Option<Situation>,
}

fn metres<S: Serializer>(length: &Option<Fx>, serializer: S) -> Result<S::Ok, S::Error> {
    length.map(Fx::to_f64).serialize(serializer)
}

fn cell_pairs<S: Serializer>(pairs: &[[CellId; 2]], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(pairs.iter().map(|pair| pair.map(|cell| cell.to_string())))
}

impl Change {
    /// How `outcome` differs from the run with the snapshot `accepted`, given that it does.
    pub(crate) fn of(accepted: &str, history: &History, outcome: &Outcome) -> Result<Self> {
        let rows = |text: &str| text.lines().filter_map(Row::parse).collect::<Vec<_>>();
        let (old, new) = (rows(accepted), rows(&outcome.snapshot));
        let first_row = (0..old.len().max(new.len())).find(|&index| old.get(index) != new.get(index));
        let mut change = Self {
            tick: first_row
                .and_then(|index| old.get(index).into_iter().chain(new.get(index)).map(|row| row.tick).min()),
            end_distance: remarks::moves(&old, &new, END).map(|(_, distance)| distance).max(),
            same_states: has_hash_of_all_ticks(accepted, outcome.baseline.hash) && outcome.divergence.is_none(),
            ..Self::default()
        };
        let has_same_path = match (history, &outcome.source) {
            (History::Baseline(baseline), _) if baseline.hash != outcome.baseline.hash => {
                change.compare_with_baseline(baseline, &outcome.baseline)
            }
            (_, Source::Recording(run)) if outcome.divergence.is_some() => {
                change.compare_with_recording(&run.recording, outcome.divergence.clone(), outcome)
            }
            (History::Recording(then), Source::Script(script, world)) => {
                let now = runs::perform(String::new(), script, world.clone())?.recording;
                change.compare_with_recording(then, Comparison::of(then, &now)?.divergence, outcome);
                have_same_path(then, &now)?
            }
            _ => true,
        };
        if !change.every_tick_compared {
            change.note_distances(remarks::moves(&old, &new, POSE).chain(remarks::moves(&old, &new, END)));
        }
        if let Source::Recording(run) = &outcome.source {
            change.remarks.extend(run.changed.iter().map(ToString::to_string));
        }
        let renumbered = remarks::renumbered_cells(&old, &new);
        if has_same_path && remarks::differ_only_in_numbers(&old, &new) {
            change.renumbered = renumbered;
        } else {
            change.remarks.extend((!renumbered.is_empty()).then(|| renumbering(&renumbered)));
            change.remarks.extend(remarks::compare_events(&old, &new, &renumbered));
        }
        change.tick = change.divergence.as_ref().map(|first| first.tick).or(change.tick);
        Ok(change)
    }

    /// Returns whether the bodies move exactly as they did.
    fn compare_with_baseline(&mut self, then: &Baseline, now: &Baseline) -> bool {
        if let Some((tick, parts)) = then.differing_parts(now).find(|(_, parts)| !parts.is_empty()) {
            let player = then.differing_player(now, tick);
            self.divergence = Some(FirstDifference {
                tick,
                fields: parts.into_iter().map(str::to_owned).collect(),
                player: player.filter(|_| now.players() > 1),
                then: player.and_then(|player| then.situation(player, tick).cloned()),
                now: player.and_then(|player| now.situation(player, tick).cloned()),
                ..FirstDifference::default()
            });
        }
        self.note_distances(then.distances(now));
        (self.end_distance, self.every_tick_compared) = (Some(then.end_distance(now)), true);
        let motion = [StatePart::Position, StatePart::Heading, StatePart::Velocity].map(StatePart::name);
        then.last_tick() == now.last_tick()
            && then.differing_parts(now).all(|(_, parts)| parts.iter().all(|part| !motion.contains(part)))
    }

    /// Returns whether the bodies are where they were in every state that the recording holds.
    fn compare_with_recording(&mut self, then: &Recording, divergence: Option<Divergence>, now: &Outcome) -> bool {
        self.divergence = divergence.map(|Divergence { tick, parts, .. }| FirstDifference {
            tick,
            fields: parts.iter().map(|part| part.name().into()).collect(),
            now: now.baseline.situation(0, tick).filter(|_| now.baseline.players() == 1).cloned(),
            ..FirstDifference::default()
        });
        let states = then.stored_ticks().filter_map(|tick| then.stored_state(tick));
        self.note_distances(states.map(|state| (state.tick, now.baseline.distance_from(&state))));
        if let Some(end) = then.stored_state(then.ticks()) {
            self.end_distance = Some(distance_apart(&end, &now.end));
        }
        self.max_distance == Some(Fx::ZERO) && self.end_distance == Some(Fx::ZERO)
    }

    /// Keeps the greatest distance so far, and the first tick that has it.
    fn note_distances(&mut self, distances: impl Iterator<Item = (u32, Fx)>) {
        for (tick, distance) in distances {
            if self.max_distance.is_none_or(|greatest| distance > greatest) {
                (self.max_distance, self.max_distance_tick) = (Some(distance), (distance > Fx::ZERO).then_some(tick));
            }
        }
    }

    /// The lines that follow the first: what the body met then and now, and the remarks.
    pub(crate) fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(FirstDifference { tick, player, then, now: Some(now), .. }) = &self.divergence
            && self.renumbered.is_empty()
        {
            let subject = player.map_or("the body".into(), |player| format!("player {player}"));
            match then {
                Some(then) if (&then.met, &then.rules) == (&now.met, &now.rules) => {
                    lines.push(format!("at tick {tick}, then and now, {subject} {now}"));
                }
                _ => {
                    lines.extend(then.iter().map(|then| format!("at tick {tick}, then, {subject} {then}")));
                    lines.push(format!("at tick {tick}, now,  {subject} {now}"));
                }
            }
        }
        lines.extend(self.remarks.iter().cloned());
        lines
    }
}

/// One line, to follow the run's name.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.divergence, self.tick) {
            _ if self.new => return f.write_str("has no snapshot yet"),
            _ if self.same_states => return f.write_str("has the same state on every tick, but its world has changed"),
            _ if !self.renumbered.is_empty() => {
                return write!(f, "takes the same path, but {}", renumbering(&self.renumbered));
            }
            (Some(first), _) => write!(f, "changed from tick {}, in {}", first.tick, first.fields.join(", "))?,
            (None, Some(tick)) => write!(f, "changed by tick {tick}")?,
            (None, None) => f.write_str("changed by less than its snapshot shows")?,
        }
        match (self.max_distance.zip(self.max_distance_tick), self.every_tick_compared) {
            (Some((distance, tick)), true) => write!(f, "; is up to {} off, at tick {tick}", length(distance))?,
            (Some((distance, tick)), false) => write!(f, "; is at least {} off, at tick {tick}", length(distance))?,
            (None, true) => f.write_str("; stays within 1 mm of its old path on every tick")?,
            (None, false) => f.write_str("; how far it strays is not known without a baseline")?,
        }
        self.end_distance.map_or(Ok(()), |distance| write!(f, "; ends {} from where it did", length(distance)))
    }
}
