//! One client's play: its reports in order, and what the server did between them.

use std::collections::BTreeMap;

use doorstep_physics::math::Fx;
use doorstep_physics::world::Position;

use super::message::{Action, Keys, Message, News, ObjectId, Report};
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
    /// By its keys, so ours should be there too.
    Walked,
    /// By keys that were pressed before the capture began.
    UnknownKeys,
    /// By keys whose time is not known, since a report came late.
    UnknownTime,
    /// The server moved it, or it changed its stance.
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
}

impl Entry {
    pub fn keys(&self) -> Option<Keys> {
        if let Action::Keys(keys) = self.report.action { Some(keys) } else { None }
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
    /// How many positions it reported.
    pub fn reports(&self) -> usize {
        self.entries.len()
    }
}

struct Dispatch {
    time: Micros,
    id: ObjectId,
    instance: u16,
    news: News,
}

/// A client's messages as they are read.
#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Entry>,
    teleports: Vec<Micros>,
    /// The character that it played first, and the one that it plays now.
    characters: Option<(ObjectId, ObjectId)>,
    own: Vec<Dispatch>,
    /// What came before its character was known, as in a capture that begins in the middle of a session.
    unclaimed: Vec<Dispatch>,
    door_places: BTreeMap<ObjectId, Position>,
    doors: Vec<DoorChange>,
}

impl Log {
    /// How many messages it keeps.
    pub fn len(&self) -> usize {
        self.entries.len() + self.teleports.len() + self.own.len() + self.unclaimed.len() + self.doors.len()
    }

    pub fn add(&mut self, time: Micros, message: Message) {
        match message {
            Message::Report(report) => {
                self.entries.push(Entry { time, report, arrival: Arrival::Walked, run_rate: None })
            }
            Message::Player(id) => self.characters.get_or_insert((id, id)).1 = id,
            Message::TeleportBegins => self.teleports.push(time),
            Message::Character { id, instance, news } => match self.characters {
                Some((_, own)) if own == id && !matches!(news, News::IsAt(..)) => {
                    self.own.push(Dispatch { time, id, instance, news });
                }
                None if id.is_player() && self.unclaimed.len() < MAX_UNCLAIMED => {
                    self.unclaimed.push(Dispatch { time, id, instance, news });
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

    /// Its play, unless it reported no position.
    pub fn finish(mut self, skips: &mut Skips) -> Option<Play> {
        let mut entries = in_order(self.entries, skips);
        if entries.is_empty() {
            return None;
        }
        let character = likeliest_character(&entries, &self.unclaimed).or(self.characters.map(|(first, _)| first));
        self.own.extend(self.unclaimed.into_iter().filter(|dispatch| Some(dispatch.id) == character));
        self.own.sort_by_key(|dispatch| dispatch.time);
        hear_server(&mut entries, &self.own);
        for time in self.teleports {
            let next = entries.partition_point(|entry| entry.time <= time);
            entries.get_mut(next).into_iter().for_each(|entry| entry.arrives(Arrival::Teleported));
        }
        compare_neighbours(&mut entries);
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
fn likeliest_character(entries: &[Entry], dispatches: &[Dispatch]) -> Option<ObjectId> {
    let mut votes = BTreeMap::new();
    for &Dispatch { time, id, instance, news } in dispatches {
        let is_repeated = |entry: &Entry| {
            let Report { at, stamps, .. } = entry.report;
            stamps.instance == instance
                && match news {
                    News::IsAt(cell, origin) => (cell, origin) == (at.cell, at.origin),
                    News::Echo(_) => entry.keys().is_some(),
                    News::Posed | News::Led => false,
                }
        };
        if answered(entries, time, is_repeated).is_some() {
            *votes.entry(id).or_insert(0) += 1;
        }
    }
    votes.into_iter().max_by_key(|&(_, count)| count).map(|(id, _)| id)
}

/// Notes the run rates, and where the server steered. `dispatches` are in order of time.
fn hear_server(entries: &mut [Entry], dispatches: &[Dispatch]) {
    let mut led_until = 0;
    for &Dispatch { time, news, .. } in dispatches {
        let next = entries.partition_point(|entry| entry.time <= time);
        match news {
            News::Echo(Some(told)) => {
                let entry = entries.get_mut(answered(entries, time, |entry| entry.keys().is_some()).unwrap_or(next));
                if let Some(entry) = entry.filter(|entry| !told.backward || entry.keys().is_some_and(|keys| keys.run)) {
                    entry.run_rate = Some(told.rate);
                }
            }
            News::Posed => entries.get_mut(next).into_iter().for_each(|entry| entry.arrives(Arrival::Steered)),
            // The server leads the body until the player next touches a key.
            News::Led if next >= led_until => {
                for (entry, index) in entries[next..].iter_mut().zip(next..) {
                    entry.arrives(Arrival::Steered);
                    led_until = index + 1;
                    if entry.keys().is_some() {
                        break;
                    }
                }
            }
            _ => {}
        }
    }
}

/// Notes what the reports themselves show: a change of the stamps or the stance, and motion before any key.
fn compare_neighbours(entries: &mut [Entry]) {
    let mut stance = None;
    for index in 1..entries.len() {
        let (before, entry) = (entries[index - 1], &mut entries[index]);
        let (old, new) = (before.report.stamps, entry.report.stamps);
        let stance_before = stance;
        stance = before.keys().map(|keys| keys.stance).or(stance);
        if (old.instance, old.teleport) != (new.instance, new.teleport) {
            entry.arrives(Arrival::Teleported);
        } else if old != new || stance_before.is_some() && stance != stance_before {
            entry.arrives(Arrival::Steered);
        } else if stance.is_none() && before.report.at.origin != entry.report.at.origin {
            entry.arrives(Arrival::UnknownKeys);
        }
    }
}
