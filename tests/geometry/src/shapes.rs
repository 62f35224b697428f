//! Generators of numbers, frames, polygons and trees. They favour the coincidences that break geometry.

use arbitrary::{Result, Unstructured};
use doorstep_physics::bsp::{Node, Tree};
use doorstep_physics::geometry::{Aabb, Plane, Polygon, Sphere};
use doorstep_physics::math::{Angle, EPSILON, Frame, Fx, Rotation, Vec3};

use super::exact::{cross, length};

/// A number within ±`size`: a round one, one that is nearly round, or any.
pub fn number(u: &mut Unstructured, size: Fx) -> Result<Fx> {
    let kind = u.int_in_range(0..=3)?;
    if kind == 3 {
        return Ok(size * Fx::from_bits(i64::from(u.arbitrary::<i32>()?) * 2));
    }
    let round = size * (i32::from(u.arbitrary::<i8>()?) % 9) / 8;
    let nudge =
        if kind == 2 { *u.choose(&[Fx::from_bits(1), EPSILON / 100, EPSILON, EPSILON * 50])? } else { Fx::ZERO };
    Ok(if round > Fx::ZERO { round - nudge } else { round + nudge })
}

/// Three such numbers.
pub fn vector(u: &mut Unstructured, size: Fx) -> Result<Vec3> {
    Ok(Vec3::new(number(u, size)?, number(u, size)?, number(u, size)?))
}

/// A unit vector.
pub fn direction(u: &mut Unstructured) -> Result<Vec3> {
    Ok(vector(u, Fx::ONE)?.normalized().unwrap_or(Vec3::UP))
}

/// No rotation, one about z, or any.
pub fn rotation(u: &mut Unstructured) -> Result<Rotation> {
    Ok(match u.int_in_range(0..=3)? {
        0 => Rotation::IDENTITY,
        1 => Rotation::from_heading(Angle(u32::from(u.arbitrary::<u8>()?) << 28)),
        2 => Rotation::from_heading(Angle(u.arbitrary()?)),
        _ => {
            let (sin, cos) = Angle(u.arbitrary()?).sin_cos();
            let axis = direction(u)? * sin;
            Rotation::from_quaternion([cos, axis.x, axis.y, axis.z])
        }
    })
}

/// A flat convex polygon near `centre`, up to twice `size` across. It may be a sliver, or repeat a vertex.
fn outline(u: &mut Unstructured, centre: Vec3, size: Fx) -> Result<Vec<Vec3>> {
    let frame = Frame { origin: centre, rotation: rotation(u)? };
    let (long, upright) = (size * u.int_in_range(1..=8)? / 8, u.arbitrary::<bool>()?);
    let short = (long / *u.choose(&[1, 1, 2, 16, 4096])?).max(EPSILON * 5);
    let mut turns = (0..u.int_in_range(3..=6)?)
        .map(|index| Ok((u.arbitrary::<u8>()? % 32) ^ (index * 11 % 32)))
        .collect::<Result<Vec<u8>>>()?;
    turns.sort_unstable_by(|a, b| b.cmp(a));
    let corner = |&turn: &u8| {
        let (x, y) = Angle(u32::from(turn) << 27).sin_cos();
        frame.to_parent(if upright {
            Vec3::new(x * long, Fx::ZERO, y * short)
        } else {
            Vec3::new(x * long, y * short, Fx::ZERO)
        })
    };
    Ok(turns.iter().map(corner).collect())
}

/// Up to `most` polygons within about `size` of the origin. Some are copies of others: shifted, or facing the other way.
pub fn soup(u: &mut Unstructured, most: u16, size: Fx) -> Result<Vec<Polygon>> {
    let mut polygons: Vec<Polygon> = Vec::new();
    for id in 0..u.int_in_range(1..=most)? {
        let vertices = match (polygons.last(), u.int_in_range(0..=5)?) {
            (Some(last), 4) => last.vertices().iter().rev().copied().collect(),
            (Some(last), 5) => {
                let shift = (last.vertices()[1] - last.vertices()[0]) * number(u, Fx::ONE)?;
                last.vertices().iter().map(|&vertex| vertex + shift).collect()
            }
            _ => {
                let centre = vector(u, size)?;
                outline(u, centre, size.min(Fx::int(256)))?
            }
        };
        let flat = |polygon: &Polygon| {
            polygon.warp() < EPSILON / 1000 && polygon.is_convex(EPSILON / 1000) && has_width(polygon)
        };
        polygons.extend(Polygon::new(id, vertices).ok().filter(flat));
    }
    Ok(polygons)
}

/// Whether `polygon` is more than a line that rounding has given an area.
fn has_width(polygon: &Polygon) -> bool {
    let (corners, first) = (polygon.vertices(), polygon.vertices()[0]);
    let area: f64 =
        corners.windows(2).map(|pair| length(cross((pair[0] - first).to_f64(), (pair[1] - first).to_f64()))).sum();
    area > 0.000_01 * (polygon.bounds().max - polygon.bounds().min).length().to_f64()
}

/// A point on or near one of `polygons`, about `reach` away from it.
pub fn point_near(u: &mut Unstructured, polygons: &[Polygon], reach: Fx) -> Result<Vec3> {
    let Ok(polygon) = u.choose(polygons) else { return vector(u, reach) };
    let (a, b) = (*u.choose(polygon.vertices())?, *u.choose(polygon.vertices())?);
    let on_it = a + (b - a) * number(u, Fx::ONE)?.abs();
    Ok(on_it + if u.arbitrary()? { polygon.plane().normal * number(u, reach * 2)? } else { vector(u, reach * 2)? })
}

/// A valid tree that no compiler would make: its planes are arbitrary, and `solid` marks every leaf behind one.
pub fn any_tree(u: &mut Unstructured, polygons: Vec<Polygon>, solid: bool) -> Result<Tree> {
    let mut nodes = Vec::new();
    grow(u, &polygons, (0..polygons.len() as u16).collect(), (0, false, solid), &mut nodes)?;
    Ok(Tree::new(polygons, nodes).expect("the generator makes valid trees"))
}

fn grow(
    u: &mut Unstructured,
    polygons: &[Polygon],
    listed: Vec<u16>,
    (depth, behind, solid): (u8, bool, bool),
    nodes: &mut Vec<Node>,
) -> Result<u32> {
    let corners = |index: &u16| polygons[usize::from(*index)].vertices().iter().copied();
    let (at, bound) = (nodes.len(), Sphere::around(listed.iter().flat_map(corners)));
    nodes.push(Node::Leaf { bound, solid: solid && behind, polygons: listed.clone().into() });
    if depth == 0 || (depth < 5 && !listed.is_empty() && u.arbitrary()?) {
        let own = u.choose(&listed).ok().map(|&index| *polygons[usize::from(index)].plane());
        let plane = if let (Some(own), true) = (own, u.arbitrary()?) {
            own
        } else {
            Plane::through(bound.centre, direction(u)?)
        };
        let side = |sign: i32| {
            listed
                .iter()
                .copied()
                .filter(|index| corners(index).any(|corner| plane.distance(corner) * sign >= -EPSILON / 100))
                .collect()
        };
        let front = Some(grow(u, polygons, side(1), (depth + 1, false, solid), nodes)?);
        let back = Some(grow(u, polygons, side(-1), (depth + 1, true, solid), nodes)?);
        nodes[at] = Node::Split { plane, bound, front, back };
    }
    Ok(at as u32)
}

/// The faces of a box, looking inward: west, east, south, north, bottom, top.
pub fn room_faces(bounds: &Aabb) -> [Vec<Vec3>; 6] {
    [[2, 6, 4, 0], [5, 7, 3, 1], [4, 5, 1, 0], [3, 7, 6, 2], [1, 3, 2, 0], [6, 7, 5, 4]]
        .map(|face| face.map(|corner| bounds.corners()[corner]).to_vec())
}
