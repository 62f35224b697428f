//! What a weenie's properties and links make an object do.

use std::sync::Arc;

use doorstep_physics::world::{Key, Lock, Mechanism, Position, Role, UseRange};

use super::weenie::Action;
use super::{Content, Listed, Listing, ObjectSetup, Place, Source, Weenie, WeenieType};

/// Where an entry sends a player, and the row that says so. For anything but a portal that is an emote or a spell.
pub fn destination_of(content: &Content, entry: &Listed) -> Option<(Place, Source)> {
    let weenie = &entry.weenie;
    if weenie.kind() == WeenieType::Portal {
        let relative = weenie.relative_destination().filter(|_| entry.is_generated);
        let own = (entry.link_spot.map(|spot| (spot.place, spot.source)))
            .or(weenie.destination())
            .or(relative.map(|(offset, source)| (entry.place.moved(offset.offset()), source)));
        if own.is_some() {
            return own;
        }
    }
    let place = content.teleports_of(weenie).next()?;
    Some((if place.cell.0 == 0 { entry.place.moved(place.offset()) } else { place }, weenie.source))
}

/// A way in which a door or a chest may be opened that Doorstep does not play, if there is one.
pub fn bypass_of(content: &Content, listing: &Listing, entry: &Listed) -> Option<String> {
    let (weenie, name) = (&entry.weenie, entry.weenie.name());
    let by_key = || {
        let code = weenie.lock_code()?;
        let key = content.keys_for(&code).find(|key| content.has_other_supply(key.class_id, listing))?;
        Some(format!("the player brings {:?} from elsewhere, or finds it by chance", key.name()))
    };
    let by_picking =
        || weenie.pick_difficulty().map(|skill| format!("the lock of {name:?} is picked (difficulty {skill})"));
    let by_emote = || {
        let may_act = |weenie: &Weenie| weenie.hears_signals() && weenie.has_emotes || weenie.is_generator();
        let is_worked = weenie.actions.contains(&Action::OpenSelf)
            || may_act(weenie)
            || listing.triggers_of(entry.id).iter().any(|trigger| may_act(&trigger.weenie));
        (is_worked && weenie.kind() == WeenieType::Door).then(|| format!("an emote opens {name:?}"))
    };
    // A weenie that is not to hand may be a lever.
    let by_unknown_child = || {
        let children = content.links_from(entry.guid).into_iter().filter_map(|link| content.instance(link.child));
        let unknown =
            children.map(|child| child.weenie).find(|&id| content.weenie(id).is_none() && !content.lacks(id))?;
        Some(format!("weenie {unknown}, which these files do not define, opens {name:?}"))
    };
    let by_hand = if weenie.is_locked() && weenie.is_usable() { by_key().or_else(by_picking) } else { None };
    by_hand.or_else(by_emote).or_else(by_unknown_child)
}

/// The mechanism of an entry. `destination` is where a player who is sent off by it lands.
pub(super) fn mechanism_of(
    content: &Content,
    listing: &Listing,
    entry: &Listed,
    setup: &ObjectSetup,
    destination: Option<Position>,
) -> Mechanism {
    let (weenie, role, name) = (&entry.weenie, role_of(&entry.weenie), entry.weenie.name());
    let (scale, is_creature) = (weenie.scale(), role == Role::Creature);
    let activates = !is_creature || weenie.actions.contains(&Action::ActivateTarget);
    let needs_emote = is_creature && !entry.targets.is_empty()
        || weenie.kind() == WeenieType::Hotspot
        || destination.is_some() && (role != Role::Portal || weenie.destination().is_none() && weenie.has_emotes);
    let assumption = (entry.condition.clone())
        .or_else(|| weenie.restriction().filter(|_| role == Role::Portal).map(|who| format!("{who}, for {name:?}")))
        .or_else(|| needs_emote.then(|| format!("an emote or a spell of {name:?} acts")));
    let lock = Lock {
        code: weenie.lock_code().map(Arc::from),
        free_side: (role == Role::Door).then(|| -entry.place.facing().horizontal()),
    };
    let can_be_shut = matches!(role, Role::Door | Role::Container);
    let range = UseRange { distance: weenie.use_radius(), radius: setup.radius * scale, height: setup.height * scale };
    Mechanism {
        use_range: Some(range),
        by_hand: weenie.is_usable() || role == Role::Key && !weenie.is_hidden(),
        // A portal that may not be there must not keep a route from passing.
        by_touch: weenie.is_touchable() && (entry.condition.is_none() || !weenie.is_usable()),
        is_active: weenie.is_active() && !(role == Role::Portal && weenie.bars_everyone()),
        responds: weenie.responds(),
        targets: if activates { entry.targets.clone() } else { Vec::new() },
        reset_ticks: weenie.reset_ticks().filter(|_| can_be_shut || matches!(role, Role::Lever | Role::Plate)),
        lock: (can_be_shut && weenie.is_locked()).then_some(lock),
        key: (role == Role::Key).then(|| key_of(weenie)),
        contents: entry.keys.iter().map(|key| key.id).collect(),
        destination,
        can_be_killed: weenie.is_attackable(),
        assumption: assumption.map(Arc::from),
        bypass: can_be_shut.then(|| bypass_of(content, listing, entry)).flatten().map(Arc::from),
        ..Mechanism::new(role)
    }
}

pub(super) fn key_of(weenie: &Weenie) -> Key {
    Key { code: weenie.key_code().map(Arc::from), opens_any_lock: weenie.opens_any_lock(), uses: weenie.uses() }
}

fn role_of(weenie: &Weenie) -> Role {
    match weenie.kind() {
        WeenieType::Portal => Role::Portal,
        WeenieType::Creature => Role::Creature,
        WeenieType::Door => Role::Door,
        WeenieType::Container => Role::Container,
        WeenieType::Key if !weenie.is_stuck() => Role::Key,
        WeenieType::Plate => Role::Plate,
        WeenieType::Switch => Role::Lever,
        _ => Role::Scenery,
    }
}
