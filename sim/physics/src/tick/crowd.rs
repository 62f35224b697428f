//! Finds the other bodies that a body may run into, when players are solid.

use super::{Player, State};
use crate::geometry::Sphere;
use crate::math::{Fx, Wide};
use crate::rules::{Rules, Switch};
use crate::transition::{Mover, Neighbour};
use crate::world::{CellSet, LANDBLOCK_SIZE, Position, View};

/// A body is tested against at most this many others: the nearest.
const MAX_NEAREST: usize = 256;
/// The side of the squares that bodies are sorted into, in metres.
const SQUARE: i32 = 2;

/// Under version 1, a body is tested against at most this many spheres of others, the lowest-numbered players' first.
const MAX_NUMBERED: usize = 128;
/// The side of that version's squares, in metres. They are filled once a tick.
const NUMBERED_SQUARE: i32 = 8;
/// How far a body of scale 1 can go in a tick under that version, or look for room, in metres.
const NUMBERED_STRIDE: i32 = 5;

/// A column and a row of squares, counted over the whole world.
type Square = [i32; 2];

#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    /// Each present player's square and number, sorted.
    squares: Vec<(Square, u32)>,
    /// Each player's [`half_width`], by number.
    half_widths: Vec<Fx>,
    choice: Choice,
    /// The squared distances and numbers of the players who were last found near.
    nearest: Vec<(Wide, u32)>,
    neighbours: Vec<Neighbour>,
}

/// Which others count as a body's neighbours.
#[derive(Clone, Copy, Debug, Default)]
enum Choice {
    /// Players pass through each other.
    #[default]
    Nobody,
    /// The nearest that it can touch. No body reaches further sideways from its feet than `widest`.
    Nearest { widest: Fx },
    /// The lowest-numbered within this many squares.
    Numbered { reach: i32 },
}

impl Crowd {
    /// Notes where everyone is. Call it before a tick, and after any body has been placed.
    pub(super) fn survey(&mut self, state: &State, rules: Rules) {
        self.squares.clear();
        if !state.solid_players {
            self.choice = Choice::Nobody;
            return;
        }
        self.half_widths.clear();
        self.half_widths.extend(state.players.iter().map(half_width));
        let present = state.players.iter().zip(0..).filter(|(player, _)| player.present);
        let widths = present.clone().map(|(player, number)| (player, self.half_widths[number as usize]));
        let side = if rules.has(Switch::NearestPlayers) {
            self.choice = Choice::Nearest { widest: widths.map(|(_, width)| width).max().unwrap_or_default() };
            SQUARE
        } else {
            let extents = widths.map(|(player, width)| width + player.spec.scale.max(Fx::ONE) * NUMBERED_STRIDE);
            self.choice =
                Choice::Numbered { reach: 2 * extents.max().unwrap_or_default().ceil() / NUMBERED_SQUARE + 1 };
            NUMBERED_SQUARE
        };
        self.squares.extend(present.map(|(player, number)| (square_of(&player.body.position, side), number)));
        self.squares.sort_unstable();
    }

    /// Notes that player `number` has moved since the survey.
    #[inline]
    pub(super) fn moved(&mut self, number: u32, from: &Position, to: &Position) {
        if !matches!(self.choice, Choice::Nearest { .. }) {
            return;
        }
        let (old, new) = ((square_of(from, SQUARE), number), (square_of(to, SQUARE), number));
        if old != new
            && let Ok(index) = self.squares.binary_search(&old)
        {
            self.squares.remove(index);
            self.squares.insert(self.squares.partition_point(|&entry| entry < new), new);
        }
    }

    /// The spheres, as they are now, of the others whom player `number` may meet within `travel` metres of `from`.
    #[inline]
    pub(super) fn near(
        &mut self,
        view: &View<'_>,
        state: &State,
        number: u32,
        from: &Position,
        travel: Fx,
    ) -> &[Neighbour] {
        self.neighbours.clear();
        match self.choice {
            Choice::Nobody => {}
            Choice::Nearest { widest } => self.gather_nearest(view, state, number, from, travel, widest),
            Choice::Numbered { reach } => self.gather_numbered(state, number, from, reach),
        }
        &self.neighbours
    }

    fn gather_nearest(&mut self, view: &View<'_>, state: &State, number: u32, from: &Position, travel: Fx, widest: Fx) {
        let mover = state.players[number as usize].spec.scaled_mover();
        let reach = self.half_widths[number as usize] + travel;
        let shifted = |by: Fx| Position { origin: from.origin.map(|part| part + by), ..*from };
        let corners = [-(reach + widest), reach + widest].map(|by| square_of(&shifted(by), SQUARE));
        self.nearest.clear();
        for (other, other_number) in obstacles_in(&self.squares, corners, state, number) {
            let at = &other.body.position;
            let apart = at.origin_in(from.cell) - from.origin;
            if apart.horizontal().length_squared() <= (reach + self.half_widths[other_number as usize]).squared()
                && are_cells_joined(view, (&mover, from), (&other.spec.scaled_mover(), at))
            {
                self.nearest.push((apart.length_squared(), other_number));
            }
        }
        self.nearest.sort_unstable();
        for &(_, other) in self.nearest.iter().take(MAX_NEAREST) {
            self.neighbours.extend(spheres_of(&state.players[other as usize], other));
        }
    }

    fn gather_numbered(&mut self, state: &State, number: u32, from: &Position, reach: i32) {
        let corners = [-reach, reach].map(|by| square_of(from, NUMBERED_SQUARE).map(|part| part + by));
        for (other, other_number) in obstacles_in(&self.squares, corners, state, number) {
            self.neighbours.extend(spheres_of(other, other_number));
        }
        self.neighbours.sort_unstable_by_key(|neighbour| {
            (neighbour.player, neighbour.sphere.centre.z, neighbour.sphere.centre, neighbour.sphere.radius)
        });
        self.neighbours.truncate(MAX_NUMBERED);
    }
}

/// The solid players, but for `except`, in the squares from a south-west corner to a north-east one.
fn obstacles_in<'a>(
    squares: &'a [(Square, u32)],
    [[west, south], [east, north]]: [Square; 2],
    state: &'a State,
    except: u32,
) -> impl Iterator<Item = (&'a Player, u32)> {
    // A body of absurd speed asks for millions of columns, so only those between the outermost players are searched.
    let [westmost, eastmost] = [squares.first(), squares.last()].map(|entry| entry.map_or(0, |(square, _)| square[0]));
    let entries = (west.max(westmost)..=east.min(eastmost)).flat_map(move |column| {
        let first = squares.partition_point(|&(square, _)| square < [column, south]);
        squares[first..].iter().take_while(move |&&(square, _)| square <= [column, north])
    });
    let players = entries.map(|&(_, number)| (&state.players[number as usize], number));
    players.filter(move |&(player, number)| number != except && player.present && !player.spec.mover.ethereal)
}

/// Whether portals lead from one body's cell to the other's, between the two, so that they can touch. Dungeons overlap
/// each other in space, and the land too.
pub fn are_cells_joined(view: &View<'_>, first: (&Mover, &Position), second: (&Mover, &Position)) -> bool {
    // The search starts indoors, since from outdoors it finds no way into a building of another landblock.
    let ((inner, from), (outer, to)) = if first.1.cell.is_indoor() { (first, second) } else { (second, first) };
    if from.cell == to.cell || !from.cell.is_indoor() {
        return true;
    }
    let centre = inner.foot_at(from).centre;
    let other = outer.foot_at(to).moved(from.cell.offset_of(to.cell));
    let mut cells = CellSet::default();
    cells.search(view, from.cell, &[Sphere { centre, radius: (other.centre - centre).length() + other.radius }]);
    cells.cells().iter().any(|cell| cell.id == to.cell || !(cell.id.is_indoor() || to.cell.is_indoor()))
}

fn spheres_of(player: &Player, number: u32) -> impl Iterator<Item = Neighbour> + use<> {
    let position = player.body.position;
    let spheres = player.spec.scaled_mover().spheres_at(&position);
    spheres.map(move |sphere| Neighbour { player: number, cell: position.cell, sphere })
}

/// How far a body reaches sideways from its feet at most, whichever way it faces.
fn half_width(player: &Player) -> Fx {
    let mover = player.spec.scaled_mover();
    let of_sphere = |sphere: Sphere| sphere.centre.horizontal().max_abs() * 2 + sphere.radius;
    of_sphere(mover.foot).max(mover.head.map_or(Fx::ZERO, of_sphere))
}

fn square_of(position: &Position, side: i32) -> Square {
    let (column, row) = position.cell.landblock().grid();
    [(column, position.origin.x), (row, position.origin.y)]
        .map(|(block, part)| block * (LANDBLOCK_SIZE / side) + part.floor().div_euclid(side))
}
