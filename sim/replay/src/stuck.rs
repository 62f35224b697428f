//! The search for an input that takes a body away from where it is.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{InputEvent, InputFrame, State, TICKS_PER_SECOND, USE_RANGE};
use doorstep_physics::world::{Behaviour, Object, Objects, Position};

use super::keys::RandomKeys;

/// A body is stuck if no input takes it this far, in metres.
pub const ESCAPE_DISTANCE: Fx = Fx::lit("0.5");

/// How many evenly spaced directions the ordinary tries take.
const HEADINGS: u32 = 16;
/// How many the thorough tries take.
const FINE_HEADINGS: u32 = 256;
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
/// How many bouts of random keys end the search.
const RANDOM_BOUTS: u64 = 16;
/// The ticks of each bout: a minute.
const BOUT_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// A body has settled if a second without input moves it less than this on each axis, in metres.
const SETTLED: Fx = Fx::lit("0.05");
/// A stuck body that stays this close to where it was on each axis is in the same trap, in metres.
const SAME_TRAP: Fx = Fx::lit("0.15");

/// How hard it is for a body to get 0.5 m away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    /// One walk or jump gets the body away, perhaps after opening a door.
    Free,
    /// Getting away takes an exact heading, several moves or luck.
    NearTrap,
    /// No input that was tried does it.
    Stuck,
}

/// How hard it is for the player's body to get 0.5 m from where it is in `state`. Other players are not in its way. One
/// who is not in the world is free.
///
/// It works in `scratch`, whose state and reports it overwrites: pass a clone of a simulation that is still needed.
///
/// # Errors
/// If a part of the world within reach cannot be read.
pub fn freedom(scratch: &mut Simulation, state: &State, player: usize) -> Result<Freedom, SimError> {
    let Some(mut search) = Search::new(scratch, state, player) else { return Ok(Freedom::Free) };
    Ok(if search.finds_ordinary_way()? {
        Freedom::Free
    } else if search.finds_any_way()? {
        Freedom::NearTrap
    } else {
        Freedom::Stuck
    })
}

/// Whether the player's [`freedom`] is [`Freedom::Stuck`].
///
/// # Errors
/// As for [`freedom`].
pub fn is_stuck(scratch: &mut Simulation, state: &State, player: usize) -> Result<bool, SimError> {
    Ok(freedom(scratch, state, player)? == Freedom::Stuck)
}

/// Remembers that one player is stuck, for a caller who asks on every tick. The search takes a fifth of a second.
#[derive(Clone, Debug, Default)]
pub struct StuckVerdict {
    /// The last tick at which the player was known to be stuck, the player as it was when that was proved, and the
    /// objects then.
    known: Option<(u32, Object, Objects)>,
}

impl StuckVerdict {
    /// Whether the player [is stuck](is_stuck) in `simulation`. No input frees a stuck body, so it is still stuck a tick
    /// later unless it has been put elsewhere or changed, or the objects have.
    ///
    /// # Errors
    /// As for [`freedom`].
    pub fn is_stuck(&mut self, simulation: &Simulation, player: usize) -> Result<bool, SimError> {
        let state = simulation.state();
        let Some(now) = state.players.get(player).filter(|now| now.present) else { return Ok(false) };
        if let Some((tick, then, objects)) = &mut self.known
            && (*tick..=tick.saturating_add(1)).contains(&state.tick)
            && simulation.reports().get(player).is_some_and(|report| report.placed.is_none() || *tick == state.tick)
            && (now.body.position.origin_in(then.cell()) - then.origin()).max_abs() < SAME_TRAP
            && (now.spec, &state.objects) == (then.spec, &*objects)
        {
            *tick = state.tick;
            return Ok(true);
        }
        let stuck = is_stuck(&mut simulation.clone(), state, player)?;
        self.known = stuck.then(|| (state.tick, now.clone(), state.objects.clone()));
        Ok(stuck)
    }
}

/// Where the body comes to rest, unless its [`freedom`] is [`Freedom::Free`]. This takes far less searching than telling
/// the other two apart.
pub fn held_at(scratch: &mut Simulation, state: &State, player: usize) -> Result<Option<Position>, SimError> {
    let Some(mut search) = Search::new(scratch, state, player) else { return Ok(None) };
    // The order of the tries matters only to the rest of the search, and a run is away in fewer ticks than a walk.
    search.gaits.swap(0, 1);
    Ok((!search.finds_ordinary_way()?).then_some(search.home))
}

/// Whether the player's body stays where it is if the keys are let go. It works in `scratch`, as [`freedom`] does.
pub fn has_settled(scratch: &mut Simulation, state: &State, player: usize) -> Result<bool, SimError> {
    let Some(mut search) = Search::new(scratch, state, player) else { return Ok(true) };
    search.go_to(0);
    for _ in 0..TICKS_PER_SECOND {
        search.step(&InputFrame::IDLE)?;
        if search.offset_of(search.scratch.state()).max_abs() >= SETTLED {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Search<'a> {
    scratch: &'a mut Simulation,
    /// The place to get away from.
    home: Position,
    /// States that input has led to, with the one player.
    stages: Vec<State>,
    gaits: [(Option<Fx>, Option<Fx>); GAITS.len()],
}

impl<'a> Search<'a> {
    fn new(scratch: &'a mut Simulation, state: &State, player: usize) -> Option<Self> {
        let mut player = state.players.get(player).filter(|player| player.present)?.clone();
        // A jump that is being charged holds the body only for as long as its player likes.
        player.legs.animation.iter_mut().for_each(|animation| animation.charge(false));
        let (home, alone) = (player.body.position, State::new(vec![player], state.objects.clone()));
        Some(Self { scratch, home, stages: vec![alone], gaits: GAITS })
    }

    fn finds_ordinary_way(&mut self) -> Result<bool, SimError> {
        // A body in flight is judged where it comes down, unless that is away already.
        if !self.stages[0].players[0].body.is_grounded() {
            if self.hold(0, InputFrame::IDLE)? {
                return Ok(true);
            }
            self.home = self.scratch.state().players[0].body.position;
            self.stages = vec![self.scratch.state().clone()];
        }
        Ok(self.try_headings(0, HEADINGS)? || (self.open_doors()? && self.try_headings(0, HEADINGS)?))
    }

    /// The rest of the search, once the ordinary tries have failed.
    fn finds_any_way(&mut self) -> Result<bool, SimError> {
        for stage in 1..MAX_STAGES {
            if stage < self.stages.len() && self.try_headings(stage, HEADINGS)? {
                return Ok(true);
            }
        }
        if self.try_headings(0, FINE_HEADINGS)? {
            return Ok(true);
        }
        for seed in 0..RANDOM_BOUTS {
            self.go_to(0);
            for input in RandomKeys::new(seed).take(BOUT_TICKS as usize) {
                if self.step(&input)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Tries every gait in `count` directions, which is a power of two.
    fn try_headings(&mut self, stage: usize, count: u32) -> Result<bool, SimError> {
        let facing = self.stages[stage].players[0].body.position.heading;
        for (rate, jump) in self.gaits {
            for turn in 0..count {
                // Back the way it came first, and then directions far apart, since most bodies are free.
                let heading = facing + Angle((turn ^ 1).reverse_bits());
                let input = InputFrame {
                    forward: InputFrame::FULL,
                    look: InputFrame::look_between(facing, heading),
                    run: rate.is_some(),
                    events: rate.map(InputEvent::RunRate).into_iter().chain(jump.map(InputEvent::Jump)).collect(),
                    ..InputFrame::IDLE
                };
                if self.hold(stage, input)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Puts first a stage in which every closed door within reach has been used. Says whether there was any.
    fn open_doors(&mut self) -> Result<bool, SimError> {
        let (home, start) = (self.home, &self.stages[0]);
        let is_closed_door_in_reach = |object: &&Object| {
            let apart = object.centre() - home.origin_in(object.cell());
            matches!(object.behaviour, Behaviour::Door { .. })
                && !start.objects.is_open(object.id, object.behaviour)
                && apart.max_abs() < USE_RANGE * 2 + object.pick_sphere.unwrap_or_default().radius
        };
        let events: Vec<_> = self.scratch.streamer_mut().ask(|view| {
            let doors = view.objects_around(&start.objects, home.cell).filter(is_closed_door_in_reach);
            doors.flat_map(|door| [InputEvent::Select(Some(door.id)), InputEvent::Use]).collect()
        })?;
        if events.is_empty() {
            return Ok(false);
        }
        self.go_to(0);
        self.step(&InputFrame { events, ..InputFrame::IDLE })?;
        self.stages.insert(0, self.scratch.state().clone());
        Ok(true)
    }

    /// Gives `input` and goes on holding its axes, until the body is away or gets no further.
    fn hold(&mut self, stage: usize, mut input: InputFrame) -> Result<bool, SimError> {
        self.go_to(stage);
        let (mut spot, mut waited) = (self.offset_of(self.scratch.state()), 0);
        for _ in 0..MAX_TRY_TICKS {
            if self.step(&input)? {
                return Ok(true);
            }
            input.look = 0;
            input.events.clear();
            let offset = self.offset_of(self.scratch.state());
            (spot, waited) = if is_same_spot(spot, offset) { (spot, waited + 1) } else { (offset, 0) };
            let is_grounded = self.scratch.state().players[0].body.is_grounded();
            if waited >= PATIENCE_TICKS * if is_grounded { 1 } else { 4 } {
                break;
            }
        }
        let reached = self.scratch.state();
        if self.stages.len() < MAX_STAGES && !self.stages.iter().any(|known| self.is_same_stage(known, reached)) {
            self.stages.push(reached.clone());
        }
        Ok(false)
    }

    fn is_same_stage(&self, one: &State, other: &State) -> bool {
        let (body, other_body) = (&one.players[0].body, &other.players[0].body);
        is_same_spot(self.offset_of(one), self.offset_of(other))
            && body.is_grounded() == other_body.is_grounded()
            // The obstacle that a body remembers steers its next try.
            && is_same_spot(body.sliding_normal.unwrap_or_default(), other_body.sliding_normal.unwrap_or_default())
            && one.objects == other.objects
    }

    fn go_to(&mut self, stage: usize) {
        self.scratch.state_mut().clone_from(&self.stages[stage]);
    }

    /// Takes one step, and says whether the body is then away. Jumping on the spot is no way out, but falling is.
    fn step(&mut self, input: &InputFrame) -> Result<bool, SimError> {
        self.scratch.step(std::slice::from_ref(input))?;
        let offset = self.offset_of(self.scratch.state());
        let is_jumping = offset.z > Fx::ZERO && !self.scratch.state().players[0].body.is_grounded();
        let away = if is_jumping { offset.horizontal() } else { offset };
        Ok(away.length_squared() >= ESCAPE_DISTANCE.squared())
    }

    fn offset_of(&self, state: &State) -> Vec3 {
        state.players[0].body.position.origin_in(self.home.cell) - self.home.origin
    }
}

fn is_same_spot(one: Vec3, other: Vec3) -> bool {
    (one - other).max_abs() < SPOT
}
