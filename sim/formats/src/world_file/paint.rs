//! Boards, beams, tiles and window panes. They are cut into the drawn faces, so nothing flickers and nothing is solid.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};

use super::facets::{Facet, Lean, MAX_FACETS, respan, spans};
use super::plan::{Building, Room, Span};
use super::spaces::Hole;
use crate::Colour;

const FRAME: Colour = [84, 58, 38, 255];
const PLINTH: Colour = [134, 130, 122, 255];
const GLASS_FROM_OUTSIDE: Colour = [74, 104, 134, 255];
const GLASS_FROM_INSIDE: Colour = [196, 224, 246, 255];
/// Half the width of a beam.
const BEAM: Fx = Fx::lit("0.09");
/// A surface is divided into at most this many boards or bays.
const MAX_STRIPES: i32 = 48;

/// The faces that a coat covers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Faces {
    /// The faces that are square to this axis.
    Walls(usize),
    Floors,
    Ceilings,
    Slopes,
}

/// Coats of paint. Where two meet, the earlier shows.
#[derive(Default)]
pub(super) struct Paint(Vec<(Faces, Aabb, Colour)>);

/// `colour` at `percent` of its brightness.
pub(super) fn shade([red, green, blue, opacity]: Colour, percent: u32) -> Colour {
    let scale = |part: u8| (u32::from(part) * percent / 100).min(255) as u8;
    [scale(red), scale(green), scale(blue), opacity]
}

/// The ends of equal parts of a span, each about `width` wide.
fn stripes([from, to]: Span, width: Fx) -> Vec<Fx> {
    let count = ((to - from) / width).ceil().clamp(1, MAX_STRIPES);
    (0..=count).map(|index| from + (to - from) * index / count).collect()
}

impl Paint {
    pub fn of_room(area: &Aabb, room: &Room, holes: &[Hole], timber: Option<Colour>) -> Self {
        let (mut paint, all) = (Self::default(), area.grown(BEAM));
        holes.iter().filter(|hole| hole.area.meets(area)).for_each(|hole| paint.frame(hole, GLASS_FROM_INSIDE));
        paint.boards(Faces::Floors, area, 0, Fx::lit("0.4"), room.floor_colour);
        paint.band(&all, [area.min.z, area.min.z + BEAM * 2], timber.unwrap_or(shade(room.colour, 70)));
        if let Some(timber) = timber {
            paint.band(&all, [area.max.z - BEAM * 2, area.max.z], timber);
            paint.posts(area, Fx::lit("3.3"), timber);
            for y in stripes(spans(area)[1], Fx::lit("1.1")) {
                paint.0.push((Faces::Ceilings, respan(&all, 1, [y - BEAM, y + BEAM]), timber));
            }
        }
        paint
    }

    /// The inside of a doorway or other opening.
    pub fn of_opening(area: &Aabb) -> Self {
        Self([Faces::Walls(0), Faces::Walls(1), Faces::Ceilings].map(|faces| (faces, area.grown(BEAM), FRAME)).into())
    }

    pub fn of_shell(rooms: &[Aabb], roofs: &[Aabb], building: &Building, holes: &[Hole]) -> Self {
        let mut paint = Self::default();
        holes.iter().for_each(|hole| paint.frame(hole, GLASS_FROM_OUTSIDE));
        for area in rooms {
            let all = area.grown(BEAM);
            if area.min.z < Fx::ZERO {
                paint.band(&all, [area.min.z, Fx::lit("0.45")], PLINTH);
            }
            if let Some(timber) = building.timber {
                let storeys = stripes([area.min.z.max(Fx::ZERO), area.max.z], Fx::lit("3.5"));
                storeys[1..].iter().for_each(|&z| paint.band(&all, [z - BEAM * 3, z], timber));
                paint.posts(area, Fx::lit("2.3"), timber);
            }
        }
        for roof in roofs {
            paint.boards(Faces::Slopes, roof, 2, Fx::lit("0.28"), building.roof_colour);
            if let Some(timber) = building.timber {
                let (all, middle) = (roof.grown(Fx::lit("0.001")), roof.centre());
                paint.band(&all, [middle.z - BEAM, middle.z + BEAM], timber);
                for (axis, at) in [(0, middle.x), (1, middle.y)] {
                    paint.0.push((Faces::Walls(1 - axis), respan(&all, axis, [at - BEAM, at + BEAM]), timber));
                }
            }
        }
        paint
    }

    /// The planks and iron straps of a door.
    pub fn of_door(leaf: &Aabb, colour: Colour) -> Self {
        let mut paint = Self::default();
        for z in [leaf.max.z / 5, leaf.max.z * 4 / 5] {
            paint.band(&leaf.grown(BEAM), [z - BEAM / 2, z + BEAM / 2], [52, 50, 52, 255]);
        }
        paint.boards(Faces::Walls(1), leaf, 0, Fx::lit("0.2"), colour);
        paint
    }

    fn frame(&mut self, hole: &Hole, glass: Colour) {
        let (faces, around, along) = (Faces::Walls(hole.axis), hole.area.grown(BEAM), 1 - hole.axis);
        if hole.glazed {
            let pane = respan(&hole.area, hole.axis, spans(&around)[hole.axis]);
            for axis in [along, 2] {
                let middle = pane.centre().to_array()[axis];
                self.0.push((faces, respan(&pane, axis, [middle - BEAM / 3, middle + BEAM / 3]), FRAME));
            }
            self.0.push((faces, pane, glass));
        }
        self.0.push((faces, around, FRAME));
    }

    fn boards(&mut self, faces: Faces, area: &Aabb, axis: usize, width: Fx, colour: Colour) {
        for (ends, percent) in stripes(spans(area)[axis], width).windows(2).zip([100, 91, 104, 95].into_iter().cycle())
        {
            self.0.push((faces, respan(&area.grown(BEAM * 3), axis, [ends[0], ends[1]]), shade(colour, percent)));
        }
    }

    fn band(&mut self, area: &Aabb, heights: Span, colour: Colour) {
        self.0.extend([0, 1].map(|axis| (Faces::Walls(axis), respan(area, 2, heights), colour)));
    }

    fn posts(&mut self, area: &Aabb, spacing: Fx, colour: Colour) {
        let all = respan(&area.grown(BEAM), 2, spans(area)[2]);
        for axis in [0, 1] {
            let [from, to] = spans(area)[axis];
            for at in stripes([from + BEAM, to - BEAM], spacing) {
                self.0.push((Faces::Walls(1 - axis), respan(&all, axis, [at - BEAM, at + BEAM]), colour));
            }
        }
    }

    /// `facets`, cut up and coloured. Painting stops if they become too many.
    pub fn apply(&self, facets: Vec<Facet>) -> Vec<Facet> {
        let mut done = Vec::new();
        for facet in facets {
            let faces = match facet.normal {
                Vec3 { z: Fx::ZERO, x, y } => Faces::Walls(usize::from(y.abs() > x.abs())),
                Vec3::UP => Faces::Floors,
                normal if normal.z < Fx::ZERO => Faces::Ceilings,
                _ => Faces::Slopes,
            };
            let (bounds, mut bare) = (facet.bounds(), vec![facet]);
            for (_, area, colour) in self.0.iter().filter(|(on, area, _)| *on == faces && area.meets(&bounds)) {
                if done.len() + bare.len() > MAX_FACETS {
                    break;
                }
                for facet in std::mem::take(&mut bare) {
                    match facet.divide(area, Lean::Front) {
                        Some((inside, outside)) => {
                            done.push(Facet { colour: *colour, ..inside });
                            bare.extend(outside);
                        }
                        None => bare.push(facet),
                    }
                }
            }
            done.append(&mut bare);
        }
        done
    }
}
