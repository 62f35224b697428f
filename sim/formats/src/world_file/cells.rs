//! Turns boxes of free space into indoor cells: their faces, volumes, portals and visible lists.

use std::sync::Arc;

use doorstep_physics::bsp::Volume;
use doorstep_physics::math::{Frame, Fx};
use doorstep_physics::world::{CellId, CellShape, EnvCell, Portal};

use super::facets::{Facet, Lean, Side, compile, respan, subtract};
use super::fixture::Fixture;
use super::mistake::Checked;
use super::plan::Room;
use super::spaces::{Space, Spaces};

/// A visible list holds at most this many cells: the nearest, counted in portals.
const MAX_VISIBLE: usize = 64;

/// The floor, ceiling and walls of a space, less its portals.
pub(super) fn walls(space: &Space, room: &Room) -> Vec<Facet> {
    let of_side = |side: Side| {
        let colour = if side == Side::BOTTOM { room.floor_colour } else { room.colour };
        let whole = Facet::new(side.corners(&space.area), colour).reversed();
        let through = [side.of(&space.area) - Fx::ONE, side.of(&space.area) + Fx::ONE];
        let ways = space.portals.iter().filter(|way| way.side == side);
        ways.fold(vec![whole], |facets, way| subtract(facets, &respan(&way.hole, side.axis, through), Lean::Back))
    };
    Side::all().flat_map(of_side).collect()
}

/// The parts of `fixture` that face into `space`.
pub(super) fn share_of(fixture: &Fixture, space: &Space) -> Vec<Facet> {
    let near = fixture.facets.iter().take_while(|_| fixture.bounds.meets(&space.area));
    near.filter_map(|facet| Some(facet.divide(&space.area, Lean::Front)?.0)).collect()
}

/// The cell of space number `index`, where the first space is the cell `first`.
pub(super) fn cell(spaces: &Spaces, index: usize, first: CellId, frame: Frame, facets: &[Facet]) -> Checked<EnvCell> {
    let (space, number) = (&spaces.all[index], |index: usize| first.index() + index as u16);
    let portals = space.portals.iter().map(|way| Portal {
        to: way.to.map(number),
        plane: way.side.plane(&space.area),
        faces_inward: false,
        outline: way.side.corners(&respan(&way.hole, way.side.axis, [way.side.of(&space.area); 2])).into(),
    });
    let volume = Volume { planes: Side::all().map(|side| -side.plane(&space.area)).collect() };
    let near = nearest(spaces, index);
    Ok(EnvCell {
        id: first.landblock().cell(number(index)),
        frame,
        shape: Arc::new(CellShape { tree: compile(&space.path, facets)?, volume }),
        portals: portals.collect(),
        visible: near[1..].iter().copied().map(number).collect(),
        seen_outside: near.iter().any(|&index| spaces.all[index].portals.iter().any(|way| way.to.is_none())),
        objects: Vec::new(),
    })
}

/// A space, and then those that its portals lead to, breadth first.
fn nearest(spaces: &Spaces, index: usize) -> Vec<usize> {
    let (mut found, mut next) = (vec![index], 0);
    while let Some(&member) = found.get(next) {
        next += 1;
        for beyond in spaces.all[member].portals.iter().filter_map(|way| way.to) {
            if found.len() <= MAX_VISIBLE && !found.contains(&beyond) {
                found.push(beyond);
            }
        }
    }
    found
}
