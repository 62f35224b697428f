//! The ways in which a case can be made shorter or plainer. Each edit gives a case that is strictly simpler, so trying
//! them until none keeps the problem comes to an end.

use std::collections::BTreeSet;

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{BodySpec, Command, Gait, InputEvent, InputFrame, Placement, Start};
use doorstep_physics::transition::Body;
use doorstep_physics::world::Legs;
use doorstep_physics::world::Position;

use super::Case;
use doorstep_replay::Entrant;

/// Edit `n` of some kind, or `None` if there are not that many. It may leave the case as it is.
pub(super) type Edit = fn(Case, usize) -> Option<Case>;

/// Every kind of edit. The kinds that take the most away come first.
pub(super) const EDITS: [Edit; 11] = [
    drop_player,
    drop_objects,
    drop_commands,
    drop_ticks,
    drop_event,
    drop_given,
    plain_object,
    plain_start,
    plain_frames,
    round_start,
    round_event,
];

pub(super) fn drop_player(mut case: Case, player: usize) -> Option<Case> {
    if player >= case.opening.players.len() || case.opening.players.len() == 1 {
        return None;
    }
    case.opening.players.remove(player);
    case.ticks.iter_mut().for_each(|inputs| drop(inputs.frames.remove(player)));
    let taken = &mut case.opening.objects.taken;
    taken.retain(|&(_, holder)| holder as usize != player);
    taken.iter_mut().for_each(|(_, holder)| *holder -= u32::from(*holder as usize > player));
    Some(case)
}

/// Stretch `number` of `count` items: the whole, then its halves, its quarters, and so on down to single items.
fn stretch(count: usize, mut number: usize) -> Option<std::ops::Range<usize>> {
    let mut length = count;
    while length > 0 {
        if number < count.div_ceil(length) {
            return Some(number * length..count.min((number + 1) * length));
        }
        number -= count.div_ceil(length);
        length /= 2;
    }
    None
}

/// The commands of the dropped ticks go before the next one, since later ticks may need their objects.
fn drop_ticks(mut case: Case, number: usize) -> Option<Case> {
    let dropped = stretch(case.ticks.len(), number)?;
    let commands: Vec<_> = case.ticks.drain(dropped.clone()).flat_map(|inputs| inputs.commands).collect();
    if let Some(next) = case.ticks.get_mut(dropped.start) {
        next.commands.splice(..0, commands);
    }
    Some(case)
}

/// Leaves a stretch of the objects that the opening or the commands name as the world has them.
pub(super) fn drop_objects(mut case: Case, number: usize) -> Option<Case> {
    let objects = &mut case.opening.objects;
    let opening =
        objects.resting_and_removed().map(|(id, _)| id).chain(objects.moving().iter().map(|object| object.id));
    let commanded = case.ticks.iter().flat_map(|inputs| &inputs.commands).map(Command::id);
    let ids: Vec<_> = opening.chain(commanded).collect::<BTreeSet<_>>().into_iter().collect();
    let dropped = &ids[stretch(ids.len(), number)?];
    dropped.iter().for_each(|&id| objects.remove(id, false));
    case.ticks
        .iter_mut()
        .for_each(|inputs| inputs.commands.retain(|command| dropped.binary_search(&command.id()).is_err()));
    Some(case)
}

/// Takes a resting object out of the opening, and has the first tick add it in the ordinary way.
fn plain_object(mut case: Case, number: usize) -> Option<Case> {
    let resting = case.opening.objects.resting_and_removed().filter_map(|(_, resting)| resting);
    let mut object = resting.map(|resting| resting.object.clone()).nth(number)?;
    object.body = Body::at(object.body.position);
    case.opening.objects.remove(object.id, false);
    case.ticks.first_mut()?.commands.insert(0, Command::Add(object, Placement::Sliding));
    Some(case)
}

fn drop_commands(mut case: Case, number: usize) -> Option<Case> {
    let (dropped, mut places) = (stretch(case.ticks.iter().map(|inputs| inputs.commands.len()).sum(), number)?, 0..);
    for inputs in &mut case.ticks {
        inputs.commands.retain(|_| places.next().is_some_and(|place| !dropped.contains(&place)));
    }
    Some(case)
}

/// The frame that has event `number` of the case, and that event's place in it.
fn event(case: &mut Case, mut number: usize) -> Option<(&mut InputFrame, usize)> {
    for frame in case.ticks.iter_mut().flat_map(|inputs| &mut inputs.frames) {
        match number.checked_sub(frame.events.len()) {
            Some(rest) => number = rest,
            None => return Some((frame, number)),
        }
    }
    None
}

fn drop_event(mut case: Case, number: usize) -> Option<Case> {
    let (frame, place) = event(&mut case, number)?;
    frame.events.remove(place);
    Some(case)
}

fn round_event(mut case: Case, number: usize) -> Option<Case> {
    let ((frame, place), digits) = (event(&mut case, number / 3)?, number % 3);
    match &mut frame.events[place] {
        InputEvent::Jump(value) | InputEvent::RunRate(value) => *value = rounded(*value, digits),
        InputEvent::Join(at) | InputEvent::Teleport(at) | InputEvent::Correct(at) => {
            at.origin = at.origin.map(|part| rounded(part, digits + 1))
        }
        _ => {}
    }
    Some(case)
}

fn drop_given(mut case: Case, number: usize) -> Option<Case> {
    let (doors, opening) = (case.opening.objects.toggled.len(), &mut case.opening);
    match number {
        0 => opening.solid_players = false,
        1 => opening.objects.taken.clear(),
        2 => opening.objects.toggled.clear(),
        _ if number - 3 < doors => drop(opening.objects.toggled.remove(number - 3)),
        _ => return None,
    }
    Some(case)
}

fn plain_start(mut case: Case, number: usize) -> Option<Case> {
    const WAYS: [fn(&mut Entrant, &mut InputFrame); 11] = [
        |entrant, _| (entrant.spec.gait, entrant.legs) = (Gait::Steady, Legs::default()),
        |entrant, _| entrant.legs = Legs::at_rest(entrant.spec.gait),
        |entrant, _| entrant.spec = BodySpec { gait: entrant.spec.gait, ..BodySpec::default() },
        |entrant, _| entrant.selection = None,
        |entrant, _| entrant.run_rate = entrant.spec.run_rate(),
        |entrant, _| entrant.run_rate = rounded(entrant.run_rate, 0),
        |entrant, _| entrant.start = as_spawn(entrant),
        |entrant, _| change_body(entrant, |body| body.sliding_normal = None),
        |entrant, _| change_body(entrant, |body| body.stall = 0),
        |entrant, _| change_body(entrant, |body| body.velocity = Vec3::ZERO),
        // A player who begins by looking round may as well begin facing that way.
        |entrant, first| {
            if let Some(at) = start_of(entrant) {
                at.heading = at.heading + first.look_angle();
                first.look = 0;
            }
        },
    ];
    let (player, mut idle) = (number / WAYS.len(), InputFrame::IDLE);
    let first = case.ticks.first_mut().and_then(|inputs| inputs.frames.get_mut(player)).unwrap_or(&mut idle);
    WAYS[number % WAYS.len()](case.opening.players.get_mut(player)?, first);
    Some(case)
}

/// A plain spawn where the player starts, if it starts in the world.
pub(super) fn as_spawn(entrant: &Entrant) -> Start {
    match entrant.start {
        Start::Body(body) if !entrant.left => Start::Spawn(body.position),
        other => other,
    }
}

fn change_body(entrant: &mut Entrant, change: fn(&mut Body)) {
    if let Start::Body(body) = &mut entrant.start {
        change(body);
    }
}

fn start_of(entrant: &mut Entrant) -> Option<&mut Position> {
    match &mut entrant.start {
        Start::Spawn(at) | Start::Body(Body { position: at, .. }) => Some(at),
        _ => None,
    }
}

fn plain_frames(mut case: Case, number: usize) -> Option<Case> {
    const WAYS: [fn(&mut InputFrame); 6] = [
        |frame| frame.look = 0,
        |frame| frame.turn = 0,
        |frame| frame.sidestep = 0,
        |frame| frame.run = false,
        |frame| frame.forward = 0,
        |frame| {
            for axis in [&mut frame.forward, &mut frame.sidestep, &mut frame.turn] {
                *axis = axis.signum() * InputFrame::FULL;
            }
        },
    ];
    let players = case.opening.players.len();
    let (way, player) = (WAYS[number % WAYS.len()], (number / WAYS.len()).checked_rem(players)?);
    let ticks = stretch(case.ticks.len(), number / WAYS.len() / players)?;
    case.ticks[ticks].iter_mut().for_each(|inputs| way(&mut inputs.frames[player]));
    Some(case)
}

/// Gives one number of a start fewer decimals.
fn round_start(mut case: Case, number: usize) -> Option<Case> {
    const DIGITS: usize = 7;
    const NUMBERS: usize = 7;
    let (digits, which) = (number % DIGITS, number / DIGITS % NUMBERS);
    let entrant = case.opening.players.get_mut(number / DIGITS / NUMBERS)?;
    let round = |vector: &mut Vec3, axis: usize| {
        let part = [&mut vector.x, &mut vector.y, &mut vector.z].into_iter().nth(axis);
        part.into_iter().for_each(|part| *part = rounded(*part, digits));
    };
    match (which, &mut entrant.start) {
        (4.., Start::Body(body)) => round(&mut body.velocity, which - 4),
        (3, _) => start_of(entrant).into_iter().for_each(|at| at.heading = rounded_heading(at.heading, digits)),
        _ => start_of(entrant).into_iter().for_each(|at| round(&mut at.origin, which)),
    }
    Some(case)
}

fn rounded(value: Fx, digits: usize) -> Fx {
    format!("{value:.digits$}").parse().unwrap_or(value)
}

/// To a multiple of 45°, to whole degrees, or to some decimals.
fn rounded_heading(heading: Angle, coarseness: usize) -> Angle {
    match coarseness.checked_sub(1) {
        Some(digits) => Angle::from_degrees(rounded(heading.to_degrees(), digits)),
        None => Angle(heading.0.wrapping_add(1 << 28) >> 29 << 29),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_halve_down_to_single_items() {
        let all: Vec<_> = (0..).map_while(|number| stretch(5, number)).collect();
        assert_eq!(all, [0..5, 0..2, 2..4, 4..5, 0..1, 1..2, 2..3, 3..4, 4..5]);
        assert_eq!(stretch(0, 0), None);
    }
}
