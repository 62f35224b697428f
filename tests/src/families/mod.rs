//! World files of eighteen families, from arbitrary bytes. Each family is a kind of place in which bodies get trapped.

mod clutter;
mod draft;
mod land;
mod rooms;

use arbitrary::Unstructured;
use doorstep_replay::Rng;

use self::draft::Draft;

/// More than any family reads.
const SEED_BYTES: usize = 2048;

/// A kind of world.
#[derive(Clone, Copy)]
pub struct Family {
    /// The family's name, which is fit to be a file name.
    pub name: &'static str,
    write: fn(&mut Draft<'_, '_>),
}

/// Every family.
pub const FAMILIES: [Family; 18] = [
    Family { name: "acute-corners", write: rooms::acute_corners },
    Family { name: "attic", write: rooms::attic },
    Family { name: "boxes", write: clutter::boxes },
    Family { name: "cones", write: clutter::cones },
    Family { name: "cylinders", write: clutter::cylinders },
    Family { name: "hillside", write: land::hillside },
    Family { name: "houses", write: land::houses },
    Family { name: "ledges", write: rooms::ledges },
    Family { name: "low-ceiling", write: rooms::low_ceiling },
    Family { name: "mixed-props", write: clutter::mixed_props },
    Family { name: "planks", write: clutter::planks },
    Family { name: "ponds", write: land::ponds },
    Family { name: "slanted-walls", write: rooms::slanted_walls },
    Family { name: "spheres", write: clutter::spheres },
    Family { name: "spiral", write: rooms::spiral },
    Family { name: "v-of-ramps", write: rooms::v_of_ramps },
    Family { name: "valley", write: land::valley },
    Family { name: "warren", write: clutter::warren },
];

impl Family {
    /// The text of a world file. Any bytes give a valid one.
    pub fn text(&self, bytes: &mut Unstructured<'_>) -> String {
        let mut draft = Draft::new(bytes);
        (self.write)(&mut draft);
        draft.finish()
    }

    /// The text of the world file that `seed` decides.
    pub fn seeded_text(&self, seed: u64) -> String {
        let mut rng = Rng::new(seed);
        let bytes: Vec<_> = (0..SEED_BYTES).map(|_| rng.below(256) as u8).collect();
        self.text(&mut Unstructured::new(&bytes))
    }
}
