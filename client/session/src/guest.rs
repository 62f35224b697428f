//! A guest's side of a session. It knocks, then answers each of the host's rulings with its hash and its next offer.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use doorstep_physics::stream::printable;
use doorstep_sim::Simulation;
use doorstep_sim::replay::RunError;

use crate::ending::Ending;
use crate::link::{GOODBYES, Link};
use crate::lobby::LOBBY_SILENCE;
use crate::messages::{Reply, Ruling};
use crate::peer::{Outgoing, Peer, Turn};
use crate::pilot::Pilot;
use crate::wire::{Attendance, Body, Datagram, Hello, PROTOCOL, Refusal, Roster};

/// How often it greets the host until the session begins.
const KNOCK_EVERY: Duration = Duration::from_millis(50);

/// A peer that joins a host.
pub struct Guest {
    host: SocketAddr,
    token: u64,
    hello: Hello,
    timeout: Duration,
    heard_at: Duration,
    knock_at: Duration,
    attendance: Option<Attendance>,
    /// Since when the place that it wants has been taken.
    place_taken_at: Option<Duration>,
    /// How the host has settled the request to join: the roster, or why not.
    verdict: Option<Result<Roster, String>>,
    link: Link,
    /// The last tick that the pilot was shown.
    observed: Option<u32>,
    leaving: bool,
    ending: Option<Ending>,
    parted: bool,
}

impl Guest {
    /// A guest that has yet to knock. `token` is a random number that marks its datagrams and the host's answers.
    pub fn new(host: SocketAddr, token: u64, hello: Hello, timeout: Duration) -> Self {
        Self {
            host,
            token,
            hello,
            timeout,
            heard_at: Duration::ZERO,
            knock_at: Duration::ZERO,
            attendance: None,
            place_taken_at: None,
            verdict: None,
            link: Link::new(Duration::ZERO),
            observed: None,
            leaving: false,
            ending: None,
            parted: false,
        }
    }

    fn explain(&self, refusal: &Refusal) -> String {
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
    fn may_outlast(&mut self, now: Duration, refusal: &Refusal) -> bool {
        matches!(refusal, Refusal::Number | Refusal::NoRoom)
            && now < *self.place_taken_at.get_or_insert(now) + 2 * LOBBY_SILENCE
    }

    /// Whether the roster has this guest's own player at its number.
    fn is_on(&self, roster: &Roster) -> bool {
        let (own, mut listed) = (&self.hello.entry, roster.opening.players[roster.number as usize]);
        if own.steps_aside {
            listed.start = own.opening.players[0].start;
        }
        own.opening.players == [listed]
    }

    fn end(&mut self, ending: Ending) -> Turn {
        Turn::Ended(*self.ending.insert(ending))
    }
}

impl Peer for Guest {
    fn receive(&mut self, now: Duration, from: SocketAddr, bytes: &[u8]) -> bool {
        let Some(Datagram { token, body }) = Datagram::decode(bytes) else { return false };
        // The address is not compared, since a host with several may answer from another.
        if token != self.token || from.port() != self.host.port() {
            return false;
        }
        match (body, &self.verdict) {
            (Body::Packet(packet), Some(Ok(_))) => {
                if !self.link.receive(now, &packet) {
                    return false;
                }
            }
            // These are late or early, and the host repeats what still matters.
            (Body::Packet(_), _) | (Body::Waiting(_) | Body::Welcome(_), Some(_)) => {}
            (Body::Waiting(attendance), None) => (self.attendance, self.place_taken_at) = (Some(attendance), None),
            (Body::Welcome(roster), None) if self.is_on(&roster) => {
                (self.verdict, self.link) = (Some(Ok(roster)), Link::new(now));
            }
            (Body::Refusal(refusal), None) => {
                if !self.may_outlast(now, &refusal) {
                    self.verdict = Some(Err(self.explain(&refusal)));
                }
            }
            (Body::Foreign { protocol, .. }, None) => {
                let cause =
                    format!("the protocol version differs: the host has {protocol}, and this build has {PROTOCOL}");
                self.verdict = Some(Err(self.refused_because(&cause)));
            }
            _ => return false,
        }
        self.heard_at = now;
        true
    }

    fn transmit(&mut self, now: Duration, outgoing: &mut Vec<Outgoing>) -> Duration {
        let mut send = |body| outgoing.push(Outgoing::new(self.host, self.token, body));
        if self.parted {
            // Its last hashes go along, so that one who leaves early is checked too.
            if self.leaving {
                self.link.last_packets(now).into_iter().map(Body::Packet).for_each(&mut send);
            }
            (0..GOODBYES).for_each(|_| send(Body::Goodbye));
            return Duration::MAX;
        }
        if self.verdict.is_none() {
            if self.knock_at <= now {
                send(Body::Hello(Box::new(self.hello.clone())));
                self.knock_at = now + KNOCK_EVERY;
            }
            return self.knock_at;
        }
        self.link.transmit(now).into_iter().map(Body::Packet).for_each(send);
        self.link.due()
    }

    fn attendance(&self) -> Option<Attendance> {
        self.attendance.clone()
    }

    fn roster(&self, now: Duration) -> Result<Option<Roster>> {
        match &self.verdict {
            Some(Ok(roster)) => Ok(Some(roster.clone())),
            Some(Err(cause)) => bail!("{cause}"),
            None if now < self.heard_at + self.timeout => Ok(None),
            None if self.attendance.is_some() => bail!("{} stopped answering before the session began", self.host),
            None => bail!(
                "{} did not answer within {} s; a host listens on loopback only, unless --listen says otherwise",
                self.host,
                self.timeout.as_secs_f64()
            ),
        }
    }

    fn advance(&mut self, now: Duration, simulation: &mut Simulation, pilot: &mut dyn Pilot) -> Result<Turn, RunError> {
        if let Some(ending) = self.ending {
            return Ok(Turn::Ended(ending));
        }
        let (tick, players) = (simulation.state().tick, simulation.state().players.len());
        if self.observed != Some(tick) {
            self.observed = Some(tick);
            pilot.observe(simulation)?;
            self.link.send(&Reply::Hash(simulation.state().hash().whole()));
            while let Some(offer) = pilot.offer() {
                self.link.send(&Reply::Offer(offer));
            }
        }
        if self.leaving {
            return Ok(self.end(Ending::Left));
        }
        Ok(match self.link.next_message() {
            Some(Ruling::Tick(frames)) if frames.len() == players => {
                Turn::Tick(frames.into_iter().map(|frame| frame.0).collect())
            }
            Some(Ruling::End(ending)) => self.end(ending),
            None if now < self.heard_at + self.timeout => Turn::Waiting,
            _ => self.end(Ending::HostLost),
        })
    }

    fn leave(&mut self, _now: Duration) {
        self.leaving = true;
    }

    fn part(&mut self, _now: Duration) -> bool {
        self.parted = true;
        true
    }
}
