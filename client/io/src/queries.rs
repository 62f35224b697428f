//! Files of queries, read as they come, and the referees who answer them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use doorstep_formats::Query;
use doorstep_physics::stream::printable;
use doorstep_sim::{LoadError, Rules};
use doorstep_tools::compare::Referee;
use doorstep_tools::diagnose::counted;
use indicatif::ProgressBar;

use crate::files;
use crate::lines::Lines;
use crate::output::{note, progress};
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
        match &next {
            Some(Ok(query)) => {
                self.queries += 1;
                self.has_captures |= query.captured.is_some();
                for key in &query.unknown_keys {
                    if self.unknown_keys.len() <= MAX_WARNINGS && self.unknown_keys.insert(key.clone()) {
                        let cause = format_args!("the key `{key}` is unknown, and is ignored");
                        self.lines.warn(LoadError::on_line(&self.lines.name, query.line, cause));
                    }
                }
            }
            Some(Err(_)) => self.unreadable += 1,
            None => {}
        }
        Ok(next)
    }

    /// Warns that a query has no answer, and gives the warning.
    pub fn refuse(&mut self, query: &Query, cause: &anyhow::Error) -> LoadError {
        let error = LoadError::on_line(&self.lines.name, query.line, format_args!("{cause:#}"));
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
    referees: Vec<(Rules, Referee)>,
}

impl Referees {
    /// Opens the world that the flags name. The `usual` rules hold unless the flags or a query name others.
    pub fn open(args: &WorldArgs, usual: Rules) -> Result<Self> {
        let world = args.with_place().or_rules(usual).open()?;
        Ok(Self { world, chosen: args.rules, referees: Vec::new() })
    }

    /// Settles the query's rules, [completes it](Query::prepare), and gives its referee.
    pub fn prepare(&mut self, query: &mut Query) -> Result<&mut Referee> {
        let rules = *query.rules.insert(self.chosen.or(query.rules).unwrap_or(self.world.rules()));
        let index = self.referees.iter().position(|(known, _)| *known == rules).unwrap_or(self.referees.len());
        if index == self.referees.len() {
            self.referees.push((rules, Referee::new(self.world.under(rules)?.source)));
        }
        let referee = &mut self.referees[index].1;
        query.prepare(referee.simulation_mut())?;
        // Every implementation refuses a move in such a cell, so an answer would only hide a wrong or forgotten --world.
        let cell = query.body.position.cell;
        let has_cell = referee.simulation_mut().streamer_mut().with(|world| world.has_cell(cell))?;
        ensure!(has_cell, "cell {cell} is not in the world {}", self.world.origin);
        Ok(referee)
    }
}
