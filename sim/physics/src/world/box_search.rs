//! Which cells an object is registered in. Only there is it an obstacle.

use std::collections::BTreeSet;

use super::ids::cell_number;
use super::{CellId, CellLookup, CellRef, CellSet, EnvCell, Landblock, LandblockId, Portal, Solid, StaticObject};
use crate::geometry::{Aabb, Sphere};
use crate::math::{EPSILON, Frame, Fx, Vec3};

/// Only this many of an object's cylinders count toward its cells.
const MAX_CYLINDERS: usize = 10;

/// The cells that `object`, which belongs to `home`, may reach.
pub(super) fn cells_of<'w>(lookup: &impl CellLookup<'w>, home: CellId, object: &StaticObject) -> Vec<CellId> {
    let Some(home) = lookup.cell(home) else { return Vec::new() };
    if !object.model.cylinders.is_empty() && !object.model.has_tree() {
        return cells_of_cylinders(lookup, home, object);
    }
    let parts = object.model.parts.iter().map(|part| PosedPart {
        frame: object.frame.place(&part.frame),
        bound: part.bound,
        bounds: part.bounds,
    });
    let mut search = BoxSearch {
        lookup,
        home: home.id,
        parts: parts.collect(),
        found: vec![home],
        seen: [home.id].into(),
        has_land: false,
    };
    let mut next = 0;
    while let Some(&member) = search.found.get(next) {
        next += 1;
        match member.indoor {
            Some(cell) => search.expand_indoor(member, cell),
            None => search.expand_outdoor(member),
        }
    }
    search.seen.into_iter().collect()
}

/// The cells of `landblock` that the box around `solid` reaches into, whether or not portals lead there from its home, which
/// is a cell of `source`.
pub(super) fn cells_reached(landblock: &Landblock, source: &Landblock, solid: &Solid) -> Vec<CellId> {
    let (id, is_own) = (landblock.id(), landblock.id() == source.id());
    // To rest against a cell's floor or ceiling from beyond is not to reach it.
    let shrunk = solid.bounds.grown(-EPSILON * 4);
    let room = source.cell(solid.home.index()).filter(|_| solid.home.is_indoor());
    let holds_all =
        |room: &EnvCell| shrunk.corners().iter().all(|&corner| room.shape.volume.contains(room.frame.to_local(corner)));
    // A dungeon shares its coordinates with whatever the landblocks around it have there.
    if room.is_some_and(|room| holds_all(room) || !(is_own || room.seen_outside)) {
        return Vec::new();
    }
    let bounds = shrunk.moved(id.offset_of(source.id()));
    let rooms = landblock.cells_with_bounds().filter(|(cell, around)| {
        (is_own || cell.seen_outside)
            && around.meets(&bounds)
            && cell.shape.volume.touches_box(&bounds.mapped(|corner| cell.frame.to_local(corner)))
    });
    rooms.map(|(cell, _)| cell.id).chain(land_cells_under(id, &bounds)).collect()
}

/// The land cells of landblock `id` that are under a box in its coordinates.
pub(super) fn land_cells_under(id: LandblockId, bounds: &Aabb) -> impl Iterator<Item = CellId> + use<> {
    let (first_column, first_row) = id.cell(1).grid();
    let span = |low: Fx, high: Fx| cell_number(low).max(0)..=cell_number(high).min(7);
    let rows = span(bounds.min.y, bounds.max.y);
    span(bounds.min.x, bounds.max.x)
        .flat_map(move |column| rows.clone().filter_map(move |row| CellId::at(first_column + column, first_row + row)))
}

/// A cylinder counts as a sphere around its base, and from indoors reaches only the cells visible from its own.
fn cells_of_cylinders<'w>(lookup: &impl CellLookup<'w>, home: CellRef<'w>, object: &StaticObject) -> Vec<CellId> {
    let cylinders = object.model.cylinders.iter().take(MAX_CYLINDERS);
    let spheres: Vec<_> = cylinders
        .map(|cylinder| Sphere { centre: object.frame.to_parent(cylinder.base), radius: cylinder.radius })
        .collect();
    let mut set = CellSet::default();
    set.search(lookup, home.id, &spheres);
    let visible = |id: CellId| {
        home.indoor.is_none_or(|cell| {
            id.is_indoor() && id.landblock() == home.id.landblock() && cell.visible.contains(&id.index())
        })
    };
    set.cells().iter().map(|cell| cell.id).filter(|&id| id == home.id || visible(id)).collect()
}

struct PosedPart {
    frame: Frame,
    bound: Sphere,
    bounds: Aabb,
}

struct BoxSearch<'a, 'w, A> {
    lookup: &'a A,
    home: CellId,
    parts: Vec<PosedPart>,
    found: Vec<CellRef<'w>>,
    seen: BTreeSet<CellId>,
    has_land: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Within,
    Crossing,
    Beyond,
}

impl<'w, A: CellLookup<'w>> BoxSearch<'_, 'w, A> {
    fn add(&mut self, cell: CellRef<'w>) {
        if self.seen.insert(cell.id) {
            self.found.push(cell);
        }
    }

    /// A part's bounding sphere and box in the space of `cell`.
    fn in_cell(&self, part: &PosedPart, cell: &EnvCell) -> (Sphere, Aabb) {
        let carry = |point: Vec3| cell.frame.to_local(part.frame.to_parent(point) + cell.id.offset_of(self.home));
        (Sphere { centre: carry(part.bound.centre), ..part.bound }, part.bounds.mapped(carry))
    }

    fn expand_indoor(&mut self, member: CellRef<'w>, cell: &EnvCell) {
        let local: Vec<_> = self.parts.iter().map(|part| self.in_cell(part, cell)).collect();
        for portal in &cell.portals {
            let mut reaching = self.parts.iter().zip(&local).filter(|(_, (bound, bounds))| {
                portal.beyond(bound.centre) >= -(bound.radius + EPSILON) && side_of(portal, bounds) != Side::Within
            });
            match portal.to.map(|index| member.sibling(index)) {
                None if reaching.next().is_some() => self.add_land(),
                Some(Some((next, beyond)))
                    if reaching.any(|(part, _)| beyond.shape.volume.touches_box(&self.in_cell(part, beyond).1)) =>
                {
                    self.add(next);
                }
                _ => {}
            }
        }
    }

    fn expand_outdoor(&mut self, member: CellRef<'w>) {
        self.add_land();
        let Some(building) = member.landblock.building(member.id) else { return };
        for way_in in &building.portals {
            let Some((next, cell)) = member.sibling(way_in.cell) else { continue };
            let Some(portal) = cell.portals.get(usize::from(way_in.portal)) else { continue };
            let enters = self.parts.iter().map(|part| self.in_cell(part, cell)).any(|(bound, bounds)| {
                portal.beyond(bound.centre) <= bound.radius + EPSILON
                    && side_of(portal, &bounds) != Side::Beyond
                    && cell.shape.volume.touches_box(&bounds)
            });
            if enters {
                self.add(next);
            }
        }
    }

    /// Adds the rectangle of outdoor cells under the parts, as far as the landblocks next to the object's own.
    fn add_land(&mut self) {
        let base = self.parts.first().and_then(|part| self.home.rehome(part.frame.origin));
        let Some((base, _)) = base.filter(|_| !self.has_land) else { return };
        self.has_land = true;
        let corners =
            self.parts.iter().flat_map(|part| part.bounds.corners().map(|corner| part.frame.to_parent(corner)));
        let (bounds, (home_column, home_row), (base_column, base_row)) =
            (Aabb::around(corners), self.home.landblock().grid(), base.grid());
        let span = |home: i32, base: i32, low: Fx, high: Fx| {
            let (first, last) = (base.min(8 * home + cell_number(low)), base.max(8 * home + cell_number(high)));
            first.max(8 * (home - 1))..=last.min(8 * (home + 2) - 1)
        };
        for column in span(home_column, base_column, bounds.min.x, bounds.max.x) {
            for row in span(home_row, base_row, bounds.min.y, bounds.max.y) {
                if let Some(cell) = CellId::at(column, row).and_then(|id| self.lookup.cell(id)) {
                    self.add(cell);
                }
            }
        }
    }
}

fn side_of(portal: &Portal, bounds: &Aabb) -> Side {
    let heights = bounds.corners().map(|corner| portal.plane.distance(corner));
    let in_front = heights[0] > EPSILON && heights.iter().all(|&height| height > Fx::ZERO);
    let behind = heights.iter().all(|&height| height < -(EPSILON * 2));
    if !in_front && !behind {
        Side::Crossing
    } else if in_front == portal.faces_inward {
        Side::Within
    } else {
        Side::Beyond
    }
}
