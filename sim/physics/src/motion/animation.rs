//! From keys to clips: which command a body is carrying out, and how it gets to the next.

use tinyvec::ArrayVec;

use super::{Command, MotionTable, Sequence, Stride};
use crate::math::{Fx, Hasher};
use crate::rules::{Rules, Switch};

/// No command is given a greater speed than this, forward or backward.
pub const MAX_MOVE_SPEED: Fx = Fx::int(16);

/// No link plays slower than the slowest key, which is walking backward. A link cannot be interrupted, so one that a
/// barely pushed stick had begun would otherwise hold up the body for minutes.
const MIN_LINK_SPEED: Fx = Fx::lit("0.65");
/// How many changes of command may follow from one key. Only a table whose modifiers displace each other needs a limit.
const MAX_DEPTH: u8 = 4;

/// A command at a speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The command.
    pub command: Command,
    /// The factor on the command's rate, which is negative for backward and left.
    pub speed: Fx,
}

impl Move {
    const READY: Self = Self { command: Command::Ready, speed: Fx::ONE };
    const FALLING: Self = Self { command: Command::Falling, speed: Fx::ONE };

    fn is_backward(self) -> bool {
        self.speed < Fx::ZERO
    }
}

impl Default for Move {
    fn default() -> Self {
        Self::READY
    }
}

/// What the forward, the sidestep and the turn keys ask for, in that order.
pub type Keys = [Option<Move>; 3];

/// All that an animated body's legs carry from one tick to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Animation {
    /// The id of the body's MotionTable, which is fixed for a whole run.
    pub table: u32,
    /// The keys of the last tick.
    pub keys: Keys,
    /// The body is off walkable ground.
    pub airborne: bool,
    /// The body is charging a jump that it began standing, so it keeps its place whatever keys are held.
    pub charging: bool,
    /// What the body is doing.
    pub current: Move,
    /// Sidestepping and turning that are laid over `current`, newest first.
    pub modifiers: ArrayVec<[Move; 2]>,
    /// The clips that are queued. There are none before the body's first tick.
    pub sequence: Sequence,
}

impl Animation {
    /// The animation of a body that stands still.
    pub fn new(table: u32) -> Self {
        Self {
            table,
            keys: [None; 3],
            airborne: false,
            charging: false,
            current: Move::READY,
            modifiers: ArrayVec::new(),
            sequence: Sequence::default(),
        }
    }

    /// Whether the body would go on moving for a while with no key held.
    pub fn is_moving(&self) -> bool {
        self.keys != [None; 3] || self.sequence.clips.len() > 1
    }

    /// Whether the animation's speeds are within [`MAX_MOVE_SPEED`], as they are in any that a run comes to.
    pub fn is_valid(&self) -> bool {
        let moves = self.keys.iter().flatten().chain(&self.modifiers).chain([&self.current]);
        let mut speeds = moves.map(|it| it.speed).chain(self.sequence.clips.iter().map(|clip| clip.speed));
        speeds.all(|speed| (-MAX_MOVE_SPEED..=MAX_MOVE_SPEED).contains(&speed))
    }

    /// Begins to charge a jump on walkable ground, or gives that up.
    pub fn charge(&mut self, begin: bool) {
        if begin {
            self.charging |= self.keys == [None; 3];
        } else if self.charging {
            // The keys that were only noted will now count as pressed.
            (self.charging, self.keys) = (false, [None, None, self.keys[2]]);
        }
    }

    /// Adds the whole animation to a hash.
    pub(crate) fn hash_into(&self, hasher: &mut Hasher) {
        let hash_move = |hasher: &mut Hasher, it: &Move| {
            hasher.word(it.command as u8);
            hasher.number(it.speed);
        };
        hasher.word(u64::from(self.table) << 2 | u64::from(self.airborne) << 1 | u64::from(self.charging));
        self.keys.iter().for_each(|key| hasher.list(key.as_slice(), hash_move));
        hash_move(hasher, &self.current);
        hasher.list(&self.modifiers, hash_move);
        let Sequence { clips, playhead, velocity, spin, pending, done } = &self.sequence;
        hasher.list(clips, |hasher, queued| {
            hasher.word(queued.clip);
            hasher.number(queued.speed);
        });
        hasher.number(*playhead);
        hasher.vector(*velocity);
        hasher.number(*spin);
        hasher.list(pending, |hasher, entry| hasher.word(u16::from_le_bytes([entry.command as u8, entry.clips])));
        hasher.word(*done);
    }
}

/// Works an [`Animation`] by its table.
pub struct Animator<'a> {
    animation: &'a mut Animation,
    table: &'a MotionTable,
    rules: Rules,
    /// How many changes of command are under way, one within the other.
    depth: u8,
}

impl<'a> Animator<'a> {
    /// `table` is the one that `animation` names.
    pub fn new(animation: &'a mut Animation, table: &'a MotionTable, rules: Rules) -> Self {
        if animation.sequence.clips.is_empty() && animation.current == Move::READY {
            animation.sequence.queue(table, table.cycle(Command::Ready), Fx::ONE);
        }
        Self { animation, table, rules, depth: 0 }
    }

    /// Starts and stops whatever has changed since the last keys. In the air, and while charging, only turning acts.
    pub fn set_keys(&mut self, keys: Keys) {
        let before = std::mem::replace(&mut self.animation.keys, keys);
        let only_turns = self.animation.airborne || self.animation.charging;
        for (old, new) in before.into_iter().zip(keys).skip(if only_turns { 2 } else { 0 }) {
            match (old, new) {
                (_, Some(new)) if old != Some(new) => self.start(new),
                (Some(old), None) => self.stop(old.command),
                _ => {}
            }
        }
    }

    /// Landing or leaving the ground cuts every link short, and starts afresh from the keys.
    pub fn set_grounded(&mut self, grounded: bool) {
        if self.animation.airborne != grounded {
            return;
        }
        (self.animation.airborne, self.animation.charging) = (!grounded, false);
        self.animation.sequence.remove_links(self.table);
        let [forward, sidestep, turn] = self.animation.keys;
        if grounded {
            self.start(forward.unwrap_or(Move::READY));
            self.start_or_stop(sidestep, Command::Sidestep);
        } else {
            self.start(Move::FALLING);
        }
        self.start_or_stop(turn, Command::Turn);
    }

    /// Plays one tick.
    pub fn advance(&mut self) -> Stride {
        self.animation.sequence.advance(self.table)
    }

    /// Whether the body would go on moving for a while with no key held.
    pub fn is_moving(&self) -> bool {
        self.animation.is_moving()
    }

    fn start_or_stop(&mut self, key: Option<Move>, command: Command) {
        match key {
            Some(key) => self.start(key),
            None => self.stop(command),
        }
    }

    fn start(&mut self, new: Move) {
        // Standing is no reason to stop sidestepping or turning.
        if new.command != Command::Ready || !self.animation.current.command.is_side() {
            let links = self.begin(new);
            self.animation.sequence.note_pending(self.table, new.command, links);
        }
    }

    fn stop(&mut self, command: Command) {
        if command == self.animation.current.command {
            let links = self.begin(Move::READY);
            self.animation.sequence.note_pending(self.table, Command::Ready, links);
        } else {
            self.remove_modifier(command);
        }
    }

    /// Makes `new` the current command or lays it over that, if the table allows. Gives the number of clips that this
    /// queued before the loop.
    fn begin(&mut self, new: Move) -> usize {
        let (table, current) = (self.table, self.animation.current);
        let can_follow = current.command == Command::Ready || current.command == new.command;
        if let Some(cycle) = table.cycle(new.command).filter(|cycle| can_follow || !cycle.starts_only_from_rest) {
            if new.command != current.command || new.is_backward() != current.is_backward() {
                return self.change_to(new);
            }
            let sequence = &mut self.animation.sequence;
            sequence.subtract(cycle, current.speed);
            sequence.add(cycle, new.speed);
            if let Some(looping) = sequence.clips.last_mut() {
                looping.speed = new.speed;
            }
            self.animation.current = new;
        } else if let Some(modifier) = table.modifier(new.command)
            && new.command.is_side()
            && !table.cycle(current.command).is_some_and(|cycle| cycle.admits_no_modifiers)
        {
            self.remove_modifier(new.command);
            self.push_modifier(new);
            self.animation.sequence.add(modifier, new.speed);
        }
        0
    }

    fn change_to(&mut self, new: Move) -> usize {
        let (table, old) = (self.table, self.animation.current);
        let cycle = table.cycle(new.command);
        if cycle.is_some_and(|cycle| cycle.admits_no_modifiers) {
            self.animation.modifiers.clear();
        }
        self.animation.sequence.remove_loop();
        let queued = self.queue_links(old, new) + self.animation.sequence.queue(table, cycle, new.speed);
        if old.command.is_side() && new.command != old.command && new.command != Command::Ready {
            self.push_modifier(old);
        }
        self.animation.current = new;
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.restart_modifiers();
            self.depth -= 1;
        }
        queued.saturating_sub(1)
    }

    /// Queues the direct link if there is one and the direction stays, and otherwise the two by way of standing.
    fn queue_links(&mut self, old: Move, new: Move) -> usize {
        let (table, sequence) = (self.table, &mut self.animation.sequence);
        let link = |from: Move, to: Move| table.link(from.command, to.command, from.is_backward() || to.is_backward());
        let mut queue = |link, speed: Fx| {
            let speed = if speed < Fx::ZERO { speed.min(-MIN_LINK_SPEED) } else { speed.max(MIN_LINK_SPEED) };
            sequence.queue(table, link, speed)
        };
        let (first, second) = match link(old, new) {
            Some(direct) if old.is_backward() == new.is_backward() => (Some(direct), None),
            _ => (link(old, Move::READY), link(Move::READY, new)),
        };
        if second.is_some() {
            queue(first, old.speed) + queue(second, new.speed)
        } else if old.is_backward() && !new.is_backward() {
            queue(first, -new.speed)
        } else {
            queue(first, new.speed)
        }
    }

    /// A change of command has wiped out the modifiers' velocity and spin, so they begin again.
    fn restart_modifiers(&mut self) {
        if self.rules.has(Switch::RestartEachModifier) {
            for modifier in std::mem::take(&mut self.animation.modifiers).into_iter().rev() {
                self.begin(modifier);
            }
            return;
        }
        // The game takes the newest each time, and that goes back to the front: of two, it counts one twice.
        for _ in 0..self.animation.modifiers.len() {
            if !self.animation.modifiers.is_empty() {
                let newest = self.animation.modifiers.remove(0);
                self.begin(newest);
            }
        }
    }

    fn push_modifier(&mut self, new: Move) {
        let modifiers = &mut self.animation.modifiers;
        modifiers.retain(|old| old.command != new.command);
        modifiers.truncate(1);
        modifiers.insert(0, new);
    }

    fn remove_modifier(&mut self, command: Command) {
        if let Some(index) = self.animation.modifiers.iter().position(|active| active.command == command) {
            let removed = self.animation.modifiers.remove(index);
            if let Some(modifier) = self.table.modifier(command) {
                self.animation.sequence.subtract(modifier, removed.speed);
            }
        }
    }
}
