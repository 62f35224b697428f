//! One body's move in plain words.

use std::fmt;

use doorstep_audit::{Inspector, TOLERANCE};
use doorstep_physics::probe::{Event, Rule, Verdict};
use doorstep_physics::transition::Body;

use super::fields::decimals;
use super::nesting::{Node, nest};
use super::sentences::MoveDescriber;
use super::subject::Subject;
use super::suspects::{Suspect, suspects_of_move};
use super::words::{cell_name, compass, way};

/// What happened to one body, and why. It prints as a few short paragraphs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// What the body's player asked for, if it has one.
    pub input: Option<String>,
    /// How the body stood before.
    pub before: String,
    /// The move, a line a sentence, with details indented.
    pub steps: Vec<String>,
    /// How the body stands now.
    pub after: String,
    /// Why the body ended there.
    pub why: String,
    /// The likely reasons, if the body has ended where an invariant is broken.
    pub suspects: Vec<Suspect>,
}

impl Account {
    /// Describes the move whose `events` took a body from `before` to where `subject` is.
    pub fn of_move(inspector: &mut Inspector, subject: &Subject<'_>, before: &Body, events: &[Event]) -> Self {
        Self::new(inspector, subject, Some(Subject { body: *before, ..*subject }), events, None)
    }

    pub(super) fn new(
        inspector: &mut Inspector,
        subject: &Subject<'_>,
        before: Option<Subject<'_>>,
        events: &[Event],
        earlier: Option<&(u32, String)>,
    ) -> Self {
        let (nodes, mut steps) = (nest(events), Vec::new());
        MoveDescriber::new(subject.world, subject.objects)
            .describe(&nodes)
            .iter()
            .for_each(|sentence| sentence.write(0, &mut steps));
        Self {
            input: None,
            before: before.map_or(ABSENT.to_owned(), |before| before.describe(inspector)),
            steps,
            after: subject.describe(inspector),
            why: subject.why(before.as_ref().map(|before| &before.body), &nodes, earlier),
            suspects: suspects_of_move(inspector, subject, events),
        }
    }
}

pub(super) const ABSENT: &str = "not in the world";

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Before: {}.", self.before)?;
        self.input.iter().try_for_each(|input| writeln!(f, "Input: {input}."))?;
        if !self.steps.is_empty() {
            writeln!(f, "\n{}\n", self.steps.join("\n"))?;
        }
        write!(f, "After: {}.\nWhy: {}", self.after, self.why)?;
        self.suspects.iter().try_for_each(|Suspect { kind, evidence }| write!(f, "\nWrong ({kind}): {evidence}"))
    }
}

impl Subject<'_> {
    /// Why the body ended where it is, in words. `earlier` is what last held it back, and on which tick.
    fn why(&self, before: Option<&Body>, nodes: &[Node<'_>], earlier: Option<&(u32, String)>) -> String {
        let acted = |rule| {
            nodes
                .iter()
                .any(|node| matches!(node, Node::Rule(act) if act.rule == rule && act.verdict != Verdict::Collided))
        };
        let any =
            |wanted: fn(&Event) -> bool| nodes.iter().any(|node| matches!(node, Node::Event(event) if wanted(event)));
        let resolve = nodes.iter().rfind(|node| matches!(node, Node::Event(Event::Resolve { .. })));
        let Some(&Node::Event(&Event::Resolve { from, target, ok, result, collision_normal, .. })) = resolve else {
            if any(|event| matches!(event, Event::Place { .. })) {
                return "It was placed, and nothing moved it after that.".to_owned();
            } else if self.body.contact.is_none() && self.mover.gravity {
                return "A fall from rest gains speed in its first tick, but does not move.".to_owned();
            }
            // People let go of the keys before they mark a tick.
            let last =
                earlier.map(|(tick, obstacle)| format!(" Its last move was held back, at tick {tick}: {obstacle}."));
            return format!("Nothing moved it, so nothing was tested.{}", last.unwrap_or_default());
        };
        let moved = result.origin_in(from.cell) - from.origin;
        let went = if moved.is_tiny() { "It did not move".to_owned() } else { format!("It moved {}", way(moved)) };
        let obstacle = collision_normal.and_then(|_| self.obstacle(nodes));
        let mut why = match obstacle {
            Some(obstacle) if moved.is_tiny() => format!("{went}, because {obstacle}."),
            Some(obstacle) => format!("{went}, turned or cut short because {obstacle}."),
            None if acted(Rule::Steer) => format!("{went}: {}", remembered(before, earlier)),
            None if !ok && any(|event| matches!(event, Event::SubStepEnd { .. })) => {
                format!("{went}: no cell holds the place that it tried for, so the move is not committed.")
            }
            None if !ok && any(|event| matches!(event, Event::SubStep { .. })) => {
                format!("{went}: nothing is left of the move once it is laid along the ground.")
            }
            None if !ok => format!("{went}: its cell does not exist, or the move needs over 1,000 sub-steps."),
            None if any(|event| matches!(event, Event::SubStepEnd { verdict, .. } if *verdict != Verdict::Ok)) => {
                format!("{went}: a sub-step found no position that every test accepts, and was given up.")
            }
            None if (moved - (target - from.origin)).length() < TOLERANCE / 10 => {
                format!("{went}, with nothing in the way.")
            }
            None if acted(Rule::StepUp) => format!("{went}, stepping up onto what the foot ran into."),
            None if before.is_some_and(|body| body.contact.is_none()) => format!("{went}, and met the ground."),
            None => format!("{went}, following the ground."),
        };
        if acted(Rule::Scramble) {
            let slipped = way(self.body.position.origin_in(result.cell) - result.origin);
            why += &format!(" The game's own moves would leave it there, so it scrambled {slipped}.");
        }
        match (before.is_some_and(Body::is_grounded), self.body.is_grounded()) {
            _ if acted(Rule::Wedged) => why += " It is wedged, so it was given a floor.",
            (true, false) => why += " It has left the ground.",
            (false, true) if before.is_some() => {
                why += &format!(" It has landed at z = {}.", decimals(result.origin.z))
            }
            _ => {}
        }
        if from.cell != result.cell {
            why += &format!(
                " The centre of its foot crossed from cell {} into {}.",
                cell_name(self.world, from.cell),
                cell_name(self.world, result.cell)
            );
        }
        why
    }
}

/// The obstacle behind a sliding normal.
fn remembered(before: Option<&Body>, earlier: Option<&(u32, String)>) -> String {
    let side = before.and_then(|body| body.sliding_normal).map(|normal| format!(" to its {}", compass(-normal)));
    let origin = earlier.map(|(tick, obstacle)| format!(" That dates from tick {tick}: {obstacle}."));
    format!(
        "it remembers an obstacle{}, and keeps only the motion along that.{}",
        side.unwrap_or_default(),
        origin.unwrap_or_default()
    )
}
