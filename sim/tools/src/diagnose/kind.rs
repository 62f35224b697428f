//! The ten probes, and sets of them.

use std::fmt;
use std::str::FromStr;

macro_rules! kinds {
    ($($kind:ident = $tag:literal, $variable:literal, $fires:literal;)*) => {
        /// A probe.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum ProbeKind {
            $(#[doc = concat!("Fires ", $fires, ".")] $kind,)*
        }

        impl ProbeKind {
            /// Every probe.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The probe's name, which starts its lines.
            pub fn tag(self) -> &'static str {
                match self {
                    $(Self::$kind => $tag,)*
                }
            }

            /// The environment variable that turns the probe on. Some probes share one.
            pub fn variable(self) -> &'static str {
                match self {
                    $(Self::$kind => concat!("ACDREAM_PROBE_", $variable),)*
                }
            }

            /// When the probe fires, in words that follow "fires".
            pub fn fires(self) -> &'static str {
                match self {
                    $(Self::$kind => $fires,)*
                }
            }
        }
    };
}

kinds! {
    Resolve = "resolve", "RESOLVE", "once for each transition";
    CellTransit = "cell-transit", "CELL", "when a body's cell changes";
    CellCache = "cell-cache", "CELL_CACHE", "when an indoor cell is loaded";
    Building = "building", "BUILDING", "when a shell or a static object is hit";
    IndoorBsp = "indoor-bsp", "INDOOR_BSP", "for each query of a cell's tree";
    OtherCells = "other-cells", "INDOOR_BSP", "for each further cell that the spheres touch";
    IndoorWalkable = "indoor-walkable", "INDOOR_BSP", "for the floor query of each body indoors";
    ContactWrite = "cp-write", "CONTACT_PLANE", "when the contact plane changes";
    WalkMiss = "walk-miss", "WALK_MISS", "when the floor query finds nothing";
    FloorPolygons = "floor-polys", "WALK_MISS", "once for each loaded indoor cell";
}

impl fmt::Display for ProbeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tag())
    }
}

/// The probes that are on. It parses from a list such as `indoor-bsp,walk-miss`, or `all`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProbeSet(u16);

impl ProbeSet {
    /// No probe.
    pub const NONE: Self = Self(0);
    /// Every probe.
    pub const ALL: Self = Self((1 << ProbeKind::ALL.len()) - 1);

    /// Whether `kind` is on.
    pub fn contains(self, kind: ProbeKind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    /// Turns `kind` on or off.
    pub fn set(&mut self, kind: ProbeKind, on: bool) {
        self.0 = self.0 & !(1 << kind as u16) | u16::from(on) << kind as u16;
    }

    /// Whether none is on.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// The probes that are on in either set.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<ProbeKind> for ProbeSet {
    fn from_iter<I: IntoIterator<Item = ProbeKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u16))
    }
}

/// A list names something that is no probe.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no probe; choose `all`, or from {tags}", tags = all_tags())]
pub struct UnknownProbe(String);

fn all_tags() -> String {
    ProbeKind::ALL.iter().map(|kind| kind.tag()).collect::<Vec<_>>().join(", ")
}

impl FromStr for ProbeSet {
    type Err = UnknownProbe;

    fn from_str(list: &str) -> Result<Self, UnknownProbe> {
        // A tag may be pasted from a line with its brackets, or spelt as in a variable.
        let words = list.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|word| !word.is_empty());
        words.into_iter().try_fold(Self::NONE, |set, word| {
            let name = word.to_ascii_lowercase().replace('_', "-");
            match ProbeKind::ALL.iter().find(|kind| kind.tag() == name) {
                Some(&kind) => Ok(set.union(Self::from_iter([kind]))),
                None if name == "all" => Ok(Self::ALL),
                None => Err(UnknownProbe(word.chars().take(40).collect())),
            }
        })
    }
}
