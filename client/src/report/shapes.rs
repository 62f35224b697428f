//! The surfaces of solids and of terrain, each with its name.

use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{CELL_SIZE, CellId, Form, Fx, Hit, Landblock, Owner, Solid, Surface, Vec3};

pub fn bounds(form: &Form) -> Aabb {
    match form {
        Form::Polygon { corners, .. } => Aabb::around(corners.iter().copied()),
        Form::Cylinder(cylinder) => Aabb::of_cylinder(cylinder),
        Form::Sphere(sphere) => Aabb::of_sphere(sphere),
    }
}

/// A surface of `owner`, with its name.
pub fn named(owner: Owner, surface: Surface) -> (SurfaceName, Form) {
    (SurfaceName { owner, part: surface.part, polygon: surface.polygon() }, surface.form)
}

pub fn of_solid(solid: &Solid) -> impl Iterator<Item = (SurfaceName, Form)> {
    solid.surfaces().map(|surface| named(solid.owner, surface))
}

/// The triangles of the land cells that `area` lies over or under.
pub fn of_terrain(landblock: &Landblock, area: &Aabb) -> impl Iterator<Item = (SurfaceName, Form)> {
    let span = |low: Fx, high: Fx| low.floor().div_euclid(CELL_SIZE).max(0)..=high.floor().div_euclid(CELL_SIZE).min(7);
    let (columns, rows) = (span(area.min.x, area.max.x), span(area.min.y, area.max.y));
    let indices = columns.flat_map(move |column| rows.clone().map(move |row| (8 * column + row + 1) as u16));
    indices.flat_map(|index| of_land_cell(landblock, landblock.id().cell(index)))
}

/// The two triangles of an outdoor cell, if its landblock has terrain.
pub fn of_land_cell(landblock: &Landblock, cell: CellId) -> impl Iterator<Item = (SurfaceName, Form)> {
    landblock.terrain().into_iter().flat_map(move |terrain| {
        terrain.triangles(cell).into_iter().zip(terrain.planes(cell)).zip(0..).map(move |((corners, plane), part)| {
            let corners = corners.map(|corner| terrain.vertex(corner)).into();
            let name = SurfaceName { owner: Owner::Terrain(cell), part, polygon: None };
            (name, Form::Polygon { id: part, corners, normal: plane.normal })
        })
    })
}

/// The four sides and the top of a box.
pub fn of_box(&Aabb { min, max }: &Aabb) -> impl Iterator<Item = Form> {
    let ring =
        move |z| [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)].map(|(x, y)| Vec3::new(x, y, z));
    let (bottom, top) = (ring(min.z), ring(max.z));
    let normals = [Vec3::int(0, -1, 0), Vec3::int(1, 0, 0), Vec3::int(0, 1, 0), Vec3::int(-1, 0, 0)];
    let sides =
        (0..4).map(move |side| ([bottom[side], bottom[(side + 1) % 4], top[(side + 1) % 4], top[side]], normals[side]));
    sides.chain([(top, Vec3::UP)]).map(|(corners, normal)| Form::Polygon { id: 0, corners: corners.into(), normal })
}

/// The name of the surface that was hit.
pub fn name_of(hit: &Hit) -> SurfaceName {
    SurfaceName { owner: hit.owner, part: hit.part, polygon: hit.polygon }
}
