//! The `add` step: an object as a line of text.

use std::fmt;

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Fx, MAX_COORDINATE, Rotation, Vec3};
use doorstep_physics::motion::{Animation, HUMAN_TABLE};
use doorstep_physics::stream::{SimError, Streamer};
use doorstep_physics::tick::Placement;
use doorstep_physics::world::{
    Behaviour, Body, Controller, Flags, Gait, Legs, Mover, Object, ObjectId, Position, Shape,
};

use super::activity::{ACTIVITY_PARTS, Activity};
use super::body::BodySetting;
use super::order::object_or_player;
use super::parse::{BODY_PARTS, body_part};
use super::step::{location, run_rate};
use super::write::{Location, body_parts, gait_parts};
use crate::gait_text;
use crate::names::in_quotes;
use crate::object_name::ObjectName;
use crate::words::{Exact, Words, quoted};

/// An object that a script adds. What it does not say follows from its shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct NewObject {
    name: Option<String>,
    shape: Shape,
    settings: Vec<Setting>,
    /// The object's position, and any velocity and contact.
    body: Body,
    pub placement: Placement,
    /// What a missile is aimed at. The caller looks it up.
    pub target: Option<ObjectName>,
    activity: Activity,
    /// What the object's legs are doing, unless they start from rest.
    animation: Option<Animation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Setting {
    Id(ObjectId),
    Door,
    /// A door starts open.
    Open,
    Item,
    Body(BodySetting),
    Flags(FlagChange),
    Rotation(Rotation),
    Pick(Option<Sphere>),
    OpenShift(Vec3),
    /// The object is a missile that is one sphere of this radius around its origin.
    Projectile(Fx),
    Spin(Vec3),
    RunRate(Fx),
    /// The object has a turn in the next tick, although it has nothing left to do.
    Awake,
}

/// All of an object's flags, or one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FlagChange {
    All(Flags),
    /// A flag by its place in [`Flags::NAMED`], and whether it is set.
    One(usize, bool),
}

impl FlagChange {
    /// The change that begins with `keyword`, if any does.
    pub fn parse(keyword: &str, words: &mut Words<'_>) -> Result<Option<Self>, String> {
        if keyword == "flags" {
            return words.hex("a word of flags", 8).map(|bits| Some(Self::All(Flags(bits))));
        }
        let named = Flags::NAMED.iter().position(|&(_, name)| name == keyword);
        named.map(|index| words.switch(keyword).map(|on| Self::One(index, on))).transpose()
    }

    pub fn applied_to(self, flags: Flags) -> Flags {
        match self {
            Self::All(flags) => flags,
            Self::One(index, on) => flags.with(Flags::NAMED[index].0, on),
        }
    }

    /// The names of the flags, for an error.
    pub fn names() -> String {
        Flags::NAMED.iter().map(|&(_, name)| name).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for FlagChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::All(flags) => write!(f, "flags 0x{:X}", flags.0),
            Self::One(index, on) => write!(f, "{} {}", Flags::NAMED[index].1, if on { "on" } else { "off" }),
        }
    }
}

/// The placement that `keyword` names, if it names one.
pub(super) fn placement_called(keyword: &str) -> Option<Placement> {
    [Placement::Forced, Placement::WithoutSliding]
        .into_iter()
        .find(|&placement| placement_word(placement).trim() == keyword)
}

/// The word for a placement, with a space before it. Sliding needs none.
pub(super) fn placement_word(placement: Placement) -> &'static str {
    match placement {
        Placement::Sliding => "",
        Placement::WithoutSliding => " without-sliding",
        Placement::Forced => " exactly",
    }
}

/// The rotation that begins with `keyword`, if any does: a quaternion, or the three rows of a matrix.
pub(super) fn parse_rotation(keyword: &str, words: &mut Words<'_>) -> Result<Option<Rotation>, String> {
    let unit = Fx::lit("1.02");
    Ok(Some(match keyword {
        "rotation" => {
            let mut part = |name| words.number(&format!("the {name} of the rotation"), -unit..=unit);
            Rotation::from_quaternion([part("w")?, part("x")?, part("y")?, part("z")?])
        }
        "matrix" => {
            let mut row = || words.vector("a row of the matrix", unit);
            Rotation::from_rows([row()?, row()?, row()?])
        }
        _ => return Ok(None),
    }))
}

/// Prints a rotation with every bit, which a quaternion would not keep.
pub(super) struct Matrix(pub Rotation);

impl fmt::Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0.rows().map(Exact);
        write!(f, "matrix [{x}] [{y}] [{z}]")
    }
}

fn parse_shape(words: &mut Words<'_>) -> Result<Shape, String> {
    let length = |words: &mut Words<'_>, what| words.number(what, Shape::MIN_LENGTH..=Shape::MAX_LENGTH);
    Ok(match words.keyword().as_str() {
        "spheres" => Shape::Spheres,
        "setup" => Shape::Setup(words.hex("a Setup id", 8)?),
        "like" => Shape::Like(ObjectId(words.hex("the id of an object of the world", 8)?)),
        "box" => Shape::Box(Vec3::new(
            length(words, "the width")?,
            length(words, "the depth")?,
            length(words, "the height")?,
        )),
        "cylinder" => Shape::Cylinder { radius: length(words, "the radius")?, height: length(words, "the height")? },
        _ => {
            return Err("`add` takes a name in quotation marks, and then a shape: `setup ID`, `box X Y Z`, \
                `cylinder RADIUS HEIGHT`, `spheres` or `like ID`"
                .into());
        }
    })
}

impl NewObject {
    /// Takes the rest of the line.
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let name = match { *words }.name("the object's name or shape")? {
            (_, true) => Some(words.name("the object's name")?.0),
            (_, false) => None,
        };
        let (shape, mut settings, mut placement) = (parse_shape(words)?, Vec::new(), Placement::Sliding);
        let mut target = None;
        let mut body = Body::at(Position::new(doorstep_physics::world::CellId(0), Vec3::ZERO));
        while !words.accept("at") {
            let (before, keyword) = (*words, words.keyword());
            if let Some(named) = placement_called(&keyword) {
                placement = named;
            } else if keyword == "target" {
                target = Some(object_or_player(words)?);
            } else if BODY_PARTS.contains(&keyword.as_str()) {
                body_part(&keyword, words, &mut body)?;
            } else {
                settings.push(Setting::parse(&keyword, before, words)?);
            }
        }
        if settings.contains(&Setting::Open) && !settings.contains(&Setting::Door) {
            return Err("only a `door` can be `open`".into());
        } else if settings.contains(&Setting::Item) && settings.contains(&Setting::Door) {
            return Err("an object is a `door` or an `item`, not both".into());
        }
        body.position = location(words)?;
        Ok(Self { name, shape, settings, body, placement, target, activity: Activity::default(), animation: None })
    }

    /// Reads a `with` line that follows the `add`.
    pub fn with(&mut self, words: &mut Words<'_>) -> Result<(), String> {
        match words.keyword().as_str() {
            "gait" => gait_text::read_part(words, self.animation.get_or_insert(Animation::new(HUMAN_TABLE))),
            part if self.activity.read_part(part, words)? => Ok(()),
            _ => Err(format!("after `add`, `with` is followed by one of gait, {ACTIVITY_PARTS}")),
        }
    }

    /// The line that adds exactly this object in any world that has its shape.
    pub fn of(object: &Object, placement: Placement) -> Self {
        let mut settings = vec![Setting::Id(object.id)];
        match object.behaviour {
            Behaviour::None => {}
            Behaviour::Item => settings.push(Setting::Item),
            Behaviour::Door { starts_open, open_shift } => {
                settings.extend([Setting::Door].into_iter().chain(starts_open.then_some(Setting::Open)));
                settings.push(Setting::OpenShift(open_shift));
            }
        }
        if object.shape == Shape::Spheres && object.flags().contains(Flags::MISSILE) {
            settings.push(Setting::Projectile(object.spec.mover.foot.radius));
        }
        settings.extend(BodySetting::every(object.spec).into_iter().map(Setting::Body));
        settings.push(Setting::Flags(FlagChange::All(object.flags())));
        settings.extend(object.rotation.map(Setting::Rotation));
        settings.push(Setting::Pick(object.pick_sphere));
        if let Some(table) = object.spec.gait.motion_table() {
            settings.extend([BodySetting::Animated(true), BodySetting::MotionTable(table)].map(Setting::Body));
        }
        settings.extend((object.spin != Vec3::ZERO).then_some(Setting::Spin(object.spin)));
        settings.extend((object.run_rate != object.spec.run_rate()).then_some(Setting::RunRate(object.run_rate)));
        settings.extend((object.controller == Controller::Flight && !object.needs_ticks()).then_some(Setting::Awake));
        let name = Some(object.name().to_owned()).filter(|name| !name.trim().is_empty());
        Self {
            name,
            shape: object.shape,
            settings,
            body: object.body,
            placement,
            target: object.target.map(ObjectName::Id),
            activity: Activity { steering: object.steering, touches: object.touches },
            animation: object.legs.animation.filter(|_| object.legs != Legs::at_rest(object.spec.gait)),
        }
    }

    /// Leaves out each setting that says only what the shape says anyway in the world of `streamer`.
    pub fn shorten(&mut self, streamer: &mut Streamer) {
        let Ok(wanted) = self.build(streamer, ObjectId(0)) else { return };
        for index in (0..self.settings.len()).rev() {
            let setting = self.settings.remove(index);
            if self.build(streamer, ObjectId(0)).ok().as_ref() != Some(&wanted) || matches!(setting, Setting::Id(_)) {
                self.settings.insert(index, setting);
            }
        }
    }

    /// The object. It has the id `spare_id` unless the line gives one.
    pub fn build(&self, streamer: &mut Streamer, spare_id: ObjectId) -> Result<Object, SimError> {
        let mut scaled = doorstep_physics::world::BodySpec::default();
        let (mut id, mut rotation) = (spare_id, None);
        for &setting in &self.settings {
            match setting {
                Setting::Id(given) => id = given,
                Setting::Body(setting) => setting.apply(&mut scaled),
                Setting::Rotation(given) => rotation = Some(given),
                _ => {}
            }
        }
        let mut object = streamer.new_object(id, self.shape, scaled.scale, self.body.position, rotation)?;
        (object.name, object.body) = (self.name.as_deref().map(Into::into), self.body);
        let has = |setting| self.settings.contains(&setting);
        if has(Setting::Door) {
            object.make_door(has(Setting::Open));
        } else if has(Setting::Item) {
            object.make_item();
        }
        let (mut table, mut run_rate) = (None, None);
        for &setting in &self.settings {
            match (setting, &mut object.behaviour) {
                (Setting::Projectile(radius), _) => {
                    object.spec.mover = Mover::ball(radius);
                    object.set_flags(Flags::OF_MISSILE | Flags::REPORTS | Flags::GRAVITY);
                    object.pick_sphere = Some(object.spec.mover.foot);
                }
                (Setting::Spin(spin), _) => object.spin = spin,
                (Setting::RunRate(rate), _) => run_rate = Some(rate),
                (Setting::Awake, _) => object.controller = Controller::Flight,
                (Setting::Body(BodySetting::MotionTable(id)), _) => table = Some(id),
                (Setting::Body(setting), _) => setting.apply(&mut object.spec),
                (Setting::Flags(change), _) => object.set_flags(change.applied_to(object.flags())),
                (Setting::Pick(sphere), _) => object.pick_sphere = sphere,
                (Setting::OpenShift(given), Behaviour::Door { open_shift, .. }) => *open_shift = given,
                _ => {}
            }
        }
        object.run_rate = run_rate.unwrap_or(object.spec.run_rate());
        (object.steering, object.touches) = (self.activity.steering, self.activity.touches);
        if has(Setting::Body(BodySetting::Animated(true))) {
            let table = match (table, self.shape) {
                (Some(table), _) => table,
                (None, Shape::Setup(id)) => streamer.source().motion_table_of(id).map_err(SimError::Setup)?,
                (None, _) => HUMAN_TABLE,
            };
            object.spec.gait = Gait::Animated(table);
            object.legs =
                Legs { animation: Some(Animation { table, ..self.animation.unwrap_or(Animation::new(table)) }) };
        }
        Ok(object)
    }
}

impl Setting {
    /// `words` follow `keyword`, and `before` is the line from `keyword` on.
    fn parse<'a>(keyword: &str, before: Words<'a>, words: &mut Words<'a>) -> Result<Self, String> {
        if let Some(change) = FlagChange::parse(keyword, words)? {
            return Ok(Self::Flags(change));
        } else if let Some(rotation) = parse_rotation(keyword, words)? {
            return Ok(Self::Rotation(rotation));
        }
        Ok(match keyword {
            "" => return Err("`at` and a location are missing".into()),
            "id" => Self::Id(ObjectId(words.hex("an id", 8)?)),
            "door" => Self::Door,
            "open" => Self::Open,
            "item" => Self::Item,
            "pick" if words.accept("none") => Self::Pick(None),
            "pick" => Self::Pick(Some(Sphere {
                centre: words.vector("the centre", MAX_COORDINATE)?,
                radius: words.number("the radius", Fx::ZERO..=MAX_COORDINATE)?,
            })),
            "open-shift" => Self::OpenShift(words.vector("the shift", MAX_COORDINATE)?),
            "projectile" => Self::Projectile(words.number("the radius", Shape::MIN_LENGTH..=Fx::int(12))?),
            "spin" => Self::Spin(words.vector("the spin", MAX_COORDINATE)?),
            "run-rate" => Self::RunRate(run_rate(words)?),
            "awake" => Self::Awake,
            _ if BodySetting::is_of_spec(keyword) || matches!(keyword, "gait" | "motion-table") => {
                *words = before;
                Self::Body(BodySetting::parse(words)?)
            }
            _ => {
                return Err(format!(
                    "an object has no {}; before `at` come door, open, item, projectile, id, scale, velocity, spin, target, rotation, exactly, \
                    without-sliding, flags, {}, or a setting of a body",
                    quoted(keyword),
                    FlagChange::names()
                ));
            }
        })
    }
}

impl fmt::Display for NewObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("add ")?;
        self.name.iter().try_for_each(|name| write!(f, "{} ", in_quotes(name)))?;
        write!(f, "{}", self.shape)?;
        for setting in &self.settings {
            match *setting {
                Setting::Id(id) => write!(f, " id {id}"),
                Setting::Door => f.write_str(" door"),
                Setting::Open => f.write_str(" open"),
                Setting::Item => f.write_str(" item"),
                Setting::Body(setting) => write!(f, " {setting}"),
                Setting::Flags(change) => write!(f, " {change}"),
                Setting::Rotation(rotation) => write!(f, " {}", Matrix(rotation)),
                Setting::Pick(Some(sphere)) => write!(f, " pick [{}] {}", Exact(sphere.centre), sphere.radius),
                Setting::Pick(None) => f.write_str(" pick none"),
                Setting::OpenShift(shift) => write!(f, " open-shift [{}]", Exact(shift)),
                Setting::Projectile(radius) => write!(f, " projectile {radius}"),
                Setting::Spin(spin) => write!(f, " spin [{}]", Exact(spin)),
                Setting::RunRate(rate) => write!(f, " run-rate {rate}"),
                Setting::Awake => f.write_str(" awake"),
            }?;
        }
        body_parts(&self.body).iter().try_for_each(|part| write!(f, " {part}"))?;
        self.target.iter().try_for_each(|target| write!(f, " target {target}"))?;
        write!(f, "{} at {}", placement_word(self.placement), Location(&self.body.position))?;
        let parts = self.animation.iter().flat_map(gait_parts).chain(self.activity.parts());
        parts.into_iter().try_for_each(|part| write!(f, "\n  with {part}"))
    }
}
