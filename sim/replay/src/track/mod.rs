//! The track of a run: where each player and object was, and what happened to it. Plots, reports, the viewer and snapshots all
//! read these types.

mod events;
mod objects;
mod tracker;

use std::sync::Arc;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::transition::{Body, Contact};
use doorstep_physics::world::{Hit, Mover, Object, ObjectId, Position};

pub use self::events::{TrackEvent, TrackEventKind, is_blocked};
pub use self::objects::{CommandEvent, ObjectPose, ObjectTrack, ObjectTracker};
pub use self::tracker::Tracker;

/// Ground whose normal has a smaller z than this is a slope.
const LEVEL_NORMAL_Z: Fx = Fx::lit("0.99");

/// A player or a moving object to follow through a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Followed {
    /// The id, which a run may give to another object once the first is removed.
    pub id: ObjectId,
    /// If this is set, only an object with this name is followed.
    pub name: Option<Arc<str>>,
}

impl Followed {
    /// Whether `object` is the one to follow.
    pub fn is(&self, object: &Object) -> bool {
        object.id == self.id && (self.name.is_none() || self.name == object.name)
    }
}

impl From<ObjectId> for Followed {
    fn from(id: ObjectId) -> Self {
        Self { id, name: None }
    }
}

/// The way of a player or a moving object through a run. A [`Tracker`] gathers it. Every list is in order of tick.
#[derive(Clone, Debug)]
pub struct Track {
    /// Whose way it is.
    pub id: ObjectId,
    /// What the object was called when it first appeared.
    pub name: Option<Arc<str>>,
    /// The body's spheres when it first appeared, scaled.
    pub mover: Option<Mover>,
    /// Where the body was. The first and last tick of every walk are here, and every tick with an event. Of
    /// the ticks on which it stood still, only the first and the last are.
    pub samples: Vec<Sample>,
    /// What happened to the body.
    pub events: Vec<TrackEvent>,
    /// Where another client said that the same body was.
    pub reported: Vec<ReportedPosition>,
    /// The plane that the body stood on or slid down.
    pub contacts: Changes<Contact>,
    /// The surface that held the body back. A body that stands still, or slides along a wall without testing it again,
    /// is still held by the last one.
    pub hits: Changes<Hit>,
    /// The normal of whatever stopped or turned its move on a tick.
    pub collision_normals: Changes<Vec3>,
}

impl Track {
    /// An empty track.
    pub fn new(id: ObjectId) -> Self {
        let (name, mover, samples, events, reported, contacts, hits, collision_normals) = Default::default();
        Self { id, name, mover, samples, events, reported, contacts, hits, collision_normals }
    }

    /// The index of the last sample up to `tick`, unless the body is not in the world then.
    pub fn index_at(&self, tick: u32) -> Option<usize> {
        let index = self.samples.partition_point(|sample| sample.tick <= tick).checked_sub(1)?;
        (self.samples[index].tick == tick || !self.ends_walk(index)).then_some(index)
    }

    /// Where the body is at `tick`, or was at the last sample before, unless the body is not in the world then.
    pub fn position_at(&self, tick: u32) -> Option<Position> {
        self.index_at(tick).map(|index| self.samples[index].position)
    }

    /// The samples up to and including `tick`.
    pub fn samples_until(&self, tick: u32) -> &[Sample] {
        &self.samples[..self.samples.partition_point(|sample| sample.tick <= tick)]
    }

    /// Whether the sample with this index is the last before the body leaves or teleports, or the run ends.
    pub fn ends_walk(&self, index: usize) -> bool {
        self.samples.get(index + 1).is_none_or(|next| next.arrived)
    }

    /// The last surface that the body has run into by `tick`, unless it has left or been placed anew since.
    pub fn last_hit(&self, tick: u32) -> Option<Hit> {
        let (since, hit) = self.hits.until(tick).iter().rev().find_map(|&(since, hit)| Some((since, hit?)))?;
        let later = self.events[self.events.partition_point(|event| event.tick <= since)..].iter();
        let mut between = later.take_while(|event| event.tick <= tick);
        (!between.any(|event| matches!(event.kind, TrackEventKind::Left | TrackEventKind::Teleported))).then_some(hit)
    }

    /// Forgets what came after `tick`.
    fn truncate(&mut self, tick: u32) {
        let last = self.index_at(tick).map(|index| self.samples[index]).filter(|last| last.tick < tick);
        self.samples.retain(|sample| sample.tick <= tick);
        self.samples.extend(last.map(|last| Sample { tick, arrived: false, marked: false, ..last }));
        self.events.retain(|event| event.tick <= tick);
        self.reported.retain(|report| report.tick < tick);
        self.contacts.truncate(tick);
        self.hits.truncate(tick);
        self.collision_normals.truncate(tick);
    }
}

/// One body after one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The tick.
    pub tick: u32,
    /// Where the body is.
    pub position: Position,
    /// What the body is on.
    pub footing: Footing,
    /// The body did not walk here: it started, joined or teleported.
    pub arrived: bool,
    /// The body is [blocked](is_blocked).
    pub blocked: bool,
    /// The body's player marked this tick.
    pub marked: bool,
}

impl Sample {
    /// A body that walked to where it is, unhindered.
    pub fn new(tick: u32, body: &Body) -> Self {
        let footing = match body.contact {
            None => Footing::Air,
            Some(contact) if !contact.walkable => Footing::Steep,
            Some(contact) if contact.plane.normal.z < LEVEL_NORMAL_Z => Footing::Sloping,
            Some(_) => Footing::Level,
        };
        Self { tick, position: body.position, footing, arrived: false, blocked: false, marked: false }
    }
}

/// What a body is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    /// Level ground.
    Level,
    /// A slope that it can walk on.
    Sloping,
    /// A slope that is too steep to walk on.
    Steep,
    /// Nothing.
    Air,
}

/// Where another client said that a body was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportedPosition {
    /// The tick after which the body was there.
    pub tick: u32,
    /// Where the other client had it.
    pub theirs: Position,
    /// Where our body was.
    pub ours: Position,
    /// How the two differ, in words, if that deserves attention.
    pub remark: Option<String>,
}

impl ReportedPosition {
    /// Our body and the other client's have parted when they are further apart than this, in metres.
    pub const APART: Fx = Fx::lit("0.5");
}

/// An optional value over time, stored only at the ticks on which it changes.
#[derive(Clone, Debug)]
pub struct Changes<T>(Vec<(u32, Option<T>)>);

impl<T> Default for Changes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + PartialEq> Changes<T> {
    /// The value at `tick`.
    pub fn at(&self, tick: u32) -> Option<T> {
        self.until(tick).last()?.1
    }

    /// Sets the value from `tick` on, which is no earlier than any tick before.
    pub fn set(&mut self, tick: u32, value: Option<T>) {
        self.0.pop_if(|&mut (since, _)| since == tick);
        if self.0.last().and_then(|&(_, last)| last) != value {
            self.0.push((tick, value));
        }
    }

    /// Each tick on which the value changes, with the value from then on.
    pub fn all(&self) -> &[(u32, Option<T>)] {
        &self.0
    }

    fn until(&self, tick: u32) -> &[(u32, Option<T>)] {
        &self.0[..self.0.partition_point(|&(since, _)| since <= tick)]
    }

    fn truncate(&mut self, tick: u32) {
        self.0.truncate(self.until(tick).len());
    }
}
