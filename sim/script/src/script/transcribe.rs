//! Writes down any run as a script that gives the same states.

use std::sync::Arc;

use doorstep_physics::math::{Fx, is_in_range};
use doorstep_physics::stream::{Streamer, WorldSource};
use doorstep_physics::tick::{Command, InputEvent, InputFrame, MAX_RUN_RATE, Placement, Start};
use doorstep_physics::world::{Legs, Objects, TouchRecords};

use super::activity::Activity;
use super::body::BodySetting;
use super::commands::CommandStep;
use super::step::{Held, KEYS, Span, Step};
use super::{Line, ObjectState, PlayerScript, Script};
use crate::object_name::ObjectName;
use doorstep_replay::{Captions, Entrant, Opening, TickInputs};

fn unnumbered<T>(item: T) -> Line<T> {
    Line { number: 0, item }
}

impl Script {
    /// The script that begins with `opening` and plays these inputs, tick after tick. To begin at a later tick of a
    /// run, pass [`Opening::of_state`] and the inputs after it.
    pub fn of_inputs(opening: &Opening, ticks: &[TickInputs]) -> Self {
        let mut players: Vec<_> = opening.players.iter().map(PlayerScript::of).collect();
        if players.is_empty() {
            players.push(PlayerScript { absent: true, ..PlayerScript::default() });
        }
        let doors = opening.objects.toggled.iter().map(|&door| (ObjectState::Toggled(ObjectName::Id(door)), 0));
        let items =
            opening.objects.taken.iter().map(|&(item, holder)| (ObjectState::Holding(ObjectName::Id(item)), holder));
        let closing = opening.objects.closing.iter().map(|&door| (ObjectState::Closing(ObjectName::Id(door)), 0));
        let mechanisms = opening.objects.mechanisms().iter().map(|&state| (ObjectState::Mechanism(state), 0));
        for (object_state, player) in doors.chain(closing).chain(items).chain(mechanisms) {
            if let Some(part) = players.get_mut(player as usize) {
                part.object_states.push(unnumbered(object_state));
            }
        }
        let idle = InputFrame::IDLE;
        players[0].append_commands(&commands_for(&opening.objects));
        for TickInputs { commands, frames } in ticks {
            players[0].append_commands(commands);
            for (player, part) in players.iter_mut().enumerate() {
                part.append(frames.get(player).unwrap_or(&idle));
            }
        }
        Self { file: "script".into(), solid_players: opening.solid_players, players, ..Self::default() }
    }

    /// Leaves out of each `add` whatever the object's shape says anyway in `world`.
    pub fn shorten_objects(&mut self, world: Arc<dyn WorldSource>) {
        let mut streamer = Streamer::new(world);
        for step in self.players.iter_mut().flat_map(|part| &mut part.steps) {
            if let Step::Command(CommandStep::Add(object)) = &mut step.item {
                object.shorten(&mut streamer);
            }
        }
    }

    /// Puts notes on the marks of a script [of the inputs](Self::of_inputs) after tick `from` of their run.
    pub fn add_notes(&mut self, captions: &Captions, from: u32) {
        for (part, player) in self.players.iter_mut().zip(0..) {
            let mut tick = from + 1;
            for Line { item: step, .. } in &mut part.steps {
                match (&*step, captions.note(tick, player)) {
                    (Step::Hold(_, Span::Ticks(ticks)), _) => tick += ticks,
                    (Step::Event(InputEvent::Mark), Some(note)) => *step = Step::Note(note.into()),
                    _ => {}
                }
            }
        }
    }
}

impl PlayerScript {
    fn of(entrant: &Entrant) -> Self {
        // The gait is always stated, since the usual one depends on the rules.
        let steady = entrant.spec.gait.motion_table().is_none().then_some(BodySetting::Animated(false));
        let touches = if matches!(entrant.start, Start::Spawn(_)) { TouchRecords::default() } else { entrant.touches };
        Self {
            activity: Activity { steering: entrant.steering, touches },
            body: BodySetting::all_for(entrant.spec).into_iter().chain(steady).map(unnumbered).collect(),
            start: (entrant.start != Start::Absent).then(|| unnumbered(entrant.start)),
            absent: entrant.left || entrant.start == Start::Absent,
            run_rate: Some(entrant.run_rate).filter(|&rate| rate != entrant.spec.run_rate()),
            animation: entrant
                .legs
                .animation
                .filter(|_| entrant.legs != Legs::at_rest(entrant.spec.gait))
                .map(unnumbered),
            object_states: entrant
                .selection
                .map(|id| unnumbered(ObjectState::Selected(ObjectName::Id(id))))
                .into_iter()
                .collect(),
            ..Self::default()
        }
    }

    fn append_commands(&mut self, commands: &[Command]) {
        self.steps.extend(commands.iter().map(|command| unnumbered(Step::Command(CommandStep::of(command)))));
    }

    fn append(&mut self, frame: &InputFrame) {
        self.steps.extend(frame.events.iter().filter_map(step_for).map(unnumbered));
        let mut axes = [frame.forward, frame.sidestep, frame.turn, frame.look];
        let by_keys = (0..3).all(|axis| axes[axis] == 0 || KEYS.iter().any(|key| (key.1, key.2) == (axis, axes[axis])));
        let goes_on = |steps: &[Line<Step>], axes| matches!(steps.last(), Some(Line { item: Step::Hold(held, _), .. }) if held.axes == axes);
        // A look that starts a stretch reads best as a turn. One within a stretch, as from a mouse, stays in its frame.
        let within_stretch = match &self.steps[..] {
            [.., Line { item: Step::Hold(held, Span::Ticks(ticks)), .. }] => held.axes[3] != 0 || *ticks == 1,
            _ => false,
        };
        if frame.look != 0 && by_keys && !within_stretch && !goes_on(&self.steps, axes) {
            self.steps.push(unnumbered(Step::Turn(std::mem::take(&mut axes[3]))));
        }
        // Such a script never leaves the walking pace, and standing still is the same at any.
        let run = match (by_keys && axes[3] == 0, frame.run) {
            (true, _) if axes == [0; 4] => None,
            (true, run) => run.then_some(true),
            (false, run) => Some(run),
        };
        match self.steps.last_mut() {
            Some(Line { item: Step::Hold(held, Span::Ticks(ticks)), .. }) if *held == (Held { axes, run }) => {
                *ticks += 1
            }
            _ => self.steps.push(unnumbered(Step::Hold(Held { axes, run }, Span::Ticks(1)))),
        }
    }
}

/// The commands that add, change and remove objects so that they are as in `objects`.
fn commands_for(objects: &Objects) -> Vec<Command> {
    let add = |object: &doorstep_physics::world::Object| Command::Add(object.clone(), Placement::Forced);
    let resting = objects
        .resting_and_removed()
        .map(|(id, entry)| entry.map_or(Command::Remove(id), |resting| add(&resting.object)));
    resting.chain(objects.moving().iter().map(add)).collect()
}

/// Scripts refuse values that the physics would cut or ignore, so those are written as what they come to.
fn step_for(event: &InputEvent) -> Option<Step> {
    Some(Step::Event(match *event {
        InputEvent::Join(at) | InputEvent::Teleport(at) | InputEvent::Correct(at) | InputEvent::Reported(at)
            if !is_in_range(at.origin) || !at.cell.is_valid() =>
        {
            return None;
        }
        InputEvent::Jump(power) => InputEvent::Jump(power.clamp(Fx::ZERO, Fx::ONE)),
        InputEvent::RunRate(rate) => InputEvent::RunRate(rate.clamp(Fx::ZERO, MAX_RUN_RATE)),
        InputEvent::Pick(toward) if !is_in_range(toward) => InputEvent::Select(None),
        InputEvent::Select(Some(id)) => return Some(Step::Select(ObjectName::Id(id))),
        other => other,
    }))
}
