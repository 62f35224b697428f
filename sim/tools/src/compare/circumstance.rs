//! What went on in Doorstep's own move. A fault shows in the cases that share some of these.

use std::collections::BTreeSet;

use doorstep_formats::{Answer, Query};
use doorstep_physics::math::Vec3;
use doorstep_physics::probe::{Event, Meeting, Rule, Verdict};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{CellId, Hit, Owner, Shapes, World};

macro_rules! circumstances {
    ($($variant:ident = $name:literal: $clause:literal,)*) => {
        /// Something that is true of a move. Of two that single out the same cases, the later is the more telling.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Circumstance {
            Rule(Rule),
            $($variant,)*
        }

        impl Circumstance {
            /// Its part in the name of a group.
            pub fn name(self) -> &'static str {
                match self {
                    Self::Rule(rule) => rule.name(),
                    $(Self::$variant => $name,)*
                }
            }

            /// Words that follow "It differs".
            pub fn clause(self) -> String {
                match self {
                    Self::Rule(rule) => format!("where the rule `{rule}` acts"),
                    $(Self::$variant => $clause.to_owned(),)*
                }
            }
        }
    };
}

circumstances! {
    NearShell = "near-shell": "indoors, close to the outside of the building",
    InSolidShell = "in-building": "in the rooms of a building",
    InShell = "in-shell": "indoors, where the outside of the building cuts through the room",
    Indoors = "indoors": "indoors",
    Outdoors = "outdoors": "outdoors",
    OnGround = "on-ground": "on the ground",
    OnSlope = "on-slope": "on sloping ground",
    InAir = "in-air": "in the air",
    SubSteps = "sub-steps": "in moves of several sub-steps",
    OtherCell = "other-cell": "where a neighbouring cell has a say",
    Collides = "collision": "where the body runs into something",
    Grazes = "graze": "where the body overlaps a polygon that it is not moving into",
    HeadHits = "head": "where the head runs into something",
    MeetsObject = "object": "where the body meets an object",
    MeetsShell = "shell": "where the body meets the outside of a building",
    MeetsEntity = "entity": "where the body meets a door or a character",
    MeetsCylinder = "cylinder": "where the body meets a cylinder",
    MeetsSphere = "sphere": "where the body meets a sphere",
    ChangesCell = "cell-change": "where the body moves into another cell",
    ChangesLandblock = "landblock-change": "where the body crosses into another landblock",
    Climbs = "climb": "where the body steps up onto something",
    KeptFromEdge = "edge": "where the body is kept from going over an edge",
    Bounces = "bounce": "where a collision changes the velocity",
    Lands = "landing": "where the body lands",
    LeavesGround = "take-off": "where the body leaves the ground",
    Jumps = "jump": "where the body jumps",
    Falls = "gravity": "in ticks in which gravity acts",
    Glides = "friction": "in ticks in which friction acts",
    OtherBody = "body": "in cases that set the body",
    SetsDoors = "doors": "in cases that set doors",
    Always = "anywhere": "in all kinds of move",
}

/// What the query, our answer and the events of our move show. Those about a shell need geometry, and are left out.
pub(super) fn circumstances(world: &World, query: &Query, ours: &Answer, events: &[Event]) -> BTreeSet<Circumstance> {
    use Circumstance::*;

    let (before, from, to) = (query.body, query.body.position.cell, ours.position.cell);
    let (is_tick, stands) = (query.tick.is_some(), before.is_grounded());
    let jumps = query.tick.is_some_and(|tick| tick.jump.is_some()) && stands;
    let collides = ours.collision_normal.flatten().is_some();
    let facts = [
        (Always, true),
        (Indoors, from.is_indoor()),
        (Outdoors, !from.is_indoor()),
        (OnGround, stands),
        (OnSlope, ours.contact.flatten().is_some_and(|ground| !ground.plane.normal.horizontal().is_tiny())),
        (InAir, before.contact.is_none()),
        (OtherCell, !met_in_other_cells(events).is_empty()),
        (Collides, collides),
        (ChangesCell, from != to),
        (ChangesLandblock, from.landblock() != to.landblock()),
        (
            Bounces,
            collides
                && (!stands || (!is_tick && ours.grounded == Some(false)))
                && ours.velocity != Some(before.velocity),
        ),
        (Lands, !stands && ours.grounded == Some(true)),
        (LeavesGround, stands && ours.grounded == Some(false)),
        (Jumps, jumps),
        (Falls, is_tick && (jumps || !stands)),
        (Glides, is_tick && stands && !jumps && before.velocity != Vec3::ZERO),
        (OtherBody, query.mover != Mover::HUMAN),
        (SetsDoors, !query.doors.is_empty()),
    ];
    let mut found: BTreeSet<_> = facts.into_iter().filter(|&(_, holds)| holds).map(|(fact, _)| fact).collect();
    add_events(&mut found, world, events);
    found
}

fn add_events(found: &mut BTreeSet<Circumstance>, world: &World, events: &[Event]) {
    for event in events {
        match *event {
            Event::Begin { sub_steps: 2.., .. } => found.extend([Circumstance::SubSteps]),
            Event::Met { how, hit, .. } => found.extend(of_meeting(how).into_iter().chain(of_surface(world, hit))),
            Event::Acted { rule, verdict, .. } => {
                found.insert(Circumstance::Rule(rule));
                match (rule, verdict) {
                    (Rule::StepUp, Verdict::Ok) => found.extend([Circumstance::Climbs]),
                    (Rule::PrecipiceSlide | Rule::CliffSlide, _) => found.extend([Circumstance::KeptFromEdge]),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

/// The surfaces that answered while a cell other than the body's own was being tested, each with that cell.
pub(super) fn met_in_other_cells(events: &[Event]) -> Vec<(CellId, Hit)> {
    let (mut met, mut found) = (Vec::new(), Vec::new());
    // The rules that an answer sets off make tests of their own, which come before the end of the cell's.
    let mut outer = Vec::new();
    for event in events {
        match *event {
            Event::Trying(rule) => outer.push((rule, std::mem::take(&mut met))),
            Event::Acted { rule, .. } => {
                if let Some((_, earlier)) = outer.pop_if(|(tried, _)| *tried == rule) {
                    met = earlier;
                }
            }
            Event::CellSet { .. } => met.clear(),
            Event::Met { hit, .. } => met.push(hit),
            Event::Terrain { cell, normal, verdict, .. } if verdict != Verdict::Ok => {
                met.push(Hit::new(Owner::Terrain(cell), 0, None, normal));
            }
            Event::OtherCell { cell, .. } => found.extend(met.drain(..).map(|hit| (cell, hit))),
            _ => {}
        }
    }
    found
}

fn of_meeting(how: Meeting) -> Option<Circumstance> {
    match how {
        Meeting::Head => Some(Circumstance::HeadHits),
        Meeting::FootGraze | Meeting::HeadGraze => Some(Circumstance::Grazes),
        _ => None,
    }
}

fn of_surface(world: &World, hit: Hit) -> impl Iterator<Item = Circumstance> {
    let owner = match hit.owner {
        Owner::Building(..) => Some(Circumstance::MeetsShell),
        Owner::Object(..) => Some(Circumstance::MeetsObject),
        Owner::Entity(_) => Some(Circumstance::MeetsEntity),
        _ => None,
    };
    let solid = hit.owner.landblock().and_then(|id| world.get(id)?.solid(hit.owner));
    let shape = solid.and_then(|solid| match solid.shapes {
        Shapes::Trees(_) => None,
        Shapes::Cylinders(_) => Some(Circumstance::MeetsCylinder),
        Shapes::Spheres(_) => Some(Circumstance::MeetsSphere),
    });
    owner.into_iter().chain(shape)
}
