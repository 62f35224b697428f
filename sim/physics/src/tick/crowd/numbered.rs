//! Whom a solid player meets under version 1 of the rules: the lowest-numbered others that were around when the tick
//! began, or when anyone was last placed.

use super::width_of;
use crate::math::Fx;
use crate::tick::State;
use crate::world::{Object, Position};

/// A body is tested against at most this many spheres of others.
pub(super) const MAX_SPHERES: usize = 128;
/// The side of a square, in metres.
const SQUARE: i32 = 8;
/// How far a body of scale 1 can go in a tick, or look for room, in metres.
const STRIDE: i32 = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct Numbered {
    /// The square and the turn of each body that was present, in order of turn.
    squares: Vec<([i32; 2], u32)>,
    /// How many squares apart two bodies can be and still meet.
    reach: u32,
}

impl Numbered {
    pub fn survey(&mut self, state: &State) {
        let present = state.active().zip(0..).filter(|(object, _)| object.present);
        let extent = |object: &Object| width_of(&object.mover()) + object.spec.scale.max(Fx::ONE) * STRIDE;
        let greatest = present.clone().map(|(object, _)| extent(object)).max().unwrap_or_default();
        self.reach = (2 * greatest.ceil() / SQUARE + 1).unsigned_abs();
        self.squares.clear();
        self.squares.extend(present.map(|(object, turn)| (square_of(&object.body.position), turn)));
    }

    /// The turns of the bodies around `at`, in ascending order.
    pub fn around(&self, at: &Position) -> impl Iterator<Item = u32> {
        let [column, row] = square_of(at);
        let is_near = move |[x, y]: [i32; 2]| x.abs_diff(column).max(y.abs_diff(row)) <= self.reach;
        self.squares.iter().filter(move |&&(square, _)| is_near(square)).map(|&(_, turn)| turn)
    }
}

fn square_of(position: &Position) -> [i32; 2] {
    let point = position.on_map();
    [point.x, point.y].map(|part| part.floor().div_euclid(SQUARE))
}
