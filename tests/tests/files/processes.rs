//! A port that `compare` starts ends with it, even behind a launcher.

use std::fs::File;
use std::process::{Child, Stdio};

use doorstep_tests::sandbox::{Sandbox, wait_until};

use crate::with_hut;

/// Starts `compare`, and waits until its port hangs on the first case.
fn start_hanging(timeout_seconds: u32) -> (Sandbox, Child) {
    let sandbox = with_hut();
    sandbox.run("compare --world hut.toml --count 1 --save suite.jsonl").with_status(0);
    let port = format!("'{}' launch suite.jsonl *=hang", env!("CARGO_BIN_EXE_unruly-port"));
    let mut command =
        sandbox.command(&format!("compare --world hut.toml --cases suite.jsonl --timeout {timeout_seconds} --with"));
    let child = command.arg(port).stdout(Stdio::null()).spawn().unwrap();
    wait_until("the port hung", || sandbox.path("has-hung").exists());
    (sandbox, child)
}

fn wait_for_the_ports_end(sandbox: &Sandbox) {
    wait_until("the port ended", || File::open(sandbox.path("hanging")).unwrap().try_lock().is_ok());
}

#[test]
fn when_it_hangs() {
    let (sandbox, mut child) = start_hanging(1);
    assert_eq!(child.wait().unwrap().code(), Some(1));
    wait_for_the_ports_end(&sandbox);
}

/// Windows has no SIGTERM, and there even a kill must do.
#[test]
fn when_doorstep_is_told_to_end() {
    let (sandbox, mut child) = start_hanging(1000);
    #[cfg(unix)]
    doorstep_tests::sandbox::signal(&child, "TERM");
    #[cfg(windows)]
    child.kill().unwrap();
    child.wait().unwrap();
    wait_for_the_ports_end(&sandbox);
}
