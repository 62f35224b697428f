//! Who may join, who plays as which number, and where each begins.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use doorstep_sim::replay::{Driver, Opening};
use doorstep_sim::{Simulation, Start, WorldSource};

use crate::identity::WorldIdentity;
use crate::wire::{Attendance, Body, Datagram, Entry, Hello, Refusal, Roster};

/// A guest who has not knocked for this long loses its place. If it knocks again, it gets the next free one.
pub(crate) const LOBBY_SILENCE: Duration = Duration::from_secs(1);

/// What the host decides.
#[derive(Clone)]
pub struct Terms {
    /// How many play, the host among them.
    pub players: u32,
    /// The join code, or nothing to let anyone in.
    pub code: String,
    /// How long it waits for a guest.
    pub timeout: Duration,
    /// The world, under the session's rules.
    pub source: Arc<dyn WorldSource>,
    /// What guests' worlds are compared with.
    pub world: WorldIdentity,
    /// The host's own player. Its opening also says whether players are solid.
    pub entry: Entry,
}

/// A guest that has been let in.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub address: SocketAddr,
    pub token: u64,
    entry: Entry,
    wish: Option<u8>,
    heard_at: Duration,
}

impl Admitted {
    pub fn plays_script(&self) -> bool {
        !self.entry.steps_aside
    }
}

/// A datagram is none of this peer's business.
pub(crate) struct Dropped;

pub(crate) struct Lobby {
    terms: Terms,
    /// In order of arrival.
    guests: Vec<Admitted>,
    last_arrival: Duration,
}

impl Lobby {
    pub fn new(terms: Terms) -> Self {
        Self { terms, guests: Vec::new(), last_arrival: Duration::ZERO }
    }

    pub fn attendance(&self) -> Attendance {
        let entries = [&self.terms.entry].into_iter().chain(self.guests.iter().map(|guest| &guest.entry));
        Attendance { names: entries.map(|entry| entry.name.clone()).collect(), players: self.terms.players as u8 }
    }

    fn is_full(&self) -> bool {
        self.guests.len() as u32 + 1 == self.terms.players
    }

    /// Why this guest could never join. The code comes first, so that one who lacks it learns nothing else.
    pub fn objection(&self, hello: &Hello) -> Option<Refusal> {
        let rules = self.terms.source.rules().to_string();
        if !self.terms.code.is_empty() && hello.code != self.terms.code {
            Some(Refusal::Code)
        } else if hello.rules != rules {
            Some(Refusal::Rules(rules))
        } else if hello.world.digest != self.terms.world.digest {
            Some(Refusal::World(self.terms.world.clone()))
        } else {
            None
        }
    }

    /// The answer to a datagram, if it needs one.
    pub fn answer(&mut self, now: Duration, from: SocketAddr, datagram: Datagram) -> Result<Option<Body>, Dropped> {
        let Datagram { token, body } = datagram;
        match (body, self.guests.iter().position(|guest| guest.token == token)) {
            // A copy of a guest's datagram must not take a second place.
            (_, Some(known)) if self.guests[known].address != from => return Err(Dropped),
            (Body::Hello(_), Some(known)) => self.guests[known].heard_at = now,
            (Body::Hello(hello), None) => {
                let objection = self.objection(&hello);
                let guest = Admitted { address: from, token, entry: hello.entry, wish: hello.number, heard_at: now };
                if let Some(refusal) = objection.or_else(|| self.admit(guest).err()) {
                    return Ok(Some(Body::Refusal(refusal)));
                }
            }
            (Body::Goodbye, Some(known)) => {
                self.guests.remove(known);
                return Ok(None);
            }
            _ => return Err(Dropped),
        }
        Ok(Some(Body::Waiting(self.attendance())))
    }

    /// Everyone is placed again for each newcomer, so a full lobby is sure to have a tick 0.
    fn admit(&mut self, guest: Admitted) -> Result<(), Refusal> {
        // A full lobby that is still open has a guest who may be dead, so the newcomer waits for that place.
        if self.is_full() {
            return Ok(());
        }
        let is_free = |wish| self.guests.iter().all(|other| other.wish != Some(wish));
        if guest.wish.is_some_and(|wish| !(1..self.terms.players).contains(&u32::from(wish)) || !is_free(wish)) {
            return Err(Refusal::Number);
        }
        let arrival = guest.heard_at;
        self.guests.push(guest);
        if Driver::new(self.terms.source.clone(), &self.line_up().0.opening).is_err() {
            self.guests.pop();
            return Err(Refusal::NoRoom);
        }
        self.last_arrival = arrival;
        Ok(())
    }

    /// Those who asked for a number get it, and the rest fill the gaps in order of arrival.
    fn line_up(&self) -> (Roster, Vec<Admitted>) {
        let mut indifferent = self.guests.iter().filter(|guest| guest.wish.is_none());
        let wishing = |number| self.guests.iter().find(|guest| guest.wish.map(u32::from) == Some(number));
        let numbered = (1..self.terms.players).filter_map(|number| wishing(number).or_else(|| indifferent.next()));
        let guests: Vec<_> = numbered.cloned().collect();
        let entries: Vec<_> = [&self.terms.entry].into_iter().chain(guests.iter().map(|guest| &guest.entry)).collect();
        let mut opening = merge_openings(&entries);
        spread_spawns(&mut opening, &entries, self.terms.source.clone());
        let names = entries.iter().map(|entry| entry.name.clone()).collect();
        (Roster { number: 0, names, opening }, guests)
    }

    /// Empties it, and gives those who were waiting.
    pub fn dismiss(&mut self) -> Vec<Admitted> {
        std::mem::take(&mut self.guests)
    }

    pub fn forget_silent(&mut self, now: Duration) {
        self.guests.retain(|guest| now < guest.heard_at + LOBBY_SILENCE);
    }

    /// The roster and the guests in order of number, once. By then the last has come, and every other has knocked
    /// since, so that no session begins with a guest who died while it waited.
    pub fn close_if_ready(&mut self) -> Option<(Roster, Vec<Admitted>)> {
        if !self.is_full() || self.guests.iter().any(|guest| guest.heard_at < self.last_arrival) {
            return None;
        }
        let line_up = self.line_up();
        self.guests.clear();
        Some(line_up)
    }
}

/// One opening with the player of each entry. The first entry is the host's.
fn merge_openings(entries: &[&Entry]) -> Opening {
    let mut opening = entries[0].opening.clone();
    for (Entry { opening: own, .. }, number) in entries[1..].iter().zip(1..) {
        opening.players.extend(&own.players);
        opening.entities.toggled.extend(&own.entities.toggled);
        opening.entities.taken.extend(own.entities.taken.iter().map(|&(item, _)| (item, number)));
    }
    // A door starts out used if anyone says so, and an item goes to the lowest number that claims it.
    opening.entities.toggled.sort_unstable();
    opening.entities.toggled.dedup();
    opening.entities.taken.sort_unstable();
    opening.entities.taken.dedup_by_key(|&mut (item, _)| item);
    opening
}

/// Moves the spawn of each who steps aside to where it would be placed if players were solid. With no room there, it
/// keeps its spawn.
fn spread_spawns(opening: &mut Opening, entries: &[&Entry], source: Arc<dyn WorldSource>) {
    let mut trial = Simulation::new(source);
    trial.state_mut().entities = opening.entities.clone();
    let mut players: Vec<_> = opening.players.iter_mut().zip(entries).collect();
    players.sort_by_key(|(_, entry)| entry.steps_aside);
    for (entrant, entry) in players {
        trial.state_mut().solid_players = entry.steps_aside;
        if let Ok(number) = trial.add_player(entrant.spec, entrant.start)
            && entry.steps_aside
        {
            entrant.start = Start::Spawn(trial.state().players[number as usize].body.position);
        }
    }
}
