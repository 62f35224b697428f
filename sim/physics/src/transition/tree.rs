//! The six collision paths: what follows from a tree's answer to each question.

use super::state::{FOOT, Foothold, Graze, HEAD, Mode, Space, Transition};
use crate::bsp::{PushOut, Touch, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{EPSILON, Fx, Vec3};
use crate::probe::{CollisionPath, Event, Meeting, Rule, Sink, Verdict};
use crate::world::{CellId, Hit, Owner};

/// How many positions the camera tries in its search for the point of contact.
const CLIP_TESTS: u32 = 15;
/// That search ends when the point is known to within this share of the sub-step.
const CLIP_PRECISION: Fx = Fx::lit("0.02");

/// One test of one tree.
struct Query<'w> {
    cell: CellId,
    owner: (Owner, u16),
    tree: &'w Tree,
    space: Space<'w>,
    /// The foot in the tree's space.
    foot: Sphere,
    hit: Option<Hit>,
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Tests the tree that is part number `owner.1` of `owner.0`, on behalf of `cell`.
    pub fn test_tree(&mut self, cell: CellId, owner: (Owner, u16), tree: &'w Tree, space: Space<'w>) -> Verdict {
        let (from, centre, path) = (self.check.position.cell, self.sphere(FOOT).centre, self.path());
        let foot = space.sphere(from, self.sphere(FOOT));
        let mut query = Query { cell, owner, tree, space, foot, hit: None };
        let verdict = match path {
            CollisionPath::Placement => self.overlap_tree(&mut query),
            CollisionPath::CheckWalkable => self.seek_support(&mut query),
            CollisionPath::StepDown | CollisionPath::Land => self.rest_on_tree(&mut query),
            CollisionPath::InContact => self.walk_into_tree(&mut query),
            CollisionPath::Airborne => self.fly_into_tree(&mut query),
            CollisionPath::PushOut => self.push_out_of_tree(&query),
        };
        let previous = (self.current.position.cell, self.current_centre(FOOT));
        self.sink.emit(|| Event::TreeQuery {
            cell,
            owner: owner.0,
            path,
            centre,
            local: foot.centre,
            local_previous: space.point(previous.0, previous.1),
            radius: foot.radius,
            hit: query.hit,
            verdict,
        });
        verdict
    }

    #[inline(always)]
    fn local_head(&self, query: &Query<'w>) -> Sphere {
        let [foot, head] = self.spheres;
        if self.symmetric && query.space.is_plain() {
            Sphere { centre: query.foot.centre + Vec3::vertical(head.centre.z - foot.centre.z), ..head }
        } else {
            query.space.sphere(self.check.position.cell, self.sphere(HEAD))
        }
    }

    /// Records that `polygon` answered, and gives its normal in the landblock's coordinates.
    #[inline]
    fn answered(&mut self, query: &mut Query<'w>, how: Meeting, polygon: &Polygon) -> Vec3 {
        let normal = query.space.frame.rotation.apply(polygon.plane().normal);
        let hit = Hit { owner: query.owner.0, part: query.owner.1, polygon: Some(polygon.id()), normal };
        query.hit = Some(hit);
        self.met(query.cell, how, hit);
        normal
    }

    /// A body in a doorway has its centre inside the building's shell, and must not count as buried there.
    #[inline]
    fn checks_centres(&self) -> bool {
        !(self.testing_shell && self.indoors)
    }

    #[inline]
    fn overlap_tree(&mut self, query: &mut Query<'w>) -> Verdict {
        for sphere in &[query.foot, self.local_head(query)][..self.sphere_count()] {
            if !self.known_clear
                && let Some(polygon) = query.tree.first_overlap(sphere)
            {
                self.answered(query, Meeting::Overlap, polygon);
                return Verdict::Collided;
            }
            if self.checks_centres() && query.tree.buries(sphere) {
                return Verdict::Collided;
            }
        }
        Verdict::Ok
    }

    /// Here an objection is good news: there is ground.
    #[inline]
    fn seek_support(&mut self, query: &mut Query<'w>) -> Verdict {
        let Some(polygon) = query.tree.find_support(&query.foot, query.space.up(), self.allowance) else {
            return Verdict::Ok;
        };
        self.answered(query, Meeting::Ground, polygon);
        Verdict::Collided
    }

    #[inline]
    fn rest_on_tree(&mut self, query: &mut Query<'w>) -> Verdict {
        let (foot, space) = (query.foot, query.space);
        let motion = || match self.mode {
            Mode::StepDown => -space.up() * (self.probe_depth * self.remaining / space.scale),
            _ => space.vector(self.motion(FOOT)),
        };
        let Some(rest) = query.tree.find_rest(&foot, motion, space.up(), self.allowance, self.remaining) else {
            return Verdict::Ok;
        };
        self.answered(query, Meeting::Ground, rest.polygon);
        self.foothold = Some(Foothold { polygon: rest.polygon, space, foot: Sphere { centre: rest.centre, ..foot } });
        let plane = space.plane_out(self.check.position.cell, rest.polygon.plane());
        self.come_to_rest(Rule::RestOnPolygon, plane, space.vector_out(rest.centre - foot.centre), rest.remaining)
    }

    #[inline]
    fn walk_into_tree(&mut self, query: &mut Query<'w>) -> Verdict {
        let motion = || query.space.vector(self.motion(FOOT));
        let foot = query.tree.touch(&query.foot, motion);
        if let Some(Touch::Hit(polygon)) = foot {
            let normal = self.answered(query, Meeting::Foot, polygon);
            return self.step_up(normal);
        }
        if self.mover.head.is_none() {
            return Verdict::Ok;
        }
        let (sphere, how, polygon) = match (query.tree.touch(&self.local_head(query), motion), foot) {
            (Some(Touch::Hit(polygon)), _) => {
                let normal = self.answered(query, Meeting::Head, polygon);
                return self.slide(FOOT, normal);
            }
            (Some(Touch::Graze(polygon)), _) => (HEAD, Meeting::HeadGraze, polygon),
            (None, Some(graze)) => (FOOT, Meeting::FootGraze, graze.polygon()),
            (None, None) => return Verdict::Ok,
        };
        self.graze = Some(Graze { sphere, normal: -self.answered(query, how, polygon) });
        Verdict::Ok
    }

    #[inline]
    fn fly_into_tree(&mut self, query: &mut Query<'w>) -> Verdict {
        let motion = || query.space.vector(self.motion(FOOT));
        if let Some(touch) = query.tree.touch(&query.foot, motion) {
            let normal = self.answered(query, Meeting::Foot, touch.polygon());
            return if self.viewer {
                self.clip_to_tree(query, touch.polygon(), normal)
            } else {
                self.begin_landing(normal)
            };
        }
        let Some(touch) = self.mover.head.and_then(|_| query.tree.touch(&self.local_head(query), motion)) else {
            return Verdict::Ok;
        };
        let normal = self.answered(query, Meeting::Head, touch.polygon());
        self.report(normal);
        Verdict::Collided
    }

    /// Backs the camera along its motion to just before it touches: first to each plane in its way, then by halving.
    fn clip_to_tree(&mut self, query: &Query<'w>, mut polygon: &'w Polygon, normal: Vec3) -> Verdict {
        let motion = query.space.vector(self.motion(FOOT));
        let start = query.foot.moved(-motion);
        let blocker = |share: Fx| match query.tree.touch(&start.moved(motion * share), || motion) {
            Some(Touch::Hit(polygon)) => Some(polygon),
            _ => None,
        };
        let (mut clear, mut blocked, mut tests) = (Fx::ZERO, Fx::ONE, 0);
        loop {
            let share = share_before_contact(polygon, &start, motion);
            if share == Fx::ONE {
                break;
            }
            let Some(next) = blocker(share) else {
                clear = share;
                break;
            };
            (polygon, blocked, tests) = (next, share, tests + 1);
            if tests == CLIP_TESTS {
                return self.acted(Rule::Clip, Verdict::Collided);
            }
        }
        for _ in tests..CLIP_TESTS {
            let middle = (clear + blocked) / 2;
            *if blocker(middle).is_some() { &mut blocked } else { &mut clear } = middle;
            if blocked - clear < CLIP_PRECISION {
                break;
            }
        }
        self.report(normal);
        self.shift(query.space.vector_out(motion * (clear - Fx::ONE)));
        self.acted(Rule::Clip, Verdict::Adjusted)
    }

    fn push_out_of_tree(&mut self, query: &Query<'w>) -> Verdict {
        match query.tree.push_out(&[query.foot, self.local_head(query)][..self.sphere_count()], self.checks_centres()) {
            PushOut::Clear => Verdict::Ok,
            PushOut::Trapped => self.acted(Rule::PushOut, Verdict::Collided),
            PushOut::Moved(offset) => {
                self.shift(query.space.frame.rotation.apply(offset));
                self.acted(Rule::PushOut, Verdict::Adjusted)
            }
        }
    }
}

/// The share of `motion` after which `sphere` touches the polygon's plane; 1 if it already does.
fn share_before_contact(polygon: &Polygon, sphere: &Sphere, motion: Vec3) -> Fx {
    let (height, rate) = (polygon.plane().distance(sphere.centre), polygon.plane().normal.dot(motion));
    if height.abs() < sphere.radius {
        Fx::ONE
    } else if rate.abs() < EPSILON {
        Fx::ZERO
    } else {
        (if height < Fx::ZERO { -sphere.radius } else { sphere.radius } - height) / rate
    }
}
