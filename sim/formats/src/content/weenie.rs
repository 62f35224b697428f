//! A weenie, and what its properties mean.

use std::collections::BTreeMap;

use doorstep_physics::math::Fx;
use doorstep_physics::tick::TICKS_PER_SECOND;
use doorstep_physics::world::{Flags, MAX_NAME_CHARS};

use super::{Place, Source};

/// The state of a weenie that gives none: edge slide, lighting, gravity, and reports of collisions.
const USUAL_STATE: u32 = 0x40_0C08;
/// The flag by which a touch counts as one of the environment, and so activates nothing.
const REPORTS_AS_ENVIRONMENT: Flags = Flags(0x20_0000);
/// A lock of this difficulty or more cannot be picked.
const UNPICKABLE: i64 = 9999;
/// The longest time that is counted, in seconds.
const LONGEST_INTERVAL: Fx = Fx::int(1_000_000);

/// The tables that hold one number for each weenie and key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Int,
    Bool,
    Float,
    DataId,
    InstanceId,
    /// The table with this number, of which only the keys are kept, to find those that repeat.
    Other(u8),
}

/// The types of weenie that behave in ways of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeenieType {
    /// A portal.
    Portal,
    /// A creature, a vendor or a cow.
    Creature,
    /// An area that acts on whoever is in it.
    Hotspot,
    /// A door.
    Door,
    /// A chest or another container.
    Container,
    /// A corpse or a house's storage, which are put where they are written without a test.
    Unplaced,
    /// A key.
    Key,
    /// A pressure plate.
    Plate,
    /// A lever or a button.
    Switch,
    /// A house or its portal.
    Housing,
    /// Anything else.
    Other,
}

/// A row of a generator's table.
#[derive(Clone, Copy, Debug)]
pub(super) struct GeneratorRow {
    /// The row always spawns. Otherwise a roll picks among the rows.
    pub is_certain: bool,
    pub weenie: u32,
    pub where_create: u32,
    pub place: Place,
    pub source: Source,
}

impl GeneratorRow {
    /// The weenie that stands in a row whose only job is to give its settings to linked children.
    const PLACEHOLDER: u32 = 3666;

    /// The weenie that the row makes, unless it is the placeholder or makes random treasure.
    pub fn product(&self) -> Option<u32> {
        (self.weenie != Self::PLACEHOLDER && self.where_create & 0x40 == 0).then_some(self.weenie)
    }

    pub fn has_fixed_place(&self) -> bool {
        self.where_create & 0x4 != 0
    }

    pub fn scatters(&self) -> bool {
        !self.has_fixed_place() && self.where_create & 0x2 != 0
    }

    /// Whether the product goes inside the generator, or into its shop.
    pub fn is_inside(&self) -> bool {
        self.where_create & 0x6 == 0 && self.where_create & 0x28 != 0
    }
}

/// A row of a create list.
#[derive(Clone, Copy, Debug)]
pub(super) struct CreateRow {
    pub destination: u32,
    pub weenie: u32,
    pub is_by_chance: bool,
    pub source: Source,
}

/// The actions of emotes that bear on where a player can get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Give(u32),
    Teleport(Place),
    Cast(u32),
    ActivateTarget,
    OpenSelf,
}

/// A kind of object.
#[derive(Clone, Debug)]
pub struct Weenie {
    /// The weenie's number, the wcid.
    pub class_id: u32,
    /// The row that defines the weenie.
    pub source: Source,
    /// The number of the last file that changed it.
    pub edited_in: u32,
    pub(super) class_name: String,
    pub(super) type_number: i64,
    pub(super) numbers: BTreeMap<(Group, u64), f64>,
    pub(super) strings: Vec<(u16, String)>,
    pub(super) positions: Vec<(u16, Place, Source)>,
    pub(super) generator_rows: Vec<GeneratorRow>,
    pub(super) create_list: Vec<CreateRow>,
    pub(super) actions: Vec<Action>,
    pub(super) has_emotes: bool,
}

impl Weenie {
    /// The strings that are kept: the name, a lock's code, a key's code and a portal's quest.
    pub(super) const KEPT_STRINGS: [u16; 4] = [1, 12, 13, 37];

    pub(super) fn new(class_id: u32, class_name: String, type_number: i64, source: Source) -> Self {
        Self {
            class_id,
            source,
            edited_in: source.file,
            class_name,
            type_number,
            numbers: BTreeMap::new(),
            strings: Vec::new(),
            positions: Vec::new(),
            generator_rows: Vec::new(),
            create_list: Vec::new(),
            actions: Vec::new(),
            has_emotes: false,
        }
    }

    /// What players call the weenie, cut to the length that an object's name may have.
    pub fn name(&self) -> String {
        let name = self.string(1).unwrap_or(&self.class_name).trim();
        name.chars().take(MAX_NAME_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }

    /// Whether the weenie keeps a shop.
    pub fn is_vendor(&self) -> bool {
        self.type_number == 12
    }

    /// The weenie's type.
    pub fn kind(&self) -> WeenieType {
        match self.type_number {
            7 => WeenieType::Portal,
            10 | 12 | 15 => WeenieType::Creature,
            13 => WeenieType::Hotspot,
            14 | 57 => WeenieType::Unplaced,
            19 => WeenieType::Door,
            20 | 21 => WeenieType::Container,
            22 => WeenieType::Key,
            24 => WeenieType::Plate,
            26 => WeenieType::Switch,
            53 | 59 => WeenieType::Housing,
            _ => WeenieType::Other,
        }
    }

    /// The id of the weenie's Setup.
    pub fn setup(&self) -> Option<u32> {
        self.whole(Group::DataId, 1).map(|id| id as u32)
    }

    /// Whether the weenie has generator rows.
    pub fn is_generator(&self) -> bool {
        !self.generator_rows.is_empty()
    }

    /// Whether the weenie has any emote.
    pub fn has_emotes(&self) -> bool {
        self.has_emotes
    }

    /// Whether the weenie is the marker that gives a portal its destination.
    pub fn is_link_spot(&self) -> bool {
        self.class_name.eq_ignore_ascii_case("portaldestination")
    }

    /// Whether players cannot see the weenie.
    pub fn is_hidden(&self) -> bool {
        self.flag(18) == Some(true)
    }

    /// Whether a player can use it by hand.
    pub fn is_usable(&self) -> bool {
        self.whole(Group::Int, 16).is_none_or(|usable| usable & 0x1 == 0) && !self.is_hidden()
    }

    /// Whether touching the weenie activates it.
    pub fn is_touchable(&self) -> bool {
        let flags = self.flags();
        matches!(self.kind(), WeenieType::Portal | WeenieType::Plate | WeenieType::Hotspot)
            && !flags.contains(Flags::IGNORES_COLLISIONS)
            && !flags.contains(REPORTS_AS_ENVIRONMENT)
            && self.flag(12) != Some(false)
    }

    /// Whether the weenie is a creature that can be killed.
    pub fn is_attackable(&self) -> bool {
        self.kind() == WeenieType::Creature && self.flag(19) != Some(false)
    }

    /// Whether the weenie is locked when it spawns.
    pub fn is_locked(&self) -> bool {
        self.flag(3) == Some(true) || self.flag(35) == Some(true)
    }

    /// Whether the weenie is a door that spawns open.
    pub fn starts_open(&self) -> bool {
        self.flag(34) == Some(true)
    }

    /// The code of the weenie's lock, in lower case.
    pub fn lock_code(&self) -> Option<String> {
        self.string(12).map(str::to_lowercase)
    }

    /// The code of the locks that it opens, in lower case, if it is a key.
    pub fn key_code(&self) -> Option<String> {
        self.string(13).filter(|_| self.kind() == WeenieType::Key).map(str::to_lowercase)
    }

    /// The skill at which picking the weenie's lock works half the time, if it can be picked.
    pub fn pick_difficulty(&self) -> Option<i64> {
        self.whole(Group::Int, 38).filter(|&difficulty| difficulty < UNPICKABLE)
    }

    /// The weenie's fixed destination, and the row that gives it.
    pub fn destination(&self) -> Option<(Place, Source)> {
        self.position(2)
    }

    /// Each weenie that this weenie's generator rows make, with the row that names it.
    pub fn generated(&self) -> impl Iterator<Item = (u32, Source)> {
        self.generator_rows.iter().filter_map(|row| Some((row.product()?, row.source)))
    }

    /// Each weenie of this weenie's create list, with the row that names it.
    pub fn created(&self) -> impl Iterator<Item = (u32, Source)> {
        self.create_list.iter().filter(|row| row.weenie != 0).map(|row| (row.weenie, row.source))
    }

    /// The weenie's flags: its PhysicsState, with the bits that its own bools replace.
    pub fn flags(&self) -> Flags {
        let replaced = [
            (13, Flags::ETHEREAL),
            (12, Flags::REPORTS),
            (11, Flags::IGNORES_COLLISIONS),
            (14, Flags::GRAVITY),
            (41, REPORTS_AS_ENVIRONMENT),
        ];
        let state = Flags(self.whole(Group::Int, 93).map_or(USUAL_STATE, |state| state as u32));
        let flags = replaced
            .into_iter()
            .fold(state, |flags, (key, bit)| self.flag(key).map_or(flags, |on| flags.with(bit, on)));
        flags.with(Flags::CREATURE, self.kind() == WeenieType::Creature)
    }

    /// The weenie's scale.
    pub fn scale(&self) -> Fx {
        self.number(39).unwrap_or(Fx::ONE)
    }

    pub(super) fn motion_table(&self) -> Option<u32> {
        self.whole(Group::DataId, 2).map(|id| id as u32)
    }

    pub(super) fn use_radius(&self) -> Fx {
        self.number(54).unwrap_or(const { Fx::lit("0.6") })
    }

    pub(super) fn is_stuck(&self) -> bool {
        self.flag(1) == Some(true)
    }

    pub(super) fn is_active(&self) -> bool {
        self.whole(Group::Int, 119) != Some(0)
    }

    /// Whether activation makes the weenie do what it does when used, such as open.
    pub(super) fn responds(&self) -> bool {
        self.activation_response() & 0x2 != 0
    }

    /// The spell that activation casts.
    pub(super) fn activation_spell(&self) -> Option<u32> {
        self.whole(Group::DataId, 28).filter(|_| self.activation_response() & 0x1000 != 0).map(|spell| spell as u32)
    }

    /// The guid that the weenie activates, unless a link gives it another.
    pub(super) fn activation_target(&self) -> Option<u32> {
        self.whole(Group::InstanceId, 16).filter(|&guid| guid != 0).map(|guid| guid as u32)
    }

    /// Whether the weenie acts on the signals that emotes send.
    pub(super) fn hears_signals(&self) -> bool {
        self.whole(Group::Int, 290).is_some_and(|hears| hears != 0)
    }

    /// After how many ticks a door shuts again, a chest locks again, or a lever works again.
    pub(super) fn reset_ticks(&self) -> Option<u32> {
        let seconds = self.number(11).or((self.kind() == WeenieType::Door).then_some(Fx::int(30)))?;
        (seconds > Fx::ZERO).then(|| (seconds.min(LONGEST_INTERVAL) * TICKS_PER_SECOND as i32).ceil() as u32)
    }

    pub(super) fn opens_any_lock(&self) -> bool {
        self.flag(62) == Some(true)
    }

    /// How often the weenie can be used, if that is limited.
    pub(super) fn uses(&self) -> Option<u16> {
        let uses = self.whole(Group::Int, 92).filter(|_| self.flag(63) != Some(true))?;
        Some(uses.clamp(1, u16::MAX.into()) as u16)
    }

    /// The offset from itself to which a generated portal leads.
    pub(super) fn relative_destination(&self) -> Option<(Place, Source)> {
        self.position(26)
    }

    /// Whether nobody at all may pass the weenie, if it is a portal.
    pub(super) fn bars_everyone(&self) -> bool {
        self.whole(Group::Int, 111) == Some(0)
    }

    /// What a player must be to pass it, if it is a portal that not everyone can.
    pub(super) fn restriction(&self) -> Option<String> {
        let level = |key| self.whole(Group::Int, key).filter(|&level| level > 0);
        let bars_some = self.whole(Group::Int, 111).is_some_and(|mask| mask & !0x31 != 0);
        let parts = [
            level(86).filter(|&least| least > 1).map(|least| format!("is of level {least} or more")),
            level(87).map(|most| format!("is of level {most} or less")),
            self.string(37).map(|quest| format!("has the quest flag {quest:?}")),
            bars_some.then(|| "is of a kind that the portal admits".into()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("the player {}", parts.join(" and ")))
    }

    /// What a generator waits for, if it does not run all the time.
    pub(super) fn generator_condition(&self) -> Option<&'static str> {
        match self.whole(Group::Int, 142)? {
            1 => Some("the date is right"),
            3 => Some("its event is running"),
            4 => Some("it is night"),
            5 => Some("it is day"),
            _ => None,
        }
    }

    /// Whether a generator makes nothing of its own rows until it is triggered.
    pub(super) fn waits_for_trigger(&self) -> bool {
        self.whole(Group::Int, 82).is_none_or(|at_first| at_first == 0)
    }

    fn activation_response(&self) -> i64 {
        self.whole(Group::Int, 83).unwrap_or(0x2)
    }

    fn whole(&self, group: Group, key: u64) -> Option<i64> {
        self.numbers.get(&(group, key)).map(|&value| value as i64)
    }

    fn flag(&self, key: u64) -> Option<bool> {
        self.whole(Group::Bool, key).map(|value| value != 0)
    }

    fn number(&self, key: u64) -> Option<Fx> {
        self.numbers.get(&(Group::Float, key)).and_then(|value| Fx::from_f64(value.clamp(-1e6, 1e6)))
    }

    fn string(&self, key: u16) -> Option<&str> {
        self.strings.iter().rfind(|(own, _)| *own == key).map(|(_, text)| text.as_str()).filter(|text| !text.is_empty())
    }

    fn position(&self, key: u16) -> Option<(Place, Source)> {
        self.positions.iter().rfind(|(own, ..)| *own == key).map(|&(_, place, source)| (place, source))
    }
}
