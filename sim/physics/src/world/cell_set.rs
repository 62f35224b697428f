//! Which cells some spheres may touch, and which of them holds the body.

use arrayvec::ArrayVec;

use super::coarse_box::CoarseBox;
use super::hull::{Column, Fit, Portals};
use super::ids::cell_number;
use super::landblock::BuildingSlot;
use super::terrain::within_square;
use super::{CELL_SIZE, CellId, CellLookup, CellRef, EnvCell, Portal, Solid};
use crate::geometry::{Aabb, Sphere};
use crate::math::{EPSILON, Fx, Vec3};

/// A search drops any more cells than this.
const MAX_CELLS: usize = 64;

/// Distinct cells, in the order in which they were found.
#[derive(Clone, Debug, Default)]
pub struct CellSet<'w> {
    cells: ArrayVec<CellRef<'w>, MAX_CELLS>,
}

/// Where a search has found its spheres to be.
#[derive(Clone, Copy, Debug)]
pub struct Whereabouts {
    /// They are at least partly indoors.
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
    pub fn search(&mut self, lookup: &impl CellLookup<'w>, seed: CellId, spheres: &[Sphere]) -> Whereabouts {
        self.search_from(lookup, seed, None, spheres)
    }

    /// [`search`](Self::search), for a caller that may have looked `seed` up already.
    #[inline(always)]
    pub(crate) fn search_from(
        &mut self,
        lookup: &impl CellLookup<'w>,
        seed: CellId,
        known: Option<CellRef<'w>>,
        spheres: &[Sphere],
    ) -> Whereabouts {
        self.cells.clear();
        let is_on_land = !seed.is_indoor();
        if is_on_land && !spheres.iter().all(|sphere| is_well_within(seed, sphere)) {
            let mut search = Search::new(self, lookup, seed, spheres);
            search.add_land();
            return search.spread();
        }
        let Some(first) = (if known.is_some() { known } else { lookup.cell(seed) }) else {
            return Whereabouts { indoors: !is_on_land, home: None };
        };
        if is_on_land && first.landblock.building_slot(seed).is_none() {
            self.cells.push(first);
            return Whereabouts { indoors: false, home: Some(0) };
        }
        let mut search = Search::new(self, lookup, seed, spheres);
        match first.indoor {
            Some(_) => search.add_indoor(first, first.landblock.hull(&first).fit(search.column.as_ref())),
            None => search.push_outdoor(first),
        }
        search.spread()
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
    spheres: &'s [Sphere],
    column: Option<Column>,
    indoors: bool,
    has_land: bool,
    /// The places of the first indoor cell and the last outdoor one that hold the centre of the first sphere.
    room: Option<u8>,
    land: Option<u8>,
}

impl<'s, 'w, L: CellLookup<'w>> Search<'s, 'w, L> {
    #[inline(always)]
    fn new(set: &'s mut CellSet<'w>, lookup: &'s L, seed: CellId, spheres: &'s [Sphere]) -> Self {
        Self {
            cells: &mut set.cells,
            portals: ArrayVec::new(),
            lookup,
            seed,
            spheres,
            column: Column::around(spheres),
            indoors: seed.is_indoor(),
            has_land: !seed.is_indoor(),
            room: None,
            land: None,
        }
    }

    /// Follows the portals of each member in turn, the new ones too.
    #[inline(always)]
    fn spread(&mut self) -> Whereabouts {
        let mut next = 0;
        while let Some(&member) = self.cells.get(next) {
            if let Some(cell) = member.indoor {
                self.add_neighbours(member, cell, self.portals[next]);
            } else if let Some(building) = member.landblock.building_slot(member.id) {
                self.add_rooms(member, building);
            }
            next += 1;
        }
        Whereabouts { indoors: self.indoors, home: self.room.or(self.land) }
    }

    #[inline(always)]
    fn has(&self, id: CellId) -> bool {
        self.cells.iter().any(|cell| cell.id == id)
    }

    /// Adds the cells beyond those of `cell`'s portals that are `near`, if the spheres touch them.
    #[inline(always)]
    fn add_neighbours(&mut self, member: CellRef<'w>, cell: &EnvCell, near: Portals) {
        let spheres = self.spheres;
        let mut reaches_outdoors = false;
        for portal in near.of(&cell.portals) {
            match portal.to {
                None => reaches_outdoors = !self.has_land && (reaches_outdoors || straddles(spheres, cell, portal)),
                Some(index) if self.has(member.landblock.id().cell(index)) => {}
                Some(index) => {
                    self.add_if_touched(member, index, &|| straddles(spheres, cell, portal));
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
        let spheres = self.spheres;
        let at_shell = || {
            let meets = |shell: &Solid| spheres.iter().any(|sphere| shell.bounds.meets(&Aabb::of_sphere(sphere)));
            building.shell.as_ref().is_none_or(|shell| meets(&shell.solid))
        };
        let around = CoarseBox::around(spheres);
        for &(index, zone) in &building.ways_in {
            if zone.meets(&around) && !self.has(member.landblock.id().cell(index)) {
                self.indoors |= self.add_if_touched(member, index, &at_shell);
            }
        }
    }

    /// Adds a cell of `from`'s landblock if a sphere touches it. As in the game, the spheres are taken to be in that
    /// landblock's coordinates whether they are or not. `at_portal` stands in for the test if the cell is unreadable.
    #[inline(always)]
    fn add_if_touched(&mut self, from: CellRef<'w>, index: u16, at_portal: &dyn Fn() -> bool) -> bool {
        let Some((member, cell)) = from.sibling(index) else {
            if !from.landblock.contents().faults.is_empty() && at_portal() {
                self.lookup.needs(from.landblock, from.landblock.id().cell(index));
            }
            return false;
        };
        let fit = member.landblock.hull(&member).fit(self.column.as_ref());
        let touched = fit.touches.unwrap_or_else(|| touches(self.spheres, cell));
        if touched {
            self.lookup.needs(member.landblock, member.id);
            self.add_indoor(member, fit);
        }
        touched
    }

    /// Adds an indoor cell that is not yet a member.
    #[inline(always)]
    fn add_indoor(&mut self, cell: CellRef<'w>, fit: Fit) {
        let holds = fit.holds.filter(|_| cell.id.landblock() == self.seed.landblock());
        if let Some(place) = self.push(cell, fit.portals)
            && self.room.is_none()
            && holds.unwrap_or_else(|| self.holds_foot(&cell))
        {
            self.room = Some(place);
        }
    }

    /// Adds the outdoor cells under the spheres.
    fn add_land(&mut self) {
        let mut previous: Option<&Sphere> = None;
        for sphere in self.spheres {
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
                reached.filter_map(|(x, y, _)| CellId::at(column + x, row + y)).for_each(|id| self.add_outdoor(id));
            }
        }
    }

    #[inline(always)]
    fn add_outdoor(&mut self, id: CellId) {
        if !self.has(id)
            && let Some(cell) = self.lookup.cell(id)
        {
            self.push_outdoor(cell);
        }
    }

    #[inline(always)]
    fn push_outdoor(&mut self, cell: CellRef<'w>) {
        if let Some(place) = self.push(cell, Portals::default())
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
        self.spheres.first().is_some_and(|foot| cell.contains(foot.centre + cell.id.offset_of(self.seed)))
    }
}

fn straddles(spheres: &[Sphere], cell: &EnvCell, portal: &Portal) -> bool {
    spheres.iter().any(|sphere| portal.beyond(cell.frame.to_local(sphere.centre)).abs() < sphere.radius + EPSILON)
}

fn touches(spheres: &[Sphere], cell: &EnvCell) -> bool {
    let local = |sphere: &Sphere| Sphere { centre: cell.frame.to_local(sphere.centre), ..*sphere };
    spheres.iter().any(|sphere| cell.shape.volume.touches(&local(sphere)))
}

/// Whether the sphere is over the outdoor `cell` and reaches no other, as it nearly always is.
#[inline(always)]
pub(super) fn is_well_within(cell: CellId, sphere: &Sphere) -> bool {
    let inner = sphere.radius + EPSILON..Fx::int(CELL_SIZE) - sphere.radius - EPSILON;
    within_square(cell, sphere.centre).is_some_and(|(x, y)| inner.contains(&x) && inner.contains(&y))
}
