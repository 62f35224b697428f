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
    bincode::serde::encode_into_std_write(value, out, config()).expect("the stored types fit in memory and bincode");
}

/// Takes a value from the front of `bytes`.
pub(super) fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, String> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, config())
        .map_err(|error| format!("a value cannot be decoded ({error})"))?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// The one value that `bytes` hold.
pub(super) fn decode_all<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, String> {
    let value = decode(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(format!("{} bytes are left over after a value", bytes.len())) }
}
