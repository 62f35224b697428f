//! Numbers and places from a seed.

use std::sync::Arc;

use doorstep_physics::math::Hasher;
use doorstep_sim::{Angle, Fx, Landblock, LandblockId, Position, Rotation, Vec3, WorldSource};

pub struct Dice {
    rolls: u32,
    landblock: Arc<Landblock>,
}

impl Dice {
    /// Dice whose places are in and around the landblock `home`.
    pub fn new(world: &dyn WorldSource, home: LandblockId) -> Self {
        Self { rolls: 0, landblock: world.landblock(home).unwrap() }
    }

    pub fn below(&mut self, end: u32) -> u32 {
        let mut hasher = Hasher::default();
        self.rolls += 1;
        hasher.word(self.rolls);
        (hasher.finish() >> 32) as u32 % end
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// A whole number of centimetres from `low` up to `high` of those, in metres.
    pub fn centimetres(&mut self, low: i32, high: i32) -> Fx {
        Fx::int(low + self.below(high.abs_diff(low)) as i32) / 100
    }

    /// A vector of at most so many metres along each axis.
    pub fn vector(&mut self, metres: i32) -> Vec3 {
        [(); 3].map(|()| self.centimetres(-100 * metres, 100 * metres)).into()
    }

    pub fn heading(&mut self) -> Angle {
        Angle(self.below(u32::MAX))
    }

    pub fn rotation(&mut self) -> Rotation {
        Rotation::about(self.vector(1).normalized().unwrap_or(Vec3::UP), self.heading())
    }

    /// A place beside some solid, or in it if that is a room.
    pub fn place(&mut self) -> Position {
        let (number, offset) = (self.below(self.landblock.solids().len() as u32), self.vector(2).horizontal());
        let bounds = self.landblock.solids()[number as usize].bounds;
        let z = bounds.min.z + self.centimetres(5, 60);
        self.located(Vec3 { z, ..bounds.centre() } + offset)
    }

    /// A place at most so many metres from `near` along each level axis.
    pub fn place_near(&mut self, near: &Position, metres: i32) -> Position {
        let offset = self.vector(metres).horizontal() + Vec3::vertical(self.centimetres(0, 80));
        self.located(near.origin_in(self.landblock.id().cell(1)) + offset)
    }

    fn located(&mut self, origin: Vec3) -> Position {
        let outdoors = Position { cell: self.landblock.id().cell(1), origin, heading: self.heading() };
        let room = self.landblock.cell_around(origin + Vec3::vertical(Fx::ONE / 2));
        room.map_or_else(|| outdoors.rehomed().unwrap(), |room| Position { cell: room.id, ..outdoors })
    }
}
