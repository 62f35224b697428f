//! A writer of captures, which shares no code with the reader.

use std::sync::Arc;

use doorstep_script::{Runner, Script};
use doorstep_sim::replay::{Flow, Tick};
use doorstep_sim::{Position, WorldSource};
use serde_json::json;

/// The id of the character that the client plays.
pub const PLAYER: u32 = 0x5012_3457;
/// Text that stands wherever a capture has something personal.
pub const SECRET: &str = "Hunter2Secret";
/// The second at which the frames of a pcap or a pcapng file begin.
pub const EPOCH: u64 = 1_700_000_000;
/// Commands of the forward and the turn keys.
pub const FORWARD: u32 = 0x4500_0005;
/// The turn to the right.
pub const TURN_RIGHT: u32 = 0x6500_000D;

const INSTANCE: u32 = 7;

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn place(at: &Position) -> Vec<u8> {
    let numbers = at.origin.to_array().into_iter().chain(at.heading.to_quaternion());
    words(&[at.cell.0].into_iter().chain(numbers.map(|part| (part.to_f64() as f32).to_bits())).collect::<Vec<_>>())
}

fn text(text: &str) -> Vec<u8> {
    let mut bytes = [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

/// A message, or a datagram.
#[derive(Clone, Debug)]
pub struct Sent {
    /// The time of sending, in seconds.
    pub time: f64,
    /// The client sent the message, and not the server.
    pub by_client: bool,
    /// All the bytes that were sent.
    pub bytes: Vec<u8>,
}

/// The messages of one session.
#[derive(Clone, Default)]
pub struct Session {
    /// In the order of the file.
    pub messages: Vec<Sent>,
    /// The time of the next message.
    pub time: f64,
    /// The stamps of server control and of teleports, for the next report.
    pub stamps: [u16; 2],
    actions: u32,
}

impl Session {
    /// What the game's client would send if it moved as Doorstep's body does by `script`, which only runs forward and
    /// turns on the spot. It reports each change of keys, of cell and of ground, and else once a second if it has moved.
    pub fn of_script(script: &str, world: Arc<dyn WorldSource>) -> Self {
        let script = Script::parse("the client", script).unwrap();
        let mut driver = script.start(world).unwrap();
        let (mut session, mut was_running, mut last) = (Self::default(), false, (0, driver.state().players[0].body));
        let mut client = |tick: &mut Tick<'_>| {
            let (player, input, now) = (&tick.before.players[0], &tick.inputs[0], tick.before.tick);
            let (body, is_running) = (player.body, input.forward > 0);
            let has_moved = now >= last.0 + 30 && body.position != last.1.position;
            let ground = |body: doorstep_sim::Body| (body.position.cell, body.contact.map(|contact| contact.plane));
            session.time = f64::from(now) / 30.0;
            if is_running != was_running {
                let at = Position { heading: body.position.heading + input.look_angle(), ..body.position };
                session.keys(is_running.then_some(FORWARD), None, &at, 1);
                session.echo(PLAYER, None, tick.state().players[0].run_rate.to_f64() as f32);
            } else if body.is_grounded() && (has_moved || ground(body) != ground(last.1)) {
                session.position(&body.position);
            } else {
                return Ok(Flow::Continue);
            }
            (was_running, last) = (is_running, (now, body));
            Ok(Flow::Continue)
        };
        let mut runner = Runner::new(&script);
        driver.run(&mut runner, &mut [&mut client]).unwrap();
        assert_eq!(runner.failures(), []);
        session
    }

    /// Adds an action of the client.
    pub fn act(&mut self, action: u32, body: &[&[u8]]) {
        self.actions += 1;
        let bytes = [words(&[0xF7B1, self.actions, action]), body.concat()].concat();
        self.messages.push(Sent { time: self.time, by_client: true, bytes });
    }

    /// Adds a message of the server, which comes 3 ms later.
    pub fn tell(&mut self, parts: &[&[u8]]) {
        self.messages.push(Sent { time: self.time + 0.003, by_client: false, bytes: parts.concat() });
    }

    fn report(&mut self, action: u32, before: &[u32], at: &Position, after: &[u32]) {
        let stamps = words(&[INSTANCE | u32::from(self.stamps[0]) << 16, self.stamps[1].into()]);
        self.act(action, &[&words(before), &place(at), &stamps, &words(after)]);
    }

    /// The keys have changed, with the run key down. `footing` is 1 in contact, and 3 while charging a jump.
    pub fn keys(&mut self, forward: Option<u32>, turn: Option<u32>, at: &Position, footing: u32) {
        let mask = 0x1 | forward.map_or(0, |_| 0x4) | turn.map_or(0, |_| 0x100);
        self.report(0xF61C, &[mask, 2].into_iter().chain(forward).chain(turn).collect::<Vec<_>>(), at, &[footing]);
    }

    /// The forward key is down, or no key is, in the stance in which spells are cast.
    pub fn keys_in_magic_stance(&mut self, forward: Option<u32>, at: &Position) {
        let mask = 0x3 | forward.map_or(0, |_| 0x4);
        self.report(0xF61C, &[mask, 2, 0x8000_0049].into_iter().chain(forward).collect::<Vec<_>>(), at, &[1]);
    }

    /// The body is here.
    pub fn position(&mut self, at: &Position) {
        self.report(0xF753, &[], at, &[1]);
    }

    /// The body jumps straight up.
    pub fn jump(&mut self, power: f32, rise: f32, at: &Position) {
        self.report(0xF61B, &[power, 0.0, 0.0, rise].map(f32::to_bits), at, &[]);
    }

    /// The server repeats that a character runs at this rate.
    pub fn echo(&mut self, id: u32, instance: Option<u32>, rate: f32) {
        let head = words(&[0xF74C, id, instance.unwrap_or(INSTANCE), 0x1_0000, 0x3D_0000, 0x6]);
        self.tell(&[&head, &[7, 0], &rate.to_le_bytes(), &[0, 0]]);
    }

    /// The server gives the player an order that cannot be read.
    pub fn lead(&mut self) {
        self.tell(&[&words(&[0xF74C, PLAYER, INSTANCE, 0, 0x3D_0007]), &[0; 48]]);
    }

    /// The server orders the player to run to within half a metre of a place, or of an object that stands there.
    pub fn order(&mut self, object: Option<u32>, to: &Position) {
        let head = [0xF74C, PLAYER, INSTANCE, 0, if object.is_some() { 0x3D_0006 } else { 0x3D_0007 }];
        let settings = [0.5, 0.0, f32::MAX, 1.0, 15.0, 0.0, 2.0].map(f32::to_bits);
        self.tell(&[&words(&head), &words(object.as_slice()), &place(to)[..16], &words(&[0x213]), &words(&settings)]);
    }

    /// The server describes a closed door, with every optional part.
    pub fn door(&mut self, id: u32, at: &Position) {
        let looks = [0x11, 1, 1, 1, 1, 0, 0x00, 0x84, 2, 0, 0, 8, 3, 4, 0, 5, 0, 6, 7, 0];
        let motion = words(&[0x5_FBFF, 0x1_0018, 8, 0, 0, 1]);
        let physics = [words(&[9, 8, 7, 0x0200_024F, 1, 2, 1, 3, 4]), vec![0; 4 * 15 + 20]].concat();
        let kind = [&[1, 0, 0x00, 0x86, 2, 0][..], &words(&[0x80, 0x1014])].concat();
        self.tell(&[&words(&[0xF745, id]), &looks, &motion, &place(at), &physics, &[0; 4], &text(SECRET), &kind]);
    }

    /// A door opens or closes.
    pub fn swing(&mut self, id: u32, open: bool) {
        self.tell(&[&words(&[0xF74B, id, if open { 0x1_001C } else { 0x1_0018 }, 0])]);
    }

    /// Adds the list of characters, chat both ways and the player's description, all with the [`SECRET`].
    pub fn gossip(&mut self) {
        self.act(0x15, &[&text(SECRET)]);
        for head in [&[0xF658, PLAYER][..], &[0x2BB], &[0xF7B0, PLAYER, 1, 0x13], &[0xF7B0, PLAYER, 2, 0x2BD]] {
            self.tell(&[&words(head), &text(SECRET)]);
        }
    }

    /// Dereth's form of messages.
    pub fn message_lines(&self) -> String {
        lines(&self.messages, "t_rel", "payload_hex")
    }

    /// A login, and then each message in pieces of at most `size` bytes, a packet each, behind three optional headers.
    pub fn datagrams(&self, size: usize) -> Vec<Sent> {
        let packet = |flags: u32, body: Vec<u8>| [words(&[1, flags, 0, 0, body.len() as u32]), body].concat();
        let mut all = vec![Sent { time: 0.0, by_client: true, bytes: packet(0x1_0000, text(SECRET)) }];
        for (message, id) in self.messages.iter().zip(1..) {
            let count = message.bytes.chunks(size).count() as u32;
            for (piece, index) in message.bytes.chunks(size).zip(0..) {
                let header = words(&[id, 0, count | (16 + piece.len() as u32) << 16, index]);
                let body = [&words(&[2, 5, 6, 9])[..], &[0; 6], &header, piece].concat();
                all.push(Sent { bytes: packet(0x800_5006, body), ..*message });
            }
        }
        all
    }
}

/// Dereth's form of datagrams.
pub fn datagram_lines(datagrams: &[Sent]) -> String {
    lines(datagrams, "t", "data")
}

fn lines(all: &[Sent], time: &str, bytes: &str) -> String {
    let line = |sent: &Sent| {
        let hex: String = sent.bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let dir = if sent.by_client { "c2s" } else { "s2c" };
        format!("{}\n", json!({ "dir": dir, time: sent.time, bytes: hex, "note": SECRET }))
    };
    all.iter().map(line).collect()
}

/// The datagrams as IPv4 packets between the port `client` and the server's `port` and the one after, with their times.
pub fn ip_packets(datagrams: &[Sent], client: u16, port: u16) -> Vec<(f64, Vec<u8>)> {
    let packet = |sent: &Sent| {
        let (hosts, ports) = if sent.by_client { ([7, 9], [client, port]) } else { ([9, 7], [port + 1, client]) };
        let length = sent.bytes.len() as u16 + 8;
        let ip = [0x4500, length + 20, 0, 0, 0x4011, 0, 0xC000, 0x200 | hosts[0], 0xC000, 0x200 | hosts[1]];
        let headers = ip.into_iter().chain([ports[0], ports[1], length, 0]).flat_map(u16::to_be_bytes);
        (sent.time, headers.chain(sent.bytes.iter().copied()).collect())
    };
    datagrams.iter().map(packet).collect()
}

/// A pcap file of Ethernet frames, timed in microseconds.
pub fn pcap(packets: &[(f64, Vec<u8>)]) -> Vec<u8> {
    let mut file = words(&[0xA1B2_C3D4, 0x4_0002, 0, 0, 65_535, 1]);
    for (time, packet) in packets {
        let (micros, length) = ((time * 1e6).round() as u64, packet.len() as u32 + 14);
        file.extend(words(&[(EPOCH + micros / 1_000_000) as u32, (micros % 1_000_000) as u32, length, length]));
        file.extend([&SECRET.as_bytes()[..12], &[8, 0], packet].concat());
    }
    file
}

/// A pcap file as the community's logger writes it, with no length in any IP header.
pub fn logger_pcap(datagrams: &[Sent]) -> Vec<u8> {
    let mut packets = ip_packets(datagrams, 12_345, 9000);
    packets.iter_mut().for_each(|(_, packet)| packet[2..4].fill(0));
    pcap(&packets)
}

/// A pcapng file of bare IP packets, timed in nanoseconds, from an interface whose name is the [`SECRET`].
pub fn pcapng(packets: &[(f64, Vec<u8>)]) -> Vec<u8> {
    let block = |kind: u32, mut body: Vec<u8>| {
        body.resize(body.len().next_multiple_of(4), 0);
        let length = body.len() as u32 + 12;
        [words(&[kind, length]), body, words(&[length])].concat()
    };
    let mut file = block(0x0A0D_0D0A, words(&[0x1A2B_3C4D, 1, u32::MAX, u32::MAX]));
    let name = words(&[101, 0, 0x1_0009, 9, 2 | (SECRET.len() as u32) << 16]);
    file.extend(block(1, [&name, SECRET.as_bytes()].concat()));
    for (time, packet) in packets {
        let (nanos, length) = (EPOCH * 1_000_000_000 + (time * 1e6).round() as u64 * 1000, packet.len() as u32);
        file.extend(block(6, [&words(&[0, (nanos >> 32) as u32, nanos as u32, length, length])[..], packet].concat()));
    }
    file
}

/// A short session in the village with every kind of message.
pub fn sample() -> Session {
    let at = |y: f64| format!("0xA9B40025 [101 {y} 94.005]").parse::<Position>().unwrap();
    let mut session = Session::default();
    session.gossip();
    session.door(0x7A9B_4001, &"0xA9B40026 [101 124 94]".parse().unwrap());
    session.keys(Some(FORWARD), None, &at(99.0), 1);
    session.echo(PLAYER, None, 2.0);
    session.time = 0.5;
    session.swing(0x7A9B_4001, true);
    session.keys(None, Some(TURN_RIGHT), &at(102.43), 1);
    session.time = 1.0;
    session.lead();
    session.keys(None, None, &at(103.22), 3);
    session.time = 1.2;
    session.jump(0.2, 4.0, &at(103.22));
    (session.time, session.stamps) = (2.0, [0, 1]);
    session.position(&at(110.0));
    session
}
