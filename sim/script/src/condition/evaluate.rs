//! Whether a condition holds, and what is so instead.

use std::cell::RefCell;

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::transition::EYE_HEIGHT;
use doorstep_physics::world::{Body, BodySpec, LandblockId, Object, ObjectId, Position};

use super::{AXES, Bound, Condition, Quality, Test};
use crate::navigate::{cell_label, rooms_called};
use crate::object_name::ObjectName;
use crate::target::Target;
use doorstep_replay::{RunError, StuckVerdict, is_blocked};

impl Condition {
    /// Whether the condition is true of a player just now. An x and a y are in the frame of `home` unless they name a
    /// landblock. Of a player who is not in the world no test is true, but a test of an object needs no player. The
    /// simulation's state and reports stay as they are.
    ///
    /// # Errors
    /// If it names an object that is not there, or the world cannot be read.
    pub fn holds(&self, simulation: &mut Simulation, player: usize, home: LandblockId) -> Result<bool, RunError> {
        self.holds_again(simulation, player, home, &RefCell::default())
    }

    /// [`holds`](Self::holds), for a caller who asks of one player on every tick, and keeps its `verdict` meanwhile.
    pub(crate) fn holds_again(
        &self,
        simulation: &mut Simulation,
        player: usize,
        home: LandblockId,
        verdict: &RefCell<StuckVerdict>,
    ) -> Result<bool, RunError> {
        Ok(self.first_unmet(simulation, player, home, verdict)?.is_none())
    }

    /// What is so instead, such as `z is 90.950`, if it does not [hold](Self::holds).
    ///
    /// # Errors
    /// As for [`holds`](Self::holds).
    pub fn mismatch(
        &self,
        simulation: &mut Simulation,
        player: usize,
        home: LandblockId,
    ) -> Result<Option<String>, RunError> {
        let verdict = &RefCell::default();
        let Some((test, wanted)) = self.first_unmet(simulation, player, home, verdict)? else { return Ok(None) };
        Subject::of(simulation, player, home, verdict).describe(test, !wanted).map(Some)
    }

    /// Whether the condition holds only of a body that is stuck.
    pub fn asks_for_stuck(&self) -> bool {
        self.terms.contains(&(Test::Is(Quality::Stuck), true))
    }

    /// Whether the condition is `stuck` and nothing more.
    pub fn is_just_stuck(&self) -> bool {
        self.terms.len() == 1 && self.asks_for_stuck()
    }

    fn first_unmet(
        &self,
        simulation: &mut Simulation,
        player: usize,
        home: LandblockId,
        verdict: &RefCell<StuckVerdict>,
    ) -> Result<Option<&(Test, bool)>, RunError> {
        let mut subject = Subject::of(simulation, player, home, verdict);
        for term @ (test, wanted) in &self.terms {
            if subject.passes(test)? != *wanted {
                return Ok(Some(term));
            }
        }
        Ok(None)
    }
}

/// A player, or an object that a test names.
struct Subject<'a> {
    simulation: &'a mut Simulation,
    number: usize,
    player: Object,
    home: LandblockId,
    verdict: &'a RefCell<StuckVerdict>,
}

impl<'a> Subject<'a> {
    fn of(
        simulation: &'a mut Simulation,
        number: usize,
        home: LandblockId,
        verdict: &'a RefCell<StuckVerdict>,
    ) -> Self {
        let player = simulation.state().players.get(number).filter(|player| player.present).cloned();
        let player = player.unwrap_or_else(|| {
            let mut absent = Object::player(BodySpec::default(), Body::at(Position::new(home.cell(1), Vec3::ZERO)));
            absent.present = false;
            absent
        });
        Self { simulation, number, player, home, verdict }
    }

    /// The object called `name`, as the subject of a test.
    fn turn_to(&mut self, name: &ObjectName) -> Result<Subject<'_>, RunError> {
        let player = name.find_object(self.simulation, &self.player.body.position, |_| true)?;
        Ok(Subject { simulation: self.simulation, number: self.number, player, home: self.home, verdict: self.verdict })
    }

    fn feet(&self, frame: Option<LandblockId>) -> Vec3 {
        self.player.body.position.origin_in(frame.unwrap_or(self.home).cell(1))
    }

    fn distance(&mut self, target: &Target) -> Result<Fx, RunError> {
        Ok(target.way_from(&self.player.body.position, self.home, self.simulation)?.length())
    }

    /// How far from the eyes a camera gets that is pulled toward a point of the body's landblock.
    fn camera_distance(&mut self, toward: Vec3) -> Result<Fx, RunError> {
        let (at, (streamer, state)) = (self.player.body.position, self.simulation.streamer_and_state());
        let camera = streamer.with(|world| world.place_camera(&state.objects, &at, toward))?;
        Ok((camera.origin_in(at.cell) - at.origin - Vec3::vertical(EYE_HEIGHT)).length())
    }

    fn held(&self) -> Vec<ObjectId> {
        let taken = self.simulation.state().objects.taken.iter();
        taken.filter(|&&(_, holder)| holder as usize == self.number).map(|&(item, _)| item).collect()
    }

    fn passes(&mut self, test: &Test) -> Result<bool, RunError> {
        let (at, selection) = (self.player.body.position, self.player.selection);
        Ok(match test {
            Test::Of(name, test) => match self.turn_to(name) {
                Ok(mut subject) => subject.passes(test)?,
                Err(RunError::Object(_)) if **test == Test::Is(Quality::Present) => false,
                Err(error) => return Err(error),
            },
            _ if !self.player.present => false,
            Test::Cell(cell) => at.cell == *cell,
            Test::In(room) => {
                let rooms = rooms_called(&**self.simulation.streamer().source(), room, at.cell.landblock());
                rooms.map_err(RunError::Object)?.contains(&at.cell)
            }
            Test::Axis(axis, bound, frame) => match (self.feet(*frame).to_array()[*axis], *bound) {
                (found, Bound::Within(value, tolerance)) => (found - value).abs() <= tolerance,
                (found, Bound::Above(value)) => found > value,
                (found, Bound::Below(value)) => found < value,
            },
            Test::Near(target, within) => self.distance(target)? <= *within,
            Test::Heading(heading, within) => {
                Angle(((at.heading - *heading).0 as i32).unsigned_abs()).to_degrees() <= *within
            }
            &Test::Camera(toward, distance, within) => (self.camera_distance(toward)? - distance).abs() <= within,
            Test::Is(quality) => self.is(*quality)?,
            Test::Selected(None) => selection.is_none(),
            Test::Selected(Some(name)) => {
                Some(name.find(self.simulation, &at, |id| Some(id) == selection)?.0) == selection
            }
            Test::Door(name, open) => name.find_door(self.simulation, &at)?.1 == *open,
            Test::Holding(None) => self.held().is_empty(),
            Test::Holding(Some(name)) => {
                let held = self.held();
                held.contains(&name.find(self.simulation, &at, |id| held.contains(&id))?.0)
            }
        })
    }

    fn is(&self, quality: Quality) -> Result<bool, RunError> {
        let (body, state) = (&self.player.body, self.simulation.state());
        Ok(match quality {
            Quality::Grounded => body.is_grounded(),
            Quality::Airborne => !body.is_grounded(),
            Quality::Resting => body.is_grounded() && body.velocity == Vec3::ZERO && !self.player.legs.is_moving(),
            // The reports at tick 0 may be those of an earlier run.
            Quality::Blocked => {
                let report = self.simulation.reports().get(self.number).filter(|_| state.tick > 0);
                report.is_some_and(|report| is_blocked(&self.player, report))
            }
            Quality::Stuck => self.verdict.borrow_mut().is_stuck(self.simulation, self.number)?,
            Quality::Indoors => body.position.cell.is_indoor(),
            Quality::Outdoors => !body.position.cell.is_indoor(),
            Quality::Present => true,
        })
    }

    /// What a test that came out as `passed` looked at.
    fn describe(&mut self, test: &Test, passed: bool) -> Result<String, RunError> {
        let (body, not) = (self.player.body, if passed { "" } else { "not " });
        let place = |feet: Vec3| format!("[{:.3} {:.3} {:.3}]", feet.x, feet.y, feet.z);
        Ok(match test {
            Test::Of(name, test) if **test == Test::Is(Quality::Present) => format!("{name} is {not}present"),
            Test::Of(name, test) => format!("for {name}, {}", self.turn_to(name)?.describe(test, passed)?),
            _ if !self.player.present => "the player is not in the world".into(),
            Test::Cell(_) | Test::In(_) => {
                let cell = cell_label(&**self.simulation.streamer().source(), body.position.cell);
                format!("the cell is {cell}, at {}", place(body.position.origin))
            }
            Test::Axis(axis, _, frame) => format!("{} is {:.6}", AXES[*axis], self.feet(*frame).to_array()[*axis]),
            Test::Near(target, _) => {
                let frame = if let Target::Point { frame, .. } = target { *frame } else { None };
                format!("the body is at {}, {:.3} m away", place(self.feet(frame)), self.distance(target)?)
            }
            Test::Heading(..) => format!("the heading is {:.3}", body.position.heading.to_degrees()),
            &Test::Camera(toward, ..) => format!("the camera gets {:.4} m", self.camera_distance(toward)?),
            Test::Is(_) => {
                format!("the body is {not}{test}, at {} {}", body.position.cell, place(body.position.origin))
            }
            Test::Selected(_) => format!("{} is selected", self.names(self.player.selection.as_slice().to_vec())?),
            Test::Door(name, open) => format!("{name} is {}", if *open == passed { "open" } else { "closed" }),
            Test::Holding(_) => format!("the player holds {}", self.names(self.held())?),
        })
    }

    fn names(&mut self, objects: Vec<ObjectId>) -> Result<String, RunError> {
        let (streamer, state) = self.simulation.streamer_and_state();
        let names: Vec<_> = streamer.ask(|view| {
            let name =
                |&id| state.object(view, id).map_or(format!("{id}"), |object| format!("\"{}\" ({id})", object.name()));
            objects.iter().map(name).collect()
        })?;
        Ok(if names.is_empty() { "nothing".into() } else { names.join(", ") })
    }
}
