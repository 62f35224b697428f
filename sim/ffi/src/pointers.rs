//! Pointers from C, checked as far as they can be. Each function needs what the crate's contract promises.

use std::ffi::{CStr, c_char};

use crate::error::{Error, Result, guard};

/// The most items in an array or bytes in a text. A larger count is a negative number or garbage.
const MAX_COUNT: usize = 1 << 26;

#[inline]
fn check<T>(pointer: *const T, name: &str) -> Result<()> {
    if pointer.is_null() {
        return Err(Error::invalid(format_args!("`{name}` is null")));
    }
    if !pointer.is_aligned() {
        return Err(Error::invalid(format_args!("`{name}` is not aligned to {} bytes", align_of::<T>())));
    }
    Ok(())
}

#[inline]
fn check_array<T>(pointer: *const T, count: usize, name: &str) -> Result<()> {
    if count > MAX_COUNT {
        return Err(Error::invalid(format_args!("`{name}` can have at most {MAX_COUNT} items, not {count}")));
    }
    check(pointer, name)
}

#[inline]
pub unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, name)?;
    Ok(unsafe { &*pointer })
}

#[inline]
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, name)?;
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    check(pointer, name)?;
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Error::invalid(format_args!("`{name}` is not UTF-8")))
}

/// Where a result goes. It is no reference, since C may leave it uninitialised or use it for an input too.
pub struct Output<T>(*mut T);

impl<T> Output<T> {
    #[inline]
    pub unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        check(pointer, name)?;
        Ok(Self(pointer))
    }

    /// One for each item of an array.
    pub unsafe fn array(pointer: *mut T, count: usize, name: &str) -> Result<impl Iterator<Item = Self> + use<T>> {
        if count > 0 {
            check_array(pointer, count, name)?;
        }
        Ok((0..count).map(move |index| Self(pointer.wrapping_add(index))))
    }

    #[inline]
    pub fn set(self, value: T) -> Result<()> {
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl<T> Output<*mut T> {
    /// Gives `value` to C as a handle, which [`free`] takes back.
    pub fn hand_over(self, value: T) -> Result<()> {
        self.set(Box::into_raw(Box::new(value)))
    }
}

/// Writes as many of `found` to the array `name` as there is room for, and how many there are to `count`.
pub unsafe fn deliver<T>(
    found: impl ExactSizeIterator<Item = T>,
    array: *mut T,
    capacity: usize,
    count: *mut usize,
    name: &str,
) -> Result<()> {
    let (slots, count) = unsafe { (Output::array(array, capacity, name)?, Output::new(count, "count")?) };
    count.set(found.len())?;
    slots.zip(found).try_for_each(|(slot, item)| slot.set(item))
}

pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        guard(|| {
            drop(unsafe { Box::from_raw(handle) });
            Ok(())
        });
    }
}

/// `text` in a C array, cut at a whole character if it would leave no room for the zero.
pub fn to_c_array<const N: usize>(text: &str) -> [c_char; N] {
    let kept = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| kept.get(index).map_or(0, |&byte| byte as c_char))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_cut_between_characters() {
        assert_eq!(to_c_array::<4>("abé").map(i16::from), [97, 98, 0, 0]);
        assert_eq!(to_c_array::<4>("abcd").map(i16::from), [97, 98, 99, 0]);
    }
}
