//! The outside of a building: the surface of its rooms once each has grown by a wall's thickness, and its roofs.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::world::Hollow;

use super::facets::{Facet, Lean, Side, check_count, overlap, respan, space, spans, subtract, with};
use super::fixture::Fixture;
use super::hollows::inside;
use super::mistake::{Checked, Path, shown};
use super::paint::shade;
use super::plan::{Building, Roof};
use super::spaces::Spaces;

/// Walls go this far below the lowest ground under them.
const FOOTING: Fx = Fx::lit("0.25");
/// A room whose floor is no higher than this stands on walls that reach the ground. Any other hangs in the air.
const HIGHEST_GROUND_FLOOR: Fx = Fx::lit("1.5");
/// How far a roof reaches beyond its walls.
const EAVES: Fx = Fx::lit("0.4");
/// How deep the drawn edge of a roof is.
const VERGE: Fx = Fx::lit("0.2");
const USUAL_PITCH: Fx = Fx::int(40);
const STEEPEST_PITCH: Fx = Fx::int(75);
const MAX_ROOFS: usize = 16;

#[derive(Default)]
pub(super) struct Shell {
    pub facets: Vec<Facet>,
    /// What is only drawn.
    pub trim: Vec<Facet>,
    /// The grown box of each space that is above ground, with that space's number.
    pub boxes: Vec<(usize, Aabb)>,
    /// The box around each roof.
    pub roofs: Vec<Aabb>,
    /// The insides of the shell's boxes and roofs.
    pub hollows: Vec<Hollow>,
}

impl Shell {
    /// `ground` gives the height of the terrain under a point, both in the building's frame.
    pub fn new(path: &Path, building: &Building, spaces: &Spaces, ground: impl Fn(Vec3) -> Fx) -> Checked<Self> {
        let mut shell = Self::default();
        let lowest = |area: &Aabb| area.corners().into_iter().map(&ground).min().unwrap_or_default();
        for (index, space) in spaces.all.iter().enumerate() {
            let is_exit = space.portals.iter().any(|way| way.to.is_none());
            if !is_exit && space.area.max.z > lowest(&space.area) {
                let grown = space.area.grown(building.wall);
                let stands = space.area.min.z <= HIGHEST_GROUND_FLOOR;
                let bottom = if stands { grown.min.z.min(lowest(&grown) - FOOTING) } else { grown.min.z };
                shell.boxes.push((index, respan(&grown, 2, [bottom, grown.max.z])));
            }
        }
        shell.check_exits(spaces, &ground)?;

        for (place, (_, area)) in shell.boxes.iter().enumerate() {
            let mut facets = Facet::of_box(area, building.colour);
            shell.hollows.push(Hollow { is_shell: true, ..inside(&facets) });
            facets.retain(|facet| !is_buried(facet, &ground));
            for (other_place, (_, other)) in shell.boxes.iter().enumerate().filter(|&(other, _)| other != place) {
                facets = subtract(facets, other, Lean::Front);
                // Where two boxes share an outer face, the earlier one keeps it.
                if other_place < place {
                    facets = subtract(facets, other, Lean::Back);
                }
                check_count(path, shell.facets.len() + facets.len())?;
            }
            shell.facets.append(&mut facets);
        }

        let usual = building.roofs.is_empty().then(|| (path.clone(), &const { Roof::USUAL }));
        for (path, roof) in path.each("roof", &building.roofs, MAX_ROOFS)?.into_iter().chain(usual) {
            shell.add_roof(&path, building, spaces, roof)?;
        }
        for space in &spaces.all {
            shell.facets = subtract(shell.facets, &space.area, Lean::Back);
            check_count(path, shell.facets.len())?;
        }
        Ok(shell)
    }

    /// The parts of `fixtures` that are in the open air, such as the top of a chimney.
    pub fn exposed(
        &self,
        path: &Path,
        spaces: &Spaces,
        fixtures: &[Fixture],
        ground: impl Fn(Vec3) -> Fx,
    ) -> Checked<Vec<Facet>> {
        let mut facets: Vec<_> = fixtures.iter().flat_map(|fixture| fixture.facets.iter().cloned()).collect();
        check_count(path, facets.len())?;
        for area in self.boxes.iter().map(|(_, area)| area).chain(spaces.all.iter().map(|space| &space.area)) {
            facets = subtract(facets, area, Lean::Front);
            check_count(path, facets.len())?;
        }
        facets.retain(|facet| !is_buried(facet, &ground));
        Ok(facets)
    }

    fn check_exits(&self, spaces: &Spaces, ground: impl Fn(Vec3) -> Fx) -> Checked<()> {
        for space in &spaces.all {
            for side in space.portals.iter().filter(|way| way.to.is_none()).map(|way| way.side) {
                let face = side.of(&space.area);
                let outside = respan(&space.area, side.axis, [face, face + side.outward(Fx::lit("0.01"))]);
                let buried = side.corners(&space.area).into_iter().map(&ground).max().unwrap_or_default();
                if buried > space.area.min.z {
                    let depth = shown(buried - space.area.min.z);
                    let cure = "level the terrain here, or raise the building";
                    return space.path.refuse(format!("this opens {depth} m below the ground: {cure}"));
                }
                if self.boxes.iter().any(|(_, area)| overlap(area, &outside, &[0, 1, 2])) {
                    return space.path.refuse("this opens into the outer wall of another room: move it along its wall");
                }
            }
        }
        Ok(())
    }

    fn add_roof(&mut self, path: &Path, building: &Building, spaces: &Spaces, roof: &Roof) -> Checked<()> {
        let pitch = path.within("pitch", roof.pitch.unwrap_or(USUAL_PITCH), Fx::ZERO, STEEPEST_PITCH)?;
        let above_ground = self.boxes.iter().filter_map(|&(index, _)| Some(spaces.rooms().get(index)?.area));
        let top = above_ground.clone().map(|area| area.max.z).max();
        let over = match roof.over {
            Some([x, y]) => Some(space([path.span("x", x)?, path.span("y", y)?, [Fx::ZERO; 2]])),
            None => above_ground.clone().filter(|area| Some(area.max.z) == top).reduce(Aabb::union),
        };
        if pitch < Fx::ONE {
            return Ok(());
        }
        let Some(over) = over else { return Ok(()) };
        let Some(ceiling) = above_ground.filter(|area| overlap(area, &over, &[0, 1])).map(|area| area.max.z).max()
        else {
            return path.refuse("this roof is over no room");
        };

        let size = over.max - over.min;
        let along = usize::from(!roof.ridge_along_x.unwrap_or(size.x >= size.y));
        let walls = respan(&over.grown(building.wall), 2, [ceiling + building.wall; 2]);
        let ([start, end], [left, right]) = (spans(&walls)[along], spans(&walls)[1 - along]);
        let ([left, right], (sin, cos)) = ([left - EAVES, right + EAVES], Angle::from_degrees(pitch).sin_cos());
        let (eaves, ridge) = (walls.min.z, walls.min.z + (right - left) / 2 * sin / cos);
        let point = |at: Fx, (across, z): (Fx, Fx)| with(with(Vec3::splat(z), along, at), 1 - along, across);
        let (low, peak) = ([(left, eaves), (right, eaves)], ((left + right) / 2, ridge));
        let strip = |[from, to]: [Fx; 2], a, b| vec![point(from, a), point(to, a), point(to, b), point(from, b)];

        let dark = building.timber.unwrap_or(shade(building.roof_colour, 70));
        let mut facets = vec![Facet::facing(-Vec3::UP, strip([start, end], low[0], low[1]), dark)];
        facets.extend(low.map(|low| Facet::facing(Vec3::UP, strip([start, end], low, peak), building.roof_colour)));
        let mut trim = Vec::new();
        for (at, gable) in [(start, Side { axis: along, high: false }), (end, Side { axis: along, high: true })] {
            let corners = [low[0], low[1], peak].map(|corner| point(at, corner));
            facets.push(Facet::facing(gable.normal(), corners.into(), building.colour));
            let (edge, under) = (at + gable.outward(EAVES / 2), |(across, z): (Fx, Fx)| (across, z - VERGE));
            for low in low {
                let board = [low, peak, under(peak), under(low)].map(|corner| point(edge, corner));
                trim.push(Facet::facing(Vec3::UP, strip([at, edge], low, peak), building.roof_colour));
                trim.push(Facet::facing(-Vec3::UP, strip([at, edge], low, peak), dark));
                trim.extend([gable, gable.opposite()].map(|side| Facet::facing(side.normal(), board.into(), dark)));
            }
        }
        self.hollows.push(Hollow { is_shell: true, ..inside(&facets) });
        let outside = |facets| self.boxes.iter().fold(facets, |facets, (_, area)| subtract(facets, area, Lean::Front));
        let (facets, trim) = (outside(facets), outside(trim));
        self.trim.extend(trim);

        let (tops, rest) = self.facets.drain(..).partition(|facet| facet.normal == Vec3::UP);
        let bounds = respan(&respan(&walls, 1 - along, [left, right]), 2, [eaves, ridge]);
        self.facets = [rest, subtract(tops, &respan(&bounds, 2, [eaves, eaves + VERGE]), Lean::Front), facets].concat();
        self.roofs.push(bounds);
        Ok(())
    }
}

fn is_buried(facet: &Facet, ground: impl Fn(Vec3) -> Fx) -> bool {
    facet.points.iter().all(|&point| point.z < ground(point))
}

impl Roof {
    const USUAL: Self = Self { over: None, ridge_along_x: None, pitch: None };
}
