//! One run of another program, which is spoken to in lines and can never block us.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use doorstep_io::interrupt::{self, Cleanup};
use doorstep_io::lines::{Line, Lines};
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::failure::message;

/// How many of the program's last lines of standard error are kept.
const KEPT_LOG_LINES: usize = 60;
/// How many frames of a stack trace are kept, so that a deep one does not push out the message before it.
const KEPT_FRAMES: usize = 8;
/// How many lines of the program's standard output may wait to be taken.
const LINES_READ_AHEAD: usize = 256;
/// How long a program gets to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// A running program. It is killed, with all that it has started, when this is dropped or a signal ends Doorstep.
pub struct Process {
    /// `None` once the program has been killed.
    child: Arc<Mutex<Option<Box<dyn ChildWrapper>>>>,
    _cleanup: Cleanup,
    /// `None` once the program's standard input is closed.
    input: Option<SyncSender<String>>,
    output: Receiver<Line>,
    log: Arc<Mutex<VecDeque<String>>>,
    log_reader: JoinHandle<()>,
}

impl Process {
    pub fn start(program: &str, arguments: &[String]) -> io::Result<Self> {
        let child = Arc::new(Mutex::new(None));
        let doomed = child.clone();
        // The slot stays locked from before the cleanup exists until it is filled, so a signal cannot miss the program.
        let mut slot = lock(&child);
        let _cleanup = interrupt::cleanup(move || lock(&doomed).take().into_iter().for_each(kill_all));
        let started = spawn(program, arguments).map(|started| {
            let started = slot.insert(started);
            (started.stdin().take(), started.stdout().take(), started.stderr().take())
        });
        drop(slot);
        let (Some(mut stdin), Some(stdout), Some(stderr)) = started? else { unreachable!("all three are piped") };
        let ((input, to_write), (read, output)) =
            (mpsc::sync_channel::<String>(1), mpsc::sync_channel(LINES_READ_AHEAD));
        thread::spawn(move || to_write.into_iter().try_for_each(|lines| stdin.write_all(lines.as_bytes())));
        thread::spawn(move || lines_of(stdout).try_for_each(|line| read.send(line)));
        let log = Arc::new(Mutex::new(VecDeque::new()));
        let kept = log.clone();
        let log_reader = thread::spawn(move || {
            let mut frames = 0;
            for text in lines_of(stderr).filter_map(|line| line.text.ok()) {
                frames = if text.trim_start().starts_with("at ") { frames + 1 } else { 0 };
                if frames > KEPT_FRAMES {
                    continue;
                }
                let mut kept = lock(&kept);
                kept.push_back(message(&text));
                if kept.len() > KEPT_LOG_LINES {
                    kept.pop_front();
                }
            }
        });
        Ok(Self { child, _cleanup, input: Some(input), output, log, log_reader })
    }

    /// Writes some lines, unless the program has stopped reading. What it then prints, or does not, tells what happened.
    pub fn send(&self, lines: String) {
        if let Some(input) = &self.input {
            let _ = input.try_send(lines);
        }
    }

    /// The next line of the program's standard output.
    pub fn receive(&self, deadline: Instant) -> Result<Line, RecvTimeoutError> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout)?;
        self.output.recv_timeout(left)
    }

    /// Closes the program's standard input, and gives it a moment to end and to have its last words read.
    pub fn let_end(&mut self) -> Option<ExitStatus> {
        self.input = None;
        let deadline = Instant::now() + GRACE;
        loop {
            let status = lock(&self.child).as_mut().and_then(|child| child.inner_mut().try_wait().ok().flatten());
            if (status.is_some() && self.log_reader.is_finished()) || Instant::now() > deadline {
                return status;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// The last lines of the program's standard error.
    pub fn log(&self) -> Vec<String> {
        lock(&self.log).iter().cloned().collect()
    }
}

/// Starts the program in a process group, or on Windows a job, of its own. A launcher such as `dotnet run` passes that
/// on to the programs that it starts.
fn spawn(program: &str, arguments: &[String]) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::with_new(program, |command| {
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    });
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    // Windows then ends the job even if this process is killed with no chance to clean up.
    #[cfg(windows)]
    command.wrap(process_wrap::std::KillOnDrop).wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn kill_all(mut child: Box<dyn ChildWrapper>) {
    if child.start_kill().is_ok() {
        let _ = child.inner_mut().wait();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lines_of(pipe: impl Read + Send + 'static) -> impl Iterator<Item = Line> {
    let mut lines = Lines::new(pipe);
    std::iter::from_fn(move || lines.read().ok().flatten())
}
