//! What a body did and met in one tick, in words that outlast a change of the physics.

use std::fmt;

use doorstep_physics::probe::RulesFired;
use doorstep_sim::{Fx, InputFrame, Object, Owner, Report, Vec3};
use serde::{Deserialize, Serialize};

/// One body's tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Situation {
    /// The surface that the body ran into.
    pub met: Option<String>,
    /// The rules that acted.
    pub rules: Vec<String>,
    /// What else was true of the body, and the kind of surface that it met.
    pub conditions: Vec<String>,
}

impl Situation {
    /// Everything that a run's change could be put down to.
    pub fn features(&self) -> impl Iterator<Item = String> {
        self.rules.iter().map(|rule| format!("`{rule}` acts")).chain(self.conditions.iter().cloned())
    }
}

impl fmt::Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = if self.rules.is_empty() { "none".into() } else { self.rules.join(", ") };
        write!(f, "met {}; rules: {rules}", self.met.as_deref().unwrap_or("nothing"))
    }
}

/// What each bit of [`SituationKey::conditions`] says.
const CONDITIONS: [&str; 16] = [
    "the body is in the air",
    "the body is on steep ground",
    "the body is in water or on a round shape",
    "the body jumps",
    "the body is placed",
    "the body changes cell",
    "the body changes landblock",
    "the body is indoors",
    "the body coasts",
    "the gait is animated",
    "the body is scaled",
    "the body sidesteps",
    "the body goes backward",
    "the body turns",
    "the body runs",
    "the player selects or uses something",
];

/// A [`Situation`] that is cheap enough to be made for every body on every tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SituationKey {
    conditions: u16,
    rules: RulesFired,
    /// The owner, the part and the polygon.
    met: Option<(Owner, u16, Option<u16>)>,
}

impl SituationKey {
    /// The tick that took a player from `before` to `after`.
    pub fn of(before: &Object, after: &Object, input: &InputFrame, report: &Report) -> Self {
        let (from, to, contact) = (before.body.position.cell, after.body.position.cell, after.body.contact);
        let holds: [bool; CONDITIONS.len()] = [
            after.present && (contact.is_none() || before.body.contact.is_none()),
            contact.is_some_and(|contact| !contact.walkable),
            contact.is_some_and(|contact| contact.water),
            report.jumped,
            report.placed.is_some(),
            from != to,
            from.landblock() != to.landblock(),
            to.is_indoor(),
            before.body.is_grounded() && before.body.velocity != Vec3::ZERO,
            after.spec.gait.motion_table().is_some(),
            after.spec.scale != Fx::ONE,
            input.sidestep != 0,
            input.forward < 0,
            input.turn != 0,
            input.run,
            report.used.is_some() || before.selection != after.selection,
        ];
        let outcome = report.attempt.map(|attempt| attempt.outcome).unwrap_or_default();
        Self {
            conditions: holds.iter().rfold(0, |bits, &holds| bits << 1 | u16::from(holds)),
            rules: outcome.rules,
            met: outcome.hit.map(|hit| (hit.owner, hit.part, hit.polygon)),
        }
    }

    /// Tick 0, on which a player is put in the world.
    pub fn of_start(player: &Object) -> Self {
        let mut report = Report::default();
        report.placed = Some(player.present);
        Self::of(player, player, &InputFrame::IDLE, &report)
    }

    pub fn in_words(&self) -> Situation {
        let conditions = CONDITIONS.iter().enumerate().filter(|(bit, _)| self.conditions >> bit & 1 == 1);
        let mut situation = Situation {
            met: None,
            rules: self.rules.iter().map(|rule| rule.name().into()).collect(),
            conditions: conditions.map(|(_, &words)| words.into()).collect(),
        };
        if let Some((owner, part, polygon)) = self.met {
            let (met, kind) = match (owner, polygon) {
                (Owner::Terrain(_), _) => (owner.to_string(), "terrain"),
                (Owner::Object(id), _) if id.player().is_some() => (owner.to_string(), "another body"),
                (_, None) => (format!("round shape {part} of {owner}"), "a cylinder or a sphere"),
                (Owner::Cell(_), Some(id)) => (format!("polygon 0x{id:04X} of {owner}"), "a room's polygon"),
                (Owner::Building(..), Some(id)) => (format!("polygon 0x{id:04X} of {owner}"), "a building's shell"),
                (_, Some(id)) => (format!("polygon 0x{id:04X} of {owner}"), "an object's polygon"),
            };
            situation.met = Some(met);
            situation.conditions.push(format!("the body meets {kind}"));
        }
        situation
    }
}
