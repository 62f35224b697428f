//! Whole transitions against arbitrary trees, in arbitrary frames, near the origin and at the limits of the number range.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use doorstep_physics::bsp::Tree;
use doorstep_physics::geometry::{Aabb, Cylinder, Plane, Polygon, Sphere};
use doorstep_physics::math::{Angle, EPSILON, Frame, Fx, Rotation, Vec3};
use doorstep_physics::probe::{CollisionPath, Event, Rule};
use doorstep_physics::stream::{Manner, bare_transition};
use doorstep_physics::transition::{Body, Contact, Mover};
use doorstep_physics::world::{
    CellId, CellShape, Contents, EnvCell, Landblock, Model, Part, Position, StaticObject, World,
};

use super::exact::Outline;
use super::shapes::{any_tree, direction, number, room_faces, rotation, soup, vector};

const ROOM: CellId = CellId(0xA9B4_0100);

/// The most moves in one scene. A fuzzer finds as much in many short runs as in fewer long ones, and sooner.
const MOVES: u32 = 16;

thread_local! {
    /// The worlds of the last input. A new one has a table of every landblock, which is slow to clear.
    static WORLDS: Cell<Option<[World; 2]>> = const { Cell::new(None) };
}

/// One boundless cell, with a floor and a soup of its own and of an object.
struct Scene {
    tree: Arc<Tree>,
    outlines: Vec<Outline>,
    frame: Frame,
    objects: Vec<StaticObject>,
}

/// A body that is shoved about a scene keeps to these rules:
/// - the same scene, moved to the edge of the number range, gives the same motion to the last bit;
/// - probes change nothing;
/// - it goes no further than it asked and a step allows, its normals are of unit length, and it gains no speed;
/// - a move through the air never ends inside a polygon.
pub fn collision_paths(u: &mut Unstructured) -> Result<()> {
    paths_reached(u).map(drop)
}

/// [`collision_paths`], which also says on which paths a polygon answered.
pub fn paths_reached(u: &mut Unstructured) -> Result<BTreeSet<CollisionPath>> {
    let scene = Scene::new(u)?;
    // Whole metres, so that the same plane is found in both places.
    let far = vector(u, Fx::int(4000))?.map(|part| Fx::int(part.floor()));
    let [mut near_world, mut far_world] = WORLDS.take().unwrap_or_default();
    scene.put_in(&mut near_world, Vec3::ZERO);
    scene.put_in(&mut far_world, far);
    let mover = Mover {
        edge_slide: u.ratio(7, 8)?,
        head: if u.ratio(7, 8)? { Mover::HUMAN.head } else { None },
        ..Mover::HUMAN
    };
    let mover = mover.scaled(*u.choose(&const { [Fx::ONE, Fx::ONE, Fx::lit("0.05"), Fx::lit("0.5"), Fx::int(3)] })?);
    let mut body =
        Body::at(Position::new(ROOM, vector(u, Fx::int(2))?.horizontal() + Vec3::vertical(number(u, Fx::ONE)?.abs())));
    let mut reached = BTreeSet::new();
    let mut moves_without_bytes = 0;
    for _ in 0..MOVES {
        // With no bytes left every move is the same, and a few of those let the body land.
        moves_without_bytes += u32::from(u.is_empty());
        if moves_without_bytes > 4 {
            break;
        }
        let offset = vector(u, mover.foot.radius * 2)?;
        let offset = if body.is_grounded() { offset.horizontal() } else { offset - Vec3::vertical(mover.foot.radius) };
        body.velocity = if u.ratio(1, 6)? || !body.is_grounded() { direction(u)? * Fx::int(5) } else { Vec3::ZERO };
        let (before, target) = (body, body.position.origin + offset);
        let (objects, mut events) = (doorstep_physics::world::Objects::UNTOUCHED, Vec::new());
        let outcome =
            bare_transition(&near_world, &objects, &mover, &mut body, target, &mut Manner::Probed(&mut events))
                .expect("the scene is loaded");
        reached.extend(events.iter().filter_map(|event| {
            if let Event::TreeQuery { path, hit: Some(_), .. } = event { Some(*path) } else { None }
        }));

        let mut moved = shifted(&before, far);
        assert_eq!(
            bare_transition(&far_world, &objects, &mover, &mut moved, target + far, &mut Manner::Plain),
            Ok(outcome)
        );
        assert_eq!(shifted(&moved, -far), body, "the result depends on where the scene is");
        check_plausible(&mover, &before, &body, offset);
        if before.contact.is_none()
            && body.position.origin != before.position.origin
            && !outcome.rules.contains(Rule::Land)
        {
            let deepest = scene.depth(&mover, &body.position);
            assert!(deepest < 0.001, "it flew {deepest} m into a polygon");
        }
    }
    WORLDS.set(Some([near_world, far_world]));
    Ok(reached)
}

/// `body` in a scene that is `offset` away. Its plane keeps its distance from the body.
fn shifted(body: &Body, offset: Vec3) -> Body {
    let contact = body.contact.map(|contact| {
        let plane = Plane { d: contact.plane.d - contact.plane.normal.dot(offset), ..contact.plane };
        Contact { plane, ..contact }
    });
    Body { position: Position { origin: body.position.origin + offset, ..body.position }, contact, ..*body }
}

fn check_plausible(mover: &Mover, before: &Body, after: &Body, offset: Vec3) {
    let is_unit = |normal: Vec3| (normal.length() - Fx::ONE).abs() < EPSILON * 5;
    assert!(after.contact.is_none_or(|contact| is_unit(contact.plane.normal)), "{after:?}");
    assert!(
        after.sliding_normal.is_none_or(|normal| normal.z == Fx::ZERO && (normal == Vec3::ZERO || is_unit(normal))),
        "{after:?}"
    );
    assert!(
        after.velocity.length() <= before.velocity.length() + EPSILON && after.stall <= 2,
        "{before:?} became {after:?}"
    );
    // On the steepest ground that can hold a body, each level metre climbs 11.4.
    let most = offset.length() * 12 + (mover.step_up + mover.step_down + mover.foot.radius) * 6;
    assert!((after.position.origin - before.position.origin).length() <= most, "{before:?} became {after:?}");
}

impl Scene {
    fn new(u: &mut Unstructured) -> Result<Self> {
        let frame = Frame { origin: Vec3::ZERO, rotation: rotation(u)? };
        let half = Fx::int(*u.choose(&[2, 4, 256])?);
        let [.., floor, _] = room_faces(&Aabb { min: Vec3::new(-half, -half, Fx::ZERO), max: Vec3::splat(half) });
        let mut polygons = soup(u, 10, Fx::int(3))?;
        polygons.extend(Polygon::new(0x100, floor.into_iter().map(|corner| frame.to_local(corner)).collect()));
        let solid = u.ratio(1, 4)?;
        let tree = Arc::new(any_tree(u, polygons, solid)?);
        let objects = (0..u.int_in_range(0..=3)?).map(|_| Self::object(u)).collect::<Result<_>>()?;
        let outlines = tree.polygons().iter().map(|polygon| Outline::new(polygon.vertices())).collect();
        Ok(Self { tree, outlines, frame, objects })
    }

    fn object(u: &mut Unstructured) -> Result<StaticObject> {
        let (radius, height) = (number(u, Fx::ONE)?.abs(), number(u, Fx::int(2))?.abs());
        let mut model = Model::default();
        match u.int_in_range(0..=2)? {
            0 => model.cylinders.push(Cylinder { base: Vec3::ZERO, radius, height }),
            1 => model.spheres.push(Sphere { centre: Vec3::ZERO, radius }),
            _ => {
                let scale = *u.choose(&const { [Fx::ONE, Fx::lit("0.5"), Fx::lit("0.01"), Fx::int(2)] })?;
                let polygons = soup(u, 6, Fx::int(2) / scale)?;
                model.parts.push(Part { scale, ..Part::solid(Arc::new(any_tree(u, polygons, false)?)) });
            }
        }
        let rotation =
            if model.cylinders.is_empty() { rotation(u)? } else { Rotation::from_heading(Angle(u.arbitrary()?)) };
        Ok(StaticObject { model: Arc::new(model), frame: Frame { origin: vector(u, Fx::int(2))?, rotation } })
    }

    /// Makes the scene, moved by `offset`, all that there is in `world`.
    fn put_in(&self, world: &mut World, offset: Vec3) {
        let moved = |frame: &Frame| Frame { origin: frame.origin + offset, ..*frame };
        let cell = EnvCell {
            id: ROOM,
            frame: moved(&self.frame),
            shape: Arc::new(CellShape { tree: Some(self.tree.clone()), ..CellShape::default() }),
            portals: Vec::new(),
            visible: Vec::new(),
            seen_outside: false,
            objects: self
                .objects
                .iter()
                .map(|object| StaticObject { model: object.model.clone(), frame: moved(&object.frame) })
                .collect(),
        };
        let home = ROOM.landblock();
        world.evict(home);
        world.insert(home, Some(Arc::new(Landblock::new(home, Contents { cells: vec![cell], ..Contents::default() }))));
        home.around(1).for_each(|id| world.insert(id, None));
    }

    /// How far the body is inside the cell's own polygons.
    fn depth(&self, mover: &Mover, position: &Position) -> f64 {
        let depth_of = |sphere: Sphere| {
            let (centre, radius) = (self.frame.to_local(sphere.centre), sphere.radius.to_f64());
            let distances = self.outlines.iter().map(|outline| outline.distance(centre, radius));
            radius - distances.fold(f64::INFINITY, f64::min)
        };
        mover.spheres_at(position).map(depth_of).fold(f64::NEG_INFINITY, f64::max)
    }
}
