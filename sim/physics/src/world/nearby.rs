//! Finding objects and solids, whether the world began with them or a command put them there.

use std::sync::Arc;

use super::box_search::{cells_of, cells_reached};
use super::{
    CellId, CellLookup, CellSet, Hit, LandblockId, Object, ObjectId, Objects, Obstacle, Owner, RestingObject, Shape,
    Solid, StaticObject, View,
};
use crate::geometry::Aabb;
use crate::math::Vec3;

impl<'w> View<'w> {
    /// The object with this id as it is now. Players are not among `objects`.
    pub fn object<'o>(&self, objects: &'o Objects, id: ObjectId) -> Option<&'o Object>
    where
        'w: 'o,
    {
        objects.get(id).or_else(|| if objects.hides(id) { None } else { self.first_object(id) })
    }

    /// The objects that stand in `landblock` now, those that have been picked up included.
    pub fn objects_in<'o>(
        &self,
        objects: &'o Objects,
        landblock: LandblockId,
    ) -> impl Iterator<Item = &'o Object> + use<'o, 'w>
    where
        'w: 'o,
    {
        let first = self.landblock(landblock).into_iter().flat_map(|landblock| landblock.objects());
        let resting = objects.resting_in_landblock(landblock).iter().map(|resting| &resting.object);
        let changed = resting.chain(objects.moving()).filter(move |object| object.cell().landblock() == landblock);
        first.map(|object| -> &'o Object { object }).filter(|object| !objects.hides(object.id)).chain(changed)
    }

    /// The objects that stand in the landblock of `from` or in one next to it.
    pub fn objects_around<'o>(&self, objects: &'o Objects, from: CellId) -> impl Iterator<Item = &'o Object>
    where
        'w: 'o,
    {
        from.landblock().around(1).flat_map(|landblock| self.objects_in(objects, landblock))
    }

    /// Every solid that may reach into `area`, which is in the coordinates of `from`'s landblock: rooms, shells, static
    /// objects, scenery and objects, but not terrain. It looks no further than the landblocks next to that one.
    ///
    /// Each solid is in its own landblock's coordinates. Open doors and ethereal objects are among them:
    /// [`Solid::is_present`] tells which are in the way.
    pub fn solids_near(&self, objects: &Objects, from: CellId, area: &Aabb) -> Vec<Arc<Solid>> {
        let mut found = Vec::new();
        for id in from.landblock().around(1) {
            let area = area.moved(id.offset_of(from.landblock()));
            let fixed = self.landblock(id).into_iter().flat_map(|landblock| landblock.solids_seen_from(from));
            found.extend(fixed.filter(|solid| solid.bounds.meets(&area) && !solid.kind.is_hidden(objects)).cloned());
            found.extend(self.changed_solids_in(objects, id).filter(|solid| solid.bounds.meets(&area)));
        }
        found
    }

    /// The solids of the objects in `landblock` that commands have added or changed. The landblock has the rest.
    pub fn changed_solids_in(&self, objects: &Objects, landblock: LandblockId) -> impl Iterator<Item = Arc<Solid>> {
        let is_here = move |object: &Object| object.cell().landblock() == landblock;
        let resting = objects.resting_in_landblock(landblock).iter().filter(move |resting| is_here(&resting.object));
        let moving = objects.moving().iter().filter(move |object| is_here(object));
        let resting = resting.filter_map(|resting| self.resting_solid(resting).cloned());
        resting.chain(moving.filter_map(|object| self.solid_of(object).map(Arc::new)))
    }

    /// The solid that `owner` names, as it is now. Terrain and players have none here.
    pub fn solid(&self, objects: &Objects, owner: Owner) -> Option<Arc<Solid>> {
        match owner {
            Owner::Object(id) if objects.hides(id) => match objects.resting_object(id) {
                Some(resting) => self.resting_solid(resting).cloned(),
                None => self.solid_of(objects.get(id)?).map(Arc::new),
            },
            Owner::Object(id) if id.player().is_none() => self.landblock(self.home_of(id))?.solid(owner).cloned(),
            _ => self.landblock(owner.landblock()?)?.solid(owner).cloned(),
        }
    }

    /// The corners of the polygon that `hit` names, if it names one, with a cell of the landblock that they are in.
    pub fn outline(&self, objects: &Objects, hit: &Hit) -> Option<(CellId, Vec<Vec3>)> {
        if let Owner::Terrain(cell) = hit.owner {
            return Some((cell, self.landblock(cell.landblock())?.outline(hit)?));
        }
        let solid = self.solid(objects, hit.owner)?;
        Some((solid.home, solid.outline(hit)?))
    }

    /// The shapes of `object` where it stands, unless it has none.
    pub fn solid_of(&self, object: &Object) -> Option<Solid> {
        match object.shape {
            Shape::Spheres => Solid::of_spheres(object),
            shape => Solid::of_object(object, self.model(shape)?, false),
        }
    }

    /// [`solid_of`](Self::solid_of), remembered for as long as the object rests.
    #[inline]
    pub(crate) fn resting_solid<'o>(&self, resting: &'o RestingObject) -> Option<&'o Arc<Solid>> {
        if resting.solid.get().is_none() {
            let solid = self.solid_of(&resting.object);
            // The model may only not be loaded yet.
            self.check().ok()?;
            resting.solid.get_or_init(|| solid.map(Arc::new));
        }
        resting.solid.get()?.as_ref()
    }

    /// The solids of the objects that commands have put to rest in `cell`, in order of id.
    pub(crate) fn resting_obstacles<'o>(&self, objects: &'o Objects, cell: CellId) -> &'o [Obstacle] {
        let Some(list) = objects.resting_list(cell) else { return &[] };
        if list.obstacles.get().is_none() {
            let solids = list.objects.iter().filter_map(|resting| self.resting_solid(resting));
            let obstacle = |solid: &Arc<Solid>| Obstacle {
                reach: solid.reach.moved(cell.offset_of(solid.home)),
                solid: solid.clone(),
            };
            let obstacles = solids.map(obstacle).collect();
            // A model may only not be loaded yet.
            if self.check().is_ok() {
                list.obstacles.get_or_init(|| obstacles);
            }
        }
        list.obstacles.get().map_or(&[], |obstacles| obstacles)
    }

    /// The cells in which `object` is an obstacle where it stands: those that its spheres touch, and for a shape with
    /// trees those that the game's box search finds.
    pub fn cells_of(&self, object: &Object) -> Vec<CellId> {
        let (home, spheres) = (object.cell(), Vec::from_iter(object.mover().spheres_at(&object.body.position)));
        let mut touched = CellSet::default();
        touched.search(self, home, &spheres);
        let mut cells: Vec<_> = touched.cells().iter().map(|cell| cell.id).chain([home]).collect();
        if let Some(model) = self.model(object.shape) {
            if model.has_tree() {
                let placed = StaticObject { model: Arc::new(model.scaled(object.spec.scale)), frame: object.frame() };
                cells.extend(cells_of(self, home, &placed));
            }
            if model.solid_throughout
                && let (Some(own), Some(solid)) = (self.landblock(home.landblock()), self.solid_of(object))
            {
                let around = home.landblock().around(1).filter_map(|id| self.landblock(id));
                cells.extend(around.flat_map(|landblock| cells_reached(landblock, own, &solid)));
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}
