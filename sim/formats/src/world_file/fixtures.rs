//! The faces of ramps, stairs, blocks and raw polygons.

use doorstep_physics::geometry::{Aabb, Polygon};
use doorstep_physics::math::{Fx, Vec3};

use super::facets::{Facet, Side, WOOD, check_count, covers, respan, spans, with};
use super::mistake::{Checked, LONGEST, Path, shown};
use super::plan::{Direction, Layout, Sheet, Slope};

/// The most fixtures of one kind in a layout.
const MAX_FIXTURES: usize = 1024;
/// The most points of a polygon. It leaves room for those that cuts add.
const MAX_POINTS: usize = 128;
/// The most steps in a flight.
const MAX_STEPS: i32 = 128;
/// Steps are no higher than this unless their number is given. It is a little over 0.2 m, for rounding.
const USUAL_RISE: Fx = Fx::lit("0.200001");
/// How far a polygon's points may be from flat, or from convex.
const POLYGON_TOLERANCE: Fx = Fx::lit("0.001");

/// Faces that become part of whichever cells they pass through.
pub(super) struct Fixture {
    pub path: Path,
    pub facets: Vec<Facet>,
    pub bounds: Aabb,
    /// The sides of its bounds that it fills from edge to edge.
    full_sides: Vec<Side>,
}

impl Fixture {
    fn new(path: Path, facets: Vec<Facet>, full_sides: Vec<Side>) -> Self {
        let bounds = Aabb::around(facets.iter().flat_map(|facet| facet.points.iter().copied()));
        Self { path, facets, bounds, full_sides }
    }

    /// Whether it stands against the whole of `facet`, which then faces no free space.
    pub fn hides(&self, facet: &Facet) -> bool {
        let against = |side: &Side| {
            let level = side.of(&self.bounds);
            side.normal() == -facet.normal
                && covers(&respan(&self.bounds, side.axis, [level; 2]), &facet.bounds(), &[0, 1, 2])
        };
        self.full_sides.iter().any(against)
    }
}

pub(super) fn of_layout(path: &Path, layout: &Layout) -> Checked<Vec<Fixture>> {
    let mut fixtures = Vec::new();
    for (path, slope) in path.each("ramp", &layout.ramps, MAX_FIXTURES)? {
        let facets = ramp(&path.space(slope.space)?, slope);
        fixtures.push(Fixture::new(path, facets, vec![Side::BOTTOM, top_end(slope)]));
    }
    for (path, slope) in path.each("stairs", &layout.stairs, MAX_FIXTURES)? {
        let area = path.space(slope.space)?;
        let steps = slope.steps.map_or(((area.max.z - area.min.z) / USUAL_RISE).ceil(), i32::from);
        path.within("steps", Fx::int(steps), Fx::ONE, Fx::int(MAX_STEPS))?;
        fixtures.push(Fixture::new(path, stairs(&area, slope, steps), vec![Side::BOTTOM, top_end(slope)]));
    }
    for (path, block) in path.each("block", &layout.blocks, MAX_FIXTURES)? {
        let facets = Facet::of_box(&path.space(block.space)?, block.colour.unwrap_or(WOOD));
        fixtures.push(Fixture::new(path, facets, Side::all().collect()));
    }
    for (path, sheet) in path.each("polygon", &layout.polygons, MAX_FIXTURES)? {
        let facet = polygon(&path, sheet)?;
        let back = sheet.two_sided.then(|| facet.clone().reversed());
        fixtures.push(Fixture::new(path, [facet].into_iter().chain(back).collect(), Vec::new()));
    }
    fixtures.iter().try_fold(0, |count, fixture| {
        check_count(&fixture.path, count + fixture.facets.len()).map(|()| count + fixture.facets.len())
    })?;
    Ok(fixtures)
}

fn top_end(slope: &Slope) -> Side {
    let axis = usize::from(matches!(slope.up, Direction::North | Direction::South));
    Side { axis, high: matches!(slope.up, Direction::North | Direction::East) }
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

fn stairs(area: &Aabb, slope: &Slope, steps: i32) -> Vec<Facet> {
    let (end, colour) = (top_end(slope), slope.colour.unwrap_or(WOOD));
    let part = |[from, to]: [Fx; 2], step: i32| from + (to - from) * step / steps;
    let (run, rise) = ([end.opposite().of(area), end.of(area)], spans(area)[2]);
    let flights = (0..steps).flat_map(|step| {
        let tread = respan(area, end.axis, [part(run, step), part(run, step + 1)]);
        let riser = respan(&tread, 2, [part(rise, step), part(rise, step + 1)]);
        let column = respan(&tread, 2, [rise[0], part(rise, step + 1)]);
        let [left, right] = [false, true].map(|high| Side { axis: 1 - end.axis, high }.corners(&column));
        [Side::TOP.corners(&column), end.opposite().corners(&riser), left, right]
    });
    flights.chain([end.corners(area), Side::BOTTOM.corners(area)]).map(|points| Facet::new(points, colour)).collect()
}

fn polygon(path: &Path, sheet: &Sheet) -> Checked<Facet> {
    sheet.points.iter().try_for_each(|&point| path.point("points", point).map(drop))?;
    let path = path.key("points");
    if !(3..=MAX_POINTS).contains(&sheet.points.len()) {
        return path.refuse(format!("a polygon needs 3 to {MAX_POINTS} points, not {}", sheet.points.len()));
    }
    let polygon = Polygon::new(0, sheet.points.clone()).map_err(|error| path.mistake(error))?;
    if (polygon.bounds().max - polygon.bounds().min).max_abs() > LONGEST + Fx::ONE {
        return path.refuse(format!("this polygon is more than {LONGEST} m across"));
    }
    if polygon.warp() > POLYGON_TOLERANCE {
        let warp = shown(polygon.warp());
        return path.refuse(format!("this polygon is not flat: a point is {warp} m off its plane; split it in two"));
    }
    if !polygon.is_convex(POLYGON_TOLERANCE) {
        return path.refuse("this polygon is not convex: list its points in order around it, or split it in two");
    }
    Ok(Facet::new(sheet.points.clone(), sheet.colour.unwrap_or(WOOD)))
}
