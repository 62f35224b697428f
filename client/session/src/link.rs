//! Messages between the host and one guest, each delivered once and in order. `renet` numbers, acknowledges and
//! resends them, by the time that it is told.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::{MAX_FRAME_BYTES, MAX_PLAYERS};

/// A message that is not acknowledged goes out again after this long.
const RESEND: Duration = Duration::from_millis(10);
/// While the other side is heard from, a link is never silent for longer: with nothing else to say, it repeats its acknowledgements.
pub(crate) const HEARTBEAT: Duration = Duration::from_millis(100);
/// Nobody answers a goodbye, so it is sent this many times. If all are lost, the other side waits out its timeout.
pub(crate) const GOODBYES: u32 = 10;
/// After this long without a word from the other side, a link sends ever more seldom. The other side may be frozen, and
/// its socket must still have room for the ending.
const BACK_OFF_AFTER: Duration = Duration::from_millis(300);

const CHANNEL: u8 = 0;
/// The most bytes of messages that may wait in either direction. A full lead of the largest ticks takes half of it.
const BACKLOG_BYTES: usize = 64 << 10;
/// The most bytes of messages in one of `renet`'s packets. It would cut a longer message into slices.
const PACKET_BYTES: usize = 1199;
const _: () = assert!(MAX_PLAYERS as usize * MAX_FRAME_BYTES + 16 < PACKET_BYTES);

/// One end of a link.
pub(crate) struct Link {
    connection: RenetClient,
    /// The time that `connection` was last told.
    clock: Duration,
    due: Duration,
    heard_at: Duration,
}

/// Both ends are alike, and each holds at most `memory_bytes` of messages.
fn connection(send_type: SendType, memory_bytes: usize) -> RenetClient {
    let channels = vec![ChannelConfig { channel_id: CHANNEL, max_memory_usage_bytes: memory_bytes, send_type }];
    RenetClient::new(ConnectionConfig {
        available_bytes_per_tick: memory_bytes as u64,
        server_channels_config: channels.clone(),
        client_channels_config: channels,
    })
}

/// `renet` closes a connection at the first packet that it cannot use, and trusts the numbers of slices. So each packet
/// is tried first on a spare connection, which has no room for a slice. An empty message would count for nothing against
/// [`BACKLOG_BYTES`], so none is allowed. The spare connection is unordered, and so gives up even those that follow a gap.
fn is_valid(packet: &[u8]) -> bool {
    let mut spare = connection(SendType::ReliableUnordered { resend_time: RESEND }, PACKET_BYTES);
    spare.process_packet(packet);
    let mut messages = std::iter::from_fn(|| spare.receive_message(CHANNEL));
    messages.all(|message| !message.is_empty()) && !spare.is_disconnected()
}

impl Link {
    pub fn new(now: Duration) -> Self {
        let connection = connection(SendType::ReliableOrdered { resend_time: RESEND }, BACKLOG_BYTES);
        Self { connection, clock: Duration::ZERO, due: Duration::ZERO, heard_at: now }
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.connection.send_message(CHANNEL, postcard::to_stdvec(message).expect("a message fits in memory"));
        self.due = Duration::ZERO;
    }

    /// The other side's next message, once it is in. One that cannot be read closes the link.
    pub fn next_message<T: DeserializeOwned>(&mut self) -> Option<T> {
        let message = postcard::from_bytes(&self.connection.receive_message(CHANNEL)?);
        if message.is_err() {
            self.close();
        }
        message.ok()
    }

    /// Gives up on the other side, which has broken the protocol.
    pub fn close(&mut self) {
        self.connection.disconnect();
    }

    /// Whether the other side has broken the protocol, or sent more than [`BACKLOG_BYTES`] ahead.
    pub fn is_closed(&self) -> bool {
        self.connection.is_disconnected()
    }

    /// Takes in a packet, or gives `false` and drops it.
    pub fn receive(&mut self, now: Duration, packet: &[u8]) -> bool {
        if self.is_closed() || !is_valid(packet) {
            return false;
        }
        self.connection.process_packet(packet);
        (self.heard_at, self.due) = (now, self.due.min(now + HEARTBEAT));
        true
    }

    /// When the link next has something to send.
    pub fn due(&self) -> Duration {
        self.due
    }

    /// The packets to send now.
    pub fn transmit(&mut self, now: Duration) -> Vec<Vec<u8>> {
        if now < self.due {
            return Vec::new();
        }
        self.connection.update(now.saturating_sub(self.clock));
        self.clock = self.clock.max(now);
        let all_acknowledged = self.connection.channel_available_memory(CHANNEL) == BACKLOG_BYTES;
        let back_off = now.saturating_sub(self.heard_at).saturating_sub(BACK_OFF_AFTER) / 8;
        self.due = now + back_off.max(if all_acknowledged { HEARTBEAT } else { RESEND });
        self.connection.get_packets_to_send()
    }

    /// All that is not acknowledged, [`GOODBYES`] times over, for a link that is about to be given up.
    pub fn last_packets(&mut self, now: Duration) -> Vec<Vec<u8>> {
        let resend = |repeat| {
            self.due = Duration::ZERO;
            self.transmit(now + repeat * RESEND)
        };
        (1..=GOODBYES).flat_map(resend).collect()
    }
}
