//! Ramps, stairs, blocks and raw polygons, as faces that become part of cells.

use doorstep_physics::geometry::Polygon;
use doorstep_physics::math::Fx;

use super::facets::{Facet, Side, WOOD};
use super::fixture::Fixture;
use super::hollows::inside;
use super::mistake::{Checked, LONGEST, Path, shown};
use super::plan::{Layout, Sheet};
use super::slopes;

/// The most fixtures of one kind in a layout.
const MAX_FIXTURES: usize = 8192;
/// The most faces of all the fixtures of a layout. Each cell and shell has a lower limit of its own.
const MAX_FACES: usize = 1 << 18;
/// The most points of a polygon. It leaves room for those that cuts add.
const MAX_POINTS: usize = 128;
/// How far a polygon's points may be from flat, or from convex.
const POLYGON_TOLERANCE: Fx = Fx::lit("0.001");

pub(super) fn of_layout(path: &Path, layout: &Layout) -> Checked<Vec<Fixture>> {
    let (mut fixtures, mut faces) = (Vec::new(), 0);
    let mut add = |fixture: Fixture| {
        faces += fixture.facets.len();
        if faces > MAX_FACES {
            return fixture
                .path
                .refuse(format!("with this, ramps, stairs, blocks and polygons have more than {MAX_FACES} faces"));
        }
        fixtures.push(fixture);
        Ok(())
    };
    for (key, slopes) in [("ramp", &layout.ramps), ("stairs", &layout.stairs)] {
        for (path, slope) in path.each(key, slopes, MAX_FIXTURES)? {
            slopes::flights(path, slope, key == "stairs")?.into_iter().try_for_each(&mut add)?;
        }
    }
    for (path, block) in path.each("block", &layout.blocks, MAX_FIXTURES)? {
        let facets = Facet::of_box(&path.space(block.space)?, block.colour.unwrap_or(WOOD));
        let hollows = vec![inside(&facets)];
        add(Fixture::new(path, facets, Side::all().collect(), hollows))?;
    }
    for (path, sheet) in path.each("polygon", &layout.polygons, MAX_FIXTURES)? {
        let facet = polygon(&path, sheet)?;
        let back = sheet.two_sided.then(|| facet.clone().reversed());
        add(Fixture::new(path, [facet].into_iter().chain(back).collect(), Vec::new(), Vec::new()))?;
    }
    Ok(fixtures)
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
