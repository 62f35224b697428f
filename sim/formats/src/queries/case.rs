//! Doorstep's own form of a query, which the reference cases have too. What a case expects is no part of the query.

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{BodySpec, MAX_SPEED, TICKS_PER_SECOND};
use doorstep_physics::transition::{Body, Mover};
use doorstep_physics::world::{ObjectId, Position};
use serde_json::{Value, json};

use super::answer::{CONTACT_KEYS, read_contact, write_contact};
use super::query::{Query, WholeTick};
use crate::bounds;
use crate::json::{self, Field, Read};

pub(super) const KEYS: &[&str] = &[
    "id",
    "rules",
    "cell",
    "from",
    "to",
    "tick",
    "place",
    "heading",
    "velocity",
    "contact",
    "sliding_normal",
    "stationary_fall",
    "body",
    "doors",
];
/// Keys that describe a case, and change no result.
pub(super) const NOTES: &[&str] = &["kind", "source", "expect", "too_close", "theirs"];
/// The keys of the objects within a case.
const INNER_KEYS: [(&str, &[&str]); 3] = [
    ("contact", CONTACT_KEYS),
    ("tick", &["motion", "jump", "friction"]),
    (
        "body",
        &[
            "spheres",
            "scale",
            "step_up",
            "step_down",
            "free_rotation",
            "gravity",
            "edge_slide",
            "inelastic",
            "ethereal",
            "elasticity",
        ],
    ),
];

pub(super) fn read(case: &Field<'_>, line: usize) -> Read<Query> {
    // Other programs number their lines with `tick`, and only an object there asks for a whole tick.
    let tick = case.optional("tick")?.filter(|tick| tick.value().is_object());
    let mut unknown_keys = case.unknown_keys(KEYS, NOTES)?;
    for (name, keys) in INNER_KEYS {
        if let Some(inner) = case.optional(name)?.filter(|inner| inner.value().is_object()) {
            unknown_keys.extend(inner.unknown_keys(keys, &[])?);
        }
    }
    let (cell, origin) = (case.get("cell")?.cell()?, case.get("from")?.point()?);
    let heading = case.maybe("heading", |degrees| degrees.number(bounds::coordinate))?.unwrap_or_default();
    let body = Body {
        position: Position { cell, origin, heading: Angle::from_degrees(heading) },
        velocity: case.maybe("velocity", Field::point)?.unwrap_or_default(),
        contact: case.maybe("contact", |contact| read_contact(contact, cell, Field::normal))?,
        sliding_normal: case.maybe("sliding_normal", Field::point)?,
        stall: case.maybe("stationary_fall", |count| count.whole(2))?.unwrap_or(0),
    };
    let is_placement = case.maybe("place", Field::flag)?.unwrap_or(false);
    let target = match (&tick, case.optional("to")?) {
        (None, None) if is_placement => origin,
        _ if is_placement => return case.refuse("it has `place`, so it can have neither `to` nor `tick`"),
        (Some(tick), None) => origin + tick.maybe("motion", motion)?.unwrap_or_default(),
        (Some(_), Some(_)) => return case.refuse("it has both `to` and `tick`; a whole tick finds its own target"),
        (None, _) => case.get("to")?.point()?,
    };
    Ok(Query {
        id: case.optional("id")?.map_or(line.into(), |id| id.value().clone()),
        rules: case.maybe("rules", |rules| rules.text().parse().or_else(|error| rules.refuse(error)))?,
        mover: case.maybe("body", mover)?.unwrap_or(Mover::HUMAN),
        tick: tick.as_ref().map(whole_tick).transpose()?,
        doors: case.maybe("doors", |doors| doors.each(door))?.unwrap_or_default(),
        is_placement,
        unknown_keys,
        ..Query::new(line, body, target)
    })
}

fn motion(field: &Field<'_>) -> Read<Vec3> {
    let (motion, longest) = (field.point()?, MAX_SPEED / TICKS_PER_SECOND as i32);
    if motion.z != Fx::ZERO || motion.length() > longest {
        return field.refuse(format_args!("it must be level, and at most {longest:.3} m long"));
    }
    Ok(motion)
}

fn whole_tick(tick: &Field<'_>) -> Read<WholeTick> {
    // The game's least jump rises at 2.61916 m/s, which must pass however it was rounded.
    let jump_speed = |speed| bounds::within(speed, Fx::lit("2.619"), WholeTick::MAX_JUMP);
    let friction = tick.maybe("friction", |share| share.number(|share| bounds::within(share, Fx::ZERO, Fx::ONE)))?;
    Ok(WholeTick {
        jump: tick.maybe("jump", |speed| speed.number(jump_speed))?,
        friction: friction.unwrap_or(BodySpec::default().friction),
    })
}

fn door(door: &Field<'_>) -> Read<(ObjectId, bool)> {
    Ok((ObjectId(door.get("id")?.id()?), door.get("open")?.flag()?))
}

fn mover(body: &Field<'_>) -> Read<Mover> {
    let length = |key, usual| Ok::<_, String>(body.maybe(key, |it| it.number(bounds::length))?.unwrap_or(usual));
    let flag = |key, usual| Ok::<_, String>(body.maybe(key, Field::flag)?.unwrap_or(usual));
    let sphere = |sphere: &Field<'_>| {
        Ok(Sphere { centre: sphere.get("centre")?.point()?, radius: sphere.get("radius")?.number(bounds::length)? })
    };
    let human = Mover::HUMAN;
    let (foot, head) = match body.maybe("spheres", |spheres| spheres.each(sphere))?.as_deref() {
        None => (human.foot, human.head),
        Some(&[foot]) => (foot, None),
        Some(&[foot, head]) => (foot, Some(head)),
        Some(_) => return body.refuse("it must have one sphere or two"),
    };
    let mover = Mover {
        foot,
        head,
        step_up: length("step_up", human.step_up)?,
        step_down: length("step_down", human.step_down)?,
        free_rotation: flag("free_rotation", human.free_rotation)?,
        gravity: flag("gravity", human.gravity)?,
        edge_slide: flag("edge_slide", human.edge_slide)?,
        inelastic: flag("inelastic", human.inelastic)?,
        ethereal: flag("ethereal", human.ethereal)?,
        elasticity: length("elasticity", human.elasticity)?,
    };
    let spec = BodySpec { mover, scale: length("scale", Fx::ONE)?, ..BodySpec::default() };
    spec.validate().or_else(|error| body.refuse(error))?;
    Ok(spec.scaled_mover())
}

impl Query {
    /// The query as a case, which reads back to the same move. A key that every case has is never left out.
    pub fn to_json(&self) -> Value {
        let Body { position, velocity, contact, sliding_normal, stall } = self.body;
        let mut case = json!({
            "id": self.id,
            "cell": position.cell.to_string(),
            "from": json::vector(position.origin),
            "velocity": json::vector(velocity),
            "contact": contact.map(write_contact),
            "sliding_normal": sliding_normal.map(json::vector),
            "stationary_fall": stall,
        });
        match self.tick {
            None if self.is_placement => case["place"] = true.into(),
            None => case["to"] = json::vector(self.target),
            Some(WholeTick { jump, friction }) => {
                let (motion, jump) = (json::vector(self.motion()), jump.map(json::number));
                case["tick"] = json!({ "motion": motion, "jump": jump, "friction": json::number(friction) });
            }
        }
        if let Some(rules) = self.rules {
            case["rules"] = rules.to_string().into();
        }
        if position.heading != Angle::ZERO {
            case["heading"] = json::number(position.heading.to_degrees());
        }
        if self.mover != Mover::HUMAN {
            case["body"] = write_mover(&self.mover);
        }
        if !self.doors.is_empty() {
            case["doors"] = self.doors.iter().map(|(id, open)| json!({ "id": id.to_string(), "open": open })).collect();
        }
        case
    }
}

fn write_mover(mover: &Mover) -> Value {
    let sphere = |it: Sphere| json!({ "centre": json::vector(it.centre), "radius": json::number(it.radius) });
    json!({
        "spheres": std::iter::once(mover.foot).chain(mover.head).map(sphere).collect::<Value>(),
        "step_up": json::number(mover.step_up),
        "step_down": json::number(mover.step_down),
        "free_rotation": mover.free_rotation,
        "gravity": mover.gravity,
        "edge_slide": mover.edge_slide,
        "inelastic": mover.inelastic,
        "ethereal": mover.ethereal,
        "elasticity": json::number(mover.elasticity),
    })
}
