//! What the window keeps of the ticks that it is shown.

use doorstep_io::probing::ProbeLog;
use doorstep_physics::probe::Probe;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{
    CellId, Event, EventKind, InputEvent, InputFrame, ObjectId, Position, Refusal, Report, Simulation, State,
};
use doorstep_tools::diagnose::ProbeLine;

use super::history::History;

/// What came of something that the followed player did once, or that another player has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Marked(u32),
    Used(ObjectId),
    /// The player tried to use what it has selected, or nothing, and could not.
    NotUsed(Option<ObjectId>),
    /// This lock, lever or portal would not work for it.
    Refused(ObjectId, Refusal),
    NoRoom(Position),
    /// The player was put in this room, although its location named another cell.
    Corrected(CellId),
    Left(usize),
}

pub struct Watch {
    pub previous: State,
    pub current: State,
    /// The number of the player whom the camera follows.
    pub followed: usize,
    pub history: History,
    pub log: ProbeLog,
    /// The lines of the current tick.
    pub lines: Vec<ProbeLine>,
    /// The current tick's probe events, from which the lines are made again when another probe is switched on.
    probes: Vec<Probe>,
    pub news: Vec<News>,
    /// The tick of each mark that the followed player was seen to make.
    pub marks: Vec<u32>,
    /// The followed player's `look` in the current tick, and in all ticks seen.
    pub last_look: i16,
    pub total_look: i64,
}

impl Watch {
    pub fn new(state: &State, followed: usize, history: History, log: ProbeLog) -> Self {
        let (previous, current) = (state.clone(), state.clone());
        let (lines, probes, news, marks) = Default::default();
        Self { previous, current, followed, history, log, lines, probes, news, marks, last_look: 0, total_look: 0 }
    }

    /// Makes the lines of the current tick, at which `simulation` must be.
    pub fn probe(&mut self, simulation: &Simulation) {
        self.lines = self.log.prober.lines(simulation, &self.probes);
        if self.log.wants_probes(self.current.tick) {
            self.log.print(&self.lines);
        }
    }

    fn gather_news(&mut self, input: &InputFrame, report: &Report, events: &[Event]) {
        let player = &self.current.players[self.followed];
        let selection = player.selection;
        let refusal = events.iter().find_map(|event| match event.kind {
            EventKind::Refused(id, why) if event.object == player.id => Some(News::Refused(id, why)),
            _ => None,
        });
        self.news.extend(refusal);
        self.news.extend(input.events.iter().filter_map(|event| match *event {
            InputEvent::Mark => Some(News::Marked(self.current.tick)),
            InputEvent::Use if refusal.is_none() => Some(report.used.map_or(News::NotUsed(selection), News::Used)),
            InputEvent::Teleport(to) if report.placed == Some(false) => Some(News::NoRoom(to)),
            InputEvent::Teleport(_) | InputEvent::Join(_) => report.corrected_cell.map(News::Corrected),
            _ => None,
        }));
        self.marks.extend(input.events.iter().filter(|&&event| event == InputEvent::Mark).map(|_| self.current.tick));
        for (number, (before, now)) in self.previous.players.iter().zip(&self.current.players).enumerate() {
            if before.present && !now.present {
                self.news.push(News::Left(number));
            }
        }
    }
}

impl Observer for Watch {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        (self.previous, self.current) = (simulation.state().clone(), simulation.state().clone());
        self.probes.clear();
        self.probe(simulation);
        if self.current.tick >= self.history.end { self.history.begin(simulation) } else { Ok(Flow::Continue) }
    }

    /// Always, so that a probe that is switched on has something to say about the tick on screen.
    fn wants_probes(&self, _: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        (self.previous, self.current, self.probes) = (tick.before.clone(), tick.state().clone(), tick.probes.to_vec());
        self.probe(tick.simulation);
        if let Some((input, report)) = tick.inputs.get(self.followed).zip(tick.simulation.reports().get(self.followed))
        {
            (self.last_look, self.total_look) = (input.look, self.total_look + i64::from(input.look));
            self.gather_news(input, report, tick.simulation.events());
        }
        if self.current.tick > self.history.end { self.history.observe(tick) } else { Ok(Flow::Continue) }
    }
}
