//! The messages that tell of movement. This is the list of what is kept: nothing else of a message outlives its parsing.

use bytes::{Buf, TryGetError};
use doorstep_physics::math::{Angle, Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::tick::{InputFrame, MAX_RUN_RATE, MAX_SPEED};
use doorstep_physics::world::{CellId, Goal, LandblockId, Order, Position};

/// The stance out of combat.
pub(super) const PEACE: u32 = 0x8000_003D;
/// The stance in which spells are cast.
pub(super) const MAGIC: u32 = 0x8000_0049;
/// The pace of a key while the run key is down.
const RUNNING: u32 = 2;
/// The commands that push each axis of an input frame up, and down.
const COMMANDS: [[u32; 2]; 3] = [[0x4500_0005, 0x4500_0006], [0x6500_000F, 0x6500_0010], [0x6500_000D, 0x6500_000E]];
/// The speed of going backward at run rate 1.
const BACKWARD: Fx = Fx::lit("-0.65");
/// The kinds of motion that are orders.
const GO_TO_OBJECT: u8 = 6;
const GO_TO_POSITION: u8 = 7;
const FACE_OBJECT: u8 = 8;
const FACE_HEADING: u8 = 9;
/// The bit of an object's state that an open door has.
const ETHEREAL: u32 = 0x4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sender {
    Client,
    Server,
}

/// Bytes end too soon, or hold a number that is out of range. It says no more, so that it cannot quote them.
pub(super) struct Malformed;

impl From<TryGetError> for Malformed {
    fn from(_: TryGetError) -> Self {
        Self
    }
}

type Parsed<T> = Result<T, Malformed>;

/// An object's id, which identifies a character on its server. It cannot be printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ObjectId(u32);

impl ObjectId {
    pub fn is_player(self) -> bool {
        self.0 >> 28 == 5
    }
}

#[derive(Clone, Copy)]
pub(super) enum Message {
    Report(Report),
    /// The client plays this character.
    Player(ObjectId),
    TeleportBegins,
    /// The server tells of a character. `instance` is as in a report's stamps.
    Character {
        id: ObjectId,
        instance: u16,
        update: Update,
    },
    Door {
        id: ObjectId,
        at: Position,
        open: bool,
    },
    State {
        id: ObjectId,
        ethereal: bool,
    },
    Removed(ObjectId),
}

/// What the client says of its own body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Report {
    /// Counts the client's actions.
    pub counter: u32,
    pub at: Position,
    pub stamps: Stamps,
    pub in_contact: bool,
    pub action: Action,
}

/// The server's counters, as the client echoes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamps {
    pub instance: u16,
    pub server_control: u16,
    pub teleport: u16,
    pub forced_position: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Moved,
    Keys(Keys),
    /// `rise` is in metres a second.
    Jump {
        power: Fx,
        rise: Fx,
    },
}

/// The whole state of the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Keys {
    /// Forward, sidestep and turn, as in an input frame.
    pub axes: [i16; 3],
    pub run: bool,
    /// A standing jump is being charged.
    pub charging: bool,
    pub stance: u32,
}

impl Keys {
    pub const NONE: Self = Self { axes: [0; 3], run: false, charging: false, stance: PEACE };
}

#[derive(Clone, Copy)]
pub(super) enum Update {
    IsAt(CellId, Vec3),
    /// The server repeats the character's own keys, and adds how fast that makes it.
    Echo(Option<RunRate>),
    /// The server has the body strike a pose or change its stance.
    Posed,
    /// The server orders the character to go to something, or to face it. The order is missing if it cannot be read.
    Ordered(Option<ServerOrder>),
}

/// An order as the server sends it.
#[derive(Clone, Copy, Debug)]
pub(super) struct ServerOrder {
    pub order: Order,
    /// The real goal is an object, which may be of any size and may move. `order` goes by where that was at the time.
    pub is_about_object: bool,
}

#[derive(Clone, Copy)]
pub(super) struct RunRate {
    pub rate: Fx,
    /// The rate was worked out from going backward, which says nothing unless the run key was down.
    pub backward: bool,
}

impl Message {
    /// Gives nothing for a message of any other kind, which is read no further than its opcode.
    pub fn parse(sender: Sender, whole: &[u8]) -> Parsed<Option<Self>> {
        let bytes = &mut &*whole;
        Ok(match (sender, bytes.try_get_u32_le()?) {
            (Sender::Client, 0xF7B1) => report(bytes)?.map(Self::Report),
            (Sender::Server, 0xF746 | 0xF7B0) => Some(Self::Player(id(bytes)?)),
            (Sender::Server, 0xF751) => Some(Self::TeleportBegins),
            (Sender::Server, 0xF748) => Some(position_update(bytes)?),
            (Sender::Server, 0xF74C) => Some(motion_update(bytes)?),
            (Sender::Server, 0xF745 | 0xF7DB) => door(bytes, whole.len())?,
            (Sender::Server, 0xF74B) => {
                Some(Self::State { id: id(bytes)?, ethereal: bytes.try_get_u32_le()? & ETHEREAL != 0 })
            }
            (Sender::Server, 0xF747) => Some(Self::Removed(id(bytes)?)),
            _ => None,
        })
    }
}

fn report(bytes: &mut &[u8]) -> Parsed<Option<Report>> {
    let counter = bytes.try_get_u32_le()?;
    let mut action = match bytes.try_get_u32_le()? {
        0xF753 => Action::Moved,
        0xF61C => Action::Keys(keys(bytes)?),
        0xF61B => Action::Jump { power: number(bytes, Fx::int(2))?, rise: vector(bytes, MAX_SPEED * 2)?.z },
        _ => return Ok(None),
    };
    let at = place(bytes)?;
    let mut stamps = take(bytes, 8)?;
    let [instance, server_control, teleport, forced_position] = [(); 4].map(|()| stamps.get_u16_le());
    let footing = if matches!(action, Action::Jump { .. }) { 1 } else { bytes.try_get_u8()? };
    if let Action::Keys(keys) = &mut action {
        keys.charging = footing & 2 != 0;
    }
    let stamps = Stamps { instance, server_control, teleport, forced_position };
    Ok(Some(Report { counter, at, stamps, in_contact: footing & 1 != 0, action }))
}

fn keys(bytes: &mut &[u8]) -> Parsed<Keys> {
    let mask = bytes.try_get_u32_le()?;
    let mut fields = [None; 11];
    for (bit, field) in fields.iter_mut().enumerate() {
        if mask >> bit & 1 != 0 {
            *field = Some(bytes.try_get_u32_le()?);
        }
    }
    take(bytes, 8 * (mask >> 11 & 0x1F) as usize)?;

    let mut keys = Keys { run: fields[0] == Some(RUNNING), stance: fields[1].unwrap_or(PEACE), ..Keys::NONE };
    // An input frame has one pace. It is that of the first axis that is pushed, which therefore comes last here.
    for (axis, &[command, pace, speed]) in fields[2..].as_chunks::<3>().0.iter().enumerate().rev() {
        let Some(way) = COMMANDS[axis].iter().position(|&known| Some(known) == command) else { continue };
        let speed = Fx::from_f64(speed.map_or(1.0, f32::from_bits).into()).ok_or(Malformed)?.clamp(-Fx::ONE, Fx::ONE);
        keys.axes[axis] = (speed * i32::from(InputFrame::FULL)).floor() as i16 * if way == 0 { 1 } else { -1 };
        keys.run = pace.filter(|&pace| pace != 0).or(fields[0]) == Some(RUNNING);
    }
    Ok(keys)
}

fn position_update(bytes: &mut &[u8]) -> Parsed<Message> {
    let (id, flags, cell) = (id(bytes)?, bytes.try_get_u32_le()?, CellId(bytes.try_get_u32_le()?));
    let update = Update::IsAt(cell, vector(bytes, MAX_COORDINATE)?);
    let rotation = 4 - (flags & 0x78).count_ones();
    take(bytes, 4 * (rotation + 3 * (flags & 1) + (flags >> 1 & 1)) as usize)?;
    Ok(Message::Character { id, instance: bytes.try_get_u16_le()?, update })
}

fn motion_update(bytes: &mut &[u8]) -> Parsed<Message> {
    let (id, instance) = (id(bytes)?, bytes.try_get_u16_le()?);
    let head = take(bytes, 10)?;
    let update = match (head[4] != 0, head[6]) {
        (true, 0) => Update::Echo(run_rate(bytes)?),
        (false, 0) => Update::Posed,
        (_, kind) => Update::Ordered(order(kind, bytes).ok().flatten()),
    };
    Ok(Message::Character { id, instance, update })
}

/// The order in a motion of this `kind`, if that is one.
fn order(kind: u8, bytes: &mut &[u8]) -> Parsed<Option<ServerOrder>> {
    let is_about_object = matches!(kind, GO_TO_OBJECT | FACE_OBJECT);
    take(bytes, if is_about_object { 4 } else { 0 })?;
    let degrees = |bytes: &mut &[u8]| number(bytes, Fx::int(720)).map(Angle::from_degrees);
    let order = match kind {
        GO_TO_OBJECT | GO_TO_POSITION => {
            let goal = Position::new(CellId(bytes.try_get_u32_le()?), vector(bytes, MAX_COORDINATE)?);
            let flags = bytes.try_get_u32_le()?;
            let (stop_distance, least_distance, give_up_distance) =
                (distance(bytes)?, distance(bytes)?, distance(bytes)?);
            let (speed, run_threshold, heading) = (number(bytes, Order::MAX_SPEED)?, distance(bytes)?, degrees(bytes)?);
            let has = |flag: u32| flags & flag != 0;
            goal.cell.is_valid().then(|| Order {
                stop_distance,
                least_distance,
                give_up_distance: (give_up_distance < Order::MAX_DISTANCE).then_some(give_up_distance),
                speed,
                run_threshold,
                final_heading: (has(0x40) && !is_about_object).then_some(heading),
                may_walk: has(0x1),
                may_run: has(0x2),
                charge: has(0x10),
                away: has(0x100),
                towards: has(0x200),
                use_sizes: has(0x400),
                ..Order::new(Goal::MoveToPosition(goal))
            })
        }
        FACE_OBJECT => Some(Order::new(Goal::TurnToHeading(degrees(bytes)?))),
        FACE_HEADING => {
            take(bytes, 4)?;
            let speed = number(bytes, Order::MAX_SPEED)?;
            Some(Order { speed, ..Order::new(Goal::TurnToHeading(degrees(bytes)?)) })
        }
        _ => None,
    };
    Ok(order.filter(|order| order.speed > Fx::ZERO).map(|order| ServerOrder { order, is_about_object }))
}

/// A distance of an order. The server sends the largest float for no limit.
fn distance(bytes: &mut &[u8]) -> Parsed<Fx> {
    let metres = Fx::from_f64(bytes.try_get_f32_le()?.into()).unwrap_or(Order::MAX_DISTANCE);
    Ok(metres.clamp(Fx::ZERO, Order::MAX_DISTANCE))
}

fn run_rate(bytes: &mut &[u8]) -> Parsed<Option<RunRate>> {
    let mask = bytes.try_get_u32_le()?;
    take(bytes, 2 * (mask & 0x1) as usize)?;
    let forward = if mask & 0x2 != 0 { bytes.try_get_u16_le()? } else { 0 };
    take(bytes, 2 * (mask & 0x28).count_ones() as usize)?;
    let speed = if mask & 0x4 != 0 { number(bytes, Fx::int(1000))? } else { Fx::ONE };
    let backward = speed < Fx::ZERO;
    let rate = (if backward { speed / BACKWARD } else { speed }).min(MAX_RUN_RATE);
    Ok((forward == 7 || forward == 5 && backward).then_some(RunRate { rate, backward }))
}

/// Reads the description of an object as far as its kind. `length` is that of the whole message.
fn door(bytes: &mut &[u8], length: usize) -> Parsed<Option<Message>> {
    let align = |bytes: &mut &[u8]| take(bytes, (length - bytes.len()).wrapping_neg() % 4).map(drop);
    let id = id(bytes)?;
    skip_looks(bytes)?;
    align(bytes)?;
    let (mask, state) = (bytes.try_get_u32_le()?, bytes.try_get_u32_le()?);
    let words = |bits: u32| 4 * (mask & bits).count_ones() as usize;
    if mask & 0x1_0000 != 0 {
        let motion = bytes.try_get_u32_le()? as usize;
        take(bytes, if motion > 0 { motion.saturating_add(4) } else { 0 })?;
    } else {
        take(bytes, words(0x2_0000))?;
    }
    if mask & 0x8000 == 0 {
        return Ok(None);
    }
    let at = place(bytes)?;
    // Its tables and its Setup, who holds it, and what it holds.
    take(bytes, words(0x1803) + 2 * words(0x20))?;
    let held = if mask & 0x40 != 0 { bytes.try_get_u32_le()? as usize } else { 0 };
    take(bytes, held.saturating_mul(8))?;
    // Its scale and other numbers, its three vectors, and its counters.
    take(bytes, words(0x4_6380) + 3 * words(0x1C) + 18)?;
    align(bytes)?;
    take(bytes, 4)?;
    let name = bytes.try_get_u16_le()?;
    take(bytes, name.into())?;
    align(bytes)?;
    skip_short_id(bytes)?;
    skip_short_id(bytes)?;
    take(bytes, 4)?;
    Ok((bytes.try_get_u32_le()? & 0x1000 != 0).then_some(Message::Door { id, at, open: state & ETHEREAL != 0 }))
}

fn skip_looks(bytes: &mut &[u8]) -> Parsed<()> {
    let head = take(bytes, 4)?;
    let (palettes, textures, models) = (head[1], head[2], head[3]);
    if palettes > 0 {
        skip_short_id(bytes)?;
    }
    // Each entry is so many bytes, so many short ids, and so many bytes more.
    for (count, before, ids, after) in [(palettes, 0, 1, 2), (textures, 1, 2, 0), (models, 1, 1, 0)] {
        for _ in 0..count {
            take(bytes, before)?;
            (0..ids).try_for_each(|_| skip_short_id(bytes))?;
            take(bytes, after)?;
        }
    }
    Ok(())
}

fn skip_short_id(bytes: &mut &[u8]) -> Parsed<()> {
    let is_long = bytes.try_get_u16_le()? & 0x8000 != 0;
    take(bytes, if is_long { 2 } else { 0 }).map(drop)
}

fn id(bytes: &mut &[u8]) -> Parsed<ObjectId> {
    Ok(ObjectId(bytes.try_get_u32_le()?))
}

fn place(bytes: &mut &[u8]) -> Parsed<Position> {
    let (cell, origin) = (CellId(bytes.try_get_u32_le()?), vector(bytes, MAX_COORDINATE)?);
    let (w, [x, y, z]) = (number(bytes, Fx::int(2))?, vector(bytes, Fx::int(2))?.to_array());
    let (column, row) = cell.landblock().grid();
    if !cell.is_valid() || LandblockId::at(column, row).is_none() {
        return Err(Malformed);
    }
    Ok(Position { cell, origin, heading: Angle::from_quaternion([w, x, y, z]) })
}

fn vector(bytes: &mut &[u8], limit: Fx) -> Parsed<Vec3> {
    Ok(Vec3::new(number(bytes, limit)?, number(bytes, limit)?, number(bytes, limit)?))
}

fn number(bytes: &mut &[u8], limit: Fx) -> Parsed<Fx> {
    Fx::from_f64(bytes.try_get_f32_le()?.into()).filter(|value| (-limit..=limit).contains(value)).ok_or(Malformed)
}

/// Takes `count` bytes from the front.
pub(super) fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Parsed<&'a [u8]> {
    bytes.split_off(..count).ok_or(Malformed)
}
