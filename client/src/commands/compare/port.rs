//! Another implementation behind a pipe.
//!
//! It is asked one case at a time until it has shown that it flushes its answers and gives their ids, and then many at
//! once. Either way, whatever goes wrong belongs to the first case that has no answer.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use doorstep_formats::{Answer, Query, Reply};
use doorstep_io::files;
use doorstep_tools::compare::Mishap;

use super::failure::{Failure, UnknownKeys, quoted, usable};
use super::process::Process;
use super::report::Conduct;

/// The first start may take this many times as long as an answer.
const START_FACTOR: u32 = 4;
/// A program that has never answered is given up after this many starts.
const MAX_FRUITLESS_STARTS: u32 = 3;

/// A program that answers cases, and is started again when it fails.
pub struct Port {
    program: String,
    arguments: Vec<String>,
    timeout: Duration,
    max_restarts: u32,
    /// `None` after a failure.
    process: Option<Process>,
    /// The running process has not answered yet. Until it does it may print a banner, as build tools do.
    is_starting: bool,
    /// How much longer than the others the first answer of a process may take.
    start_time: Duration,
    /// The last answer of the running process had an id.
    gives_ids: bool,
    /// How many of the cases to come it has been sent.
    sent_ahead: usize,
    failures: u32,
    has_answered: bool,
    unknown_keys: UnknownKeys,
}

impl Port {
    pub fn start(command: &str, timeout: Duration, max_restarts: u32) -> Result<Self> {
        // On Windows a backslash is part of a path.
        let escaped = if cfg!(windows) { command.replace('\\', r"\\") } else { command.to_owned() };
        let words = shlex::split(&escaped).context("--with: a quotation mark is not closed")?;
        words.iter().for_each(|word| files::protect(word.as_ref()));
        let (program, arguments) = words.split_first().context("--with: it names no program")?;
        let process =
            Process::start(program, arguments).with_context(|| format!("--with: `{program}` cannot be started"))?;
        Ok(Self {
            program: program.clone(),
            arguments: arguments.into(),
            timeout,
            max_restarts,
            process: Some(process),
            is_starting: true,
            start_time: timeout * (START_FACTOR - 1),
            gives_ids: false,
            sent_ahead: 0,
            failures: 0,
            has_answered: false,
            unknown_keys: UnknownKeys::default(),
        })
    }

    /// Why the port is asked nothing more, if that is so.
    pub fn given_up(&self) -> Option<String> {
        if !self.has_answered && self.failures >= MAX_FRUITLESS_STARTS {
            Some(format!("it answered nothing in {MAX_FRUITLESS_STARTS} starts"))
        } else if self.failures > self.max_restarts {
            Some(format!("it failed more often than --restarts allows, which is {}", self.max_restarts))
        } else {
            None
        }
    }

    /// The port's answer to `query`. The queries that are asked next must be the `following` ones.
    pub fn ask(&mut self, query: &Query, following: &[Query]) -> Result<Answer, Failure> {
        let answer = self.converse(query, following);
        // An error that it has caught leaves it fit for the next case.
        answer.map_err(|failure| if failure.mishap == Mishap::Declined { failure } else { self.stop_after(failure) })
    }

    /// Lets the port end.
    pub fn finish(mut self) -> Conduct {
        if let Some(process) = &mut self.process {
            process.let_end();
        }
        Conduct { stopped: self.given_up(), unknown_keys: self.unknown_keys.0 }
    }

    fn converse(&mut self, query: &Query, following: &[Query]) -> Result<Answer, Failure> {
        let process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.program, &self.arguments)
                .map_err(|error| Failure::new(Mishap::Crashed, format!("It cannot be started again: {error}.")))?,
        };
        let (process, asked) = (self.process.insert(process), Instant::now());
        if self.sent_ahead > 0 {
            self.sent_ahead -= 1;
        } else {
            let ahead = if self.gives_ids { following } else { &[] };
            process.send([query].into_iter().chain(ahead).map(|query| format!("{}\n", query.to_json())).collect());
            self.sent_ahead = ahead.len();
        }
        let patience = if self.is_starting { self.timeout + self.start_time } else { self.timeout };
        let (reply, text) = await_reply(process, patience, self.is_starting)?;
        self.gives_ids = reply.id.is_some();
        self.unknown_keys.add(reply.unknown_keys);
        if let Some(id) = reply.id.filter(|id| *id != query.name()) {
            return Err(Failure::new(Mishap::Nonsense, format!("It answered case {} instead.", quoted(&id))));
        }
        let answer = usable(reply.answer);
        if let Err(mut failure @ Failure { mishap: Mishap::Nonsense, .. }) = answer {
            failure.details.push(format!("It printed: {}", quoted(&text)));
            return Err(failure);
        }
        if std::mem::take(&mut self.is_starting) {
            self.start_time = asked.elapsed() * 2;
        }
        self.has_answered = true;
        answer
    }

    fn stop_after(&mut self, mut failure: Failure) -> Failure {
        let log = self.process.take().map(|process| process.log()).unwrap_or_default();
        if !log.is_empty() {
            failure.details.push(format!("Its standard error:\n  {}", log.join("\n  ")));
        }
        (self.is_starting, self.gives_ids, self.sent_ahead) = (true, false, 0);
        self.failures += 1;
        if !self.has_answered {
            self.start_time = Duration::ZERO;
        }
        failure
    }
}

/// The next reply, and its text. Noise before it is passed over only if `allows_banner`.
fn await_reply(process: &mut Process, patience: Duration, allows_banner: bool) -> Result<(Reply, String), Failure> {
    let (deadline, mut noise) = (Instant::now() + patience, None);
    loop {
        let line = match process.receive(deadline) {
            Ok(line) => line,
            Err(RecvTimeoutError::Timeout) => {
                let hung =
                    || Failure::new(Mishap::Hung, format!("It said nothing for {:.2} s.", patience.as_secs_f64()));
                return Err(noise.unwrap_or_else(hung));
            }
            Err(RecvTimeoutError::Disconnected) => {
                let end = process
                    .let_end()
                    .map_or("It closed its output.".into(), |status| format!("It ended with {status}."));
                let mut failure = Failure::new(Mishap::Crashed, end);
                failure.details.extend(noise.into_iter().flat_map(|noise: Failure| noise.details));
                return Err(failure);
            }
        };
        let text = line.text.unwrap_or_else(|cause| format!("(a line that cannot be read: {cause})"));
        let is_object = text.trim_start().starts_with('{');
        match Reply::parse("its output", line.number, &text) {
            Ok(None) => continue,
            Ok(Some(reply)) if is_object => return Ok((reply, text)),
            Err(error) if is_object => {
                let details = vec![format!("In {error}."), format!("It printed: {}", quoted(&text))];
                return Err(Failure { mishap: Mishap::Nonsense, details });
            }
            _ => {}
        }
        let failure = Failure::new(Mishap::Noise, format!("It printed: {}", quoted(&text)));
        if !allows_banner {
            return Err(failure);
        }
        noise = Some(failure);
    }
}
