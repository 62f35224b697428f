//! The database turned round: where each weenie comes from, which keys have a code, and what leads into a landblock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::world::LandblockId;

use super::weenie::Action;
use super::{Content, Instance, Listing, Place, Weenie, WeenieType};

/// A search for where a key comes from looks at this many weenies that hold it, or hold what holds it.
const MAX_HOLDERS: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Supply {
    /// The wcid and the guid of each instance.
    instances: BTreeSet<(u32, u32)>,
    /// Each wcid with each weenie that holds, drops, sells, gives or generates it.
    holders: BTreeSet<(u32, u32)>,
    /// The child and the parent of each link.
    parents: BTreeSet<(u32, u32)>,
    /// The wcids of the keys with each code.
    keys: BTreeMap<String, Vec<u32>>,
    /// By the landblock that it is in, each destination, with the wcid of what leads there.
    destinations: BTreeMap<LandblockId, Vec<(u32, Place)>>,
}

impl Supply {
    fn of(content: &Content) -> Self {
        let mut supply = Self {
            instances: content.instances().map(|instance| (instance.weenie, instance.guid)).collect(),
            parents: content.link_ends().map(|(parent, child)| (child, parent)).collect(),
            ..Self::default()
        };
        for weenie in content.weenies() {
            let gifts = weenie
                .actions
                .iter()
                .filter_map(|action| if let Action::Give(gift) = action { Some(*gift) } else { None });
            let held = weenie.generated().chain(weenie.created()).map(|(held, _)| held).chain(gifts);
            supply.holders.extend(held.map(|held| (held, weenie.class_id)));
            if let Some(code) = weenie.key_code() {
                supply.keys.entry(code).or_default().push(weenie.class_id);
            }
            let own = weenie.destination().filter(|_| weenie.kind() == WeenieType::Portal).map(|(place, _)| place);
            for place in own.into_iter().chain(content.teleports_of(weenie)) {
                if let Some(at) = place.position().filter(|_| place.cell.0 != 0) {
                    supply.destinations.entry(at.cell.landblock()).or_default().push((weenie.class_id, place));
                }
            }
        }
        supply
    }
}

fn paired_with(pairs: &BTreeSet<(u32, u32)>, first: u32) -> impl Iterator<Item = u32> {
    pairs.range((first, 0)..=(first, u32::MAX)).map(|&(_, second)| second)
}

impl Content {
    fn supply(&self) -> &Supply {
        self.supply.get_or_init(|| Supply::of(self))
    }

    /// The instances of a weenie, in order of guid.
    pub fn instances_of(&self, class_id: u32) -> impl Iterator<Item = &Instance> {
        paired_with(&self.supply().instances, class_id).filter_map(|guid| self.instance(guid))
    }

    /// The instances that link to a child.
    pub fn parents_of(&self, child: u32) -> impl Iterator<Item = &Instance> {
        paired_with(&self.supply().parents, child).filter_map(|guid| self.instance(guid))
    }

    /// The keys that open a lock with this code.
    pub fn keys_for(&self, code: &str) -> impl Iterator<Item = &Arc<Weenie>> + use<'_> {
        self.supply().keys.get(code).into_iter().flatten().filter_map(|&class_id| self.weenie(class_id))
    }

    /// The destinations that lie in a landblock, each with the portal, the creature or the item that leads there.
    /// Those of link spots are not among them.
    pub fn destinations_in(&self, landblock: LandblockId) -> impl Iterator<Item = (&Arc<Weenie>, Place)> {
        let found = self.supply().destinations.get(&landblock).into_iter().flatten();
        found.filter_map(|&(class_id, place)| Some((self.weenie(class_id)?, place)))
    }

    /// Whether a player may come by a weenie in some way that `listing` does not pin down: in another landblock, by
    /// chance, or from a recipe.
    pub(super) fn has_other_supply(&self, class_id: u32, listing: &Listing) -> bool {
        let (mut found, mut next) = (vec![class_id], 0);
        while let Some(&class_id) = found.get(next) {
            next += 1;
            let is_elsewhere = |instance: &Instance| instance.place.cell.landblock() != listing.landblock;
            if self.made_elsewhere.contains(&class_id)
                || listing.unlisted.contains(&class_id)
                || self.instances_of(class_id).any(is_elsewhere)
                || found.len() > MAX_HOLDERS
            {
                return true;
            }
            for holder in paired_with(&self.supply().holders, class_id).take(MAX_HOLDERS) {
                if !found.contains(&holder) {
                    found.push(holder);
                }
            }
        }
        false
    }

    /// Where a weenie's emotes and spells send a player. A cell id of 0 makes the place an offset from the weenie.
    pub(super) fn teleports_of(&self, weenie: &Weenie) -> impl Iterator<Item = Place> {
        let actions = weenie.actions.iter().copied().chain(weenie.activation_spell().map(Action::Cast));
        actions.filter_map(|action| match action {
            Action::Teleport(place) => Some(place),
            Action::Cast(spell) => self.spells.get(&spell).copied(),
            _ => None,
        })
    }
}
