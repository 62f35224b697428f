//! `host` and `join` as real processes, in a folder of their own.

use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::process::{Child, ChildStderr, Command, Stdio};

use doorstep_tests::sandbox::Sandbox;
use serde_json::Value;

pub struct Folder(Sandbox);

/// A process that does not outlive its test.
pub struct Running {
    child: Child,
    errors: BufReader<ChildStderr>,
}

pub struct Ended {
    pub status: Option<i32>,
    pub json: Value,
    pub errors: String,
}

impl Folder {
    /// With the scripts `0.walk`, `1.walk` and so on.
    pub fn new(scripts: &[String]) -> Self {
        let folder = Self(doorstep_tests::sandbox!());
        scripts.iter().enumerate().for_each(|(number, text)| folder.write(&format!("{number}.walk"), text));
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.0.write(name, bytes);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.path(name).exists()
    }

    pub fn start(&self, arguments: &str) -> Running {
        Self::spawn(self.0.command(&format!("{arguments} --json")))
    }

    #[cfg(unix)]
    pub fn start_on_small_disk(&self, arguments: &str) -> Running {
        Self::spawn(self.0.command_on_small_disk(arguments, 32))
    }

    fn spawn(mut command: Command) -> Running {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Running { errors: BufReader::new(child.stderr.take().unwrap()), child }
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).end()
    }

    /// Player 0, on a free port.
    pub fn host(&self, players: usize, flags: &str) -> (Running, SocketAddr) {
        let mut host = self.start(&format!("host --players {players} --listen 127.0.0.1:0 {}", own(0, flags)));
        let address = host.wait_for("listening on ").parse().unwrap();
        (host, address)
    }

    pub fn join(&self, address: SocketAddr, number: usize, flags: &str) -> Running {
        self.start(&format!("join {address} --as {number} {}", own(number, flags)))
    }
}

/// Unless a test is about the timeout, it is one that no load on the machine will reach.
fn own(number: usize, flags: &str) -> String {
    let timeout = if flags.contains("--timeout") { "" } else { "--timeout 60" };
    format!("--script {number}.walk --record {number}.rec {timeout} {flags}")
}

impl Running {
    /// The rest of the next line on standard error that starts so.
    pub fn wait_for(&mut self, start: &str) -> String {
        let mut seen = String::new();
        for line in self.errors.by_ref().lines().map(Result::unwrap) {
            match line.strip_prefix(start) {
                Some(rest) => return rest.into(),
                None => seen += &line,
            }
        }
        panic!("it never said {start:?}, but {seen:?}");
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        doorstep_tests::sandbox::signal(&self.child, name);
    }

    pub fn end(mut self) -> Ended {
        let (mut output, mut errors) = (String::new(), String::new());
        self.child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        self.errors.read_to_string(&mut errors).unwrap();
        Ended {
            status: self.child.wait().unwrap().code(),
            json: serde_json::from_str(&output).unwrap_or_default(),
            errors,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ended {
    #[track_caller]
    pub fn with(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.errors, self.json);
        self
    }
}
