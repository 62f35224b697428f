//! A guest's side of a session. It knocks, then answers each of the host's rulings with its hash and its next offer.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use doorstep_lab::replay::RunError;
use doorstep_sim::Simulation;

use super::link::Link;
use super::lobby::Roster;
use super::notes::{Ending, Reply, Ruling};
use super::pilot::Pilot;
use super::wire::{Body, Datagram, Hello, PROTOCOL, Refusal};
use super::{MAX_LEAD, Outgoing, Peer, Turn};

/// How often it greets the host until the session begins.
const KNOCK_EVERY: Duration = Duration::from_millis(50);
/// Nobody answers a goodbye, so it is sent this many times. If all are lost, the host waits out its timeout.
const GOODBYES: usize = 10;

/// A peer that joins a host.
pub struct Guest {
    host: SocketAddr,
    token: u64,
    hello: Hello,
    timeout: Duration,
    heard_at: Duration,
    knock_at: Duration,
    attendance: Option<(u32, u32)>,
    /// How the host has settled the request to join: the roster, or why not.
    verdict: Option<Result<Roster, String>>,
    link: Link,
    /// The last tick that the pilot was shown, and its hash.
    observed: Option<(u32, u64)>,
    leaving: bool,
    ending: Option<Ending>,
    parted: bool,
}

impl Guest {
    /// A guest that offers frames for up to `lead` ticks that it has not yet seen ruled, from 2 to [`MAX_LEAD`].
    /// `token` is a random number that marks its datagrams and the host's answers.
    pub fn new(host: SocketAddr, token: u64, hello: Hello, lead: u32, timeout: Duration) -> Self {
        Self {
            host,
            token,
            hello,
            timeout,
            heard_at: Duration::ZERO,
            knock_at: Duration::ZERO,
            attendance: None,
            verdict: None,
            // One offer goes out before any ruling, and another in answer to the ruling that fetches the first.
            link: Link::new(lead.clamp(2, MAX_LEAD) - 2),
            observed: None,
            leaving: false,
            ending: None,
            parted: false,
        }
    }

    fn explain(&self, refusal: &Refusal) -> String {
        match refusal {
            Refusal::Code if self.hello.code.is_empty() => "it needs a join code; pass it with --code".into(),
            Refusal::Code => "the join code is wrong".into(),
            Refusal::Rules(theirs) => {
                format!("the rules version differs: the host has {theirs}, and this build has {}", self.hello.rules)
            }
            Refusal::World(theirs) => {
                format!("the world differs: the host has {theirs}, and this peer has {}", self.hello.world)
            }
            Refusal::Begun => "its session is full and has begun".into(),
            Refusal::Number => "that player number is taken, or beyond the size of its session".into(),
            Refusal::NoRoom => "there is no room at this spawn; another player may be standing there".into(),
        }
    }

    fn end(&mut self, ending: Ending) -> Turn {
        Turn::Ended(*self.ending.insert(ending))
    }
}

impl Peer for Guest {
    fn receive(&mut self, now: Duration, from: SocketAddr, bytes: &[u8]) -> bool {
        // The token alone marks the host's datagrams, since a host with several addresses may answer from another.
        let datagram = Datagram::decode(bytes).filter(|datagram| datagram.token == self.token);
        let Some(Datagram { body, .. }) = datagram.filter(|_| from.port() == self.host.port()) else { return false };
        match (body, &self.verdict) {
            (Body::Rounds(rounds), Some(Ok(roster))) => {
                if !self.link.receive(&rounds, |note| Ruling::decode(note, roster.opening.players.len()).is_some()) {
                    return false;
                }
            }
            // These are late or early, and the host repeats what still matters.
            (Body::Rounds(_), _) | (Body::Waiting { .. } | Body::Welcome(_), Some(_)) => {}
            (Body::Waiting { present, players }, None) => self.attendance = Some((present.into(), players.into())),
            (Body::Welcome(roster), None)
                if self.hello.opening.players == [roster.opening.players[roster.number as usize]] =>
            {
                self.verdict = Some(Ok(roster))
            }
            (Body::Refusal(refusal), None) => self.verdict = Some(Err(self.explain(&refusal))),
            (Body::Foreign { protocol, .. }, None) => {
                let cause =
                    format!("the protocol version differs: the host has {protocol}, and this build has {PROTOCOL}");
                self.verdict = Some(Err(cause));
            }
            _ => return false,
        }
        self.heard_at = now;
        true
    }

    fn transmit(&mut self, now: Duration, outgoing: &mut Vec<Outgoing>) -> Duration {
        let mut send = |body| outgoing.push(Outgoing::new(self.host, self.token, body));
        if self.parted {
            for _ in 0..GOODBYES {
                // Its last hashes go along, so that one who leaves early is checked too.
                if self.leaving {
                    send(Body::Rounds(self.link.transmit(now)));
                }
                send(Body::Goodbye);
            }
            return Duration::MAX;
        }
        if self.verdict.is_none() {
            if self.knock_at <= now {
                send(Body::Hello(Box::new(self.hello.clone())));
                self.knock_at = now + KNOCK_EVERY;
            }
            return self.knock_at;
        }
        if self.link.due() <= now {
            send(Body::Rounds(self.link.transmit(now)));
        }
        self.link.due()
    }

    fn attendance(&self) -> Option<(u32, u32)> {
        self.attendance
    }

    fn roster(&self, now: Duration) -> Result<Option<Roster>> {
        match &self.verdict {
            Some(Ok(roster)) => Ok(Some(roster.clone())),
            Some(Err(cause)) => bail!("{} refused this player: {cause}", self.host),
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
        let hash = match self.observed {
            Some((observed, hash)) if observed == tick => hash,
            _ => pilot.observe(simulation).map(|()| simulation.state().hash().whole())?,
        };
        self.observed = Some((tick, hash));
        Ok(loop {
            if self.link.may_say() {
                self.link.say(&Reply { tick, hash, offer: pilot.offer() }.encode());
            }
            if self.leaving {
                break self.end(Ending::Left);
            }
            match self.link.hear().map(|note| Ruling::decode(&note, players)) {
                Some(Some(Ruling::Tick(frames))) => break Turn::Tick(frames),
                Some(Some(Ruling::End(ending))) => break self.end(ending),
                Some(_) => {}
                None if now < self.heard_at + self.timeout => break Turn::Waiting,
                None => break self.end(Ending::HostLost),
            }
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
