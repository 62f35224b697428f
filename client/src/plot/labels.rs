//! Finds room for the labels of a panel, so that none covers another or leaves the panel.

use std::collections::BTreeSet;

use doorstep_sim::Owner;

/// Left, top, width and height, in pixels.
pub type Rectangle = [f64; 4];

/// A generous width for a character of a label, in pixels.
pub const CHARACTER_WIDTH: f64 = 6.4;
const LINE_HEIGHT: f64 = 12.0;
/// From the thing that a label names to the label beside it, in pixels.
const GAP: f64 = 9.0;

/// What a label names. Where there is no room for two, the earlier kind is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Fault,
    Mark,
    Report,
    Object,
    Cell,
}

impl Subject {
    pub fn class(self) -> &'static str {
        match self {
            Self::Fault => "label fault-name",
            Self::Mark => "label",
            Self::Report => "label reported-name",
            Self::Object => "label name",
            Self::Cell => "label cell-name",
        }
    }
}

/// A label, and the point that it names.
pub struct Label {
    pub subject: Subject,
    /// The cell or object that it names, which needs only one label.
    pub owner: Option<Owner>,
    pub at: [f64; 2],
    pub text: String,
}

/// The labels that fit in `panel`, each moved to the middle of its baseline.
pub fn arrange(mut labels: Vec<Label>, panel: Rectangle) -> Vec<Label> {
    labels.sort_by_key(|label| label.subject);
    let mut named = BTreeSet::new();
    labels.retain(|label| label.owner.is_none_or(|owner| named.insert(owner)));
    let (mut placed, mut taken) = (Vec::new(), Vec::new());
    for label in labels {
        let ([x, y], width) = (label.at, CHARACTER_WIDTH * label.text.chars().count() as f64);
        if !holds(panel, [x, y, 0.0, 0.0]) {
            continue;
        }
        let (beside, over) = (GAP + width / 2.0, GAP + LINE_HEIGHT / 2.0);
        let offsets: &[[f64; 2]] = match label.subject {
            Subject::Cell => &[
                [0.0, 0.0],
                [0.0, -LINE_HEIGHT],
                [0.0, LINE_HEIGHT],
                [0.0, -2.0 * LINE_HEIGHT],
                [0.0, 2.0 * LINE_HEIGHT],
            ],
            Subject::Fault => &[
                [0.0, -over],
                [beside, 0.0],
                [-beside, 0.0],
                [0.0, over],
                [0.0, -over - LINE_HEIGHT],
                [0.0, over + LINE_HEIGHT],
                [beside, -over],
                [-beside, -over],
                [beside, over],
                [-beside, over],
            ],
            _ => &[[0.0, -over], [beside, 0.0], [-beside, 0.0], [0.0, over]],
        };
        let mut places = offsets
            .iter()
            .map(|[across, down]| [x + across - width / 2.0, y + down - LINE_HEIGHT / 2.0, width, LINE_HEIGHT]);
        if let Some(place) = places.find(|&place| holds(panel, place) && !taken.iter().any(|&other| meet(place, other)))
        {
            taken.push(place);
            placed.push(Label { at: [place[0] + width / 2.0, place[1] + LINE_HEIGHT - 2.0], ..label });
        }
    }
    placed
}

fn holds(outer: Rectangle, inner: Rectangle) -> bool {
    (0..2).all(|axis| outer[axis] <= inner[axis] && inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2])
}

fn meet(one: Rectangle, other: Rectangle) -> bool {
    (0..2).all(|axis| one[axis] < other[axis] + other[axis + 2] && other[axis] < one[axis] + one[axis + 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_one_point_go_around_it_and_the_least_important_is_dropped() {
        let label = |subject| Label { subject, owner: None, at: [100.0, 100.0], text: "a long label".into() };
        let crowd = [Subject::Object; 4].into_iter().chain([Subject::Mark]).map(label).collect();
        let placed = arrange(crowd, [0.0, 0.0, 200.0, 200.0]);
        assert_eq!(placed.len(), 4);
        assert!(placed[0].subject == Subject::Mark);
        let boxes: Vec<_> = placed.iter().map(|label| [label.at[0] - 38.0, label.at[1] - 10.0, 76.0, 12.0]).collect();
        assert!((0..4).all(|one| (0..one).all(|other| !meet(boxes[one], boxes[other]))));
    }

    #[test]
    fn a_label_at_the_edge_moves_inward() {
        let label = Label { subject: Subject::Mark, owner: None, at: [198.0, 100.0], text: "tick 1234".into() };
        assert!(arrange(vec![label], [0.0, 0.0, 200.0, 200.0])[0].at[0] < 198.0 - 28.0);
    }
}
