//! A peer's own player, whose frames must be sent some ticks before their turn.

use std::collections::VecDeque;

use doorstep_script::{Failure, Runner, Script};
use doorstep_sim::replay::{Captions, Flow, InputSource, RunError};
use doorstep_sim::{InputEvent, InputFrame, LoadError, Simulation};

use crate::limits::MAX_FRAME_BYTES;
use crate::messages::{Frame, Offer, script_view_hash};

/// Makes a player's offers.
pub trait Pilot {
    /// Sees each real tick once, from tick 0.
    fn observe(&mut self, simulation: &mut Simulation) -> Result<(), RunError>;

    /// The next offer, unless the pilot is as far ahead as it may be. There is always one for the tick last observed.
    fn offer(&mut self) -> Option<Offer>;
}

/// Plays a script exactly as if there were no network.
///
/// The script runs twice. One runner sees only real ticks, and judges the expectations. A copy runs ahead on a prediction
/// in which the other players do nothing, and each of its offers names what it assumed. When another player spoils the
/// prediction, the host sees that too and throws those offers away, and the copy starts again from the real tick.
pub struct ScriptPilot<'s> {
    number: u32,
    lead: usize,
    real: Runner<'s>,
    ahead: Runner<'s>,
    /// The tick of the latest offer, as far as it can be predicted.
    prediction: Simulation,
    /// The offers for the real tick and those after it.
    planned: VecDeque<Offer>,
    /// The offer for the real tick is new, and has yet to be given.
    replanned: bool,
    /// The prediction has run into an error, which may never come true.
    prediction_failed: bool,
}

impl<'s> ScriptPilot<'s> {
    /// Plays `script` as player `number` of `simulation`, with offers for up to `lead` ticks.
    pub fn new(script: &'s Script, simulation: &Simulation, number: u32, lead: u32) -> Self {
        let real = Runner::as_player(script, number as usize);
        let (ahead, prediction, planned) = (real.clone(), simulation.clone(), VecDeque::new());
        Self {
            number,
            lead: lead as usize,
            real,
            ahead,
            prediction,
            planned,
            replanned: false,
            prediction_failed: false,
        }
    }

    /// The expectations that have failed on real ticks.
    pub fn failures(&self) -> &[Failure] {
        self.real.failures()
    }

    /// The notes on the marks of real ticks.
    pub fn captions(&self) -> Captions {
        self.real.captions()
    }

    /// Whether the script has come to its end on a real tick.
    pub fn is_done(&self) -> bool {
        self.real.is_done()
    }

    fn look_ahead(&mut self) -> Result<Offer, RunError> {
        let last = self.planned.back().expect("a tick is observed before anything is offered");
        let Some(frame) = &last.frame else {
            return Ok(Offer { tick: last.tick + 1, assumed_hash: None, frame: None });
        };
        let mut frames = vec![InputFrame::IDLE; self.number as usize];
        frames.push(frame.0.clone());
        self.prediction.step(&frames)?;
        let frame = next_frame(&mut self.ahead, &mut self.prediction, self.number)?;
        Ok(Offer { tick: last.tick + 1, assumed_hash: Some(script_view_hash(&self.prediction, self.number)), frame })
    }
}

fn next_frame(runner: &mut Runner<'_>, simulation: &mut Simulation, number: u32) -> Result<Option<Frame>, RunError> {
    let mut frames = vec![InputFrame::IDLE; number as usize + 1];
    let flow = runner.next(simulation, &mut frames)?;
    let frame = Frame(frames.swap_remove(number as usize));
    if flow == Flow::Stop {
        return Ok(None);
    }
    if !frame.fits() {
        let cause =
            format!("a session allows {MAX_FRAME_BYTES} bytes of input a tick; put a `wait 1` among these events");
        return Err(LoadError::new(format_args!("the script's tick {}", simulation.state().tick + 1), cause).into());
    }
    Ok(Some(frame))
}

impl Pilot for ScriptPilot<'_> {
    fn observe(&mut self, simulation: &mut Simulation) -> Result<(), RunError> {
        let frame = next_frame(&mut self.real, simulation, self.number)?;
        self.planned.pop_front();
        if !self.planned.front().is_some_and(|offer| offer.holds_for(simulation, self.number)) {
            self.planned.clear();
            self.planned.push_back(Offer { tick: simulation.state().tick, assumed_hash: None, frame });
            (self.replanned, self.prediction_failed) = (true, false);
            if self.lead > 1 {
                self.ahead = self.real.clone();
                self.prediction.state_mut().clone_from(simulation.state());
            }
        }
        Ok(())
    }

    fn offer(&mut self) -> Option<Offer> {
        if !std::mem::take(&mut self.replanned) {
            if self.planned.len() >= self.lead || self.prediction_failed {
                return None;
            }
            let offer = self.look_ahead().inspect_err(|_| self.prediction_failed = true).ok()?;
            self.planned.push_back(offer);
        }
        self.planned.back().cloned()
    }
}

/// Plays what a person does, a fixed number of ticks later.
pub struct KeyPilot {
    lead: u32,
    /// The next tick to make an offer for, and the first for which it is too early.
    ticks: std::ops::Range<u32>,
    /// The keys that are held, and the looks and events that have not been offered yet.
    input: InputFrame,
}

impl KeyPilot {
    /// Makes offers for up to `lead` ticks.
    pub fn new(lead: u32) -> Self {
        Self { lead, ticks: 0..0, input: InputFrame::IDLE }
    }

    /// Takes what the person has done since the last call. No look or event is lost while the session stalls.
    pub fn press(&mut self, frame: &InputFrame) {
        const MAX_WAITING_EVENTS: usize = 64;
        let mut events: Vec<InputEvent> = std::mem::take(&mut self.input.events);
        events.extend(frame.events.iter().take(MAX_WAITING_EVENTS - events.len()));
        self.input = InputFrame { look: self.input.look.wrapping_add(frame.look), events, ..*frame };
    }
}

impl Pilot for KeyPilot {
    fn observe(&mut self, simulation: &mut Simulation) -> Result<(), RunError> {
        self.ticks.end = simulation.state().tick + self.lead;
        Ok(())
    }

    fn offer(&mut self) -> Option<Offer> {
        let tick = self.ticks.next()?;
        let mut frame = Frame(self.input.clone());
        while !frame.fits() {
            frame.0.events.pop();
        }
        self.input.events.drain(..frame.0.events.len());
        self.input.look = 0;
        Some(Offer { tick, assumed_hash: None, frame: Some(frame) })
    }
}
