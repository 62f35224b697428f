//! What two peers compare to know that they have the same world.

use std::fmt;

use anyhow::Result;
use doorstep_io::output::{printable, progress};
use doorstep_io::paths;
use doorstep_io::worlds::OpenWorld;
use doorstep_physics::math::Hasher;
use doorstep_tools::diagnose::counted;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::limits::MAX_LABEL_BYTES;

/// A world, in a few bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorldIdentity {
    /// A hash of the numbers of every landblock. It alone is compared, so paths, line endings and textures may differ.
    pub digest: u64,
    /// How many landblocks the world has.
    pub landblocks: u32,
    /// The world's name and kind, without its path.
    pub label: String,
}

impl WorldIdentity {
    /// Reads all of the world, since players can go anywhere in it.
    pub fn of(world: &OpenWorld) -> Result<Self> {
        let ids = world.source.landblock_ids()?;
        let bar = progress(ids.len() as u64, "landblocks");
        let digest_of = |&id| {
            bar.inc(1);
            (id, world.source.landblock(id).map_or(0, |landblock| landblock.digest_under(doorstep_sim::Rules::MENDED)))
        };
        let mut hasher = Hasher::default();
        hasher.list(&ids.par_iter().map(digest_of).collect::<Vec<_>>(), |hasher, &(id, digest)| {
            hasher.word(id.0);
            hasher.word(digest);
        });
        bar.finish_and_clear();
        let (name, kind) = (paths::file_name(world.origin.name()), world.origin.kind());
        let name = &name[..name.floor_char_boundary(MAX_LABEL_BYTES - kind.len() - ", ".len())];
        Ok(Self { digest: hasher.finish(), landblocks: ids.len() as u32, label: format!("{name}, {kind}") })
    }
}

impl fmt::Display for WorldIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { digest, landblocks, label } = self;
        write!(f, "[{}, {}, digest {digest:016x}]", printable(label), counted(*landblocks, "landblock"))
    }
}
