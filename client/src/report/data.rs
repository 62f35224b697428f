//! The bodies and the geometry as the page's script reads them. `page/run.js` is the other side.
//!
//! Lengths are whole millimetres, and series are stored as their differences, which compress well.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_sim::audit::SurfaceName;
use doorstep_sim::{Fx, Mover, Owner, Vec3};
use serde_json::{Value, json};

use super::course::{Pose, Way};
use super::shapes::Shape;
use super::surroundings::{Site, Surface, site_of};
use crate::plot::{Ground, in_world};

/// The place of each surface in the page's list. A polygon that a tree has cut in pieces has several.
pub type Numbers = BTreeMap<SurfaceName, Vec<usize>>;

fn thousandths(value: f64) -> i64 {
    (value * 1000.0).round() as i64
}

fn millimetres(length: Fx) -> i64 {
    thousandths(length.to_f64())
}

fn ball(centre: Vec3, radius: Fx) -> [i64; 4] {
    [centre.x, centre.y, centre.z, radius].map(millimetres)
}

fn site_number(site: Site) -> i64 {
    site.map_or(-1, |landblock| landblock.0.into())
}

fn differences(series: impl IntoIterator<Item = i64>) -> Vec<i64> {
    let mut last = 0;
    series.into_iter().map(|value| value - std::mem::replace(&mut last, value)).collect()
}

/// The surfaces in groups that are shown or hidden together, and the number that each gets.
pub fn groups(surfaces: &[Surface]) -> (Value, Numbers) {
    let mut groups = BTreeMap::<_, Vec<&Surface>>::new();
    for surface in surfaces {
        let kind = match surface.name.owner {
            Owner::Terrain(_) => "terrain",
            Owner::Cell(_) | Owner::Building(..) => "structure",
            Owner::Entity(_) => "entity",
            _ => "object",
        };
        groups.entry((surface.site, surface.landblock, kind, &surface.door_ticks)).or_default().push(surface);
    }
    groups.values_mut().for_each(|members| members.sort_by_key(|surface| surface.name));
    let mut numbers = Numbers::new();
    for (number, surface) in groups.values().flatten().enumerate() {
        numbers.entry(surface.name).or_default().push(number);
    }
    let groups = groups.into_iter().map(|((site, landblock, kind, door_ticks), members)| {
        let shapes: Vec<_> = members.into_iter().map(|surface| shape(&surface.shape)).collect();
        let origin = in_world(landblock, [0.0; 3]);
        json!({ "site": site_number(site), "origin": origin, "kind": kind, "doorTicks": door_ticks, "shapes": shapes })
    });
    (groups.collect(), numbers)
}

/// A sphere is 4 numbers, a cylinder 5, and a polygon 3 for each corner, measured from the corner before.
fn shape(shape: &Shape) -> Vec<i64> {
    match shape {
        Shape::Sphere(sphere) => ball(sphere.centre, sphere.radius).into(),
        Shape::Cylinder(post) => ball(post.base, post.radius).into_iter().chain([millimetres(post.height)]).collect(),
        Shape::Polygon(corners) => {
            let axes = [0, 1, 2].map(|axis| differences(corners.iter().map(|at| millimetres(at.to_array()[axis]))));
            (0..corners.len()).flat_map(|corner| axes.each_ref().map(|axis| axis[corner])).collect()
        }
    }
}

/// How much of a way the page holds.
pub struct Thinning<'a> {
    /// These ticks are kept, with their explanations.
    pub explained: &'a BTreeSet<u32>,
    /// Of the others, one in this many is.
    pub stride: u32,
}

/// One player.
pub fn player(
    ground: &Ground<'_>,
    way: &Way,
    name: &str,
    mover: &Mover,
    numbers: &Numbers,
    thinning: &Thinning<'_>,
) -> Value {
    let ends_walk = |index: usize| way.poses.get(index + 1).is_none_or(|next| next.arrived);
    let kept =
        way.poses.iter().enumerate().map(|(index, pose)| (pose, ends_walk(index))).filter(|&(pose, ends_walk)| {
            pose.arrived
                || ends_walk
                || pose.tick.is_multiple_of(thinning.stride)
                || thinning.explained.contains(&pose.tick)
        });
    let (poses, ends): (Vec<&Pose>, Vec<bool>) = kept.unzip();
    let series = |value: &dyn Fn(&Pose) -> i64| differences(poses.iter().map(|pose| value(pose)));
    let feet = [0, 1, 2].map(|axis| {
        differences(series(&|pose| {
            thousandths(in_world(pose.position.cell.landblock(), pose.position.origin.to_f64())[axis])
        }))
    });
    let normal = [0, 1, 2]
        .map(|axis| series(&|pose| pose.support.map_or(0, |support| millimetres(support.normal.to_array()[axis]))));
    let accounts: BTreeMap<_, _> = way.accounts.iter().filter(|(tick, _)| thinning.explained.contains(tick)).collect();
    let spheres = [Some(mover.foot), mover.head].into_iter().flatten().map(|sphere| ball(sphere.centre, sphere.radius));
    json!({
        "number": way.player,
        "name": name,
        "spheres": spheres.collect::<Vec<_>>(),
        "accounts": accounts,
        "tick": series(&|pose| pose.tick.into()),
        "endsWalk": differences(ends.into_iter().map(i64::from)),
        "feet": feet,
        "heading": series(&|pose| pose.position.heading.to_degrees().to_f64().round() as i64),
        "cell": series(&|pose| pose.position.cell.0.into()),
        "site": series(&|pose| site_number(site_of(ground, pose.position.cell))),
        "footing": series(&|pose| pose.support.map_or(0, |support| if support.walkable { 1 } else { 2 })),
        "normal": normal,
        "distance": series(&|pose| pose.support.map_or(0, |support| millimetres(support.distance))),
        "hit": series(&|pose| pose.hit.and_then(|name| numbers.get(&name)).map_or(-1, |numbers| numbers[0] as i64)),
    })
}
