//! `doorstep resolve`: single moves from a file or a pipe, each answered as it comes.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use doorstep_formats::{Query, Trace, TraceQuery};
use doorstep_io::output::{note, printable, say, say_json};
use doorstep_io::probing::{ProbeArgs, ProbeLog, examine_query, one_word};
use doorstep_io::queries::{AnyQuery, QueryFile, Referees};
use doorstep_io::{files, json, paths, recordings};
use doorstep_script::Script;
use doorstep_sim::Rules;
use doorstep_tools::compare::{Judgement, Ruling, Tally};
use indicatif::ProgressDrawTarget;
use serde::Serialize;
use serde_json::Value;

use crate::commands::shared::{Common, Status, groups};

/// Resolve one move, flight or order for each line of a file, and print each result as a line of JSON
#[derive(clap::Args)]
pub struct Args {
    /// Cases, flights, orders, or queries captured from another client: one JSON object a line. `-` is standard input
    cases: PathBuf,
    /// Tell each move in plain words: on standard error, or with --json in each result
    #[arg(long)]
    explain: bool,
    /// Write the query with this id as a script that starts from its state, and resolve nothing
    #[arg(long, value_name = "ID", conflicts_with = "explain")]
    script: Option<String>,
    /// Write that script to this file, and not to standard output
    #[arg(short, long, value_name = "FILE", requires = "script")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    probes: ProbeArgs,
}

/// The line of one query.
#[derive(Serialize)]
struct Resolved {
    id: Value,
    ok: bool,
    #[serde(flatten)]
    body: json::BodyJson,
    collision_normal: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<json::AccountJson>,
    #[serde(flatten)]
    comparison: Option<Comparison>,
}

/// The line of a flight or an order.
#[derive(Serialize)]
struct Traced {
    id: Value,
    #[serde(flatten)]
    trace: Trace,
}

/// A captured answer beside Doorstep's own.
#[derive(Serialize)]
struct Comparison {
    captured: Value,
    agrees: bool,
    too_close: bool,
    /// The fields that differ.
    differences: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Vec<String>>,
}

/// The line of a query that has no answer.
#[derive(Serialize)]
struct Refused {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    error: String,
}

/// What `--script` prints with `--json`.
#[derive(Serialize)]
struct Written {
    /// The text of the script.
    script: String,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let mut file = QueryFile::open(&args.cases)?;
    let referees = Referees::open(&common.world, Rules::MENDED)?;
    note(referees.world.label());
    if let Some(id) = &args.script {
        return write_script(id, file, referees, &args, common.json).map(|()| Status::Passed);
    }
    if io::stdout().is_terminal() {
        file.lines.bar.set_draw_target(ProgressDrawTarget::hidden());
    }
    let mut resolver = Resolver {
        referees,
        log: ProbeLog::new(&args.probes),
        explain: args.explain,
        as_json: common.json,
        tally: Tally::default(),
        first_wrong: None,
    };
    while let Some(next) = file.read_any()? {
        let result = match next {
            Ok(AnyQuery::Trace(query)) => resolver.trace(&query).map(|result| say_json(&result)).map_err(|cause| {
                Refused { id: Some(query.id), error: file.refuse_line(query.line, &cause).to_string() }
            }),
            Ok(AnyQuery::Move(mut query)) => {
                resolver.resolve(&mut query).map(|result| say_json(&result)).map_err(|cause| Refused {
                    id: Some(query.id.clone()),
                    error: file.refuse(&query, &cause).to_string(),
                })
            }
            Err(error) => Err(Refused { id: None, error: error.to_string() }),
        };
        match result {
            Ok(printed) => printed?,
            // Whoever writes to the pipe waits for a line.
            Err(error) if args.cases == Path::new("-") => say_json(&error)?,
            Err(_) => {}
        }
    }
    let any_disagrees = resolver.report_captures(&file.lines.name);
    file.finish()?;
    ensure!(file.queries > 0, "{}: it holds no queries", file.lines.name);
    Ok(Status::of(!any_disagrees))
}

/// Answers queries, and keeps count of the captured ones.
struct Resolver {
    referees: Referees,
    log: ProbeLog,
    explain: bool,
    as_json: bool,
    tally: Tally,
    /// The line and the id of the first captured query that disagrees.
    first_wrong: Option<(usize, Value)>,
}

impl Resolver {
    fn resolve(&mut self, query: &mut Query) -> Result<Resolved> {
        let referee = self.referees.prepare(query)?;
        let (body, outcome) = query.resolve(referee.simulation_mut())?;
        let mut result = Resolved {
            id: query.id.clone(),
            ok: outcome.ok,
            body: json::body(&body),
            collision_normal: outcome.collision_normal.map(json::vector),
            explanation: None,
            comparison: None,
        };
        match examine_query(&mut self.log, referee.simulation_mut(), query, self.explain)? {
            Some(account) if self.as_json => result.explanation = Some(json::account(&account)),
            Some(account) => note(format_args!("Case {}\n{account}\n", one_word(&query.id))),
            None => {}
        }
        if let Some(captured) = query.captured {
            let judgement = referee.judge(query, captured)?;
            let evidence = (judgement.ruling == Ruling::Wrong).then(|| referee.evidence(query, &captured));
            result.comparison = Some(Comparison::of(&judgement, evidence));
            self.tally.add(query, &judgement);
            if judgement.ruling == Ruling::Wrong {
                self.first_wrong.get_or_insert((query.line, query.id.clone()));
            }
        }
        Ok(result)
    }

    fn trace(&mut self, query: &TraceQuery) -> Result<Traced> {
        Ok(Traced { id: query.id.clone(), trace: query.play(self.referees.simulation(query.rules)?)? })
    }

    /// Tells why the captured queries that disagree do so, and returns whether any does.
    fn report_captures(mut self, file: &str) -> bool {
        let Some((line, id)) = &self.first_wrong else { return false };
        let comparison = self.referees.explain(self.tally);
        if comparison.wrong > 0 {
            note(printable(&format!("{file}: line {line}: query {id} is the first to disagree")));
        }
        for group in &comparison.groups {
            note(groups::describe(group, &format!("line {}", group.example.query.line)));
        }
        note(format_args!("\n{} of {} captured queries agree", comparison.cases - comparison.wrong, comparison.cases));
        comparison.wrong > 0
    }
}

impl Comparison {
    /// There is `evidence` only for a wrong answer.
    fn of(judgement: &Judgement, evidence: Option<Vec<String>>) -> Self {
        Self {
            captured: judgement.theirs.to_json(),
            agrees: judgement.ruling != Ruling::Wrong,
            too_close: judgement.ruling == Ruling::TooClose,
            differences: judgement.differences.iter().map(|difference| difference.field.name()).collect(),
            evidence,
        }
    }
}

fn write_script(id: &str, mut file: QueryFile, mut referees: Referees, args: &Args, as_json: bool) -> Result<()> {
    let mut query = loop {
        match file.read()? {
            Some(Ok(query)) if query.name() == id => break query,
            Some(_) => {}
            None => bail!("{}: no query has the id {id}", file.lines.name),
        }
    };
    file.lines.bar.finish_and_clear();
    referees.prepare(&mut query)?;
    if query.tick.is_some() || query.is_placement || !query.doors.is_empty() {
        note("warning: the script keeps only the query's body and its way: not its jump, friction, placement or doors");
    }
    let mut script = Script::of_move(query.mover, query.body, query.target);
    script.rules = query.rules;
    let (origin, path) = (&referees.world.origin, args.output.as_deref().unwrap_or(Path::new("-")));
    (script.world, script.content) =
        (recordings::world_for_script(origin, path), recordings::content_for_script(origin, path));
    let heading = printable(&format!(
        "Query {} of {}, and the second that follows.",
        query.id,
        paths::file_name(&file.lines.name)
    ));
    let text = format!("# {heading}\n{script}");
    if let Some(path) = &args.output {
        files::write(path, &text, args.force)?;
    }
    if as_json {
        say_json(&Written { script: text })?;
    } else if args.output.is_none() {
        say(text.trim_end())?;
    }
    Ok(())
}
