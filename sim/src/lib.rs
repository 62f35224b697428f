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
//! To do the loading yourself, keep a [`World`] and a [`Stepper`]. To make a single move with no time passing, call
//! [`resolve`].
//!
//! What is named on these pages is the stable interface. The crates behind it may change in any release.

#![forbid(unsafe_code)]

pub use doorstep_formats::{ByteSource, DatWorld, Dumps, VILLAGE, WorldFile};
pub use doorstep_physics::geometry::{Plane, Sphere};
pub use doorstep_physics::math::{Angle, Fx, ParseFxError, Vec3};
pub use doorstep_physics::rules::{ParseRulesError, Rules};
pub use doorstep_physics::stream::{LoadError, MemoryWorld, SimError, Simulation, Streamer, WorldSource};
pub use doorstep_physics::tick::{
    Attempt, BodySpec, InputEvent, InputFrame, Player, RULES_VERSION, Report, SpecError, Start, State, StateHash,
    StatePart, StepError, Stepper, TICKS_PER_SECOND,
};
pub use doorstep_physics::transition::{Body, Contact, Mover, Outcome, resolve};
pub use doorstep_physics::world::{
    CellId, Entities, EntityId, Hit, Lack, Landblock, LandblockId, Owner, ParsePositionError, Position, World,
};

/// The invariants.
pub mod audit {
    pub use doorstep_lab::audit::{Auditor, Watch};
}

/// Writing world files.
pub mod load {
    pub use doorstep_formats::{export_world, plan};
}
