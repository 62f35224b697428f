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
//! What is named on this page is the stable interface. The layers behind it are public for Doorstep's own client,
//! tests and fuzzers, but are hidden from these pages and may change in any release.

#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

// Each layer uses only those listed before it.
#[doc(hidden)]
pub mod math;

#[doc(hidden)]
pub mod geometry;

#[doc(hidden)]
pub mod bsp;

#[doc(hidden)]
pub mod world;

#[doc(hidden)]
pub mod probe;

#[doc(hidden)]
pub mod transition;

#[doc(hidden)]
pub mod tick;

#[doc(hidden)]
pub mod load;

#[doc(hidden)]
pub mod replay;

#[doc(hidden)]
pub mod audit;

#[doc(hidden)]
pub mod diagnose;

#[cfg(test)]
mod rule_tests;

pub use geometry::{Plane, Sphere};
pub use load::{
    ByteSource, DatWorld, Dumps, LoadError, MemoryWorld, SimError, Simulation, Streamer, VILLAGE, WorldFile,
    WorldSource,
};
pub use math::{Angle, Fx, ParseFxError, Vec3};
pub use tick::{
    Attempt, BodySpec, InputEvent, InputFrame, Player, RULES_VERSION, Report, SpecError, Start, State, StateHash,
    StatePart, StepError, Stepper, TICKS_PER_SECOND,
};
pub use transition::{Body, Contact, Mover, Outcome, resolve};
pub use world::{
    CellId, Entities, EntityId, Hit, Lack, Landblock, LandblockId, Owner, ParsePositionError, Position, World,
};
