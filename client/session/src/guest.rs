//! A guest's side of a session. It says hello until it is let in, then answers each confirmed tick with a hash and offers.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use doorstep_io::output::printable;
use doorstep_sim::Simulation;
use doorstep_sim::replay::RunError;

use crate::ending::Ending;
use crate::link::{GOODBYES, Link};
use crate::lobby::LOBBY_SILENCE;
use crate::messages::{GuestMessage, HostMessage};
use crate::peer::{NextStep, Outgoing, Peer};
use crate::pilot::Pilot;
use crate::wire::{Body, Datagram, Hello, LobbyStatus, PROTOCOL, Refusal, Roster};

/// How often a guest repeats its hello until the session begins.
const HELLO_INTERVAL: Duration = Duration::from_millis(50);

/// A peer that joins a host.
pub struct Guest {
    host: SocketAddr,
    token: u64,
    hello: Hello,
    timeout: Duration,
    heard_at: Duration,
    next_hello_at: Duration,
    lobby_status: Option<LobbyStatus>,
    /// Since when the host has said that the wanted number or spawn is taken.
    place_taken_at: Option<Duration>,
    /// How the host has settled the request to join: the roster, or why not.
    admission: Option<Result<Roster, String>>,
    link: Link,
    /// The last tick that the pilot was shown.
    observed: Option<u32>,
    leaving: bool,
    ending: Option<Ending>,
    is_disconnected: bool,
}

impl Guest {
    /// A guest that has yet to say hello. `token` is a random number that marks its datagrams and the host's answers.
    pub fn new(host: SocketAddr, token: u64, hello: Hello, timeout: Duration) -> Self {
        Self {
            host,
            token,
            hello,
            timeout,
            heard_at: Duration::ZERO,
            next_hello_at: Duration::ZERO,
            lobby_status: None,
            place_taken_at: None,
            admission: None,
            link: Link::new(Duration::ZERO),
            observed: None,
            leaving: false,
            ending: None,
            is_disconnected: false,
        }
    }

    fn refusal_text(&self, refusal: &Refusal) -> String {
        let cause = match refusal {
            Refusal::Code if self.hello.code.is_empty() => "it needs a join code; pass it with --code".into(),
            Refusal::Code => "the join code is wrong".into(),
            Refusal::Rules(theirs) => {
                let (theirs, ours) = (printable(theirs), &self.hello.rules);
                format!(
                    "the rules version differs: the host has {theirs}, and this peer has {ours}; --rules chooses them"
                )
            }
            Refusal::World(theirs) => {
                format!("the world differs: the host has {theirs}, and this peer has {}", self.hello.world)
            }
            Refusal::Begun => "its session is full and has begun".into(),
            Refusal::HostLeft => return format!("the host at {} left before the session began", self.host),
            Refusal::Number => "that player number is taken, or beyond the size of its session".into(),
            Refusal::NoRoom => "there is no room at this spawn; another player may be standing there".into(),
        };
        self.refused_because(&cause)
    }

    fn refused_because(&self, cause: &str) -> String {
        format!("{} refused this player: {cause}", self.host)
    }

    /// Whether a refusal may yet be taken back, since the guest who has the place may be dead and about to lose it.
    fn is_worth_retrying(&mut self, now: Duration, refusal: &Refusal) -> bool {
        matches!(refusal, Refusal::Number | Refusal::NoRoom)
            && now < *self.place_taken_at.get_or_insert(now) + 2 * LOBBY_SILENCE
    }

    /// Whether the roster has this guest's own player at its number.
    fn is_listed_in(&self, roster: &Roster) -> bool {
        let (own, mut listed) = (&self.hello.entry, roster.opening.players[roster.number as usize]);
        if own.steps_aside {
            listed.start = own.opening.players[0].start;
        }
        own.opening.players == [listed]
    }

    fn end(&mut self, ending: Ending) -> NextStep {
        NextStep::Ended(*self.ending.insert(ending))
    }
}

impl Peer for Guest {
    fn receive(&mut self, now: Duration, from: SocketAddr, bytes: &[u8]) -> bool {
        let Some(Datagram { token, body }) = Datagram::decode(bytes) else { return false };
        // The address is not compared, since a host with several may answer from another.
        if token != self.token || from.port() != self.host.port() {
            return false;
        }
        match (body, &self.admission) {
            (Body::Packet(packet), Some(Ok(_))) => {
                if !self.link.receive(now, &packet) {
                    return false;
                }
            }
            // Such a datagram is late or early, and the host repeats what still matters.
            (Body::Packet(_), _) | (Body::Waiting(_) | Body::Welcome(_), Some(_)) => {}
            (Body::Waiting(lobby_status), None) => {
                (self.lobby_status, self.place_taken_at) = (Some(lobby_status), None)
            }
            (Body::Welcome(roster), None) if self.is_listed_in(&roster) => {
                (self.admission, self.link) = (Some(Ok(roster)), Link::new(now));
            }
            (Body::Refusal(refusal), None) => {
                if !self.is_worth_retrying(now, &refusal) {
                    self.admission = Some(Err(self.refusal_text(&refusal)));
                }
            }
            (Body::Foreign { protocol, .. }, None) => {
                let cause =
                    format!("the protocol version differs: the host has {protocol}, and this build has {PROTOCOL}");
                self.admission = Some(Err(self.refused_because(&cause)));
            }
            _ => return false,
        }
        self.heard_at = now;
        true
    }

    fn transmit(&mut self, now: Duration, outgoing: &mut Vec<Outgoing>) -> Duration {
        let mut send = |body| outgoing.push(Outgoing::new(self.host, self.token, body));
        if self.is_disconnected {
            // Its last hashes go along, so that one who leaves early is checked too.
            if self.leaving {
                self.link.last_packets(now).into_iter().map(Body::Packet).for_each(&mut send);
            }
            (0..GOODBYES).for_each(|_| send(Body::Goodbye));
            return Duration::MAX;
        }
        if self.admission.is_none() {
            if self.next_hello_at <= now {
                send(Body::Hello(Box::new(self.hello.clone())));
                self.next_hello_at = now + HELLO_INTERVAL;
            }
            return self.next_hello_at;
        }
        self.link.transmit(now).into_iter().map(Body::Packet).for_each(send);
        self.link.due()
    }

    fn lobby_status(&self) -> Option<LobbyStatus> {
        self.lobby_status.clone()
    }

    fn roster(&self, now: Duration) -> Result<Option<Roster>> {
        match &self.admission {
            Some(Ok(roster)) => Ok(Some(roster.clone())),
            Some(Err(cause)) => bail!("{cause}"),
            None if now < self.heard_at + self.timeout => Ok(None),
            None if self.lobby_status.is_some() => bail!("{} stopped answering before the session began", self.host),
            None => bail!(
                "{} did not answer within {} s; a host listens on loopback only, unless --listen says otherwise",
                self.host,
                self.timeout.as_secs_f64()
            ),
        }
    }

    fn advance(
        &mut self,
        now: Duration,
        simulation: &mut Simulation,
        pilot: &mut dyn Pilot,
    ) -> Result<NextStep, RunError> {
        if let Some(ending) = self.ending {
            return Ok(NextStep::Ended(ending));
        }
        let (tick, players) = (simulation.state().tick, simulation.state().players.len());
        if self.observed != Some(tick) {
            self.observed = Some(tick);
            pilot.observe(simulation)?;
            self.link.send(&GuestMessage::Hash(simulation.state().hash().whole()));
            while let Some(offer) = pilot.offer() {
                self.link.send(&GuestMessage::Offer(offer));
            }
        }
        if self.leaving {
            return Ok(self.end(Ending::Left));
        }
        Ok(match self.link.next_message() {
            Some(HostMessage::Tick(frames)) if frames.len() == players => {
                NextStep::Tick(frames.into_iter().map(|frame| frame.0).collect())
            }
            Some(HostMessage::End(ending)) => self.end(ending),
            None if now < self.heard_at + self.timeout => NextStep::Waiting,
            _ => self.end(Ending::HostLost),
        })
    }

    fn leave(&mut self, _now: Duration) {
        self.leaving = true;
    }

    fn disconnect(&mut self, _now: Duration) -> bool {
        self.is_disconnected = true;
        true
    }
}
