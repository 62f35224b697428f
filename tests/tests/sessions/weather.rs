//! What a bad network does to datagrams, by a seed.

use std::collections::BTreeMap;
use std::time::Duration;

use doorstep_replay::Rng;

/// What has been done to the datagrams so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Harm {
    pub sent: u64,
    pub dropped: u64,
    pub duplicated: u64,
    pub reordered: u64,
}

/// Drops a fifth of what it is given, duplicates a tenth of the rest, and delays each copy by its own amount.
pub struct Weather<T> {
    rng: Rng,
    longest_delay: Duration,
    /// By when each arrives, then by the order of sending.
    flying: BTreeMap<(Duration, u64), T>,
    latest_delivered: u64,
    pub harm: Harm,
}

impl<T: Clone> Weather<T> {
    pub fn new(seed: u64, longest_delay: Duration) -> Self {
        Self { rng: Rng::new(seed), longest_delay, flying: BTreeMap::new(), latest_delivered: 0, harm: Harm::default() }
    }

    pub fn send(&mut self, now: Duration, datagram: T) {
        self.harm.sent += 1;
        let copies = if self.rng.below(5) == 0 { 0 } else { 1 + u64::from(self.rng.below(10) == 0) };
        self.harm.dropped += u64::from(copies == 0);
        self.harm.duplicated += u64::from(copies == 2);
        for _ in 0..copies {
            let delay = Duration::from_micros(self.rng.below(self.longest_delay.as_micros() as u32).into());
            self.flying.insert((now + delay, self.harm.sent), datagram.clone());
        }
    }

    pub fn next_arrival(&self) -> Option<Duration> {
        self.flying.first_key_value().map(|(&(at, _), _)| at)
    }

    pub fn arrived(&mut self, now: Duration) -> Option<T> {
        let ((_, order), datagram) = self.flying.first_entry().filter(|entry| entry.key().0 <= now)?.remove_entry();
        self.harm.reordered += u64::from(order < self.latest_delivered);
        self.latest_delivered = self.latest_delivered.max(order);
        Some(datagram)
    }
}
