//! What happens on Ctrl-C and SIGTERM.
//!
//! By default the process runs its [cleanups](cleanup) and ends. A command that has something to keep [defers](defer)
//! that: it watches for the [request](is_requested), winds up, and returns to `main`, which [ends it](exit_if_requested).

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use doorstep_sim::replay::{Flow, Observer, RunError, Tick};

/// A command gets this long to wind up. A second signal ends it at once.
const PATIENCE: Duration = Duration::from_secs(20);
/// A signal this soon after the first is the same request: `timeout` signals both its command and their process group.
const ECHO: Duration = Duration::from_secs(1);

type Cleanups = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

/// The number of the signal that has come, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// How many [`Deferral`]s there are.
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static CLEANUPS: Mutex<Cleanups> = Mutex::new(BTreeMap::new());

/// Starts to handle the signals. `main` calls this once.
pub fn install() -> io::Result<()> {
    platform::listen(|signal| {
        static FIRST: OnceLock<Instant> = OnceLock::new();
        SIGNAL.store(signal, Ordering::SeqCst);
        if FIRST.get_or_init(Instant::now).elapsed() > ECHO || DEFERRALS.load(Ordering::SeqCst) == 0 {
            exit_if_requested();
        }
        thread::spawn(|| {
            thread::sleep(PATIENCE);
            exit_if_requested();
        });
    })
}

/// Whether the user has asked the process to stop.
pub fn is_requested() -> bool {
    SIGNAL.load(Ordering::Relaxed) != 0
}

/// If a signal has come, runs the cleanups and ends the process as that signal would have, so that a shell stops too.
pub fn exit_if_requested() {
    if is_requested() {
        // The lock is never released, so no other thread gets far with a new file or process.
        let mut cleanups = cleanups();
        std::mem::take(&mut *cleanups).into_values().for_each(|cleanup| cleanup());
        platform::exit(SIGNAL.load(Ordering::SeqCst));
    }
}

/// While this lives, a signal only [requests](is_requested) the end. As an observer, it then stops the run.
#[derive(Debug)]
#[must_use]
pub struct Deferral(());

/// Leaves it to the caller to notice a signal and to wind up.
pub fn defer() -> Deferral {
    DEFERRALS.fetch_add(1, Ordering::SeqCst);
    Deferral(())
}

impl Drop for Deferral {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Observer for Deferral {
    fn observe(&mut self, _: &mut Tick<'_>) -> Result<Flow, RunError> {
        Ok(if is_requested() { Flow::Stop } else { Flow::Continue })
    }
}

/// An action that runs once: when this is dropped, or before that if a signal ends the process.
#[derive(Debug)]
#[must_use]
pub struct Cleanup(u64);

/// Registers a [`Cleanup`]. The action must not register or drop another.
pub fn cleanup(action: impl FnOnce() + Send + 'static) -> Cleanup {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let key = NEXT.fetch_add(1, Ordering::Relaxed);
    cleanups().insert(key, Box::new(action));
    Cleanup(key)
}

impl Cleanup {
    /// The action will not run.
    pub fn cancel(self) {
        cleanups().remove(&self.0);
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        // The lock is held meanwhile, so that a signal cannot end the process with the action half done.
        let mut cleanups = cleanups();
        if let Some(action) = cleanups.remove(&self.0) {
            action();
        }
    }
}

fn cleanups() -> MutexGuard<'static, Cleanups> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod platform {
    use std::io::{self, IsTerminal};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    pub fn listen(handle: fn(i32)) -> io::Result<()> {
        // `nohup` takes the output off the terminal, and its command must go on ignoring a hang-up.
        let hang_up = (io::stdout().is_terminal() || io::stderr().is_terminal()).then_some(SIGHUP);
        let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
        std::thread::Builder::new().spawn(move || signals.forever().for_each(handle)).map(drop)
    }

    pub fn exit(signal: i32) -> ! {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal)
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    /// The exit status of a process that Ctrl-C has ended.
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();

    pub fn listen(handle: fn(i32)) -> io::Result<()> {
        ctrlc::set_handler(move || handle(STATUS_CONTROL_C_EXIT)).map_err(io::Error::other)
    }

    pub fn exit(status: i32) -> ! {
        std::process::exit(status)
    }
}
