//! The few things in a run that a person would remark on: what snapshots list and timelines show.

use doorstep_physics::math::Fx;
use doorstep_physics::probe::Rule;
use doorstep_physics::tick::{InputEvent, Player, Report};
use doorstep_physics::world::{CellId, EntityId, Owner, Position};

use super::{Flow, Observer, RunError, Tick};

/// Something that happened to a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Happening {
    /// When.
    pub tick: u32,
    /// To whom.
    pub player: u32,
    /// Where its body was at the end of that tick.
    pub position: Position,
    /// What.
    pub kind: HappeningKind,
}

/// The kinds of [`Happening`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HappeningKind {
    /// It entered the world.
    Joined,
    /// It left the world.
    Left,
    /// It teleported.
    Teleported,
    /// There was no room where it asked to join or teleport.
    FoundNoRoom,
    /// It came into another cell from this one.
    ChangedCell(CellId),
    /// It jumped.
    Jumped,
    /// It left walkable ground without jumping.
    Fell,
    /// It came onto walkable ground.
    Landed,
    /// It began to be [blocked](is_blocked), by this if by a solid.
    Blocked(Option<Owner>),
    /// Its selection changed to this.
    Selected(Option<EntityId>),
    /// It used this.
    Used(EntityId),
    /// It said "it happened here".
    Marked,
}

/// Whether a body tried to move sideways in the last tick, and made less than a quarter of the way. That is less than
/// any walkable slope takes away. A landing cuts a move short too, but is no block.
pub fn is_blocked(player: &Player, report: &Report) -> bool {
    report.attempt.filter(|attempt| !attempt.outcome.rules.contains(Rule::Land)).is_some_and(|attempt| {
        let wanted = (attempt.target - attempt.from.origin).horizontal();
        let made = player.body.position.origin_in(attempt.from.cell) - attempt.from.origin;
        wanted.max_abs() > const { Fx::lit("0.001") } && made.dot(wanted) * 4 < wanted.dot(wanted)
    })
}

/// An observer that lists what happens.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// What has happened so far, in order.
    pub happenings: Vec<Happening>,
    /// When each player was last blocked.
    blocked_at: Vec<Option<u32>>,
}

/// A body that jitters against a wall is blocked once, until it has been free for this many ticks.
const FREE_TICKS: u32 = 5;

impl Observer for Journal {
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        use HappeningKind::*;
        let state = tick.state();
        self.blocked_at.resize(state.players.len(), None);
        for (number, (now, was)) in state.players.iter().zip(&tick.before.players).enumerate() {
            let report = &tick.simulation.reports()[number];
            let mut note = |happened: bool, kind| {
                if happened {
                    let position = now.body.position;
                    self.happenings.push(Happening { tick: state.tick, player: number as u32, position, kind });
                }
            };
            let walked = now.present && was.present && report.placed != Some(true);
            note(now.present && !was.present, Joined);
            note(was.present && !now.present, Left);
            note(was.present && report.placed == Some(true), Teleported);
            note(report.placed == Some(false), FoundNoRoom);
            note(now.present && now.selection != was.selection, Selected(now.selection));
            report.used.into_iter().for_each(|entity| note(true, Used(entity)));
            note(report.jumped, Jumped);
            note(walked && was.body.is_grounded() && !now.body.is_grounded() && !report.jumped, Fell);
            note(walked && now.body.position.cell != was.body.position.cell, ChangedCell(was.body.position.cell));
            note(walked && now.body.is_grounded() && !was.body.is_grounded(), Landed);
            if is_blocked(now, report) {
                let owner = report.attempt.and_then(|attempt| attempt.outcome.hit).map(|hit| hit.owner);
                let last = self.blocked_at[number].replace(state.tick);
                note(last.is_none_or(|last| state.tick.abs_diff(last) > FREE_TICKS), Blocked(owner));
            }
            note(tick.inputs.get(number).is_some_and(|frame| frame.events.contains(&InputEvent::Mark)), Marked);
        }
        Ok(Flow::Continue)
    }
}
