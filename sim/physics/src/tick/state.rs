//! Everything that changes from tick to tick.

use super::{BodySpec, Gait};
use crate::math::Fx;
use crate::transition::Body;
use crate::world::{Entities, EntityId, Position};

/// The whole state of a run. With the world and the inputs, it decides every later state.
#[derive(Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// How many steps have been taken.
    pub tick: u32,
    /// The players, by number. One who leaves keeps its number.
    pub players: Vec<Player>,
    /// Which doors have been used, and which items picked up.
    pub entities: Entities,
    /// Players block each other. In the game they do not. This is fixed for a whole run.
    pub solid_players: bool,
}

impl State {
    /// Tick 0, with players who pass through each other.
    pub fn new(players: Vec<Player>, entities: Entities) -> Self {
        Self { players, entities, ..Self::default() }
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { players: self.players.clone(), entities: self.entities.clone(), ..*self }
    }

    /// Keeps the memory that `self` has, so that saving a state on every tick allocates nothing.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        (self.tick, self.solid_players) = (source.tick, source.solid_players);
        self.players.clone_from(&source.players);
        self.entities.toggled.clone_from(&source.entities.toggled);
        self.entities.taken.clone_from(&source.entities.taken);
        self.entities.closing.clone_from(&source.entities.closing);
    }
}

/// One player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// Its kind of body.
    pub spec: BodySpec,
    /// Its body, which stays as it was while the player is not in the world.
    pub body: Body,
    /// It is in the world.
    pub present: bool,
    /// How many times 4 m/s it runs.
    pub run_rate: Fx,
    /// What it has selected.
    pub selection: Option<EntityId>,
    /// How its input becomes motion. Choose it before the player's first tick.
    pub gait: Gait,
}

impl Player {
    /// A player in the world with exactly this body, and the steady gait.
    pub fn new(spec: BodySpec, body: Body) -> Self {
        Self { spec, body, present: true, run_rate: spec.run_rate(), selection: None, gait: Gait::STEADY }
    }
}

/// How a player begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// At rest here, or as near as there is room, and on the ground if that is within a step.
    Spawn(Position),
    /// With exactly this body, unchecked.
    Body(Body),
    /// Not in the world, until it joins.
    Absent,
}

impl Start {
    /// Where the player asks to begin, unless it is absent.
    pub fn position(&self) -> Option<Position> {
        match *self {
            Self::Spawn(at) | Self::Body(Body { position: at, .. }) => Some(at),
            Self::Absent => None,
        }
    }
}
