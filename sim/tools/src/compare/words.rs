//! What each change is called, what it means to a porter, and where in the game's code to look for it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use doorstep_formats::counted;
use doorstep_physics::math::Fx;
use doorstep_physics::probe::{CollisionPath, Rule, Step, Target, Verdict};
use doorstep_physics::tuning::Constant;
use doorstep_physics::world::Owner;

use super::change::{Change, Dependency, Input, Misreport, Parameter};
use super::difference::Field;
use super::fit::roundest;
use super::poses::{Alteration, Axis, Objects, pitch};
use super::search::Search;
use crate::diagnose::{owner_name, way};

/// The name of a group. Changes that have the same name are one cause.
pub(super) type Name = String;

/// A name, what is wrong and what is right, and the game's functions, with spaces between them.
struct Words(Name, String, &'static str);

fn words(name: impl Into<Name>, text: impl Into<String>, functions: &'static str) -> Words {
    Words(name.into(), text.into(), functions)
}

pub(super) fn name(change: Change) -> Name {
    of_change(change).0
}

/// The game's names for the functions in which `change` would be made.
pub(super) fn functions(change: Change) -> impl Iterator<Item = &'static str> {
    of_change(change).2.split_whitespace()
}

/// `text`, and then where to look.
pub(super) fn with_functions(text: &str, functions: &BTreeSet<&str>) -> String {
    let quoted: Vec<_> = functions.iter().map(|function| format!("`{function}`")).collect();
    if quoted.is_empty() { text.into() } else { format!("{text} Look in {}.", quoted.join(" and ")) }
}

/// Tells of a change that the cases do not tell apart from the one that is believed, unless it needs a value or an object.
pub(super) fn equally_good(change: Change) -> Option<String> {
    (!change.is_tailored()).then(|| format!("This would give the same answers: {}", of_change(change).1))
}

/// The name and the text of the group of unexplained cases whose first wrong field is `field`.
pub(super) fn unexplained(field: Field) -> (&'static str, &'static str) {
    match field {
        Field::Ok | Field::Cell | Field::Pos => {
            ("unexplained-position", "The body ends elsewhere. No change that was tried gives these answers.")
        }
        Field::Contact | Field::Grounded => (
            "unexplained-contact",
            "The body ends in the right place, on other ground. No change that was tried gives these answers.",
        ),
        Field::CollisionNormal | Field::SlidingNormal | Field::Velocity | Field::Stall => (
            "unexplained-response",
            "The body ends in the right place, with another normal, velocity or stall count. No change that was tried gives \
             these answers.",
        ),
    }
}

impl Search<'_> {
    /// `change` in words, with their value and ours. It is shown by `cases`, and `is_first` in its group or not.
    pub fn describe(&mut self, change: Change, cases: &[usize], is_first: bool) -> String {
        let text = of_change(change).1;
        let bracket = self.bracket(change);
        match (change, bracket) {
            (Change::Set(parameter, fitted), Some(range)) => {
                let right = parameter.value_in(&self.cases[cases[0]].query).unwrap_or_default();
                format!(
                    "{text} is {} in their physics, and should be {}.",
                    their_value(parameter, fitted, &range),
                    short(right)
                )
            }
            (Change::Alter(objects, alteration), bracket) => {
                let alteration = bracket.map_or(alteration, |range| alteration.with_value(roundest(&range)));
                let difference = self.describe_alteration(objects, alteration, cases);
                if is_first { format!("{text} {difference}") } else { difference }
            }
            _ => text,
        }
    }

    /// Says which objects differ, and how.
    fn describe_alteration(&mut self, objects: Objects, alteration: Alteration, cases: &[usize]) -> String {
        let referee = self.cases[cases[0]].referee;
        let mut owners = Vec::<Owner>::new();
        // The first case is run last, so that its surroundings are loaded.
        for &index in cases.iter().rev() {
            for dependency in self.dependencies(index) {
                if let Dependency::Object(owner) = dependency
                    && objects.includes(owner, self.referees[referee].generated.get(&owner).copied())
                {
                    owners.retain(|&other| other != owner);
                    owners.push(owner);
                }
            }
        }
        let simulation = &self.referees[referee].simulation;
        let (world, doors) = (simulation.streamer().world(), &simulation.state().objects);
        let example = owners.last().map_or(String::new(), |&owner| owner_name(world, doors, owner));
        let which = match objects {
            Objects::One(owner) => owner_name(world, doors, owner),
            Objects::Entry { scene, entry } => {
                format!("each object from entry {entry} of Scene 0x{scene:08X}, such as {example},")
            }
            Objects::AllScenery => format!("all generated scenery, such as {example},"),
        };
        let how = match alteration {
            Alteration::Missing => "is missing, or is no obstacle".into(),
            Alteration::Unscaled => "has scale 1".into(),
            Alteration::Tilted(axis, degrees) => {
                let solid = owners.last().and_then(|&owner| world.landblock_of(owner)?.solid(owner));
                let ours = solid.map_or(Fx::ZERO, |solid| pitch(&solid.frame.rotation));
                let axis = match axis {
                    Axis::Right => "its own x axis",
                    Axis::Forward => "its own y axis",
                    Axis::East => "the world's x axis",
                    Axis::North => "the world's y axis",
                };
                format!(
                    "is tilted by {}° about {axis}, where ours is pitched by {ours:.1}° about its own x axis",
                    short(degrees)
                )
            }
            Alteration::Turned(degrees) => format!("is turned {}° further clockwise than ours", short(degrees)),
            Alteration::Scaled(factor) => format!("is {} times the size of ours", short(factor)),
            Alteration::Moved(offset) => format!("stands {} from ours", way(offset)),
        };
        format!("In theirs, {which} {how} ({}).", counted(cases.len() as u64, "case"))
    }
}

/// The value of `parameter` that the cases have narrowed down to `range`: one number if they leave little room.
fn their_value(parameter: Parameter, fitted: Fx, range: &RangeInclusive<Fx>) -> String {
    let is_count = matches!(parameter, Parameter::Constant(Constant::SubStepAttempts | Constant::StepDownAttempts));
    let [low, high] = [*range.start(), *range.end()].map(|end| if is_count { Fx::int(end.floor()) } else { end });
    if high - low <= high / 25 {
        short(roundest(&(low..=high)))
    } else if !is_count && (fitted - low).min(high - fitted) > (high - low) / 4 {
        // Where a whole range gives the same answers, the fit ends at its edge. This one has found a best value.
        format!("about {}", short(roundest(&(fitted - (high - low) / 50..=fitted + (high - low) / 50))))
    } else if range.end() == parameter.range().end() {
        format!("at least {}", short(low))
    } else if range.start() == parameter.range().start() {
        format!("at most {}", short(high))
    } else {
        format!("between {} and {}", short(low), short(high))
    }
}

/// A number to four places, with no zeros at its end.
fn short(number: Fx) -> String {
    format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').into()
}

fn of_change(change: Change) -> Words {
    match change {
        Change::Omit(step) => of_step(step),
        Change::Skip(target) => {
            let (name, plural, function) = of_target(target);
            words(format!("{name}-skipped"), format!("The body is never tested against {plural}."), function)
        }
        Change::Ignore(input) => of_input(input),
        Change::Answer { rule: Rule::Terrain, verdict: Verdict::Ok, instead } => words(
            "steep-terrain-verdict",
            format!(
                "Terrain that is too steep for a walker answers {} where it should answer OK. The walker must be left inside \
                 it, so that the probe for ground fails and the cliff slide turns the walker along the slope.",
                of_verdict(instead)
            ),
            "validate_walkable",
        ),
        Change::Answer { rule, verdict, instead } => {
            let ((what, function), wrong, right) = (of_rule(rule), of_verdict(instead), of_verdict(verdict));
            words(
                format!("{rule}-verdict"),
                format!("{what} answers {wrong} where it should answer {right}."),
                function,
            )
        }
        Change::Misreport(misreport) => of_misreport(misreport),
        Change::ShellIndoors => words(
            "shell-indoors",
            "A building's shell is hit from indoors. It belongs to an outdoor cell, and is tested only while the spheres reach \
             that cell through a portal.",
            "find_cell_list find_building_collisions",
        ),
        Change::Set(parameter, _) => of_parameter(parameter),
        Change::Alter(_, alteration) => {
            let (name, function) = match alteration {
                Alteration::Missing => ("object-missing", "add_shadow_object"),
                Alteration::Unscaled | Alteration::Scaled(_) => ("object-scaled", ""),
                Alteration::Tilted(..) => ("object-tilted", "set_heading set_vector_heading"),
                Alteration::Turned(_) => ("object-turned", "set_heading"),
                Alteration::Moved(_) => ("object-moved", ""),
            };
            let what = match alteration {
                Alteration::Tilted(..) => {
                    "Objects are tilted otherwise in their world, and the rules of movement are not at fault. Scenery that is \
                     turned to a heading keeps only the pitch of its base's forward axis, about its own x axis."
                }
                _ => "The two worlds differ, and not the rules of movement.",
            };
            words(name, what, function)
        }
    }
}

fn of_step(step: Step) -> Words {
    let of_rule_step = |rule: Rule, name: String, text: &str| {
        let (what, function) = of_rule(rule);
        words(name, format!("{what} {text}."), function)
    };
    match step {
        Step::Run(rule @ (Rule::CheckRoom | Rule::CheckSupport)) => {
            of_rule_step(rule, format!("no-{rule}"), "is left out, or always passes")
        }
        Step::Run(rule) => of_rule_step(rule, format!("no-{rule}"), "is left out, or always fails"),
        Step::Shift(rule) => of_rule_step(rule, format!("{rule}-moves-nothing"), "does not move the body"),
        Step::SetContact(rule) => {
            of_rule_step(rule, format!("{rule}-sets-no-contact"), "does not set the contact plane")
        }
        Step::DropContact(rule) => {
            of_rule_step(rule, format!("{rule}-keeps-contact"), "does not make the contact plane invalid")
        }
        Step::Test(target, path) => {
            let ((name, plural, function), when) = (of_target(target), of_path(path));
            words(format!("{name}-skipped"), format!("The body is not tested against {plural} {when}."), function)
        }
        Step::TestHead(target) => {
            let (_, plural, function) = of_target(target);
            words("head-ignored", format!("The head sphere is not tested against {plural}."), function)
        }
        Step::TestCell(cell) => words(
            "cell-missing",
            format!(
                "The two worlds differ, and not the rules of movement. In theirs, nothing in cell {cell} is solid."
            ),
            "",
        ),
        Step::PlaneToLandblock(target) => words(
            "local-plane",
            format!(
                "The contact plane of {} is left in the tree's own frame. It must be turned and moved into the landblock's.",
                of_target(target).1
            ),
            "step_sphere_down find_collisions",
        ),
        Step::NormalToLandblock(target) => words(
            "local-normal",
            format!(
                "The normal of {} that the body hits is left in the tree's own frame. It must be turned into the landblock's.",
                of_target(target).1
            ),
            "find_collisions",
        ),
        Step::PushOutAcrossPlanes | Step::PlaceHigher => {
            unreachable!("the game leaves these out, so they are no fault")
        }
        Step::DivideMove => words(
            "no-sub-steps",
            "A long move is made in one step. It must be divided into equal steps, none longer than the foot's radius.",
            "calc_num_steps",
        ),
        Step::SteerAlongGround => words(
            "not-steered-along-ground",
            "A sub-step's offset is not laid into the contact plane.",
            "adjust_offset",
        ),
        Step::SteerAlongObstacle => words(
            "not-steered-along-obstacle",
            "An offset that presses against the sliding normal is not steered along it.",
            "adjust_offset",
        ),
        Step::TestOtherCells => words(
            "other-cells",
            "Other cells are not tested. After the body's own cell, every cell that its spheres touch must be asked.",
            "check_other_cells",
        ),
        Step::EmptyCellSet => words(
            "stale-cell-set",
            "The set of cells is not emptied between the searches of one move, so cells that the body has left are still tested.",
            "find_cell_list",
        ),
        Step::ChangeCell => words(
            "no-cell-change",
            "The body is not handed to the cell that holds its foot's centre.",
            "check_other_cells",
        ),
        Step::ExemptShellIndoors => words(
            "solid-shell",
            "The inside of a building's shell counts as solid for a body that is partly indoors. A sphere's centre is not \
             checked against a shell once the body touches a room.",
            "sphere_intersects_solid",
        ),
        Step::HandleGraze => words(
            "grazes-ignored",
            "A polygon that the body overlaps without moving into it is ignored. Once no cell objects, the body must step up \
             onto it, or slide if it was the head that met it.",
            "transitional_insert",
        ),
        Step::TryLaterEdges => words(
            "support-at-corners",
            "The test of whether a floor still carries the foot says no at the first edge that the foot's centre is outside of \
             but not abreast of. It must go on to the corners and the other edges, or near a corner the answer depends on the \
             order of the polygon's vertices.",
            "Polygon::check_walkable",
        ),
        Step::KeepRadiusHalved => words(
            "support-radius",
            "The test of whether the last floor still carries the foot halves only a copy of the radius. It must stay halved.",
            "check_walkables",
        ),
        Step::GoBackFirst => words(
            "edge-slide-undone",
            "A walker at a drop, or before ground that is too steep, is slid along the edge first and put back to the saved \
             position afterwards, which undoes the slide. The position must be restored before the precipice slide and the \
             cliff slide.",
            "edge_slide",
        ),
        Step::SinkInWater => words(
            "no-water-depth",
            "The body stands on the surface of water. It must sink by the water's depth.",
            "get_water_depth",
        ),
        Step::NormaliseCollisionNormal => words(
            "collision-normal-length",
            "The collision normal is stored without being normalised. It must have unit length.",
            "set_collision_normal",
        ),
        Step::NormaliseSlidingNormal => words(
            "sliding-normal-length",
            "The sliding normal is the level part of the collision normal, and is stored without being normalised. It must be \
             brought to unit length.",
            "set_sliding_normal",
        ),
        Step::StopWhenBlocked => words(
            "velocity-kept",
            "A body that was on the ground keeps its velocity when a sub-step is given up. The velocity must become zero.",
            "validate_transition",
        ),
        Step::CountStall => words(
            "no-stall-count",
            "Sub-steps that make no progress are not counted in `stationary_fall`.",
            "validate_transition",
        ),
        Step::Bounce => {
            words("no-bounce", "The velocity is not changed by what the body hits.", "handle_all_collisions")
        }
    }
}

/// A rule as the subject of a sentence, and the game's function.
fn of_rule(rule: Rule) -> (String, &'static str) {
    let (what, function) = match rule {
        Rule::SubStep => ("The start of a sub-step", "find_transitional_position"),
        Rule::Lift => ("The lift clear of the contact plane", "adjust_offset"),
        Rule::Steer => ("Steering along an obstacle", "adjust_offset"),
        Rule::RestOnPolygon => ("Coming to rest on a polygon", "step_sphere_down"),
        Rule::RestOnCylinder => ("Coming to rest on a cylinder", "CylSphere::step_sphere_down land_on_cylinder"),
        Rule::RestOnSphere => ("Coming to rest on a sphere", "Sphere::step_sphere_down land_on_sphere"),
        Rule::Terrain => ("Terrain that the foot touches", "validate_walkable"),
        Rule::OpenSea => ("The open sea", "find_env_collisions"),
        Rule::BeginLanding => ("The first touch of a falling foot", "find_collisions"),
        Rule::Land => ("The check of a landing", "transitional_insert"),
        Rule::StepDown => ("The step down", "step_down"),
        Rule::StepUp => ("The step up onto what the foot hits", "step_up"),
        Rule::CheckSupport => ("The check for ground under the middle of the foot", "check_walkable"),
        Rule::CheckRoom => ("The check for room after a step or a landing", "step_down transitional_insert"),
        Rule::SlideAlongCrease => ("The slide along the crease of a wall and the ground", "slide_sphere"),
        Rule::SlideAlongSurface => ("The slide along a surface", "slide_sphere"),
        Rule::Squeezed => ("A slide between two opposed surfaces", "slide_sphere"),
        Rule::EdgeSlide | Rule::WalkOff => ("Walking off an edge", "edge_slide"),
        Rule::PrecipiceSlide => ("The slide along a floor's edge", "precipice_slide"),
        Rule::CliffSlide => ("The slide along ground that is too steep", "cliff_slide"),
        Rule::Abandon => ("Giving up a sub-step", "validate_transition"),
        Rule::Wedged => ("The floor for a wedged body", "validate_transition"),
        Rule::PushOut => ("The push out of the walls", "placement_insert"),
        Rule::RingSearch => ("The search for room in rings", "find_placement_pos"),
        other => return (format!("The rule `{other}`"), ""),
    };
    (what.into(), function)
}

/// A kind of surface: in a name, in a sentence, and the game's function.
fn of_target(target: Target) -> (&'static str, &'static str, &'static str) {
    match target {
        Target::Terrain => ("terrain", "the terrain", "find_env_collisions"),
        Target::Room => ("room", "a room's polygons", "find_collisions"),
        Target::Shell => ("shell", "a building's shell", "find_building_collisions"),
        Target::ObjectTree => ("object-tree", "an object's polygons", "FindObjCollisions"),
        Target::Cylinder => ("cylinder", "an object's cylinders", "CylSphere::intersects_sphere"),
        Target::Sphere => ("sphere", "an object's spheres", "Sphere::intersects_sphere"),
    }
}

fn of_path(path: CollisionPath) -> &'static str {
    match path {
        CollisionPath::Placement => "in the check for room",
        CollisionPath::CheckWalkable => "in the check for ground under the foot",
        CollisionPath::StepDown => "in a step down or up",
        CollisionPath::Land => "in a landing",
        CollisionPath::InContact => "while it is on the ground",
        CollisionPath::Airborne => "while it is in the air",
        CollisionPath::PushOut => "while it is being placed",
    }
}

fn of_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ok => "OK",
        Verdict::Collided => "Collided",
        Verdict::Adjusted => "Adjusted",
        Verdict::Slid => "Slid",
    }
}

fn of_input(input: Input) -> Words {
    let ignored = |name: &str, key: &str| {
        words(
            format!("ignores-{name}"),
            format!("The case's `{key}` is not used. Check that the adapter passes it on."),
            "",
        )
    };
    match input {
        Input::Body => ignored("body", "body"),
        Input::Doors => ignored("doors", "doors"),
        Input::Contact => ignored("contact", "contact"),
        Input::SlidingNormal => ignored("sliding-normal", "sliding_normal"),
        Input::Stall => ignored("stall", "stationary_fall"),
        Input::Velocity => ignored("velocity", "velocity"),
        Input::Jump => ignored("jump", "tick.jump"),
        Input::Head => words("head-ignored", "The body has only its foot sphere.", "init_sphere"),
        Input::EdgeSlide => words(
            "no-edge-slide",
            "The body has no edge slide, and walks off drops. A walker who finds no ground ahead slides along the edge.",
            "edge_slide",
        ),
    }
}

fn of_misreport(misreport: Misreport) -> Words {
    let (name, text) = match misreport {
        Misreport::ZeroForNoSlidingNormal => {
            ("zero-for-none", "`sliding_normal` is zero where it is not valid. Answer null.")
        }
        Misreport::ZeroForNoCollisionNormal => {
            ("zero-for-none", "`collision_normal` is zero where it is not valid. Answer null.")
        }
        Misreport::NoneForZeroSlidingNormal => (
            "zero-for-none",
            "`sliding_normal` is null where it is valid and zero, as it is after a floor or a ceiling.",
        ),
        Misreport::FeetInOldLandblock => (
            "wrong-landblock",
            "`pos` is measured from the landblock that the body has left, and not from that of `cell`.",
        ),
        Misreport::PlaneInRoom => (
            "local-plane",
            "The contact plane is given in the frame of the body's room. It must be in the landblock's.",
        ),
        Misreport::NoWaterFlag => {
            ("no-water-flag", "`contact.water` is never set. It is set in water, and on a cylinder or a sphere.")
        }
        Misreport::AlwaysOk => ("always-ok", "`ok` is true for a move that fails, as when it is steered to nothing."),
    };
    words(name, text, "")
}

/// The text is the subject of a sentence.
fn of_parameter(parameter: Parameter) -> Words {
    let (name, text, function) = match parameter {
        Parameter::Constant(Constant::WalkableNormalZ) => {
            ("floor-z", "The least z of a walkable normal", "is_valid_walkable")
        }
        Parameter::Constant(Constant::LandingNormalZ) => {
            ("landing-z", "The least z of a normal to land on", "set_collide")
        }
        Parameter::Constant(Constant::SteepStepHeight) => {
            ("steep-step-height", "The height of a step on steep ground, in metres,", "step_up transitional_insert")
        }
        Parameter::Constant(Constant::ShortestSlideSquared) => {
            ("shortest-slide", "The squared length below which a slide along a crease is refused", "slide_sphere")
        }
        Parameter::Constant(Constant::SubStepAttempts) => {
            ("sub-step-attempts", "The number of attempts at a sub-step", "find_transitional_position")
        }
        Parameter::Constant(Constant::StepDownAttempts) => {
            ("step-down-attempts", "The number of attempts in a step down", "step_down")
        }
        Parameter::Constant(Constant::Gravity) => ("gravity", "Gravity, in m/s²,", "calc_acceleration"),
        Parameter::StepUp => ("step-up-height", "The step-up height, in metres,", "step_up"),
        Parameter::StepDown => ("step-down-height", "The step-down height, in metres,", "transitional_insert"),
        Parameter::Radius => ("radius", "The radius of the body's spheres, in metres,", "init_sphere"),
        Parameter::HeadRadius => ("head-radius", "The radius of the head sphere, in metres,", "init_sphere"),
        Parameter::FootHeight => ("foot-height", "The height of the foot sphere's centre, in metres,", "init_sphere"),
        Parameter::HeadHeight => ("head-height", "The height of the head sphere's centre, in metres,", "init_sphere"),
        Parameter::Elasticity => ("elasticity", "The elasticity", "handle_all_collisions"),
        Parameter::Friction => ("friction", "The friction", "calc_friction"),
    };
    words(name, text, function)
}
