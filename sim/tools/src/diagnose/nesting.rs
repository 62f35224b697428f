//! A move's events, nested under the rules that set them off.

use doorstep_physics::math::Vec3;
use doorstep_physics::probe::{Event, Rule, Verdict};

/// An event, or a rule with all that it did.
pub(super) enum Node<'e> {
    Event(&'e Event),
    Rule(Act<'e>),
}

/// A rule that acted. One that makes no tests of its own has nothing inside.
pub(super) struct Act<'e> {
    pub rule: Rule,
    pub verdict: Verdict,
    /// Where the rule left the feet.
    pub origin: Vec3,
    pub inside: Vec<Node<'e>>,
}

impl Act<'_> {
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Ok
    }
}

/// The top level of `events`.
pub(super) fn nest(events: &[Event]) -> Vec<Node<'_>> {
    let (mut level, mut outer) = (Vec::new(), Vec::new());
    for event in events {
        match *event {
            Event::Trying(rule) => outer.push((rule, std::mem::take(&mut level))),
            Event::Acted { rule, verdict, origin } => {
                let around = outer.pop_if(|(open, _)| *open == rule);
                let inside = around.map(|(_, around)| std::mem::replace(&mut level, around)).unwrap_or_default();
                level.push(Node::Rule(Act { rule, verdict, origin, inside }));
            }
            _ => level.push(Node::Event(event)),
        }
    }
    level
}
