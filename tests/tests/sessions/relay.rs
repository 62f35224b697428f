//! A bad network on loopback, between one guest and the host.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::weather::{Harm, Weather};

const LONGEST_DELAY: Duration = Duration::from_millis(10);

pub struct Relay {
    /// What the guest joins.
    pub address: SocketAddr,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<Harm>>,
}

impl Relay {
    /// `meddle` sees each datagram of either side first, and gives what is to be sent in its place.
    pub fn start(host: SocketAddr, seed: u64, mut meddle: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let (address, stop) = (socket.local_addr().unwrap(), Arc::new(AtomicBool::new(false)));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            let (began, mut weather, mut guest) = (Instant::now(), Weather::new(seed, LONGEST_DELAY), None);
            let mut buffer = [0; 8192];
            while !stopped.load(Ordering::Relaxed) {
                let patience =
                    weather.next_arrival().map_or(LONGEST_DELAY * 5, |at| at.saturating_sub(began.elapsed()));
                socket.set_read_timeout(Some(patience.max(Duration::from_millis(1)))).unwrap();
                if let Ok((length, from)) = socket.recv_from(&mut buffer) {
                    let to = if from == host { guest } else { (*guest.get_or_insert(from) == from).then_some(host) };
                    let datagrams = to.map(|to| meddle(&buffer[..length]).into_iter().map(move |bytes| (to, bytes)));
                    datagrams.into_iter().flatten().for_each(|datagram| weather.send(began.elapsed(), datagram));
                }
                while let Some((to, bytes)) = weather.arrived(began.elapsed()) {
                    let _ = socket.send_to(&bytes, to);
                }
            }
            weather.harm
        });
        Self { address, stop, thread: Some(thread) }
    }

    pub fn finish(mut self) -> Harm {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.take().unwrap().join().unwrap()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}
