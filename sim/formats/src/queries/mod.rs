//! Files of single moves to resolve, one JSON object a line.

mod capture;
mod case;

pub use capture::{Captured, Difference};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{LoadError, SimError, Streamer};
use doorstep_physics::transition::{
    Body, Mover, Outcome, {self},
};
use doorstep_physics::world::Position;

use super::json::{
    Field, {self},
};

/// The longest line of a file of queries, in bytes.
const MAX_LINE_BYTES: usize = 1 << 20;
/// How far above and below its feet the ground is sought for a body that is said to stand on some, in metres.
const GROUND_REACH: Fx = Fx::lit("0.02");

/// One move to resolve: a body in a given state, and where it wants to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// What its file calls it: a string or a number. Failing that, the number of its line.
    pub id: serde_json::Value,
    /// Its line in the file, counted from 1.
    pub line: usize,
    /// What moves.
    pub mover: Mover,
    /// Its state before the move.
    pub body: Body,
    /// Where its feet want to be, in the coordinates of its landblock.
    pub target: Vec3,
    /// The answer of the client that logged it, if one did.
    pub captured: Option<Captured>,
}

impl Query {
    /// Reads every query of `text`. Blank lines are skipped, and so are those that begin with `#` or `//`.
    ///
    /// # Errors
    /// Names `file`, the first line that is no query, and the field at fault.
    pub fn parse_all(file: &str, text: &str) -> Result<Vec<Self>, LoadError> {
        let is_skipped = |text: &str| text.is_empty() || text.starts_with('#') || text.starts_with("//");
        let lines = text.lines().zip(1..).filter(|(text, _)| !is_skipped(text.trim()));
        lines.map(|(text, line)| Self::parse(file, line, text)).collect()
    }

    fn parse(file: &str, line: usize, text: &str) -> Result<Self, LoadError> {
        if text.len() > MAX_LINE_BYTES {
            return Err(LoadError::on_line(file, line, "it is longer than the limit of 1 MiB"));
        }
        let value = json::parse(file, line, text)?;
        let record = Field::root(&value);
        let read = if matches!(record.optional("input"), Ok(Some(_))) { capture::read } else { case::read };
        read(&record, line).map_err(|cause| LoadError::on_line(file, line, cause))
    }

    /// The body before the move. One that was logged as standing, but not on what, gets the ground that is there.
    ///
    /// # Errors
    /// If that needs a part of the world that cannot be read.
    pub fn start(&self, streamer: &mut Streamer) -> Result<Body, SimError> {
        if !self.captured.is_some_and(|captured| captured.lacks_plane) {
            return Ok(self.body);
        }
        let (feet, reach) = (self.body.position.origin, Vec3::vertical(GROUND_REACH));
        let mut dropped = Body::at(Position { origin: feet + reach, ..self.body.position });
        streamer.with(|world| transition::resolve(world, &self.mover, &mut dropped, feet - reach))?;
        Ok(Body { contact: dropped.contact.or(self.body.contact), ..self.body })
    }

    /// Makes the move, loading what it needs, and gives the body afterwards and how it went.
    ///
    /// # Errors
    /// If it needs a part of the world that cannot be read.
    pub fn resolve(&self, streamer: &mut Streamer) -> Result<(Body, Outcome), SimError> {
        streamer.trim([self.body.position.cell.landblock()].into_iter());
        let mut body = self.start(streamer)?;
        let outcome = streamer.with(|world| transition::resolve(world, &self.mover, &mut body, self.target))?;
        Ok((body, outcome))
    }
}
