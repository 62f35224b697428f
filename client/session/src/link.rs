//! The lockstep exchange between the host and one guest: a two-player `ggrs` session on a socket of our own.
//!
//! `ggrs` numbers the rounds, holds each side back until the other's note is in, keeps notes until they are
//! acknowledged, and codes each against the one before. The socket is a gate around it, for three reasons:
//!
//! - `ggrs` trusts its peer. A bad run length, a gap or a flood of rounds makes it panic or allocate without limit, so
//!   it only ever sees messages that are built here from notes that have been checked.
//! - In lockstep it can decode only a message that starts exactly after the last round it has. The gate cuts off the
//!   rounds that it has already, so that every datagram that arrives is of use.
//! - It resends after 200 ms by a clock of its own. The gate resends sooner, by the time that it is told.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::MAX_LEAD;
use super::rounds::{
    LENGTH_BYTES, MAX_NOTE_BYTES, Rounds, {self},
};

/// No honest peer is this many rounds ahead of what it has acknowledged. It keeps `ggrs` within its queues of 128.
const WINDOW: i32 = MAX_LEAD as i32 + 2;
/// What is not acknowledged goes out again after this long, and then after twice as long each time.
const FIRST_RESEND: Duration = Duration::from_millis(4);
/// A link is never silent for longer.
pub(super) const HEARTBEAT: Duration = Duration::from_millis(100);
/// Stands for the other side's `ggrs` in the messages that are built here.
const MAGIC: u16 = 1;

/// What one side says in one round. `ggrs` needs it to be `Copy`.
#[derive(Clone, Copy, PartialEq)]
struct Note {
    length: usize,
    bytes: [u8; MAX_NOTE_BYTES],
}

impl Note {
    fn new(said: &[u8]) -> Option<Self> {
        let mut note = Self { length: said.len(), ..Self::default() };
        note.bytes.get_mut(..said.len())?.copy_from_slice(said);
        Some(note)
    }
}

impl Default for Note {
    fn default() -> Self {
        Self { length: 0, bytes: [0; MAX_NOTE_BYTES] }
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.bytes[..self.length])
    }
}

impl<'de> Deserialize<'de> for Note {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&Vec::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("the note is too long"))
    }
}

struct Lockstep;

impl ggrs::Config for Lockstep {
    type Input = Note;
    type InputPredictor = ggrs::PredictDefault;
    type State = ();
    type Address = ();
}

#[derive(Default)]
struct Queues {
    incoming: Vec<((), Message)>,
    outgoing: Vec<Message>,
}

struct Socket(Rc<RefCell<Queues>>);

impl NonBlockingSocket<()> for Socket {
    fn send_to(&mut self, message: &Message, (): &()) {
        self.0.borrow_mut().outgoing.push(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        std::mem::take(&mut self.0.borrow_mut().incoming)
    }
}

/// One end of a link. It takes turns: [`say`](Self::say) one note, then [`hear`](Self::hear) one.
pub(super) struct Link {
    session: P2PSession<Lockstep>,
    trays: Rc<RefCell<Queues>>,
    /// It has said a note, and has not yet been given the other side's.
    listening: bool,
    heard: Option<Vec<u8>>,
    /// The last round that has arrived, or −1, and its note as `ggrs` stores it.
    received: (i32, Vec<u8>),
    /// Our notes from the first that is not acknowledged on, each coded against the one before.
    unacknowledged: (i32, Vec<Vec<u8>>),
    last_said: i32,
    acknowledged: i32,
    resend_at: Duration,
    resend_after: Duration,
}

impl Link {
    /// A link on which our first `delay` rounds are blank, so that we can speak that far ahead of what we have heard.
    pub fn new(delay: u32) -> Self {
        let trays = Rc::<RefCell<Queues>>::default();
        // Departures are the host's to decide, so `ggrs` must never time out.
        let never = Duration::from_secs(1 << 30);
        let session = SessionBuilder::<Lockstep>::new()
            .with_max_prediction_window(0)
            .with_input_delay(delay as usize)
            .with_disconnect_timeout(never)
            .with_disconnect_notify_delay(never)
            .add_player(PlayerType::Local, 0)
            .and_then(|builder| builder.add_player(PlayerType::Remote(()), 1))
            .and_then(|builder| builder.start_p2p_session(Socket(trays.clone())))
            .expect("two players with the handles 0 and 1 make a valid session");
        let mut link = Self {
            session,
            trays,
            listening: false,
            heard: None,
            received: (-1, Vec::new()),
            unacknowledged: (0, Vec::new()),
            last_said: delay as i32 - 1,
            acknowledged: -1,
            resend_at: Duration::ZERO,
            resend_after: FIRST_RESEND,
        };
        link.synchronize();
        link
    }

    /// The lobby has already shown that the other side is there, so the greetings of `ggrs` are answered on the spot.
    fn synchronize(&mut self) {
        self.session.poll_remote_clients();
        while let Some(random) = self.latest("SyncRequest").map(|request| request["random_request"].clone()) {
            self.deliver(json!({ "SyncReply": { "random_reply": random } }));
        }
    }

    /// Whether it is our turn.
    pub fn may_say(&self) -> bool {
        !self.listening
    }

    /// Says a note of at most [`MAX_NOTE_BYTES`], on our turn.
    pub fn say(&mut self, note: &[u8]) {
        assert!(self.may_say(), "a link takes turns");
        let note = Note::new(note).expect("notes are bounded where they are made");
        self.session.add_local_input(0, note).expect("handle 0 is local");
        (self.listening, self.last_said) = (true, self.last_said + 1);
        self.advance();
        self.hurry();
    }

    /// The other side's note of this round, once it is in. It is empty in the rounds of that side's delay.
    pub fn hear(&mut self) -> Option<Vec<u8>> {
        if self.listening && self.heard.is_none() && self.received.0 >= self.session.current_frame() {
            self.advance();
        }
        let note = self.heard.take()?;
        self.listening = false;
        Some(note)
    }

    fn advance(&mut self) {
        for request in self.session.advance_frame().expect("the session is running and has our note") {
            if let GgrsRequest::AdvanceFrame { inputs } = request {
                let (note, _) = &inputs[1];
                self.heard = Some(note.bytes[..note.length].to_vec());
            }
        }
    }

    /// Takes in what the other side sent, or none of it if any of it is out of turn or fails `is_sound`.
    pub fn receive(&mut self, rounds: &Rounds, is_sound: impl Fn(&[u8]) -> bool) -> bool {
        let (received, mut stored) = self.received.clone();
        // The first round of all comes after the other side's delay.
        let next = if received < 0 { rounds.first.min(WINDOW) } else { received + 1 };
        let Ok(known) = usize::try_from(i64::from(next) - i64::from(rounds.first)) else { return false };
        let fresh = rounds.deltas.get(known..).unwrap_or_default();
        let last = if fresh.is_empty() { received } else { next + fresh.len() as i32 - 1 };
        let acknowledged = self.acknowledged.max(rounds.acknowledged);
        if acknowledged > self.last_said || last > acknowledged + WINDOW {
            return false;
        }
        for delta in fresh {
            stored = delta.iter().zip(stored.iter().chain(std::iter::repeat(&0))).map(|(a, b)| a ^ b).collect();
            let Some((length, note)) = stored.split_first_chunk::<LENGTH_BYTES>() else { return false };
            if u64::from_le_bytes(*length) != note.len() as u64 || note.len() > MAX_NOTE_BYTES || !is_sound(note) {
                return false;
            }
        }
        if !fresh.is_empty() {
            let connected = json!({ "disconnected": false, "last_frame": -1 });
            self.deliver(json!({ "Input": {
                "peer_connect_status": [connected, connected],
                "disconnect_requested": false,
                "start_frame": next,
                "ack_frame": acknowledged,
                "bytes": rounds::pack(fresh),
            }}));
            self.hurry();
        } else if acknowledged > self.acknowledged {
            self.deliver(json!({ "InputAck": { "ack_frame": acknowledged } }));
        }
        (self.received, self.acknowledged) = ((last, stored), acknowledged);
        true
    }

    /// When it next has something to send.
    pub fn due(&self) -> Duration {
        self.resend_at
    }

    /// What to send now: how far we have heard, and all that the other side may lack.
    pub fn transmit(&mut self, now: Duration) -> Rounds {
        let sent = self.latest("Input").and_then(|input| {
            let bytes = Vec::<u8>::deserialize(&input["bytes"]).ok()?;
            Some((i32::deserialize(&input["start_frame"]).ok()?, rounds::unpack(&bytes)?))
        });
        if let Some(sent) = sent {
            self.unacknowledged = sent;
        }
        let (first, deltas) = &mut self.unacknowledged;
        let done = (self.acknowledged + 1 - *first).clamp(0, deltas.len() as i32);
        deltas.drain(..done as usize);
        *first += done;
        self.resend_at = now + if deltas.is_empty() { HEARTBEAT } else { self.resend_after };
        self.resend_after = HEARTBEAT.min(self.resend_after * 2);
        Rounds::fitting(self.received.0, *first, deltas)
    }

    fn hurry(&mut self) {
        (self.resend_at, self.resend_after) = (Duration::ZERO, FIRST_RESEND);
    }

    /// The last message of this kind that `ggrs` has sent. It supersedes the earlier ones, and other kinds are not
    /// needed. The fields of a message are private, so they are reached through `serde`.
    fn latest(&mut self, kind: &str) -> Option<Value> {
        let sent = std::mem::take(&mut self.trays.borrow_mut().outgoing);
        sent.iter().rev().find_map(|message| Some(serde_json::to_value(message).ok()?["body"].get_mut(kind)?.take()))
    }

    fn deliver(&mut self, body: Value) {
        let mut message = json!({ "header": { "magic": MAGIC } });
        message["body"] = body;
        let message = Message::deserialize(&message).expect("this is the shape of a message in ggrs 0.13");
        self.trays.borrow_mut().incoming.push(((), message));
        self.session.poll_remote_clients();
    }
}
