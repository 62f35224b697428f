//! Sessions within one process, with no socket and no clock, and the fuzzer's check of datagrams.

use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::Duration;

use doorstep_io::worlds::{self, OpenWorld};
use doorstep_replay::{Driver, Opening};
use doorstep_script::Script;
use doorstep_session::{
    Body, Datagram, Ending, Entry, Guest, Hello, Host, HostSettings, MAX_LEAD, NextStep, Outgoing, Peer, ScriptPilot,
    WorldIdentity, seal,
};
use doorstep_sim::{Fx, Simulation};

/// How long these peers wait for each other.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// The world of these sessions.
pub static VILLAGE: LazyLock<(OpenWorld, WorldIdentity)> = LazyLock::new(|| {
    let world = worlds::open(None, None).expect("the village is built in");
    let identity = WorldIdentity::of(&world).expect("the village can be read");
    (world, identity)
});

/// What stands for the address of a player. Nothing is ever sent to it.
pub fn address(number: usize) -> SocketAddr {
    ([127, 0, 0, 1], 1 + number as u16).into()
}

/// The player whose [`address`] this is.
pub fn number_at(address: SocketAddr) -> usize {
    usize::from(address.port()) - 1
}

/// The host of `players` if `number` is 0, and otherwise the guest with that number.
pub fn peer(number: usize, players: usize, opening: Opening) -> Box<dyn Peer> {
    peer_with(number, players, Entry { name: format!("p{number}"), steps_aside: false, opening })
}

/// A [`peer`] with any entry.
pub fn peer_with(number: usize, players: usize, entry: Entry) -> Box<dyn Peer> {
    let (source, world, code) = (VILLAGE.0.source.clone(), VILLAGE.1.clone(), String::new());
    if number == 0 {
        return Box::new(Host::new(HostSettings {
            players: players as u32,
            code,
            timeout: TIMEOUT,
            source,
            world,
            entry,
        }));
    }
    let hello = Hello { rules: source.rules().to_string(), world, code, number: Some(number as u8), entry };
    Box::new(Guest::new(address(0), number as u64, hello, TIMEOUT))
}

/// A peer that plays a script.
pub struct Scripted<'s> {
    /// The peer's side of the session.
    pub peer: Box<dyn Peer>,
    /// The peer's simulation and its player, once the session has begun.
    pub playing: Option<(Simulation, ScriptPilot<'s>)>,
    /// How the peer ended. One that is refused or cannot go on has [`Ending::Left`].
    pub ending: Option<Ending>,
    /// The tick at which a bit of its state flips.
    pub flip_at: Option<u32>,
    script: &'s Script,
    lead: u32,
}

impl<'s> Scripted<'s> {
    /// Player `number` of `players`, with offers for `lead` ticks if it is a guest.
    pub fn new(script: &'s Script, number: usize, players: usize, lead: u32) -> Self {
        let opening = script.start(VILLAGE.0.source.clone()).expect("the script can start").opening().clone();
        let lead = if number == 0 { 1 } else { lead };
        Self { peer: peer(number, players, opening), playing: None, ending: None, flip_at: None, script, lead }
    }

    /// Simulates every tick that it can, and gives what it then sends.
    pub fn work(&mut self, now: Duration) -> Vec<Outgoing> {
        if self.ending.is_none() {
            self.ending = self.simulate(now).unwrap_or(Some(Ending::Left));
        }
        if self.ending.is_some() {
            self.peer.disconnect(now);
        }
        let mut outgoing = Vec::new();
        self.peer.transmit(now, &mut outgoing);
        outgoing
    }

    fn simulate(&mut self, now: Duration) -> Result<Option<Ending>, Box<dyn std::error::Error>> {
        if self.playing.is_none()
            && let Some(roster) = self.peer.roster(now)?
        {
            let simulation = Driver::new(VILLAGE.0.source.clone(), &roster.opening)?.simulation().clone();
            let pilot = ScriptPilot::new(self.script, &simulation, roster.number, self.lead);
            self.playing = Some((simulation, pilot));
        }
        let Some((simulation, pilot)) = &mut self.playing else { return Ok(None) };
        loop {
            match self.peer.advance(now, simulation, pilot)? {
                NextStep::Waiting => return Ok(None),
                NextStep::Ended(ending) => return Ok(Some(ending)),
                NextStep::Tick(frames) => simulation.step(&frames)?,
            }
            if self.flip_at == Some(simulation.state().tick) {
                let rate = &mut simulation.state_mut().players[0].run_rate;
                *rate = Fx::from_bits(rate.to_bits() ^ 1);
            }
        }
    }
}

/// If `bytes` are a datagram, it must encode to bytes that decode to the same.
fn check_round_trip(bytes: &[u8]) {
    let datagram = Datagram::decode(bytes).filter(|datagram| !matches!(datagram.body, Body::Foreign { .. }));
    if let Some(datagram) = datagram {
        assert_eq!(Datagram::decode(&datagram.encode()), Some(datagram));
    }
}

/// The fuzz target for datagrams. It panics if any `data` can break the parser, a host or a guest.
///
/// `data` is first tried as a datagram. Then it is read as harm to do to the datagrams of a real session, each of which
/// is sealed again so that the harm gets past the checksum and the token, into the lobby, the link and the physics.
pub fn check_datagrams(data: &[u8]) {
    static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
        Script::parse("fuzz.walk", "jump 0.1\nhold forward for 3\nselect nothing\nuse\nwait 4").expect("it is sound")
    });
    check_round_trip(data);
    check_round_trip(&seal(data.to_vec()));

    let mut peers = [0, 1].map(|number| Scripted::new(&SCRIPT, number, 2, MAX_LEAD / 8));
    let mut data = data.iter().copied();
    for step in 0..40 {
        let (now, from) = (Duration::from_millis(100 * step), step as usize % 2);
        for Outgoing { mut bytes, .. } in peers[from].work(now).into_iter().take(2) {
            bytes.truncate(bytes.len() - size_of::<u32>());
            harm(&mut bytes, &mut data);
            let bytes = seal(bytes);
            check_round_trip(&bytes);
            peers[1 - from].peer.receive(now, address(from), &bytes);
        }
    }
}

/// Half of all bytes say to leave a datagram alone, so that a session gets somewhere.
fn harm(bytes: &mut Vec<u8>, data: &mut impl Iterator<Item = u8>) -> Option<()> {
    loop {
        let kind = data.next().filter(|&kind| kind >= 128)?;
        let at = usize::from(u16::from_le_bytes([data.next()?, data.next()?])) % (bytes.len() + 1);
        match kind % 8 {
            0 => bytes.truncate(at),
            1 => drop(bytes.splice(at..at, data.take(usize::from(kind >> 3 & 15)))),
            _ => *bytes.get_mut(at)? = data.next()?,
        }
    }
}
