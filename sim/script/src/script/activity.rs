//! The `with` lines that say what a body is in the middle of: an order, sticking, and touches. They let a script begin at
//! any tick of a run. Ids are taken on trust, as they are in a recording.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::world::{
    ActiveOrder, MAX_TOUCHES, ObjectId, OrderStep, ProgressMark, Pursuit, Steering, Stick, TouchRecord, TouchRecords,
};

use super::order::OrderText;
use crate::object_name::ObjectName;
use crate::words::{Exact, Words, exact_degrees};

/// The words that begin such lines, for an error.
pub(super) const ACTIVITY_PARTS: &str = "order, progress, pursuit, sticking, running, touching, against-environment";
/// No number in the state of an order is larger.
const LIMIT: Fx = Fx::int(2_000_000_000);

const STEPS: [(&str, OrderStep); 3] =
    [("first-turn", OrderStep::FirstTurn), ("leg", OrderStep::Leg), ("final-turn", OrderStep::FinalTurn)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Activity {
    pub steering: Steering,
    pub touches: TouchRecords,
}

impl Activity {
    /// Reads the part that begins with `keyword`, and says whether any does.
    pub fn read_part(&mut self, keyword: &str, words: &mut Words<'_>) -> Result<bool, String> {
        let id = |words: &mut Words<'_>| words.hex("an object's id", 8).map(ObjectId);
        match (keyword, &mut self.steering.order) {
            ("order", order) => *order = Some(read_order(words)?),
            ("progress", Some(active)) => read_progress(active, words)?,
            ("pursuit", Some(active)) => {
                active.pursuit = Pursuit {
                    forecast: point(words, "forecast")?,
                    seen: point(words, "seen")?,
                    lead_time: number(labelled(words, "lead-time")?)?,
                    wait: labelled(words, "wait")?.whole("the wait", 0..=255)? as u8,
                };
            }
            ("progress" | "pursuit", None) => return Err(format!("`with {keyword}` follows `with order`")),
            ("sticking", _) => {
                self.steering.stick = Some(Stick {
                    other: id(words)?,
                    radii: number(labelled(words, "radii")?)?,
                    ticks_left: labelled(words, "for")?.whole("the number of ticks", 0..=255)? as u8,
                });
            }
            ("running", _) => self.steering.runs = true,
            ("touching", _) => {
                let (other, ethereal, environment) =
                    (id(words)?, words.accept("ethereal"), words.accept("environment"));
                let age = if words.accept("age") { words.whole("the age", 0..=255)? as u8 } else { 0 };
                if self.touches.objects.try_push(TouchRecord { other, ethereal, environment, age }).is_some() {
                    return Err(format!("a body touches at most {MAX_TOUCHES} objects"));
                }
            }
            ("against-environment", _) => self.touches.against_environment = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// What follows `with` in each line that is needed to read it back.
    pub fn parts(&self) -> Vec<String> {
        let Self { steering, touches } = self;
        let mut parts = steering.order.as_ref().map(order_parts).unwrap_or_default();
        parts
            .extend(steering.stick.map(|it| format!("sticking {} radii {} for {}", it.other, it.radii, it.ticks_left)));
        parts.extend(steering.runs.then(|| "running".into()));
        parts.extend(touches.objects.iter().map(|TouchRecord { other, ethereal, environment, age }| {
            let word = |is_set: &bool, word| if *is_set { word } else { "" };
            format!("touching {other}{}{} age {age}", word(ethereal, " ethereal"), word(environment, " environment"))
        }));
        parts.extend(touches.against_environment.then(|| "against-environment".into()));
        parts
    }
}

fn read_order(words: &mut Words<'_>) -> Result<ActiveOrder, String> {
    let text = OrderText::parse(words)?;
    let id = match text.object {
        Some(ObjectName::Name(_)) => {
            return Err("`with order` needs an object's id; the step `order` takes names".into());
        }
        Some(ObjectName::Id(id)) => Some(id),
        None => None,
    };
    let active = ActiveOrder {
        order: text.about(id),
        step: OrderStep::FinalTurn,
        forward: 0,
        turn: 0,
        bearing: Angle::ZERO,
        start: Vec3::ZERO,
        goal: Vec3::ZERO,
        radii: Fx::ZERO,
        heights: [Fx::ZERO; 2],
        marks: Default::default(),
        failures: 0,
        pursuit: Pursuit::default(),
    };
    Steering { order: Some(active), ..Steering::default() }.validate().map_err(|error| error.to_string())?;
    Ok(active)
}

fn read_progress(active: &mut ActiveOrder, words: &mut Words<'_>) -> Result<(), String> {
    let step = STEPS.iter().find(|step| words.accept(step.0)).ok_or("a step is `first-turn`, `leg` or `final-turn`")?;
    let key = |words: &mut Words<'_>| words.whole("a key", -1..=1).map(|key| key as i8);
    let count = |words: &mut Words<'_>| words.whole("a count", 0..=i32::MAX).map(i32::unsigned_abs);
    let mark = |words: &mut Words<'_>| Ok::<_, String>(ProgressMark { distance: number(words)?, age: count(words)? });
    *active = ActiveOrder {
        step: step.1,
        forward: key(labelled(words, "keys")?)?,
        turn: key(words)?,
        bearing: labelled(words, "bearing")?.degrees()?,
        start: point(words, "start")?,
        goal: point(words, "goal")?,
        radii: number(labelled(words, "radii")?)?,
        heights: [number(labelled(words, "heights")?)?, number(words)?],
        marks: [mark(labelled(words, "marks")?)?, mark(words)?],
        failures: count(labelled(words, "failures")?)?,
        ..*active
    };
    Ok(())
}

fn order_parts(active: &ActiveOrder) -> Vec<String> {
    let ActiveOrder { forward, turn, radii, heights: [own_height, goal_height], failures, pursuit, .. } = *active;
    let step = STEPS.iter().find(|step| step.1 == active.step).map_or("", |step| step.0);
    let [first, latest] = active.marks.map(|mark| format!("{} {}", mark.distance, mark.age));
    let (bearing, start, goal) = (exact_degrees(active.bearing), Exact(active.start), Exact(active.goal));
    let mut parts = vec![
        format!("order {}", OrderText::of(&active.order)),
        format!(
            "progress {step} keys {forward} {turn} bearing {bearing} start [{start}] goal [{goal}] radii {radii} \
            heights {own_height} {goal_height} marks {first} {latest} failures {failures}"
        ),
    ];
    if pursuit != Pursuit::default() {
        let (Pursuit { lead_time, wait, .. }, forecast, seen) = (pursuit, Exact(pursuit.forecast), Exact(pursuit.seen));
        parts.push(format!("pursuit forecast [{forecast}] seen [{seen}] lead-time {lead_time} wait {wait}"));
    }
    parts
}

/// The words after `label`, which must come next.
fn labelled<'w, 'a>(words: &'w mut Words<'a>, label: &str) -> Result<&'w mut Words<'a>, String> {
    if words.accept(label) { Ok(words) } else { Err(format!("`{label}` is missing")) }
}

fn number(words: &mut Words<'_>) -> Result<Fx, String> {
    words.number("a number", -LIMIT..=LIMIT)
}

fn point(words: &mut Words<'_>, label: &str) -> Result<Vec3, String> {
    labelled(words, label)?.vector(label, LIMIT)
}
