//! The only module that knows of bincode.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// No value takes more bytes than this, and none is given more memory on the word of a length that it states.
/// The largest is the text of a world file.
const MAX_VALUE_BYTES: usize = 32 << 20;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_little_endian().with_variable_int_encoding().with_limit::<MAX_VALUE_BYTES>()
}

/// Appends a value.
pub(super) fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    bincode::serde::encode_into_writer(value, Appender(out), config()).expect("the stored types fit in bincode");
}

/// Appends what a `Vec` of the `items` would be, without making one.
pub(super) fn encode_list(items: impl ExactSizeIterator<Item: Serialize>, out: &mut Vec<u8>) {
    encode(&(items.len() as u64), out);
    items.for_each(|item| encode(&item, out));
}

struct Appender<'a>(&'a mut Vec<u8>);

impl bincode::enc::write::Writer for Appender<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), bincode::error::EncodeError> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

/// Takes a value from the front of `bytes`.
pub(super) fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, String> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, config())
        .map_err(|error| format!("a value cannot be decoded ({error})"))?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// Takes a list from the front of `bytes`, and appends to `list` what `load` makes of each item.
pub(super) fn decode_list<T: DeserializeOwned, U>(
    bytes: &mut &[u8],
    list: &mut Vec<U>,
    load: impl Fn(T) -> U,
) -> Result<(), String> {
    for _ in 0..decode::<u64>(bytes)? {
        list.push(load(decode(bytes)?));
    }
    Ok(())
}

/// The one value that `bytes` hold.
pub(super) fn decode_all<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, String> {
    let value = decode(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(format!("{} bytes are left over after a value", bytes.len())) }
}
