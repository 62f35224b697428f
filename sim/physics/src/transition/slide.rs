//! Sliding along walls, creases, edges and slopes that are too steep.

use std::ops::ControlFlow::{
    Break, Continue, {self},
};

use super::state::{FOOT, Footing, Transition};
use crate::math::{EPSILON, Fx, MOTION_MARGIN, Vec3, Wide};
use crate::probe::{Event, Rule, Sink, Verdict};

impl<S: Sink> Transition<'_, '_, S> {
    /// Keeps only what of sphere `index`'s motion runs along the surface with `normal`, which may be of any length.
    pub fn slide(&mut self, index: usize, normal: Vec3) -> Verdict {
        if normal == Vec3::ZERO {
            self.shift((self.current_centre(index) - self.sphere(index).centre) / 2);
            return self.acted(Rule::SlideAlongSurface, Verdict::Adjusted);
        }
        self.report(normal);
        let motion = self.motion(index);
        if let Some(verdict) = self.slide_along_crease(normal, motion) {
            return verdict;
        }
        if normal.dot_wide(self.ground_normal()) >= Wide::ZERO {
            return self.slide_along_surface(normal, motion);
        }
        if !motion.is_tiny() {
            self.report(-motion);
        }
        self.acted(Rule::Squeezed, Verdict::Collided)
    }

    /// Slides the foot, which is at `from_centre`, round a sphere that is too high to climb.
    pub fn slide_round_sphere(&mut self, normal: Vec3, from_centre: Vec3) -> Verdict {
        self.report(normal);
        let motion = self.motion(FOOT);
        match self.slide_along_crease(normal, motion) {
            Some(verdict) => verdict,
            None if self.ground_normal().dot_wide(from_centre) < Wide::ZERO => {
                self.acted(Rule::Squeezed, Verdict::Collided)
            }
            None => self.slide_along_surface(normal, motion),
        }
    }

    fn ground_normal(&self) -> Vec3 {
        if self.contact.valid { self.contact.plane.normal } else { self.last_contact.plane.normal }
    }

    /// `None` if the surface and the ground are too nearly parallel to have a crease. A slide of under 14 mm is refused.
    fn slide_along_crease(&mut self, normal: Vec3, motion: Vec3) -> Option<Verdict> {
        let crease = normal.cross(self.ground_normal());
        if crease.length_squared() < EPSILON.widen() {
            return None;
        }
        let along = crease * (crease.dot_wide(motion) / crease.dot(crease));
        if along.length_squared() < EPSILON.widen() {
            return Some(self.acted(Rule::SlideAlongCrease, Verdict::Collided));
        }
        self.shift(along - motion);
        Some(self.acted(Rule::SlideAlongCrease, Verdict::Slid))
    }

    fn slide_along_surface(&mut self, normal: Vec3, motion: Vec3) -> Verdict {
        self.shift(-normal * normal.dot(motion));
        self.acted(Rule::SlideAlongSurface, Verdict::Slid)
    }

    /// Decides what happens when a probe of `height` found no ground with a normal z of `limit`.
    pub fn edge_slide(&mut self, height: Fx, limit: Fx) -> ControlFlow<Verdict, Verdict> {
        self.sink.emit(|| Event::Trying(Rule::EdgeSlide));
        let flow = self.keep_from_edge(height, limit);
        self.foothold = None;
        let (Break(verdict) | Continue(verdict)) = flow;
        self.acted(Rule::EdgeSlide, verdict);
        flow
    }

    fn keep_from_edge(&mut self, height: Fx, limit: Fx) -> ControlFlow<Verdict, Verdict> {
        let found = self.contact.valid.then_some(self.contact.plane.normal);
        let guarded = self.footing == Footing::Walkable && self.mover.edge_slide;
        if let Some(steep) = found.filter(|normal| guarded && normal.z < limit) {
            self.go_back(Rule::CliffSlide);
            return Continue(self.cliff_slide(steep));
        }
        if !guarded || (self.foothold.is_none() && found.is_some()) {
            self.go_back(Rule::WalkOff);
            return Break(self.acted(Rule::WalkOff, Verdict::Ok));
        }
        if self.foothold.is_some() {
            self.go_back(Rule::PrecipiceSlide);
        } else {
            // Probe again where the body came from, only to learn which polygon it has left.
            self.shift(self.current_centre(FOOT) - self.sphere(FOOT).centre);
            self.step_down(self.probe_plan(height).0, limit);
            self.go_back(Rule::PrecipiceSlide);
            let (cell, foot) = (self.check.position.cell, self.sphere(FOOT));
            if let Some(foothold) = &mut self.foothold {
                foothold.foot = foothold.space.sphere(cell, foot);
            }
        }
        match self.precipice_slide() {
            Verdict::Collided => Break(Verdict::Collided),
            verdict => Continue(verdict),
        }
    }

    /// Treats the edge of the floor that the foot has crossed as a wall.
    fn precipice_slide(&mut self) -> Verdict {
        let crossed = self.foothold.take().and_then(|hold| {
            hold.polygon
                .crossed_edge(hold.foot.centre, hold.space.up())
                .map(|inward| hold.space.frame.rotation.apply(inward))
        });
        self.trying(Rule::PrecipiceSlide, |this| match crossed {
            Some(inward) if inward.dot(this.motion(FOOT)) > MOTION_MARGIN => this.slide(FOOT, -inward),
            Some(inward) => this.slide(FOOT, inward),
            None => Verdict::Collided,
        })
    }

    /// Cancels the motion over the brink of a steep face. At the foot of one it drives the body further in, so that
    /// the attempts run out and the next sub-step is steered along it.
    fn cliff_slide(&mut self, steep: Vec3) -> Verdict {
        let brink = steep.cross(self.last_contact.plane.normal);
        let Some(across) = Vec3::new(-brink.y, brink.x, Fx::ZERO).normalized() else {
            return self.acted(Rule::CliffSlide, Verdict::Ok);
        };
        let over = across.dot(self.motion(FOOT));
        self.shift(-across * over.abs());
        self.collision_normal = Some(if over <= Fx::ZERO { across } else { -across });
        self.acted(Rule::CliffSlide, Verdict::Adjusted)
    }
}
