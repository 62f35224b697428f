//! A file of logged queries as a track: our result for each query, with the client's own beside it.

use std::path::Path;

use anyhow::Result;
use doorstep_io::flags::Ticks;
use doorstep_io::queries::{QueryFile, Referees};
use doorstep_replay::{ReportedPosition, Sample, Track};
use doorstep_sim::ObjectId;
use doorstep_sim::{Fx, Position};
use doorstep_tools::compare::Ruling;

/// A query that starts further than this from where the last one ended does not continue its line, in metres.
const MAX_GAP: Fx = Fx::int(1);

/// The track of the queries in `ticks`, if there are any. A query's tick is its id for as long as the ids rise, and
/// otherwise follows the last one's.
pub fn track_of_queries(path: &Path, referees: &mut Referees, ticks: Ticks) -> Result<Option<Track>> {
    let mut file = QueryFile::open(path)?;
    let mut track = Track::new(ObjectId::of_player(0));
    let (mut next_tick, mut last_end) = (0, None::<Position>);
    while let Some(next) = file.read()? {
        let Ok(mut query) = next else { continue };
        let tick = query.name().parse().unwrap_or(0).max(next_tick);
        next_tick = u32::saturating_add(tick, 1);
        if !ticks.contains(tick) {
            continue;
        }
        let referee = referees.prepare(&mut query)?;
        let ((body, outcome), start) = (query.resolve(referee.simulation_mut())?, query.body.position);
        let arrived = last_end.is_none_or(|end| (end.origin_in(start.cell) - start.origin).length() > MAX_GAP);
        track.samples.push(Sample { arrived, ..Sample::new(tick, &body) });
        track.collision_normals.set(tick, outcome.collision_normal);
        last_end = Some(body.position);
        if let Some(theirs) = query.captured.filter(|theirs| theirs.position.cell.is_valid()) {
            let judgement = referee.judge(&query, theirs)?;
            let fields: Vec<_> = judgement.differences.iter().map(|difference| difference.field.name()).collect();
            let is_wrong = judgement.ruling == Ruling::Wrong;
            let remark = is_wrong.then(|| format!("line {}: {}", query.line, fields.join(", ")));
            track.reported.push(ReportedPosition { tick, theirs: theirs.position, ours: body.position, remark });
        }
    }
    file.finish()?;
    Ok((!track.samples.is_empty()).then_some(track))
}
