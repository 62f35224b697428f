//! The host's side of a session. It gathers the offers, rules on each tick, and compares everyone's hashes with its own.

use std::net::SocketAddr;
use std::time::Duration;

use doorstep_sim::replay::RunError;
use doorstep_sim::{InputEvent, InputFrame, Simulation};

use crate::ending::Ending;
use crate::limits::MAX_LEAD;
use crate::link::{GOODBYES, HEARTBEAT, Link};
use crate::lobby::{Dropped, Lobby, Terms};
use crate::messages::{Frame, Offer, Reply, Ruling};
use crate::peer::{Outgoing, Peer, Turn};
use crate::pilot::Pilot;
use crate::wire::{Attendance, Body, Datagram, Refusal, Roster};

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
    cannot_record: bool,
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
    /// Its offer for this tick.
    offer: Option<Offer>,
    /// Its hashes of the ticks before this one have been compared.
    checked: u32,
    first_wrong: Option<u32>,
    heard_at: Duration,
    said_goodbye: bool,
    /// It takes no more part.
    out: bool,
    plays_script: bool,
    /// It plays a script, which is not known to have ended.
    is_mid_script: bool,
    /// It is out, and its ending has yet to be sent for the first time.
    is_owed_ending: bool,
}

impl Seat {
    /// Reads the guest's next message, if that is in. If it is a hash, it is compared.
    fn read(&mut self, hashes: &Hashes) -> Option<Reply> {
        let reply = self.link.next_message()?;
        match &reply {
            Reply::Hash(hash) if self.checked < hashes.end => {
                if *hash != hashes.ring[(self.checked % KEPT_HASHES) as usize] {
                    self.first_wrong.get_or_insert(self.checked);
                }
                self.checked += 1;
            }
            Reply::Offer(offer) if offer.frame.as_ref().is_none_or(Frame::fits) => {}
            // It has a hash of a tick that nobody has ruled on, or a frame that could not be passed on.
            _ => self.link.close(),
        }
        Some(reply)
    }

    /// Reads on until it has an offer for this state, and says whether it has. Those for another are thrown away.
    fn read_offer(&mut self, hashes: &Hashes, simulation: &Simulation) -> bool {
        while self.offer.is_none() || self.checked + KEPT_HASHES <= hashes.end {
            match self.read(hashes) {
                Some(Reply::Offer(offer)) if !self.link.is_closed() && offer.holds_for(simulation, self.number) => {
                    self.offer = Some(offer);
                }
                Some(_) => {}
                None => return false,
            }
        }
        true
    }

    /// Reads all that is in, and says whether every hash has now been compared.
    fn read_last_hashes(&mut self, hashes: &Hashes) -> bool {
        while self.read(hashes).is_some() {}
        self.checked == hashes.end
    }

    fn end(&mut self, ending: Ending) {
        (self.out, self.is_owed_ending) = (true, true);
        self.link.send(&Ruling::End(ending));
    }

    fn has_gone(&self) -> bool {
        self.said_goodbye || self.link.is_closed()
    }

    fn is_there(&self, now: Duration, timeout: Duration) -> bool {
        !self.has_gone() && now < self.heard_at + timeout
    }
}

fn player_bits<'a>(seats: impl Iterator<Item = &'a Seat>) -> u8 {
    seats.fold(0, |bits, seat| bits | 1 << seat.number)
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
            cannot_record: false,
        }
    }

    fn start_if_ready(&mut self, now: Duration) {
        let Some((roster, guests)) = self.lobby.close_if_ready() else { return };
        for (guest, number) in guests.into_iter().zip(1..) {
            let welcome = Body::Welcome(Roster { number, ..roster.clone() });
            self.replies.push(Outgoing::new(guest.address, guest.token, welcome));
            self.seats.push(Seat {
                number,
                address: guest.address,
                token: guest.token,
                link: Link::new(now),
                offer: None,
                checked: 0,
                first_wrong: None,
                heard_at: now,
                said_goodbye: false,
                out: false,
                plays_script: guest.plays_script(),
                is_mid_script: guest.plays_script(),
                is_owed_ending: false,
            });
        }
        self.roster = Some(roster);
    }

    /// The answer to a datagram once the session has begun, if it needs one.
    fn answer(&mut self, now: Duration, from: SocketAddr, datagram: Datagram) -> Result<Option<Body>, Dropped> {
        let Datagram { token, body } = datagram;
        let seat = self.seats.iter_mut().find(|seat| (seat.address, seat.token) == (from, token));
        let Some((seat, roster)) = seat.zip(self.roster.as_ref()) else {
            let Body::Hello(hello) = body else { return Err(Dropped) };
            return Ok(Some(Body::Refusal(self.lobby.objection(&hello).unwrap_or(Refusal::Begun))));
        };
        let answer = match body {
            Body::Hello(_) => Some(Body::Welcome(Roster { number: seat.number, ..roster.clone() })),
            Body::Packet(packet) if seat.link.receive(now, &packet) => None,
            Body::Goodbye => {
                seat.said_goodbye = true;
                None
            }
            _ => return Err(Dropped),
        };
        seat.heard_at = now;
        Ok(answer)
    }

    /// The guests that the host gives up on, or `None` while it is worth waiting for one that is not `ready`.
    fn gather(&mut self, now: Duration, ready: impl Fn(&mut Seat, &Hashes) -> bool) -> Option<Vec<u32>> {
        let (mut lost, mut waiting) = (Vec::new(), false);
        for seat in self.seats.iter_mut().filter(|seat| !seat.out) {
            if ready(seat, &self.hashes) {
                continue;
            }
            if seat.has_gone() || now >= self.waiting_since + self.timeout {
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
        let Some(lost) = self.gather(now, Seat::read_last_hashes) else { return Turn::Waiting };
        // A script's last expectations are judged on the last tick, so a guest that never got there has not finished.
        let is_unfinished = |seat: &&Seat| seat.is_mid_script || (seat.plays_script && lost.contains(&seat.number));
        let ending = match player_bits(self.seats.iter().filter(is_unfinished)) {
            players if players != 0 && ending == Ending::Finished => Ending::CutShort { players },
            _ => ending,
        };
        let ending = self.seats.iter().filter_map(|seat| seat.first_wrong).min().map_or(ending, |tick| {
            let wrong = self.seats.iter().filter(|seat| seat.first_wrong == Some(tick));
            Ending::Desync { tick, players: player_bits(wrong) }
        });
        for seat in self.seats.iter_mut().filter(|seat| !seat.out) {
            let unchecked = lost.contains(&seat.number) && !matches!(ending, Ending::Desync { .. });
            seat.end(if unchecked { Ending::Dropped } else { ending });
        }
        (self.ending, self.waiting_since) = (Some(ending), now);
        Turn::Ended(ending)
    }

    /// The frames of the next tick, with a departure for each of `lost`, or `None` if nobody has anything left to do.
    fn rule(&mut self, lost: &[u32]) -> Option<Vec<InputFrame>> {
        let mut frames = vec![self.own.take().and_then(|offer| offer.frame)];
        for seat in &mut self.seats {
            let offer = seat.offer.take();
            seat.is_mid_script &= offer.as_ref().is_none_or(|offer| offer.frame.is_some());
            let offered = offer.and_then(|offer| offer.frame);
            let departure = || Frame(InputFrame { events: vec![InputEvent::Leave], ..InputFrame::IDLE });
            frames.push(if lost.contains(&seat.number) { Some(departure()) } else { offered });
        }
        if frames.iter().all(Option::is_none) {
            return None;
        }
        let frames: Vec<_> = frames.into_iter().map(Option::unwrap_or_default).collect();
        let ruling = Ruling::Tick(frames.clone());
        for seat in self.seats.iter_mut().filter(|seat| !seat.out) {
            seat.link.send(&ruling);
            if lost.contains(&seat.number) {
                seat.end(Ending::Dropped);
            }
        }
        Some(frames.into_iter().map(|frame| frame.0).collect())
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
        self.start_if_ready(now);
        true
    }

    fn transmit(&mut self, now: Duration, outgoing: &mut Vec<Outgoing>) -> Duration {
        outgoing.append(&mut self.replies);
        self.lobby.forget_silent(now);
        let mut due = now + HEARTBEAT;
        for seat in &mut self.seats {
            let is_owed_ending = std::mem::take(&mut seat.is_owed_ending);
            let packets = if seat.is_there(now, self.timeout) {
                let packets = seat.link.transmit(now);
                due = due.min(seat.link.due());
                packets
            } else if is_owed_ending && !seat.has_gone() {
                // A guest that is only frozen finds these in its socket when it wakes, even if the host has gone by then.
                seat.link.last_packets(now)
            } else {
                continue;
            };
            outgoing.extend(
                packets.into_iter().map(|packet| Outgoing::new(seat.address, seat.token, Body::Packet(packet))),
            );
        }
        due
    }

    fn attendance(&self) -> Option<Attendance> {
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
            let lost = self.gather(now, |seat, hashes| seat.read_offer(hashes, simulation));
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

    fn note_recording_failure(&mut self) {
        self.cannot_record = true;
    }

    fn part(&mut self, now: Duration) -> bool {
        for guest in self.lobby.dismiss() {
            let farewell = Outgoing::new(guest.address, guest.token, Body::Refusal(Refusal::HostLeft));
            self.replies.extend(vec![farewell; GOODBYES as usize]);
        }
        if self.ending.is_none() {
            // A host that leaves of its own will plays on to an ending first.
            let ending = Ending::HostFailed { cannot_record: self.cannot_record };
            self.seats.iter_mut().filter(|seat| !seat.out).for_each(|seat| seat.end(ending));
            (self.ending, self.waiting_since) = (Some(ending), now);
        }
        now >= self.waiting_since + self.timeout || !self.seats.iter().any(|seat| seat.is_there(now, self.timeout))
    }
}
