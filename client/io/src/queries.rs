//! Files of queries, read as they come, and the referees who answer them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use doorstep_formats::{Query, TraceQuery};
use doorstep_sim::{LoadError, Rules, Simulation};
use doorstep_tools::compare::{Comparison, Referee, Tally};
use doorstep_tools::diagnose::counted;
use indicatif::ProgressBar;

use crate::files;
use crate::lines::Lines;
use crate::output::{note, printable, progress};
use crate::worlds::{OpenWorld, WorldArgs};

/// A file gets no more warnings than this.
const MAX_WARNINGS: usize = 20;

/// A file with JSON on each line, or standard input. A line that cannot be used costs a warning, and only that line.
pub struct JsonLines {
    /// What messages call the file.
    pub name: String,
    /// Shows how much of the file has been read. The bar is hidden for a pipe.
    pub bar: ProgressBar,
    lines: Lines,
    warnings: usize,
}

impl JsonLines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            let (bar, lines) = (ProgressBar::hidden(), Lines::new(io::stdin()));
            return Ok(Self { name: "standard input".into(), bar, lines, warnings: 0 });
        }
        let name = path.display().to_string();
        let file = files::open(path)?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let bar = if size > 0 { progress(size, "bytes") } else { ProgressBar::hidden() };
        Ok(Self { name, lines: Lines::new(bar.wrap_read(file)), bar, warnings: 0 })
    }

    /// What `parse` makes of the next line that holds something, or `None` at the end. An error has been printed as a warning.
    pub fn read<T>(
        &mut self,
        parse: impl Fn(&str, usize, &str) -> Result<Option<T>, LoadError>,
    ) -> Result<Option<Result<T, LoadError>>> {
        while let Some(line) = self.lines.read().with_context(|| format!("{}: cannot be read", self.name))? {
            let text = line.text.map_err(|cause| LoadError::on_line(&self.name, line.number, cause));
            if let Some(parsed) = text.and_then(|text| parse(&self.name, line.number, &text)).transpose() {
                return Ok(Some(parsed.inspect_err(|error| self.warn(error))));
            }
        }
        self.bar.finish_and_clear();
        Ok(None)
    }

    /// Prints a warning, unless there have been too many.
    pub fn warn(&mut self, warning: impl Display) {
        self.warnings += 1;
        if self.warnings <= MAX_WARNINGS {
            self.bar.suspend(|| note(printable(&format!("warning: {warning}"))));
        } else if self.warnings == MAX_WARNINGS + 1 {
            self.bar.suspend(|| note(printable(&format!("warning: {}: further warnings are not shown", self.name))));
        }
    }
}

/// A line of a file that may also have flights and orders.
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum AnyQuery {
    /// A case or a captured query.
    Move(Query),
    /// A flight or an order.
    Trace(TraceQuery),
}

/// A file of cases or captured queries.
pub struct QueryFile {
    /// The file's lines.
    pub lines: JsonLines,
    /// How many queries have been read.
    pub queries: u64,
    has_captures: bool,
    unreadable: u64,
    unanswerable: u64,
    unknown_keys: BTreeSet<String>,
}

impl QueryFile {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        let (lines, unknown_keys) = (JsonLines::open(path)?, BTreeSet::new());
        Ok(Self { lines, queries: 0, has_captures: false, unreadable: 0, unanswerable: 0, unknown_keys })
    }

    /// The next query, or what is wrong with the next line, or `None` at the end. An error has been printed as a warning.
    pub fn read(&mut self) -> Result<Option<Result<Query, LoadError>>> {
        let next = self.lines.read(Query::parse)?;
        next.iter().for_each(|read| self.count(read.as_ref().map(Self::facts)));
        Ok(next)
    }

    /// [`read`](Self::read), for a caller that takes flights and orders too.
    pub fn read_any(&mut self) -> Result<Option<Result<AnyQuery, LoadError>>> {
        let next = self.lines.read(|file, line, text| match TraceQuery::parse(file, line, text)? {
            Some(trace) => Ok(Some(AnyQuery::Trace(trace))),
            None => Ok(Query::parse(file, line, text)?.map(AnyQuery::Move)),
        })?;
        if let Some(read) = &next {
            self.count(read.as_ref().map(|query| match query {
                AnyQuery::Move(query) => Self::facts(query),
                AnyQuery::Trace(trace) => (trace.line, &trace.unknown_keys[..], false),
            }));
        }
        Ok(next)
    }

    /// A query's line, its unknown keys, and whether it was captured.
    fn facts(query: &Query) -> (usize, &[String], bool) {
        (query.line, &query.unknown_keys, query.captured.is_some())
    }

    fn count(&mut self, read: Result<(usize, &[String], bool), &LoadError>) {
        let Ok((line, unknown_keys, is_captured)) = read else {
            self.unreadable += 1;
            return;
        };
        self.queries += 1;
        self.has_captures |= is_captured;
        for key in unknown_keys {
            if self.unknown_keys.len() <= MAX_WARNINGS && self.unknown_keys.insert(key.clone()) {
                let cause = format_args!("the key `{key}` is unknown, and is ignored");
                self.lines.warn(LoadError::on_line(&self.lines.name, line, cause));
            }
        }
    }

    /// Warns that a query has no answer, and gives the warning.
    pub fn refuse(&mut self, query: &Query, cause: &anyhow::Error) -> LoadError {
        self.refuse_line(query.line, cause)
    }

    /// [`refuse`](Self::refuse), for whatever is on this line.
    pub fn refuse_line(&mut self, line: usize, cause: &anyhow::Error) -> LoadError {
        let error = LoadError::on_line(&self.lines.name, line, format_args!("{cause:#}"));
        self.unanswerable += 1;
        self.lines.warn(&error);
        error
    }

    /// Fails if any line was lost. A capture may have damaged lines, since a client that crashes leaves one.
    pub fn finish(&self) -> Result<()> {
        let lost = self.unanswerable + if self.has_captures { 0 } else { self.unreadable };
        ensure!(lost == 0, "{}: {} could not be used", self.lines.name, counted(lost, "line"));
        Ok(())
    }
}

/// A world, with a referee for each of the rules that queries have asked for.
pub struct Referees {
    /// The world, under the rules for a query that names none.
    pub world: OpenWorld,
    /// The rules of the command line, which overrule a query's own.
    chosen: Option<Rules>,
    referees: Vec<Referee>,
}

impl Referees {
    /// Opens the world that the flags name. The `usual` rules hold unless the flags or a query name others.
    pub fn open(args: &WorldArgs, usual: Rules) -> Result<Self> {
        let world = args.with_place().or_rules(usual).open()?;
        Ok(Self { world, chosen: args.rules, referees: Vec::new() })
    }

    /// Finds the causes of the wrong answers in `tally`, whose queries these referees have judged.
    pub fn explain(&mut self, tally: Tally) -> Comparison {
        tally.explain(&mut self.referees)
    }

    /// A simulation for a flight or an order that asks for these rules.
    pub fn simulation(&mut self, asked: Option<Rules>) -> Result<&mut Simulation> {
        let index = self.index_for(asked)?;
        Ok(self.referees[index].simulation_mut())
    }

    fn index_for(&mut self, asked: Option<Rules>) -> Result<usize> {
        let rules = self.chosen.or(asked).unwrap_or(self.world.rules());
        let index = self.referees.iter().position(|known| known.rules() == rules).unwrap_or(self.referees.len());
        if index == self.referees.len() {
            self.referees.push(Referee::new(self.world.under(rules)?.source));
        }
        Ok(index)
    }

    /// Settles the query's rules, [completes it](Query::prepare), and gives its referee.
    pub fn prepare(&mut self, query: &mut Query) -> Result<&mut Referee> {
        let index = self.index_for(query.rules)?;
        let referee = &mut self.referees[index];
        query.rules = Some(referee.rules());
        query.prepare(referee.simulation_mut())?;
        // Every implementation refuses a move in such a cell, so an answer would only hide a wrong or forgotten --world.
        let cell = query.body.position.cell;
        let has_cell = referee.simulation_mut().streamer_mut().with(|world| world.has_cell(cell))?;
        ensure!(has_cell, "cell {cell} is not in the world {}", self.world.origin);
        Ok(referee)
    }
}
