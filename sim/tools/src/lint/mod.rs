//! Checks server content as the server would load it, and as a player would meet it.
//!
//! A [`Linter`] names the landblocks to check. Its caller checks them on any threads, and [`Linter::finish`] puts the
//! findings together.

mod finding;
mod placement;
mod quest;
mod rows;

use std::collections::BTreeSet;
use std::sync::Arc;

use doorstep_formats::DrawnWorld;
use doorstep_formats::content::{Content, ContentWorld, Listing, WeenieType};
use doorstep_physics::world::{BodySpec, LandblockId, Position};

use self::finding::Subject;
pub use self::finding::{Finding, Kind, Severity};

/// The most landblocks that are played only because the author has changed a weenie in them.
const MAX_PLAYED_STOCK: usize = 16;
/// The most items that one message lists.
const MAX_LISTED: usize = 8;

/// The geometry that content is checked in, and who plays it.
#[derive(Clone)]
pub struct Stage {
    /// The world without any content.
    pub world: Arc<dyn DrawnWorld>,
    /// The player's body.
    pub spec: BodySpec,
    /// Where the player begins, besides wherever portals lead in.
    pub start: Option<Position>,
}

/// A check of some content that is ready to be made.
pub struct Linter {
    /// The content with its stock under it.
    whole: Checked,
    /// The stock alone. A fault that it has too is not the author's.
    stock: Option<Checked>,
    /// The landblocks that have the author's own instances.
    own: BTreeSet<LandblockId>,
    /// The other landblocks that the author's weenies stand in, or lead into.
    affected: BTreeSet<LandblockId>,
    stage: Option<Stage>,
}

/// A database, and the world that it is spawned in if there is one.
struct Checked {
    content: Arc<Content>,
    world: Option<Arc<ContentWorld>>,
}

impl Linter {
    /// Without a `stage`, only the checks that need no geometry are made.
    pub fn new(content: Arc<Content>, stage: Option<Stage>) -> Self {
        let checked = |content: &Arc<Content>| Checked {
            content: content.clone(),
            world: stage.as_ref().map(|stage| Arc::new(ContentWorld::new(stage.world.clone(), content.clone()))),
        };
        let own_instances = content.instances().filter(|instance| content.is_own(instance.source.file));
        let own: BTreeSet<_> = own_instances.map(|instance| instance.place.cell.landblock()).collect();
        let affected = affected_landblocks(&content).difference(&own).copied().collect();
        Self { whole: checked(&content), stock: content.stock().map(checked), own, affected, stage }
    }

    /// The landblocks that the author's files bear on, in ascending order.
    pub fn landblocks(&self) -> Vec<LandblockId> {
        self.own.union(&self.affected).copied().collect()
    }

    /// The findings of one of the [`landblocks`](Self::landblocks).
    pub fn check(&self, id: LandblockId) -> Vec<Finding> {
        let content = &self.whole.content;
        let mut findings = self.check_in(&self.whole, id);
        if let Some(stock) = self.stock.as_ref().filter(|_| findings.iter().any(|it| !content.is_own(it.source.file))) {
            let known: BTreeSet<_> =
                self.check_in(stock, id).iter().map(|it| (it.kind, it.guid, it.severity)).collect();
            findings.retain(|it| content.is_own(it.source.file) || !known.contains(&(it.kind, it.guid, it.severity)));
        }
        // A stock instance goes wrong because of the author's weenie, so that is the row to mend.
        for finding in findings.iter_mut().filter(|finding| !content.is_own(finding.source.file)) {
            let weenie = finding.guid.and_then(|guid| content.weenie(content.instance(guid)?.weenie));
            finding.source = weenie.map(|it| it.source).filter(|it| content.is_own(it.file)).unwrap_or(finding.source);
        }
        findings
    }

    /// All findings in order of file and line, given those of the landblocks.
    pub fn finish(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let content = &self.whole.content;
        findings.extend(
            rows::check_statements(content)
                .filter(|it| it.severity == Severity::Error || content.is_own(it.source.file)),
        );
        findings.extend(rows::note_unknown_weenies(content));
        if let Some(weenie) = content
            .weenies()
            .find(|it| content.is_own(it.edited_in))
            .filter(|_| self.stage.is_some() && !self.plays_stock())
        {
            let text = format!(
                "these weenies bear on {} stock landblocks, where their placement is checked but no quest is played",
                self.affected.len()
            );
            findings.push(Finding::at(Kind::NotChecked, Severity::Note, weenie.source, text));
        }
        let mut placer = self.whole.world.as_ref().map(|world| world.placer());
        for weenie in content.weenies().filter(|weenie| content.is_own(weenie.edited_in)) {
            findings
                .extend(rows::check_weenie(content, weenie).into_iter().filter(|it| content.is_own(it.source.file)));
            // The destination of a portal that is placed is checked with its instance.
            if let (Some(placer), Some((place, source))) = (&mut placer, weenie.destination())
                && weenie.kind() == WeenieType::Portal
                && content.instances_of(weenie.class_id).next().is_none()
            {
                let subject = Subject { guid: None, name: Some(weenie.name()), source };
                findings.extend(placement::check_destination(placer, &place, subject));
            }
        }
        findings.sort_by_key(|finding| (finding.source, finding.kind, finding.guid));
        findings.dedup();
        findings
    }

    /// A change to a common door bears on thousands of landblocks, and playing each twice would take hours.
    fn plays_stock(&self) -> bool {
        self.affected.len() <= MAX_PLAYED_STOCK
    }

    fn check_in(&self, checked: &Checked, id: LandblockId) -> Vec<Finding> {
        let Some(world) = &checked.world else {
            return rows::check_landblock(&checked.content, &Listing::of(&checked.content, id));
        };
        let spawned = world.spawned(id);
        let mut findings = rows::check_landblock(&checked.content, &spawned.listing);
        findings.extend(placement::check_landblock(world, &spawned));
        if let Some(stage) = self.stage.as_ref().filter(|_| self.own.contains(&id) || self.plays_stock()) {
            quest::check_landblock(world, stage, &spawned.listing, &mut findings);
        }
        findings
    }
}

/// The landblocks in which the stock has instances of weenies that the author has changed or deleted, and the dungeons
/// that the author's weenies lead into.
fn affected_landblocks(content: &Content) -> BTreeSet<LandblockId> {
    let Some(stock) = content.stock() else { return BTreeSet::new() };
    let own = || content.weenies().filter(|weenie| content.is_own(weenie.edited_in));
    let deleted = stock.weenies().filter(|weenie| content.weenie(weenie.class_id).is_none());
    let instances = own().chain(deleted).flat_map(|weenie| content.instances_of(weenie.class_id));
    let entered = own().filter_map(|weenie| Some(weenie.destination()?.0.cell)).filter(|cell| cell.is_indoor());
    instances.map(|instance| instance.place.cell).chain(entered).map(|cell| cell.landblock()).collect()
}

/// The first of some items apart by commas, and how many more there are.
fn listed(items: &[impl ToString]) -> String {
    let shown = items.iter().take(MAX_LISTED).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(MAX_LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
