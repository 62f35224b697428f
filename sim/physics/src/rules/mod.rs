//! The rules of a run, as a value: which version, and whether with Doorstep's cures or as the game has them.
//!
//! A released version never changes. Whatever would alter a result is a new [`Switch`], which is off in every version
//! before its own and is tested at one place.

mod switches;

use std::fmt;
use std::str::FromStr;

pub use switches::{Switch, SwitchKind};

/// The rules that a world is loaded under and that bodies move by.
///
/// As text they are `mended`, `original`, a version such as `1`, or a version of the game's own such as `original-2`.
/// They print with their version, so that the text means the same in every later release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    version: u32,
    /// Whether the cures are left out.
    original: bool,
    /// A bit for each [`Switch`] that is on.
    switches: u64,
}

impl Rules {
    /// The newest numbered version, under which a body is never trapped.
    pub const MENDED: Self = Self::new(3, false);
    /// The game's own rules, faults and all.
    pub const ORIGINAL: Self = Self::new(Self::MENDED.version, true);

    const fn new(version: u32, original: bool) -> Self {
        let (mut switches, mut rest) = (0, Switch::ALL);
        while let [switch, others @ ..] = rest {
            let is_on = version >= switch.since() && !(original && matches!(switch.kind(), SwitchKind::Cure));
            switches |= (is_on as u64) << *switch as u8;
            rest = others;
        }
        Self { version, original, switches }
    }

    /// Exactly what a release computed, if there is such a version.
    pub fn numbered(version: u32) -> Option<Self> {
        (1..=Self::MENDED.version).contains(&version).then(|| Self::new(version, false))
    }

    /// The game's own rules as a release had them, if there is such a version. Version 1 had only the cured ones.
    pub fn original_numbered(version: u32) -> Option<Self> {
        (2..=Self::ORIGINAL.version).contains(&version).then(|| Self::new(version, true))
    }

    /// The version of the rules. The versions of [`ORIGINAL`](Self::ORIGINAL) are numbered in step with the others.
    pub const fn version(self) -> u32 {
        self.version
    }

    /// Whether these are the game's own rules, of any version.
    pub const fn is_original(self) -> bool {
        self.original
    }

    /// Whether `switch` is on.
    #[inline]
    pub const fn has(self, switch: Switch) -> bool {
        self.switches >> switch as u8 & 1 == 1
    }

    /// These rules with one switch off, to find out what that switch does. Such rules have no name, so a recording that is
    /// made under them does not replay.
    #[must_use]
    pub const fn without(self, switch: Switch) -> Self {
        Self { switches: self.switches & !(1 << switch as u8), ..self }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::MENDED
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.original { write!(f, "original-{}", self.version) } else { write!(f, "{}", self.version) }
    }
}

/// Text that names no rules of this release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the rules are `mended`, `original`, a version from 1 to {0}, or `original-{0}`", Rules::MENDED.version)]
#[non_exhaustive]
pub struct ParseRulesError;

impl FromStr for Rules {
    type Err = ParseRulesError;

    fn from_str(text: &str) -> Result<Self, ParseRulesError> {
        let text = text.trim().to_ascii_lowercase();
        let rules = match (text.as_str(), text.strip_prefix("original-")) {
            ("mended", _) => Some(Self::MENDED),
            ("original", _) => Some(Self::ORIGINAL),
            (_, Some(version)) => version.parse().ok().and_then(Self::original_numbered),
            (version, None) => version.parse().ok().and_then(Self::numbered),
        };
        rules.ok_or(ParseRulesError)
    }
}
