//! The host's side of a session. It collects the offers, confirms each tick, and compares everyone's hashes with its own.

use std::net::SocketAddr;
use std::time::Duration;

use doorstep_sim::replay::RunError;
use doorstep_sim::{InputEvent, InputFrame, Simulation};

use crate::ending::Ending;
use crate::limits::MAX_LEAD;
use crate::link::{GOODBYES, HEARTBEAT, Link};
use crate::lobby::{Dropped, HostSettings, Lobby};
use crate::messages::{Frame, GuestMessage, HostMessage, Offer};
use crate::peer::{NextStep, Outgoing, Peer};
use crate::pilot::Pilot;
use crate::wire::{Body, Datagram, LobbyStatus, Refusal, Roster};

/// The host waits for a guest whose hashes are this many ticks behind. An honest guest's never are.
const KEPT_HASHES: u32 = 2 * MAX_LEAD;

/// The peer that others join. It is player 0.
pub struct Host {
    lobby: Lobby,
    timeout: Duration,
    roster: Option<Roster>,
    /// The guests in order of number, once the lobby is full.
    guests: Vec<RemoteGuest>,
    replies: Vec<Outgoing>,
    hashes: Hashes,
    /// The host's own offer for this tick.
    own_offer: Option<Offer>,
    waiting_since: Duration,
    /// Once there will be no more ticks: how the session ends if the last hashes agree.
    closing: Option<Ending>,
    ending: Option<Ending>,
    cannot_record: bool,
}

/// The host's own hashes of the ticks before `end`, as far back as they are needed.
struct Hashes {
    ring: [u64; KEPT_HASHES as usize],
    end: u32,
}

/// What the host knows of one guest in a session that has begun.
struct RemoteGuest {
    number: u32,
    address: SocketAddr,
    token: u64,
    link: Link,
    /// The guest's offer for this tick.
    offer: Option<Offer>,
    /// The guest's hashes of the ticks before this one have been compared.
    checked: u32,
    /// The first tick whose hash was not the host's.
    first_wrong: Option<u32>,
    heard_at: Duration,
    said_goodbye: bool,
    /// The guest has been given its ending, and takes no more part.
    is_out: bool,
    plays_script: bool,
    /// The guest plays a script, which is not known to have ended.
    is_mid_script: bool,
    /// The guest's ending has yet to be sent for the first time.
    is_owed_ending: bool,
}

impl RemoteGuest {
    /// Reads the guest's next message, if one has arrived. A hash is compared with the host's.
    fn read(&mut self, hashes: &Hashes) -> Option<GuestMessage> {
        let message = self.link.next_message()?;
        match &message {
            GuestMessage::Hash(hash) if self.checked < hashes.end => {
                if *hash != hashes.ring[(self.checked % KEPT_HASHES) as usize] {
                    self.first_wrong.get_or_insert(self.checked);
                }
                self.checked += 1;
            }
            GuestMessage::Offer(offer) if offer.frame.as_ref().is_none_or(Frame::fits) => {}
            // The guest has sent the hash of a tick that is not confirmed, or a frame that could not be passed on.
            _ => self.link.close(),
        }
        Some(message)
    }

    /// Reads until the guest has an offer for this state, and says whether it has. Offers for other states are dropped.
    fn read_offer(&mut self, hashes: &Hashes, simulation: &Simulation) -> bool {
        while self.offer.is_none() || self.checked + KEPT_HASHES <= hashes.end {
            match self.read(hashes) {
                Some(GuestMessage::Offer(offer))
                    if !self.link.is_closed() && offer.holds_for(simulation, self.number) =>
                {
                    self.offer = Some(offer);
                }
                Some(_) => {}
                None => return false,
            }
        }
        true
    }

    /// Reads every message that has arrived, and says whether every hash has now been compared.
    fn read_last_hashes(&mut self, hashes: &Hashes) -> bool {
        while self.read(hashes).is_some() {}
        self.checked == hashes.end
    }

    fn end(&mut self, ending: Ending) {
        (self.is_out, self.is_owed_ending) = (true, true);
        self.link.send(&HostMessage::End(ending));
    }

    fn has_gone(&self) -> bool {
        self.said_goodbye || self.link.is_closed()
    }

    fn is_connected(&self, now: Duration, timeout: Duration) -> bool {
        !self.has_gone() && now < self.heard_at + timeout
    }
}

fn player_bits<'a>(guests: impl Iterator<Item = &'a RemoteGuest>) -> u8 {
    guests.fold(0, |bits, guest| bits | 1 << guest.number)
}

impl Host {
    /// A host with an empty lobby.
    pub fn new(settings: HostSettings) -> Self {
        Self {
            timeout: settings.timeout,
            lobby: Lobby::new(settings),
            roster: None,
            guests: Vec::new(),
            replies: Vec::new(),
            hashes: Hashes { ring: [0; _], end: 0 },
            own_offer: None,
            waiting_since: Duration::ZERO,
            closing: None,
            ending: None,
            cannot_record: false,
        }
    }

    fn start_if_ready(&mut self, now: Duration) {
        let Some((roster, admitted)) = self.lobby.close_if_ready() else { return };
        for (guest, number) in admitted.into_iter().zip(1..) {
            let welcome = Body::Welcome(Roster { number, ..roster.clone() });
            self.replies.push(Outgoing::new(guest.address, guest.token, welcome));
            self.guests.push(RemoteGuest {
                number,
                address: guest.address,
                token: guest.token,
                link: Link::new(now),
                offer: None,
                checked: 0,
                first_wrong: None,
                heard_at: now,
                said_goodbye: false,
                is_out: false,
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
        let guest = self.guests.iter_mut().find(|guest| (guest.address, guest.token) == (from, token));
        let Some((guest, roster)) = guest.zip(self.roster.as_ref()) else {
            let Body::Hello(hello) = body else { return Err(Dropped) };
            return Ok(Some(Body::Refusal(self.lobby.reason_to_refuse(&hello).unwrap_or(Refusal::Begun))));
        };
        let answer = match body {
            Body::Hello(_) => Some(Body::Welcome(Roster { number: guest.number, ..roster.clone() })),
            Body::Packet(packet) if guest.link.receive(now, &packet) => None,
            Body::Goodbye => {
                guest.said_goodbye = true;
                None
            }
            _ => return Err(Dropped),
        };
        guest.heard_at = now;
        Ok(answer)
    }

    /// The guests that the host gives up on, or `None` while it is worth waiting for one that is not `ready`.
    fn find_lost_guests(
        &mut self,
        now: Duration,
        ready: impl Fn(&mut RemoteGuest, &Hashes) -> bool,
    ) -> Option<Vec<u32>> {
        let (mut lost, mut waiting) = (Vec::new(), false);
        for guest in self.guests.iter_mut().filter(|guest| !guest.is_out) {
            if ready(guest, &self.hashes) {
                continue;
            }
            if guest.has_gone() || now >= self.waiting_since + self.timeout {
                lost.push(guest.number);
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
    fn finish_closing(&mut self, now: Duration, ending: Ending) -> NextStep {
        let Some(lost) = self.find_lost_guests(now, RemoteGuest::read_last_hashes) else { return NextStep::Waiting };
        // A script's last expectations are judged on the last tick, so a guest that never got there has not finished.
        let is_unfinished =
            |guest: &&RemoteGuest| guest.is_mid_script || (guest.plays_script && lost.contains(&guest.number));
        let ending = match player_bits(self.guests.iter().filter(is_unfinished)) {
            players if players != 0 && ending == Ending::Finished => Ending::CutShort { players },
            _ => ending,
        };
        let ending = self.guests.iter().filter_map(|guest| guest.first_wrong).min().map_or(ending, |tick| {
            let wrong = self.guests.iter().filter(|guest| guest.first_wrong == Some(tick));
            Ending::Desync { tick, players: player_bits(wrong) }
        });
        for guest in self.guests.iter_mut().filter(|guest| !guest.is_out) {
            let unchecked = lost.contains(&guest.number) && !matches!(ending, Ending::Desync { .. });
            guest.end(if unchecked { Ending::Dropped } else { ending });
        }
        (self.ending, self.waiting_since) = (Some(ending), now);
        NextStep::Ended(ending)
    }

    /// The frames of the next tick, with a departure for each of `lost`, or `None` if nobody has anything left to do.
    fn confirm_tick(&mut self, lost: &[u32]) -> Option<Vec<InputFrame>> {
        let mut frames = vec![self.own_offer.take().and_then(|offer| offer.frame)];
        for guest in &mut self.guests {
            let offer = guest.offer.take();
            guest.is_mid_script &= offer.as_ref().is_none_or(|offer| offer.frame.is_some());
            let offered = offer.and_then(|offer| offer.frame);
            let departure = || Frame(InputFrame { events: vec![InputEvent::Leave], ..InputFrame::IDLE });
            frames.push(if lost.contains(&guest.number) { Some(departure()) } else { offered });
        }
        if frames.iter().all(Option::is_none) {
            return None;
        }
        let frames: Vec<_> = frames.into_iter().map(Option::unwrap_or_default).collect();
        let message = HostMessage::Tick(frames.clone());
        for guest in self.guests.iter_mut().filter(|guest| !guest.is_out) {
            guest.link.send(&message);
            if lost.contains(&guest.number) {
                guest.end(Ending::Dropped);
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
            // Any answer tells the sender which protocol is spoken here.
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
        for guest in &mut self.guests {
            let is_owed_ending = std::mem::take(&mut guest.is_owed_ending);
            let packets = if guest.is_connected(now, self.timeout) {
                let packets = guest.link.transmit(now);
                due = due.min(guest.link.due());
                packets
            } else if is_owed_ending && !guest.has_gone() {
                // A guest that is only frozen finds these in its socket when it wakes, even if the host has gone by then.
                guest.link.last_packets(now)
            } else {
                continue;
            };
            outgoing.extend(
                packets.into_iter().map(|packet| Outgoing::new(guest.address, guest.token, Body::Packet(packet))),
            );
        }
        due
    }

    fn lobby_status(&self) -> Option<LobbyStatus> {
        Some(self.lobby.lobby_status())
    }

    fn roster(&self, _now: Duration) -> anyhow::Result<Option<Roster>> {
        Ok(self.roster.clone())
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
        let state = simulation.state();
        if state.tick == self.hashes.end {
            self.hashes.ring[(state.tick % KEPT_HASHES) as usize] = state.hash().whole();
            (self.hashes.end, self.waiting_since) = (state.tick + 1, now);
            pilot.observe(simulation)?;
            self.own_offer = pilot.offer();
        }
        if self.closing.is_none() {
            let lost = self.find_lost_guests(now, |guest, hashes| guest.read_offer(hashes, simulation));
            if self.guests.iter().all(|guest| guest.first_wrong.is_none()) {
                let Some(lost) = lost else { return Ok(NextStep::Waiting) };
                if let Some(frames) = self.confirm_tick(&lost) {
                    return Ok(NextStep::Tick(frames));
                }
            }
            self.close(now, Ending::Finished);
        }
        Ok(self.finish_closing(now, self.closing.unwrap_or(Ending::Finished)))
    }

    fn leave(&mut self, now: Duration) {
        if self.closing.is_none() {
            self.close(now, Ending::HostLeft);
        }
    }

    fn note_recording_failure(&mut self) {
        self.cannot_record = true;
    }

    fn disconnect(&mut self, now: Duration) -> bool {
        for guest in self.lobby.dismiss() {
            let farewell = Outgoing::new(guest.address, guest.token, Body::Refusal(Refusal::HostLeft));
            self.replies.extend(vec![farewell; GOODBYES as usize]);
        }
        if self.ending.is_none() {
            // A host that leaves of its own will plays on to an ending first.
            let ending = Ending::HostFailed { cannot_record: self.cannot_record };
            self.guests.iter_mut().filter(|guest| !guest.is_out).for_each(|guest| guest.end(ending));
            (self.ending, self.waiting_since) = (Some(ending), now);
        }
        now >= self.waiting_since + self.timeout
            || !self.guests.iter().any(|guest| guest.is_connected(now, self.timeout))
    }
}
