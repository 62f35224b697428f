//! The faults that are known by name.

use super::circumstance::Circumstance;

/// A fault that a wrong answer can be evidence of. The more specific come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// Doorstep's world lacks the cell that the case starts in.
    UnknownCell,
    /// A point or a plane is measured from the wrong landblock.
    WrongLandblock,
    /// The case's `body` is not used.
    IgnoresBody,
    /// The case's `doors` are not used.
    IgnoresDoors,
    /// A building's shell stops a body that is indoors.
    ShellIndoors,
    /// The inside of a building's shell counts as solid for a body that is indoors.
    SolidShell,
    /// Only the body's own cell is tested.
    OtherCells,
    /// The body never steps up.
    NoStepUp,
    /// The body does not slide along an edge.
    NoEdgeSlide,
    /// The contact plane is left in the frame of its cell or object.
    LocalPlane,
    /// The body is given another floor than the one under its foot.
    FirstFloor,
    /// A normal is not of unit length.
    LongNormal,
    /// A normal of zero stands for none, or the reverse.
    ZeroForNone,
    /// The body ends inside something.
    PassesThrough,
    /// The contact plane has the right slope in the wrong place.
    DisplacedPlane,
}

impl Fault {
    /// The name of its group.
    pub fn name(self) -> &'static str {
        match self {
            Self::UnknownCell => "unknown-cell",
            Self::WrongLandblock => "wrong-landblock",
            Self::IgnoresBody => "ignores-body",
            Self::IgnoresDoors => "ignores-doors",
            Self::ShellIndoors => "shell-indoors",
            Self::SolidShell => "solid-shell",
            Self::OtherCells => "other-cells",
            Self::NoStepUp => "no-step-up",
            Self::NoEdgeSlide => "no-edge-slide",
            Self::LocalPlane => "local-plane",
            Self::FirstFloor => "first-floor",
            Self::LongNormal => "not-normalised",
            Self::ZeroForNone => "zero-for-none",
            Self::PassesThrough => "passes-through",
            Self::DisplacedPlane => "displaced-plane",
        }
    }

    /// What is wrong, and what is right.
    pub fn cause(self) -> &'static str {
        match self {
            Self::UnknownCell => {
                "The case starts in a cell that Doorstep's world lacks. Name the right world with --world."
            }
            Self::WrongLandblock => {
                "A position or a plane is off by whole landblocks. Each is measured from the landblock of its own `cell`."
            }
            Self::IgnoresBody => "The case's `body` is ignored: the answer is right for the usual human.",
            Self::IgnoresDoors => "The case's `doors` are ignored: the answer is right with every door as it starts.",
            Self::ShellIndoors => {
                "A building's shell is hit from indoors. It belongs to an outdoor cell, and is tested only while the \
                 spheres reach that cell through a portal."
            }
            Self::SolidShell => {
                "A building's shell is hit from indoors, where its tree takes the rooms for solid. A sphere's centre is not \
                 checked against a shell once the body touches a room."
            }
            Self::OtherCells => {
                "Other cells are not tested. After the body's own cell, every cell that its spheres touch must be asked."
            }
            Self::NoStepUp => {
                "Step up is missing or too low. A walker whose foot hits something tries to stand on it before it slides."
            }
            Self::NoEdgeSlide => {
                "Edge slide is missing or late. A walker who finds no ground ahead slides along the edge, and neither falls nor \
                 stops dead."
            }
            Self::LocalPlane => {
                "The contact plane is left in the local frame of its cell or object. It must be turned and moved into the \
                 landblock's."
            }
            Self::FirstFloor => {
                "Another floor is taken than the one under the foot, as when a search stops at the first floor and not \
                 the nearest."
            }
            Self::LongNormal => "A sliding or collision normal points the right way, but is not normalised.",
            Self::ZeroForNone => {
                "A normal is zero where there is none, or the reverse. Answer null unless the normal is valid."
            }
            Self::PassesThrough => "The body ends inside something that should have stopped it.",
            Self::DisplacedPlane => {
                "The contact plane has the right normal and the wrong `d`, so the body is not on it."
            }
        }
    }

    /// The cases that it would spoil, if other faults can leave the same evidence in a few of them. It is believed only
    /// if a good share of these show it.
    pub(super) fn test_cases(self) -> Option<Circumstance> {
        match self {
            Self::ShellIndoors => Some(Circumstance::InShell),
            Self::SolidShell => Some(Circumstance::InSolidShell),
            Self::OtherCells => Some(Circumstance::OtherCell),
            Self::NoStepUp => Some(Circumstance::Climbs),
            Self::NoEdgeSlide => Some(Circumstance::KeptFromEdge),
            Self::IgnoresBody => Some(Circumstance::OtherBody),
            Self::PassesThrough => Some(Circumstance::Collides),
            _ => None,
        }
    }

    /// The cases in which anything may go wrong once the fault is there.
    pub(super) fn spoils(self) -> Option<Circumstance> {
        match self {
            Self::ShellIndoors => Some(Circumstance::NearShell),
            // The next sub-step is steered by the plane.
            Self::LocalPlane => Some(Circumstance::SubSteps),
            Self::PassesThrough => None,
            _ => self.test_cases(),
        }
    }

    /// Whether it only describes a symptom, which a more specific fault can have too.
    pub(super) fn is_symptom(self) -> bool {
        matches!(self, Self::PassesThrough | Self::DisplacedPlane)
    }
}
