//! Everything that changes from tick to tick.

use crate::world::{Body, Object, ObjectId, Objects, Position, View};

/// The whole state of a run. With the world, the inputs and the commands, it decides every later state.
#[derive(Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// How many steps have been taken.
    pub tick: u32,
    /// The objects that input frames control, by number. A player who leaves keeps its number.
    pub players: Vec<Object>,
    /// All other objects, as far as they differ from those that the world begins with.
    pub objects: Objects,
    /// Players block each other. In the game they do not. This is fixed for a whole run.
    pub solid_players: bool,
}

impl State {
    /// Tick 0, with players who pass through each other. Each gets the id of its number.
    pub fn new(mut players: Vec<Object>, objects: Objects) -> Self {
        players.iter_mut().zip(0..).for_each(|(player, number)| player.id = ObjectId::of_player(number));
        Self { players, objects, ..Self::default() }
    }

    /// The object with this id, which may be a player.
    pub fn object<'s>(&'s self, view: &View<'s>, id: ObjectId) -> Option<&'s Object> {
        match id.player() {
            Some(number) => self.players.get(number as usize),
            None => view.object(&self.objects, id),
        }
    }

    /// The objects that have a turn in each tick, in the order of their turns: the players, then the moving objects.
    #[inline]
    pub fn active(&self) -> impl Iterator<Item = &Object> + Clone {
        self.players.iter().chain(self.objects.moving())
    }

    /// The object with this id, if it is [active](Self::active).
    #[inline]
    pub fn active_object(&self, id: ObjectId) -> Option<&Object> {
        self.turn_of(id).map(|turn| self.in_turn(turn))
    }

    /// The place of the object with this id among the [active](Self::active) ones, if it is one of them.
    #[inline]
    pub fn turn_of(&self, id: ObjectId) -> Option<u32> {
        match id.player() {
            Some(number) => ((number as usize) < self.players.len()).then_some(number),
            None => self.objects.moving_index(id).map(|index| (self.players.len() + index) as u32),
        }
    }

    /// The object that has turn number `turn`.
    #[inline]
    pub(super) fn in_turn(&self, turn: u32) -> &Object {
        let turn = turn as usize;
        self.players.get(turn).unwrap_or_else(|| &self.objects.moving[turn - self.players.len()])
    }

    #[inline]
    pub(super) fn in_turn_mut(&mut self, turn: u32) -> &mut Object {
        let (turn, players) = (turn as usize, self.players.len());
        if turn < players { &mut self.players[turn] } else { &mut self.objects.moving[turn - players] }
    }

    /// [`clone_from`](Clone::clone_from), but the moving objects are only as many as in `source`, and may be any.
    pub(super) fn copy_all_but_moving(&mut self, source: &Self) {
        (self.tick, self.solid_players) = (source.tick, source.solid_players);
        self.players.clone_from(&source.players);
        self.objects.copy_all_but_moving(&source.objects);
    }

    /// Clears the selection of every player who has selected this object.
    pub(super) fn deselect(&mut self, id: ObjectId) {
        for player in &mut self.players {
            player.selection.take_if(|selected| *selected == id);
        }
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { players: self.players.clone(), objects: self.objects.clone(), ..*self }
    }

    /// Keeps the memory that `self` has, so that saving a state on every tick allocates nothing.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        (self.tick, self.solid_players) = (source.tick, source.solid_players);
        self.players.clone_from(&source.players);
        self.objects.clone_from(&source.objects);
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
