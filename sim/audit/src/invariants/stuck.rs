//! The invariant `stuck`: some input takes a body away from where it is.

use doorstep_physics::math::Fx;
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{BodySpec, State};
use doorstep_physics::world::{Object, Position, WALKABLE_NORMAL_Z};
use doorstep_replay::{ESCAPE_DISTANCE, Freedom, freedom, held_at};

use crate::finding::{Invariant, NearTrap, Violation, WorldFault};
use crate::flood::pocket;
use crate::geometry::Geometry;

/// Bodies that are held this close together on each axis are taken to be in one trap, in metres.
const SAME_TRAP: Fx = Fx::lit("0.15");

/// Searches for ways out, and remembers what it found.
pub(crate) struct TrapFinder {
    geometry: Geometry,
    /// The first place where a body had only a hard way out.
    pub near_trap: Option<NearTrap>,
    /// If present, where bodies were proved stuck before. A body that is held near there is taken to be stuck too.
    known_traps: Option<Vec<KnownTrap>>,
}

struct KnownTrap {
    rest: Position,
    spec: BodySpec,
    world_fault: Option<WorldFault>,
}

impl TrapFinder {
    pub fn new(geometry: Geometry, trust_known_traps: bool) -> Self {
        Self { geometry, near_trap: None, known_traps: trust_known_traps.then(Vec::new) }
    }

    /// Checks the body of player `number` in `state`, by trying inputs in `scratch`.
    pub fn check(
        &mut self,
        scratch: &mut Simulation,
        state: &State,
        number: u32,
    ) -> Result<Option<Violation>, SimError> {
        let Some(rest) = held_at(scratch, state, number as usize)? else { return Ok(None) };
        let Object { spec, body, .. } = &state.players[number as usize];
        let is_same_trap = |trap: &&KnownTrap| {
            trap.spec == *spec && (rest.origin_in(trap.rest.cell) - trap.rest.origin).max_abs() < SAME_TRAP
        };
        let world_fault = if let Some(trap) = self.known_traps.iter().flatten().find(is_same_trap) {
            trap.world_fault.clone()
        } else {
            // Where the geometry shows that there is no way out, a long search for one is wasted.
            let rules = self.geometry.source().rules();
            self.geometry.set_objects(&state.objects);
            let world_fault = pocket(&mut self.geometry, spec, rules, rest, ESCAPE_DISTANCE);
            if world_fault.is_none() && freedom(scratch, state, number as usize)? != Freedom::Stuck {
                self.near_trap.get_or_insert(NearTrap { tick: state.tick, player: number, position: body.position });
                return Ok(None);
            }
            // From one end of a pocket, its other end can be further than a body has to go.
            let world_fault =
                world_fault.or_else(|| pocket(&mut self.geometry, spec, rules, rest, ESCAPE_DISTANCE * 2));
            if let Some(traps) = &mut self.known_traps {
                traps.push(KnownTrap { rest, spec: *spec, world_fault: world_fault.clone() });
            }
            world_fault
        };
        let footing = match body.contact {
            Some(contact) if contact.walkable => "on the ground",
            Some(contact) if contact.plane.normal.z < WALKABLE_NORMAL_Z => "on a steep slope",
            _ => "in the air",
        };
        let message = format!("is {footing}, and no input takes it {ESCAPE_DISTANCE} m away");
        Ok(Some(Violation { world_fault, ..Violation::new(Invariant::Stuck, None, message) }))
    }
}
