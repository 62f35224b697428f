//! How a character walks through an Asheron's Call world, in fixed point, at 30 ticks a second, with the same bits on
//! every machine.
//!
//! A [`Simulation`] advances a [`State`] from one [`InputFrame`] a player, in a world such as a [`WorldFile`] or a
//! [`DatWorld`], whose landblocks it loads as they are needed:
//!
//! ```
//! use doorstep_sim::{BodySpec, InputFrame, Simulation, Start, VILLAGE, WorldFile, WorldSource};
//!
//! let village = WorldFile::parse("village", VILLAGE)?;
//! let start = village.start().ok_or("no start")?;
//! let mut simulation = Simulation::new(std::sync::Arc::new(village));
//! simulation.add_player(BodySpec::default(), Start::Spawn(start))?;
//! for _ in 0..30 {
//!     simulation.step(&[InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE }])?;
//! }
//! let body = simulation.state().players[0].body;
//! assert!(body.is_grounded() && (body.position.origin - start.origin).length().to_f64() > 2.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To do the loading yourself, keep a [`World`] and a [`Stepper`].
//!
//! What is named on these pages is the stable interface. The crates behind it may change in any release.
//!
#![doc = include_str!("guide.md")]
#![forbid(unsafe_code)]

pub use doorstep_formats::{ByteSource, DatWorld, Dumps, OpenFile, VILLAGE, WorldFile};
pub use doorstep_physics::geometry::{Cylinder, Plane, Ray, Sphere};
pub use doorstep_physics::math::{Angle, Frame, Fx, MAX_COORDINATE, ParseFxError, Rotation, Vec3};
pub use doorstep_physics::motion::MotionTable;
pub use doorstep_physics::rules::{ParseRulesError, Rules};
pub use doorstep_physics::stream::{
    FloorHit, LandblockBuilder, LoadError, MemoryWorld, SharedWorld, SimError, Simulation, Streamer, TerrainPoint,
    WorldSource, resolve, resolve_among,
};
pub use doorstep_physics::tick::{
    Attempt, Command, Event, EventKind, InputEvent, InputFrame, OrderResult, PICK_RANGE, Pick, Placement, Refusal,
    Report, Start, State, StateHash, StatePart, StepError, Stepper, Sweep, Swept, TICKS_PER_SECOND, Touch,
};
pub use doorstep_physics::transition::{EYE_HEIGHT, Outcome};
pub use doorstep_physics::world::{
    ActiveOrder, Argument, Behaviour, Body, BodySpec, CELL_SIZE, CellId, Contact, Controller, Flags, Form, Gait, Goal,
    Hit, Homes, LANDBLOCK_SIZE, Landblock, LandblockId, Legs, MAX_RUN_RATE, MAX_SIGHT, Model, Mover, NotLoaded, Object,
    ObjectId, Objects, Order, OrderStep, Owner, ParsePositionError, Position, ProgressMark, Pursuit, Shape, Size,
    Solid, SpecError, Steering, Stick, Surface, TouchRecord, TouchRecords, WALKABLE_NORMAL_Z, Wall, World,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;

/// The invariants: what must hold of every body on every tick.
///
/// A [`Watch`](audit::Watch) is an observer for a [`Driver`](replay::Driver). An [`Auditor`](audit::Auditor) does the
/// same for a caller that steps a [`Simulation`] itself:
///
/// ```
/// use std::sync::Arc;
///
/// use doorstep_sim::audit::Auditor;
/// use doorstep_sim::{BodySpec, InputFrame, Simulation, Start, VILLAGE, WorldFile};
///
/// let world = Arc::new(WorldFile::parse("village", VILLAGE)?);
/// let mut simulation = Simulation::new(world.clone());
/// simulation.add_player(BodySpec::default(), Start::Spawn("0xA9B40025 [101 99 94]".parse()?))?;
///
/// let mut auditor = Auditor::new(world);
/// assert_eq!(auditor.start(simulation.state()), None);
/// let inputs = [InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE }];
/// for _ in 0..30 {
///     simulation.step(&inputs)?;
///     assert_eq!(auditor.observe(&inputs, simulation.state(), simulation.reports())?, None);
/// }
/// assert_eq!(auditor.finish()?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod audit {
    pub use doorstep_audit::{Auditor, Finding, Invariant, NearTrap, SurfaceName, Watch, WorldFault, WorldFaultKind};
}

/// Shapes that a [`Plan`](load::plan::Plan) is written in.
pub mod geometry {
    pub use doorstep_physics::geometry::Aabb;
}

/// Opening any world with an [`Opener`](load::Opener), reading text, and writing worlds: as plain data in a [`Plan`](load::plan::Plan), or as a world file.
///
/// ```
/// use doorstep_sim::geometry::Aabb;
/// use doorstep_sim::load::export_world;
/// use doorstep_sim::load::plan::{Plan, Room};
/// use doorstep_sim::{Vec3, WorldFile, WorldSource};
///
/// let mut plan = Plan::default();
/// plan.layout.rooms.push(Room::new(Aabb { min: Vec3::int(10, 10, 0), max: Vec3::int(16, 14, 3) }));
/// let dungeon = plan.build()?;
///
/// let start = dungeon.start().ok_or("no start")?;
/// let text = export_world(&dungeon, &[start.cell].into(), &[].into(), Some(start));
/// assert_eq!(WorldFile::parse("exported", &text)?.start(), Some(start));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod load {
    pub use doorstep_formats::content::ContentPaths;
    pub use doorstep_formats::{
        Colour, DrawnWorld, GAME_VARIABLE, OpenError, Opener, WorldOrigin, decode_text, export_world, game_folder, plan,
    };
}

/// How a [`DrawnWorld`](load::DrawnWorld) looks, for a renderer.
pub mod looks {
    pub use doorstep_formats::{Appearance, Drawing, DrawnPart, Face, Piece, Surface, Texture};
}

/// Recording a run of your own, and replaying it.
///
/// A [`Driver`](replay::Driver) is a [`Simulation`] that shows each tick to [`Observer`](replay::Observer)s. With a
/// [`Recorder`](replay::Recorder) among them, the run becomes a file that every `doorstep` command reads.
///
/// ```
/// use std::sync::Arc;
///
/// use doorstep_sim::audit::Watch;
/// use doorstep_sim::load::WorldOrigin;
/// use doorstep_sim::replay::{Driver, Opening, Recorder, Recording};
/// use doorstep_sim::{BodySpec, InputFrame, Start, VILLAGE, WorldFile};
///
/// let world = Arc::new(WorldFile::parse("village", VILLAGE)?);
/// let origin = WorldOrigin::File { name: "village".into(), text: VILLAGE.into() };
/// let opening = Opening::solo(BodySpec::default(), Start::Spawn("0xA9B40025 [101 99 94]".parse()?));
///
/// let mut driver = Driver::new(world.clone(), &opening)?;
/// let mut recorder = Recorder::new(Vec::new(), &origin, &driver)?; // or a `File`
/// for _ in 0..30 {
///     driver.step(&[InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE }], &mut [&mut recorder])?;
/// }
/// let bytes = recorder.finish()?;
///
/// // Replay it, and check the invariants on the way.
/// let mut watch = Watch::new(world.clone());
/// let (replayed, divergence) = Recording::read("walk.rec", &bytes)?.replay(world, &mut [&mut watch])?;
/// assert_eq!((divergence, watch.finish()?), (None, None));
/// assert_eq!(replayed.state(), driver.state());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// To record from the middle of a run, start a driver from [`Opening::of_state`](replay::Opening::of_state).
pub mod replay {
    pub use doorstep_replay::{
        Captions, ChangedLandblock, Divergence, Driver, Entrant, FORMAT_VERSION, Flow, InputSource, MAX_CAPTION_CHARS,
        MAX_PLAYERS, MAX_TICKS, Mark, Observer, Opening, Playback, Recorder, Recording, RunError, Tick, TickInputs,
        TickReader, Turn, Verifier,
    };
}
