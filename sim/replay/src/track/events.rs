//! The few things in a run that a person would remark on, which snapshots list and timelines show.

use doorstep_physics::math::Fx;
use doorstep_physics::probe::Rule;
use doorstep_physics::tick::{InputEvent, Report};
use doorstep_physics::world::Object;
use doorstep_physics::world::{CellId, ObjectId, Owner, Position};

use crate::Turn;

/// A body that jitters against a wall is blocked once, until it has been free for this many ticks.
const FREE_TICKS: u32 = 5;

/// Something that happened to a player or a moving object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackEvent {
    /// The tick on which the event happened.
    pub tick: u32,
    /// The player or the object.
    pub id: ObjectId,
    /// Where its body was at the end of that tick.
    pub position: Position,
    /// What happened.
    pub kind: TrackEventKind,
}

/// What can happen to a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrackEventKind {
    /// The player entered the world.
    Joined,
    /// The player left the world.
    Left,
    /// The body was teleported, or its position was corrected.
    Teleported,
    /// There was no room where the player asked to join or teleport.
    FoundNoRoom,
    /// The body came into another cell from the given one.
    ChangedCell(CellId),
    /// The body jumped.
    Jumped,
    /// The body left walkable ground without jumping.
    Fell,
    /// The body came onto walkable ground.
    Landed,
    /// The body began to be [blocked](is_blocked), by the given solid if by any.
    Blocked(Option<Owner>),
    /// The player selected the given object, or nothing.
    Selected(Option<ObjectId>),
    /// The player used the given object.
    Used(ObjectId),
    /// The player said "it happened here".
    Marked,
}

/// Whether a body tried to move sideways in the last tick, and made less than a quarter of the way. That is less than
/// any walkable slope takes away. A landing cuts a move short too, but is no block.
pub fn is_blocked(player: &Object, report: &Report) -> bool {
    report.attempt.filter(|attempt| !attempt.outcome.rules.contains(Rule::Land)).is_some_and(|attempt| {
        let wanted = (attempt.target - attempt.from.origin).horizontal();
        let made = player.body.position.origin_in(attempt.from.cell) - attempt.from.origin;
        wanted.max_abs() > const { Fx::lit("0.001") } && made.dot(wanted) * 4 < wanted.dot(wanted)
    })
}

/// Finds one body's events, tick by tick.
#[derive(Clone, Debug, Default)]
pub(super) struct EventFinder {
    last_blocked_tick: Option<u32>,
}

impl EventFinder {
    /// Appends to `events` what happened in a turn of tick number `tick`.
    pub fn find(&mut self, tick: u32, turn: &Turn<'_>, events: &mut Vec<TrackEvent>) {
        use TrackEventKind::*;
        let &Turn { was, now, input, report } = turn;
        let mut note = |happened: bool, kind| {
            if happened {
                events.push(TrackEvent { tick, id: now.id, position: now.body.position, kind });
            }
        };
        let walked = now.present && was.present && report.placed != Some(true);
        note(now.present && !was.present, Joined);
        note(was.present && !now.present, Left);
        note(was.present && report.placed == Some(true), Teleported);
        note(report.placed == Some(false), FoundNoRoom);
        note(now.present && now.selection != was.selection, Selected(now.selection));
        report.used.into_iter().for_each(|object| note(true, Used(object)));
        note(report.jumped, Jumped);
        note(walked && was.body.is_grounded() && !now.body.is_grounded() && !report.jumped, Fell);
        note(walked && now.body.position.cell != was.body.position.cell, ChangedCell(was.body.position.cell));
        note(walked && now.body.is_grounded() && !was.body.is_grounded(), Landed);
        if is_blocked(now, report) {
            let owner = report.attempt.and_then(|attempt| attempt.outcome.hit).map(|hit| hit.owner);
            let last = self.last_blocked_tick.replace(tick);
            note(last.is_none_or(|last| tick.abs_diff(last) > FREE_TICKS), Blocked(owner));
        }
        note(input.is_some_and(|frame| frame.events.contains(&InputEvent::Mark)), Marked);
    }
}
