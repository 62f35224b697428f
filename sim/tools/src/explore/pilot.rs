//! Makes a walker's input: it picks something awkward nearby, and goes at it for a while.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{InputEvent, InputFrame, State, TICKS_PER_SECOND, USE_RANGE, ground_speed};
use doorstep_physics::transition::Body;
use doorstep_physics::world::Object;
use doorstep_physics::world::{Behaviour, CELL_SIZE, WALKABLE_NORMAL_Z};

use doorstep_audit::geometry::{Face, Geometry, NearSurface, Shape, box_around, opening};
use doorstep_replay::Rng;

/// How far a walker looks for something to go at, in metres.
const SIGHT: Fx = Fx::int(5);
/// The most ticks that the pilot spends on one aim.
const MAX_AIM_TICKS: u32 = 90;
/// The run rates that the pilot uses, up to the game's best.
const RUN_RATES: [Fx; 5] = [Fx::ONE, Fx::int(2), Fx::int(3), Fx::int(3), Fx::lit("4.5")];

/// Makes one player's input from a seed and from what is near its body, and from nothing else.
pub(super) struct Pilot {
    rng: Rng,
    input: InputFrame,
    ticks_left: u32,
    /// The pilot jumps when this many ticks are left.
    jump_at: Option<u32>,
    /// The player's body before the last tick, if that tick only held the axes.
    held_from: Option<Body>,
}

impl Pilot {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), input: InputFrame::IDLE, ticks_left: 0, jump_at: None, held_from: None }
    }

    /// The input for player 0's next tick.
    #[inline]
    pub fn steer(&mut self, geometry: &mut Geometry, state: &State) -> &InputFrame {
        self.input.look = 0;
        self.input.events.clear();
        // With the steady gait, the same input again would change nothing either.
        let Object { body, legs, .. } = &state.players[0];
        if self.held_from.as_ref() == Some(body) && legs.animation.is_none() {
            self.ticks_left = self.jump_at.filter(|&at| at < self.ticks_left).map_or(0, |at| at + 1);
        }
        if self.ticks_left == 0 {
            self.choose(geometry, state);
        }
        self.ticks_left -= 1;
        if self.jump_at == Some(self.ticks_left) {
            // Small jumps meet more edges than high ones, which spend their time in open air.
            let tenths = self.rng.one_of([1, 1, 1, 2, 2, 3, 5, 7, 10]);
            self.input.events.push(InputEvent::Jump(Fx::int(tenths) / 10));
        }
        self.held_from = (self.input.look == 0 && self.input.events.is_empty()).then_some(*body);
        &self.input
    }

    fn choose(&mut self, geometry: &mut Geometry, state: &State) {
        let player = &state.players[0];
        let position = player.body.position;
        geometry.focus(position.cell.landblock(), box_around(position.origin, SIGHT));
        let rate = self.choose_pace(player);
        self.use_door(geometry, state);
        self.ticks_left = 2 + self.rng.below(24);
        let target = match self.rng.below(16) {
            0..=5 => self.spot_on_surface(geometry, position.origin),
            6..=8 => self.spot_in_doorway(geometry, player),
            _ => None,
        };
        let heading = match target {
            Some(target) => {
                let (way, speed) = ((target - position.origin).horizontal(), ground_speed(self.input.run, rate));
                let ticks = (way.length() * TICKS_PER_SECOND as i32 / speed).ceil().unsigned_abs();
                self.ticks_left = (ticks + 1 + self.rng.below(10)).min(MAX_AIM_TICKS);
                Angle::heading_of(way)
            }
            None => self.roam(geometry, player),
        };
        self.input.look = InputFrame::look_between(position.heading, heading);
        self.jump_at = self.rng.one_in(4).then(|| self.rng.below(self.ticks_left));
        if self.rng.one_in(24) {
            (self.input.forward, self.input.sidestep, self.input.turn) = (0, 0, 0);
        }
        // If the body happens to be standing, this makes a standing long jump.
        if player.legs.animation.is_some() {
            self.input.events.push(InputEvent::Charge(self.jump_at.is_some()));
        }
    }

    /// Sets the axes to go straight ahead, and gives the run rate.
    fn choose_pace(&mut self, player: &Object) -> Fx {
        let creep = self.rng.one_in(12).then(|| (InputFrame::FULL >> (1 + self.rng.below(6))) + 1);
        (self.input.forward, self.input.sidestep, self.input.turn) = (creep.unwrap_or(InputFrame::FULL), 0, 0);
        self.input.run = !self.rng.one_in(3);
        let rate = if self.input.run { self.rng.one_of(RUN_RATES) } else { player.run_rate };
        if rate != player.run_rate {
            self.input.events.push(InputEvent::RunRate(rate));
        }
        rate
    }

    /// Usually opens a closed door that is near, and now and then closes an open one.
    fn use_door(&mut self, geometry: &Geometry, state: &State) {
        let feet = state.players[0].body.position.origin;
        for object in geometry.landblock().into_iter().flat_map(|landblock| landblock.objects()) {
            if matches!(object.behaviour, Behaviour::Door { .. })
                && (object.centre() - feet).max_abs() < USE_RANGE
                && self.rng.one_in(if state.objects.is_open(object.id, object.behaviour) { 12 } else { 2 })
            {
                self.input.events.extend([InputEvent::Select(Some(object.id)), InputEvent::Use]);
            }
        }
    }

    /// A corner, a seam or a ledge: a point on or just beside the outline of something near.
    fn spot_on_surface(&mut self, geometry: &Geometry, feet: Vec3) -> Option<Vec3> {
        let surfaces = geometry.surfaces(box_around(feet, SIGHT));
        let spot = match surfaces.get(self.rng.below(surfaces.len() as u32) as usize) {
            Some(&NearSurface { surface, offset }) => match &surface.shape {
                Shape::Face(face) => self.spot_on_outline(face)? - offset,
                round => round.nearest(feet + offset + self.rng.angle().forward() * SIGHT) - offset,
            },
            None => self.crease_of_terrain(feet),
        };
        let miss = self.rng.one_of([Fx::ZERO, Fx::ONE / 64, Fx::ONE / 2, Fx::ONE]);
        Some(spot + Vec3::new(self.rng.spread(miss), self.rng.spread(miss), Fx::ZERO))
    }

    fn spot_on_outline(&mut self, face: &Face) -> Option<Vec3> {
        let edge = self.rng.pick(&face.edges)?;
        Some(edge.start + edge.along * if self.rng.one_in(2) { Fx::ZERO } else { edge.length * self.rng.share() })
    }

    /// The nearest corner or middle of an outdoor cell, or the nearest point of one of its borders.
    fn crease_of_terrain(&mut self, feet: Vec3) -> Vec3 {
        let snap = |part: Fx, step: i32| Fx::int((part.floor() + step / 2).div_euclid(step) * step);
        match self.rng.below(4) {
            0 => Vec3 { x: snap(feet.x, CELL_SIZE), ..feet },
            1 => Vec3 { y: snap(feet.y, CELL_SIZE), ..feet },
            2 => feet.map(|part| snap(part, CELL_SIZE / 2)),
            _ => feet.map(|part| snap(part, CELL_SIZE)),
        }
    }

    /// The middle or a jamb of one of its cell's openings or, outdoors, of a doorway that is not far.
    fn spot_in_doorway(&mut self, geometry: &Geometry, player: &Object) -> Option<Vec3> {
        let (position, landblock) = (player.body.position, geometry.landblock()?);
        let portals: Vec<_> = match landblock.cell(position.cell.index()) {
            Some(cell) => cell.portals.iter().map(|portal| (cell, portal)).collect(),
            None => (landblock.contents().buildings.iter())
                .filter(|building| (building.shell.frame.origin - position.origin).max_abs() < Fx::int(CELL_SIZE))
                .flat_map(|building| &building.portals)
                .filter_map(|way_in| {
                    let cell = landblock.cell(way_in.cell)?;
                    Some((cell, cell.portals.get(usize::from(way_in.portal))?))
                })
                .collect(),
        };
        let &(cell, portal) = self.rng.pick(&portals)?;
        let face = opening(cell, portal)?;
        if self.rng.one_in(3) { self.spot_on_outline(&face) } else { Some(face.middle) }
    }

    /// A heading with no point to go to: square to or along a wall or a slope, by the compass, or anywhere.
    fn roam(&mut self, geometry: &Geometry, player: &Object) -> Angle {
        let body = &player.body;
        let ahead = geometry.terrain_at(body.position.origin + self.rng.angle().forward() * SIGHT);
        let slope = ahead.map(|terrain| terrain.normal).filter(|normal| normal.z < WALKABLE_NORMAL_Z);
        let ground = body.contact.map(|contact| contact.plane.normal);
        let facing = [body.sliding_normal, slope, ground].into_iter().flatten().find(|way| !way.horizontal().is_tiny());
        match (self.rng.below(8), facing) {
            (0..=3, Some(normal)) => {
                let degrees = self.rng.one_of([0, 0, 1, 10, 45, 80, 89, 90, 180]) * self.rng.one_of([1, -1]);
                Angle::heading_of(-normal) + Angle::from_degrees(Fx::int(degrees))
            }
            (4, _) => Angle(self.rng.below(8) << 29),
            (5, _) => {
                let axes = [0, InputFrame::FULL, -InputFrame::FULL];
                (self.input.sidestep, self.input.turn) = (self.rng.one_of(axes), self.rng.one_of(axes));
                self.input.forward *= self.rng.one_of([1, 1, 0, -1]);
                body.position.heading
            }
            _ => self.rng.angle(),
        }
    }
}
