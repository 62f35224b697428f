//! Sorts a capture's packets by client and direction.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::RangeInclusive;

use super::connection::{Packet, Reassembly};
use super::message::{Malformed, Message, Sender};
use super::play::{Log, Micros, Play};
use super::skips::{Skip, Skips};

const USUAL_PORTS: RangeInclusive<u16> = 9000..=9013;
const MAX_CLIENTS: usize = 4096;
/// Reading ends once this many messages have been kept, over all clients.
const MAX_KEPT: usize = 500_000;

/// A client's address. JSON lines are all of one client, and give none.
type Address = Option<SocketAddr>;

#[derive(Default)]
struct Client {
    /// The fragments from each end of the connection, indexed by [`Sender`].
    fragments: [Reassembly; 2],
    log: Log,
}

/// All that has been read of a capture.
#[derive(Default)]
pub(super) struct Traffic {
    server_port: Option<u16>,
    /// In order of appearance.
    clients: Vec<Client>,
    /// The index of each client, by its address.
    numbers: BTreeMap<Address, usize>,
    /// How many messages the clients' logs keep.
    kept: usize,
    /// How many messages there were, of any kind.
    pub messages: u64,
    pub skips: Skips,
}

impl Traffic {
    pub fn new(server_port: Option<u16>) -> Self {
        Self { server_port, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.kept >= MAX_KEPT
    }

    /// A server answers from the port after the one that it listens on, so only the client's end names a session.
    pub fn add_datagram(&mut self, time: Micros, [from, to]: [SocketAddr; 2], payload: &[u8]) {
        let is_named = |port: u16| self.server_port.is_some_and(|first| port.wrapping_sub(first) <= 1);
        let rank = |end: SocketAddr| (!is_named(end.port()), !USUAL_PORTS.contains(&end.port()), end.port(), end.ip());
        let (client, sender) = if rank(to) < rank(from) { (from, Sender::Client) } else { (to, Sender::Server) };
        self.add_packet(Some(client), time, sender, payload);
    }

    pub fn add_packet(&mut self, address: Address, time: Micros, sender: Sender, datagram: &[u8]) {
        match Packet::parse(datagram) {
            Ok(Packet::Login) => {
                self.skips.note(Skip::Login);
                self.reconnect(address);
            }
            Ok(Packet::ConnectRequest) => self.reconnect(address),
            Ok(Packet::Fragments(fragments)) => {
                for fragment in fragments {
                    let Some(number) = self.client(address) else { return };
                    if let Some(message) =
                        self.clients[number].fragments[sender as usize].add(&fragment, &mut self.skips)
                    {
                        self.add_message(address, time, sender, &message);
                    }
                }
            }
            Err(skip) => self.skips.note(skip),
        }
    }

    pub fn add_message(&mut self, address: Address, time: Micros, sender: Sender, bytes: &[u8]) {
        self.messages += 1;
        match (Message::parse(sender, bytes), self.client(address)) {
            (Ok(Some(message)), Some(number)) => {
                let log = &mut self.clients[number].log;
                self.kept -= log.len();
                log.add(time, message);
                self.kept += log.len();
            }
            (Err(Malformed), _) => self.skips.note(Skip::BadMessage),
            _ => {}
        }
    }

    /// The play of each client that reported a position.
    pub fn finish(mut self) -> (Vec<Play>, Skips) {
        let mut plays = Vec::new();
        for mut client in self.clients {
            client.fragments.iter_mut().for_each(|fragments| fragments.reset(&mut self.skips));
            plays.extend(client.log.finish(&mut self.skips));
        }
        (plays, self.skips)
    }

    /// A new connection numbers its messages afresh.
    fn reconnect(&mut self, address: Address) {
        if let Some(&number) = self.numbers.get(&address) {
            self.clients[number].fragments.iter_mut().for_each(|fragments| fragments.reset(&mut self.skips));
        }
    }

    /// The index of the client at `address`, which is added if it is new and there is room.
    fn client(&mut self, address: Address) -> Option<usize> {
        let known = self.numbers.get(&address).copied();
        if known.is_some() {
            return known;
        } else if self.clients.len() == MAX_CLIENTS {
            self.skips.note(Skip::TooManyClients);
            return None;
        }
        self.numbers.insert(address, self.clients.len());
        self.clients.push(Client::default());
        Some(self.clients.len() - 1)
    }
}
