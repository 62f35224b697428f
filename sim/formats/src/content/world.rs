//! A world with server content spawned in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use doorstep_physics::geometry::{Aabb, Sphere};
use doorstep_physics::math::{Frame, Fx, Vec3};
use doorstep_physics::motion::MotionTable;
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{LoadError, WorldSource};
use doorstep_physics::world::{
    Behaviour, FirstObject, Flags, Homes, Landblock, LandblockId, Mechanism, Model, Mover, Object, ObjectId, Owner,
    Part, Position, Role, Shape,
};

use super::mechanisms::{destination_of, key_of, mechanism_of};
use super::setups::closing_table;
use super::{Content, Coverage, Failure, HeldKey, Listed, Listing, ObjectSetup, Placed, Placer, Weenie};
use crate::{Appearance, DrawnPart, DrawnWorld, Piece, Texture};

/// The spawned objects of this many landblocks are remembered.
const MAX_REMEMBERED: usize = 256;
/// An entrance to start from is sought in this many landblocks.
const STARTS_TRIED: usize = 64;
/// The least radius of what a click must meet, in metres.
const LEAST_PICK_RADIUS: Fx = Fx::lit("0.25");

/// What became of the content of one landblock.
pub struct Spawned {
    /// What was to spawn.
    pub listing: Listing,
    /// Where each entry of the listing was placed, before it fell.
    pub outcomes: Vec<Result<Placed, Failure>>,
    objects: Vec<FirstObject>,
}

/// A world whose landblocks begin with the objects of some server content, beside any of their own.
pub struct ContentWorld {
    base: Arc<dyn DrawnWorld>,
    content: Arc<Content>,
    homes: Homes,
    spawned: Mutex<BTreeMap<LandblockId, Arc<Spawned>>>,
}

impl ContentWorld {
    /// Nothing is spawned until its landblock is asked for.
    pub fn new(base: Arc<dyn DrawnWorld>, content: Arc<Content>) -> Self {
        let homes = content.instances().map(|instance| (ObjectId(instance.guid), instance.place.cell.landblock()));
        Self { base, homes: homes.collect(), content, spawned: Mutex::default() }
    }

    /// The content.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The world without the content.
    pub fn base(&self) -> &Arc<dyn DrawnWorld> {
        &self.base
    }

    /// Tries positions in the world without the content.
    pub fn placer(&self) -> Placer {
        Placer::new(self.base.clone(), self.base.coverage())
    }

    /// Where players come into a landblock, each with the portal or whatever else sends them there from outside it.
    pub fn entrances(&self, id: LandblockId) -> Vec<(Arc<Weenie>, Position)> {
        let (mut lander, spawned) = (self.placer(), self.spawned(id));
        let is_outside = |weenie: &Weenie| {
            let mut landblocks =
                self.content.instances_of(weenie.class_id).map(|it| it.place.cell.landblock()).peekable();
            let is_generated_here =
                || spawned.listing.entries.iter().any(|entry| entry.weenie.class_id == weenie.class_id);
            landblocks.peek().is_none() && !is_generated_here() || landblocks.any(|other| other != id)
        };
        let destinations = self.content.destinations_in(id).filter(|(weenie, _)| is_outside(weenie));
        destinations.filter_map(|(weenie, place)| Some((weenie.clone(), lander.land(&place).ok()?.asked))).collect()
    }

    /// Spawns the content of a landblock, unless that has been done lately.
    pub fn spawned(&self, id: LandblockId) -> Arc<Spawned> {
        let remembered = || self.spawned.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(spawned) = remembered().get(&id) {
            return spawned.clone();
        }
        let spawned = Arc::new(self.spawn(id));
        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(id, spawned.clone());
        spawned
    }

    fn spawn(&self, id: LandblockId) -> Spawned {
        let (listing, mut placer) = (Listing::of(&self.content, id), self.placer());
        let mut outcomes: Vec<Result<Placed, Failure>> = Vec::new();
        for entry in &listing.entries {
            outcomes.push(match entry.parent.map(|parent| &outcomes[parent]) {
                // The server does not place a link spot.
                _ if entry.weenie.is_link_spot() => Err(Failure::NotCovered),
                None | Some(Ok(_) | Err(Failure::NotCovered | Failure::Unsupported(_))) => {
                    placer.spawn(entry.id, &entry.weenie, &entry.place)
                }
                Some(Err(_)) => Err(Failure::NoParent),
            });
        }
        let (settled, mut lander, mut objects) = (placer.settle(), self.placer(), Vec::new());
        for entry in &listing.entries {
            let Some(object) = settled.get(entry.id) else { continue };
            let setup = &placer.setup(&entry.weenie).0;
            let destination = destination_of(&self.content, entry).and_then(|(place, _)| match lander.land(&place) {
                Ok(placed) => Some(placed.asked),
                Err(Failure::NotCovered) => place.position(),
                Err(_) => None,
            });
            let mechanism = mechanism_of(&self.content, &listing, entry, setup, destination);
            objects.push(first_object(entry, object, setup, mechanism));
            objects.extend(entry.keys.iter().map(|key| held_key(key, object)));
        }
        Spawned { listing, outcomes, objects }
    }

    fn pieces(&self, first: &FirstObject, weenie: &Weenie) -> Vec<Piece> {
        let (object, scale) = (&first.object, weenie.scale().clamp(Part::MIN_SCALE, Part::MAX_SCALE));
        let parts =
            weenie.setup().map(|setup| self.base.object_parts(setup, closing_table(weenie))).unwrap_or_default();
        let piece = |part: DrawnPart| Piece {
            owner: Owner::Object(object.id),
            home: object.cell(),
            frame: object.frame().place(&Frame { origin: part.frame.origin * scale, ..part.frame }),
            scale: part.scale * scale,
            drawing: part.drawing,
            surfaces: part.surfaces,
        };
        parts.into_iter().map(piece).collect()
    }
}

/// `placed` is the object as it came to rest.
fn first_object(entry: &Listed, placed: &Object, setup: &ObjectSetup, mechanism: Mechanism) -> FirstObject {
    let mut object = Object::new(entry.id, Shape::Like(entry.id), placed.spec, placed.body);
    (object.name, object.rotation) = (Some(entry.weenie.name().into()), placed.rotation);
    object.set_flags(entry.weenie.flags());
    if !entry.weenie.is_hidden() {
        let (scale, rotation) = (object.spec.scale, object.frame().rotation);
        let bounds = bounds_of(&setup.model).mapped(|corner| rotation.apply(corner * scale));
        let radius = ((bounds.max - bounds.min).max_abs() / 2).max(LEAST_PICK_RADIUS);
        object.pick_sphere = Some(Sphere { centre: bounds.centre(), radius });
    }
    match mechanism.role {
        Role::Door => object.make_door(entry.weenie.starts_open()),
        Role::Key => object.behaviour = Behaviour::Item,
        _ => {}
    }
    FirstObject { object, model: setup.model.clone(), mechanism: Some(Arc::new(mechanism)) }
}

/// A key that is where its holder is, and cannot be seen or selected.
fn held_key(key: &HeldKey, holder: &Object) -> FirstObject {
    let mut object = Object::new(key.id, Shape::Like(key.id), Default::default(), holder.body);
    (object.name, object.behaviour) = (Some(key.weenie.name().into()), Behaviour::Item);
    object.set_flags(Flags::ETHEREAL | Flags::IGNORES_COLLISIONS);
    let (assumption, key) = (key.assumption.as_deref().map(Arc::from), Some(key_of(&key.weenie)));
    let mechanism = Mechanism { by_hand: false, holder: Some(holder.id), key, assumption, ..Mechanism::new(Role::Key) };
    FirstObject { object, model: Arc::default(), mechanism: Some(Arc::new(mechanism)) }
}

/// The box around a model's origin and all its shapes.
fn bounds_of(model: &Model) -> Aabb {
    let parts = model.parts.iter().map(|part| part.bounds.mapped(|corner| part.frame.to_parent(corner * part.scale)));
    let round = model.cylinders.iter().map(Aabb::of_cylinder).chain(model.spheres.iter().map(Aabb::of_sphere));
    parts.chain(round).fold(Aabb::around([Vec3::ZERO]), Aabb::union)
}

impl WorldSource for ContentWorld {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        let bare = self.base.landblock(id)?;
        if self.content.instances_in(id).next().is_none() {
            return Some(bare);
        }
        let mut contents = bare.contents().clone();
        contents.first_objects.extend(self.spawned(id).objects.iter().cloned());
        Some(Arc::new(Landblock::new(id, contents)))
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        self.base.landblock_ids()
    }

    fn homes(&self) -> Homes {
        self.homes.clone()
    }

    fn arrivals(&self, id: LandblockId) -> Vec<Position> {
        if self.content.destinations_in(id).next().is_none() && self.content.instances_in(id).next().is_none() {
            return self.base.arrivals(id);
        }
        let mut lander = self.placer();
        let from_afar = self.content.destinations_in(id).filter_map(|(_, place)| Some(lander.land(&place).ok()?.asked));
        let mut arrivals: Vec<_> = from_afar.chain(self.base.arrivals(id)).collect();
        let own = self.spawned(id);
        let own = own.objects.iter().filter_map(|first| first.mechanism.as_ref()?.destination);
        arrivals.extend(own.filter(|at| at.cell.landblock() == id));
        arrivals
    }

    /// The base world's start if that is outdoors among the author's own work, and otherwise where a portal leads into
    /// that work.
    fn start(&self) -> Option<Position> {
        let own = self.content.instances().filter(|instance| self.content.is_own(instance.source.file));
        let (own, usual): (BTreeSet<_>, _) = (own.map(|it| it.place.cell.landblock()).collect(), self.base.start());
        let entrance = || own.iter().take(STARTS_TRIED).find_map(|&id| Some(self.entrances(id).first()?.1));
        usual.filter(|at| !at.cell.is_indoor() && own.contains(&at.cell.landblock())).or_else(entrance).or(usual)
    }

    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        self.base.mover(setup)
    }

    fn model(&self, setup: u32) -> Result<Arc<Model>, LoadError> {
        self.base.model(setup)
    }

    fn motion_table_of(&self, setup: u32) -> Result<u32, LoadError> {
        self.base.motion_table_of(setup)
    }

    fn motion_table(&self, id: u32) -> Result<Arc<MotionTable>, LoadError> {
        self.base.motion_table(id)
    }

    fn rules(&self) -> Rules {
        self.base.rules()
    }
}

impl DrawnWorld for ContentWorld {
    fn appearance(&self, landblock: &Landblock) -> Appearance {
        let Some(bare) = self.base.landblock(landblock.id()) else { return Appearance::default() };
        let (mut appearance, spawned) = (self.base.appearance(&bare), self.spawned(landblock.id()));
        let as_solids = Appearance::of_solids(landblock).pieces;
        for entry in spawned.listing.entries.iter().filter(|entry| !entry.weenie.is_hidden()) {
            let Some(first) = landblock.first_object(entry.id) else { continue };
            let pieces = self.pieces(first, &entry.weenie);
            if pieces.is_empty() {
                appearance
                    .pieces
                    .extend(as_solids.iter().filter(|piece| piece.owner == Owner::Object(entry.id)).cloned());
            }
            appearance.pieces.extend(pieces);
        }
        appearance
    }

    fn warnings(&self, mover: &Mover) -> Vec<String> {
        let refused = self.content.problems().iter().filter(|problem| problem.is_refused).map(|problem| {
            let (file, line) = (self.content.file_name(problem.source.file), problem.source.line);
            LoadError::on_line(file, line as usize, format_args!("{}; the file is left out", problem.text)).to_string()
        });
        self.base.warnings(mover).into_iter().chain(refused).collect()
    }

    fn texture(&self, id: u32) -> Result<Texture, LoadError> {
        self.base.texture(id)
    }

    fn coverage(&self) -> Coverage {
        self.base.coverage()
    }
}
