//! What `lint` reports.

use doorstep_formats::content::{Listed, Source};
use doorstep_physics::world::Position;
use serde::Serialize;

/// How sure it is that a player would meet a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// What was found is harmless, often meant, or could not be checked.
    Note,
    /// What was found may go wrong on a server, or is probably not what was meant.
    Warning,
    /// Something does not work.
    Error,
}

impl Severity {
    /// The severity's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// The kinds of [`Finding`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub enum Kind {
            $($(#[$doc])* #[serde(rename = $name)] $kind,)*
        }

        impl Kind {
            /// The name of every kind.
            pub const NAMES: &[&str] = &[$($name,)*];

            /// The kind's name in reports and in accept files.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    };
}

kinds! {
    /// MySQL would refuse a file.
    SqlRefused = "sql-refused",
    /// A statement that would change the content was not run.
    SqlSkipped = "sql-skipped",
    /// Something names a weenie that does not exist.
    MissingWeenie = "missing-weenie",
    /// A weenie that is placed has no Setup.
    NoSetup = "no-setup",
    /// An instance is a child that nothing spawns.
    NeverSpawns = "never-spawns",
    /// A link has no effect, or not the one that was meant.
    BadLink = "bad-link",
    /// A guid is outside the range of its landblock.
    GuidRange = "guid-range",
    /// The same weenie stands twice at one point.
    Doubled = "doubled",
    /// A quaternion is no rotation.
    BadRotation = "bad-rotation",
    /// An outdoor cell id disagrees with x and y.
    OutdoorCell = "outdoor-cell",
    /// A portal has no destination.
    NoDestination = "no-destination",
    /// Nothing works a door that cannot be used by hand.
    NothingOpens = "nothing-opens",
    /// A lock has no key that a player can get, and cannot be picked.
    NoKey = "no-key",
    /// An object has no cell or no room where it is written.
    CannotSpawn = "cannot-spawn",
    /// An object overlaps something, and is pushed away.
    Pushed = "pushed",
    /// An object or a destination names another cell than the one that holds it.
    WrongCell = "wrong-cell",
    /// An object is high above its floor.
    Floating = "floating",
    /// A destination has no cell or no room.
    BadDestination = "bad-destination",
    /// What opens a door cannot be reached while that is shut.
    OpenerUnreached = "opener-unreached",
    /// A door shuts before a player can get to it from its lever.
    Race = "race",
    /// A door, a portal or a drop leads somewhere with no way out.
    OneWay = "one-way",
    /// A player cannot get near enough to use an object.
    Unreached = "unreached",
    /// Part of a landblock is reached only on an assumption.
    Assumed = "assumed",
    /// Something could not be checked.
    NotChecked = "not-checked",
}

/// One thing that is wrong, or worth knowing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What sort of thing.
    pub kind: Kind,
    /// How sure it is that a player would meet the fault.
    pub severity: Severity,
    /// The instance that is the finding's cause, if one is.
    pub guid: Option<u32>,
    /// The name of that instance, or of the weenie.
    pub name: Option<String>,
    /// The row to mend.
    pub source: Source,
    /// What is wrong, what a player would see, and how to mend it.
    pub text: String,
    /// The nearest position at which a misplaced object or destination is sound.
    pub sound_position: Option<Position>,
    /// The rooms and objects that a player cannot get to, or get back from, because of it.
    pub cuts_off: Vec<String>,
}

impl Finding {
    /// A finding about a row that is no instance.
    pub(super) fn at(kind: Kind, severity: Severity, source: Source, text: String) -> Self {
        Self { kind, severity, guid: None, name: None, source, text, sound_position: None, cuts_off: Vec::new() }
    }

    /// A finding whose `text` goes on from the name and the guid of an instance, as in `is in no cell`.
    pub(super) fn about(kind: Kind, severity: Severity, subject: Subject, text: &str) -> Self {
        let Subject { guid, name, source } = subject;
        let words = [name.as_ref().map(|name| format!("{name:?}")), guid.map(|guid| format!("0x{guid:08X}"))];
        let words: Vec<_> = words.into_iter().flatten().chain([text.to_owned()]).collect();
        Self { guid, name, ..Self::at(kind, severity, source, words.join(" ")) }
    }

    /// This finding, which ends with a sound position if there is one.
    pub(super) fn mended_at(self, sound_position: Option<Position>) -> Self {
        let Some(at) = sound_position else { return self };
        Self { text: format!("{}. The nearest sound position is @teleloc {at}", self.text), sound_position, ..self }
    }
}

/// The instance or the weenie that a finding is about.
#[derive(Clone)]
pub(super) struct Subject {
    pub guid: Option<u32>,
    pub name: Option<String>,
    pub source: Source,
}

impl From<&Listed> for Subject {
    fn from(entry: &Listed) -> Self {
        Self { guid: Some(entry.guid), name: Some(entry.weenie.name()), source: entry.source }
    }
}
