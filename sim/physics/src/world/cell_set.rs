//! Which cells some spheres may touch, and which of them holds the body.

use arrayvec::ArrayVec;

use super::coarse_box::CoarseBox;
use super::column::{Column, Girth};
use super::hull::{Fit, Portals};
use super::ids::cell_number;
use super::landblock::BuildingSlot;
use super::{CELL_SIZE, CellId, CellLookup, CellRef, EnvCell, Portal, Solid};
use crate::geometry::{Aabb, Sphere};
use crate::math::{EPSILON, Fx, Vec3, mark_unlikely};

/// A search drops any more cells than this.
const MAX_CELLS: usize = 64;

/// Distinct cells, in the order in which they were found.
#[derive(Clone, Debug, Default)]
pub struct CellSet<'w> {
    cells: ArrayVec<CellRef<'w>, MAX_CELLS>,
}

/// Where a search has found its spheres to be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Containment {
    /// The spheres are at least partly indoors.
    pub indoors: bool,
    /// The place in the set of the cell that is [`containing`](CellSet::containing) the centre of the first.
    pub home: Option<u8>,
}

impl<'w> CellSet<'w> {
    /// The members. There are at most 64; a search drops any more.
    #[inline]
    pub fn cells(&self) -> &[CellRef<'w>] {
        &self.cells
    }

    /// Refills the set for `spheres`, given in the coordinates of `seed`'s landblock, by following portals from `seed`.
    pub fn search(&mut self, lookup: &impl CellLookup<'w>, seed: CellId, spheres: &[Sphere]) -> Containment {
        let Some((foot, others)) = spheres.split_first() else {
            self.cells.clear();
            return Containment::default();
        };
        self.search_from(lookup, seed, None, Column::new(spheres, &Vec3::ZERO, Girth::of(foot, others)))
    }

    /// [`search`](Self::search), for a caller that may have looked `seed` up already.
    #[inline(always)]
    pub(crate) fn search_from(
        &mut self,
        lookup: &impl CellLookup<'w>,
        seed: CellId,
        known: Option<&CellRef<'w>>,
        column: Column<'_>,
    ) -> Containment {
        self.cells.clear();
        let indoors = seed.is_indoor();
        if !indoors && !column.is_well_within(seed) {
            return Search::new(self, lookup, seed, column).spread_from_land();
        }
        let Some(first) = (if known.is_some() { known.copied() } else { lookup.cell(seed) }) else {
            return Containment { indoors, home: None };
        };
        self.cells.push(first);
        // Most searches end here, with no way out of the first cell in reach.
        let (portals, holds, is_alone) = if indoors {
            let fit = fit(&first, &column);
            let holds = fit.and_then(|fit| fit.holds()).unwrap_or_else(|| {
                mark_unlikely();
                first.contains(column.foot.centre)
            });
            (portals_of(fit), holds, portals_of(fit).is_empty())
        } else {
            let is_near = |building| ways_in(building, &column).next().is_some();
            (Portals::default(), true, !first.landblock.building_slot(seed).is_some_and(is_near))
        };
        let home = holds.then_some(0);
        if is_alone {
            return Containment { indoors, home };
        }
        Search::new(self, lookup, seed, column).spread_from_first(portals, home)
    }

    /// Puts the members after those of an `earlier` set, as if that had not been emptied, and gives the place of the one
    /// that is then [`containing`](Self::containing) `point`. Only experiments do this.
    pub(crate) fn put_after(&mut self, earlier: Self, seed: CellId, point: Vec3) -> Option<u8> {
        for cell in std::mem::replace(self, earlier).cells {
            if !self.cells.is_full() && self.cells.iter().all(|member| member.id != cell.id) {
                self.cells.push(cell);
            }
        }
        let home = self.containing(seed, point)?.id;
        self.cells.iter().position(|cell| cell.id == home).map(|place| place as u8)
    }

    /// The member that holds `point`, given in the coordinates of `seed`'s landblock: the first indoor one, or else
    /// the last outdoor one.
    pub fn containing(&self, seed: CellId, point: Vec3) -> Option<CellRef<'w>> {
        let holders = self.cells.iter().filter(|cell| cell.contains(point + cell.id.offset_of(seed)));
        holders.reduce(|best, next| if best.indoor.is_some() { best } else { next }).copied()
    }
}

/// One search in progress.
struct Search<'s, 'w, L> {
    cells: &'s mut ArrayVec<CellRef<'w>, MAX_CELLS>,
    /// For each cell, the portals that the spheres may reach through.
    portals: ArrayVec<Portals, MAX_CELLS>,
    lookup: &'s L,
    seed: CellId,
    column: Column<'s>,
    indoors: bool,
    has_land: bool,
    /// The places of the first indoor cell and the last outdoor one that hold the centre of the first sphere.
    room: Option<u8>,
    land: Option<u8>,
}

impl<'s, 'w, L: CellLookup<'w>> Search<'s, 'w, L> {
    #[inline(always)]
    fn new(set: &'s mut CellSet<'w>, lookup: &'s L, seed: CellId, column: Column<'s>) -> Self {
        Self {
            cells: &mut set.cells,
            portals: ArrayVec::new(),
            lookup,
            seed,
            column,
            indoors: seed.is_indoor(),
            has_land: !seed.is_indoor(),
            room: None,
            land: None,
        }
    }

    /// Searches from the outdoor cells under the spheres.
    #[inline(always)]
    fn spread_from_land(&mut self) -> Containment {
        self.add_land();
        self.spread()
    }

    /// Searches from the seed, which is in the set, and is the `home` of the first sphere's centre or not.
    #[inline(always)]
    fn spread_from_first(&mut self, portals: Portals, home: Option<u8>) -> Containment {
        self.portals.push(portals);
        if self.indoors {
            self.room = home;
        } else {
            self.land = home;
        }
        self.spread()
    }

    /// Follows the portals of each member in turn, the new ones too.
    #[inline(never)]
    fn spread(&mut self) -> Containment {
        let mut next = 0;
        while let Some(&member) = self.cells.get(next) {
            if let Some(cell) = member.indoor {
                self.add_neighbours(member, cell, self.portals[next]);
            } else if let Some(building) = member.landblock.building_slot(member.id) {
                self.add_rooms(member, building);
            }
            next += 1;
        }
        Containment { indoors: self.indoors, home: self.room.or(self.land) }
    }

    #[inline(always)]
    fn has(&self, id: CellId) -> bool {
        self.cells.iter().any(|cell| cell.id == id)
    }

    /// Adds the cells beyond those of `cell`'s portals that are `near`, if the spheres touch them.
    #[inline(always)]
    fn add_neighbours(&mut self, member: CellRef<'w>, cell: &EnvCell, near: Portals) {
        let mut reaches_outdoors = false;
        for portal in near.of(&cell.portals) {
            match portal.to {
                None => reaches_outdoors = !self.has_land && (reaches_outdoors || self.straddles(cell, portal)),
                Some(index) if self.has(member.landblock.id().cell(index)) => {}
                Some(index) => {
                    self.add_if_touched(member, index, &|search| search.straddles(cell, portal));
                }
            }
        }
        if reaches_outdoors {
            self.has_land = true;
            self.add_land();
        }
    }

    /// Adds the cells behind a building's doors and windows that the spheres touch.
    #[inline(always)]
    fn add_rooms(&mut self, member: CellRef<'w>, building: &BuildingSlot) {
        let at_shell = |search: &Self| {
            let meets =
                |shell: &Solid| search.column.spheres().any(|sphere| shell.bounds.meets(&Aabb::of_sphere(&sphere)));
            building.shell.as_ref().is_none_or(|shell| meets(&shell.solid))
        };
        for index in ways_in(building, &self.column) {
            if !self.has(member.landblock.id().cell(index)) {
                self.indoors |= self.add_if_touched(member, index, &at_shell);
            }
        }
    }

    /// Adds a cell of `from`'s landblock if a sphere touches it. As in the game, the spheres are taken to be in that
    /// landblock's coordinates whether they are or not. `at_portal` stands in for the test if the cell is unreadable.
    #[inline(always)]
    fn add_if_touched(&mut self, from: CellRef<'w>, index: u16, at_portal: &dyn Fn(&Self) -> bool) -> bool {
        let Some((member, cell)) = from.sibling(index) else {
            mark_unlikely();
            if !from.landblock.contents().faults.is_empty() && at_portal(self) {
                self.lookup.needs(from.landblock, from.landblock.id().cell(index));
            }
            return false;
        };
        let fit = fit(&member, &self.column);
        if !fit.and_then(|fit| fit.touches(&self.column)).unwrap_or_else(|| self.touches(cell)) {
            return false;
        }
        self.lookup.needs(member.landblock, member.id);
        if let Some(place) = self.push(member, portals_of(fit))
            && self.room.is_none()
        {
            let holds = fit.filter(|_| member.id.landblock() == self.seed.landblock()).and_then(|fit| fit.holds());
            self.room = holds.unwrap_or_else(|| self.holds_foot(&member)).then_some(place);
        }
        true
    }

    /// Adds the outdoor cells under the spheres.
    fn add_land(&mut self) {
        let mut previous: Option<Sphere> = None;
        let column = self.column;
        for sphere in column.spheres() {
            // A head straight above the foot, and no wider, finds nothing new.
            if previous.replace(sphere).is_some_and(|last| {
                last.centre.horizontal() == sphere.centre.horizontal() && last.radius >= sphere.radius
            }) {
                continue;
            }
            let Some((home, centre)) = self.seed.rehome(sphere.centre) else { return };
            let reaches = |part: Fx| {
                let within = part - Fx::int(cell_number(part) * CELL_SIZE);
                [within > Fx::int(CELL_SIZE) - sphere.radius, within < sphere.radius]
            };
            let ([east, west], [north, south]) = (reaches(centre.x), reaches(centre.y));
            self.add_outdoor(home);
            if east || west || north || south {
                let (column, row) = home.grid();
                // The order is the game's. The middle cell comes up again, and is already there.
                for (x, reaches_column) in [(1, east), (-1, west), (0, true)] {
                    for (y, reaches_row) in [(0, true), (1, north), (-1, south)] {
                        if reaches_column
                            && reaches_row
                            && let Some(id) = CellId::at(column + x, row + y)
                        {
                            self.add_outdoor(id);
                        }
                    }
                }
            }
        }
    }

    fn add_outdoor(&mut self, id: CellId) {
        if !self.has(id)
            && let Some(cell) = self.lookup.cell(id)
            && let Some(place) = self.push(cell, Portals::default())
            && self.room.is_none()
            && self.holds_foot(&cell)
        {
            self.land = Some(place);
        }
    }

    /// Gives the cell's place in the set, unless that is full.
    #[inline(always)]
    fn push(&mut self, cell: CellRef<'w>, portals: Portals) -> Option<u8> {
        let place = self.cells.len() as u8;
        self.cells.try_push(cell).ok()?;
        self.portals.push(portals);
        Some(place)
    }

    #[inline]
    fn holds_foot(&self, cell: &CellRef<'w>) -> bool {
        cell.contains(cell.id.point_from(self.seed, self.column.foot.centre))
    }

    fn straddles(&self, cell: &EnvCell, portal: &Portal) -> bool {
        let mut spheres = self.column.spheres();
        spheres.any(|sphere| portal.beyond(cell.frame.to_local(sphere.centre)).abs() < sphere.radius + EPSILON)
    }

    #[cold]
    fn touches(&self, cell: &EnvCell) -> bool {
        let local = |sphere: Sphere| Sphere { centre: cell.frame.to_local(sphere.centre), ..sphere };
        self.column.spheres().any(|sphere| cell.shape.volume.touches(&local(sphere)))
    }
}

#[inline(always)]
fn fit(cell: &CellRef<'_>, column: &Column<'_>) -> Option<Fit> {
    cell.landblock.room(cell).hull.as_ref()?.fit(column)
}

#[inline(always)]
fn portals_of(fit: Option<Fit>) -> Portals {
    fit.map_or(Portals::ALL, |fit| fit.portals)
}

/// The indices of the cells behind a building's doors and windows that the column may touch.
#[inline(always)]
fn ways_in<'b>(building: &'b BuildingSlot, column: &Column<'_>) -> impl Iterator<Item = u16> + use<'b> {
    let around = CoarseBox::around(column);
    building.ways_in.iter().filter(move |(_, zone)| zone.meets(&around)).map(|&(index, _)| index)
}
