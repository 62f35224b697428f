//! The pieces that datagrams and notes are made of. Numbers are little-endian.

/// Takes values from the front of some bytes. Each method gives `None` if they do not hold one.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*array)
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.byte().filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// What [`put_short`] wrote.
    pub fn short(&mut self) -> Option<&'a [u8]> {
        let length = self.byte()?;
        self.0.split_off(..usize::from(length))
    }

    pub fn text(&mut self, most_bytes: usize) -> Option<String> {
        String::from_utf8(self.short().filter(|bytes| bytes.len() <= most_bytes)?.into()).ok()
    }

    pub fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    /// What `read` makes of `bytes`, if it uses them all.
    pub fn whole<T>(bytes: &'a [u8], read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut reader = Self(bytes);
        read(&mut reader).filter(|_| reader.0.is_empty())
    }
}

/// Appends up to 255 bytes after their count.
pub(super) fn put_short(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(u8::try_from(bytes.len()).expect("texts and events are bounded where they are made"));
    out.extend_from_slice(bytes);
}
