//! The solid shapes and the looks of props, characters, items and doors.

use doorstep_physics::geometry::{Aabb, Cylinder, Sphere};
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{self, Hollow, Model};

use super::facets::{Facet, Mesh, WOOD, compile, space};
use super::hollows::inside;
use super::mistake::{Checked, LONGEST, Path, THINNEST};
use super::paint::{Paint, shade};
use super::plan::{Door, Part, Shape};
use crate::Colour;

/// How many sides a round thing is drawn with.
const SIDES: u32 = 12;
/// The game looks at only this many of an object's cylinders when it finds the cells that the object is in.
const CYLINDERS_IN_AN_OBJECT: usize = 10;
const CHARACTER: Cylinder = Cylinder { base: Vec3::ZERO, radius: Fx::lit("0.3"), height: Fx::lit("1.8") };
/// A prop's underside is drawn this far up, or it would flicker through the ceiling of a room that touches its floor.
const UNDERSIDE: Fx = Fx::lit("0.005");
/// Half the thickness of a door.
const LEAF: Fx = Fx::lit("0.04");

/// What one object is, and how it looks.
#[derive(Clone)]
pub(super) struct Made {
    pub model: Model,
    pub mesh: Mesh,
    /// The insides of the object's boxes and cones.
    pub hollows: Vec<Hollow>,
}

impl Made {
    pub fn new(model: Model, facets: Vec<Facet>) -> Self {
        Self { model, mesh: Mesh::new(facets), hollows: Vec::new() }
    }
}

pub(super) fn check(path: &Path, part: &Part) -> Checked<()> {
    path.point("offset", part.offset)?;
    let (key, sizes) = match part.shape {
        Shape::Box(size) => ("box", size.to_array()),
        Shape::Cylinder(radius, height) => ("cylinder", [radius, radius, height]),
        Shape::Cone(radius, height) => ("cone", [radius, radius, height]),
        Shape::Sphere(radius) => ("sphere", [radius; 3]),
    };
    let most = if matches!(part.shape, Shape::Box(_)) { LONGEST } else { LONGEST / 2 };
    sizes.into_iter().try_for_each(|size| path.within(key, size, THINNEST, most).map(drop))
}

/// The objects of a prop. An object is solid in only one way, so polygons, cylinders and spheres are one each.
pub(super) fn of_prop(path: &Path, parts: &[Part]) -> Checked<Vec<Made>> {
    let solid = || parts.iter().filter(|part| part.solid);
    let mut objects = Vec::new();
    let faceted: Vec<_> = solid().filter(|part| matches!(part.shape, Shape::Box(_) | Shape::Cone(..))).collect();
    let polygons: Vec<_> = faceted.iter().copied().flat_map(facets).collect();
    objects.extend(compile(path, &polygons)?.map(|tree| (Model::of_tree(0, tree), polygons)));

    let (mut posts, mut balls) = (Vec::new(), Vec::new());
    for part in solid() {
        match part.shape {
            Shape::Cylinder(radius, height) => posts.push((Cylinder { base: part.offset, radius, height }, part)),
            Shape::Sphere(radius) => {
                balls.push((Sphere { centre: part.offset + Vec3::vertical(radius), radius }, part))
            }
            Shape::Box(_) | Shape::Cone(..) => {}
        }
    }
    for posts in posts.chunks(CYLINDERS_IN_AN_OBJECT) {
        let model = Model { cylinders: posts.iter().map(|&(post, _)| post).collect(), ..Model::default() };
        objects.push((model, posts.iter().flat_map(|(_, part)| facets(part)).collect()));
    }
    if !balls.is_empty() {
        let model = of_spheres(balls.iter().map(|&(ball, _)| ball).collect());
        objects.push((model, balls.iter().flat_map(|(_, part)| facets(part)).collect()));
    }
    if objects.is_empty() {
        objects.push((Model::default(), Vec::new()));
    }
    objects[0].1.extend(parts.iter().filter(|part| !part.solid).flat_map(facets));
    for underside in objects.iter_mut().flat_map(|(_, facets)| facets).filter(|facet| facet.normal == -Vec3::UP) {
        underside.points.iter_mut().filter(|point| point.z == Fx::ZERO).for_each(|point| point.z = UNDERSIDE);
    }
    let mut made: Vec<_> = objects.into_iter().map(|(model, facets)| Made::new(model, facets)).collect();
    made[0].hollows = faceted.into_iter().map(|part| inside(&facets(part))).collect();
    Ok(made)
}

fn of_spheres(spheres: Vec<Sphere>) -> Model {
    let parts = spheres.iter().map(|sphere| world::Part::hollow(Aabb::of_sphere(sphere))).collect();
    Model { parts, spheres, ..Model::default() }
}

/// A character, and the sphere by which it is selected.
pub(super) fn of_character(looks: &[Part], creature: bool) -> (Made, Sphere) {
    let model = if creature {
        of_spheres([Mover::HUMAN.foot].into_iter().chain(Mover::HUMAN.head).collect())
    } else {
        Model { cylinders: vec![CHARACTER], ..Model::default() }
    };
    let made = Made::new(model, looks.iter().flat_map(facets).collect());
    (made, Sphere { centre: Vec3::vertical(Fx::ONE), radius: Fx::lit("0.8") })
}

/// An item, and the sphere by which it is selected.
pub(super) fn of_item(looks: &[Part]) -> (Made, Sphere) {
    let facets: Vec<_> = looks.iter().flat_map(facets).collect();
    let around = Sphere::around(facets.iter().flat_map(|facet| facet.points.iter().copied()));
    let made = Made::new(Model::default(), facets);
    (made, Sphere { radius: around.radius.max(Fx::lit("0.25")), ..around })
}

/// A lever, a plate or a portal, which is touched as a cylinder around its looks, and the sphere by which it is selected.
pub(super) fn of_trigger(looks: &[Part]) -> (Made, Sphere) {
    let facets: Vec<_> = looks.iter().flat_map(facets).collect();
    let Aabb { min, max } = Aabb::around(facets.iter().flat_map(|facet| facet.points.iter().copied()));
    let radius = min.horizontal().max_abs().max(max.horizontal().max_abs());
    let cylinder = Cylinder { base: Vec3::vertical(min.z), radius, height: max.z - min.z };
    let model = Model { cylinders: vec![cylinder], ..Model::default() };
    (Made::new(model, facets), of_item(looks).1)
}

/// A closed door, the sphere by which it is selected, and that sphere's centre once it has swung about its left edge.
pub(super) fn of_door(path: &Path, door: &Door) -> Checked<(Made, Sphere, Vec3)> {
    let (half, height) = (path.length("width", door.width)? / 2, path.length("height", door.height)?);
    let (leaf, colour) =
        (space([[-half, half], [-LEAF, LEAF], [Fx::ZERO, height]]), door.colour.unwrap_or(shade(WOOD, 85)));
    let facets = Facet::of_box(&leaf, colour);
    let model = compile(path, &facets)?.map_or_else(Model::default, |tree| Model::of_tree(0, tree));
    let made = Made::new(model, Paint::of_door(&leaf, colour).apply(facets));
    // Any larger, and the open door would be selected by a click through the middle of its doorway.
    let selection = Sphere { centre: Vec3::vertical(height / 2), radius: (half * 9 / 10).max(LEAF * 2) };
    Ok((made, selection, Vec3::new(-half, half, height / 2)))
}

/// A person in a tunic of the given colour, facing north.
pub(super) fn person(tunic: Option<Colour>) -> Vec<Part> {
    const SKIN: Colour = [226, 178, 142, 255];
    const LEATHER: Colour = [72, 54, 42, 255];
    let tunic = tunic.unwrap_or([64, 104, 150, 255]);
    let metres = |centimetres: [i32; 3]| Vec3::from(centimetres.map(|part| Fx::int(part) / 100));
    let part = |shape, offset, colour| Part { shape, offset: metres(offset), colour: Some(colour), solid: false };
    let block = |size, offset, colour| part(Shape::Box(metres(size)), offset, colour);
    let mut parts = vec![
        block([44, 26, 74], [0, 0, 72], tunic),
        block([46, 28, 7], [0, 0, 94], LEATHER),
        part(Shape::Sphere(Fx::lit("0.15")), [0, 0, 146], SKIN),
        part(Shape::Sphere(Fx::lit("0.15")), [0, -3, 150], LEATHER),
    ];
    for side in [-1, 1] {
        parts.push(block([16, 18, 72], [11 * side, 0, 0], LEATHER));
        parts.push(block([11, 14, 54], [28 * side, 0, 90], shade(tunic, 85)));
        parts.push(block([9, 10, 11], [28 * side, 0, 79], SKIN));
    }
    parts
}

/// An item that has no shape of its own.
pub(super) fn parcel(colour: Option<Colour>) -> Vec<Part> {
    vec![Part { colour: colour.or(Some([214, 176, 72, 255])), ..Part::new(Shape::Box(Vec3::splat(Fx::lit("0.25")))) }]
}

fn facets(part: &Part) -> Vec<Facet> {
    let colour = part.colour.unwrap_or(WOOD);
    let outline = match part.shape {
        Shape::Box(size) => {
            let half = size.horizontal() / 2;
            return Facet::of_box(&Aabb { min: -half, max: size - half }.moved(part.offset), colour);
        }
        Shape::Cylinder(radius, height) => vec![(radius, Fx::ZERO), (radius, height)],
        Shape::Cone(radius, height) => vec![(radius, Fx::ZERO), (Fx::ZERO, height)],
        Shape::Sphere(radius) => {
            let latitudes = (0..=SIDES / 2).map(|index| turn(index).sin_cos());
            latitudes.map(|(sin, cos)| (radius * sin, radius - radius * cos)).collect()
        }
    };
    // Each radius and height of the outline is turned about the axis.
    let point = |(radius, z): (Fx, Fx), side| part.offset + turn(side).forward() * radius + Vec3::vertical(z);
    let bands = outline.windows(2).flat_map(|ends| {
        (0..SIDES).map(move |side| {
            let mut points =
                vec![point(ends[0], side + 1), point(ends[0], side), point(ends[1], side), point(ends[1], side + 1)];
            points.dedup();
            points
        })
    });
    let ring = |end: (Fx, Fx)| (0..SIDES).map(move |side| point(end, side));
    let (bottom, top) = (outline[0], outline[outline.len() - 1]);
    let bottom = (bottom.0 > Fx::ZERO).then(|| ring(bottom).collect());
    let top = (top.0 > Fx::ZERO).then(|| ring(top).rev().collect());
    bands.chain(bottom).chain(top).map(|points| Facet::new(points, colour)).collect()
}

fn turn(sides: u32) -> Angle {
    Angle(((u64::from(sides) << 32) / u64::from(SIDES)) as u32)
}
