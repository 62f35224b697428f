//! Which object is under the cursor.

use doorstep_physics::world::View;
use doorstep_sim::{Fx, ObjectId, Objects, Owner, PICK_RANGE, Ray};
use glam::{Vec2, Vec3};

use super::camera::Camera;
use super::space::{corner, fixed, scalar, vector};

/// How far outside an object's rectangle a click still counts, in pixels.
const SLACK: f32 = 8.0;

/// The nearest object whose rectangle holds `cursor`, of those that no wall hides. An open door comes last, since
/// its rectangle would take every click through the doorway.
pub fn object_under(view: &View<'_>, objects: &Objects, camera: &Camera, cursor: Vec2) -> Option<ObjectId> {
    let ray = camera.ray_through(cursor);
    let under = view.objects_around(objects, camera.cell).filter_map(|object| {
        let (id, sphere) = (object.id, objects.pick_sphere(object)?);
        let centre = vector(sphere.centre) + corner(camera.anchor(), object.cell().landblock());
        let radius = scalar(sphere.radius);
        let (pixel, depth) = camera.project(centre)?;
        let distance = centre.distance(camera.eye) - radius;
        let inside = (cursor - pixel).abs().max_element() <= radius * camera.focal_length() / depth + SLACK;
        // Its middle may be behind a door post while the part that is pointed at is not. The sphere's rim would not
        // do for that part, since it reaches through any wall that the object stands against.
        let pointed_at =
            centre + (camera.eye + ray * ray.dot(centre - camera.eye) - centre).clamp_length_max(radius / 2.0);
        let in_sight = |point| is_in_sight(view, objects, camera, id, point);
        (inside && distance <= scalar(PICK_RANGE) && (in_sight(pointed_at) || in_sight(centre))).then_some((
            objects.is_open(id, object.behaviour),
            distance,
            id,
        ))
    });
    under.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., id)| id)
}

/// Whether no wall but the object's own lies between the camera and a point.
pub fn is_in_sight(view: &View<'_>, objects: &Objects, camera: &Camera, id: ObjectId, point: Vec3) -> bool {
    let ray = Ray { origin: fixed(camera.eye), direction: fixed((point - camera.eye).normalize_or_zero()) };
    let range = Fx::from_f64(point.distance(camera.eye).into()).unwrap_or_default();
    view.wall_distance(objects, camera.cell, &ray, range).is_none_or(|wall| wall.hit.owner == Owner::Object(id))
}
