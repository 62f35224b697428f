//! The human's motion table for worlds that have none. Its frames are our own, made to give the game's distances.
//!
//! `docs/gait.md` says which figures were measured and which are fitted. Recordings pin every one of them.

use super::{Clip, Command, Motion, MotionTable, Stride};
use crate::math::{Angle, Fx, Vec3};

const FRAMES_PER_SECOND: i32 = 30;

/// The frames from rest into a run, in tenths of a millimetre. They add up to 0.7664 m.
const RUN_START: [i32; 10] = [200, 380, 520, 640, 740, 820, 880, 960, 1190, 1334];
/// Recorded starts last as long as 9 or 10 frames of the run. At this rate, in frames a second, ours lies between.
const RUN_START_RATE: Fx = Fx::lit("31.5");
/// The frames from a run to rest, in tenths of a millimetre. They add up to 0.7884 m.
const RUN_STOP: [i32; 12] = [1080, 980, 880, 800, 740, 680, 620, 560, 500, 440, 360, 244];

impl MotionTable {
    /// The built-in table of the human.
    pub fn human() -> Self {
        use Command::*;
        let mut table = Self::default();
        let standing = table.add_clips([clip([Fx::ZERO])]);
        let sidestep = Motion { velocity: Vec3::new(Fx::lit("1.25"), Fx::ZERO, Fx::ZERO), ..Motion::default() };
        let turn = Motion { spin: Fx::lit("1.5"), ..Motion::default() };
        for (command, modifier) in [(Sidestep, sidestep), (Turn, turn)] {
            let clips = table.add_clips([clip([Fx::ZERO; 24])]).clips;
            table.cycles[command as usize] = Some(Motion { clips, starts_only_from_rest: true, ..modifier.clone() });
            table.modifiers[command as usize] = Some(modifier);
        }
        table.cycles[Ready as usize] = Some(standing.clone());
        table.cycles[Falling as usize] = Some(standing);
        table.cycles[Walk as usize] = Some(table.add_clips([clip([Fx::lit("2.6") / FRAMES_PER_SECOND; 24])]));
        table.cycles[Run as usize] = Some(table.add_clips([clip([Fx::int(4) / FRAMES_PER_SECOND; 24])]));

        let metres = |tenths_of_a_millimetre: i32| Fx::int(tenths_of_a_millimetre) / 10_000;
        let links = [
            (Ready, Run, RUN_START.map(metres).to_vec()),
            (Run, Ready, RUN_STOP.map(metres).to_vec()),
            (Ready, Walk, ramp(15, Fx::lit("0.7")).collect()),
            (Walk, Ready, ramp(18, Fx::lit("0.8")).rev().collect()),
        ];
        for (from, to, frames) in links {
            let rate = if to == Run { RUN_START_RATE } else { Fx::int(FRAMES_PER_SECOND) };
            // The last frame of a clip that plays forward takes its time, but never moves the body.
            let link = table.add_clips([Clip { rate, ..clip(frames.into_iter().chain([Fx::ZERO])) }]);
            table.links[from as usize][to as usize] = Some(link);
        }
        // With no link at all, a change of pace would stop and start again.
        table.links[Walk as usize][Run as usize] = Some(Motion::default());
        table.links[Run as usize][Walk as usize] = Some(Motion::default());
        table
    }
}

/// A clip whose frames go straight ahead by these distances.
fn clip(distances: impl IntoIterator<Item = Fx>) -> Clip {
    let ahead = |distance| Stride { offset: Vec3::new(Fx::ZERO, distance, Fx::ZERO), turn: Angle::ZERO };
    Clip { frames: distances.into_iter().map(ahead).collect(), rate: Fx::int(FRAMES_PER_SECOND) }
}

/// Distances that grow evenly and add up to `total`.
fn ramp(frames: i32, total: Fx) -> impl DoubleEndedIterator<Item = Fx> {
    (1..=frames).map(move |frame| total * frame / (frames * (frames + 1) / 2))
}
