//! Reporting what a body has touched, and when each touch ends.

use super::State;
use super::event::{Event, EventKind, Touch};
use crate::rules::Switch;
use crate::transition::{MoveLog, Outcome};
use crate::world::{Body, Flags, MAX_TOUCHES, Object, ObjectId, TouchRecord, TouchRecords, View};

/// What a body met in a move or a placement that was committed.
pub(super) struct Collisions {
    log: MoveLog,
    hit_environment: bool,
    landed: bool,
    was_in_contact: bool,
}

/// What reports change about the object that moved.
pub(super) struct Reported {
    touches: TouchRecords,
    /// The object has collided, so it is a missile no longer.
    is_spent: bool,
}

impl Reported {
    pub fn apply_to(&self, object: &mut Object) {
        object.touches = self.touches;
        if self.is_spent && object.has_any(Flags::MISSILE) {
            object.set_flags(object.flags().with(Flags::OF_MISSILE, false));
        }
    }
}

impl Collisions {
    #[inline]
    pub fn new(log: MoveLog, outcome: &Outcome, before: &Body, after: &Body) -> Self {
        Self {
            log,
            hit_environment: outcome.hit_environment,
            landed: after.is_grounded() && !before.is_grounded(),
            was_in_contact: before.contact.is_some(),
        }
    }

    /// Adds the events of the collisions that `object` has made or ended. It gives `None` if nothing changes.
    #[inline]
    #[doc(alias = "handle_all_collisions")]
    pub fn report(&self, view: &View<'_>, state: &State, object: &Object, events: &mut Vec<Event>) -> Option<Reported> {
        let is_uneventful = self.log.touched.is_empty() && object.touches.is_empty();
        if is_uneventful && !self.hit_environment && !self.landed || !view.rules().has(Switch::ReportCollisions) {
            return None;
        }
        Some(Reporter::new(view, state, object, events).report(self))
    }
}

/// Ends every touch of an object that is leaving the world.
pub(super) fn end_touches(view: &View<'_>, state: &State, object: &Object, events: &mut Vec<Event>) {
    let mut reporter = Reporter::new(view, state, object, events);
    object.touches.objects.iter().for_each(|record| reporter.end(record));
}

struct Reporter<'a> {
    view: &'a View<'a>,
    state: &'a State,
    mover: &'a Object,
    events: &'a mut Vec<Event>,
    reported: Reported,
}

impl<'a> Reporter<'a> {
    fn new(view: &'a View<'a>, state: &'a State, mover: &'a Object, events: &'a mut Vec<Event>) -> Self {
        Self { view, state, mover, events, reported: Reported { touches: mover.touches, is_spent: false } }
    }

    #[inline(never)]
    fn report(mut self, collisions: &Collisions) -> Reported {
        let touched = &collisions.log.touched;
        for &(other, flags) in touched {
            if self.write_record(other, flags, collisions) {
                self.begin(other, flags, collisions);
            }
        }

        for record in std::mem::take(&mut self.reported.touches.objects) {
            let is_left = record.ethereal && touched.iter().all(|&(other, _)| other != record.other);
            if is_left || record.age >= TouchRecord::EXPIRED {
                self.end(&record);
            } else {
                self.reported.touches.objects.push(record);
            }
        }

        if self.reported.touches.against_environment {
            self.reported.touches.against_environment = collisions.hit_environment;
        } else if collisions.hit_environment || collisions.landed {
            self.hit_environment(collisions);
        }
        self.reported
    }

    /// Writes or renews the record of a touch, and says whether it is new.
    fn write_record(&mut self, other: ObjectId, flags: Flags, collisions: &Collisions) -> bool {
        let (ethereal, environment) = (flags.contains(Flags::ETHEREAL), flags.contains(Flags::AS_ENVIRONMENT));
        let (records, fresh) =
            (&mut self.reported.touches.objects, TouchRecord { other, ethereal, environment, age: 0 });
        if let Some(record) = records.iter_mut().find(|record| record.other == other) {
            *record = fresh;
            return false;
        }
        let is_stale = |record: &TouchRecord| collisions.log.touched.iter().all(|&(id, _)| id != record.other);
        let oldest = || (0..records.len()).max_by_key(|&index| (is_stale(&records[index]), records[index].age));
        let displaced = (records.len() == MAX_TOUCHES).then(oldest).flatten().map(|index| records.remove(index));
        records.push(fresh);
        displaced.iter().for_each(|record| self.end(record));
        true
    }

    fn begin(&mut self, id: ObjectId, flags: Flags, collisions: &Collisions) {
        if flags.contains(Flags::AS_ENVIRONMENT) {
            return self.hit_environment(collisions);
        }
        let Some(other) = self.state.object(self.view, id) else { return };
        let touch = Touch {
            other: id,
            other_moved: false,
            ethereal: flags.contains(Flags::ETHEREAL),
            missile: self.mover.has_any(Flags::MISSILE) && !self.reported.is_spent,
            velocity: collisions.log.velocity - other.body.velocity,
            in_contact: collisions.was_in_contact,
            other_in_contact: other.body.contact.is_some(),
        };
        if !flags.contains(Flags::IGNORES_COLLISIONS) {
            self.tell(self.mover, EventKind::Touched(touch));
            self.reported.is_spent = true;
        }
        if !self.mover.has_any(Flags::IGNORES_COLLISIONS) {
            let (in_contact, other_in_contact) = (touch.other_in_contact, touch.in_contact);
            let touch = Touch { other: self.mover.id, other_moved: true, in_contact, other_in_contact, ..touch };
            self.tell(other, EventKind::Touched(touch));
        }
    }

    fn end(&mut self, record: &TouchRecord) {
        if !record.environment {
            self.tell(self.mover, EventKind::TouchEnded(record.other));
            if let Some(other) = self.state.object(self.view, record.other) {
                self.tell(other, EventKind::TouchEnded(self.mover.id));
            }
        }
    }

    fn hit_environment(&mut self, collisions: &Collisions) {
        if !self.reported.touches.against_environment {
            self.reported.touches.against_environment = true;
            let (velocity, was_in_contact) = (collisions.log.velocity, collisions.was_in_contact);
            self.tell(self.mover, EventKind::HitEnvironment { velocity, was_in_contact });
            self.reported.is_spent = true;
        }
    }

    fn tell(&mut self, object: &Object, kind: EventKind) {
        if object.has_any(Flags::REPORTS) {
            self.events.push(Event { object: object.id, kind });
        }
    }
}
