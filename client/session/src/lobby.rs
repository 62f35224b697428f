//! Who may join, and who plays as which number.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use doorstep_lab::replay::{Driver, Opening};
use doorstep_sim::{RULES_VERSION, WorldSource};

use super::identity::WorldIdentity;
use super::wire::{Body, Datagram, Hello, Refusal};

/// Tick 0 of a session, as one peer is told it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roster {
    /// Which of the players this peer is.
    pub number: u32,
    /// How they all begin.
    pub opening: Opening,
}

/// What the host decides.
#[derive(Clone)]
pub struct Terms {
    /// How many play, the host among them.
    pub players: u32,
    /// The join code, or nothing to let anyone in.
    pub code: String,
    /// How long it waits for a guest.
    pub timeout: Duration,
    /// The world.
    pub source: Arc<dyn WorldSource>,
    /// What guests' worlds are compared with.
    pub world: WorldIdentity,
    /// The host's own player, and whether players are solid.
    pub opening: Opening,
}

/// A guest that has been let in.
#[derive(Clone)]
pub(super) struct Admitted {
    pub address: SocketAddr,
    pub token: u64,
    opening: Opening,
    wish: Option<u8>,
    heard_at: Duration,
}

pub(super) struct Lobby {
    terms: Terms,
    /// In order of arrival.
    guests: Vec<Admitted>,
}

impl Lobby {
    pub fn new(terms: Terms) -> Self {
        Self { terms, guests: Vec::new() }
    }

    /// How many are here, and how many are needed.
    pub fn attendance(&self) -> (u32, u32) {
        (self.guests.len() as u32 + 1, self.terms.players)
    }

    /// Why this guest could never join. The code comes first, so that one who lacks it learns nothing else.
    pub fn objection(&self, hello: &Hello) -> Option<Refusal> {
        if !self.terms.code.is_empty() && hello.code != self.terms.code {
            Some(Refusal::Code)
        } else if hello.rules != RULES_VERSION {
            Some(Refusal::Rules(RULES_VERSION))
        } else {
            (hello.world.digest != self.terms.world.digest).then(|| Refusal::World(self.terms.world.clone()))
        }
    }

    /// The answer to a datagram, or `Err` if it is dropped.
    pub fn answer(
        &mut self,
        now: Duration,
        from: SocketAddr,
        Datagram { token, body }: Datagram,
    ) -> Result<Option<Body>, ()> {
        match (body, self.guests.iter().position(|guest| guest.token == token)) {
            // A copy of a guest's datagram must not take a second place.
            (_, Some(known)) if self.guests[known].address != from => return Err(()),
            (Body::Hello(_), Some(known)) => self.guests[known].heard_at = now,
            (Body::Hello(hello), None) => {
                let objection = self.objection(&hello);
                let guest =
                    Admitted { address: from, token, opening: hello.opening, wish: hello.number, heard_at: now };
                if let Some(refusal) = objection.or_else(|| self.admit(guest).err()) {
                    return Ok(Some(Body::Refusal(refusal)));
                }
            }
            (Body::Goodbye, Some(known)) => {
                self.guests.remove(known);
                return Ok(None);
            }
            _ => return Err(()),
        }
        let (present, players) = self.attendance();
        Ok(Some(Body::Waiting { present: present as u8, players: players as u8 }))
    }

    /// Everyone is placed again for each newcomer, so a full lobby is sure to have a tick 0.
    fn admit(&mut self, guest: Admitted) -> Result<(), Refusal> {
        let is_free = |wish| self.guests.iter().all(|other| other.wish != Some(wish));
        if guest.wish.is_some_and(|wish| !(1..self.terms.players).contains(&u32::from(wish)) || !is_free(wish)) {
            return Err(Refusal::Number);
        }
        self.guests.push(guest);
        if Driver::new(self.terms.source.clone(), &self.line_up().0.opening).is_err() {
            self.guests.pop();
            return Err(Refusal::NoRoom);
        }
        Ok(())
    }

    /// Those who asked for a number get it, and the rest fill the gaps in order of arrival.
    fn line_up(&self) -> (Roster, Vec<Admitted>) {
        let mut easy = self.guests.iter().filter(|guest| guest.wish.is_none());
        let wishing = |number| self.guests.iter().find(|guest| guest.wish.map(u32::from) == Some(number));
        let guests: Vec<_> =
            (1..self.terms.players).filter_map(|number| wishing(number).or_else(|| easy.next())).cloned().collect();
        let mut opening = self.terms.opening.clone();
        for (Admitted { opening: own, .. }, number) in guests.iter().zip(1..) {
            opening.players.extend(&own.players);
            opening.entities.toggled.extend(&own.entities.toggled);
            opening.entities.taken.extend(own.entities.taken.iter().map(|&(item, _)| (item, number)));
        }
        // A door starts out used if anyone says so, and an item goes to the lowest number that claims it.
        opening.entities.toggled.sort_unstable();
        opening.entities.toggled.dedup();
        opening.entities.taken.sort_unstable();
        opening.entities.taken.dedup_by_key(|&mut (item, _)| item);
        (Roster { number: 0, opening }, guests)
    }

    pub fn forget_silent(&mut self, now: Duration) {
        self.guests.retain(|guest| now < guest.heard_at + self.terms.timeout);
    }

    /// The roster and the guests in order of number, once, when the last has come.
    pub fn close_if_full(&mut self) -> Option<(Roster, Vec<Admitted>)> {
        let full = (self.attendance().0 == self.terms.players).then(|| self.line_up())?;
        self.guests.clear();
        Some(full)
    }
}
