//! The host's side of a session. It gathers the offers, rules on each tick, and compares everyone's hashes with its own.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use doorstep_lab::replay::RunError;
use doorstep_sim::{InputEvent, InputFrame, Simulation};

use super::link::{HEARTBEAT, Link};
use super::lobby::{Lobby, Roster, Terms};
use super::notes::{Ending, Offer, Reply, Ruling};
use super::pilot::Pilot;
use super::wire::{Body, Datagram, Refusal};
use super::{MAX_LEAD, Outgoing, Peer, Turn};

/// The host waits for a guest whose hashes are this many ticks behind. An honest guest's never are.
const KEPT_HASHES: u32 = 2 * MAX_LEAD;

/// The peer that others join. It is player 0.
pub struct Host {
    lobby: Lobby,
    timeout: Duration,
    roster: Option<Roster>,
    /// The guests in order of number, once the lobby is full.
    seats: Vec<Seat>,
    replies: Vec<Outgoing>,
    hashes: Hashes,
    /// Its own offer for this tick.
    own: Option<Offer>,
    waiting_since: Duration,
    /// There will be no more ticks, and this is how it ends if the last hashes agree.
    closing: Option<Ending>,
    ending: Option<Ending>,
}

/// The host's own hashes of the ticks before `end`, as far back as they are needed.
struct Hashes {
    ring: [u64; KEPT_HASHES as usize],
    end: u32,
}

struct Seat {
    number: u32,
    address: SocketAddr,
    token: u64,
    link: Link,
    rulings: VecDeque<Ruling>,
    offers: VecDeque<Offer>,
    /// Its hashes of the ticks before this one have been compared.
    checked: u32,
    first_wrong: Option<u32>,
    heard_at: Duration,
    said_goodbye: bool,
    /// It takes no more part.
    out: bool,
}

impl Seat {
    /// Trades notes until `satisfied`, or until the guest's next one has yet to arrive.
    fn pull(&mut self, hashes: &Hashes, satisfied: impl Fn(&mut Self) -> bool) -> bool {
        loop {
            if let Some(Reply { tick, hash, offer }) = self.link.hear().and_then(|note| Reply::decode(&note)) {
                if tick == self.checked && tick < hashes.end {
                    let agrees = hash == hashes.ring[(tick % KEPT_HASHES) as usize];
                    self.first_wrong = self.first_wrong.or((!agrees).then_some(tick));
                    self.checked += 1;
                }
                self.offers.extend(offer);
            }
            let satisfied = satisfied(self);
            if !self.link.may_say() || (satisfied && self.rulings.is_empty()) {
                return satisfied;
            }
            self.link.say(&self.rulings.pop_front().unwrap_or(Ruling::Wait).encode());
        }
    }

    /// Whether its next offer is for this state. Those that were made for another are thrown away.
    fn has_offer(&mut self, simulation: &Simulation) -> bool {
        while self.offers.front().is_some_and(|offer| !offer.holds_for(simulation, self.number)) {
            self.offers.pop_front();
        }
        !self.offers.is_empty() && self.checked + KEPT_HASHES > simulation.state().tick + 1
    }

    fn tell(&mut self, ruling: Ruling) {
        self.out |= matches!(ruling, Ruling::End(_));
        self.rulings.push_back(ruling);
        self.say_next();
    }

    fn say_next(&mut self) {
        while !self.rulings.is_empty() {
            // What a guest says once it is out no longer matters.
            if self.out {
                self.link.hear();
            }
            let Some(ruling) = self.rulings.pop_front_if(|_| self.link.may_say()) else { return };
            self.link.say(&ruling.encode());
        }
    }

    fn is_there(&self, now: Duration, timeout: Duration) -> bool {
        !self.said_goodbye && now < self.heard_at + timeout
    }
}

impl Host {
    /// A host with an empty lobby.
    pub fn new(terms: Terms) -> Self {
        Self {
            timeout: terms.timeout,
            lobby: Lobby::new(terms),
            roster: None,
            seats: Vec::new(),
            replies: Vec::new(),
            hashes: Hashes { ring: [0; _], end: 0 },
            own: None,
            waiting_since: Duration::ZERO,
            closing: None,
            ending: None,
        }
    }

    fn start_if_full(&mut self, now: Duration) {
        let Some((roster, guests)) = self.lobby.close_if_full() else { return };
        for (guest, number) in guests.into_iter().zip(1..) {
            let welcome = Body::Welcome(Roster { number, ..roster.clone() });
            self.replies.push(Outgoing::new(guest.address, guest.token, welcome));
            self.seats.push(Seat {
                number,
                address: guest.address,
                token: guest.token,
                link: Link::new(0),
                rulings: VecDeque::new(),
                offers: VecDeque::new(),
                checked: 0,
                first_wrong: None,
                heard_at: now,
                said_goodbye: false,
                out: false,
            });
        }
        self.roster = Some(roster);
    }

    /// The answer to a datagram once the session has begun, or `Err` if it is dropped.
    fn answer(
        &mut self,
        now: Duration,
        from: SocketAddr,
        Datagram { token, body }: Datagram,
    ) -> Result<Option<Body>, ()> {
        let seat = self.seats.iter_mut().find(|seat| (seat.address, seat.token) == (from, token));
        let Some((seat, roster)) = seat.zip(self.roster.as_ref()) else {
            let Body::Hello(hello) = body else { return Err(()) };
            return Ok(Some(Body::Refusal(self.lobby.objection(&hello).unwrap_or(Refusal::Begun))));
        };
        let answer = match body {
            Body::Hello(_) => Some(Body::Welcome(Roster { number: seat.number, ..roster.clone() })),
            Body::Rounds(rounds) if seat.link.receive(&rounds, |note| Reply::decode(note).is_some()) => None,
            Body::Goodbye => {
                seat.said_goodbye = true;
                None
            }
            _ => return Err(()),
        };
        seat.heard_at = now;
        seat.say_next();
        Ok(answer)
    }

    /// The guests that the host gives up on, or `None` while it is worth waiting for one that is not `ready`.
    fn gather(&mut self, now: Duration, ready: impl Fn(&mut Seat) -> bool) -> Option<Vec<u32>> {
        let (mut lost, mut waiting) = (Vec::new(), false);
        for seat in self.seats.iter_mut().filter(|seat| !seat.out) {
            if seat.pull(&self.hashes, &ready) {
                continue;
            }
            if seat.said_goodbye || now >= self.waiting_since + self.timeout {
                lost.push(seat.number);
            } else {
                waiting = true;
            }
        }
        (!waiting).then_some(lost)
    }

    fn close(&mut self, now: Duration, ending: Ending) {
        (self.closing, self.waiting_since) = (Some(ending), now);
    }

    /// Guests lag by different amounts, so the first wrong tick is known only when all their hashes are in.
    fn conclude(&mut self, now: Duration, ending: Ending) -> Turn {
        let end = self.hashes.end;
        let all_checked = |seat: &mut Seat| {
            seat.offers.clear();
            seat.checked == end
        };
        let Some(lost) = self.gather(now, all_checked) else { return Turn::Waiting };
        let ending = self.seats.iter().filter_map(|seat| seat.first_wrong).min().map_or(ending, |tick| {
            let wrong = self.seats.iter().filter(|seat| seat.first_wrong == Some(tick));
            Ending::Desync { tick, players: wrong.fold(0, |players, seat| players | 1 << seat.number) }
        });
        for seat in self.seats.iter_mut().filter(|seat| !seat.out) {
            let unchecked = lost.contains(&seat.number) && !matches!(ending, Ending::Desync { .. });
            seat.tell(Ruling::End(if unchecked { Ending::Dropped } else { ending }));
        }
        (self.ending, self.waiting_since) = (Some(ending), now);
        Turn::Ended(ending)
    }

    /// The frames of the next tick, with a departure for each of `lost`, or `None` if nobody has anything left to do.
    fn rule(&mut self, lost: &[u32]) -> Option<Vec<InputFrame>> {
        let mut frames = vec![self.own.take().and_then(|offer| offer.frame)];
        frames.extend(self.seats.iter_mut().map(|seat| match lost.contains(&seat.number) {
            true => Some(InputFrame { events: vec![InputEvent::Leave], ..InputFrame::IDLE }),
            false => seat.offers.pop_front().filter(|_| !seat.out)?.frame,
        }));
        frames.iter().any(Option::is_some).then_some(())?;
        let frames: Vec<_> = frames.into_iter().map(Option::unwrap_or_default).collect();
        for seat in self.seats.iter_mut().filter(|seat| !seat.out) {
            seat.tell(Ruling::Tick(frames.clone()));
            if lost.contains(&seat.number) {
                seat.tell(Ruling::End(Ending::Dropped));
            }
        }
        Some(frames)
    }
}

impl Peer for Host {
    fn receive(&mut self, now: Duration, from: SocketAddr, bytes: &[u8]) -> bool {
        let Some(datagram) = Datagram::decode(bytes) else { return false };
        let token = datagram.token;
        let answer = match datagram.body {
            // Any answer tells it which protocol is spoken here.
            Body::Foreign { hello: true, .. } => Ok(Some(Body::Goodbye)),
            _ if self.roster.is_some() => self.answer(now, from, datagram),
            _ => self.lobby.answer(now, from, datagram),
        };
        let Ok(answer) = answer else { return false };
        self.replies.extend(answer.map(|body| Outgoing::new(from, token, body)));
        self.start_if_full(now);
        true
    }

    fn transmit(&mut self, now: Duration, outgoing: &mut Vec<Outgoing>) -> Duration {
        outgoing.append(&mut self.replies);
        self.lobby.forget_silent(now);
        let mut due = now + HEARTBEAT;
        for seat in self.seats.iter_mut().filter(|seat| seat.is_there(now, self.timeout)) {
            if seat.link.due() <= now {
                outgoing.push(Outgoing::new(seat.address, seat.token, Body::Rounds(seat.link.transmit(now))));
            }
            due = due.min(seat.link.due());
        }
        due
    }

    fn attendance(&self) -> Option<(u32, u32)> {
        Some(self.lobby.attendance())
    }

    fn roster(&self, _now: Duration) -> anyhow::Result<Option<Roster>> {
        Ok(self.roster.clone())
    }

    fn advance(&mut self, now: Duration, simulation: &mut Simulation, pilot: &mut dyn Pilot) -> Result<Turn, RunError> {
        if let Some(ending) = self.ending {
            return Ok(Turn::Ended(ending));
        }
        let state = simulation.state();
        if state.tick == self.hashes.end {
            self.hashes.ring[(state.tick % KEPT_HASHES) as usize] = state.hash().whole();
            (self.hashes.end, self.waiting_since) = (state.tick + 1, now);
            pilot.observe(simulation)?;
            self.own = pilot.offer();
        }
        if self.closing.is_none() {
            let lost = self.gather(now, |seat| seat.has_offer(simulation));
            if self.seats.iter().all(|seat| seat.first_wrong.is_none()) {
                let Some(lost) = lost else { return Ok(Turn::Waiting) };
                if let Some(frames) = self.rule(&lost) {
                    return Ok(Turn::Tick(frames));
                }
            }
            self.close(now, Ending::Finished);
        }
        Ok(self.conclude(now, self.closing.unwrap_or(Ending::Finished)))
    }

    fn leave(&mut self, now: Duration) {
        if self.closing.is_none() {
            self.close(now, Ending::HostLeft);
        }
    }

    fn part(&mut self, now: Duration) -> bool {
        if self.ending.is_none() {
            self.seats.iter_mut().filter(|seat| !seat.out).for_each(|seat| seat.tell(Ruling::End(Ending::HostLeft)));
            (self.ending, self.waiting_since) = (Some(Ending::HostLeft), now);
        }
        now >= self.waiting_since + self.timeout || !self.seats.iter().any(|seat| seat.is_there(now, self.timeout))
    }
}
