//! `doorstep compare`: where another implementation is wrong, and why.

mod answer_file;
mod args;
mod failure;
mod port;
mod process;
mod report;
mod suite;

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use doorstep_formats::{Answer, Query};
use doorstep_io::output::progress;
use doorstep_io::queries::{QueryFile, Referees};
use doorstep_sim::{Rules, WorldSource};
use doorstep_tools::compare::Tally;
use doorstep_tools::explore::{CaseMaker, CasePlan, Question};

use self::answer_file::AnswerFile;
pub use self::args::Args;
use self::failure::Failure;
use self::port::Port;
use self::report::{Conduct, Report};
use self::suite::Suite;
use crate::commands::shared::accept::{Accepted, Kinds};
use crate::commands::shared::{Common, Status};

/// How many cases a port may be sent at once. One at a time, a busy machine spends its time on waking each side.
const BATCH_SIZE: usize = 256;

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let is_given = args.with.is_some() || args.answers.is_some() || args.cases.is_some() || args.save.is_some();
    ensure!(is_given, "there is nothing to compare with; pass --with COMMAND, or --save FILE to write the cases");
    let accepted = Accepted::read(args.accept.as_deref(), Kinds::WithoutSubjects)?;
    let referees = Referees::open(&common.world, Rules::ORIGINAL)?;
    let mut file = args.cases.as_deref().map(QueryFile::open).transpose()?;
    let contestant = Contestant::open(&args)?;
    let mut contest = Contest { referees, contestant, batch: Vec::new(), suite: None, tally: Tally::default() };
    if let Some(path) = &args.save {
        contest.suite = Some(Suite::create(path, args.force)?);
    }
    // Better to hear of a bad folder now than after the cases.
    let is_no_folder = fs::metadata(&args.out).is_ok_and(|found| !found.is_dir());
    ensure!(!is_no_folder, "{}: it is no folder; choose another with --out", args.out.display());

    match &mut file {
        Some(file) => contest.ask_from(file)?,
        None => contest.ask_made_cases(&args)?,
    }
    let saved = contest.suite.take().map(Suite::finish).transpose()?;
    let conduct = contest.contestant.finish();
    let comparison = contest.referees.explain(contest.tally);
    let report = Report::new(&args, &comparison, &accepted, conduct, saved)?;
    report.print(&contest.referees.world.label(), common.json)?;
    file.as_ref().map_or(Ok(()), QueryFile::finish)?;
    Ok(Status::of(report.ok))
}

/// Who answers the cases.
enum Contestant {
    Port(Port),
    File(AnswerFile),
    /// The client that logged the cases, if one did.
    Logger,
}

impl Contestant {
    fn open(args: &Args) -> Result<Self> {
        Ok(match (&args.with, &args.answers) {
            (Some(command), _) => Self::Port(Port::start(command, args.timeout, args.restarts)?),
            (None, Some(path)) => Self::File(AnswerFile::read(path)?),
            (None, None) => Self::Logger,
        })
    }

    fn ask(&mut self, query: &Query, following: &[Query]) -> Option<Result<Answer, Failure>> {
        match self {
            Self::Port(port) => Some(port.ask(query, following)),
            Self::File(file) => Some(file.take(query)),
            Self::Logger => query.captured.map(Ok),
        }
    }

    fn is_out(&self) -> bool {
        matches!(self, Self::Port(port) if port.given_up().is_some())
    }

    /// Lets the contestant end, and returns what is known of its conduct.
    fn finish(self) -> Conduct {
        match self {
            Self::Port(port) => port.finish(),
            Self::File(file) => Conduct { stopped: None, unknown_keys: file.unknown_keys.0 },
            Self::Logger => Conduct::default(),
        }
    }
}

/// The cases being asked, and what has come of them.
struct Contest {
    referees: Referees,
    contestant: Contestant,
    /// The cases that are yet to be asked. Each has an answer in our world.
    batch: Vec<Query>,
    suite: Option<Suite>,
    tally: Tally,
}

impl Contest {
    fn ask_made_cases(&mut self, args: &Args) -> Result<()> {
        let world: Arc<dyn WorldSource> = self.referees.world.source.clone();
        let spec = args.body.clone().unwrap_or_default().spec(&*world).map_err(|cause| anyhow!("--body: {cause}"))?;
        let question = match (args.whole_ticks, args.placements) {
            (true, _) => Question::Tick,
            (_, true) => Question::Placement,
            _ => Question::Move,
        };
        let plan = CasePlan {
            landblocks: args.landblock.clone(),
            spec,
            question,
            at_world_edge: args.world_edge,
            seed: args.seed,
        };
        let cases = CaseMaker::new(&world, plan)
            .with_context(|| format!("no cases can be made in {}", self.referees.world.origin))?;
        let bar = progress(args.count.into(), "cases");
        let mut made = 0;
        for mut query in bar.wrap_iter(cases) {
            // Rounding its numbers can lead a case into a part of the world that cannot be read.
            if self.referees.prepare(&mut query)?.answer(&query).is_err() {
                continue;
            }
            self.add(query)?;
            made += 1;
            if made == args.count || self.is_over() {
                return self.ask_batch();
            }
        }
        bail!("only {made} cases could be made in {}: bodies cannot move there", self.referees.world.origin)
    }

    fn ask_from(&mut self, file: &mut QueryFile) -> Result<()> {
        while !self.is_over()
            && let Some(next) = file.read()?
        {
            let Ok(mut query) = next else { continue };
            match self.referees.prepare(&mut query).and_then(|referee| Ok(referee.answer(&query)?)) {
                Ok(_) => self.add(query)?,
                Err(cause) => drop(file.refuse(&query, &cause)),
            }
        }
        self.ask_batch()?;
        file.lines.bar.finish_and_clear();
        let name = &file.lines.name;
        ensure!(file.queries > 0, "{name}: it holds no cases");
        if self.tally.is_empty() && self.suite.is_none() {
            file.finish()?;
            bail!("{name}: it is no capture, so it holds no answers; pass --with COMMAND or --answers FILE");
        }
        Ok(())
    }

    /// A suite is written to its end, whatever becomes of the port.
    fn is_over(&self) -> bool {
        self.contestant.is_out() && self.suite.is_none()
    }

    fn add(&mut self, query: Query) -> Result<()> {
        self.batch.push(query);
        if self.batch.len() < BATCH_SIZE { Ok(()) } else { self.ask_batch() }
    }

    fn ask_batch(&mut self) -> Result<()> {
        let mut rest = &mut std::mem::take(&mut self.batch)[..];
        while let Some((query, following)) = rest.split_first_mut() {
            let referee = self.referees.prepare(query)?;
            if let Some(suite) = &mut self.suite {
                suite.add(query, referee)?;
            }
            if !self.contestant.is_out() {
                match self.contestant.ask(query, following) {
                    Some(Ok(theirs)) => self.tally.add(query, &referee.judge(query, theirs)?),
                    Some(Err(it)) => self.tally.add_mishap(query, referee.answer(query)?, it.mishap, it.details),
                    None => {}
                }
            }
            rest = following;
        }
        Ok(())
    }
}
