//! World files: TOML that a person writes, from which cells, portals, shells and trees are derived.
//!
//! Recordings carry the text and must replay for ever, so what a version derives from a text never changes.

mod build;
mod cells;
mod export;
mod facets;
mod fixture;
mod fixtures;
mod hollows;
mod land;
mod mechanisms;
mod mistake;
mod models;
mod paint;
pub mod plan;
mod raw;
mod read;
mod shell;
mod site;
mod slopes;
mod spaces;
mod table;
mod things;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::motion::{HUMAN_TABLE, MotionTable};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{LoadError, MemoryWorld, WorldSource, printable};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{Landblock, LandblockId, Model, Owner, Position, SceneryObject};
use toml::de::DeValue;

pub use self::export::export_world;
use self::mistake::{Checked, Path};
use self::plan::Plan;
use self::read::VERSION;
use self::site::{Site, first_objects};
use self::table::{Misread, Read, Value};
use self::warnings::Warnings;
use super::{Appearance, Texture};
use crate::content::{Coverage, ObjectSetup};
use crate::{DrawnPart, DrawnWorld};

/// The text of the built-in village.
pub const VILLAGE: &str = include_str!("village.toml");
/// A walk script that tours the village.
pub const VILLAGE_TOUR: &str = include_str!("village-tour.walk");

/// The world of a world file.
pub struct WorldFile {
    landblocks: BTreeMap<LandblockId, Built>,
    base: Option<Arc<dyn DrawnWorld>>,
    rules: Rules,
    start: Option<Position>,
    warnings: Warnings,
}

struct Built {
    landblock: Arc<Landblock>,
    /// The looks of what the plan added.
    added: Appearance,
    /// What was there before.
    original: Option<Arc<Landblock>>,
}

impl WorldFile {
    /// The longest text, in bytes.
    pub const MAX_BYTES: u64 = 16 << 20;

    /// Reads a file that has no `base`, under the rules `mended`. `name` is what errors call it.
    ///
    /// # Errors
    /// Names the line of the first mistake.
    pub fn parse(name: &str, text: &str) -> Result<Self, LoadError> {
        Self::parse_under(name, text, Rules::MENDED, |_| Err("no other world can be opened here"))
    }

    /// Reads any file, and derives its world as `rules` say. Its base, if any, must be opened under the same rules.
    ///
    /// # Errors
    /// Names the line of the first mistake, or of a base that cannot be opened.
    pub fn parse_under<E: ToString>(
        name: &str,
        text: &str,
        rules: Rules,
        open_base: impl FnOnce(&str) -> Result<Arc<dyn DrawnWorld>, E>,
    ) -> Result<Self, LoadError> {
        if text.len() as u64 > Self::MAX_BYTES {
            return Err(LoadError::new(name, format!("a world file can be at most {} MiB", Self::MAX_BYTES >> 20)));
        }
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_of = |offset: usize| 1 + line_ends.partition_point(|&end| end < offset);
        Self::read(text, rules, open_base, |offset| format!("{}: line {}", printable(name), line_of(offset)))
            .map_err(|Misread { offset, cause }| LoadError::on_line(name, line_of(offset), cause))
    }

    /// The name of the world that the world file with this text adds to, if it has a base.
    pub fn base_of(text: &str) -> Option<String> {
        let mut base = None;
        Self::with_base_renamed(text, |name| base.insert(name.to_owned()).clone());
        base
    }

    /// The text of a world file, with what `rename` gives for the name of its base, if it has one.
    pub fn with_base_renamed(text: &str, rename: impl FnOnce(&str) -> String) -> String {
        let mut renamed = text.to_owned();
        if let Ok(document) = toml::de::DeTable::parse(text)
            && let Some((_, base)) =
                document.get_ref().iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case("base"))
            && let DeValue::String(name) = base.get_ref()
        {
            renamed.replace_range(base.span(), &toml::Value::String(rename(name)).to_string());
        }
        renamed
    }

    /// `place_of` says what a warning calls a byte of the text.
    fn read<E: ToString>(
        text: &str,
        rules: Rules,
        open_base: impl FnOnce(&str) -> Result<Arc<dyn DrawnWorld>, E>,
        place_of: impl Fn(usize) -> String,
    ) -> Read<Self> {
        let document = toml::de::DeTable::parse(text).map_err(|error| Misread::of_syntax(text, &error))?;
        if document.get_ref().is_empty() {
            return Err(Misread { offset: 0, cause: "the world file is empty".into() });
        }
        let document = toml::Spanned::new(document.span(), DeValue::Table(document.into_inner()));
        let root = Value::new("", &document);
        // A later version may have other keys, so this comes before they are checked.
        if let Some(version) = root.get("version")
            && !(1..=VERSION).contains(&version.whole::<u32>()?)
        {
            return version.must_be(&format!("{VERSION}, the only one that this release of Doorstep reads"));
        }
        let file = read::file(root)?;
        let plan = read::plan(&file, rules)?;
        let base = file.maybe("base", |base| {
            open_base(&base.text()?)
                .map_err(|error| base.misread(format!("cannot open the base: {}", error.to_string())))
        })?;
        let raw = file.maybe("raw", raw::landblocks)?;
        // Raw landblocks are a whole world, even when there are none.
        let base = base.or_else(|| file.get("raw").map(|_| Arc::new(MemoryWorld::default()) as _));
        let site = Site::new(base, raw.unwrap_or_default(), rules);
        Self::build(site, &plan, |path| place_of(root.offset_of(path)))
            .map_err(|mistake| Misread { offset: root.offset_of(&mistake.path), cause: mistake.cause })
    }

    fn build(mut site: Site, plan: &Plan, place_of: impl Fn(&Path) -> String) -> Checked<Self> {
        let start = build::build(&mut site, plan)?.or_else(|| site.base.as_ref()?.start());
        let warnings = site.warnings.placed(place_of);
        let landblocks = site.lots.into_iter().map(|(id, lot)| {
            let original = lot.original.clone();
            let (landblock, added) = lot.finish(id);
            (id, Built { landblock: Arc::new(landblock), added, original })
        });
        Ok(Self { landblocks: landblocks.collect(), base: site.base, rules: site.rules, start, warnings })
    }
}

impl Plan {
    /// Derives the world, just as a file that said the same would.
    ///
    /// # Errors
    /// Names the first mistake by its path, such as `building 1, doorway 2`.
    pub fn build(&self) -> Result<WorldFile, LoadError> {
        WorldFile::build(Site::default(), self, Path::to_string)
            .map_err(|mistake| LoadError::at("plan", mistake.path, mistake.cause))
    }
}

impl WorldSource for WorldFile {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.landblocks.get(&id).map(|built| built.landblock.clone()).or_else(|| self.base.as_ref()?.landblock(id))
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        let below = self.base.as_ref().map(|base| base.landblock_ids()).transpose()?;
        let ids: BTreeSet<_> = below.into_iter().flatten().chain(self.landblocks.keys().copied()).collect();
        Ok(ids.into_iter().collect())
    }

    fn rules(&self) -> Rules {
        self.rules
    }

    fn start(&self) -> Option<Position> {
        self.start
    }

    fn arrivals(&self, id: LandblockId) -> Vec<Position> {
        let mechanisms = self.landblocks.values().flat_map(|built| built.landblock.mechanisms());
        mechanisms.filter_map(|(_, mechanism)| mechanism.destination).filter(|at| at.cell.landblock() == id).collect()
    }

    fn model(&self, setup: u32) -> Result<Arc<Model>, LoadError> {
        self.base.as_ref().map_or_else(|| MemoryWorld::default().model(setup), |base| base.model(setup))
    }

    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        self.base.as_ref().map_or_else(|| MemoryWorld::default().mover(setup), |base| base.mover(setup))
    }

    fn motion_table_of(&self, setup: u32) -> Result<u32, LoadError> {
        self.base
            .as_ref()
            .map_or_else(|| MemoryWorld::default().motion_table_of(setup), |base| base.motion_table_of(setup))
    }

    fn motion_table(&self, id: u32) -> Result<Arc<MotionTable>, LoadError> {
        match &self.base {
            Some(base) => base.motion_table(id),
            None if id == HUMAN_TABLE => Ok(Arc::new(MotionTable::human(self.rules()))),
            None => MemoryWorld::default().motion_table(id),
        }
    }
}

impl DrawnWorld for WorldFile {
    fn appearance(&self, landblock: &Landblock) -> Appearance {
        let below = |original: &Landblock| match &self.base {
            Some(base)
                if base
                    .landblock(original.id())
                    .is_some_and(|own| own.digest_under(Rules::MENDED) == original.digest_under(Rules::MENDED)) =>
            {
                base.appearance(original)
            }
            _ => Appearance::of_solids(original),
        };
        let Some(built) = self.landblocks.get(&landblock.id()) else { return below(landblock) };
        let Some(original) = &built.original else { return built.added.clone() };
        // Added objects move the numbers of those in later cells.
        let (before, after) = (first_objects(original.contents()), first_objects(landblock.contents()));
        let mut appearance = below(original);
        // An added building clears the scenery from its cell, and added objects move the numbers of the rest.
        let source = |scenery: &SceneryObject| (scenery.vertex, scenery.entry);
        let scenery: BTreeMap<_, _> = landblock.scenery().map(|(owner, scenery)| (source(scenery), owner)).collect();
        appearance.pieces.retain_mut(|piece| {
            let Some(planted) = original.scenery_object(piece.owner) else { return true };
            let Some(&owner) = scenery.get(&source(planted)) else { return false };
            piece.owner = owner;
            true
        });
        for piece in &mut appearance.pieces {
            if let (Owner::Static(_, number), Some(before), Some(after)) =
                (&mut piece.owner, before.get(&piece.home), after.get(&piece.home))
            {
                *number += after - before;
            }
        }
        appearance.pieces.extend(built.added.pieces.iter().cloned());
        appearance
    }

    fn warnings(&self, mover: &Mover) -> Vec<String> {
        self.warnings.for_body(mover)
    }

    fn coverage(&self) -> Coverage {
        self.base.as_ref().map_or(Coverage::SomeLandblocks, |base| base.coverage())
    }

    fn object_setup(&self, id: u32, motion_table: Option<u32>) -> Option<ObjectSetup> {
        let none = MemoryWorld::default();
        self.base.as_deref().unwrap_or(&none).object_setup(id, motion_table)
    }

    fn object_parts(&self, id: u32, motion_table: Option<u32>) -> Vec<DrawnPart> {
        self.base.as_ref().map(|base| base.object_parts(id, motion_table)).unwrap_or_default()
    }

    fn texture(&self, id: u32) -> Result<Texture, LoadError> {
        self.base.as_ref().map_or_else(|| MemoryWorld::default().texture(id), |base| base.texture(id))
    }
}
