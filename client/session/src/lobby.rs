//! Who may join, who plays as which number, and where each begins.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use doorstep_sim::replay::{Driver, Opening};
use doorstep_sim::{Simulation, Start, WorldSource};

use crate::identity::WorldIdentity;
use crate::wire::{Body, Datagram, Entry, Hello, LobbyStatus, Refusal, Roster};

/// A guest who has not said hello for this long loses its place. After its next hello it gets the next free one.
pub(crate) const LOBBY_SILENCE: Duration = Duration::from_secs(1);

/// What the host decides.
#[derive(Clone)]
pub struct HostSettings {
    /// How many play, the host among them.
    pub players: u32,
    /// The join code, or nothing to let anyone in.
    pub code: String,
    /// How long the host waits for a guest.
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
pub(crate) struct WaitingGuest {
    pub address: SocketAddr,
    pub token: u64,
    entry: Entry,
    wanted_number: Option<u8>,
    heard_at: Duration,
}

impl WaitingGuest {
    pub fn plays_script(&self) -> bool {
        !self.entry.steps_aside
    }
}

/// A datagram that this peer has no use for, such as one from a stranger.
pub(crate) struct Dropped;

pub(crate) struct Lobby {
    settings: HostSettings,
    /// In order of arrival.
    guests: Vec<WaitingGuest>,
    last_arrival: Duration,
}

impl Lobby {
    pub fn new(settings: HostSettings) -> Self {
        Self { settings, guests: Vec::new(), last_arrival: Duration::ZERO }
    }

    pub fn lobby_status(&self) -> LobbyStatus {
        let entries = [&self.settings.entry].into_iter().chain(self.guests.iter().map(|guest| &guest.entry));
        LobbyStatus { names: entries.map(|entry| entry.name.clone()).collect(), players: self.settings.players as u8 }
    }

    fn is_full(&self) -> bool {
        self.guests.len() as u32 + 1 == self.settings.players
    }

    /// Why this guest could never join. The code comes first, so that one who lacks it learns nothing else.
    pub fn reason_to_refuse(&self, hello: &Hello) -> Option<Refusal> {
        let rules = self.settings.source.rules().to_string();
        if !self.settings.code.is_empty() && hello.code != self.settings.code {
            Some(Refusal::Code)
        } else if hello.rules != rules {
            Some(Refusal::Rules(rules))
        } else if hello.world.digest != self.settings.world.digest {
            Some(Refusal::World(self.settings.world.clone()))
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
                let reason_to_refuse = self.reason_to_refuse(&hello);
                let guest = WaitingGuest {
                    address: from,
                    token,
                    entry: hello.entry,
                    wanted_number: hello.number,
                    heard_at: now,
                };
                if let Some(refusal) = reason_to_refuse.or_else(|| self.admit(guest).err()) {
                    return Ok(Some(Body::Refusal(refusal)));
                }
            }
            (Body::Goodbye, Some(known)) => {
                self.guests.remove(known);
                return Ok(None);
            }
            _ => return Err(Dropped),
        }
        Ok(Some(Body::Waiting(self.lobby_status())))
    }

    /// Everyone is placed again for each newcomer, so a full lobby is sure to have a tick 0.
    fn admit(&mut self, guest: WaitingGuest) -> Result<(), Refusal> {
        // A full lobby that is still open has a guest who may be dead, so the newcomer waits for that place.
        if self.is_full() {
            return Ok(());
        }
        let is_free = |wanted_number| self.guests.iter().all(|other| other.wanted_number != Some(wanted_number));
        if guest.wanted_number.is_some_and(|wanted_number| {
            !(1..self.settings.players).contains(&u32::from(wanted_number)) || !is_free(wanted_number)
        }) {
            return Err(Refusal::Number);
        }
        let arrival = guest.heard_at;
        self.guests.push(guest);
        if Driver::new(self.settings.source.clone(), &self.assign_numbers().0.opening).is_err() {
            self.guests.pop();
            return Err(Refusal::NoRoom);
        }
        self.last_arrival = arrival;
        Ok(())
    }

    /// The roster, and the guests in order of number. A guest who asked for a number gets it,
    /// and the rest fill the gaps in order of arrival.
    fn assign_numbers(&self) -> (Roster, Vec<WaitingGuest>) {
        let mut without_number = self.guests.iter().filter(|guest| guest.wanted_number.is_none());
        let asking_for = |number| self.guests.iter().find(|guest| guest.wanted_number.map(u32::from) == Some(number));
        let numbered =
            (1..self.settings.players).filter_map(|number| asking_for(number).or_else(|| without_number.next()));
        let guests: Vec<_> = numbered.cloned().collect();
        let entries: Vec<_> =
            [&self.settings.entry].into_iter().chain(guests.iter().map(|guest| &guest.entry)).collect();
        let mut opening = merge_openings(&entries);
        spread_spawns(&mut opening, &entries, self.settings.source.clone());
        let names = entries.iter().map(|entry| entry.name.clone()).collect();
        (Roster { number: 0, names, opening }, guests)
    }

    /// Empties the lobby, and gives the guests who were waiting.
    pub fn dismiss(&mut self) -> Vec<WaitingGuest> {
        std::mem::take(&mut self.guests)
    }

    pub fn forget_silent(&mut self, now: Duration) {
        self.guests.retain(|guest| now < guest.heard_at + LOBBY_SILENCE);
    }

    /// The roster and the guests in order of number, once. By then the last has come, and every other has said hello
    /// since, so that no session begins with a guest who died while it waited.
    pub fn close_if_ready(&mut self) -> Option<(Roster, Vec<WaitingGuest>)> {
        if !self.is_full() || self.guests.iter().any(|guest| guest.heard_at < self.last_arrival) {
            return None;
        }
        let assigned = self.assign_numbers();
        self.guests.clear();
        Some(assigned)
    }
}

/// One opening with the player of each entry. The first entry is the host's.
fn merge_openings(entries: &[&Entry]) -> Opening {
    let mut opening = entries[0].opening.clone();
    for (Entry { opening: own, .. }, number) in entries[1..].iter().zip(1..) {
        opening.players.extend(&own.players);
        opening.objects.toggled.extend(&own.objects.toggled);
        opening.objects.taken.extend(own.objects.taken.iter().map(|&(item, _)| (item, number)));
    }
    // A door starts out used if anyone says so, and an item goes to the lowest number that claims it.
    opening.objects.toggled.sort_unstable();
    opening.objects.toggled.dedup();
    opening.objects.taken.sort_unstable();
    opening.objects.taken.dedup_by_key(|&mut (item, _)| item);
    opening
}

/// Moves the spawn of each who steps aside to where it would be placed if players were solid. With no room there, it
/// keeps its spawn.
fn spread_spawns(opening: &mut Opening, entries: &[&Entry], source: Arc<dyn WorldSource>) {
    let mut trial = Simulation::new(source);
    trial.state_mut().objects = opening.objects.clone();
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
