//! The search for an input that takes a body away from where it is.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputEvent, InputFrame, State, USE_RANGE};
use doorstep_physics::world::{EntityKind, Position};

/// A body is stuck if no input takes it this far, in metres.
pub(crate) const ESCAPE_DISTANCE: Fx = Fx::lit("0.5");

/// How many directions are tried, evenly spaced.
const HEADINGS: u32 = 16;
/// The run rate, if any, and the power of the jump, if any, of each try. The last is for a nook that only a steep jump leaves.
const GAITS: [(Option<Fx>, Option<Fx>); 6] = [
    (None, None),
    (Some(Fx::int(3)), None),
    (None, Some(Fx::lit("0.2"))),
    (None, Some(Fx::ONE)),
    (Some(Fx::int(3)), Some(Fx::ONE)),
    (Some(Fx::lit("0.3")), Some(Fx::ONE)),
];
/// The most ticks in one try. The smallest body needs 116 to walk the distance.
const MAX_TRY_TICKS: u32 = 300;
/// A try ends after this many ticks in one spot, or four times as many in the air.
const PATIENCE_TICKS: u32 = 8;
/// Places closer than this are one spot, in metres.
const SPOT: Fx = Fx::lit("0.02");
/// How many of the places where tries ended are tried from in their turn.
const MAX_STAGES: usize = 12;

/// Whether no input takes the player's body 0.5 m from where it is in `state`. Other players are not in
/// its way. One who is not in the world is not stuck.
///
/// It works in `scratch`, whose state and reports it overwrites: pass a clone of a simulation that is still needed.
///
/// # Errors
/// If a part of the world within reach cannot be read.
pub fn is_stuck(scratch: &mut Simulation, state: &State, player: usize) -> Result<bool, SimError> {
    let Some(&player) = state.players.get(player).filter(|player| player.present) else { return Ok(false) };
    let alone = State::new(vec![player], state.entities.clone());
    let mut search = Search { scratch, home: player.body.position, stages: vec![alone] };
    for stage in 0..MAX_STAGES {
        if stage < search.stages.len() && search.try_everything(stage)? {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Search<'a> {
    scratch: &'a mut Simulation,
    home: Position,
    /// States that input has led to, with the one player.
    stages: Vec<State>,
}

impl Search<'_> {
    fn try_everything(&mut self, stage: usize) -> Result<bool, SimError> {
        let body = self.stages[stage].players[0].body;
        if !body.is_grounded() && self.hold(stage, InputFrame::IDLE)? {
            return Ok(true);
        }
        for (rate, jump) in GAITS {
            for turn in 0..HEADINGS {
                // Back the way it came first, and then directions far apart, since most bodies are free.
                let heading = body.position.heading + Angle((turn ^ 1).reverse_bits());
                let input = InputFrame {
                    forward: InputFrame::FULL,
                    look: InputFrame::look_between(body.position.heading, heading),
                    run: rate.is_some(),
                    events: rate.map(InputEvent::RunRate).into_iter().chain(jump.map(InputEvent::Jump)).collect(),
                    ..InputFrame::IDLE
                };
                if self.hold(stage, input)? {
                    return Ok(true);
                }
            }
        }
        if stage == 0 {
            self.open_doors()?;
        }
        Ok(false)
    }

    /// Adds a stage, to be tried next, in which every closed door within reach has been used.
    fn open_doors(&mut self) -> Result<(), SimError> {
        let (home, start) = (self.home, &self.stages[0]);
        let world = self.scratch.streamer().world();
        let entities = home.cell.landblock().around(1).filter_map(|id| world.get(id)).flat_map(|near| near.entities());
        let doors = entities.filter(|(id, entity)| {
            let apart = entity.selection.centre - home.origin_in(entity.cell);
            matches!(entity.kind, EntityKind::Door { .. })
                && !start.entities.is_open(*id, entity.kind)
                && apart.max_abs() < USE_RANGE * 2 + entity.selection.radius
        });
        let events: Vec<_> = doors.flat_map(|(id, _)| [InputEvent::Select(Some(id)), InputEvent::Use]).collect();
        if !events.is_empty() {
            self.scratch.state_mut().clone_from(start);
            self.scratch.step(&[InputFrame { events, ..InputFrame::IDLE }])?;
            self.stages.insert(1, self.scratch.state().clone());
        }
        Ok(())
    }

    /// Gives `input` and goes on holding its axes, until the body is away or gets no further.
    fn hold(&mut self, stage: usize, mut input: InputFrame) -> Result<bool, SimError> {
        self.scratch.state_mut().clone_from(&self.stages[stage]);
        let offset_of = |state: &State| state.players[0].body.position.origin_in(self.home.cell) - self.home.origin;
        let is_same_spot = |one: Vec3, other: Vec3| (one - other).max_abs() < SPOT;
        let (mut spot, mut waited) = (offset_of(self.scratch.state()), 0);
        for _ in 0..MAX_TRY_TICKS {
            self.scratch.step(std::slice::from_ref(&input))?;
            input.look = 0;
            input.events.clear();
            let offset = offset_of(self.scratch.state());
            // Jumping on the spot is no way out, but falling is.
            let is_grounded = self.scratch.state().players[0].body.is_grounded();
            let away = if offset.z > Fx::ZERO && !is_grounded { offset.horizontal() } else { offset };
            if away.length_squared() >= ESCAPE_DISTANCE.squared() {
                return Ok(true);
            }
            (spot, waited) = if is_same_spot(spot, offset) { (spot, waited + 1) } else { (offset, 0) };
            if waited >= PATIENCE_TICKS * if is_grounded { 1 } else { 4 } {
                break;
            }
        }
        let reached = self.scratch.state();
        // The obstacle that a body remembers steers its next try.
        let remembered = |state: &State| state.players[0].body.sliding_normal.unwrap_or_default();
        let is_known = self.stages.iter().any(|known| {
            is_same_spot(offset_of(known), spot)
                && known.players[0].body.is_grounded() == reached.players[0].body.is_grounded()
                && is_same_spot(remembered(known), remembered(reached))
                && known.entities == reached.entities
        });
        if !is_known {
            self.stages.push(reached.clone());
        }
        Ok(false)
    }
}
