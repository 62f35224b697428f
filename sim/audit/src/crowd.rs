//! Finds the solid players near a body, without looking at those who are far from it.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::Streamer;
use doorstep_physics::tick::{State, are_cells_joined};
use doorstep_physics::world::{LandblockId, Object, Position};

use crate::geometry::Surface;

/// Players are sorted into squares that are 2 to this power metres wide.
const SQUARE_BITS: u32 = 1;

/// A column and a row of squares, counted over the whole world.
type Square = [i32; 2];

/// The solid players of one tick.
#[derive(Default)]
pub(crate) struct Crowd {
    /// The square and the number of each solid player, before the tick and after it, sorted.
    squares: Vec<(Square, u32)>,
    /// How far the widest of those players reaches from its feet, on the level.
    widest: Fx,
    /// Working memory for the numbers of the players that a search finds.
    found: Vec<u32>,
    /// The spheres of the players that were last [gathered](Self::gather), as they are after the tick.
    pub after: Vec<Surface>,
    /// The gathered players' spheres, as they were when the body moved. Players move in order of number.
    pub during_move: Vec<Surface>,
}

impl Crowd {
    /// Notes where the players are in the states before and after a tick.
    #[inline]
    pub fn survey(&mut self, states: [&State; 2]) {
        self.squares.clear();
        self.widest = Fx::ZERO;
        for state in states.into_iter().filter(|state| state.solid_players) {
            for (player, number) in state.players.iter().zip(0..).filter(|(player, _)| is_obstacle(player)) {
                let (at, mover) = (&player.body.position, player.spec.scaled_mover());
                self.squares.push((square_of(at, at.origin), number));
                let spheres = [mover.foot].into_iter().chain(mover.head);
                let widths = spheres.map(|sphere| sphere.centre.x.abs() + sphere.centre.y.abs() + sphere.radius);
                self.widest = widths.fold(self.widest, Fx::max);
            }
        }
        self.squares.sort_unstable();
        self.squares.dedup();
    }

    /// Forgets the spheres that were last gathered.
    #[inline]
    pub fn clear(&mut self) {
        self.after.clear();
        self.during_move.clear();
    }

    /// Lists the spheres in `area` of the others who are solid to player `number`. `area` is in the coordinates of that
    /// player's landblock after the tick.
    #[inline]
    pub fn gather(&mut self, streamer: &mut Streamer, [before, after]: [&State; 2], number: u32, area: &Aabb) {
        self.clear();
        let player = &after.players[number as usize];
        if self.squares.is_empty() || !is_obstacle(player) {
            return;
        }
        self.find_in(&player.body.position, area);
        for &other in self.found.iter().filter(|&&other| other != number) {
            let Some(now) = after.players.get(other as usize) else { continue };
            let then = before.players.get(other as usize).filter(|_| other > number).unwrap_or(now);
            add_spheres(streamer, player, (other, now), area, &mut self.after);
            add_spheres(streamer, player, (other, then), area, &mut self.during_move);
        }
    }

    /// Sets `found` to the players who may reach into `area` of the landblock of `at`, in order of number.
    fn find_in(&mut self, at: &Position, area: &Aabb) {
        let Aabb { min, max } = area.grown(self.widest);
        let ([west, south], [east, north]) = (square_of(at, min), square_of(at, max));
        self.found.clear();
        let mut rest = &self.squares[self.squares.partition_point(|&(square, _)| square < [west, south])..];
        while let Some(&([column, row], number)) = rest.first().filter(|(square, _)| square[0] <= east) {
            if (south..=north).contains(&row) {
                self.found.push(number);
                rest = &rest[1..];
            } else {
                let next = [column + i32::from(row > north), south];
                rest = &rest[rest.partition_point(|&(square, _)| square < next)..];
            }
        }
        self.found.sort_unstable();
        self.found.dedup();
    }
}

fn is_obstacle(player: &Object) -> bool {
    player.present && !player.spec.mover.ethereal
}

/// The square of `point`, which is in the coordinates of the landblock of `at`.
fn square_of(at: &Position, point: Vec3) -> Square {
    let on_map = point + LandblockId(0).offset_of(at.cell.landblock());
    [on_map.x, on_map.y].map(|part| part.floor() >> SQUARE_BITS)
}

/// Adds the spheres of `other` that reach into `area`, if `player` can meet them. Dungeons overlap in space.
fn add_spheres(
    streamer: &mut Streamer,
    player: &Object,
    (number, other): (u32, &Object),
    area: &Aabb,
    spheres: &mut Vec<Surface>,
) {
    let (here, there, mover) = (&player.body.position, &other.body.position, other.spec.scaled_mover());
    let placed = mover.spheres_at(&Position { origin: there.origin_in(here.cell), ..*there }).zip(0..);
    let mut near = placed.filter(|(sphere, _)| Aabb::of_sphere(sphere).meets(area)).peekable();
    let mut is_in_same_space = || {
        let own = player.spec.scaled_mover();
        streamer.ask(|view| are_cells_joined(view, (&own, here), (&mover, there))).unwrap_or(true)
    };
    if is_obstacle(other) && near.peek().is_some() && (here.cell == there.cell || is_in_same_space()) {
        spheres.extend(near.map(|(sphere, part)| Surface::of_body(number, part, sphere)));
    }
}
