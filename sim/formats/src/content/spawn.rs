//! Finds room for objects as the server does: its search of a dungeon, and then the game's own placement.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use doorstep_physics::geometry::{Aabb, Plane};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{LoadError, SimError, Simulation, WorldSource};
use doorstep_physics::tick::{Command, Placement, StepError, TICKS_PER_SECOND};
use doorstep_physics::world::{
    Body, BodySpec, CellId, CellLookup, Flags, Form, Landblock, LandblockId, Model, Mover, Object, ObjectId, Objects,
    Owner, Position, Shape, WALKABLE_NORMAL_Z,
};

use super::{ObjectSetup, Place, Weenie, WeenieType};
use crate::DrawnWorld;

/// The server raises a destination by this much, and the game's own positions are this far above their floors.
const LIFT: Fx = Fx::lit("0.005");
/// A placement that moves an object by less than this, in metres, has left it where it was written.
const LEAST_PUSH: Fx = Fx::lit("0.05");
/// What is still falling after this many ticks is left in the air.
const MAX_FALL_TICKS: u32 = 10 * TICKS_PER_SECOND;
/// The nearest sound position is sought in this many cells.
const NEAREST_CELLS: usize = 8;
/// The id of an object that is only tried out.
const TRIAL: ObjectId = ObjectId(0xFEFF_FFFF);

/// How much of the server's world some geometry holds. What it cannot hold is not checked, and is no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The whole of the server's world, as DAT files do.
    Whole,
    /// Some landblocks, each whole, as a world file does.
    SomeLandblocks,
    /// Some cells, as dumps do.
    SomeCells,
}

/// Why something is not placed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The world does not [cover](Coverage) that place, so nothing is known.
    NotCovered,
    /// The object that this object depends on did not spawn.
    NoParent,
    /// No cell holds the point.
    NoCell,
    /// There is no room near the point.
    NoRoom,
    /// The object would end in another landblock.
    OtherLandblock,
    /// The object's scale, its Setup or the cell is beyond what Doorstep can simulate, for this reason.
    Unsupported(String),
}

/// Where something was placed.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// Where the object was written to be, with the id of the cell that holds it.
    pub asked: Position,
    /// Where placement left the object.
    pub at: Position,
    /// The cell that was named does not hold the point.
    pub is_in_other_cell: bool,
    /// The game's own search would not have found that cell. Only the server's search of the dungeon did.
    pub needs_search: bool,
}

impl Placed {
    /// How the object was pushed aside or up, if it was. Settling onto the floor is no push.
    pub fn push(&self) -> Option<Vec3> {
        let way = self.at.origin_in(self.asked.cell) - self.asked.origin;
        Some(Vec3 { z: way.z.max(Fx::ZERO), ..way }).filter(|push| push.length() >= LEAST_PUSH)
    }
}

/// A world under the game's own rules, in which the Setup with id n is the nth model that has been asked for.
struct Stage {
    world: Arc<dyn DrawnWorld>,
    models: Mutex<Vec<Arc<Model>>>,
}

impl WorldSource for Stage {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.world.landblock(id)
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        self.world.landblock_ids()
    }

    fn model(&self, number: u32) -> Result<Arc<Model>, LoadError> {
        let models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        models.get(number as usize).cloned().ok_or_else(|| LoadError::new("server content", "a model is missing"))
    }

    fn rules(&self) -> Rules {
        Rules::original_numbered(self.world.rules().version()).unwrap_or(self.world.rules())
    }
}

/// Puts objects into a world, one after another. Those that are solid are in the way of those that follow.
pub struct Placer {
    stage: Arc<Stage>,
    coverage: Coverage,
    simulation: Simulation,
    /// For each wcid, its Setup and the number of its model.
    setups: BTreeMap<u32, (ObjectSetup, u32)>,
}

impl Placer {
    /// Nothing is placed yet.
    pub fn new(world: Arc<dyn DrawnWorld>, coverage: Coverage) -> Self {
        let stage = Arc::new(Stage { world, models: Mutex::default() });
        Self { simulation: Simulation::new(stage.clone()), stage, coverage, setups: BTreeMap::new() }
    }

    /// Where an object of `weenie` would be placed, without placing it.
    ///
    /// # Errors
    /// Says why it would not spawn.
    pub fn try_out(&mut self, weenie: &Weenie, place: &Place) -> Result<Placed, Failure> {
        let placed = self.spawn(TRIAL, weenie, place);
        self.simulation.state_mut().objects.remove(TRIAL, false);
        placed
    }

    /// Where a player lands who is sent to `place`.
    ///
    /// # Errors
    /// Says why the player would be stranded.
    pub fn land(&mut self, place: &Place) -> Result<Placed, Failure> {
        let player =
            Object::new(TRIAL, Shape::Spheres, BodySpec::default(), Body::at(Position::new(place.cell, Vec3::ZERO)));
        let placed = self.put(player, &place.moved(Vec3::vertical(LIFT)), Placement::Sliding);
        self.simulation.state_mut().objects.remove(TRIAL, false);
        placed
    }

    /// The position nearest to `place` at which an object of `weenie`, or else a player, stands on a floor unpushed.
    pub fn nearest_sound(&mut self, weenie: Option<&Weenie>, place: &Place) -> Option<Position> {
        let written = place.position()?;
        let landblock = self.stage.landblock(written.cell.landblock())?;
        let radius = weenie.map_or(Mover::HUMAN.foot.radius, |weenie| self.setup(weenie).0.radius * weenie.scale());
        let mut floors = floors_near(&landblock, &written, radius.min(Fx::ONE / 2) + LEAST_PUSH);
        floors.sort_by_key(|floor| (floor.origin - written.origin).length_squared());
        floors.into_iter().find_map(|floor| {
            let trial = Place { cell: floor.cell, origin: floor.origin.to_f64().map(|part| part as f32), ..*place };
            let placed = if let Some(weenie) = weenie { self.try_out(weenie, &trial) } else { self.land(&trial) };
            placed
                .ok()
                .filter(|placed| placed.push().is_none())
                .map(|placed| Position { cell: placed.asked.cell, ..floor })
        })
    }

    /// How far `at` is above the first surface under it, if there is one within `range` metres.
    pub fn height_above_floor(&mut self, at: &Position, range: Fx) -> Option<Fx> {
        let floor = self.simulation.streamer_mut().with(|world| world.find_floor(&Objects::UNTOUCHED, at, range));
        Some(at.origin.z - floor.ok()??.position.origin.z)
    }

    /// A weenie's Setup or its stand-in, and the number of its model.
    pub(super) fn setup(&mut self, weenie: &Weenie) -> &(ObjectSetup, u32) {
        self.setups.entry(weenie.class_id).or_insert_with(|| {
            let mut setup =
                ObjectSetup::of(&*self.stage.world, weenie).unwrap_or_else(|| ObjectSetup::stand_in(weenie));
            if spec_of(&setup, weenie).is_none() && setup.model.allows_scale(weenie.scale()) {
                setup.model = Arc::new(setup.model.scaled(weenie.scale()));
            }
            let mut models = self.stage.models.lock().unwrap_or_else(PoisonError::into_inner);
            models.push(setup.model.clone());
            (setup, models.len() as u32 - 1)
        })
    }

    /// Places an object of `weenie`, which then stays.
    pub(super) fn spawn(&mut self, id: ObjectId, weenie: &Weenie, place: &Place) -> Result<Placed, Failure> {
        let (setup, model) = self.setup(weenie).clone();
        let spec = spec_of(&setup, weenie).unwrap_or(BodySpec { mover: Mover::STAND_IN, ..BodySpec::default() });
        let mut object = Object::new(id, Shape::Setup(model), spec, Body::at(Position::new(place.cell, Vec3::ZERO)));
        object.rotation = Some(place.rotation());
        object.set_flags(weenie.flags());
        let placement = if weenie.kind() == WeenieType::Unplaced { Placement::Forced } else { Placement::Sliding };
        let placed = self.put(object, place, placement)?;
        if placed.at.cell.landblock() != place.cell.landblock() {
            self.simulation.state_mut().objects.remove(id, false);
            return Err(Failure::OtherLandblock);
        }
        Ok(placed)
    }

    /// Lets all that has gravity fall, and gives the objects as they then are.
    pub(super) fn settle(&mut self) -> Objects {
        let in_place = self.simulation.state().objects.clone();
        // Dumps have no ground outdoors.
        let ticks = if self.coverage == Coverage::SomeCells { 0 } else { MAX_FALL_TICKS };
        for _ in 0..ticks {
            if self.simulation.state().objects.moving().is_empty() || self.simulation.step(&[]).is_err() {
                break;
            }
        }
        let mut settled = self.simulation.state().objects.clone();
        for id in Vec::from_iter(settled.moving().iter().map(|object| object.id)) {
            in_place.get(id).cloned().into_iter().for_each(|object| settled.insert_moving(object));
        }
        settled
    }

    fn put(&mut self, mut object: Object, place: &Place, placement: Placement) -> Result<Placed, Failure> {
        let written = place.position().filter(|at| at.cell.is_valid()).ok_or(Failure::NoCell)?;
        let (foot, coverage) = (object.mover().foot_at(&written).centre, self.coverage);
        let found = self.simulation.streamer_mut().ask(|view| {
            let Some(landblock) = view.landblock(written.cell.landblock()) else {
                return Err(if coverage == Coverage::Whole { Failure::NoCell } else { Failure::NotCovered });
            };
            let named = view.cell(written.cell);
            let searched =
                Position { cell: search_dungeon(landblock, written.origin).unwrap_or(written.cell), ..written };
            match view.locate(&searched, foot) {
                _ if named.is_none() && coverage == Coverage::SomeCells => Err(Failure::NotCovered),
                None => Err(Failure::NoCell),
                Some(at) if !at.cell.is_indoor() && landblock.terrain().is_some_and(|it| it.is_open_sea()) => {
                    Err(Failure::NoRoom)
                }
                Some(at) => {
                    let is_in_other_cell = written.cell.is_indoor() && !named.is_some_and(|cell| cell.contains(foot));
                    Ok((at, is_in_other_cell, view.locate(&written, foot).is_none()))
                }
            }
        });
        let (asked, is_in_other_cell, needs_search) =
            found.map_err(|error| Failure::Unsupported(error.to_string()))??;
        let id = object.id;
        object.body.position = asked;
        // Flags that only a tick reads, such as that of a missile, must not act while the landblock is being filled.
        object.set_flags(Flags(object.flags().0 & (Flags::OF_MOVER | Flags::IGNORES_COLLISIONS | Flags::CREATURE).0));
        match self.simulation.apply(&Command::Add(object, placement)) {
            Ok(_) => {}
            Err(SimError::Refused(StepError::NoRoom(_) | StepError::NoCell(_))) => return Err(Failure::NoRoom),
            Err(error) => return Err(Failure::Unsupported(error.to_string())),
        }
        let at = self.simulation.state().objects.get(id).map_or(asked, |object| object.body.position);
        Ok(Placed { asked, at, is_in_other_cell, needs_search })
    }
}

/// The body of a weenie, unless that is too small or too large to move. It is then placed as the stand-in sphere, and its
/// scale goes into its model.
fn spec_of(setup: &ObjectSetup, weenie: &Weenie) -> Option<BodySpec> {
    let spec = BodySpec { mover: setup.mover.unwrap_or(Mover::STAND_IN), scale: weenie.scale(), ..BodySpec::default() };
    spec.validate().ok().map(|()| spec)
}

/// In a landblock with rooms and no buildings, the server takes the first cell that holds an origin, whichever is named.
fn search_dungeon(landblock: &Landblock, origin: Vec3) -> Option<CellId> {
    let cells = &landblock.contents().cells;
    let found = cells.iter().find(|cell| cell.shape.volume.contains(cell.frame.to_local(origin)));
    found.filter(|_| landblock.contents().buildings.is_empty()).map(|cell| cell.id)
}

/// Points on the floors around `at`: on each, the nearest that is `margin` from its edges, and its middle.
fn floors_near(landblock: &Landblock, at: &Position, margin: Fx) -> Vec<Position> {
    let nearest_in = |area: &Aabb| at.origin.zip(area.min, Fx::max).zip(area.max, Fx::min);
    let mut cells: Vec<_> = landblock.cells_seen_from(at.cell).collect();
    cells.sort_by_key(|(_, bounds)| (nearest_in(bounds) - at.origin).length_squared());
    let mut floors = Vec::new();
    let mut add = |cell, plane: Plane, point: Vec3| {
        // On a slope a foot touches the floor uphill of its middle.
        let z = plane.height_at(point) + Mover::HUMAN.foot.radius * (Fx::ONE / plane.normal.z - Fx::ONE) + LIFT;
        floors.push(Position { cell, origin: Vec3 { z, ..point }, ..*at });
    };
    for (cell, _) in cells.into_iter().take(NEAREST_CELLS) {
        for surface in landblock.solid(Owner::Cell(cell.id)).into_iter().flat_map(|solid| solid.surfaces()) {
            if let Form::Polygon { corners, normal, .. } = surface.form
                && normal.z >= WALKABLE_NORMAL_Z
            {
                let (plane, inner) =
                    (Plane::through(corners[0], normal), Aabb::around(corners.iter().copied()).grown(-margin));
                let point = nearest_in(&inner);
                let mut sides = corners.iter().zip(corners.iter().cycle().skip(1));
                if sides.all(|(&from, &to)| (to - from).cross(point - from).z >= Fx::ZERO) {
                    add(cell.id, plane, point);
                }
                add(
                    cell.id,
                    plane,
                    corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner) / corners.len() as i32,
                );
            }
        }
    }
    let outdoors = at.rehomed().filter(|outdoors| outdoors.cell.landblock() == landblock.id() && landblock.has_land());
    if let Some((cell, ground)) =
        outdoors.and_then(|at| Some((at.cell, landblock.terrain()?.ground(at.cell, at.origin)?)))
    {
        add(cell, *ground.plane, at.origin);
    }
    floors
}
