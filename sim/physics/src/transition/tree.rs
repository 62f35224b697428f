//! The body against a tree of polygons: the game's six collision paths, and the push that frees a spawning body.

use super::clip::clip_to_tree;
use super::mode::{Descent, Mode};
use super::moving_body::MovingBody;
use super::state::{Graze, RestingPlace, Transition};
use super::support::{Foothold, supports};
use crate::bsp::{PushOut, Touch};
use crate::geometry::{Polygon, Sphere};
use crate::math::{Fx, Vec3};
use crate::probe::{Event, Meeting, Rule, Sink, Step, Target};
use crate::query::{FOOT, HEAD, Obstruction, Touches};
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::{CellId, Hit, Owner, PosedTree};

/// The furthest that a foot may come to rest above its ground, in metres.
const MAX_HOVER: Fx = Fx::lit("0.005");

/// One test of one tree.
struct TreeTest<'w> {
    posed: &'w PosedTree,
    /// The cell that is being tested.
    cell: CellId,
    /// The polygon that answered, for the probes.
    answer: Option<Hit>,
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Asks a tree of `cell` the question of the mode, and acts on its answer.
    #[doc(alias = "find_collisions")]
    #[inline(always)]
    pub fn test_tree(&mut self, cell: CellId, posed: &'w PosedTree) -> Verdict {
        if !self.tests(target_of(posed)) {
            return Verdict::Ok;
        }
        let (path, trial_cell, foot) = (self.collision_path(), self.body.cell_id(), self.body.sphere(FOOT));
        let test = &mut TreeTest { posed, cell, answer: None };
        let verdict = match self.mode {
            // The six paths, in the game's order.
            Mode::CheckRoom => self.check_room_in_tree(test),
            Mode::CheckSupport { min_ground_normal_z } => self.check_support_in_tree(test, min_ground_normal_z),
            Mode::StepDown { descent, depth } => {
                self.rest_on_tree(test, descent, |_| posed.drop_to_local(depth * descent.remaining))
            }
            Mode::Land { descent, .. } => self.rest_on_tree(test, descent, |body| local_motion(body, posed)),
            Mode::Move if !self.support.is_airborne() => self.walk_into_tree(test),
            Mode::Move => self.fly_into_tree(test),

            // These two questions are not asked by a body that is moving.
            Mode::PushOut => self.push_out_of_tree(posed),
            Mode::FindLimit(_) => self.limit_by_tree(posed),
        };
        self.trace.emit(|| {
            let local_foot = posed.sphere_to_local(trial_cell, foot);
            Event::TreeQuery {
                cell,
                owner: posed.owner,
                path,
                centre: foot.centre,
                local: local_foot.centre,
                local_previous: posed.point_to_local(self.body.accepted.position.cell, self.body.accepted_centre(FOOT)),
                radius: local_foot.radius,
                hit: test.answer,
                verdict,
            }
        });
        verdict
    }

    /// Path 1. `Collided` means that a sphere overlaps a polygon or is buried in a solid.
    #[inline(never)]
    fn check_room_in_tree(&mut self, test: &mut TreeTest<'w>) -> Verdict {
        let check_centres = self.checks_centres();
        match self.queries.find_obstruction(test.posed, self.body.at_trial(), check_centres) {
            None => Verdict::Ok,
            Some(Obstruction::Buried) => Verdict::Collided,
            Some(Obstruction::Polygon(polygon)) => {
                self.meet(test, polygon, Meeting::Overlap);
                Verdict::Collided
            }
        }
    }

    /// Path 2. `Collided` means that there is ground under the foot's centre, give or take half its radius.
    #[cold]
    fn check_support_in_tree(&mut self, test: &mut TreeTest<'w>, min_ground_normal_z: Fx) -> Verdict {
        let (foot, up) = (self.local_foot(test.posed), test.posed.up());
        let middle = Sphere { radius: foot.radius / 2, ..foot };
        let is_under_middle = |polygon: &Polygon| supports(polygon, &middle, up, &self.trace);
        let Some(polygon) = test.posed.tree.find_ground(&foot, up, min_ground_normal_z, is_under_middle) else {
            return Verdict::Ok;
        };
        self.meet(test, polygon, Meeting::Ground);
        Verdict::Collided
    }

    /// Paths 3 and 4. Ground that a descending foot overlaps pushes it back along its `motion`, in the tree's space.
    #[doc(alias = "step_sphere_down")]
    #[inline(never)]
    fn rest_on_tree(
        &mut self,
        test: &mut TreeTest<'w>,
        Descent { min_ground_normal_z, remaining, .. }: Descent,
        motion: impl Fn(&MovingBody<'_, 'w>) -> Vec3,
    ) -> Verdict {
        let (posed, body, rules) = (test.posed, &self.body, self.around.view.rules());
        let found = self.queries.find_rest(posed, body.at_trial(), || motion(body), min_ground_normal_z, remaining);
        let Some((foot, rest)) = found else { return Verdict::Ok };
        self.meet(test, rest.polygon, Meeting::Ground);
        let mut plane = *rest.polygon.plane();
        // A foot that was already pushed back past its start is pushed twice as far as it need be.
        if remaining < Fx::ZERO
            && rules.has(Switch::RestTouchesGround)
            && (plane.distance(rest.centre) - foot.radius) * posed.scale > MAX_HOVER
        {
            return Verdict::Collided;
        }
        if self.trace.does(Step::PlaneToLandblock(target_of(posed))) {
            plane = posed.plane_to_landblock(self.body.cell_id(), &plane, rules);
        }
        let resting_foot = Sphere { centre: rest.centre, ..foot };
        self.support.foothold = Some(Foothold { polygon: rest.polygon, space: posed, foot: resting_foot });
        let offset = posed.vector_to_landblock(rest.centre - foot.centre);
        self.come_to_rest(Rule::RestOnPolygon, RestingPlace { plane, water: false, offset, remaining: rest.remaining })
    }

    /// Path 5. A body on the ground steps up onto what its foot hits, and slides along what its head hits. What it only
    /// grazes is left for later.
    #[inline(never)]
    fn walk_into_tree(&mut self, test: &mut TreeTest<'w>) -> Verdict {
        let Touches { foot, head } = self.touch(test.posed);
        let (sphere, polygon, how) = match (foot, head) {
            (None, None) => return Verdict::Ok,
            (Some(Touch::Hit(polygon)), _) => {
                let normal = self.run_into(test, polygon, Meeting::Foot);
                return self.step_up(normal);
            }
            _ if self.mover.head.is_none() && !self.around.view.rules().has(Switch::LoneSphereGrazes) => {
                return Verdict::Ok;
            }
            (_, Some(Touch::Hit(polygon))) => {
                let normal = self.run_into(test, polygon, Meeting::Head);
                return self.slide(FOOT, normal);
            }
            (_, Some(Touch::Graze(polygon))) => (HEAD, polygon, Meeting::HeadGraze),
            (Some(Touch::Graze(polygon)), None) => (FOOT, polygon, Meeting::FootGraze),
        };
        self.graze = Some(Graze { sphere, normal: -self.meet(test, polygon, how).normal });
        Verdict::Ok
    }

    /// Path 6. A body in the air tries to land on whatever its foot touches, and is stopped by what its head touches. A
    /// missile is stopped by either.
    #[inline(never)]
    fn fly_into_tree(&mut self, test: &mut TreeTest<'w>) -> Verdict {
        let Touches { foot, head } = self.touch(test.posed);
        if let Some(polygon) = foot.map(Touch::polygon) {
            let normal = self.run_into(test, polygon, Meeting::Foot);
            if self.is_camera() {
                return self.stop_camera_at_tree(test.posed, polygon, normal);
            }
            if self.is_missile() {
                self.set_collision_normal(normal);
                return Verdict::Collided;
            }
            return self.begin_landing(normal);
        }
        let Some(polygon) = head.map(Touch::polygon) else { return Verdict::Ok };
        let normal = self.run_into(test, polygon, Meeting::Head);
        self.set_collision_normal(normal);
        Verdict::Collided
    }

    /// Moves a body that is being placed until it is clear of the tree.
    #[cold]
    fn push_out_of_tree(&mut self, posed: &PosedTree) -> Verdict {
        let spheres = &posed.spheres_to_local(self.body.at_trial())[..self.body.sphere_count()];
        match posed.tree.push_out(spheres, self.checks_centres(), self.trace.does(Step::PushOutAcrossPlanes)) {
            PushOut::Clear => Verdict::Ok,
            PushOut::Trapped => self.acted(Rule::PushOut, Verdict::Collided),
            PushOut::Moved(offset) => {
                self.shift(Rule::PushOut, posed.frame.rotation.apply(offset));
                self.acted(Rule::PushOut, Verdict::Adjusted)
            }
        }
    }

    /// Limits a slip by the first polygon that a sphere overlaps, at the point nearest to where the sphere came from.
    #[cold]
    fn limit_by_tree(&mut self, posed: &PosedTree) -> Verdict {
        let spheres = &posed.spheres_to_local(self.body.at_trial())[..self.body.sphere_count()];
        for (index, sphere) in spheres.iter().enumerate() {
            if let Some(polygon) = posed.tree.first_overlap(sphere) {
                let before = posed.point_to_local(self.body.cell_id(), self.body.centre_before(index));
                let outward = posed.vector_to_landblock(before - polygon.nearest_point(before));
                return self.set_limit(outward.normalized(), outward.length() - self.body.sphere(index).radius);
            }
        }
        Verdict::Ok
    }

    #[doc(alias = "collide_with_pt")]
    fn stop_camera_at_tree(&mut self, posed: &'w PosedTree, polygon: &'w Polygon, normal: Vec3) -> Verdict {
        let motion = local_motion(&self.body, posed);
        let Some(share) = clip_to_tree(&posed.tree, polygon, &self.local_foot(posed).moved(-motion), motion) else {
            return self.acted(Rule::Clip, Verdict::Collided);
        };
        self.stop_camera(posed.vector_to_landblock(motion * (share - Fx::ONE)), normal)
    }

    /// The polygons that the spheres hit or graze. The foot's motion decides which it is, for the head too.
    #[inline(always)]
    fn touch(&mut self, posed: &'w PosedTree) -> Touches<'w> {
        let (body, trace) = (&self.body, &self.trace);
        let moves_into = |polygon: &Polygon| {
            let normal = polygon.plane().normal;
            trace.exceeds_margin(-normal.dot(local_motion(body, posed)), normal)
        };
        let Touches { foot, head } = self.queries.touch(posed, body.at_trial(), moves_into);
        Touches { foot, head: head.filter(|_| trace.does(Step::TestHead(target_of(posed)))) }
    }

    /// Whether a sphere whose centre is inside a solid counts as colliding. It does not in a building's shell
    /// for a body that is partly indoors, or nobody could stand in a doorway.
    fn checks_centres(&self) -> bool {
        let is_in_doorway = self.in_shell && self.queries.is_partly_indoors();
        !(is_in_doorway && self.trace.does(Step::ExemptShellIndoors))
    }

    fn local_foot(&self, posed: &PosedTree) -> Sphere {
        posed.sphere_to_local(self.body.cell_id(), self.body.sphere(FOOT))
    }

    /// Records that the moving body has run into a polygon, and gives the polygon's normal in the landblock.
    fn run_into(&mut self, test: &mut TreeTest<'w>, polygon: &Polygon, how: Meeting) -> Vec3 {
        let hit = self.meet(test, polygon, how);
        self.response.hit = Some(hit);
        hit.normal
    }

    /// Tells the probes how a polygon was met, and names the polygon, with its normal in the landblock.
    #[inline(always)]
    fn meet(&mut self, test: &mut TreeTest<'w>, polygon: &Polygon, how: Meeting) -> Hit {
        let (posed, mut normal) = (test.posed, polygon.plane().normal);
        if self.trace.does(Step::NormalToLandblock(target_of(posed))) {
            normal = posed.frame.rotation.apply(normal);
        }
        let hit = Hit::new(posed.owner, posed.part, Some(polygon.id()), normal);
        self.trace.emit(|| {
            test.answer = Some(hit);
            Event::Met { cell: test.cell, how, hit }
        });
        hit
    }
}

/// How the foot moves, in the tree's space.
#[inline(always)]
fn local_motion(body: &MovingBody<'_, '_>, posed: &PosedTree) -> Vec3 {
    posed.vector_to_local(body.motion(FOOT))
}

fn target_of(posed: &PosedTree) -> Target {
    match posed.owner {
        Owner::Cell(_) => Target::Room,
        Owner::Building(..) => Target::Shell,
        _ => Target::ObjectTree,
    }
}
