//! The ground's triangles.

use doorstep_sim::load::Colour;
use doorstep_sim::{CELL_SIZE, Landblock, WALKABLE_NORMAL_Z};
use glam::{Vec2, Vec3};

use super::Pattern;
use super::carve::{Room, carve};
use super::mesh::{Corner, Finish, Material, Mesh, Pass, Vertex};
use crate::space::vector;

const GRASS: Colour = [104, 142, 70, 255];
/// Ground that is too steep to walk is mostly this colour, so that players can tell.
const ROCK: Vec3 = Vec3::new(134.0, 126.0, 114.0);

/// Adds a landblock's terrain, less what lies in `rooms`. Water is drawn on the terrain, which bodies sink into.
pub fn add_terrain(mesh: &mut Mesh, landblock: &Landblock, colours: Option<&[Colour; 81]>, rooms: &[Room]) {
    let Some(terrain) = landblock.terrain() else { return };
    let finish = Finish { pass: Pass::Ground, material: Material::Pattern(Pattern::Turf), ..Finish::plain([0; 3]) };
    for cell in (1..=64).map(|index| landblock.id().cell(index)) {
        let mut square: Vec<_> = terrain.triangles(cell).into_iter().flatten().collect();
        square.sort_unstable();
        square.dedup();
        let wet = square.iter().rev().fold(0, |bits, &at| bits << 1 | u8::from(terrain.wet()[at]));
        let south_west = vector(terrain.vertex(square[0]));
        for (triangle, plane) in terrain.triangles(cell).into_iter().zip(terrain.planes(cell)) {
            let (normal, rock) = (vector(plane.normal), if plane.normal.z < WALKABLE_NORMAL_Z { 0.8 } else { 0.0 });
            // Until the rooms are cut out, a corner's `uv` holds its share of the triangle's first two vertices.
            let corners = triangle.iter().zip([Vec2::X, Vec2::Y, Vec2::ZERO]);
            let corners = corners.map(|(&index, uv)| Corner { position: vector(terrain.vertex(index)), uv });
            // The shader draws the water. The colour that a world gives it would stain the shore.
            let dry = triangle.into_iter().find(|&at| !terrain.wet()[at]);
            let colour_of =
                |at: usize| colours.map_or(GRASS, |all| all[dry.filter(|_| terrain.wet()[at]).unwrap_or(at)]);
            let vertex = |corner: &Corner| {
                let shares = corner.uv.extend(1.0 - corner.uv.element_sum());
                let blend = |value: &dyn Fn(usize) -> u8| shares.dot(triangle.map(|at| f32::from(value(at))).into());
                let paint = [0, 1, 2].map(|channel| blend(&|at| colour_of(at)[channel]));
                let [red, green, blue] = Vec3::from(paint).lerp(ROCK, rock).to_array().map(|part| part as u8);
                let uv = ((corner.position - south_west).truncate() / CELL_SIZE as f32).into();
                Vertex { uv, colour: [red, green, blue, 255], traits: [0, wet, 0, 0], ..finish.vertex(*corner, normal) }
            };
            for piece in carve(corners.collect(), normal, rooms) {
                mesh.fan(&finish, &piece.iter().map(vertex).collect::<Vec<_>>());
            }
        }
    }
}
