//! Status codes, the message that goes with them, and the guard that keeps panics from reaching C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;

use doorstep_sim::load::OpenError;
use doorstep_sim::replay::RunError;
use doorstep_sim::{Argument, CellId, LoadError, SimError, StepError};

/// How a call went.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoorstepStatus {
    /// It succeeded.
    Ok = 0,
    /// A pointer is null, a value is a NaN or outside its limits, or an id is taken or names the wrong kind of object.
    InvalidArgument = 1,
    /// The world has no such cell, object or shape, or no start.
    NotFound = 2,
    /// There is no room for a body there.
    NoRoom = 3,
    /// The world's text has a mistake, or its files are damaged.
    BadData = 4,
    /// A file cannot be opened or written.
    Io = 5,
    /// The simulation cannot do that just now, as when it is recording.
    WrongState = 6,
    /// A bug in Doorstep. Free the handles that the call was given.
    Internal = 7,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub status: DoorstepStatus,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub fn new(status: DoorstepStatus, message: impl fmt::Display) -> Self {
        Self { status, message: message.to_string() }
    }

    #[cold]
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(DoorstepStatus::InvalidArgument, message)
    }

    pub fn no_cell(cell: CellId) -> Self {
        SimError::Refused(StepError::NoCell(cell)).into()
    }

    /// The same error, with `place` in front of its message.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.status, format_args!("{place}: {}", self.message))
    }
}

impl From<Argument> for Error {
    fn from(argument: Argument) -> Self {
        Self::invalid(argument)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::new(DoorstepStatus::BadData, error)
    }
}

impl From<OpenError> for Error {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Unreadable(error) => Self::new(DoorstepStatus::Io, error),
            OpenError::Invalid(error) => error.into(),
        }
    }
}

impl From<SimError> for Error {
    fn from(error: SimError) -> Self {
        let status = match error {
            SimError::Refused(StepError::NoCell(_) | StepError::NoObject(_) | StepError::NoShape(_)) => {
                DoorstepStatus::NotFound
            }
            SimError::Refused(StepError::NoRoom(_)) => DoorstepStatus::NoRoom,
            SimError::Refused(_) => DoorstepStatus::InvalidArgument,
            _ => DoorstepStatus::BadData,
        };
        Self::new(status, error)
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Sim(error) => error.into(),
            other => Self::new(DoorstepStatus::Io, other),
        }
    }
}

impl<T> From<PoisonError<T>> for Error {
    fn from(_: PoisonError<T>) -> Self {
        Self::new(DoorstepStatus::Internal, "an earlier internal error left this handle unusable")
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function, and turns its error or panic into a status and a message.
#[inline]
pub fn guard(call: impl FnOnce() -> Result<()>) -> DoorstepStatus {
    let error = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return DoorstepStatus::Ok,
        Ok(Err(error)) => error,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Error::new(DoorstepStatus::Internal, format_args!("a bug in Doorstep: {}", cause.unwrap_or("a panic")))
        }
    };
    let message = CString::new(error.message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep the message.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    error.status
}

/// Why the last call that failed on this thread did, or "" if none has. The text lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn doorstep_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_error() -> String {
        unsafe { crate::pointers::text(doorstep_last_error(), "message") }.unwrap().into()
    }

    #[test]
    fn a_panic_becomes_a_status_with_a_message_on_its_own_thread() {
        assert_eq!(guard(|| panic!("cell {}", std::hint::black_box(7))), DoorstepStatus::Internal);
        assert_eq!(last_error(), "a bug in Doorstep: cell 7");
        assert_eq!(std::thread::scope(|scope| scope.spawn(last_error).join().unwrap()), "");
    }
}
