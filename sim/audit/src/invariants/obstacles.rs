//! Whether anything lies in a body's way. The body is put at points along the way, and only what it meets there counts:
//! a wall behind it or beside it does not.

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{Mover, Owner};

use crate::body::{BodyInWorld, lowest_point};
use crate::geometry::{NearSurface, Shape, TerrainPoint, box_around, opening, ring};

/// A body that comes this near to a surface has met it, in metres. It covers rounding, and polygons that are not flat.
pub(super) const MARGIN: Fx = Fx::lit("0.002");
/// A body that comes nearer to a surface by less than this is going along it, in metres.
const PARALLEL: Fx = Fx::lit("0.00001");
/// A body that is this deep in a surface has met it even if the surface is its floor, in metres.
const SUNK: Fx = Fx::lit("0.00015");
/// How many points are tried for each foot's radius of the way. Most obstacles are found among the few, and the many
/// are tried before a way is called clear.
const POINTS_IN_A_RADIUS: [i32; 2] = [1, 32];
/// The most points that are tried on one way.
const MAX_POINTS: i32 = 4096;

/// A straight way for a body's feet.
#[derive(Clone, Copy)]
pub(super) struct Way<'a> {
    pub body: &'a BodyInWorld<'a>,
    pub from: Vec3,
    /// The normal of the ground that the body walks along, or `None` if it flies.
    pub ground: Option<Vec3>,
}

/// The floor under a walker's foot.
pub(super) struct Floor {
    /// How far the feet must go up to rest on the floor.
    pub rise: Fx,
    /// How much further the feet must go up for the whole foot to be clear of the floor. Terrain carries a foot's
    /// lowest point, so on a slope the foot is partly sunk.
    sunk: Fx,
    normal: Vec3,
    owner: Owner,
}

impl Way<'_> {
    /// `offset`, laid along the ground if there is any: shortened going uphill, and dropped going downhill.
    #[inline]
    pub fn laid(&self, offset: Vec3) -> Vec3 {
        let Some(normal) = self.ground else { return offset };
        self.over((offset - normal * normal.dot(offset).min(Fx::ZERO)).horizontal())
    }

    /// The offset along the ground that lies over or under the `level` one.
    #[inline]
    pub fn over(&self, level: Vec3) -> Vec3 {
        self.ground.map_or(level, |normal| level - Vec3::vertical(level.dot(normal) / normal.z))
    }

    /// Whether anything lies in the way of a body that sets out by `offset`.
    pub fn is_obstructed(&self, offset: Vec3) -> bool {
        let (offset, radius) = (self.laid(offset), self.body.mover.foot.radius);
        let length = offset.length();
        POINTS_IN_A_RADIUS.into_iter().any(|density| {
            let count = (length * density / radius).ceil().clamp(1, MAX_POINTS);
            let spread = if density > 1 { length / count + MARGIN } else { Fx::ZERO };
            (1..=count).rev().any(|done| self.is_obstructed_at(self.from + offset * Fx::int(done) / count, spread))
        })
    }

    /// Whether the body meets anything at `feet`. Changes of the terrain count within `spread` of that point.
    fn is_obstructed_at(&self, feet: Vec3, spread: Fx) -> bool {
        let low = lowest_point(self.body.foot_at(feet));
        // A change of slope turns a walker a little aside.
        let slopes = self.ground.zip(self.terrain_under(feet)).filter(|_| spread > Fx::ZERO);
        let swerve = slopes
            .map_or(Fx::ZERO, |(normal, terrain)| (terrain.normal - normal).length() * (feet - self.from).length());
        let wider = ring(low, spread + swerve).filter(|_| swerve > MARGIN);
        let mut around = ring(low, spread).take(if spread == Fx::ZERO { 1 } else { usize::MAX }).chain(wider);
        self.meets_solid(feet, Fx::ZERO)
            || self.is_cut_in_two(feet)
            || around.any(|point| self.is_barred(point, spread) || self.meets_ground(feet + self.over(point - low)))
    }

    /// Whether a surface comes between a foot and a head that do not touch.
    fn is_cut_in_two(&self, feet: Vec3) -> bool {
        let (foot, Some(head)) = (self.body.foot_at(feet), self.body.spheres_at(feet).nth(1)) else { return false };
        head.centre.z - foot.centre.z > foot.radius + head.radius
            && self.body.any(Aabb::around([foot.centre, head.centre]), |near| {
                near.surface.shape.is_crossed(foot.centre + near.offset, head.centre + near.offset)
            })
    }

    /// Whether a flier meets the terrain at `feet`, or a walker finds anything there but plain ground.
    fn meets_ground(&self, feet: Vec3) -> bool {
        let Some(normal) = self.ground else {
            return self.terrain_under(feet).is_some_and(|terrain| terrain.clearance() <= MARGIN);
        };
        let Some(floor) = self.floor_at(feet) else { return true };
        let swerve = (floor.normal - normal).length() * (feet - self.from).length();
        let sunk = floor.sunk.max(self.floor_at(self.from).map_or(Fx::ZERO, |start| start.sunk));
        let heights = [sunk, floor.rise, floor.rise + sunk].into_iter().filter(|height| height.abs() > PARALLEL);
        let is_edge = floor.rise < -MARGIN && sunk - floor.rise > self.shallow_step();
        let is_under_terrain = self.body.is_indoors() && floor.rise > MARGIN;
        // Where water gets shallower the terrain rises in one step, as a floor beside the foot does.
        let is_high_step = floor.rise > self.shallow_step();
        is_edge
            || is_high_step
            || is_under_terrain
            || self.has_higher_floor_beside(feet)
            || self.has_crowded_floor_beside(feet, floor.owner)
            || self.is_lifted_into_solid(feet)
            || self.has_ball_under_head(feet)
            || heights.into_iter().any(|height| self.meets_solid_off_ground(feet, height, swerve))
    }

    /// The deepest drop that is no edge: under half of what the body steps down, and under its short reach.
    fn shallow_step(&self) -> Fx {
        (self.body.mover.step_down / 2).min(self.short_reach()) * 15 / 16
    }

    /// How far down any body feels for ground: its foot's radius, or half of that for a body with no head.
    fn short_reach(&self) -> Fx {
        let Mover { foot, head, .. } = self.body.mover;
        if head.is_some() { foot.radius } else { foot.radius / 2 }
    }

    /// The highest ground under the middle of the foot, if it is walkable and no more than a shallow step down.
    pub fn floor_at(&self, feet: Vec3) -> Option<Floor> {
        let foot = self.body.foot_at(feet);
        // A room has floors of its own, and the terrain under those carries nobody.
        let is_in_room = || self.body.is_indoors() && self.body.geometry.room_around(foot.centre, Fx::ZERO).is_some();
        let terrain = self.terrain_under(feet).filter(|terrain| terrain.clearance() < -MARGIN || !is_in_room());
        let mut best = terrain.map(|terrain| Floor {
            rise: -terrain.clearance() / terrain.normal.z,
            sunk: foot.radius / terrain.normal.z - foot.radius,
            normal: terrain.normal,
            owner: terrain.name.owner,
        });
        let column = Aabb::around([foot.centre, foot.centre - Vec3::vertical(foot.radius * 2 + self.shallow_step())]);
        // On a ramp the foot rests ahead of its middle. Past the ramp's top, a shallow step down no longer reaches it.
        let lowered = foot.centre - Vec3::vertical(self.body.mover.step_down.min(self.short_reach()));

        let mut is_steep = terrain.is_some_and(|terrain| terrain.is_steep());
        self.body.find_map(column.grown(MARGIN), |near| {
            let plane = near.floor_plane().filter(|plane| plane.distance(foot.centre) > Fx::ZERO)?;
            let rise = rise_onto(&plane, &foot);
            if best.as_ref().is_none_or(|best| rise > best.rise + MARGIN)
                && near.distance_beside(foot.centre) == Fx::ZERO
                && (rise > MARGIN || near.distance_within(lowered, foot.radius - MARGIN).is_some())
            {
                (best, is_steep) =
                    (Some(Floor { rise, sunk: Fx::ZERO, normal: plane.normal, owner: near.surface.name.owner }), false);
            }
            None::<()>
        });
        best.filter(|floor| !is_steep && floor.rise >= -self.shallow_step())
    }

    /// The terrain at `feet`. A body that is indoors and well under the terrain is in a cellar, and meets none.
    fn terrain_under(&self, feet: Vec3) -> Option<TerrainPoint> {
        let foot = self.body.foot_at(feet);
        let terrain = self.body.geometry.terrain_at(lowest_point(foot));
        terrain.filter(|terrain| !self.body.is_indoors() || terrain.clearance() > -foot.radius * 2)
    }

    /// Whether the rim of the foot is over a floor whose plane is above the walker's ground: a step up, or a ramp.
    pub fn has_higher_floor_beside(&self, feet: Vec3) -> bool {
        self.any_floor_beside(feet, |rise| rise > MARGIN)
    }

    /// Whether the rim of the foot is over a lower floor on which the body would have no room. The solid that it
    /// `stands_on` does not count.
    fn has_crowded_floor_beside(&self, feet: Vec3, stands_on: Owner) -> bool {
        let body = self.body;
        self.any_floor_beside(feet, |rise| {
            let lowered = feet + Vec3::vertical(rise);
            (-body.mover.step_down..-MARGIN).contains(&rise)
                && body.any(body.bounds_at(lowered), |near| {
                    let overlaps = |sphere: Sphere| {
                        near.distance_within(sphere.centre, body.radius_against(&sphere, near.surface)).is_some()
                    };
                    let is_floor = matches!(near.surface.shape, Shape::Face(_)) && near.floor_plane().is_some();
                    near.surface.name.owner != stands_on && !is_floor && body.spheres_at(lowered).any(overlaps)
                })
        })
    }

    /// Whether the rim of the foot is just under the plane of a floor, on which the body would meet a solid.
    fn is_lifted_into_solid(&self, feet: Vec3) -> bool {
        self.any_floor_beside(feet, |rise| {
            (PARALLEL..=MARGIN).contains(&rise) && self.meets_solid(feet + Vec3::vertical(rise), Fx::ZERO)
        })
    }

    /// Whether the head would be in a ball while the body is lowered by its foot's radius, as it is to find its ground.
    fn has_ball_under_head(&self, feet: Vec3) -> bool {
        let lowered = feet - Vec3::vertical(self.body.mover.foot.radius);
        self.body.spheres_at(lowered).nth(1).is_some_and(|head| {
            self.body.any(Aabb::of_sphere(&head), |near| {
                matches!(near.surface.shape, Shape::Sphere(_))
                    && near.distance_within(head.centre, head.radius).is_some()
            })
        })
    }

    /// Whether the rim of the foot is over a floor that is `wanted`, given how far the feet must rise to its plane.
    fn any_floor_beside(&self, feet: Vec3, wanted: impl Fn(Fx) -> bool) -> bool {
        let foot = self.body.foot_at(feet);
        let mut area = box_around(foot.centre, foot.radius + MARGIN);
        (area.min.z, area.max.z) = (area.min.z - self.body.mover.step_down, foot.centre.z);
        self.body.any(area, |near| {
            near.floor_plane().is_some_and(|plane| {
                near.distance_beside(foot.centre) * plane.normal.z <= foot.radius + MARGIN
                    && wanted(rise_onto(&plane, &foot))
            })
        })
    }

    /// Whether the body meets a solid when it is `height` above `feet`. A floor that holds the foot up by its rim, and
    /// the riser under that floor, are no obstacles to going down.
    fn meets_solid_off_ground(&self, feet: Vec3, height: Fx, margin: Fx) -> bool {
        let moved = feet + Vec3::vertical(height);
        let foot = self.body.foot_at(moved);
        let holds_foot_up = |near: NearSurface<'_>| {
            near.floor_plane().is_some_and(|plane| rise_onto(&plane, &foot) > MARGIN)
                && near.distance_within(foot.centre, foot.radius - MARGIN).is_some()
        };
        self.meets_solid(moved, margin) && !(height < Fx::ZERO && self.body.any(Aabb::of_sphere(&foot), holds_foot_up))
    }

    /// Whether the body, put at `feet`, overlaps a solid or has come to within `margin` of one.
    fn meets_solid(&self, feet: Vec3, margin: Fx) -> bool {
        let (body, margin) = (self.body, margin + MARGIN);
        body.any(body.bounds_at(feet).grown(margin), |near| {
            body.spheres_at(feet).any(|sphere| {
                let radius = body.radius_against(&sphere, near.surface);
                let Some(distance) = near.distance_within(sphere.centre, radius + margin) else { return false };
                let is_underfoot = || {
                    let rests = |plane: Plane| rise_onto(&plane, &body.foot_at(feet)) <= MARGIN;
                    let under =
                        |normal: Vec3| normal.dot(sphere.centre - near.nearest(sphere.centre)) >= radius - MARGIN;
                    self.ground.is_some_and(|normal| near.floor_plane().is_some_and(rests) || under(normal))
                };
                let has_closed_in = || {
                    distance < radius
                        || near.distance_within(sphere.centre + self.from - feet, distance + PARALLEL).is_none()
                };
                distance < radius - SUNK || (!is_underfoot() && has_closed_in())
            })
        })
    }

    /// Whether a slide of this `length` can end where no body may be. Such a move is refused whole.
    pub fn is_at_end_of_world(&self, length: Fx) -> bool {
        ring(lowest_point(self.body.foot_at(self.from)), length).any(|point| self.is_barred(point, Fx::ZERO))
    }

    /// Whether no body may be at `point`: it is open sea, or beyond the last landblock, or within `reach` of a portal
    /// to a cell that does not exist.
    fn is_barred(&self, point: Vec3, reach: Fx) -> bool {
        let geometry = self.body.geometry;
        let Some(landblock) = geometry.landblock().filter(|_| self.body.is_indoors()) else {
            return !geometry.extends_to(point) || geometry.terrain_at(point).is_some_and(|terrain| terrain.open_sea);
        };
        let centre = point + Vec3::vertical(self.body.mover.foot.radius);
        reach > Fx::ZERO
            && landblock.cells_with_bounds().filter(|(_, bounds)| bounds.grown(reach).contains(centre)).any(
                |(cell, _)| {
                    let blind =
                        cell.portals.iter().filter(|portal| portal.to.is_some_and(|to| landblock.cell(to).is_none()));
                    let mut openings = blind.filter_map(|portal| opening(cell, portal));
                    openings.any(|face| Shape::Face(face).distance_within(centre, reach).is_some())
                },
            )
    }
}

/// How far `foot` must go straight up to rest on `plane`.
#[inline]
fn rise_onto(plane: &Plane, foot: &Sphere) -> Fx {
    (foot.radius - plane.distance(foot.centre)) / plane.normal.z
}
