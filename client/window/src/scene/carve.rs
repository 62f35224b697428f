//! Cuts the rooms out of terrain and shells.
//!
//! The ground runs straight through every cellar, and a shell's underside lies across its stairs. The game hides them
//! by drawing through portals. Cutting them away once is right from every side, for a free camera and the sun too.

use std::collections::BTreeSet;

use doorstep_sim::{CellId, Fx, Landblock};
use glam::{Vec3, Vec4};

use super::mesh::{Corner, bounds_of};
use crate::space::{scalar, vector};

/// A face is cut where the air this far in front of it belongs to a room. So one that lies on a room's border stays if
/// it faces away from the room, as an outer wall does, and goes if it faces into it.
const IN_FRONT: f32 = 0.004;
/// Points this near a plane are on it.
const TOLERANCE: f32 = 0.000_2;
/// A face is cut no further once it is in this many pieces.
const MAX_PIECES: usize = 4096;

/// The convex space of an indoor cell, in its landblock's coordinates.
pub struct Room {
    /// The planes that bound the room, facing inward.
    planes: Vec<Vec4>,
    bounds: [Vec3; 2],
}

impl Room {
    /// The rooms of a landblock, but for the `sealed` ones.
    pub fn all(landblock: &Landblock, sealed: &BTreeSet<CellId>) -> Vec<Self> {
        let open = landblock.cells_with_bounds().filter(|(cell, _)| !sealed.contains(&cell.id));
        open.map(|(cell, area)| {
            let planes = cell.shape.volume.planes.iter().map(|plane| {
                let plane = plane.to_parent(&cell.frame, Fx::ONE);
                vector(plane.normal).extend(scalar(plane.d))
            });
            let [min, max] = [vector(area.min) - 0.1, vector(area.max) + 0.1];
            // A cell's planes need not close it on every side.
            let sides =
                Vec3::AXES.into_iter().flat_map(|axis| [axis.extend(-axis.dot(min)), (-axis).extend(axis.dot(max))]);
            Self { planes: planes.chain(sides).collect(), bounds: [min, max] }
        })
        .collect()
    }

    /// Whether the room's middle is inside a box.
    pub fn is_within(&self, [min, max]: [Vec3; 2]) -> bool {
        let middle = self.bounds[0].midpoint(self.bounds[1]);
        middle.cmpge(min).all() && middle.cmple(max).all()
    }

    /// Adds to `kept` what is left of a polygon outside the room: the polygon itself unless some of it is inside.
    fn cut(&self, polygon: Vec<Corner>, normal: Vec3, kept: &mut Vec<Vec<Corner>>) {
        let (mut inside, before) = (polygon.clone(), kept.len());
        for plane in &self.planes {
            let distance = |corner: &Corner| plane.dot((corner.position + normal * IN_FRONT).extend(1.0));
            if inside.iter().all(|corner| distance(corner) <= TOLERANCE) {
                kept.truncate(before);
                return kept.push(polygon);
            }
            if inside.iter().any(|corner| distance(corner) < -TOLERANCE) {
                kept.push(clip(&inside, |corner| -distance(corner)));
                inside = clip(&inside, distance);
            }
        }
    }
}

/// The convex pieces of a polygon that are in none of `rooms`.
pub fn carve(polygon: Vec<Corner>, normal: Vec3, rooms: &[Room]) -> Vec<Vec<Corner>> {
    let [min, max] = bounds_of(polygon.iter().map(|corner| corner.position));
    let mut pieces = vec![polygon];
    for room in rooms.iter().filter(|room| room.bounds[0].cmple(max).all() && room.bounds[1].cmpge(min).all()) {
        if pieces.len() < MAX_PIECES {
            for piece in std::mem::take(&mut pieces) {
                room.cut(piece, normal, &mut pieces);
            }
        }
    }
    pieces
}

/// The part of a convex polygon where `distance` is not negative.
fn clip(polygon: &[Corner], distance: impl Fn(&Corner) -> f32) -> Vec<Corner> {
    let mut part = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (near, far) = (distance(from), distance(to));
        if near >= 0.0 {
            part.push(*from);
        }
        if near * far < 0.0 {
            let share = near / (near - far);
            part.push(Corner { position: from.position.lerp(to.position, share), uv: from.uv.lerp(to.uv, share) });
        }
    }
    part
}

/// The cells from which no chain of portals leads outdoors: dungeons. They may lie anywhere, even in the sky.
pub fn sealed_cells(landblock: &Landblock) -> BTreeSet<CellId> {
    let cells = &landblock.contents().cells;
    let mut sealed: BTreeSet<_> = cells.iter().map(|cell| cell.id).collect();
    let mut reached: Vec<_> =
        cells.iter().filter(|cell| cell.portals.iter().any(|portal| portal.to.is_none())).collect();
    while let Some(cell) = reached.pop() {
        if sealed.remove(&cell.id) {
            reached.extend(cell.portals.iter().filter_map(|portal| landblock.cell(portal.to?)));
        }
    }
    sealed
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The area left of a 10 m square at `height`, facing up or down, by a room 2 m square from 0 to 3 m high.
    fn area_left(height: f32, normal: Vec3) -> f32 {
        let [min, max] = [Vec3::new(4.0, 4.0, 0.0), Vec3::new(6.0, 6.0, 3.0)];
        let planes =
            Vec3::AXES.into_iter().flat_map(|axis| [axis.extend(-axis.dot(min)), (-axis).extend(axis.dot(max))]);
        let room = Room { planes: planes.collect(), bounds: [min, max] };
        let square = [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]]
            .map(|[x, y]| Corner { position: Vec3::new(x, y, height), uv: [x, y].into() });
        let pieces = carve(square.into(), normal, &[room]);
        assert!(pieces.iter().flatten().all(|corner| corner.uv.abs_diff_eq(corner.position.truncate(), 1e-4)));
        let doubled = |piece: &Vec<Corner>| -> f32 {
            piece.iter().zip(piece.iter().cycle().skip(1)).map(|(from, to)| from.uv.perp_dot(to.uv)).sum()
        };
        (pieces.iter().map(doubled).sum::<f32>() / 2.0).round()
    }

    #[test]
    fn ground_through_a_room_gets_a_hole() {
        assert_eq!([area_left(1.0, Vec3::Z), area_left(-0.02, Vec3::Z), area_left(3.5, Vec3::Z)], [96.0, 100.0, 100.0]);
    }

    #[test]
    fn a_face_on_a_rooms_border_goes_only_if_it_faces_the_room() {
        assert_eq!([area_left(0.0, Vec3::Z), area_left(0.0, -Vec3::Z)], [96.0, 100.0]);
        assert_eq!([area_left(3.0, Vec3::Z), area_left(3.0, -Vec3::Z)], [100.0, 96.0]);
    }
}
