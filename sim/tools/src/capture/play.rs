//! One client's play: its reports in order, and what the server did between them.

use std::collections::BTreeMap;

use doorstep_physics::math::Fx;
use doorstep_physics::world::Position;

use super::message::{Action, Keys, Message, ObjectId, PEACE, Report, ServerOrder, Stamps, Update};
use super::skips::{Skip, Skips};

/// A time in microseconds. It is never negative.
pub(super) type Micros = i64;
pub(super) const SECOND: Micros = 1_000_000;

/// The server's answer to a key comes within this time.
const MAX_DELAY: Micros = SECOND;
/// A report is put back in order if it comes no more than this long, and this many reports, too late.
const MAX_LATENESS: (Micros, usize) = (10 * SECOND, 256);
/// The most messages of other characters that are kept while the client's own is not known.
const MAX_UNCLAIMED: usize = 50_000;

/// How the body got to a reported position. The later kinds outweigh the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Arrival {
    /// The body got there by its keys, so our body should be there too.
    Walked,
    /// By an order from the server, which our body is given too.
    Ordered,
    /// By keys that were pressed before the capture began.
    UnknownKeys,
    /// By keys whose time is not known, since a report came late.
    UnknownTime,
    /// The server moved the body, or it changed its stance.
    Steered,
    Teleported,
}

/// A report in its place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub time: Micros,
    pub report: Report,
    pub arrival: Arrival,
    /// The run rate from here on, if the server gave it.
    pub run_rate: Option<Fx>,
    /// The stance that the client got here in, as far as its keys say.
    pub stance: u32,
    /// When the server last gave the body an order, if it has since the last report. That ends what the keys were doing.
    pub ordered_at: Option<Micros>,
    /// The order that the body got here by, if that could be read.
    pub order: Option<ServerOrder>,
}

impl Entry {
    pub fn keys(&self) -> Option<Keys> {
        if let Action::Keys(keys) = self.report.action { Some(keys) } else { None }
    }

    pub fn in_combat(&self) -> bool {
        self.stance != PEACE
    }

    /// Whether Doorstep knows only roughly how the client moved here: in a combat stance, or toward an object.
    pub fn is_rough(&self) -> bool {
        self.in_combat() || self.order.is_some_and(|order| order.is_about_object)
    }

    fn arrives(&mut self, how: Arrival) {
        self.arrival = self.arrival.max(how);
    }
}

/// The door at a place is open from this time on, or closed.
#[derive(Clone, Copy, Debug)]
pub(super) struct DoorChange {
    pub time: Micros,
    pub at: Position,
    pub open: bool,
}

/// What one client did.
#[derive(Debug)]
pub struct Play {
    /// At least one, in order of time.
    pub(super) entries: Vec<Entry>,
    /// In order of time.
    pub(super) doors: Vec<DoorChange>,
}

impl Play {
    /// How many positions the client reported.
    pub fn reports(&self) -> usize {
        self.entries.len()
    }
}

struct CharacterUpdate {
    time: Micros,
    id: ObjectId,
    instance: u16,
    update: Update,
}

/// A client's messages as they are read.
#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Entry>,
    teleports: Vec<Micros>,
    /// The character that the client played first, and the one that it plays now.
    characters: Option<(ObjectId, ObjectId)>,
    own: Vec<CharacterUpdate>,
    /// What came before the client's character was known, as in a capture that begins in the middle of a session.
    unclaimed: Vec<CharacterUpdate>,
    door_places: BTreeMap<ObjectId, Position>,
    doors: Vec<DoorChange>,
}

impl Log {
    /// How many messages the log keeps.
    pub fn len(&self) -> usize {
        self.entries.len() + self.teleports.len() + self.own.len() + self.unclaimed.len() + self.doors.len()
    }

    pub fn add(&mut self, time: Micros, message: Message) {
        match message {
            Message::Report(report) => self.entries.push(Entry {
                time,
                report,
                arrival: Arrival::Walked,
                run_rate: None,
                stance: PEACE,
                ordered_at: None,
                order: None,
            }),
            Message::Player(id) => self.characters.get_or_insert((id, id)).1 = id,
            Message::TeleportBegins => self.teleports.push(time),
            Message::Character { id, instance, update } => match self.characters {
                Some((_, own)) if own == id && !matches!(update, Update::IsAt(..)) => {
                    self.own.push(CharacterUpdate { time, id, instance, update });
                }
                None if id.is_player() && self.unclaimed.len() < MAX_UNCLAIMED => {
                    self.unclaimed.push(CharacterUpdate { time, id, instance, update });
                }
                _ => {}
            },
            Message::Door { id, at, open } => {
                self.door_places.insert(id, at);
                self.doors.push(DoorChange { time, at, open });
            }
            Message::State { id, ethereal } => {
                self.doors.extend(self.door_places.get(&id).map(|&at| DoorChange { time, at, open: ethereal }));
            }
            Message::Removed(id) => drop(self.door_places.remove(&id)),
        }
    }

    /// The client's play, unless the client reported no position.
    pub fn finish(mut self, skips: &mut Skips) -> Option<Play> {
        let mut entries = in_order(self.entries, skips);
        if entries.is_empty() {
            return None;
        }
        let character = likeliest_character(&entries, &self.unclaimed).or(self.characters.map(|(first, _)| first));
        self.own.extend(self.unclaimed.into_iter().filter(|told| Some(told.id) == character));
        self.own.sort_by_key(|told| told.time);
        apply_updates(&mut entries, &self.own);
        for time in self.teleports {
            let next = entries.partition_point(|entry| entry.time <= time);
            entries.get_mut(next).into_iter().for_each(|entry| entry.arrives(Arrival::Teleported));
        }
        compare_neighbours(&mut entries);
        note_stances(&mut entries);
        self.doors.sort_by_key(|change| change.time);
        Some(Play { entries, doors: self.doors })
    }
}

/// Sorts by time, and then by the client's own counter, which starts again with each login.
fn in_order(mut entries: Vec<Entry>, skips: &mut Skips) -> Vec<Entry> {
    entries.sort_by_key(|entry| (entry.time, entry.report.counter));
    let mut sorted: Vec<Entry> = Vec::with_capacity(entries.len());
    for mut entry in entries {
        let Report { counter, stamps, .. } = entry.report;
        let was_sent_later = |other: &&Entry| {
            entry.time - other.time <= MAX_LATENESS.0
                && other.report.stamps.instance == stamps.instance
                && other.report.counter > counter
        };
        let place = sorted.len() - sorted.iter().rev().take(MAX_LATENESS.1).take_while(was_sent_later).count();
        if sorted[..place].last().is_some_and(|before| before.report == entry.report) {
            skips.count(Skip::Repeat, 1);
            continue;
        }
        if let Some(next) = sorted.get_mut(place) {
            (entry.time, entry.arrival) = (next.time, Arrival::UnknownTime);
            next.arrives(Arrival::UnknownTime);
        }
        sorted.insert(place, entry);
    }
    sorted
}

/// The index of the last report that the server may be answering at `time`, and that `fits`.
fn answered(entries: &[Entry], time: Micros, fits: impl Fn(&Entry) -> bool) -> Option<usize> {
    let end = entries.partition_point(|entry| entry.time <= time);
    let recent = (0..end).rev().take(MAX_LATENESS.1).take_while(|&index| time - entries[index].time <= MAX_DELAY);
    recent.into_iter().find(|&index| fits(&entries[index]))
}

/// The character of whom the server most often repeats what the client has just said.
fn likeliest_character(entries: &[Entry], updates: &[CharacterUpdate]) -> Option<ObjectId> {
    let mut votes = BTreeMap::new();
    for &CharacterUpdate { time, id, instance, update } in updates {
        let is_repeated = |entry: &Entry| {
            let Report { at, stamps, .. } = entry.report;
            stamps.instance == instance
                && match update {
                    Update::IsAt(cell, origin) => (cell, origin) == (at.cell, at.origin),
                    Update::Echo(_) => entry.keys().is_some(),
                    Update::Posed | Update::Ordered(_) => false,
                }
        };
        if answered(entries, time, is_repeated).is_some() {
            *votes.entry(id).or_insert(0) += 1;
        }
    }
    votes.into_iter().max_by_key(|&(_, count)| count).map(|(id, _)| id)
}

/// Notes the run rates, and where the server steered. `updates` are in order of time.
fn apply_updates(entries: &mut [Entry], updates: &[CharacterUpdate]) {
    for &CharacterUpdate { time, update, .. } in updates {
        let next = entries.partition_point(|entry| entry.time <= time);
        match update {
            Update::Echo(Some(echo)) => {
                let entry = entries.get_mut(answered(entries, time, |entry| entry.keys().is_some()).unwrap_or(next));
                if let Some(entry) = entry.filter(|entry| !echo.backward || entry.keys().is_some_and(|keys| keys.run)) {
                    entry.run_rate = Some(echo.rate);
                }
            }
            Update::Posed => entries.get_mut(next).into_iter().for_each(|entry| entry.arrives(Arrival::Steered)),
            Update::Ordered(order) => {
                entries
                    .get_mut(next)
                    .into_iter()
                    .for_each(|entry| (entry.ordered_at, entry.order) = (Some(time), order));
            }
            _ => {}
        }
    }
    // The server steers the body until the player next touches a key.
    let mut steering = None;
    for entry in entries {
        steering = entry.ordered_at.map(|_| entry.order).or(steering);
        if let Some(order) = steering {
            entry.order = order;
            entry.arrives(if order.is_some() { Arrival::Ordered } else { Arrival::Steered });
        }
        steering = steering.filter(|_| entry.keys().is_none());
    }
}

/// Gives each entry the stance of the last keys up to its own.
fn note_stances(entries: &mut [Entry]) {
    let mut stance = PEACE;
    for entry in entries {
        stance = entry.keys().map_or(stance, |keys| keys.stance);
        entry.stance = stance;
    }
}

/// Notes what the reports themselves show: a change of the stamps or the stance, and motion before any key.
fn compare_neighbours(entries: &mut [Entry]) {
    let mut stance = None;
    for index in 1..entries.len() {
        let (before, entry) = (entries[index - 1], &mut entries[index]);
        let (old, new) = (before.report.stamps, entry.report.stamps);
        // An order changes this stamp, and is played.
        let server_control = if entry.order.is_some() { old.server_control } else { new.server_control };
        let stance_before = stance;
        stance = before.keys().map(|keys| keys.stance).or(stance);
        if (old.instance, old.teleport) != (new.instance, new.teleport) {
            entry.arrives(Arrival::Teleported);
        } else if old != (Stamps { server_control, ..new }) || stance_before.is_some() && stance != stance_before {
            entry.arrives(Arrival::Steered);
        } else if stance.is_none() && before.report.at.origin != entry.report.at.origin {
            entry.arrives(Arrival::UnknownKeys);
        }
    }
}
