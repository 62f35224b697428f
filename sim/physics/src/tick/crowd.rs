//! Finds the other bodies that a body may run into, when players are solid.

use super::State;
use crate::math::Fx;
use crate::transition::Neighbour;
use crate::world::{LANDBLOCK_SIZE, Position};

/// A body is tested against at most this many spheres of others, those of the lowest-numbered players first.
const MAX_NEIGHBOURS: usize = 128;

/// The side of the squares that bodies are sorted into, in metres.
const SQUARE: i32 = 8;

/// How far a body of scale 1 can go in a tick by its legs and its velocity together, in metres. It also covers the
/// rings in which a body looks for room.
const STRIDE: i32 = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    /// Each present player's square and number, sorted.
    squares: Vec<([i32; 2], u32)>,
    /// How many squares apart two bodies can start a tick and still meet in it.
    reach: i32,
    neighbours: Vec<Neighbour>,
}

impl Crowd {
    /// Notes where everyone is. Call it before a tick, and after any body has been placed.
    pub(super) fn survey(&mut self, state: &State) {
        self.squares.clear();
        if !state.solid_players {
            return;
        }
        let present = state.players.iter().zip(0..).filter(|(player, _)| player.present);
        self.squares.extend(present.clone().map(|(player, number)| (square_of(&player.body.position), number)));
        self.squares.sort_unstable();
        let extents = present.map(|(player, _)| {
            let mover = player.spec.scaled_mover();
            let spheres = [mover.foot].into_iter().chain(mover.head);
            let width = spheres
                .map(|sphere| sphere.centre.horizontal().max_abs() * 2 + sphere.radius)
                .max()
                .unwrap_or_default();
            (width + player.spec.scale.max(Fx::ONE) * STRIDE).ceil()
        });
        self.reach = 2 * extents.max().unwrap_or(0) / SQUARE + 1;
    }

    /// The spheres, as they are now, of the players but `except` who are near `position`.
    #[inline]
    pub(super) fn near(&mut self, state: &State, position: &Position, except: u32) -> &[Neighbour] {
        self.neighbours.clear();
        if !self.squares.is_empty() {
            self.gather(state, square_of(position), except);
        }
        &self.neighbours
    }

    fn gather(&mut self, state: &State, [column, row]: [i32; 2], except: u32) {
        for x in column - self.reach..=column + self.reach {
            let first = self.squares.partition_point(|&(square, _)| square < [x, row - self.reach]);
            for &(_, number) in self.squares[first..].iter().take_while(|&&(square, _)| square <= [x, row + self.reach])
            {
                let other = &state.players[number as usize];
                if number != except && other.present && !other.spec.mover.ethereal {
                    let spheres = other.spec.scaled_mover().spheres_at(&other.body.position);
                    self.neighbours.extend(spheres.map(|sphere| Neighbour {
                        player: number,
                        cell: other.body.position.cell,
                        sphere,
                    }));
                }
            }
        }
        self.neighbours.sort_unstable_by_key(|neighbour| {
            (neighbour.player, neighbour.sphere.centre.z, neighbour.sphere.centre, neighbour.sphere.radius)
        });
        self.neighbours.truncate(MAX_NEIGHBOURS);
    }
}

fn square_of(position: &Position) -> [i32; 2] {
    let (column, row) = position.cell.landblock().grid();
    [(column, position.origin.x), (row, position.origin.y)]
        .map(|(block, part)| block * (LANDBLOCK_SIZE / SQUARE) + part.floor().div_euclid(SQUARE))
}
