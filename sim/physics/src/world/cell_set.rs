//! Which cells some spheres may touch, and which of them holds the body.

use arrayvec::ArrayVec;

use super::hull::{CoarseBox, RoughPoint};
use super::ids::cell_number;
use super::terrain::{square_of, within_square};
use super::{CELL_SIZE, CellId, EnvCell, Landblock, LandblockId, Portal, Position, Solid};
use crate::bsp::Volume;
use crate::geometry::{Aabb, Sphere};
use crate::math::{EPSILON, Fx, Vec3};

/// A cell that exists.
#[derive(Clone, Copy, Debug)]
pub struct CellRef<'w> {
    /// Its id.
    pub id: CellId,
    /// Its number in its landblock, where the 64 outdoor cells come before the indoor ones.
    pub(super) list: u32,
    /// Its landblock.
    pub landblock: &'w Landblock,
    /// The cell itself, if it is indoors.
    pub indoor: Option<&'w EnvCell>,
}

impl<'w> CellRef<'w> {
    /// The indoor cell of the same landblock that has the given index.
    #[inline]
    pub fn sibling(&self, index: u16) -> Option<(Self, &'w EnvCell)> {
        self.landblock.cell_ref(index).and_then(|found| Some((found, found.indoor?)))
    }

    /// Whether it holds `point`, given in its landblock's coordinates. An outdoor cell has no top or bottom.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        match self.indoor {
            Some(cell) => self.landblock.hull(self).contains(cell, point),
            None => within_square(self.id, point).is_some(),
        }
    }
}

/// Finds landblocks and cells by id.
pub trait CellLookup<'w> {
    /// The landblock, if it exists.
    fn landblock(&self, id: LandblockId) -> Option<&'w Landblock>;

    /// Says that an answer depends on `cell`, which matters if that could not be read.
    fn needs(&self, _landblock: &Landblock, _cell: CellId) {}

    /// The cell, if it exists.
    #[inline(always)]
    fn cell(&self, id: CellId) -> Option<CellRef<'w>> {
        let landblock = self.landblock(id.landblock())?;
        if !id.is_valid() {
            return None;
        }
        self.needs(landblock, id);
        if id.is_indoor() {
            return landblock.cell_ref(id.index());
        }
        Some(CellRef { id, list: square_of(id) as u32, landblock, indoor: None })
    }

    /// Gives a position whose cell may be stale the cell that holds `point`, the centre of its foot sphere.
    fn locate(&self, position: &Position, point: Vec3) -> Option<Position> {
        if position.cell.is_indoor() {
            let named = self.cell(position.cell)?;
            let cell = named.indoor?;
            let visible = cell.visible.iter().filter_map(|&index| Some(named.sibling(index)?.0));
            if let Some(found) = [named].into_iter().chain(visible).find(|cell| cell.contains(point)) {
                return Some(Position { cell: found.id, ..*position });
            }
            if !cell.seen_outside {
                return None;
            }
        }
        position.rehomed().filter(|outdoors| self.cell(outdoors.cell).is_some())
    }
}

/// Distinct cells, in the order in which they were found.
#[derive(Clone, Debug, Default)]
pub struct CellSet<'w> {
    cells: ArrayVec<CellRef<'w>, 64>,
}

impl<'w> CellSet<'w> {
    /// The members. There are at most 64; a search drops any more.
    #[inline]
    pub fn cells(&self) -> &[CellRef<'w>] {
        &self.cells
    }

    /// Refills the set for `spheres`, given in the coordinates of `seed`'s landblock, by following portals from `seed`.
    /// Returns whether they are at least partly indoors.
    #[inline]
    pub fn search(&mut self, lookup: &impl CellLookup<'w>, seed: CellId, spheres: &[Sphere]) -> bool {
        self.cells.clear();
        let mut interior = seed.is_indoor();
        let mut has_land = !interior;
        if interior || spheres.iter().all(|sphere| is_well_within(seed, sphere)) {
            self.add(lookup, seed);
        } else {
            self.add_land(lookup, seed, spheres);
        }
        let mut next = 0;
        while let Some(&member) = self.cells.get(next) {
            next += 1;
            if let Some(cell) = member.indoor {
                if self.add_neighbours(lookup, member, cell, spheres) && !has_land {
                    has_land = true;
                    self.add_land(lookup, seed, spheres);
                }
            } else if let Some(slot) = member.landblock.building_slot(member.id) {
                let at_shell = || {
                    let meets =
                        |shell: &Solid| spheres.iter().any(|sphere| shell.bounds.meets(&Aabb::of_sphere(sphere)));
                    slot.shell.as_ref().is_none_or(|shell| meets(&shell.solid))
                };
                let around = CoarseBox::around(spheres);
                for &(index, _) in slot.ways_in.iter().filter(|(_, zone)| zone.meets(&around)) {
                    interior |= self.add_if_touched(lookup, member, index, spheres, at_shell);
                }
            }
        }
        interior
    }

    /// The member that holds `point`, given in the coordinates of `seed`'s landblock: the first indoor one, or else
    /// the last outdoor one.
    #[inline]
    pub fn containing(&self, seed: CellId, point: Vec3) -> Option<CellRef<'w>> {
        let mut outdoor = None;
        for cell in &self.cells {
            if cell.contains(point + cell.id.offset_of(seed)) {
                if cell.indoor.is_some() {
                    return Some(*cell);
                }
                outdoor = Some(*cell);
            }
        }
        outdoor
    }

    #[inline]
    fn has(&self, id: CellId) -> bool {
        self.cells.iter().any(|cell| cell.id == id)
    }

    /// Adds the indoor cells beyond `cell`'s portals that the spheres touch, and says whether they reach outdoors.
    #[inline]
    fn add_neighbours(
        &mut self,
        lookup: &impl CellLookup<'w>,
        member: CellRef<'w>,
        cell: &EnvCell,
        spheres: &[Sphere],
    ) -> bool {
        let straddles = |portal: &Portal| {
            spheres
                .iter()
                .any(|sphere| portal.beyond(cell.frame.to_local(sphere.centre)).abs() < sphere.radius + EPSILON)
        };
        let mut outdoors = false;
        let reach = spheres.iter().fold(Fx::ZERO, |most, sphere| most.max(sphere.radius)) + Volume::TOUCH_MARGIN;
        let rough = match spheres {
            [foot] => RoughPoint::new(foot.centre).map(|foot| [foot; 2]),
            [foot, head] => RoughPoint::new(foot.centre).zip(RoughPoint::new(head.centre)).map(Into::into),
            _ => None,
        };
        for (portal, (gate, to)) in cell.portals.iter().zip(&member.landblock.hull(&member).portal_planes) {
            if rough.is_some_and(|centres| gate.rules_out(&centres, reach)) {
                continue;
            }
            match *to {
                None => outdoors = outdoors || straddles(portal),
                Some(index) if self.has(member.landblock.id().cell(index)) => {}
                Some(index) => {
                    self.add_if_touched(lookup, member, index, spheres, || straddles(portal));
                }
            }
        }
        outdoors
    }

    /// Adds a cell of `from`'s landblock if a sphere touches it. As in the game, the spheres are taken to be in that
    /// landblock's coordinates whether they are or not. `at_portal` stands in for the test if the cell is unreadable.
    #[inline]
    fn add_if_touched(
        &mut self,
        lookup: &impl CellLookup<'w>,
        from: CellRef<'w>,
        index: u16,
        spheres: &[Sphere],
        at_portal: impl Fn() -> bool,
    ) -> bool {
        let Some((member, cell)) = from.sibling(index) else {
            if !from.landblock.contents().faults.is_empty() && at_portal() {
                lookup.needs(from.landblock, from.landblock.id().cell(index));
            }
            return false;
        };
        let touched = member.landblock.hull(&member).touches(cell, spheres);
        if touched && !self.has(member.id) {
            lookup.needs(member.landblock, member.id);
            let _ = self.cells.try_push(member);
        }
        touched
    }

    /// Adds the outdoor cells under the spheres.
    fn add_land(&mut self, lookup: &impl CellLookup<'w>, seed: CellId, spheres: &[Sphere]) {
        let mut previous: Option<&Sphere> = None;
        for sphere in spheres {
            // A head straight above the foot, and no wider, finds nothing new.
            if previous.replace(sphere).is_some_and(|last| {
                last.centre.horizontal() == sphere.centre.horizontal() && last.radius >= sphere.radius
            }) {
                continue;
            }
            let Some((home, centre)) = seed.rehome(sphere.centre) else { return };
            let reaches = |part: Fx| {
                let within = part - Fx::int(cell_number(part) * CELL_SIZE);
                [within > Fx::int(CELL_SIZE) - sphere.radius, within < sphere.radius]
            };
            let ([east, west], [north, south]) = (reaches(centre.x), reaches(centre.y));
            self.add(lookup, home);
            if east || west || north || south {
                let (column, row) = home.grid();
                let around = [
                    (1, 0, east),
                    (1, 1, east && north),
                    (1, -1, east && south),
                    (-1, 0, west),
                    (-1, 1, west && north),
                    (-1, -1, west && south),
                    (0, 1, north),
                    (0, -1, south),
                ];
                let reached = around.into_iter().filter(|&(_, _, reached)| reached);
                reached.filter_map(|(x, y, _)| CellId::at(column + x, row + y)).for_each(|id| self.add(lookup, id));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, lookup: &impl CellLookup<'w>, id: CellId) {
        if !self.has(id)
            && let Some(cell) = lookup.cell(id)
        {
            let _ = self.cells.try_push(cell);
        }
    }
}

/// Whether the sphere is over the outdoor `cell` and reaches no other, as it nearly always is.
#[inline(always)]
pub(super) fn is_well_within(cell: CellId, sphere: &Sphere) -> bool {
    let inner = sphere.radius + EPSILON..Fx::int(CELL_SIZE) - sphere.radius - EPSILON;
    within_square(cell, sphere.centre).is_some_and(|(x, y)| inner.contains(&x) && inner.contains(&y))
}
