//! The socket and the clock, which the rest of a session never touches.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use doorstep_io::output::note;

use crate::limits::MAX_DATAGRAM_BYTES;
use crate::link::HEARTBEAT;
use crate::peer::{Outgoing, Peer};
use crate::wire::{LobbyStatus, Roster};

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 9330;
/// At most this many datagrams are read before the session gets on with its work, however many more are waiting.
const MAX_BURST: usize = 256;
/// A longer gap between two looks at the clock means that this process was held up, which is no fault of its peers.
const MAX_CLOCK_STEP: Duration = Duration::from_millis(500);

/// `host:port`, a host alone, or a port alone on loopback. IPv4 is preferred, so that both ends read `localhost` alike.
pub fn resolve(text: &str) -> Result<SocketAddr> {
    let found = match text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        Ok(port) => return Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) if text.parse::<Ipv6Addr>().is_ok() || text.ends_with(']') || !text.contains(':') => {
            (text.trim_matches(['[', ']']), DEFAULT_PORT).to_socket_addrs()
        }
        Err(_) => text.to_socket_addrs(),
    };
    let failed = || format!("{text:?} is not an address such as 192.168.1.20:{DEFAULT_PORT}");
    found.with_context(failed)?.min_by_key(SocketAddr::is_ipv6).with_context(failed)
}

/// A peer on a socket.
pub struct Connection {
    socket: UdpSocket,
    /// The host or guest on the socket.
    pub peer: Box<dyn Peer>,
    /// How many datagrams were malformed, or from strangers.
    pub dropped: u64,
    outgoing: Vec<Outgoing>,
    clock: (Instant, Duration),
    /// Who was last said to be in the lobby.
    announced: Option<LobbyStatus>,
}

impl Connection {
    /// Serves `peer` at `address`.
    pub fn listen(address: SocketAddr, peer: Box<dyn Peer>) -> Result<Self> {
        let socket = UdpSocket::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        Ok(Self {
            socket,
            peer,
            dropped: 0,
            outgoing: Vec::new(),
            clock: (Instant::now(), Duration::ZERO),
            announced: None,
        })
    }

    /// Serves the guest `peer` on any free port, and on loopback alone if that is where the host is.
    pub fn toward(host: SocketAddr, peer: Box<dyn Peer>) -> Result<Self> {
        let own = match (host.is_ipv4(), host.ip().is_loopback()) {
            (true, true) => (Ipv4Addr::LOCALHOST, 0).into(),
            (true, false) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            (false, true) => (Ipv6Addr::LOCALHOST, 0).into(),
            (false, false) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        };
        Self::listen(own, peer)
    }

    /// The address of the socket.
    pub fn address(&self) -> Result<SocketAddr> {
        self.socket.local_addr().context("the socket has no address")
    }

    /// How long the connection has been open, leaving out any time that the process was held up.
    pub fn now(&mut self) -> Duration {
        let (instant, (before, elapsed)) = (Instant::now(), self.clock);
        self.clock = (instant, elapsed + MAX_CLOCK_STEP.min(instant - before));
        self.clock.1
    }

    /// Who plays, once the lobby is full. Until then it says on standard error how the lobby fills.
    pub fn poll_lobby(&mut self) -> Result<Option<Roster>> {
        let now = self.now();
        let (roster, lobby_status) = (self.peer.roster(now)?, self.peer.lobby_status());
        if roster.is_none() && lobby_status != self.announced {
            lobby_status.iter().for_each(note);
            self.announced = lobby_status;
        }
        Ok(roster)
    }

    /// Sends what is due, and says how long it is until more will be.
    pub fn send(&mut self) -> Duration {
        let now = self.now();
        let due = self.peer.transmit(now, &mut self.outgoing);
        for Outgoing { to, bytes } in self.outgoing.drain(..) {
            // A datagram that cannot be sent is one more that was lost.
            let _ = self.socket.send_to(&bytes, to);
        }
        HEARTBEAT.min(due.saturating_sub(now))
    }

    /// Sends what is due, sleeps until something arrives or more is due, and takes in what has arrived.
    pub fn wait(&mut self) -> io::Result<()> {
        let timeout = self.send().max(Duration::from_millis(1));
        self.socket.set_nonblocking(false)?;
        self.socket.set_read_timeout(Some(timeout))?;
        if self.read_one()? { self.receive() } else { Ok(()) }
    }

    /// Takes in what has arrived, without waiting.
    pub fn receive(&mut self) -> io::Result<()> {
        self.socket.set_nonblocking(true)?;
        for _ in 0..MAX_BURST {
            if !self.read_one()? {
                break;
            }
        }
        Ok(())
    }

    /// Takes in one datagram if there is one, and says whether more may be waiting.
    fn read_one(&mut self) -> io::Result<bool> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        match self.socket.recv_from(&mut buffer) {
            Ok((length, from)) => {
                let now = self.now();
                self.dropped += u64::from(!self.peer.receive(now, from, &buffer[..length]));
            }
            Err(error) => match ReadFailure::of(&error) {
                ReadFailure::NothingYet => return Ok(false),
                ReadFailure::TooLong => self.dropped += 1,
                ReadFailure::Passing => {}
                ReadFailure::Fatal => return Err(io::Error::other(format!("the socket cannot be read: {error}"))),
            },
        }
        Ok(true)
    }
}

/// What an error in reading the socket means for the session.
#[derive(Debug, PartialEq, Eq)]
enum ReadFailure {
    NothingYet,
    /// Windows fails on a datagram that others cut short.
    TooLong,
    /// The read was interrupted, or the system reports that an earlier datagram found nobody.
    Passing,
    Fatal,
}

impl ReadFailure {
    fn of(error: &io::Error) -> Self {
        // These errors of Windows have no `ErrorKind`, and no other system uses their numbers.
        /// A read with a timeout sometimes ends so, in place of timing out.
        const ERROR_IO_PENDING: i32 = 997;
        const WSAEMSGSIZE: i32 = 10040;
        /// An earlier datagram ran out of hops.
        const WSAENETRESET: i32 = 10052;
        match (error.raw_os_error(), error.kind()) {
            (Some(ERROR_IO_PENDING), _) | (_, ErrorKind::WouldBlock | ErrorKind::TimedOut) => Self::NothingYet,
            (Some(WSAEMSGSIZE), _) => Self::TooLong,
            (Some(WSAENETRESET), _)
            | (
                _,
                ErrorKind::Interrupted
                | ErrorKind::ConnectionReset
                | ErrorKind::ConnectionRefused
                | ErrorKind::HostUnreachable
                | ErrorKind::NetworkUnreachable,
            ) => Self::Passing,
            _ => Self::Fatal,
        }
    }
}

/// Whatever ended the session, the others are told.
impl Drop for Connection {
    fn drop(&mut self) {
        loop {
            let now = self.now();
            if self.peer.disconnect(now) || self.wait().is_err() {
                break;
            }
        }
        self.send();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_passing_errors_of_windows_end_no_session() {
        let meaning = |code| ReadFailure::of(&io::Error::from_raw_os_error(code));
        assert_eq!(
            [997, 10052, 10040].map(meaning),
            [ReadFailure::NothingYet, ReadFailure::Passing, ReadFailure::TooLong]
        );
        assert_eq!(ReadFailure::of(&ErrorKind::PermissionDenied.into()), ReadFailure::Fatal);
    }

    #[test]
    fn an_address_may_lack_its_port_or_its_host() {
        for (text, address) in [
            ("7000", "127.0.0.1:7000"),
            (":7000", "127.0.0.1:7000"),
            ("127.0.0.1", "127.0.0.1:9330"),
            ("127.0.0.1:1", "127.0.0.1:1"),
            ("::1", "[::1]:9330"),
            ("[::1]", "[::1]:9330"),
            ("[::1]:2", "[::1]:2"),
        ] {
            assert_eq!(resolve(text).unwrap().to_string(), address);
        }
        assert!(resolve("127.0.0.1:70000").unwrap_err().to_string().contains("is not an address"));
    }
}
