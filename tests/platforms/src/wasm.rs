//! What `run.mjs` calls. The bundle and then the report lie in one buffer, which it reads and writes in place.

#![expect(unsafe_code, reason = "exports need `no_mangle`; there is no unsafe block")]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes the buffer this long, and gives its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the bundle with its report, or with why there is none, and gives the length of that.
#[unsafe(no_mangle)]
extern "C" fn report() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = crate::report::of(buffer).unwrap_or_else(|error| format!("error: {error}\n")).into_bytes();
        buffer.len()
    })
}
