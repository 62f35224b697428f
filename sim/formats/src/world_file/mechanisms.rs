//! Gives doors their locks, and wires levers, plates and portals to what they work.

use std::sync::Arc;

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{MAX_CHAIN, TICKS_PER_SECOND};
use doorstep_physics::world::{Behaviour, Flags, Key, Lock, Mechanism, ObjectId, Position, Role};

use super::mistake::{Checked, Path};
use super::plan::{Direction, Part, Place, Shape, Workings};
use super::site::{Setting, Site};
use super::spaces::Spaces;
use crate::Colour;

/// The longest `resets_after`, in seconds.
const LONGEST_RESET: Fx = Fx::int(86_400);

/// A mechanism that still lacks what it names, since that may be placed later.
pub(super) struct Wiring {
    path: Path,
    id: ObjectId,
    mechanism: Mechanism,
    activates: Vec<String>,
    /// A destination that is written as a location.
    location: Option<Place>,
}

impl Wiring {
    /// Notes the mechanism of an object that has just been placed, unless it is a plain door or item.
    pub fn note(
        site: &mut Site,
        path: &Path,
        setting: &Setting<'_>,
        (id, role): (ObjectId, Role),
        workings: &Workings,
    ) -> Checked<()> {
        let code = |code: &String| Some(Arc::from(code.to_lowercase()));
        let side = |side: Direction| (setting.heading + heading_of(side)).forward();
        let seconds = workings.resets_after.map(|it| path.within("resets_after", it, Fx::ONE / 10, LONGEST_RESET));
        if workings.uses.is_some_and(|uses| uses == 0 || workings.unlocks.is_none()) {
            return path.key("uses").refuse("`uses` is for an item that `unlocks`, and is at least 1");
        } else if role == Role::Portal && workings.to.is_none() {
            return path.refuse("a portal needs `to`: a point, or a location");
        }
        let point = workings.to.filter(|to| to.cell.is_none());
        let mechanism = Mechanism {
            by_hand: !workings.is_remote && role != Role::Plate,
            by_touch: matches!(role, Role::Plate | Role::Portal),
            reset_ticks: seconds.transpose()?.map(|seconds| (seconds * TICKS_PER_SECOND as i32).ceil() as u32),
            lock: workings
                .lock
                .as_ref()
                .map(|lock| Lock { code: code(lock), free_side: workings.opens_from.map(side) }),
            key: workings.unlocks.as_ref().map(|key| Key {
                code: code(key),
                opens_any_lock: false,
                uses: workings.uses,
            }),
            destination: point.map(|to| site.locate(&path.key("to"), setting, &to)).transpose()?,
            ..Mechanism::new(role)
        };
        if role == Role::Lever || mechanism != Mechanism::new(role) || !workings.activates.is_empty() {
            let (path, activates, location) =
                (path.clone(), workings.activates.clone(), workings.to.filter(|_| point.is_none()));
            site.wiring.push(Self { path, id, mechanism, activates, location });
        }
        Ok(())
    }
}

/// Gives each object its mechanism, now that all is placed.
pub(super) fn wire_up(site: &mut Site) -> Checked<()> {
    for Wiring { path, id, mut mechanism, activates, location } in std::mem::take(&mut site.wiring) {
        if let Some(place) = location {
            mechanism.destination = Some(destination(site, &path.key("to"), &place)?);
        }
        let Some(lot) = site.lots.get_mut(&id.landblock()) else { continue };
        let objects = &mut lot.contents.first_objects;
        for (path, name) in path.each("activates", &activates, MAX_CHAIN - 1)? {
            let (wanted, known) = (name.trim().to_lowercase(), mechanism.targets.len());
            let named = objects.iter().map(|first| &first.object).filter(|it| it.name().to_lowercase() == wanted);
            mechanism.targets.extend(named.map(|object| object.id).take(MAX_CHAIN));
            if mechanism.targets.len() == known {
                return path.refuse(format!("nothing in landblock {} is called {name:?}", id.landblock()));
            }
        }
        let first = &mut objects[id.index()];
        if first.object.behaviour == Behaviour::None {
            first.object.set_flags(Flags::ETHEREAL | Flags::REPORTS);
        }
        first.mechanism = Some(Arc::new(mechanism));
    }
    Ok(())
}

/// A portal may lead to a landblock that this world does not have. It is then a way out, and goes nowhere.
fn destination(site: &mut Site, path: &Path, place: &Place) -> Checked<Position> {
    let (cell, spaces) = (place.cell.expect("a location has a cell"), &Spaces::default());
    if site.lot(cell.landblock()).is_none() {
        let origin = Vec3::new(place.x, place.y, place.z.unwrap_or(Position::ON_GROUND));
        return Ok(Position { cell, origin, heading: place.heading });
    }
    site.locate(path, &Setting { landblock: cell.landblock(), origin: Vec3::ZERO, heading: Angle::ZERO, spaces }, place)
}

fn heading_of(direction: Direction) -> Angle {
    let quarters = [Direction::North, Direction::East, Direction::South, Direction::West];
    Angle((quarters.iter().take_while(|&&quarter| quarter != direction).count() as u32) << 30)
}

/// How a lever, a plate or a portal looks if its file does not say.
pub(super) fn usual_looks(role: Role, colour: Option<Colour>) -> Vec<Part> {
    const IRON: Colour = [92, 92, 100, 255];
    let part = |shape, centimetres_up, colour| Part {
        offset: Vec3::vertical(Fx::int(centimetres_up) / 100),
        colour: Some(colour),
        ..Part::new(shape)
    };
    let cylinder = |radius, height| Shape::Cylinder(Fx::int(radius) / 100, Fx::int(height) / 100);
    match role {
        Role::Plate => vec![part(cylinder(50, 4), 0, colour.unwrap_or(IRON))],
        Role::Portal => vec![part(cylinder(50, 220), 0, colour.unwrap_or([150, 80, 220, 255]))],
        _ => vec![
            part(cylinder(18, 20), 0, IRON),
            part(cylinder(3, 80), 20, IRON),
            part(Shape::Sphere(Fx::ONE / 10), 100, colour.unwrap_or([190, 50, 40, 255])),
        ],
    }
}
