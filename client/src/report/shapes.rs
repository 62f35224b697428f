//! The solid shapes of a landblock, one by one, each with its name.

use doorstep_physics::geometry::Cylinder;
use doorstep_physics::world::{CELL_SIZE, Shapes, Solid};
use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CellId, Fx, Hit, Landblock, Owner, Sphere, Vec3};

/// In its landblock's coordinates.
pub enum Shape {
    /// Its corners run anticlockwise as seen from the open side.
    Polygon(Vec<Vec3>),
    Cylinder(Cylinder),
    Sphere(Sphere),
}

impl Shape {
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Polygon(corners) => Aabb::around(corners.iter().copied()),
            Self::Cylinder(cylinder) => Aabb::of_cylinder(cylinder),
            Self::Sphere(sphere) => Aabb::of_sphere(sphere),
        }
    }
}

pub fn of_solid(solid: &Solid) -> Vec<(SurfaceName, Shape)> {
    let name = |part: usize, polygon| SurfaceName { owner: solid.owner, part: part as u16, polygon };
    match &solid.shapes {
        Shapes::Trees(trees) => {
            let polygons = trees.iter().enumerate().flat_map(|(part, posed)| {
                let polygons = posed.tree.polygons().iter();
                polygons.map(move |polygon| (name(part, Some(polygon.id())), Shape::Polygon(posed.outline(polygon))))
            });
            polygons.collect()
        }
        Shapes::Cylinders(all) => {
            all.iter().enumerate().map(|(part, &one)| (name(part, None), Shape::Cylinder(one))).collect()
        }
        Shapes::Spheres(all) => {
            all.iter().enumerate().map(|(part, &one)| (name(part, None), Shape::Sphere(one))).collect()
        }
    }
}

/// The triangles of the land cells that `area` lies over or under.
pub fn of_terrain(landblock: &Landblock, area: &Aabb) -> impl Iterator<Item = (SurfaceName, Shape)> {
    let span = |low: Fx, high: Fx| low.floor().div_euclid(CELL_SIZE).max(0)..=high.floor().div_euclid(CELL_SIZE).min(7);
    let (columns, rows) = (span(area.min.x, area.max.x), span(area.min.y, area.max.y));
    let indices = columns.flat_map(move |column| rows.clone().map(move |row| (8 * column + row + 1) as u16));
    indices.flat_map(|index| of_land_cell(landblock, landblock.id().cell(index)))
}

/// The two triangles of an outdoor cell, if its landblock has terrain.
pub fn of_land_cell(landblock: &Landblock, cell: CellId) -> impl Iterator<Item = (SurfaceName, Shape)> {
    landblock.terrain().into_iter().flat_map(move |terrain| {
        terrain.triangles(cell).into_iter().zip(0..).map(move |(corners, part)| {
            let name = SurfaceName { owner: Owner::Terrain(cell), part, polygon: None };
            (name, Shape::Polygon(corners.map(|corner| terrain.vertex(corner)).into()))
        })
    })
}

/// The name of the surface that was hit.
pub fn name_of(hit: &Hit) -> SurfaceName {
    SurfaceName { owner: hit.owner, part: hit.part, polygon: hit.polygon }
}
