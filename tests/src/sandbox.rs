//! Running the command as a user does, in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use doorstep_tools::diagnose::ProbeKind;
use serde_json::Value;
use tempfile::TempDir;

/// An empty [`Sandbox`](crate::sandbox::Sandbox). Only an integration test is told where the binary is, so this is a macro.
#[macro_export]
macro_rules! sandbox {
    () => {
        $crate::sandbox::Sandbox::new(env!("CARGO_BIN_EXE_doorstep-under-test"))
    };
}

/// A temporary folder in which commands are run. They see no display, and nothing of the user's own.
pub struct Sandbox {
    program: &'static str,
    folder: TempDir,
}

impl Sandbox {
    /// An empty one, for the binary at `program`.
    pub fn new(program: &'static str) -> Self {
        Self { program, folder: TempDir::new().unwrap() }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A path in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// Writes a file, and makes the folders above it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The text of a file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces some text that a file must have.
    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} lacks {from:?}");
        self.write(name, text.replace(from, to));
    }

    /// The command with the words of `line`, to which more can be added.
    pub fn command(&self, line: &str) -> Command {
        self.isolated(Command::new(self.program), line)
    }

    /// A [command](Self::command) whose files cannot grow past this many blocks of 512 bytes, as if the disk were full.
    #[cfg(unix)]
    pub fn command_on_small_disk(&self, line: &str, blocks: u32) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\""), self.program]);
        self.isolated(shell, line)
    }

    fn isolated(&self, mut command: Command, line: &str) -> Command {
        command.args(line.split_whitespace()).current_dir(self.folder());
        let probes = ProbeKind::ALL.iter().map(|kind| kind.variable());
        for variable in probes.chain(["ACDREAM_DAT_DIR", "DISPLAY", "WAYLAND_DISPLAY"]) {
            command.env_remove(variable);
        }
        command.envs(["XDG_DATA_HOME", "HOME", "USERPROFILE", "LOCALAPPDATA"].map(|name| (name, self.path("home"))));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.folder())));
        command
    }

    /// Runs the command with the words of `line`.
    pub fn run(&self, line: &str) -> Said {
        Said::by(&mut self.command(line))
    }

    /// Runs in `folder` each command in the `console` blocks of a page of the manual, checks that it prints the lines
    /// that are shown, and counts the commands. `…` stands for the rest of a line, or for whole lines.
    pub fn check_examples(&self, folder: &str, page: &str) -> usize {
        let page = page.replace('\r', "");
        let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
        let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        for example in &examples {
            let (command, shown) = example.split_once('\n').unwrap();
            let printed = self.output(command, &self.path(folder));
            let mut lines = printed.lines();
            for line in shown.lines().filter(|&line| line != "…") {
                let matches =
                    |printed: &str| line.strip_suffix('…').map_or(printed == line, |start| printed.starts_with(start));
                assert!(lines.any(matches), "`{command}` does not print\n{line}\nbut\n{printed}");
            }
        }
        examples.len()
    }

    /// What `command` prints. Its words are apart by spaces, except within quotation marks.
    fn output(&self, command: &str, folder: &Path) -> String {
        let parts = command.split('"').enumerate();
        let words: Vec<_> = parts
            .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
            .collect();
        if words[0] == "cat" {
            return fs::read_to_string(folder.join(words[1])).unwrap();
        }
        let said = Said::by(self.command("").args(&words[1..]).current_dir(folder));
        said.err + &said.out
    }
}

/// Sends a signal, such as `TERM`, to a process that the test has started.
#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// Waits for something that another process is about to bring about.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// What a command gave.
#[derive(Debug, PartialEq, Eq)]
pub struct Said {
    /// The command's exit status.
    pub status: i32,
    /// The command's standard output.
    pub out: String,
    /// The command's standard error.
    pub err: String,
}

impl Said {
    /// Runs `command` to its end.
    pub fn by(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    /// Asserts that the command ended with `status`.
    #[track_caller]
    pub fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    /// Asserts that the command printed `text`, on either stream.
    #[track_caller]
    pub fn saying(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "{}{}", self.out, self.err);
        self
    }

    /// The command's standard output as one value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The command's standard output as a value a line.
    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
