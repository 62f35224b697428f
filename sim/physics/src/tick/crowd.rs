//! Finds the other bodies that a body may run into, when players are solid.

use super::squares::{Square, Squares};
use super::{Player, State};
use crate::geometry::Sphere;
use crate::math::{Fx, Vec3, Wide};
use crate::rules::{Rules, Switch};
use crate::transition::{Mover, Neighbour};
use crate::world::{CellSet, LandblockId, Position, View};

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

#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    /// Where the present players were at the survey, by square.
    squares: Squares,
    /// The square and number of each of those players, in order of number.
    surveyed: Vec<(Square, u32)>,
    /// Where each player is now, by number.
    footprints: Vec<Footprint>,
    choice: Choice,
    /// Room for the numbers of the players whom a search finds.
    found: Vec<u32>,
    /// The squared distances and numbers of the players who were last found near.
    nearest: Vec<(Wide, u32)>,
    neighbours: Vec<Neighbour>,
}

/// A circle that a body stays within, whichever way it faces.
#[derive(Clone, Copy, Debug)]
struct Footprint {
    /// Its feet, [on the map](on_map).
    centre: Vec3,
    radius: Fx,
}

/// Which others count as a body's neighbours.
#[derive(Clone, Copy, Debug, Default)]
enum Choice {
    /// Players pass through each other.
    #[default]
    Nobody,
    /// The nearest that it can touch. No footprint has a larger radius than `widest`, and none has moved further than
    /// `drift` on either axis since the survey.
    Nearest { widest: Fx, drift: Fx },
    /// The lowest-numbered within this many squares.
    Numbered { reach: i32 },
}

impl Crowd {
    /// Notes where everyone is. Call it before a tick, and after any body has been placed.
    #[inline]
    pub(super) fn survey(&mut self, state: &State, rules: Rules) {
        self.choice = if state.solid_players { self.survey_solid_players(state, rules) } else { Choice::Nobody };
    }

    fn survey_solid_players(&mut self, state: &State, rules: Rules) -> Choice {
        self.footprints.clear();
        self.footprints.extend(state.players.iter().map(footprint));
        self.found.resize(state.players.len() + 1, 0);
        let present = state.players.iter().zip(&self.footprints).zip(0..).filter(|((player, _), _)| player.present);
        let widths = present.clone().map(|((player, footprint), _)| (player, footprint.radius));
        let (choice, side) = if rules.has(Switch::NearestPlayers) {
            let widest = widths.map(|(_, width)| width).max().unwrap_or_default();
            (Choice::Nearest { widest, drift: Fx::ZERO }, SQUARE)
        } else {
            let extents = widths.map(|(player, width)| width + player.spec.scale.max(Fx::ONE) * NUMBERED_STRIDE);
            let reach = 2 * extents.max().unwrap_or_default().ceil() / NUMBERED_SQUARE + 1;
            (Choice::Numbered { reach }, NUMBERED_SQUARE)
        };
        self.surveyed.clear();
        self.surveyed.extend(present.map(|((_, footprint), number)| (square_of(footprint.centre, side), number)));
        self.squares.fill(&self.surveyed);
        choice
    }

    /// Notes that player `number` has made its one move since the survey.
    #[inline]
    pub(super) fn moved(&mut self, number: u32, to: &Position) {
        if let Choice::Nearest { drift, .. } = &mut self.choice {
            let from = std::mem::replace(&mut self.footprints[number as usize].centre, on_map(to));
            *drift = (on_map(to) - from).max_abs().max(*drift);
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
            Choice::Nearest { widest, drift } => {
                self.gather_nearest(view, state, number, from, travel, [widest, drift])
            }
            Choice::Numbered { reach } => self.gather_numbered(state, number, from, reach),
        }
        &self.neighbours
    }

    fn gather_nearest(
        &mut self,
        view: &View<'_>,
        state: &State,
        number: u32,
        from: &Position,
        travel: Fx,
        [widest, drift]: [Fx; 2],
    ) {
        let (centre, reach) = (on_map(from), self.footprints[number as usize].radius + travel);
        let corners =
            [-(reach + widest + drift), reach + widest + drift].map(|by| square_of(centre + Vec3::splat(by), SQUARE));
        // Who is near is a matter of chance, so this rough test has no branch for the processor to guess.
        let (found, footprints, mut count) = (&mut self.found[..], &self.footprints[..], 0);
        let rough = |length: Fx| length.to_bits() >> 24;
        let limit = rough(reach + widest).saturating_add(3).saturating_pow(2);
        self.squares.visit(
            corners,
            #[inline(always)]
            |listed, column| {
                for &(square, other) in listed {
                    let apart = footprints[other as usize].centre - centre;
                    let (x, y) = (rough(apart.x), rough(apart.y));
                    let is_near = x.wrapping_mul(x).wrapping_add(y.wrapping_mul(y)) <= limit;
                    found[count] = other;
                    count += usize::from(is_near & (square[0] == column.unwrap_or(square[0])) & (other != number));
                }
            },
        );

        let player = &state.players[number as usize];
        self.nearest.clear();
        for &other_number in &self.found[..count] {
            let other = &state.players[other_number as usize];
            let at = &other.body.position;
            let is_joined =
                || are_cells_joined(view, (&player.spec.scaled_mover(), from), (&other.spec.scaled_mover(), at));
            let apart = from.cell.point_from(at.cell, at.origin) - from.origin;
            if apart.horizontal().length_squared() <= (reach + self.footprints[other_number as usize].radius).squared()
                && is_obstacle(other)
                && (is_one_space(from, at) || is_joined())
            {
                self.nearest.push((apart.length_squared(), other_number));
            }
        }
        self.nearest.sort_unstable();
        for &(_, other) in self.nearest.iter().take(MAX_NEAREST) {
            add_spheres(&mut self.neighbours, &state.players[other as usize], other);
        }
    }

    fn gather_numbered(&mut self, state: &State, number: u32, from: &Position, reach: i32) {
        let corners @ [[west, south], [east, north]] =
            [-reach, reach].map(|by| square_of(on_map(from), NUMBERED_SQUARE).map(|part| part + by));
        self.squares.visit(corners, |listed, wanted| {
            for &([column, row], other_number) in listed {
                let is_near = wanted.map_or(west..=east, |wanted| wanted..=wanted).contains(&column)
                    && (south..=north).contains(&row);
                let other = &state.players[other_number as usize];
                if is_near && other_number != number && is_obstacle(other) {
                    add_spheres(&mut self.neighbours, other, other_number);
                }
            }
        });
        self.neighbours.sort_unstable_by_key(|neighbour| {
            (neighbour.player, neighbour.sphere.centre.z, neighbour.sphere.centre, neighbour.sphere.radius)
        });
        self.neighbours.truncate(MAX_NUMBERED);
    }
}

fn is_obstacle(player: &Player) -> bool {
    player.present && !player.spec.mover.ethereal
}

/// Whether both are in one cell, or both outdoors.
fn is_one_space(first: &Position, second: &Position) -> bool {
    first.cell == second.cell || !(first.cell.is_indoor() || second.cell.is_indoor())
}

/// Whether portals lead from one body's cell to the other's, between the two, so that they can touch. Dungeons overlap
/// each other in space, and the land too.
pub fn are_cells_joined(view: &View<'_>, first: (&Mover, &Position), second: (&Mover, &Position)) -> bool {
    // The search starts indoors, since from outdoors it finds no way into a building of another landblock.
    let ((inner, from), (outer, to)) = if first.1.cell.is_indoor() { (first, second) } else { (second, first) };
    if is_one_space(from, to) {
        return true;
    }
    let centre = inner.foot_at(from).centre;
    let other = outer.foot_at(to).moved(from.cell.offset_of(to.cell));
    let mut cells = CellSet::default();
    cells.search(view, from.cell, &[Sphere { centre, radius: (other.centre - centre).length() + other.radius }]);
    cells.cells().iter().any(|cell| cell.id == to.cell || !(cell.id.is_indoor() || to.cell.is_indoor()))
}

#[inline(always)]
fn add_spheres(neighbours: &mut Vec<Neighbour>, player: &Player, number: u32) {
    let (Player { spec, body, .. }, cell) = (player, player.body.position.cell);
    // The usual body needs no scaling or turning.
    if spec.scale == Fx::ONE
        && let Some(head) = spec.mover.head
        && spec.mover.is_symmetric()
    {
        let place = |sphere: Sphere| Neighbour { player: number, cell, sphere: sphere.moved(body.position.origin) };
        return neighbours.extend([place(spec.mover.foot), place(head)]);
    }
    neighbours.extend(Neighbour::of_body(number, &spec.scaled_mover(), &body.position));
}

fn footprint(player: &Player) -> Footprint {
    let mover = player.spec.scaled_mover();
    let of_sphere = |sphere: Sphere| sphere.centre.horizontal().max_abs() * 2 + sphere.radius;
    let radius = of_sphere(mover.foot).max(mover.head.map_or(Fx::ZERO, of_sphere));
    Footprint { centre: on_map(&player.body.position), radius }
}

/// The feet, measured from the south-west corner of the world and with no height.
#[inline]
fn on_map(position: &Position) -> Vec3 {
    position.origin.horizontal() + LandblockId(0).offset_of(position.cell.landblock())
}

/// `side` is a power of two.
#[inline]
fn square_of(point: Vec3, side: i32) -> Square {
    [point.x, point.y].map(|part| part.floor() >> side.trailing_zeros())
}
