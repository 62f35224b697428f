//! Finds the players and moving objects that a body may run into. Objects at rest are found through their cells.

use super::State;
use super::squares::{Square, Squares};
use crate::geometry::Sphere;
use crate::math::{Fx, Vec3, Wide};
use crate::rules::Switch;
use crate::transition::Others;
use crate::world::{CellSet, LandblockId, Mover, Object, Position, Shape, Shapes, Solid, View};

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

/// Bodies are known here by their places among the [active](State::active) objects.
#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    /// Where the present bodies were at the survey, by square.
    squares: Squares,
    /// The square and number of each of those bodies, in order of number.
    surveyed: Vec<(Square, u32)>,
    /// Where each body is now.
    footprints: Vec<Footprint>,
    choice: Choice,
    /// Room for the numbers of the bodies that a search finds.
    found: Vec<u32>,
    /// The squared distances and numbers of the bodies that were last found near.
    nearest: Vec<(Wide, u32)>,
    /// The numbers of the bodies that were last chosen as obstacles, in the order of testing.
    chosen: Vec<u32>,
    /// Each body's shapes. They are posed when the body is first chosen after it has moved.
    solids: Vec<Solid>,
    is_posed: Vec<bool>,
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
    /// There are only players, who pass through each other.
    #[default]
    Nobody,
    /// The nearest that it can touch. No footprint has a larger radius than `widest`, and none has moved further than
    /// `drift` on either axis since the survey.
    Nearest { widest: Fx, drift: Fx },
    /// The lowest-numbered within this many squares.
    Numbered { reach: i32 },
}

impl Crowd {
    /// Notes where everyone is. Call it before a tick, and after any body has been placed. `for_any_object` says that
    /// the next to ask may be no player.
    #[inline]
    pub(super) fn survey(&mut self, view: &View<'_>, state: &State, for_any_object: bool) {
        let can_meet = for_any_object || state.solid_players || !state.entities.moving().is_empty();
        self.choice = if can_meet { self.survey_bodies(view, state) } else { Choice::Nobody };
    }

    fn survey_bodies(&mut self, view: &View<'_>, state: &State) -> Choice {
        let Some(any) = state.active().next() else { return Choice::Nobody };
        self.footprints.clear();
        self.footprints.extend(state.active().map(|object| footprint(view, object)));
        let count = self.footprints.len();
        self.found.resize(count + 1, 0);
        self.solids.resize_with(count, || Solid::of_body(any.id, &any.spec.mover, &any.body.position));
        self.is_posed.clear();
        self.is_posed.resize(count, false);
        let present = state.active().zip(&self.footprints).zip(0..).filter(|((object, _), _)| object.present);
        let widths = present.clone().map(|((object, footprint), _)| (object, footprint.radius));
        let (choice, side) = if view.rules().has(Switch::NearestPlayers) {
            let widest = widths.map(|(_, width)| width).max().unwrap_or_default();
            (Choice::Nearest { widest, drift: Fx::ZERO }, SQUARE)
        } else {
            let extents = widths.map(|(object, width)| width + object.spec.scale.max(Fx::ONE) * NUMBERED_STRIDE);
            let reach = 2 * extents.max().unwrap_or_default().ceil() / NUMBERED_SQUARE + 1;
            (Choice::Numbered { reach }, NUMBERED_SQUARE)
        };
        self.surveyed.clear();
        self.surveyed.extend(present.map(|((_, footprint), number)| (square_of(footprint.centre, side), number)));
        self.squares.fill(&self.surveyed);
        choice
    }

    /// Notes that body `number` has had its one turn since the survey.
    #[inline]
    pub(super) fn moved(&mut self, number: u32, to: &Position) {
        if let Choice::Nearest { drift, .. } = &mut self.choice {
            let from = std::mem::replace(&mut self.footprints[number as usize].centre, on_map(to));
            *drift = (on_map(to) - from).max_abs().max(*drift);
            self.is_posed[number as usize] = false;
        }
    }

    /// The others that `object` may meet when it tries to move by `offset`.
    #[inline]
    pub(super) fn near_move(&mut self, view: &View<'_>, state: &State, object: &Object, offset: Vec3) -> Others<'_> {
        if matches!(self.choice, Choice::Nobody) {
            return Others::all(&[]);
        }
        // Slides and steps take a body aside from where it aims, but not this far.
        let travel = offset.max_abs() * 2 + object.mover().foot.radius;
        self.near(view, state, object, &object.body.position, travel)
    }

    /// The others, as they are now, that `object` may meet within `travel` metres of `from`.
    pub(super) fn near(
        &mut self,
        view: &View<'_>,
        state: &State,
        object: &Object,
        from: &Position,
        travel: Fx,
    ) -> Others<'_> {
        self.chosen.clear();
        match self.choice {
            Choice::Nobody => {}
            Choice::Nearest { widest, drift } => {
                self.gather_nearest(view, state, object, from, travel, [widest, drift])
            }
            Choice::Numbered { reach } => self.gather_numbered(view, state, object, from, reach),
        }
        Others::among(&self.solids, &self.chosen)
    }

    /// Adds body `number` to the obstacles, unless nothing of it is solid. Says whether it did.
    #[inline]
    fn choose(&mut self, view: &View<'_>, state: &State, number: u32) -> bool {
        if !self.is_posed[number as usize] {
            let Some(solid) = view.solid_of(state.in_turn(number)) else { return false };
            (self.solids[number as usize], self.is_posed[number as usize]) = (solid, true);
        }
        self.chosen.push(number);
        true
    }

    fn gather_nearest(
        &mut self,
        view: &View<'_>,
        state: &State,
        object: &Object,
        from: &Position,
        travel: Fx,
        [widest, drift]: [Fx; 2],
    ) {
        let (centre, reach) = (on_map(from), width_of(&object.mover()) + travel);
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
                    count += usize::from(is_near & (square[0] == column.unwrap_or(square[0])));
                }
            },
        );

        self.nearest.clear();
        for &number in &self.found[..count] {
            let other = state.in_turn(number);
            let at = &other.body.position;
            let is_joined = || are_cells_joined(view, (&object.mover(), from), (&other.mover(), at));
            let apart = from.cell.point_from(at.cell, at.origin) - from.origin;
            if apart.horizontal().length_squared() <= (reach + self.footprints[number as usize].radius).squared()
                && is_obstacle(state, object, other)
                && (is_one_space(from, at) || is_joined())
            {
                self.nearest.push((apart.length_squared(), number));
            }
        }
        self.nearest.sort_unstable();
        for place in 0..self.nearest.len().min(MAX_NEAREST) {
            self.choose(view, state, self.nearest[place].1);
        }
    }

    /// Version 1 of the rules tests the spheres of each body from the lowest up, and stops counting within a body.
    fn gather_numbered(&mut self, view: &View<'_>, state: &State, object: &Object, from: &Position, reach: i32) {
        let corners @ [[west, south], [east, north]] =
            [-reach, reach].map(|by| square_of(on_map(from), NUMBERED_SQUARE).map(|part| part + by));
        let mut count = 0;
        self.squares.visit(corners, |listed, wanted| {
            for &([column, row], number) in listed {
                let is_near = wanted.map_or(west..=east, |wanted| wanted..=wanted).contains(&column)
                    && (south..=north).contains(&row);
                if is_near && is_obstacle(state, object, state.in_turn(number)) {
                    self.found[count] = number;
                    count += 1;
                }
            }
        });
        self.found[..count].sort_unstable();
        let mut room = MAX_NUMBERED;
        for place in 0..count {
            let number = self.found[place];
            self.is_posed[number as usize] = false;
            if room > 0
                && self.choose(view, state, number)
                && let Shapes::Spheres(spheres) = &mut self.solids[number as usize].shapes
            {
                spheres.sort_unstable_by_key(|sphere| (sphere.centre.z, sphere.centre, sphere.radius));
                spheres.truncate(room);
                room -= spheres.len();
            }
        }
    }
}

/// Whether `object` is tested against `other`. Two players meet only in a run with solid players.
#[inline]
fn is_obstacle(state: &State, object: &Object, other: &Object) -> bool {
    let are_players = object.id.player().is_some() && other.id.player().is_some();
    other.present && other.id != object.id && (!are_players || state.solid_players && !other.spec.mover.ethereal)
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

fn footprint(view: &View<'_>, object: &Object) -> Footprint {
    let solid = (object.shape != Shape::Spheres).then(|| view.solid_of(object)).flatten();
    let of_solid = |solid: Solid| {
        let [low, high] = [solid.bounds.min, solid.bounds.max].map(|corner| (corner - object.origin()).horizontal());
        low.max_abs().max(high.max_abs()) * 2
    };
    Footprint {
        centre: on_map(&object.body.position),
        radius: solid.map_or_else(|| width_of(&object.mover()), of_solid),
    }
}

/// How far the spheres of `mover` reach from its axis, whichever way it faces, or a little more.
#[inline]
fn width_of(mover: &Mover) -> Fx {
    let of_sphere = |sphere: Sphere| sphere.centre.horizontal().max_abs() * 2 + sphere.radius;
    of_sphere(mover.foot).max(mover.head.map_or(Fx::ZERO, of_sphere))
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
