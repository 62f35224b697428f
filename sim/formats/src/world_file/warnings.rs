//! What a plan may say that its author did not mean. It loads all the same.

use doorstep_physics::math::Fx;
use doorstep_physics::transition::Mover;

use super::mistake::{Path, shown};

/// Things to warn of, each with its source: a [`Path`] while the plan is built, and then a file and a line.
#[derive(Default)]
pub(super) struct Warnings<Source = String>(pub Vec<(Source, Warning)>);

pub(super) enum Warning {
    /// A doorway of this size, which may be too small for a body.
    Doorway { width: Fx, height: Fx },
    /// A message that holds for any body.
    Always(String),
}

impl Warnings<Path> {
    pub fn placed(self, place_of: impl Fn(&Path) -> String) -> Warnings {
        Warnings(self.0.into_iter().map(|(path, warning)| (place_of(&path), warning)).collect())
    }
}

impl Warnings {
    pub fn for_body(&self, mover: &Mover) -> Vec<String> {
        let head = mover.head.unwrap_or(mover.foot);
        let body_width = mover.foot.radius.max(head.radius) * 2;
        // The foot rests on the floor, wherever it is above the feet.
        let body_height = mover.foot.radius + mover.foot.radius.max(head.centre.z - mover.foot.centre.z + head.radius);
        let too_small = |way: &str, size: Fx, body: Fx| {
            (size < shown(body))
                .then(|| format!("this doorway is too small: it is {size} m {way}, and the body {} m", shown(body)))
        };
        let warnings = self.0.iter().filter_map(|(place, warning)| {
            let cause = match warning {
                Warning::Doorway { width, height } => {
                    too_small("wide", *width, body_width).or_else(|| too_small("high", *height, body_height))?
                }
                Warning::Always(cause) => cause.clone(),
            };
            Some(format!("{place}: {cause}"))
        });
        warnings.collect()
    }
}
