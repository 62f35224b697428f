//! How a run begins.

use doorstep_physics::math::Fx;
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{BodySpec, Start, State};
use doorstep_physics::world::{Legs, ObjectId, Objects, Steering, TouchRecords};

/// All that decides tick 0 of a run, apart from the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opening {
    /// The players, by number.
    pub players: Vec<Entrant>,
    /// How the objects differ from those that the world begins with.
    pub objects: Objects,
    /// Players block each other.
    pub solid_players: bool,
}

/// How one player begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entrant {
    /// The player's kind of body.
    pub spec: BodySpec,
    /// Where the player begins.
    pub start: Start,
    /// The player has left the world, and `start` is what it left behind.
    pub left: bool,
    /// How many times 4 m/s the player runs.
    pub run_rate: Fx,
    /// What the player has selected.
    pub selection: Option<ObjectId>,
    /// What the player's legs are doing.
    pub legs: Legs,
    /// The player's order, and what it sticks to.
    pub steering: Steering,
    /// What the player is touching. A player who spawns finds that out anew.
    pub touches: TouchRecords,
}

impl Entrant {
    /// A player who runs as fast as its skill allows and has nothing selected.
    pub fn new(spec: BodySpec, start: Start) -> Self {
        Self {
            spec,
            start,
            left: false,
            run_rate: spec.run_rate(),
            selection: None,
            legs: Legs::at_rest(spec.gait),
            steering: Steering::default(),
            touches: TouchRecords::default(),
        }
    }
}

impl Opening {
    /// One player in an untouched world.
    pub fn solo(spec: BodySpec, start: Start) -> Self {
        Self { players: vec![Entrant::new(spec, start)], ..Self::default() }
    }

    /// The opening that gives exactly this state, but for the number of the tick.
    pub fn of_state(state: &State) -> Self {
        let players = state.players.iter().map(|player| {
            let never_came = !player.present && player.body.position.cell.0 == 0;
            Entrant {
                spec: player.spec,
                start: if never_came { Start::Absent } else { Start::Body(player.body) },
                left: !player.present && !never_came,
                run_rate: player.run_rate,
                selection: player.selection,
                legs: player.legs,
                steering: player.steering,
                touches: player.touches,
            }
        });
        Self { players: players.collect(), objects: state.objects.clone(), solid_players: state.solid_players }
    }

    /// Replaces the simulation's state. An error comes with the number of the player who could not be added.
    pub fn apply(&self, simulation: &mut Simulation) -> Result<(), (usize, SimError)> {
        *simulation.state_mut() = State::new(Vec::new(), self.objects.clone());
        simulation.state_mut().solid_players = self.solid_players;
        for (number, entrant) in self.players.iter().enumerate() {
            simulation.add_player(entrant.spec, entrant.start).map_err(|error| (number, error))?;
            if entrant.left {
                simulation.state_mut().players[number].present = false;
            }
        }
        // A change to the state makes the simulation survey all its players again, so the rest is set in one go.
        for (player, entrant) in simulation.state_mut().players.iter_mut().zip(&self.players) {
            (player.run_rate, player.selection) = (entrant.run_rate, entrant.selection);
            (player.legs, player.steering) = (entrant.legs.fitted_to(entrant.spec.gait), entrant.steering);
            if !matches!(entrant.start, Start::Spawn(_)) {
                player.touches = entrant.touches;
            }
        }
        Ok(())
    }
}
