//! The body against a tree of polygons: the game's six collision paths, and the push that frees a spawning body.

use super::clip::clip_to_tree;
use super::mode::{Descent, Mode};
use super::state::{Graze, RestingPlace, Transition};
use super::support::Foothold;
use super::track::{FOOT, HEAD, Spot};
use crate::bsp::{PushOut, Touch};
use crate::geometry::{Polygon, Sphere};
use crate::math::{Fx, Vec3};
use crate::probe::{CollisionPath, Event, Meeting, Rule, Sink};
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::{CellId, Hit, PosedTree};

/// The furthest that a foot may come to rest above its ground, in metres.
const MAX_HOVER: Fx = Fx::lit("0.005");

/// One test of one tree, as the probes see it.
struct TreeTest {
    /// The cell that it is made for.
    cell: CellId,
    /// The polygon that answered.
    answer: Option<Hit>,
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Asks a tree of `cell` the question of the mode, and acts on its answer.
    #[inline(always)]
    pub fn test_tree(&mut self, cell: CellId, posed: &'w PosedTree) -> Verdict {
        let (path, Spot { position, .. }, foot) = (self.collision_path(), self.track.trial, self.track.sphere(FOOT));
        let test = &mut TreeTest { cell, answer: None };
        let is_plain = self.is_plain(posed);
        let verdict = match self.mode {
            Mode::Move if self.support.is_airborne() && is_plain => self.fly_into_tree::<true>(posed, test),
            Mode::Move if self.support.is_airborne() => self.fly_into_tree::<false>(posed, test),
            Mode::Move if is_plain => self.walk_into_tree::<true>(posed, test),
            Mode::Move => self.walk_into_tree::<false>(posed, test),
            Mode::StepDown { .. } if is_plain => self.rest_on_tree::<true>(posed, test),
            Mode::StepDown { .. } | Mode::Land { .. } => self.rest_on_tree::<false>(posed, test),
            Mode::CheckRoom if is_plain => self.overlap_tree::<true>(posed, test),
            Mode::CheckSupport { min_ground_normal_z } => self.seek_support(posed, test, min_ground_normal_z),
            Mode::CheckRoom => self.overlap_tree::<false>(posed, test),
            Mode::PushOut => self.push_out_of_tree(posed),
            Mode::FindLimit(_) => self.limit_by_tree(posed),
        };
        self.trace.emit(|| {
            let local_foot = posed.sphere_to_local(position.cell, foot);
            Event::TreeQuery {
                cell,
                owner: posed.owner,
                path,
                centre: foot.centre,
                local: local_foot.centre,
                local_previous: posed
                    .point_to_local(self.track.accepted.position.cell, self.track.accepted_centre(FOOT)),
                radius: local_foot.radius,
                hit: test.answer,
                verdict,
            }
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
    #[inline(never)]
    fn walk_into_tree<const PLAIN: bool>(&mut self, posed: &'w PosedTree, test: &mut TreeTest) -> Verdict {
        let ([foot, head], tree) = (self.local_spheres::<PLAIN>(posed), &*posed.tree);
        let (foot, head) = (tree.sift(foot), tree.sift(head));
        self.overlaps.note_solid(foot.may_be_buried() | head.may_be_buried());
        let motion = || self.local_motion(posed);
        let foot = tree.touch(&foot, motion);
        if let Some(Touch::Hit(polygon)) = foot {
            let hit = self.name_polygon(posed, test, polygon, Meeting::Foot);
            self.note_hit(hit);
            return self.step_up(hit.normal);
        }
        let head = match self.mover.head {
            Some(_) => tree.touch(&head, motion),
            None if self.around.view.rules().has(Switch::LoneSphereGrazes) => None,
            None => return Verdict::Ok,
        };
        let (sphere, grazed) = match (head, foot) {
            (Some(Touch::Hit(polygon)), _) => {
                let hit = self.name_polygon(posed, test, polygon, Meeting::Head);
                self.note_hit(hit);
                return self.slide(FOOT, hit.normal);
            }
            (Some(Touch::Graze(polygon)), _) => (HEAD, self.name_polygon(posed, test, polygon, Meeting::HeadGraze)),
            (None, Some(graze)) => (FOOT, self.name_polygon(posed, test, graze.polygon(), Meeting::FootGraze)),
            (None, None) => return Verdict::Ok,
        };
        self.overlaps.note_overlap();
        self.graze = Some(Graze { sphere, normal: -grazed.normal });
        Verdict::Ok
    }

    /// A body in the air tries to land on whatever its foot touches, and is stopped by what its head touches.
    #[inline(never)]
    fn fly_into_tree<const PLAIN: bool>(&mut self, posed: &'w PosedTree, test: &mut TreeTest) -> Verdict {
        let ([foot, head], tree) = (self.local_spheres::<PLAIN>(posed), &*posed.tree);
        let motion = || self.local_motion(posed);
        if let Some(touch) = tree.touch(&tree.sift(foot), motion) {
            let hit = self.name_polygon(posed, test, touch.polygon(), Meeting::Foot);
            self.note_hit(hit);
            if self.is_camera() {
                return self.stop_camera_at_tree(posed, touch.polygon(), hit.normal);
            }
            return self.begin_landing(hit.normal);
        }
        if self.mover.head.is_none() {
            return Verdict::Ok;
        }
        let Some(touch) = tree.touch(&tree.sift(head), motion) else { return Verdict::Ok };
        let hit = self.name_polygon(posed, test, touch.polygon(), Meeting::Head);
        self.note_hit(hit);
        self.response.set_collision_normal(hit.normal);
        Verdict::Collided
    }

    /// Ground that a descending foot overlaps pushes it back the way that it came.
    #[inline(never)]
    fn rest_on_tree<const PLAIN: bool>(&mut self, posed: &'w PosedTree, test: &mut TreeTest) -> Verdict {
        let (Mode::StepDown { descent, .. } | Mode::Land { descent, .. }) = &self.mode else { return Verdict::Ok };
        let Descent { min_ground_normal_z, remaining, .. } = *descent;
        let ([foot, _], up) = (self.local_spheres::<PLAIN>(posed), if PLAIN { Vec3::UP } else { posed.up() });
        let motion = || match self.mode {
            Mode::StepDown { depth, .. } if PLAIN => Vec3::vertical(-(depth * remaining)),
            Mode::StepDown { depth, .. } => -posed.up() * (depth * remaining / posed.scale),
            _ => self.local_motion(posed),
        };
        let Some(rest) = posed.tree.find_rest(&foot, motion, up, min_ground_normal_z, remaining) else {
            return Verdict::Ok;
        };
        self.name_polygon(posed, test, rest.polygon, Meeting::Ground);
        // A foot that was already pushed back past its start is pushed twice as far as it need be.
        if remaining < Fx::ZERO
            && self.around.view.rules().has(Switch::RestTouchesGround)
            && (rest.polygon.plane().distance(rest.centre) - foot.radius) * posed.scale > MAX_HOVER
        {
            return Verdict::Collided;
        }
        let resting_foot = Sphere { centre: rest.centre, ..foot };
        self.support.foothold = Some(Foothold { polygon: rest.polygon, space: posed, foot: resting_foot });
        let place = RestingPlace {
            plane: posed.plane_to_landblock(self.track.cell_id(), rest.polygon.plane(), self.around.view.rules()),
            water: false,
            offset: posed.vector_to_landblock(rest.centre - foot.centre),
            remaining: rest.remaining,
        };
        self.come_to_rest(Rule::RestOnPolygon, place)
    }

    /// `Collided` means that there is ground under the middle of the foot.
    #[inline(never)]
    fn seek_support(&mut self, posed: &PosedTree, test: &mut TreeTest, min_ground_normal_z: Fx) -> Verdict {
        let Some(polygon) = posed.tree.find_support(&self.local_foot(posed), posed.up(), min_ground_normal_z) else {
            return Verdict::Ok;
        };
        self.name_polygon(posed, test, polygon, Meeting::Ground);
        Verdict::Collided
    }

    /// `Collided` means that a sphere overlaps a polygon or is buried in a solid.
    #[inline(never)]
    fn overlap_tree<const PLAIN: bool>(&mut self, posed: &PosedTree, test: &mut TreeTest) -> Verdict {
        let tree = &*posed.tree;
        for sphere in &self.local_spheres::<PLAIN>(posed)[..self.track.sphere_count()] {
            let sphere = &tree.sift(*sphere);
            if let Some(polygon) = tree.first_overlap(sphere) {
                self.name_polygon(posed, test, polygon, Meeting::Overlap);
                self.overlaps.note_overlap();
                return Verdict::Collided;
            }
            self.overlaps.note_solid(sphere.may_be_buried());
            if self.search.checks_centres() && tree.buries(sphere) {
                return Verdict::Collided;
            }
        }
        Verdict::Ok
    }

    #[cold]
    fn push_out_of_tree(&mut self, posed: &PosedTree) -> Verdict {
        let spheres = &self.local_spheres::<false>(posed)[..self.track.sphere_count()];
        match posed.tree.push_out(spheres, self.search.checks_centres()) {
            PushOut::Clear => Verdict::Ok,
            PushOut::Trapped => self.acted(Rule::PushOut, Verdict::Collided),
            PushOut::Moved(offset) => {
                self.track.shift(posed.frame.rotation.apply(offset));
                self.acted(Rule::PushOut, Verdict::Adjusted)
            }
        }
    }

    #[cold]
    fn limit_by_tree(&mut self, posed: &PosedTree) -> Verdict {
        for (index, sphere) in self.local_spheres::<false>(posed)[..self.track.sphere_count()].iter().enumerate() {
            if let Some(polygon) = posed.tree.first_overlap(&posed.tree.sift(*sphere)) {
                let before = posed.point_to_local(self.track.cell_id(), self.track.centre_before(index));
                let outward = posed.vector_to_landblock(before - polygon.nearest_point(before));
                return self.set_limit(outward.normalized(), outward.length() - self.track.sphere(index).radius);
            }
        }
        Verdict::Ok
    }

    #[cold]
    fn stop_camera_at_tree(&mut self, posed: &'w PosedTree, polygon: &'w Polygon, normal: Vec3) -> Verdict {
        let motion = self.local_motion(posed);
        let Some(share) = clip_to_tree(&posed.tree, polygon, &self.local_foot(posed).moved(-motion), motion) else {
            return self.acted(Rule::Clip, Verdict::Collided);
        };
        self.stop_camera(posed.vector_to_landblock(motion * (share - Fx::ONE)), normal)
    }

    #[inline(always)]
    fn local_foot(&self, posed: &PosedTree) -> Sphere {
        posed.sphere_to_local(self.track.cell_id(), self.track.sphere(FOOT))
    }

    /// Whether the foot and the head are one over the other, and of their own size, in the tree's space too, as they
    /// nearly always are. The common tests are compiled a second time for that.
    #[inline(always)]
    fn is_plain(&self, posed: &PosedTree) -> bool {
        self.track.is_symmetric() && posed.keeps_heights
    }

    /// The foot and the head in the tree's space.
    #[inline(always)]
    fn local_spheres<const PLAIN: bool>(&self, posed: &PosedTree) -> [Sphere; 2] {
        let (foot, head) = (self.track.sphere(FOOT), self.track.sphere(HEAD));
        if !PLAIN {
            let cell = self.track.cell_id();
            return [posed.sphere_to_local(cell, foot), posed.sphere_to_local(cell, head)];
        }
        let apart = posed.home.point_from(self.track.cell_id(), foot.centre) - posed.frame.origin;
        let centre = posed.frame.rotation.unapply_about_z(apart);
        [Sphere { centre, ..foot }, Sphere { centre: centre + Vec3::vertical(self.track.head_height()), ..head }]
    }

    /// How the foot moves in the tree's space.
    #[inline(always)]
    fn local_motion(&self, posed: &PosedTree) -> Vec3 {
        posed.vector_to_local(self.track.motion(FOOT))
    }

    /// Names a polygon of the tree, with its normal in the landblock's coordinates, and tells the probes how it was met.
    #[inline(always)]
    fn name_polygon(&mut self, posed: &PosedTree, test: &mut TreeTest, polygon: &Polygon, how: Meeting) -> Hit {
        let normal = posed.frame.rotation.apply(polygon.plane().normal);
        let hit = Hit::new(posed.owner, posed.part, Some(polygon.id()), normal);
        self.trace.emit(|| {
            test.answer = Some(hit);
            Event::Met { cell: test.cell, how, hit }
        });
        hit
    }
}
