//! The settings of a `body` line.

use std::fmt;

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Fx, MAX_COORDINATE};
use doorstep_physics::motion::HUMAN_TABLE;
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::tick::BodySpec;

use crate::words::{Exact, Words, quoted};

/// A setting's name, and the field that it sets.
type Field<T> = (&'static str, fn(&mut BodySpec) -> &mut T);

const SKILLS: [Field<u16>; 2] =
    [("run-skill", |spec| &mut spec.run_skill), ("jump-skill", |spec| &mut spec.jump_skill)];

const NUMBERS: [Field<Fx>; 6] = [
    ("burden", |spec| &mut spec.burden),
    ("scale", |spec| &mut spec.scale),
    ("step-up", |spec| &mut spec.mover.step_up),
    ("step-down", |spec| &mut spec.mover.step_down),
    ("friction", |spec| &mut spec.friction),
    ("elasticity", |spec| &mut spec.mover.elasticity),
];

const SWITCHES: [Field<bool>; 5] = [
    ("gravity", |spec| &mut spec.mover.gravity),
    ("edge-slide", |spec| &mut spec.mover.edge_slide),
    ("free-rotation", |spec| &mut spec.mover.free_rotation),
    ("inelastic", |spec| &mut spec.mover.inelastic),
    ("ethereal", |spec| &mut spec.mover.ethereal),
];

/// Whether a script that names no gait gets the animated one under these rules.
pub(super) fn is_animated_by_default(rules: Rules) -> bool {
    rules.is_original() && rules.has(Switch::AnimatedGaitByDefault)
}

/// One setting. An index is into the table of that kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BodySetting {
    Setup(u32),
    /// The gait is animated, or else steady.
    Animated(bool),
    MotionTable(u32),
    Skill(usize, u16),
    Number(usize, Fx),
    Switch(usize, bool),
    Foot(Sphere),
    Head(Option<Sphere>),
}

impl BodySetting {
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        fn find<T>(table: &[Field<T>], name: &str) -> Option<usize> {
            table.iter().position(|field| field.0 == name)
        }
        let sphere = |words: &mut Words<'_>| -> Result<_, String> {
            Ok(Sphere { centre: words.vector("the centre", MAX_COORDINATE)?, radius: words.coordinate("the radius")? })
        };
        let written = words.peek().ok_or("`body` needs a setting, such as `jump-skill 300`")?;
        let name = words.keyword();
        Ok(if let Some(index) = find(&SKILLS, &name) {
            Self::Skill(index, words.whole(&name, 0..=u16::MAX.into())? as u16)
        } else if let Some(index) = find(&NUMBERS, &name) {
            Self::Number(index, words.coordinate(&name)?)
        } else if let Some(index) = find(&SWITCHES, &name) {
            Self::Switch(index, words.switch(&name)?)
        } else {
            match name.as_str() {
                "setup" => Self::Setup(words.hex("a Setup id", 8)?),
                "gait" => match words.keyword().as_str() {
                    "animated" => Self::Animated(true),
                    "steady" => Self::Animated(false),
                    _ => return Err("a gait is `steady` or `animated`".into()),
                },
                "motion-table" => Self::MotionTable(words.hex("a MotionTable id", 8)?),
                "foot" => Self::Foot(sphere(words)?),
                "head" => Self::Head(if words.accept("none") { None } else { Some(sphere(words)?) }),
                _ => {
                    let known =
                        [&SKILLS.map(|it| it.0)[..], &NUMBERS.map(|it| it.0), &SWITCHES.map(|it| it.0)].concat();
                    return Err(format!(
                        "a body has no {}; it has {}, gait, motion-table, setup, foot, head",
                        quoted(written),
                        known.join(", ")
                    ));
                }
            }
        })
    }

    /// A Setup and a gait need the world, so they are left to the caller.
    pub fn apply(self, spec: &mut BodySpec) {
        match self {
            Self::Setup(_) | Self::Animated(_) | Self::MotionTable(_) => {}
            Self::Skill(index, value) => *SKILLS[index].1(spec) = value,
            Self::Number(index, value) => *NUMBERS[index].1(spec) = value,
            Self::Switch(index, value) => *SWITCHES[index].1(spec) = value,
            Self::Foot(sphere) => spec.mover.foot = sphere,
            Self::Head(sphere) => spec.mover.head = sphere,
        }
    }

    /// Whether `keyword` begins a setting that [`apply`](Self::apply) carries out.
    pub fn is_of_spec(keyword: &str) -> bool {
        let names = SKILLS.iter().map(|it| it.0).chain(NUMBERS.map(|it| it.0)).chain(SWITCHES.map(|it| it.0));
        names.chain(["foot", "head"]).any(|name| name == keyword)
    }

    /// A setting for each field of `spec`.
    pub fn every(mut spec: BodySpec) -> Vec<Self> {
        let mut all = Vec::new();
        all.extend(SKILLS.iter().enumerate().map(|(index, it)| Self::Skill(index, *it.1(&mut spec))));
        all.extend(NUMBERS.iter().enumerate().map(|(index, it)| Self::Number(index, *it.1(&mut spec))));
        all.extend(SWITCHES.iter().enumerate().map(|(index, it)| Self::Switch(index, *it.1(&mut spec))));
        all.extend([Self::Foot(spec.mover.foot), Self::Head(spec.mover.head)]);
        all
    }

    /// The settings that make `spec` of the default body.
    pub fn all_for(spec: BodySpec) -> Vec<Self> {
        let usual = Self::every(BodySpec::default());
        let mut settings: Vec<_> = Self::every(spec).into_iter().filter(|setting| !usual.contains(setting)).collect();
        if let Some(table) = spec.gait.motion_table() {
            settings.push(Self::Animated(true));
            if table != HUMAN_TABLE {
                settings.push(Self::MotionTable(table));
            }
        }
        settings
    }
}

impl fmt::Display for BodySetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Setup(id) => write!(f, "setup 0x{id:08X}"),
            Self::Animated(animated) => write!(f, "gait {}", if animated { "animated" } else { "steady" }),
            Self::MotionTable(id) => write!(f, "motion-table 0x{id:08X}"),
            Self::Skill(index, value) => write!(f, "{} {value}", SKILLS[index].0),
            Self::Number(index, value) => write!(f, "{} {value}", NUMBERS[index].0),
            Self::Switch(index, value) => write!(f, "{} {}", SWITCHES[index].0, if value { "on" } else { "off" }),
            Self::Foot(sphere) => write!(f, "foot [{}] {}", Exact(sphere.centre), sphere.radius),
            Self::Head(Some(sphere)) => write!(f, "head [{}] {}", Exact(sphere.centre), sphere.radius),
            Self::Head(None) => f.write_str("head none"),
        }
    }
}
