//! Finding room for a body that spawns or teleports.

use super::mode::Mode;
use super::state::Transition;
use super::support::StepLimits;
use super::{Mover, Surroundings, fits};
use crate::geometry::Sphere;
use crate::math::{Angle, Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Step};
use crate::query::FOOT;
use crate::rules::Switch;
use crate::tuning::Constant;
use crate::verdict::Verdict;

/// A body whose foot has a smaller radius than this searches half as far for room, and more finely.
const SMALL_FOOT: Fx = Fx::lit("0.125");
/// How far a body searches for room, in metres.
const SEARCH_REACH: Fx = Fx::int(4);
/// The least distance between the places that any but a small body tries, in metres.
const SEARCH_SPACING: Fx = Fx::lit("0.48");

impl<S: Sink> Transition<'_, '_, S> {
    /// Pushes the body out of the walls, finds it room, and settles it on the ground if there is any near.
    /// Only a body that `may_slide` looks for room around itself.
    #[doc(alias = "find_placement_position")]
    pub fn place(&mut self, may_slide: bool) -> bool {
        let at = self.body.trial.position;
        self.trace.emit(|| Event::Place { at });
        if !self.push_out() {
            return false;
        }
        self.body.accept();

        let has_room =
            self.fits() || self.fits_higher() || may_slide && self.run_check(Rule::RingSearch, Self::search_rings);
        if !has_room {
            return false;
        }
        self.body.accept();

        let min_ground_normal_z = self.trace.constant(Constant::LandingNormalZ);
        if !self.is_missile() && !self.find_ground(StepLimits { height: self.mover.step_down, min_ground_normal_z }) {
            self.go_back(Rule::StepDown, self.body.accepted);
        }
        self.body.accept();
        self.body.accepted.cell.is_some()
    }

    /// Lets the walls push the body clear, twice at most, and returns whether it then is.
    fn push_out(&mut self) -> bool {
        self.mode = Mode::PushOut;
        let mut verdict = self.test_cells(self.attempts(Constant::SubStepAttempts));
        if matches!(verdict, Verdict::Adjusted | Verdict::Slid) {
            verdict = self.test_cells(self.attempts(Constant::SubStepAttempts));
        }
        self.mode = Mode::Move;
        verdict == Verdict::Ok && self.body.trial.cell.is_some()
    }

    /// Whether there is room at the trial position. A failure leaves no contact or collision behind.
    fn fits(&mut self) -> bool {
        self.drop_contact(Rule::CheckRoom);
        let fits = self.has_room(self.attempts(Constant::SubStepAttempts))
            && !self.is_cut_in_two()
            && self.body.trial.cell.is_some_and(|cell| {
                let foot = self.body.sphere(FOOT).centre;
                cell.landblock.hollow_around(cell.id, foot).is_none()
                    && !self.around.objects.is_inside_box(cell.id, foot, self.around.traveller.map(|object| object.id))
            });
        if !fits {
            self.drop_contact(Rule::CheckRoom);
            self.response.forget_collisions();
            self.around.log.into_iter().for_each(|log| log.borrow_mut().touched.clear());
        }
        fits
    }

    /// Whether a surface comes between a foot and a head that do not touch, at the trial position.
    fn is_cut_in_two(&self) -> bool {
        let waist = self.body.waist().filter(|_| self.around.view.rules().has(Switch::PlacedInOnePiece));
        waist.is_some_and(|waist| {
            let position = self.body.trial.position;
            let head =
                Sphere { centre: self.mover.foot.centre + waist.centre - self.body.sphere(FOOT).centre, ..waist };
            let around = Surroundings::alone(self.around.view, self.around.objects);
            !fits(around, &Mover { head: Some(head), ethereal: true, ..*self.mover }, position, Vec3::ZERO)
        })
    }

    /// Whether there is room slightly higher. A foot reaches a little below the feet and objects push nothing out, so
    /// a location at the very height of an object's top would otherwise have no room on it.
    fn fits_higher(&mut self) -> bool {
        self.trace.does(Step::PlaceHigher) && self.fits_at(Vec3::vertical(self.body.foot_radius() / 16))
    }

    /// Whether there is room at `offset` from the accepted position.
    fn fits_at(&mut self, offset: Vec3) -> bool {
        self.body.revert();
        self.body.shift(offset);
        self.fits()
    }

    /// Tries places on ever wider rings around the accepted position, each clockwise from north.
    #[doc(alias = "find_placement_pos")]
    fn search_rings(&mut self) -> bool {
        let radius = self.body.foot_radius();
        let (reach, spacing) =
            if radius < SMALL_FOOT { (SEARCH_REACH / 2, radius) } else { (SEARCH_REACH, radius.max(SEARCH_SPACING)) };
        let rings = if reach > spacing { (reach / spacing).ceil() } else { 0 };
        for ring in 1..=rings {
            let distance = reach * ring / rings;
            let count = 2 * u64::from((Fx::PI * distance / spacing).ceil().unsigned_abs());
            for index in 0..count {
                let heading = Angle(((index << 32) / count) as u32);
                if self.fits_at(heading.forward() * distance) {
                    return true;
                }
            }
        }
        false
    }
}
