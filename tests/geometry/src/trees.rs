//! Tree queries against a scan of every polygon.

use arbitrary::{Result, Unstructured};
use doorstep_physics::bsp::{Node, RestSearch, Touch, Tree};
use doorstep_physics::geometry::{Polygon, Ray, Sphere};
use doorstep_physics::math::{EPSILON, Fx, Vec3};

use super::exact::{Outline, polygon_distance};
use super::shapes::{any_tree, direction, point_near, soup, vector};

/// Fixed point may disagree with floats, and a tree with a scan, only about a sphere this near to touching, in metres.
const ROUNDING: f64 = 0.000_01;
const RADII: [Fx; 5] = [Fx::lit("0.48"), Fx::lit("0.02"), Fx::lit("0.3"), Fx::int(2), Fx::int(12)];
const BURIED_RADII: [Fx; 3] = [Fx::lit("0.48"), Fx::lit("0.02"), Fx::lit("0.5")];

/// Sphere, walkable, solid and ray queries on a compiled or an arbitrary tree find what a scan finds.
pub fn tree_queries(u: &mut Unstructured) -> Result<()> {
    let (most, size) = (*u.choose(&[4, 12, 40, 150])?, Fx::int(*u.choose(&[2, 8, 64, 3800])?));
    let polygons = soup(u, most, size)?;
    let tree = if u.arbitrary()? {
        any_tree(u, polygons, false)?
    } else {
        Tree::compile(polygons).expect("a small soup compiles")
    };
    let outlines: Vec<_> = tree.polygons().iter().map(|polygon| Outline::new(polygon.vertices())).collect();
    repeat(u, 16, |u| {
        let radius = *u.choose(&RADII)?;
        let sphere = Sphere { centre: point_near(u, tree.polygons(), radius)?, radius };
        let (motion, up) = (vector(u, radius)?, if u.arbitrary()? { direction(u)? } else { Vec3::UP });
        if let Some(overlapped) = scan(&tree, &outlines, &sphere) {
            check_sphere(&tree, &sphere, motion, &overlapped);
            check_ground(&tree, &sphere, up, &overlapped);
        }
        check_ray(&tree, &Ray { origin: sphere.centre, direction: direction(u)? });
        Ok(())
    })?;
    let solid = any_tree(u, tree.polygons().to_vec(), true)?;
    repeat(u, 16, |u| {
        let radius = *u.choose(&BURIED_RADII)?;
        let sphere = Sphere { centre: point_near(u, solid.polygons(), radius)?, radius };
        assert_eq!(solid.buries(&sphere), is_buried(solid.nodes(), 0, &sphere), "{sphere:?} in {:?}", solid.nodes());
        Ok(())
    })
}

/// Runs `check` `count` times, or until it has had no bytes to draw on, after which it would only do the same again.
fn repeat(u: &mut Unstructured, count: u32, mut check: impl FnMut(&mut Unstructured) -> Result<()>) -> Result<()> {
    for _ in 0..count {
        let is_last = u.is_empty();
        check(u)?;
        if is_last {
            break;
        }
    }
    Ok(())
}

/// By a plain descent from node `at`.
fn is_buried(nodes: &[Node], at: u32, sphere: &Sphere) -> bool {
    match &nodes[at as usize] {
        Node::Leaf { solid, polygons, .. } => *solid && !polygons.is_empty(),
        Node::Split { plane, bound, front, back } => {
            let next = if plane.distance(sphere.centre) >= Fx::ZERO { front } else { back };
            sphere.meets(bound) && next.is_some_and(|next| is_buried(nodes, next, sphere))
        }
    }
}

/// The id of the first of `overlapped` that a plain descent from node `at` comes to.
fn descend(tree: &Tree, at: u32, sphere: &Sphere, overlapped: &[&Polygon]) -> Option<u16> {
    let node = &tree.nodes()[at as usize];
    if overlapped.is_empty() || !sphere.meets(node.bound()) {
        return None;
    }
    match node {
        Node::Leaf { polygons, .. } => {
            let mut ids = polygons.iter().map(|&index| tree.polygons()[usize::from(index)].id());
            ids.find(|&id| overlapped.iter().any(|polygon| polygon.id() == id))
        }
        Node::Split { plane, front, back, .. } => {
            let (height, reach) = (plane.distance(sphere.centre), sphere.radius - EPSILON);
            let sides = [front.filter(|_| height > -reach), back.filter(|_| height < reach)];
            sides.into_iter().flatten().find_map(|next| descend(tree, next, sphere, overlapped))
        }
    }
}

/// The polygons that the sphere overlaps by the measure of floats, unless rounding could decide one.
fn scan<'t>(tree: &'t Tree, outlines: &[Outline], sphere: &Sphere) -> Option<Vec<&'t Polygon>> {
    let (mut overlapped, reach) = (Vec::new(), (sphere.radius - EPSILON).to_f64());
    for (polygon, outline) in tree.polygons().iter().zip(outlines) {
        let depth = reach - outline.distance(sphere.centre, reach + 2.0 * ROUNDING);
        if depth > ROUNDING {
            overlapped.push(polygon);
        } else if depth >= -ROUNDING || depth.is_nan() {
            return None;
        }
    }
    Some(overlapped)
}

fn check_sphere(tree: &Tree, sphere: &Sphere, motion: Vec3, overlapped: &[&Polygon]) {
    let mut visited = Vec::new();
    tree.find_overlap(sphere, |polygon| {
        visited.push(polygon.id());
        false
    });
    assert_eq!(visited.first().copied(), descend(tree, 0, sphere, overlapped), "{sphere:?} in {:?}", tree.nodes());
    visited.sort_unstable();
    visited.dedup();
    assert_eq!(
        visited,
        overlapped.iter().map(|polygon| polygon.id()).collect::<Vec<_>>(),
        "{sphere:?} in {:?}",
        tree.polygons()
    );
    assert_eq!(tree.first_overlap(sphere).is_some(), !overlapped.is_empty());
    assert!(!tree.buries(sphere), "no leaf is solid");

    let closes = |polygon: &Polygon| polygon.plane().normal.dot(motion) < const { Fx::lit("-0.00001") };
    match tree.touch(sphere, closes) {
        Some(Touch::Hit(polygon)) => assert!(overlapped.contains(&polygon) && closes(polygon)),
        Some(Touch::Graze(polygon)) => {
            assert!(overlapped.contains(&polygon) && !overlapped.iter().any(|polygon| closes(polygon)))
        }
        None => assert!(overlapped.is_empty()),
    }
}

fn check_ground(tree: &Tree, sphere: &Sphere, up: Vec3, overlapped: &[&Polygon]) {
    let (min_normal_z, motion) = (Fx::ONE / 2, -up * (sphere.radius * 4));
    let ground: Vec<_> = overlapped.iter().filter(|polygon| polygon.plane().normal.dot(up) > min_normal_z).collect();
    let is_under = |polygon: &Polygon| polygon.supports(sphere.centre, sphere.radius / 2, up);
    let supported = ground.iter().any(|polygon| is_under(polygon));
    assert_eq!(tree.find_ground(sphere, up, min_normal_z, is_under).is_some(), supported);

    // The motion is long enough to back out of any ground that the sphere overlaps.
    let rest = tree.find_rest(sphere, || motion, RestSearch { up, min_normal_z, remaining: Fx::ONE });
    assert_eq!(rest.is_some(), !ground.is_empty());
    if let Some(rest) = rest {
        let height = rest.polygon.plane().distance(rest.centre);
        assert!((height - sphere.radius).abs().to_f64() < ROUNDING, "it rests {height} above its polygon");
        assert!(rest.remaining < Fx::ONE && (rest.centre - sphere.centre).dot(up) > Fx::ZERO);
    }
}

fn check_ray(tree: &Tree, ray: &Ray) {
    let range = Fx::int(2000);
    let scanned = tree.polygons().iter().filter_map(|polygon| polygon.ray_hit(ray, range)).min();
    let found = tree.ray_hit(ray, Fx::ZERO, range, |_| true);
    assert_eq!(found.map(|(t, _)| t), scanned, "{ray:?} in {:?}", tree.polygons());
    if let Some((t, polygon)) = found {
        // A sliver's tip is blunted by the margin that keeps rays from slipping through seams.
        assert!(
            polygon_distance(polygon.vertices(), ray.at(t))
                < 0.001 * (1.0 + (polygon.bounds().max - polygon.bounds().min).length().to_f64())
        );
    }
}
