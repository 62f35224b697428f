//! Finding room for a body that spawns or teleports.

use super::LANDING_NORMAL_Z;
use super::state::{Mode, Transition};
use super::sub_steps::ATTEMPTS;
use crate::math::{Angle, Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Verdict};

/// A body with a smaller foot than this searches half as far for room.
const SMALL_FOOT: Fx = Fx::lit("0.125");
/// How far a body searches for room, in metres.
const SEARCH_REACH: Fx = Fx::int(4);
/// Any but a small body searches at least this coarsely.
const SEARCH_SPACING: Fx = Fx::lit("0.48");

impl<S: Sink> Transition<'_, '_, S> {
    /// Pushes the body out of the walls, finds it room, and settles it on the ground if there is any near.
    pub fn place(&mut self) -> bool {
        let at = self.check.position;
        self.sink.emit(|| Event::Place { at });
        self.mode = Mode::PushOut;
        let mut verdict = self.test_cells(ATTEMPTS);
        if matches!(verdict, Verdict::Adjusted | Verdict::Slid) {
            verdict = self.test_cells(ATTEMPTS);
        }
        self.mode = Mode::Move;
        if verdict != Verdict::Ok || self.check.cell.is_none() {
            return false;
        }
        self.accept();

        if !self.fits() && !self.fits_higher() && !self.passes(Rule::RingSearch, Self::search_rings) {
            return false;
        }
        self.accept();

        self.allowance = LANDING_NORMAL_Z;
        self.backup = self.check;
        if !self.probe_for_ground(self.mover.step_down, LANDING_NORMAL_Z) {
            self.go_back(Rule::StepDown);
        }
        self.accept();
        self.check.cell.is_some()
    }

    /// Whether there is room at the position being tried. A failure leaves no trace.
    fn fits(&mut self) -> bool {
        self.drop_contact(Rule::CheckRoom);
        let fits = self.has_room(ATTEMPTS) && self.check.cell.is_some();
        if !fits {
            self.drop_contact(Rule::CheckRoom);
            (self.collision_normal, self.hit, self.hit_environment) = (None, None, false);
        }
        fits
    }

    /// Objects push nothing out, and a foot reaches a little below the feet. So in the game a location at the very height
    /// of an object's top has no room on it.
    fn fits_higher(&mut self) -> bool {
        self.try_at(self.current);
        self.shift(Vec3::vertical(self.radius() / 16));
        self.fits()
    }

    fn search_rings(&mut self) -> bool {
        let (reach, spacing) = match self.radius() {
            radius if radius < SMALL_FOOT => (SEARCH_REACH / 2, radius),
            radius => (SEARCH_REACH, radius.max(SEARCH_SPACING)),
        };
        let rings = if reach > spacing { (reach / spacing).ceil() } else { 0 };
        (1..=rings).any(|ring| {
            let distance = reach * ring / rings;
            let count = 2 * u64::from((Fx::PI * distance / spacing).ceil().unsigned_abs());
            (0..count).any(|index| {
                self.try_at(self.current);
                self.shift(Angle(((index << 32) / count) as u32).forward() * distance);
                self.fits()
            })
        })
    }
}
