//! Other implementations for `compare` to judge: Doorstep behind 32-bit floats, with faults planted in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_formats::{Answer, Query};
use doorstep_physics::bsp::Tree;
use doorstep_physics::geometry::Polygon;
use doorstep_physics::world::{CellShape, Contents, EnvCell, Model, WALKABLE_NORMAL_Z};
use doorstep_sim::{CellId, Fx, Landblock, MemoryWorld, Plane, Simulation, Vec3, WorldSource};

/// A fault that can be planted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    /// Indoors, the contact plane is given in the cell's frame.
    LocalPlane,
    /// A body that stays in its cell meets nothing of any other room.
    OtherCells,
    /// Indoors, the body is put on the first floor of its cell that is over or under it.
    FirstFloor,
    /// A building's shell is an obstacle in its rooms.
    ShellIndoors,
    /// The body steps up nothing.
    NoStepUp,
    /// The body walks off edges.
    NoEdgeSlide,
    /// No object has cylinders.
    NoCylinders,
    /// Nothing bounces.
    NoBounce,
    /// Friction does not act.
    NoFriction,
}

/// An implementation that reads and writes 32-bit floats, and has these bugs.
pub struct Port {
    world: Arc<dyn WorldSource>,
    bugs: Vec<Bug>,
    /// The world as it sees it, by what decides that.
    views: BTreeMap<View, Simulation>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct View {
    /// If set, no other room is solid. Outdoors, none is.
    only_room: Option<CellId>,
    has_shells_indoors: bool,
}

impl Port {
    /// A port of `world`.
    pub fn new(world: Arc<dyn WorldSource>, bugs: &[Bug]) -> Self {
        Self { world, bugs: bugs.into(), views: BTreeMap::new() }
    }

    /// Its answer.
    pub fn answer(&mut self, query: &Query) -> Answer {
        let mut query = query.in_single_precision();
        if self.has(Bug::NoStepUp) {
            query.mover.step_up = Fx::ZERO;
        }
        if self.has(Bug::NoBounce) {
            query.mover.elasticity = Fx::ZERO;
        }
        query.mover.edge_slide &= !self.has(Bug::NoEdgeSlide);
        if let Some(tick) = query.tick.as_mut().filter(|_| self.has(Bug::NoFriction)) {
            tick.friction = Fx::ZERO;
        }
        let start = query.body.position.cell;
        let view = View { only_room: None, has_shells_indoors: self.has(Bug::ShellIndoors) && start.is_indoor() };
        let mut answer = self.resolve(view, &query);
        if self.has(Bug::OtherCells) {
            let only_room = Some(if start.is_indoor() { start } else { CellId(0) });
            let blinkered = self.resolve(View { only_room, ..view }, &query);
            if blinkered.position.cell == start {
                answer = blinkered;
            }
        }
        self.spoil_ground(&query, &mut answer);
        in_single_precision(answer)
    }

    fn has(&self, bug: Bug) -> bool {
        self.bugs.contains(&bug)
    }

    fn resolve(&mut self, view: View, query: &Query) -> Answer {
        let has_cylinders = !self.has(Bug::NoCylinders);
        let simulation = self.views.entry(view).or_insert_with(|| {
            Simulation::new(Arc::new(rebuilt(&*self.world, |contents| alter(contents, view, has_cylinders))))
        });
        let (body, outcome) = query.resolve(simulation).unwrap();
        Answer::of(&body, &outcome)
    }

    fn spoil_ground(&self, query: &Query, answer: &mut Answer) {
        let cell = answer.position.cell;
        let landblock = self.world.landblock(cell.landblock()).unwrap();
        let (Some(room), Some(Some(contact))) = (landblock.cell(cell.index()), &mut answer.contact) else { return };
        let foot = query.mover.foot_at(&answer.position);
        if let Some(floor) = first_floor(room, foot.centre).filter(|_| self.has(Bug::FirstFloor) && contact.walkable) {
            contact.plane = floor;
            answer.position.origin.z += (foot.radius - floor.distance(foot.centre)) / floor.normal.z;
        }
        if self.has(Bug::LocalPlane) {
            let normal = room.frame.rotation.unapply(contact.plane.normal);
            contact.plane = Plane { normal, d: contact.plane.distance(room.frame.origin) };
        }
    }
}

/// `world` with an underside to each shell, which cuts through the stairs to a cellar as those of the game's cottages do.
pub fn with_undersides(world: &dyn WorldSource) -> Arc<dyn WorldSource> {
    Arc::new(rebuilt(world, |contents| {
        for building in &mut contents.buildings {
            let tree = building.shell.model.parts[0].tree.clone().unwrap();
            let (min, max) = (tree.bounds().min, tree.bounds().max);
            let corners = [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)];
            let underside = Polygon::new(0x1000, corners.map(|(x, y)| Vec3::new(x, y, Fx::ZERO)).into()).unwrap();
            let polygons = tree.polygons().iter().cloned().chain([underside]).collect();
            building.shell.model = Arc::new(Model::of_tree(0, Arc::new(Tree::compile(polygons).unwrap())));
        }
    }))
}

fn rebuilt(world: &dyn WorldSource, change: impl Fn(&mut Contents)) -> MemoryWorld {
    let landblocks = world.landblock_ids().unwrap().into_iter().map(|id| {
        let mut contents = world.landblock(id).unwrap().contents().clone();
        change(&mut contents);
        Landblock::new(id, contents)
    });
    let mut rebuilt: MemoryWorld = landblocks.collect();
    rebuilt.rules = world.rules();
    rebuilt
}

fn first_floor(room: &EnvCell, centre: Vec3) -> Option<Plane> {
    let mut floors = room.shape.tree.as_ref()?.polygons().iter().filter(|it| it.plane().normal.z >= WALKABLE_NORMAL_Z);
    let first = floors.find(|floor| floor.supports(room.frame.to_local(centre), Fx::ZERO, Vec3::UP))?;
    Some(first.plane().to_parent(&room.frame, Fx::ONE))
}

fn alter(contents: &mut Contents, view: View, has_cylinders: bool) {
    for room in contents.cells.iter_mut().filter(|room| view.only_room.is_some_and(|only| only != room.id)) {
        room.shape = Arc::new(CellShape { tree: None, volume: room.shape.volume.clone() });
    }
    for building in contents.buildings.iter().filter(|_| view.has_shells_indoors) {
        let porch = contents.cells.iter_mut().find(|room| room.id.index() == building.portals[0].cell).unwrap();
        porch.objects.push(building.shell.clone());
    }
    if !has_cylinders {
        let lists = contents.cells.iter_mut().map(|room| &mut room.objects).chain([&mut contents.objects]);
        lists.for_each(|objects| objects.retain(|object| object.model.cylinders.is_empty()));
    }
}

fn in_single_precision(mut answer: Answer) -> Answer {
    let single = |number: Fx| Fx::from_f64(f64::from(number.to_f64() as f32)).unwrap();
    answer.position.origin = answer.position.origin.map(single);
    if let Some(Some(contact)) = &mut answer.contact {
        contact.plane = Plane { normal: contact.plane.normal.map(single), d: single(contact.plane.d) };
    }
    answer
}
