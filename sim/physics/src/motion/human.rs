//! The human's motion table for worlds that have none. Its frames are our own, made to give the game's distances.
//!
//! `docs/scripts.md` says which figures were measured and which are fitted. Recordings pin every one of them.

use super::{Clip, Command, Motion, MotionTable, Stride};
use crate::math::{Angle, Fx, Vec3};
use crate::rules::{Rules, Switch};

const FRAMES_PER_SECOND: i32 = 30;

// How far each frame of a start or a stop goes, in tenths of a millimetre. The last frame of a clip takes its time, but
// moves the body only when the clip plays backward.

/// From rest into a run: 0.7664 m.
const RUN_START: [i32; 11] = [250, 630, 820, 836, 798, 832, 860, 879, 879, 880, 0];
/// From a run to rest: 0.7884 m.
const RUN_STOP: [i32; 11] = [1136, 1136, 1137, 1136, 1136, 940, 620, 324, 200, 119, 0];
/// From rest into a walk. With [`WALK_STOP`] it makes the 0.7805 m of one tap of the backward key.
const WALK_START: [i32; 11] = [50, 105, 160, 210, 265, 320, 370, 425, 480, 530, 585];
/// From a walk to rest. Its last seven frames make the 0.053 m that such a tap had gone when it was released.
const WALK_STOP: [i32; 14] = [800, 720, 630, 540, 450, 360, 275, 200, 140, 90, 60, 30, 10, 0];

impl MotionTable {
    /// The built-in table of the human, as these rules have it.
    pub fn human(rules: Rules) -> Self {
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

        let links = if rules.has(Switch::MeasuredStartsAndStops) { measured_links() } else { fitted_links() };
        for ((from, to), link) in [(Ready, Run), (Run, Ready), (Ready, Walk), (Walk, Ready)].into_iter().zip(links) {
            table.links[from as usize][to as usize] = Some(table.add_clips([link]));
        }
        // With no link at all, a change of pace would stop and start again.
        table.links[Walk as usize][Run as usize] = Some(Motion::default());
        table.links[Run as usize][Walk as usize] = Some(Motion::default());
        table
    }
}

/// The start and the stop of a run, and then those of a walk.
fn measured_links() -> [Clip; 4] {
    [&RUN_START[..], &RUN_STOP, &WALK_START, &WALK_STOP].map(clip_of_tenths)
}

/// The starts and stops of a run and a walk as rules 2 have them, fitted to their whole lengths alone.
fn fitted_links() -> [Clip; 4] {
    let run_start = clip_of_tenths(&[200, 380, 520, 640, 740, 820, 880, 960, 1190, 1334, 0]);
    [
        Clip { rate: Fx::lit("31.5"), ..run_start },
        clip_of_tenths(&[1080, 980, 880, 800, 740, 680, 620, 560, 500, 440, 360, 244, 0]),
        clip(ramp(15, Fx::lit("0.7")).chain([Fx::ZERO])),
        clip(ramp(18, Fx::lit("0.8")).rev().chain([Fx::ZERO])),
    ]
}

/// A clip whose frames go straight ahead by so many tenths of a millimetre.
fn clip_of_tenths(distances: &[i32]) -> Clip {
    clip(distances.iter().map(|&tenths| Fx::int(tenths) / 10_000))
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
