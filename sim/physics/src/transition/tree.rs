//! The body against a tree of polygons: the game's six collision paths, and the push that frees a spawning body.

use super::clip::clip_to_tree;
use super::mode::{Descent, Mode};
use super::space::TreeSpace;
use super::state::{Graze, RestingPlace, Surface, Transition};
use super::support::Foothold;
use super::track::{FOOT, HEAD};
use crate::bsp::{PushOut, Touch, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{Fx, Vec3};
use crate::probe::{CollisionPath, Event, Meeting, Rule, Sink};
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::Hit;

/// The furthest that a foot may come to rest above its ground, in metres.
const MAX_HOVER: Fx = Fx::lit("0.005");

/// One test of one tree.
struct TreeTest<'w> {
    surface: Surface,
    tree: &'w Tree,
    space: TreeSpace<'w>,
    /// The foot in the tree's space.
    foot: Sphere,
    /// The polygon that answered, for the probes.
    answer: Option<Hit>,
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Asks a tree the question of the mode, and acts on its answer.
    pub fn test_tree(&mut self, surface: Surface, tree: &'w Tree, space: TreeSpace<'w>) -> Verdict {
        let (path, foot) = (self.collision_path(), self.track.sphere(FOOT));
        let local_foot = space.sphere_to_local(self.track.cell_id(), foot);
        let mut test = TreeTest { surface, tree, space, foot: local_foot, answer: None };
        let verdict = match self.mode {
            Mode::Move if self.support.is_airborne() => self.fly_into_tree(&mut test),
            Mode::Move => self.walk_into_tree(&mut test),
            Mode::StepDown { descent, depth } => {
                self.rest_on_tree(&mut test, descent, |_| -space.up() * (depth * descent.remaining / space.scale))
            }
            Mode::Land { descent, .. } => {
                self.rest_on_tree(&mut test, descent, |this| space.vector_to_local(this.track.motion(FOOT)))
            }
            Mode::CheckSupport { min_ground_normal_z } => self.seek_support(&mut test, min_ground_normal_z),
            Mode::CheckRoom => self.overlap_tree(&mut test),
            Mode::PushOut => self.push_out_of_tree(&test),
            Mode::FindLimit(_) => self.limit_by_tree(&test),
        };
        self.trace.emit(|| Event::TreeQuery {
            cell: surface.cell,
            owner: surface.owner,
            path,
            centre: foot.centre,
            local: local_foot.centre,
            local_previous: space.point_to_local(self.track.accepted.position.cell, self.track.accepted_centre(FOOT)),
            radius: local_foot.radius,
            hit: test.answer,
            verdict,
        });
        verdict
    }

    /// What the probes call the question that is being asked.
    #[inline]
    fn collision_path(&self) -> CollisionPath {
        match self.mode {
            Mode::Move if self.support.is_airborne() => CollisionPath::Airborne,
            Mode::Move => CollisionPath::InContact,
            Mode::StepDown { .. } => CollisionPath::StepDown,
            Mode::Land { .. } => CollisionPath::Land,
            Mode::CheckSupport { .. } => CollisionPath::CheckWalkable,
            Mode::CheckRoom | Mode::FindLimit(_) => CollisionPath::Placement,
            Mode::PushOut => CollisionPath::PushOut,
        }
    }

    /// A walker steps up onto what its foot hits, and slides along what its head hits.
    #[inline]
    fn walk_into_tree(&mut self, test: &mut TreeTest<'w>) -> Verdict {
        let motion = || test.space.vector_to_local(self.track.motion(FOOT));
        let foot = test.tree.touch(&test.foot, motion);
        if let Some(Touch::Hit(polygon)) = foot {
            let hit = self.name_polygon(test, polygon, Meeting::Foot);
            self.note_hit(hit);
            return self.step_up(hit.normal);
        }
        let head = match self.mover.head {
            Some(_) => test.tree.touch(&self.local_head(test), motion),
            None if self.around.view.rules().has(Switch::LoneSphereGrazes) => None,
            None => return Verdict::Ok,
        };
        let (sphere, grazed) = match (head, foot) {
            (Some(Touch::Hit(polygon)), _) => {
                let hit = self.name_polygon(test, polygon, Meeting::Head);
                self.note_hit(hit);
                return self.slide(FOOT, hit.normal);
            }
            (Some(Touch::Graze(polygon)), _) => (HEAD, self.name_polygon(test, polygon, Meeting::HeadGraze)),
            (None, Some(graze)) => (FOOT, self.name_polygon(test, graze.polygon(), Meeting::FootGraze)),
            (None, None) => return Verdict::Ok,
        };
        self.overlaps.note_overlap();
        self.graze = Some(Graze { sphere, normal: -grazed.normal });
        Verdict::Ok
    }

    /// A body in the air tries to land on whatever its foot touches, and is stopped by what its head touches.
    #[inline]
    fn fly_into_tree(&mut self, test: &mut TreeTest<'w>) -> Verdict {
        let motion = || test.space.vector_to_local(self.track.motion(FOOT));
        if let Some(touch) = test.tree.touch(&test.foot, motion) {
            let hit = self.name_polygon(test, touch.polygon(), Meeting::Foot);
            self.note_hit(hit);
            if self.is_camera() {
                return self.stop_camera_at_tree(test, touch.polygon(), hit.normal);
            }
            return self.begin_landing(hit.normal);
        }
        if self.mover.head.is_none() {
            return Verdict::Ok;
        }
        let Some(touch) = test.tree.touch(&self.local_head(test), motion) else { return Verdict::Ok };
        let hit = self.name_polygon(test, touch.polygon(), Meeting::Head);
        self.note_hit(hit);
        self.response.set_collision_normal(hit.normal);
        Verdict::Collided
    }

    /// Ground that the foot overlaps pushes it back along `local_motion`, which is seldom needed and so made on demand.
    #[inline]
    fn rest_on_tree(
        &mut self,
        test: &mut TreeTest<'w>,
        descent: Descent,
        local_motion: impl FnOnce(&Self) -> Vec3,
    ) -> Verdict {
        let (foot, space) = (test.foot, test.space);
        let Descent { min_ground_normal_z, remaining, .. } = descent;
        let Some(rest) = test.tree.find_rest(&foot, || local_motion(self), space.up(), min_ground_normal_z, remaining)
        else {
            return Verdict::Ok;
        };
        self.name_polygon(test, rest.polygon, Meeting::Ground);
        // A foot that was already pushed back past its start is pushed twice as far as it need be.
        if remaining < Fx::ZERO
            && self.around.view.rules().has(Switch::RestTouchesGround)
            && (rest.polygon.plane().distance(rest.centre) - foot.radius) * space.scale > MAX_HOVER
        {
            return Verdict::Collided;
        }
        let resting_foot = Sphere { centre: rest.centre, ..foot };
        self.support.foothold = Some(Foothold { polygon: rest.polygon, space, foot: resting_foot });
        let place = RestingPlace {
            plane: space.plane_to_landblock(self.track.cell_id(), rest.polygon.plane(), self.around.view.rules()),
            water: false,
            offset: space.vector_to_landblock(rest.centre - foot.centre),
            remaining: rest.remaining,
        };
        self.come_to_rest(Rule::RestOnPolygon, place)
    }

    /// `Collided` means that there is ground under the middle of the foot.
    #[inline]
    fn seek_support(&mut self, test: &mut TreeTest<'w>, min_ground_normal_z: Fx) -> Verdict {
        let Some(polygon) = test.tree.find_support(&test.foot, test.space.up(), min_ground_normal_z) else {
            return Verdict::Ok;
        };
        self.name_polygon(test, polygon, Meeting::Ground);
        Verdict::Collided
    }

    /// `Collided` means that a sphere overlaps a polygon or is buried in a solid.
    #[inline]
    fn overlap_tree(&mut self, test: &mut TreeTest<'w>) -> Verdict {
        if self.overlaps.is_known_clear() && !test.tree.has_solid_leaves() {
            return Verdict::Ok;
        }
        let spheres = [test.foot, self.local_head(test)];
        for sphere in &spheres[..self.track.sphere_count()] {
            if !self.overlaps.is_known_clear()
                && let Some(polygon) = test.tree.first_overlap(sphere)
            {
                self.name_polygon(test, polygon, Meeting::Overlap);
                self.overlaps.note_overlap();
                return Verdict::Collided;
            }
            if self.search.checks_centres() && test.tree.buries(sphere) {
                return Verdict::Collided;
            }
        }
        Verdict::Ok
    }

    fn push_out_of_tree(&mut self, test: &TreeTest<'w>) -> Verdict {
        let spheres = [test.foot, self.local_head(test)];
        match test.tree.push_out(&spheres[..self.track.sphere_count()], self.search.checks_centres()) {
            PushOut::Clear => Verdict::Ok,
            PushOut::Trapped => self.acted(Rule::PushOut, Verdict::Collided),
            PushOut::Moved(offset) => {
                self.track.shift(test.space.frame.rotation.apply(offset));
                self.acted(Rule::PushOut, Verdict::Adjusted)
            }
        }
    }

    #[cold]
    fn limit_by_tree(&mut self, test: &TreeTest<'w>) -> Verdict {
        let spheres = [test.foot, self.local_head(test)];
        for (index, sphere) in spheres[..self.track.sphere_count()].iter().enumerate() {
            if let Some(polygon) = test.tree.first_overlap(sphere) {
                let before = test.space.point_to_local(self.track.cell_id(), self.track.centre_before(index));
                let outward = test.space.vector_to_landblock(before - polygon.nearest_point(before));
                return self.set_limit(outward.normalized(), outward.length() - self.track.sphere(index).radius);
            }
        }
        Verdict::Ok
    }

    fn stop_camera_at_tree(&mut self, test: &TreeTest<'w>, polygon: &'w Polygon, normal: Vec3) -> Verdict {
        let motion = test.space.vector_to_local(self.track.motion(FOOT));
        let Some(share) = clip_to_tree(test.tree, polygon, &test.foot.moved(-motion), motion) else {
            return self.acted(Rule::Clip, Verdict::Collided);
        };
        self.stop_camera(test.space.vector_to_landblock(motion * (share - Fx::ONE)), normal)
    }

    /// The head in the tree's space.
    #[inline(always)]
    fn local_head(&self, test: &TreeTest<'w>) -> Sphere {
        let head = self.track.sphere(HEAD);
        if self.track.is_symmetric() && test.space.keeps_heights() {
            Sphere { centre: test.foot.centre + Vec3::vertical(self.track.head_height()), radius: head.radius }
        } else {
            test.space.sphere_to_local(self.track.cell_id(), head)
        }
    }

    /// Names a polygon of the tree, with its normal in the landblock's coordinates, and tells the probes how it was met.
    #[inline]
    fn name_polygon(&mut self, test: &mut TreeTest<'w>, polygon: &Polygon, how: Meeting) -> Hit {
        let Surface { cell, owner, part } = test.surface;
        let hit = Hit::new(owner, part, Some(polygon.id()), test.space.frame.rotation.apply(polygon.plane().normal));
        test.answer = Some(hit);
        self.trace.emit(|| Event::Met { cell, how, hit });
        hit
    }
}
