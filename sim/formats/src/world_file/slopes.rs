//! The faces of ramps and stairs, along an axis or at any heading.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Frame, Fx, Rotation, Vec3};
use doorstep_physics::world::Hollow;

use super::facets::{Facet, Side, WOOD, respan, spans, with};
use super::fixture::Fixture;
use super::hollows::{inside, placed};
use super::mistake::{Checked, Path};
use super::plan::{Course, Direction, Slope};
use crate::Colour;

/// The most steps in a flight.
const MAX_STEPS: i32 = 128;
/// The most flights of one slope.
const MAX_FLIGHTS: i32 = 128;
/// The most that a flight turns from the one before, in degrees.
const MAX_TURN: Fx = Fx::int(90);
/// Steps are no higher than this unless their number is given. It is a little over 0.2 m, for rounding.
const USUAL_RISE: Fx = Fx::lit("0.200001");
/// A gap between two flights that is narrower than this needs no landing.
const NARROWEST_GAP: Fx = Fx::lit("0.001");

/// The flights of a ramp or of stairs, and the landings between them.
pub(super) fn flights(path: Path, slope: &Slope, has_steps: bool) -> Checked<Vec<Fixture>> {
    if slope.course.is_some() {
        path.length("width", slope.space.max.x - slope.space.min.x)?;
        path.length("length", slope.space.max.y - slope.space.min.y)?;
    }
    let area = path.space(slope.space)?;
    let (facets, hollows) = if has_steps {
        let steps = slope.steps.map_or(((area.max.z - area.min.z) / USUAL_RISE).ceil(), i32::from);
        path.within("steps", Fx::int(steps), Fx::ONE, Fx::int(MAX_STEPS))?;
        stairs(&area, slope, steps)
    } else {
        let facets = ramp(&area, slope);
        let hollows = vec![inside(&facets)];
        (facets, hollows)
    };
    let flight = Fixture::new(path, facets, vec![Side::BOTTOM, top_end(slope)], hollows);
    match &slope.course {
        Some(course) => along(course, &flight, slope.colour.unwrap_or(WOOD)),
        None => Ok(vec![flight]),
    }
}

/// Copies of `flight`, which rises north, each starting from the top of the one before.
fn along(course: &Course, flight: &Fixture, colour: Colour) -> Checked<Vec<Fixture>> {
    let (path, area) = (&flight.path, &flight.bounds);
    let count = path.within("count", Fx::int(course.count.into()), Fx::ONE, Fx::int(MAX_FLIGHTS))?.floor();
    let turn = Angle::from_degrees(path.within("turn", course.turn, -MAX_TURN, MAX_TURN)?);
    let to_top = Vec3::new(Fx::ZERO, area.max.y - area.min.y, area.max.z - area.min.z);
    let next = Frame { origin: to_top, rotation: Rotation::from_heading(turn) };
    let landing = landing(flight, &next, course.turn > Fx::ZERO, colour);

    let (mut origin, mut heading) = (Vec3::new(course.at[0], course.at[1], Fx::ZERO), course.heading);
    let mut fixtures = Vec::new();
    for number in 1..=count {
        let frame = Frame { origin: path.point("at", origin)?, rotation: Rotation::from_heading(heading) };
        for piece in [flight].into_iter().chain(landing.as_ref().filter(|_| number < count)) {
            let place =
                |facet: &Facet| Facet::new(facet.points.iter().map(|&point| frame.to_parent(point)).collect(), colour);
            let hollows = piece.hollows.iter().map(|hollow| placed(hollow, &frame)).collect();
            fixtures.push(Fixture::new(path.clone(), piece.facets.iter().map(place).collect(), Vec::new(), hollows));
        }
        (origin, heading) = (frame.to_parent(to_top), heading + turn);
    }
    Ok(fixtures)
}

/// The wedge that fills the gap on the outside of the turn from `flight` to the one at `next`.
fn landing(flight: &Fixture, next: &Frame, turns_right: bool, colour: Colour) -> Option<Fixture> {
    let area = &flight.bounds;
    let outer = if turns_right { area.min.x } else { area.max.x };
    let foot = Vec3::new(outer, area.min.y, area.min.z);
    let top = [Vec3 { x: Fx::ZERO, ..area.max }, Vec3 { x: outer, ..area.max }, next.to_parent(foot)];
    if (top[2] - top[1]).length() < NARROWEST_GAP {
        return None;
    }
    let (bottom, middle) = (top.map(|corner| Vec3 { z: area.min.z, ..corner }), (top[0] + top[1] + top[2]) / 3);
    let mut facets = vec![Facet::facing(Vec3::UP, top.into(), colour), Facet::facing(-Vec3::UP, bottom.into(), colour)];
    facets.extend([(0, 1), (1, 2), (2, 0)].map(|(from, to)| {
        Facet::facing(top[from] - middle, vec![top[from], top[to], bottom[to], bottom[from]], colour)
    }));
    let hollows = vec![inside(&facets)];
    Some(Fixture::new(flight.path.clone(), facets, Vec::new(), hollows))
}

fn top_end(slope: &Slope) -> Side {
    match slope.up {
        Direction::East => Side { axis: 0, high: true },
        Direction::West => Side { axis: 0, high: false },
        Direction::North => Side { axis: 1, high: true },
        Direction::South => Side { axis: 1, high: false },
    }
}

fn ramp(area: &Aabb, slope: &Slope) -> Vec<Facet> {
    let (end, colour) = (top_end(slope), slope.colour.unwrap_or(WOOD));
    let flanks = [false, true].map(|high| Side { axis: 1 - end.axis, high });
    let [left, right] = flanks.map(|flank| {
        let point = |along: Side, z| with(with(Vec3::splat(z), end.axis, along.of(area)), flank.axis, flank.of(area));
        [point(end.opposite(), area.min.z), point(end, area.max.z), point(end, area.min.z)]
    });
    vec![
        Facet::facing(Vec3::UP, vec![left[0], left[1], right[1], right[0]], colour),
        Facet::facing(flanks[0].normal(), left.into(), colour),
        Facet::facing(flanks[1].normal(), right.into(), colour),
        Facet::new(end.corners(area), colour),
        Facet::new(Side::BOTTOM.corners(area), colour),
    ]
}

/// The faces of a flight of steps, and the inside of each step.
fn stairs(area: &Aabb, slope: &Slope, steps: i32) -> (Vec<Facet>, Vec<Hollow>) {
    let (end, colour) = (top_end(slope), slope.colour.unwrap_or(WOOD));
    let part = |[from, to]: [Fx; 2], step: i32| from + (to - from) * step / steps;
    let (run, rise) = ([end.opposite().of(area), end.of(area)], spans(area)[2]);
    let (mut faces, mut hollows) = (Vec::new(), Vec::new());
    for step in 0..steps {
        let tread = respan(area, end.axis, [part(run, step), part(run, step + 1)]);
        let riser = respan(&tread, 2, [part(rise, step), part(rise, step + 1)]);
        let column = respan(&tread, 2, [rise[0], part(rise, step + 1)]);
        let [left, right] = [false, true].map(|high| Side { axis: 1 - end.axis, high }.corners(&column));
        faces.extend([Side::TOP.corners(&column), end.opposite().corners(&riser), left, right]);
        hollows.push(inside(&Facet::of_box(&column, colour)));
    }
    faces.extend([end.corners(area), Side::BOTTOM.corners(area)]);
    (faces.into_iter().map(|points| Facet::new(points, colour)).collect(), hollows)
}
