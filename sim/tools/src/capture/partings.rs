//! Finds where the client parted from our body, and whether something stopped or deflected it there.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::TICKS_PER_SECOND;
use doorstep_physics::world::Position;
use doorstep_replay::ReportedPosition;
use serde::Serialize;

use super::message::Keys;
use super::timing::{TimedEntry, mouse_turn};

const APART: Fx = ReportedPosition::APART;
/// A client that falls behind, and has made up for it within this many ticks, had only stalled.
const CATCH_UP_TICKS: u32 = 5 * TICKS_PER_SECOND / 2;
/// The client's uneven ticks put a report up to this many ticks of travel ahead of ours, or behind.
const JITTER_TICKS: i32 = 3;
/// A client that ends further than this to the side of our way was deflected, in metres.
const ASIDE: Fx = Fx::lit("0.35");

/// How the client parted from our body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Parting {
    /// The client fell short of where its keys led.
    Stopped,
    /// The client went to the side of where its keys led.
    Deflected,
    /// The client is somewhere else for another reason, or for one that cannot be told.
    Elsewhere,
}

/// Our body at a report.
#[derive(Clone, Copy)]
pub(super) struct Ours {
    pub position: Position,
    /// Where our body was at the report before, after taking up the client's position if it did.
    pub from: Position,
    /// Our body was on walkable ground all the way from `from`.
    pub stayed_grounded: bool,
}

/// How our body compares with one report.
#[derive(Clone, Copy, Default)]
pub(super) struct Comparison {
    /// How far our body was from the client's body, in metres.
    pub distance: Option<Fx>,
    /// The two part here.
    pub parting: Option<Parting>,
}

/// What decides how partings are found.
#[derive(Clone, Copy)]
pub(super) struct Method {
    /// The keys before the first report.
    pub keys: Keys,
    /// Our body takes up the client's position at every report on the ground.
    pub follows: bool,
    /// The ground is a stand-in, so only a stop or a deflection says anything about the game.
    pub on_stand_in: bool,
}

/// Compares each report with our body at that report, where `ours` has one.
pub(super) fn compare(timed: &[TimedEntry], ours: &[Option<Ours>], method: Method) -> Vec<Comparison> {
    let offsets: Vec<_> = (timed.iter().zip(ours))
        .map(|(timed, ours)| {
            ours.map(|Ours { position, .. }| timed.entry.report.at.origin_in(position.cell) - position.origin)
        })
        .collect();
    let takes_up = |entry: &TimedEntry| {
        entry.entry.in_combat() || entry.entry.order.is_some() || (method.follows && entry.entry.report.in_contact)
    };
    let (mut comparisons, mut keys) = (Vec::new(), method.keys);
    let (mut stalled_until, mut last_parting) = (0, None);
    for (index, report) in timed.iter().enumerate() {
        let distance = offsets[index].map(|offset| offset.length());
        let is_apart = distance.is_some_and(|distance| distance > APART);
        if is_apart && last_parting.is_none() && index >= stalled_until {
            stalled_until =
                caught_up(&timed[index..], &offsets[index..], takes_up).map_or(0, |later| index + later + 1);
        }
        let before = index.checked_sub(1).map(|before| &timed[before]);
        let parting =
            before.zip(ours[index]).filter(|_| is_apart && index >= stalled_until).and_then(|(before, ours)| {
                let parting = classify(before, report, &ours, keys);
                let counts = parting != Parting::Elsewhere || !(method.on_stand_in || report.entry.is_rough());
                counts.then_some(parting)
            });
        comparisons.push(Comparison { distance, parting: parting.filter(|_| last_parting.is_none()) });
        // On stand-in ground, a slide along one wall is one parting, however often our body is put back.
        last_parting = parting.filter(|_| method.on_stand_in || !takes_up(report));
        keys = report.entry.keys().unwrap_or(keys);
    }
    comparisons
}

/// The index of the report by which the client has made up for its offset at the first, if it does so soon.
fn caught_up(timed: &[TimedEntry], offsets: &[Option<Vec3>], takes_up: impl Fn(&TimedEntry) -> bool) -> Option<usize> {
    let soon = timed.iter().zip(offsets).take_while(|(later, _)| later.tick - timed[0].tick <= CATCH_UP_TICKS);
    // The offsets that our body has taken up, and so no longer shows.
    let mut taken_up = Vec3::ZERO;
    for (index, (report, offset)) in soon.enumerate() {
        let total = taken_up + (*offset)?;
        if total.length() <= APART {
            return Some(index);
        } else if takes_up(report) {
            taken_up = total;
        }
    }
    None
}

/// What happened to the client between two reports, for which `keys` were held, given how our body went.
fn classify(before: &TimedEntry, report: &TimedEntry, ours: &Ours, keys: Keys) -> Parting {
    let (from, to, ticks) = (before.entry.report.at, report.entry.report.at, (report.tick - before.tick).max(1));
    let expected = (ours.position.origin_in(ours.from.cell) - ours.from.origin).horizontal();
    let went = (to.origin_in(from.cell) - from.origin).horizontal();
    let is_walk = keys.axes[..2] != [0, 0]
        && report.entry.order.is_none()
        && ours.stayed_grounded
        && report.entry.report.in_contact;
    let Some(direction) = expected.normalized().filter(|_| is_walk) else { return Parting::Elsewhere };
    let (length, along) = (expected.length(), went.dot(direction));
    let is_short = length - along > APART.max(length * JITTER_TICKS / ticks as i32);

    // A slope bends a way that crosses it, by up to as much as the way climbs, and stand-in ground may tilt otherwise.
    let climb = (to.origin.z - from.origin.z).abs();

    // The way of a body that is steered by the mouse, or runs in a combat stance, is known only roughly.
    if report.entry.in_combat() || mouse_turn(keys, ticks, to.heading - from.heading) != 0 {
        if is_short && went.length() * 3 < length { Parting::Stopped } else { Parting::Elsewhere }
    } else if (went - direction * along).length() > ASIDE + climb {
        Parting::Deflected
    } else if is_short {
        Parting::Stopped
    } else {
        Parting::Elsewhere
    }
}
