//! Server content: the SQL in which ACEmulator's authors put doors, keys, levers, portals and creatures into a world.
//!
//! A *weenie* is a kind of object, an *instance* puts a weenie at a position, and a *link* joins two instances. The
//! [`ContentReader`] runs SQL into a [`Content`]. A [`Listing`] says what one landblock of it tries to spawn, and a
//! [`ContentWorld`] spawns that in a world.

mod database;
mod files;
mod listing;
mod mechanisms;
mod place;
mod setups;
mod spawn;
mod sql;
mod supply;
mod weenie;
mod world;

pub use database::{Content, Instance, Link, Problem, Source};
pub use files::ContentPaths;
pub use listing::{HeldKey, Listed, Listing};
pub use mechanisms::{bypass_of, destination_of};
pub use place::Place;
pub use setups::ObjectSetup;
pub use spawn::{Coverage, Failure, Placed, Placer};
pub use sql::ContentReader;
pub use weenie::{Weenie, WeenieType};
pub use world::{ContentWorld, Spawned};
