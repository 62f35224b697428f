//! What a viewer knows about a whole recording, and where it is asked to go.

use doorstep_sim::TICKS_PER_SECOND;

/// The speeds on offer.
pub const SPEEDS: [f32; 8] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

/// Something that is said about one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub tick: u32,
    pub kind: RemarkKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Mark,
    /// A broken invariant.
    Finding,
    /// The first tick that is not as it was recorded.
    Divergence,
}

/// The ticks at which something worth seeing happens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline {
    /// The last tick.
    pub end: u32,
    pub remarks: Vec<Remark>,
    /// The findings are yet to come.
    pub is_being_audited: bool,
    /// For each player, when its cell changed.
    pub cell_changes: Vec<Vec<u32>>,
    /// The recording was never finished.
    pub cut_short: bool,
}

/// Where to go in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seek {
    To(u32),
    By(i32),
    /// To the next mark, finding or divergence, or the one before.
    Mark {
        forward: bool,
    },
    /// To the followed player's next change of cell, or the one before.
    CellChange {
        forward: bool,
    },
}

impl Timeline {
    pub fn divergence(&self) -> Option<&Remark> {
        self.remarks.iter().find(|remark| remark.kind == RemarkKind::Divergence)
    }

    pub fn remarks_at(&self, tick: u32) -> impl Iterator<Item = &Remark> {
        self.remarks.iter().filter(move |remark| remark.tick == tick)
    }

    pub fn cell_changes(&self, player: usize) -> &[u32] {
        self.cell_changes.get(player).map_or(&[], Vec::as_slice)
    }

    /// The tick that `seek` leads to from `now`, which is `now` if there is nowhere to go.
    pub fn resolve(&self, seek: Seek, now: u32, player: usize) -> u32 {
        let next = |ticks: &mut dyn Iterator<Item = u32>, forward| {
            if forward { ticks.filter(|&tick| tick > now).min() } else { ticks.filter(|&tick| tick < now).max() }
        };
        let goal = match seek {
            Seek::To(tick) => Some(tick),
            Seek::By(ticks) => Some(now.saturating_add_signed(ticks)),
            Seek::Mark { forward } => next(&mut self.remarks.iter().map(|remark| remark.tick), forward),
            Seek::CellChange { forward } => next(&mut self.cell_changes(player).iter().copied(), forward),
        };
        goal.unwrap_or(now).min(self.end)
    }

    /// How far along `tick` is, from 0 to 1.
    pub fn share(&self, tick: u32) -> f32 {
        tick as f32 / self.end.max(1) as f32
    }

    /// The tick that is `share` of the way along. A remark within `slack` of that draws it in, since a
    /// pixel of a long recording spans many ticks.
    pub fn tick_at(&self, share: f32, slack: f32) -> u32 {
        let notable = self.remarks.iter().map(|remark| remark.tick);
        let gap = |tick: &u32| (self.share(*tick) - share).abs();
        let near = notable.filter(|tick| gap(tick) < slack).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        near.unwrap_or((share.clamp(0.0, 1.0) * self.end as f32).round() as u32).min(self.end)
    }
}

/// The next speed on offer above or below `speed`.
pub fn next_speed(speed: f32, faster: bool) -> f32 {
    let mut speeds = SPEEDS.into_iter();
    if faster { speeds.find(|&next| next > speed) } else { speeds.rfind(|&next| next < speed) }.unwrap_or(speed)
}

/// A tick as minutes and seconds.
pub fn time_of(tick: u32) -> String {
    let seconds = tick / TICKS_PER_SECOND;
    format!("{}:{:02}.{}", seconds / 60, seconds % 60, tick % TICKS_PER_SECOND * 10 / TICKS_PER_SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hour() -> Timeline {
        let remarks = [(300, RemarkKind::Mark), (90_000, RemarkKind::Finding), (70_000, RemarkKind::Divergence)];
        let remarks = remarks.map(|(tick, kind)| Remark { tick, kind, text: String::new() }).into();
        Timeline { end: 108_000, remarks, cell_changes: vec![vec![5, 9]], ..Timeline::default() }
    }

    #[test]
    fn seeks_stay_within_the_recording_and_visit_what_is_notable() {
        for (seek, from, to) in [
            (Seek::By(-1), 0, 0),
            (Seek::By(1), 108_000, 108_000),
            (Seek::To(u32::MAX), 7, 108_000),
            (Seek::Mark { forward: true }, 300, 70_000),
            (Seek::Mark { forward: false }, 70_000, 300),
            (Seek::Mark { forward: true }, 90_000, 90_000),
            (Seek::CellChange { forward: false }, 9, 5),
        ] {
            assert_eq!(hour().resolve(seek, from, 0), to, "{seek:?} from {from}");
        }
    }

    #[test]
    fn a_click_near_a_mark_lands_on_it() {
        assert_eq!([0.83, 0.5, -1.0, 2.0].map(|share| hour().tick_at(share, 0.005)), [90_000, 54_000, 0, 108_000]);
        assert_eq!(Timeline::default().tick_at(0.7, 0.0), 0);
    }

    #[test]
    fn speeds_and_times_read_as_expected() {
        assert_eq!([next_speed(1.0, true), next_speed(1.0, false), next_speed(16.0, true)], [2.0, 0.5, 16.0]);
        assert_eq!(time_of(1845), "1:01.5");
    }
}
