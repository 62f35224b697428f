//! Whole ticks, and recording them.

use std::ffi::c_char;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use doorstep_sim::load::WorldOrigin;
use doorstep_sim::{BodySpec, Command, Gait, InputFrame, Outcome, Simulation, Start};

use crate::body::{DoorstepBody, DoorstepMover};
use crate::entities::{self, DoorstepEntity};
use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::input::{DoorstepEvent, DoorstepInput, fill_frames, no_such_player};
use crate::numbers::{DoorstepPosition, to_double, to_fixed};
use crate::pointers::{Output, borrow, deliver, free, slice, text};
use crate::recording::Recording;
use crate::reports::Reports;
use crate::world::DoorstepWorld;

/// How many steps make a second.
pub const DOORSTEP_TICKS_PER_SECOND: u32 = 30;
const _: () = assert!(DOORSTEP_TICKS_PER_SECOND as i64 == doorstep_sim::TICKS_PER_SECOND as i64);

/// Players and objects in a world, which move a tick at a time. It has its own doors, which begin as the world's files have them.
pub struct DoorstepSimulation(Mutex<Run>);

pub struct Run {
    /// It is empty while the recording has the run.
    simulation: Simulation,
    pub reports: Reports,
    origin: WorldOrigin,
    frames: Vec<InputFrame>,
    recording: Option<Recording>,
}

impl Run {
    pub unsafe fn lock<'a>(handle: *mut DoorstepSimulation) -> Result<MutexGuard<'a, Self>> {
        Ok(unsafe { borrow(handle, "simulation") }?.0.lock()?)
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        match &mut self.recording {
            Some(recording) => recording.driver.simulation_mut(),
            None => &mut self.simulation,
        }
    }

    /// The tick at which the recording began, from which the simulation counts its own, if there is a recording.
    pub fn first_recorded_tick(&self) -> Option<u32> {
        self.recording.as_ref().map(|recording| recording.first_tick)
    }

    pub fn apply(&mut self, command: &Command) -> Result<Option<Outcome>> {
        let simulation = self.recording.as_mut().map_or(&mut self.simulation, |it| it.driver.simulation_mut());
        let outcome = simulation.apply(command)?;
        self.reports.add(simulation.events());
        Ok(outcome)
    }

    fn finish_recording(&mut self) -> Result<()> {
        let finished;
        (self.simulation, finished) = self.recording.take().ok_or_else(not_recording)?.finish();
        finished
    }

    /// A recording holds only inputs and commands, so nothing else may change the state while one is being made.
    pub fn ensure_not_recording(&self) -> Result<()> {
        match self.recording {
            Some(_) => Err(Error::new(DoorstepStatus::WrongState, "the simulation is recording; finish that first")),
            None => Ok(()),
        }
    }

    fn add_player(&mut self, spec: &DoorstepBodySpec, start: Start) -> Result<u32> {
        self.ensure_not_recording()?;
        let number = self.simulation.add_player(spec.read()?, start)?;
        self.reports.add(self.simulation.events());
        Ok(number)
    }

    fn step(&mut self, inputs: &[DoorstepInput], events: &[DoorstepEvent]) -> Result<()> {
        let players = self.simulation().state().players.len();
        self.frames.resize(players, InputFrame::IDLE);
        fill_frames(&mut self.frames, inputs, events)?;
        let Some(recording) = &mut self.recording else {
            self.simulation.step(&self.frames)?;
            self.reports.add_step(self.simulation.events());
            return Ok(());
        };
        let stepped = recording.step(&self.frames);
        let is_unwritten = stepped.as_ref().is_err_and(|error| error.status == DoorstepStatus::Io);
        if stepped.is_ok() || is_unwritten {
            self.reports.add_step(recording.driver.simulation().events());
        }
        if is_unwritten {
            // The caller is told of the first error.
            let _ = self.finish_recording();
        }
        stepped
    }
}

pub fn not_recording() -> Error {
    Error::new(DoorstepStatus::WrongState, "the simulation is not recording")
}

impl Drop for Run {
    fn drop(&mut self) {
        // There is nobody to tell of an error, and the file then reads as cut short.
        let _ = self.finish_recording();
    }
}

/// A player's size, habits and skills.
#[repr(C)]
pub struct DoorstepBodySpec {
    /// Its spheres, step heights and habits, at scale 1.
    pub mover: DoorstepMover,
    /// Multiplies its size, its step heights and its speed on the ground. From 0.05 to 20.
    pub scale: f64,
    /// What it carries, over what it can. Beyond 1 it runs and jumps less well, and from 2 on it cannot jump.
    pub burden: f64,
    /// The share of its own velocity that it loses in a second on the ground.
    pub friction: f64,
    /// Sets the rate at which it starts out running.
    pub run_skill: u16,
    /// Sets how high it jumps.
    pub jump_skill: u16,
    /// It starts and stops as the game's human does, by its animations. Otherwise it moves at a constant speed.
    pub animated: bool,
}

impl DoorstepBodySpec {
    fn read(&self) -> Result<BodySpec> {
        Ok(BodySpec {
            mover: self.mover.read()?,
            scale: to_fixed(self.scale, "scale")?,
            burden: to_fixed(self.burden, "burden")?,
            friction: to_fixed(self.friction, "friction")?,
            run_skill: self.run_skill,
            jump_skill: self.jump_skill,
            gait: if self.animated { Gait::HUMAN } else { Gait::Steady },
        })
    }
}

/// The game's human, as a script has it by default: no run skill, a jump skill of 300, and a constant speed.
#[unsafe(no_mangle)]
pub extern "C" fn doorstep_body_spec_human() -> DoorstepBodySpec {
    let BodySpec { mover, scale, burden, friction, run_skill, jump_skill, gait: _ } = BodySpec::default();
    let [scale, burden, friction] = [scale, burden, friction].map(to_double);
    DoorstepBodySpec { mover: mover.into(), scale, burden, friction, run_skill, jump_skill, animated: false }
}

/// Makes a simulation at tick 0, with no players. In the game, players are not solid to each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_new(
    world: *const DoorstepWorld,
    solid_players: bool,
    simulation: *mut *mut DoorstepSimulation,
) -> DoorstepStatus {
    guard(|| {
        let (world, handle) = unsafe { (borrow(world, "world")?, Output::new(simulation, "simulation")?) };
        let mut simulation = Simulation::new(world.source.clone());
        simulation.state_mut().solid_players = solid_players;
        let run = Run {
            simulation,
            reports: Reports::default(),
            origin: world.origin.clone(),
            frames: Vec::new(),
            recording: None,
        };
        handle.hand_over(DoorstepSimulation(Mutex::new(run)))
    })
}

/// Frees a simulation, and finishes its recording if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_free(simulation: *mut DoorstepSimulation) {
    unsafe { free(simulation) }
}

/// Adds a player at rest at `at`, or as near as there is room. Players are numbered from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_spawn(
    simulation: *mut DoorstepSimulation,
    spec: *const DoorstepBodySpec,
    at: DoorstepPosition,
    number: *mut u32,
) -> DoorstepStatus {
    guard(|| {
        let (spec, number) = unsafe { (borrow(spec, "spec")?, Output::new(number, "number")?) };
        number.set(unsafe { Run::lock(simulation) }?.add_player(spec, Start::Spawn(at.read_in_range()?))?)
    })
}

/// Adds a player with exactly this body, such as one that `doorstep_move` has been moving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_add_body(
    simulation: *mut DoorstepSimulation,
    spec: *const DoorstepBodySpec,
    body: *const DoorstepBody,
    number: *mut u32,
) -> DoorstepStatus {
    guard(|| {
        let (spec, number) = unsafe { (borrow(spec, "spec")?, Output::new(number, "number")?) };
        let (mut run, body) = unsafe { (Run::lock(simulation)?, borrow(body, "body")?.read()?) };
        body.validate()?;
        let cell = body.position.cell;
        if !run.simulation().streamer_mut().with(|world| world.has_cell(cell))? {
            return Err(Error::no_cell(cell));
        }
        number.set(run.add_player(spec, Start::Body(body))?)
    })
}

/// Advances by one tick. `inputs` are in order of player, and players beyond them are idle. A player's events apply in
/// order, before its input.
///
/// With `DOORSTEP_STATUS_IO` the tick was taken, and the recording has ended there. With any other error it was not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_step(
    simulation: *mut DoorstepSimulation,
    inputs: *const DoorstepInput,
    input_count: usize,
    events: *const DoorstepEvent,
    event_count: usize,
) -> DoorstepStatus {
    guard(|| {
        let (inputs, events) =
            unsafe { (slice(inputs, input_count, "inputs")?, slice(events, event_count, "events")?) };
        unsafe { Run::lock(simulation) }?.step(inputs, events)
    })
}

/// A player of a simulation.
#[repr(C)]
pub struct DoorstepPlayer {
    /// Its body, which stays as it was while the player is not in the world.
    pub body: DoorstepBody,
    /// How many times 4 m/s it runs.
    pub run_rate: f64,
    /// The entity that it has selected, if `has_selection`.
    pub selection: u32,
    /// Whether `selection` is set.
    pub has_selection: bool,
    /// It is in the world.
    pub present: bool,
}

/// The player with this number, as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_player(
    simulation: *mut DoorstepSimulation,
    number: u32,
    player: *mut DoorstepPlayer,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, output) = unsafe { (Run::lock(simulation)?, Output::new(player, "player")?) };
        let player = run.simulation().state().players.get(number as usize).ok_or_else(|| no_such_player(number))?;
        output.set(DoorstepPlayer {
            body: player.body.into(),
            run_rate: to_double(player.run_rate),
            selection: player.selection.map_or(0, |entity| entity.0),
            has_selection: player.selection.is_some(),
            present: player.present,
        })
    })
}

/// `doorstep_world_entities`, with doors and items as the players have left them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_entities(
    simulation: *mut DoorstepSimulation,
    landblock: u16,
    entities: *mut DoorstepEntity,
    capacity: usize,
    count: *mut usize,
) -> DoorstepStatus {
    guard(|| {
        let mut run = unsafe { Run::lock(simulation) }?;
        let (streamer, state) = run.simulation().streamer_and_state();
        let found = streamer.with(|world| entities::list(world, &state.objects, landblock))?;
        unsafe { deliver(found.into_iter(), entities, capacity, count, "entities") }
    })
}

/// Records every tick and command from now on in a new file, which the `doorstep` command replays and explains. The present state
/// is its tick 0. A file that exists is never replaced, and a crash loses less than a second.
///
/// Until it is finished no player can be added, and no state can be restored. Objects come and go as ever.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_start_recording(
    simulation: *mut DoorstepSimulation,
    path: *const c_char,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, path) = unsafe { (Run::lock(simulation)?, text(path, "path")?) };
        run.ensure_not_recording()?;
        run.recording = Some(Recording::start(Path::new(path), &run.origin, &run.simulation)?);
        run.simulation = Simulation::new(run.simulation.streamer().source().clone());
        Ok(())
    })
}

/// Ends the recording with the last step, and closes its file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_finish_recording(simulation: *mut DoorstepSimulation) -> DoorstepStatus {
    guard(|| unsafe { Run::lock(simulation) }?.finish_recording())
}
