//! One run of another program, which is spoken to in lines and can never block us.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use doorstep_io::lines::{Line, Lines};

use super::failure::quoted;

/// How many of its last lines of standard error are kept.
const KEPT_LOG_LINES: usize = 8;
/// How many lines of its standard output may wait to be taken.
const LINES_READ_AHEAD: usize = 256;
/// How long a program gets to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// A running program. It is killed when this is dropped.
pub struct Process {
    child: Child,
    /// `None` once its standard input is closed.
    input: Option<SyncSender<String>>,
    output: Receiver<Line>,
    log: Arc<Mutex<VecDeque<String>>>,
    log_reader: JoinHandle<()>,
}

impl Process {
    pub fn start(program: &str, arguments: &[String]) -> io::Result<Self> {
        let mut command = Command::new(program);
        let mut child =
            command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let ((input, to_write), (read, output)) =
            (mpsc::sync_channel::<String>(1), mpsc::sync_channel(LINES_READ_AHEAD));
        thread::spawn(move || to_write.into_iter().try_for_each(|lines| stdin.write_all(lines.as_bytes())));
        thread::spawn(move || lines_of(stdout).try_for_each(|line| read.send(line)));
        let log = Arc::new(Mutex::new(VecDeque::new()));
        let kept = log.clone();
        let log_reader = thread::spawn(move || {
            for text in lines_of(stderr).filter_map(|line| line.text.ok()) {
                let Ok(mut kept) = kept.lock() else { return };
                kept.push_back(quoted(&text));
                if kept.len() > KEPT_LOG_LINES {
                    kept.pop_front();
                }
            }
        });
        Ok(Self { child, input: Some(input), output, log, log_reader })
    }

    /// Writes some lines, unless the program has stopped reading. What it then prints, or does not, tells what happened.
    pub fn send(&self, lines: String) {
        if let Some(input) = &self.input {
            let _ = input.try_send(lines);
        }
    }

    /// The next line of its standard output.
    pub fn receive(&self, deadline: Instant) -> Result<Line, RecvTimeoutError> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout)?;
        self.output.recv_timeout(left)
    }

    /// Closes its standard input, and gives it a moment to end and to have its last words read.
    pub fn let_end(&mut self) -> Option<ExitStatus> {
        self.input = None;
        let deadline = Instant::now() + GRACE;
        loop {
            let status = self.child.try_wait().ok().flatten();
            if (status.is_some() && self.log_reader.is_finished()) || Instant::now() > deadline {
                return status;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// The last lines of its standard error.
    pub fn log(&self) -> Vec<String> {
        self.log.lock().map(|log| log.iter().cloned().collect()).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines_of(pipe: impl Read + Send + 'static) -> impl Iterator<Item = Line> {
    let mut lines = Lines::new(pipe);
    std::iter::from_fn(move || lines.read().ok().flatten())
}
