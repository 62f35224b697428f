//! Who gets a place, and where each begins, in made-up time and with no datagram lost.

use std::time::Duration;

use doorstep_replay::{Driver, Opening};
use doorstep_session::{Entry, Guest, Hello, Outgoing, Peer, Roster};
use doorstep_sim::{BodySpec, Fx, Start};
use doorstep_tests::peers::{TIMEOUT, VILLAGE, address, number_at, peer_with};

const STEP: Duration = Duration::from_millis(10);

fn entry(name: &str, steps_aside: bool) -> Entry {
    let opening = Opening::solo(BodySpec::default(), Start::Spawn(VILLAGE.0.source.start().unwrap()));
    Entry { name: name.into(), steps_aside, opening }
}

/// A host, and guests who come and go. A dead one is `None`.
struct Room {
    peers: Vec<Option<Box<dyn Peer>>>,
    now: Duration,
}

impl Room {
    fn new(players: usize, host: Entry) -> Self {
        Self { peers: vec![Some(peer_with(0, players, host))], now: Duration::ZERO }
    }

    fn join(&mut self, number: Option<u8>, entry: Entry) {
        let (rules, world) = (VILLAGE.0.rules().to_string(), VILLAGE.1.clone());
        let hello = Hello { rules, world, code: String::new(), number, entry };
        self.peers.push(Some(Box::new(Guest::new(address(0), self.peers.len() as u64, hello, TIMEOUT))));
    }

    fn pass(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds / 10 {
            self.now += STEP;
            for from in 0..self.peers.len() {
                let mut outgoing = Vec::new();
                if let Some(peer) = &mut self.peers[from] {
                    peer.transmit(self.now, &mut outgoing);
                }
                for Outgoing { to, bytes } in outgoing {
                    if let Some(peer) = &mut self.peers[number_at(to)] {
                        peer.receive(self.now, address(from), &bytes);
                    }
                }
            }
        }
    }

    fn roster(&self, of: usize) -> Result<Option<Roster>, String> {
        self.peers[of].as_ref().unwrap().roster(self.now).map_err(|error| error.to_string())
    }
}

#[test]
fn a_guest_who_dies_in_the_lobby_frees_its_place_and_its_number() {
    for number in [None, Some(1)] {
        let mut room = Room::new(3, entry("host", false));
        room.join(number, entry("dies", false));
        room.pass(200);
        assert_eq!(room.peers[1].as_ref().unwrap().lobby_status().unwrap().names, ["host", "dies"]);
        room.peers[1] = None;
        room.join(None, entry("waits", false));
        room.join(number, entry("replaces", false));
        room.pass(500);
        assert_eq!(room.roster(0), Ok(None), "the session began with a dead guest");
        room.pass(1000);
        let names = if number.is_some() { ["host", "replaces", "waits"] } else { ["host", "waits", "replaces"] };
        for peer in [0, 2, 3] {
            assert_eq!(room.roster(peer).unwrap().unwrap().names, names);
        }
    }
}

#[test]
fn a_number_that_a_living_guest_has_is_refused() {
    let mut room = Room::new(3, entry("host", false));
    room.join(Some(1), entry("first", false));
    room.join(Some(1), entry("second", false));
    room.pass(2500);
    assert!(room.roster(2).unwrap_err().contains("that player number is taken"));
    assert_eq!(room.roster(1), Ok(None));
}

#[test]
fn those_who_wait_are_told_when_the_host_leaves() {
    let mut room = Room::new(3, entry("host", false));
    room.join(None, entry("waits", false));
    room.pass(200);
    assert!(room.peers[0].as_mut().unwrap().disconnect(room.now));
    room.pass(20);
    assert!(room.roster(1).unwrap_err().contains("left before the session began"));
}

#[test]
fn people_spawn_apart_and_scripts_where_they_say() {
    let mut room = Room::new(8, entry("", true));
    (1..8).for_each(|number| room.join(None, entry("", number != 3)));
    room.pass(200);
    let opening = room.roster(7).unwrap().unwrap().opening;
    assert_eq!(opening.players[3], entry("", false).opening.players[0]);
    let driver = Driver::new(VILLAGE.0.source.clone(), &opening).unwrap();
    let feet: Vec<_> = driver.state().players.iter().map(|player| player.body.position.origin).collect();
    for (index, &one) in feet.iter().enumerate() {
        assert!(feet[..index].iter().all(|&other| (one - other).length() > Fx::lit("0.9")), "{feet:?}");
    }
}
