//! What the physics makes of the portal file's records, shared among all the cells and objects that use them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Frame, Fx, Vec3};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::stream::LoadError;
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{CellShape, LandblockId, Model, Part, Size, Terrain};

use super::cache::Cache;
use super::cell_records::Land;
use super::container::Container;
use super::portal_records::{self, DetailLevel, Mesh, Setup, SetupPart, Structure};
use super::scene_records::{self, REGION, Region, SceneEntry, SceneTables};
use super::{Parsed, motions, numbers};
use crate::bounds;
use crate::content::ObjectSetup;

/// How many bytes of records each cache keeps for landblocks that are gone. In memory they take about ten times that.
pub(super) const SPARE_BYTES: usize = 1 << 20;

type Loaded<T> = Result<Arc<T>, LoadError>;

/// The shape of an indoor cell, and the polygons that may be its portals.
pub(super) struct Room {
    pub shape: Arc<CellShape>,
    polygons: BTreeMap<u16, Parsed<Arc<[Vec3]>>>,
}

/// An Environment. A bad number in one of its shapes spares the others.
type Rooms = BTreeMap<u32, Parsed<Arc<Room>>>;

pub(super) struct Shapes {
    pub file: Container,
    pub rules: Rules,
    region: OnceLock<Result<Region, LoadError>>,
    scenes: Cache<Loaded<[SceneEntry]>>,
    footprints: Cache<Loaded<[Sphere]>>,
    models: Cache<Loaded<Model>>,
    environments: Cache<Loaded<Rooms>>,
}

impl Shapes {
    pub fn new(file: Container, rules: Rules) -> Self {
        Self {
            file,
            rules,
            region: OnceLock::new(),
            scenes: Cache::new(SPARE_BYTES),
            footprints: Cache::new(SPARE_BYTES),
            models: Cache::new(SPARE_BYTES),
            environments: Cache::new(SPARE_BYTES),
        }
    }

    /// Drops what no landblock uses any more, if enough of that has gathered.
    pub fn trim(&self) {
        self.scenes.trim(|_| false);
        self.footprints.trim(|_| false);
        self.models.trim(|model| {
            // A mesh's tree lives on in the Setups that it is a part of.
            let is_a_part =
                |model: &Model| model.id >> 24 == 1 && model.parts.iter().flat_map(|part| &part.tree).any(is_shared);
            model.as_ref().is_ok_and(|model| is_shared(model) || is_a_part(model))
        });
        self.environments
            .trim(|rooms| rooms.iter().flat_map(|rooms| rooms.values().flatten()).any(|room| is_shared(&room.shape)));
    }

    fn region(&self) -> Result<&Region, LoadError> {
        self.region
            .get_or_init(|| self.file.load(REGION, |id, bytes| Region::parse(id, bytes, self.rules)))
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn scene_tables(&self) -> Result<&SceneTables, LoadError> {
        self.region()?.scenes.as_ref().map_err(|cause| self.file.error(REGION, format_args!("scenery tables: {cause}")))
    }

    /// The entries of a Scene. An id that has no record stands for a Scene with none.
    pub fn scene(&self, id: u32) -> Loaded<[SceneEntry]> {
        self.scenes.get(id, || match self.file.find(id) {
            Ok(Some(entry)) if id >> 24 == 0x12 => {
                (self.file.parse(&entry, scene_records::scene).map(Arc::from), entry.size as usize)
            }
            Ok(_) => (Ok(Arc::default()), 0),
            Err(error) => (Err(error), 0),
        })
    }

    /// The circles of a model that must lie within its landblock if it is to be scenery there.
    pub fn footprint(&self, id: u32) -> Loaded<[Sphere]> {
        let circles = || {
            let model = self.model(id)?;
            Ok(if !model.is_solid() {
                Vec::new()
            } else if id >> 24 == 1 {
                vec![model.parts[0].bound]
            } else if model.has_tree() || model.cylinders.is_empty() {
                let sorting_sphere = |id, bytes: &[u8]| {
                    numbers::sphere(Setup::parse(id, bytes)?.sorting_sphere)
                        .map_err(|why| format!("sorting sphere: {why}"))
                };
                vec![self.file.load(id, sorting_sphere)?]
            } else {
                model.cylinders.iter().map(|post| Sphere { centre: post.base, radius: post.radius }).collect()
            })
        };
        self.footprints.get(id, || (circles().map(Arc::from), 0))
    }

    pub fn terrain(&self, id: LandblockId, land: &Land) -> Result<Terrain, LoadError> {
        let (table, mut heights) = (&self.region()?.land_heights, [Fx::ZERO; 81]);
        for (height, index) in heights.iter_mut().zip(land.height_indices) {
            *height = bounds::coordinate(table[usize::from(index)].into())
                .map_err(|cause| self.file.error(REGION, format_args!("land height {index}: {cause}")))?;
        }
        Ok(Terrain::new(id, heights, land.wet()))
    }

    pub fn room(&self, environment: u32, key: u32) -> Loaded<Room> {
        let rooms = self.environments.get(environment, || {
            self.file.load_weighed(environment, |bytes| {
                let structures = portal_records::environment(environment, bytes, self.rules)?;
                Ok(Arc::new(structures.iter().map(|stored| (stored.key, Room::of(stored).map(Arc::new))).collect()))
            })
        })?;
        let room = rooms.get(&key).cloned().unwrap_or_else(|| Err(format!("it has no cell shape {key}")));
        room.map_err(|cause| self.file.error(environment, cause))
    }

    /// A GfxObj or a Setup. The id 0 stands for a model with nothing in it.
    pub fn model(&self, id: u32) -> Loaded<Model> {
        self.models.get(id, || match id >> 24 {
            0 if id == 0 => (Ok(Arc::default()), 0),
            1 => self.file.load_weighed(id, |bytes| {
                Ok(Arc::new(Model { id, parts: vec![self.part(id, bytes)?], ..Model::default() }))
            }),
            2 => {
                let (setup, size) = self.file.load_weighed(id, |bytes| Setup::parse(id, bytes));
                (setup.and_then(|setup| self.assemble(id, &setup)).map(Arc::new), size)
            }
            _ => (Err(self.file.error(id, "it is placed as a model, but is neither a GfxObj nor a Setup")), 0),
        })
    }

    /// The model of an object that a server makes of a Setup. Its parts are solid only if the Setup says so.
    pub fn object_model(&self, id: u32) -> Loaded<Model> {
        if id >> 24 != 2 {
            return Err(self.file.error(id, "it is no Setup: their ids begin with 0x02"));
        }
        let mut model = self.model(id)?;
        if model.has_tree() && !self.file.load(id, Setup::parse)?.has_physics_tree {
            Arc::make_mut(&mut model).parts.iter_mut().for_each(|part| part.tree = None);
        }
        Ok(model)
    }

    /// What a server needs of a Setup, in the pose that `motion_table` gives a closed door.
    pub fn object_setup(&self, id: u32, motion_table: Option<u32>) -> Option<ObjectSetup> {
        let (setup, has_closed_pose) = motions::closed_setup(&self.file, id, motion_table)?;
        let mut model = self.assemble(id, &setup).ok()?;
        if !setup.has_physics_tree {
            model.parts.iter_mut().for_each(|part| part.tree = None);
        }
        let [radius, height] = [setup.radius, setup.height].map(|size| bounds::length(size.into()).unwrap_or_default());
        Some(ObjectSetup { model: Arc::new(model), mover: self.mover(id).ok(), radius, height, has_closed_pose })
    }

    pub fn mover(&self, id: u32) -> Result<Mover, LoadError> {
        if id >> 24 != 2 {
            return Err(self.file.error(id, "it is no Setup: their ids begin with 0x02"));
        }
        self.file.load(id, |id, bytes| {
            let setup = Setup::parse(id, bytes)?;
            let spheres = spheres_of(&setup)?;
            let step = |height: f32| bounds::length(height.into()).map_err(|cause| format!("step height: {cause}"));
            Ok(Mover {
                foot: *spheres.first().ok_or("it has no sphere to stand on, so it cannot be a body")?,
                head: spheres.get(1).copied(),
                step_up: step(setup.step_up)?,
                step_down: step(setup.step_down)?,
                free_rotation: setup.free_heading,
                ..Mover::HUMAN
            })
        })
    }

    /// The GfxObj `id`, which collides as the mesh of its first detail level if that can be read.
    fn part(&self, id: u32, bytes: &[u8]) -> Parsed<Part> {
        let mesh = Mesh::parse(id, bytes, self.rules)?;
        if self.rules.has(Switch::DetailLevels)
            && let Some(first) = detail_levels(&self.file, &mesh).first()
            && first.mesh != id
            && first.mesh >> 24 == 1
            && let Ok(part) = self.file.load(first.mesh, |id, bytes| part_of(&Mesh::parse(id, bytes, self.rules)?))
        {
            return Ok(part);
        }
        part_of(&mesh)
    }

    /// Whether `id` is a Setup that the game refuses to build, and so places nowhere.
    pub fn is_unbuildable(&self, id: u32) -> bool {
        id >> 24 == 2 && self.file.load(id, Setup::parse).is_ok_and(|setup| self.missing_part(&setup).is_some())
    }

    /// The first part of a Setup that the file does not list. A part that is listed but cannot be read is damage.
    fn missing_part(&self, setup: &Setup) -> Option<u32> {
        if !self.rules.has(Switch::UnbuildableSetups) {
            return None;
        }
        setup.parts.iter().map(|part| part.mesh).find(|&mesh| matches!(self.file.find(mesh), Ok(None)))
    }

    fn assemble(&self, id: u32, setup: &Setup) -> Result<Model, LoadError> {
        if let Some(part) = self.missing_part(setup) {
            return Err(self.file.error(id, format_args!("its part 0x{part:08X} does not exist, so it is left out")));
        }
        let mut model = unassembled(id, setup, self.rules).map_err(|cause| self.file.error(id, cause))?;
        for (index, stored) in setup.parts.iter().enumerate().filter(|(_, stored)| stored.mesh != 0) {
            let refuse = |cause| self.file.error(id, format_args!("part {index}: {cause}"));
            // This also keeps a Setup from holding itself.
            if stored.mesh >> 24 != 1 {
                return Err(refuse(format!("0x{:08X} is no GfxObj", stored.mesh)));
            }
            model.parts.push(posed(&self.model(stored.mesh)?.parts[0], stored, self.rules).map_err(refuse)?);
        }
        Ok(model)
    }
}

/// A mesh's detail levels. It has none if their record cannot be read.
pub(super) fn detail_levels(file: &Container, mesh: &Mesh<'_>) -> Vec<DetailLevel> {
    mesh.detail_levels.and_then(|id| file.load(id, portal_records::detail_levels).ok()).unwrap_or_default()
}

pub(super) fn is_shared<T: ?Sized>(value: &Arc<T>) -> bool {
    Arc::strong_count(value) > 1
}

impl Room {
    pub fn of(stored: &Structure<'_>) -> Parsed<Self> {
        let shape = || -> Parsed<_> {
            let tree = stored.physics_tree.solid(&stored.vertices, &stored.solid)?;
            Ok(CellShape { tree, volume: stored.cell_tree.volume()? })
        };
        let shape = shape().map_err(|cause| format!("cell shape {}: {cause}", stored.key))?;
        let polygons = stored.drawn.iter().map(|drawn| (drawn.key, stored.vertices.corners(drawn).map(Arc::from)));
        Ok(Self { shape: Arc::new(shape), polygons: polygons.collect() })
    }

    /// The plane and the corners of a portal's polygon. Without area its plane is all zero, so every point is on it.
    pub fn opening(&self, key: u16) -> Parsed<(Plane, Arc<[Vec3]>)> {
        let outline = self.polygons.get(&key).ok_or_else(|| format!("it has no polygon {key}"))?.clone()?;
        Ok((Plane::of_vertices(&outline).unwrap_or_default(), outline))
    }
}

/// A mesh, at its model's own frame.
pub(super) fn part_of(mesh: &Mesh<'_>) -> Parsed<Part> {
    let positions = mesh.vertices.positions()?;
    let tree = mesh.physics.as_ref().map_or(Ok(None), |(polygons, tree)| tree.solid(&mesh.vertices, polygons))?;
    let bound = match (&tree, &mesh.drawing) {
        (Some(tree), _) => Some(*tree.bound()),
        (None, Some((_, drawing_tree))) => drawing_tree.bound()?,
        (None, None) => None,
    };
    let bound = bound.unwrap_or_else(|| Sphere::around(positions.iter().copied()));
    Ok(Part { tree, frame: Frame::IDENTITY, scale: Fx::ONE, bound, bounds: Aabb::around(positions) })
}

/// A Setup's own shapes, without its parts.
pub(super) fn unassembled(id: u32, setup: &Setup, rules: Rules) -> Parsed<Model> {
    let cylinders = setup.cylinders.iter().enumerate();
    let cylinders = cylinders
        .map(|(index, &stored)| numbers::cylinder(stored, rules).map_err(|why| format!("cylinder {index}: {why}")));
    // Nothing collides with the size, so one that is out of bounds spoils nothing.
    let [radius, height] = [setup.radius, setup.height].map(|length| bounds::length(length.into()).ok());
    let stated_size = radius.zip(height).map(|(radius, height)| Size { radius, height });
    Ok(Model {
        id,
        cylinders: cylinders.collect::<Parsed<_>>()?,
        spheres: spheres_of(setup)?,
        stated_size,
        ..Model::default()
    })
}

fn spheres_of(setup: &Setup) -> Parsed<Vec<Sphere>> {
    let spheres = setup.spheres.iter().enumerate();
    spheres.map(|(index, &stored)| numbers::sphere(stored).map_err(|why| format!("sphere {index}: {why}"))).collect()
}

fn posed(mesh: &Part, stored: &SetupPart, rules: Rules) -> Parsed<Part> {
    // The game scales a tree evenly, by z alone. A part that is only drawn may be flattened or mirrored.
    let scale = match mesh.tree {
        Some(_) => bounds::within(stored.scale[2].into(), Part::MIN_SCALE, Part::MAX_SCALE),
        None => Ok(Fx::ONE),
    };
    Ok(Part {
        frame: numbers::frame(stored.frame, rules)?,
        scale: scale.map_err(|why| format!("scale: {why}"))?,
        ..mesh.clone()
    })
}
