//! The events of a move as nested sentences, with repetition folded.

use doorstep_physics::math::{EPSILON, Fx, Vec3};
use doorstep_physics::probe::{CollisionPath, Event, Meeting, Rule, Verdict};
use doorstep_physics::world::{CellId, Objects, Owner, World};

use super::counted;
use super::fields::decimals;
use super::nesting::{Act, Node};
use super::words::{capitalised, cell_name, cells, describe_normal, metres, owner_name, surface_name, way};

/// A run of up to this many sentences is folded when it repeats.
const LONGEST_REPEAT: usize = 6;
/// A longer list of sentences than this loses its middle.
const MAX_SENTENCES: usize = 40;

/// A sentence, and those that give its details.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sentence {
    pub text: String,
    pub details: Vec<Sentence>,
}

impl Sentence {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), details: Vec::new() }
    }

    /// Adds a line for it and for each detail, indented by depth.
    pub fn write(&self, depth: usize, lines: &mut Vec<String>) {
        lines.push(format!("{:1$}{2}", "", 2 * depth, self.text));
        self.details.iter().for_each(|detail| detail.write(depth + 1, lines));
    }
}

/// Describes the events of one body in one tick.
pub(super) struct MoveDescriber<'a> {
    world: &'a World,
    objects: &'a Objects,
    /// The cells named so far in this sub-step.
    named: Vec<CellId>,
    /// The rules described in full so far.
    described: Vec<Sentence>,
}

/// The sentences of one rule, or of one sub-step.
#[derive(Default)]
struct Passage {
    sentences: Vec<Sentence>,
    /// The cells that were asked and had nothing to say, since the last sentence.
    silent: Vec<CellId>,
    /// The cell whose answer was described last, until its test is over.
    answering: Option<CellId>,
    /// Where the last rule left the feet.
    origin: Vec3,
    /// The terrain being tested has just become the contact plane.
    adopted: bool,
    nested: bool,
}

impl<'a> MoveDescriber<'a> {
    pub fn new(world: &'a World, objects: &'a Objects) -> Self {
        Self { world, objects, named: Vec::new(), described: Vec::new() }
    }

    /// Describes any placements, and then the move sub-step by sub-step.
    pub fn describe(&mut self, nodes: &[Node<'_>]) -> Vec<Sentence> {
        let ends_part = |node: &Node<'_>| matches!(node, Node::Event(Event::SubStepEnd { .. } | Event::Begin { .. }));
        let starts_part = |node: &Node<'_>| matches!(node, Node::Event(Event::Place { .. } | Event::Begin { .. }));
        let (mut sentences, mut previous) = (Vec::new(), Vec::new());
        for part in nodes.chunk_by(|before, after| !ends_part(before) && !starts_part(after)) {
            self.named.clear();
            let Some(text) = part.iter().find_map(|node| heading(self.world, node)) else { continue };
            let mut details = self.passage(part, false);
            if details.len() > 1 && details == previous {
                details = vec![Sentence::plain("The same happens.")];
            } else {
                previous.clone_from(&details);
                details.iter_mut().for_each(|sentence| self.shorten_if_described(sentence));
            }
            details.extend(part.last().and_then(|node| ending(self.world, node)).map(Sentence::plain));
            sentences.push(Sentence { text, details });
        }
        fold(sentences)
    }

    fn shorten_if_described(&mut self, sentence: &mut Sentence) {
        if sentence.details.is_empty() {
            return;
        }
        if self.described.contains(sentence) {
            *sentence = Sentence::plain(format!("{}, as before.", sentence.text.trim_end_matches(':')));
        } else {
            self.described.push(sentence.clone());
        }
    }

    fn passage(&mut self, nodes: &[Node<'_>], nested: bool) -> Vec<Sentence> {
        let mut passage = Passage { nested, ..Passage::default() };
        for node in nodes {
            match node {
                Node::Event(event) => self.event(&mut passage, event),
                Node::Rule(act) => {
                    passage.origin = act.origin;
                    if let Some(text) = rule(act) {
                        self.flush(&mut passage);
                        let details = self.details(act);
                        let text = format!("{text}{}", if details.is_empty() { '.' } else { ':' });
                        passage.sentences.push(Sentence { text, details });
                    }
                }
            }
        }
        // Within a rule, cells that have been named and say nothing are worth a line only if no cell says anything.
        passage.nested &= !passage.sentences.is_empty();
        self.flush(&mut passage);
        fold(passage.sentences)
    }

    fn details(&mut self, act: &Act<'_>) -> Vec<Sentence> {
        match act.rule {
            Rule::CheckRoom if act.passed() => Vec::new(),
            Rule::RingSearch => Vec::new(),
            _ => self.passage(&act.inside, true),
        }
    }

    fn event(&mut self, passage: &mut Passage, event: &Event) {
        let (cell, answer) = match *event {
            Event::Met { cell, how, hit } => {
                (cell, Some(format!("{} {}", meeting(how), surface_name(self.world, self.objects, &hit))))
            }
            Event::TreeQuery {
                cell,
                owner,
                path: CollisionPath::Placement,
                hit: None,
                verdict: Verdict::Collided,
                ..
            } => {
                (cell, Some(format!("the body's centre is buried in {}", owner_name(self.world, self.objects, owner))))
            }
            Event::Terrain { cell, clearance, normal, verdict } => (cell, terrain(passage, clearance, normal, verdict)),
            Event::TreeQuery { cell, verdict: Verdict::Ok, .. }
            | Event::OtherCell { cell, verdict: Verdict::Ok, .. } => (cell, None),
            Event::TreeQuery { .. } | Event::OtherCell { .. } => return passage.answering = None,
            Event::ContactWrite { rule, .. } => return passage.adopted = rule == Rule::Terrain,
            _ => return,
        };
        if let Some(answer) = answer {
            passage.silent.retain(|&silent| silent != cell);
            self.flush(passage);
            self.named.push(cell);
            let asked = match *event {
                // The surface's own name says which cell it is.
                Event::Met { hit, .. } if hit.owner == Owner::Cell(cell) => capitalised(&answer),
                _ => format!("In cell {}, {answer}", cell_name(self.world, cell)),
            };
            passage.sentences.push(Sentence::plain(format!("{asked}.")));
            passage.answering =
                Some(cell).filter(|_| !matches!(event, Event::Terrain { verdict, .. } if *verdict != Verdict::Ok));
        } else if passage.answering != Some(cell) && !passage.silent.contains(&cell) {
            passage.silent.push(cell);
        }
    }

    fn flush(&mut self, passage: &mut Passage) {
        let mut silent = std::mem::take(&mut passage.silent);
        silent.retain(|cell| !(passage.nested && self.named.contains(cell)));
        if !silent.is_empty() {
            let answer = if silent.len() == 1 { "is asked, and has" } else { "are asked, and have" };
            let names: Vec<_> = silent.iter().map(|&cell| cell_name(self.world, cell)).collect();
            passage.sentences.push(Sentence::plain(format!("{} {answer} nothing there.", capitalised(&cells(&names)))));
            self.named.extend(silent);
        }
    }
}

fn heading(world: &World, node: &Node<'_>) -> Option<String> {
    let Node::Event(event) = node else { return None };
    Some(match **event {
        Event::Place { at } => format!("It is put in cell {} at {:.3}.", cell_name(world, at.cell), at.origin),
        Event::Begin { from, target, sub_steps } => {
            format!(
                "It tries to move {}, to {target:.3}, in {}.",
                way(target - from.origin),
                counted(sub_steps, "sub-step")
            )
        }
        Event::SubStep { number, offset, .. } if offset.is_tiny() => format!("Sub-step {number}: no motion is left."),
        Event::SubStep { number, offset, .. } => format!("Sub-step {number}: {}.", way(offset)),
        _ => return None,
    })
}

fn ending(world: &World, node: &Node<'_>) -> Option<String> {
    let &Node::Event(&Event::SubStepEnd { verdict, position, stall }) = node else { return None };
    let stalled =
        if stall > 0 { format!(" It has made no progress for {}.", counted(stall, "sub-step")) } else { String::new() };
    let fate = if verdict == Verdict::Ok { "Accepted: it is" } else { "Given up: it stays" };
    Some(format!("{fate} in {} at {:.3}.{stalled}", cell_name(world, position.cell), position.origin))
}

fn meeting(how: Meeting) -> &'static str {
    match how {
        Meeting::Foot => "the foot runs into",
        Meeting::Head => "the head runs into",
        Meeting::FootGraze => "the foot grazes",
        Meeting::HeadGraze => "the head grazes",
        Meeting::Ground => "the foot meets",
        Meeting::Overlap => "the body overlaps",
    }
}

fn terrain(passage: &mut Passage, clearance: Fx, normal: Vec3, verdict: Verdict) -> Option<String> {
    let (ground, adopted) =
        (format!("the terrain ({})", describe_normal(normal)), std::mem::take(&mut passage.adopted));
    Some(match verdict {
        Verdict::Adjusted => {
            format!("{ground} becomes the contact plane, and lifts the feet to z = {}", decimals(passage.origin.z))
        }
        Verdict::Ok if adopted => format!("the foot touches {ground}, which becomes the contact plane"),
        Verdict::Ok if clearance >= -EPSILON => return None,
        _ => format!("the foot is {} under {ground}", metres(-clearance)),
    })
}

/// What a rule did, unless another sentence says so.
fn rule(act: &Act<'_>) -> Option<String> {
    let either = |passed: &str, failed: &str| if act.passed() { passed } else { failed }.to_owned();
    let (z, to) = (decimals(act.origin.z), format!("{:.3}", act.origin));
    Some(match (act.rule, act.verdict) {
        (Rule::SubStep | Rule::Terrain | Rule::Abandon, _) => return None,
        (Rule::Lift, _) => format!("It is lifted clear of its contact plane, to z = {z}"),
        (Rule::Steer, _) => "The move presses on the obstacle last met, so it is steered along that".to_owned(),
        (Rule::RestOnPolygon | Rule::RestOnCylinder | Rule::RestOnSphere, _) => {
            format!("That becomes the contact plane, and pushes the feet up to z = {z}")
        }
        (Rule::OpenSea, _) => "The landblock is open sea, which nothing may enter".to_owned(),
        (Rule::BeginLanding, _) => "It is in the air, so it looks for a place to land there".to_owned(),
        (Rule::Land, _) if act.inside.is_empty() => either("It lands", "There is no ground there to land on"),
        (Rule::Land, _) => either("It lands", "It cannot land there"),
        (Rule::StepDown, _) => {
            either("It probes down for ground, and finds it", "It probes down, and finds no ground to stand on")
        }
        (Rule::StepUp, _) => either("It steps up onto that", "It tries to step up, and cannot"),
        (Rule::CheckSupport, _) => {
            either("There is ground under the middle of the foot", "Only the rim of the foot has ground under it")
        }
        (Rule::CheckRoom, _) => either("The body has room there", "The body has no room there"),
        (Rule::SlideAlongCrease, Verdict::Collided) => {
            "It meets that so squarely that under 14 mm of slide is left, which is refused".to_owned()
        }
        (Rule::SlideAlongCrease, _) => format!("It slides along the line where that meets the ground, to {to}"),
        (Rule::SlideAlongSurface, _) => format!("It slides along that surface, to {to}"),
        (Rule::Squeezed, _) => "It is squeezed between that and the ground, and cannot slide".to_owned(),
        (Rule::EdgeSlide, _) => "With no ground ahead, the rule for edges decides".to_owned(),
        (Rule::PrecipiceSlide, _) if act.inside.is_empty() => "No edge of its floor is found to slide along".to_owned(),
        (Rule::PrecipiceSlide, _) => "The edge of its floor is treated as a wall".to_owned(),
        (Rule::CliffSlide, _) => format!("It is turned away from the steep ground, to {to}"),
        (Rule::WalkOff, _) => "Nothing holds it back, so it leaves the ground".to_owned(),
        (Rule::Clip, _) => "It is stopped where it first touches".to_owned(),
        (Rule::Wedged, _) => "It counts as wedged, and is given a level floor where it is".to_owned(),
        (Rule::Scramble, _) => format!("It is trapped, so it scrambles to {to}"),
        (Rule::NoCell, _) => "No cell holds it there, so the whole move is refused".to_owned(),
        (Rule::PushOut, Verdict::Collided) => "It cannot be pushed out of the walls".to_owned(),
        (Rule::PushOut, _) => format!("It is pushed out of the walls, to {to}"),
        (Rule::RingSearch, _) => {
            let spots = act.inside.iter().filter(|node| matches!(node, Node::Rule(_))).count() as u64;
            let result = either(&format!("finds room at {to}"), "finds no room");
            format!("It tries {} in rings around, and {result}", counted(spots, "spot"))
        }
    })
}

/// Replaces each run of sentences that repeats at once by a line that says so, and bounds the whole.
fn fold(sentences: Vec<Sentence>) -> Vec<Sentence> {
    let (mut folded, mut rest) = (Vec::new(), &sentences[..]);
    while !rest.is_empty() {
        let repeats = |length: usize| rest.chunks(length).skip(1).take_while(|run| *run == &rest[..length]).count();
        let (length, times) = (1..=LONGEST_REPEAT.min(rest.len()))
            .map(|length| (length, repeats(length)))
            .find(|&(_, times)| times > 0)
            .unwrap_or((1, 0));
        folded.extend_from_slice(&rest[..length]);
        if times > 0 && length > 1 {
            folded.push(Sentence::plain(format!("All that happens {}.", counted(times as u64, "more time"))));
        }
        rest = &rest[length * (times + 1)..];
    }
    if folded.len() > MAX_SENTENCES {
        let middle = MAX_SENTENCES / 2..folded.len() - MAX_SENTENCES / 2;
        let gap = Sentence::plain(format!("({} more are left out. The probes show them all.)", middle.len()));
        folded.splice(middle, [gap]);
    }
    folded
}
