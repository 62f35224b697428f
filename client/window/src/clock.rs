//! Turns the time between frames into whole ticks.

use std::time::Duration;

use doorstep_sim::TICKS_PER_SECOND;

/// A frame that took longer counts as this long. The rest is dropped, so a stall is never made up for.
pub const LONGEST_FRAME: Duration = Duration::from_millis(250);
const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// The time not yet spent on ticks, in billionths of a tick. Being whole, it does not drift.
    owed: u64,
}

impl Clock {
    /// How many ticks are due after a frame of `elapsed`, when time runs at `speed`.
    pub fn advance(&mut self, elapsed: Duration, speed: f32) -> u32 {
        let nanoseconds = elapsed.min(LONGEST_FRAME).as_nanos() as f64 * f64::from(speed);
        self.owed += nanoseconds as u64 * u64::from(TICKS_PER_SECOND);
        let due = self.owed / NANOSECONDS_PER_SECOND;
        self.owed %= NANOSECONDS_PER_SECOND;
        due as u32
    }

    /// How far the clock is from the last tick to the next, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.owed as f32 / NANOSECONDS_PER_SECOND as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minute_is_1800_ticks_at_any_frame_rate() {
        for frame in [1, 8, 16, 40, 250] {
            let mut clock = Clock::default();
            let ticks: u32 = (0..60_000 / frame).map(|_| clock.advance(Duration::from_millis(frame), 1.0)).sum();
            assert_eq!(ticks, 1800, "{frame} ms");
        }
    }

    #[test]
    fn a_stall_is_not_made_up_for() {
        let mut clock = Clock::default();
        assert_eq!(clock.advance(Duration::from_secs(3600), 1.0), 7);
        assert_eq!(clock.advance(Duration::from_millis(10), 1.0), 0);
        assert!((clock.blend() - 0.8).abs() < 1e-6);
    }
}
