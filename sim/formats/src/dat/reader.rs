//! A cursor over the bytes of one record.

use super::Parsed;

/// The most polygon corners in one record. In memory a corner is fifty times its stored size.
const MAX_CORNERS: usize = 1 << 18;

pub(super) struct Reader<'b> {
    bytes: &'b [u8],
    at: usize,
    corners: usize,
}

impl<'b> Reader<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        Self { bytes, at: 0, corners: 0 }
    }

    /// Runs `parse` on a record that begins with its own id, and which it must read to the last byte.
    pub fn record<T>(id: u32, bytes: &'b [u8], parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut reader = Self::new(bytes);
        reader.own_id(id)?;
        let parsed = parse(&mut reader)?;
        reader.end().map(|()| parsed)
    }

    pub fn own_id(&mut self, id: u32) -> Parsed<()> {
        match self.u32()? {
            found if found == id => Ok(()),
            found => self.refuse(4, format_args!("it calls itself 0x{found:08X}")),
        }
    }

    pub fn end(&self) -> Parsed<()> {
        match self.left() {
            0 => Ok(()),
            left => self.refuse(0, format_args!("it should end here, but {left} more bytes follow")),
        }
    }

    /// An error about the field that began `back` bytes ago.
    #[cold]
    pub fn refuse<T>(&self, back: usize, cause: impl std::fmt::Display) -> Parsed<T> {
        Err(format!("byte {}: {cause}", self.at.saturating_sub(back)))
    }

    pub fn left(&self) -> usize {
        self.bytes.len() - self.at
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Parsed<&'b [u8]> {
        if count > self.left() {
            return self.cut_short(count);
        }
        self.at += count;
        Ok(&self.bytes[self.at - count..self.at])
    }

    #[cold]
    fn cut_short<T>(&self, due: usize) -> Parsed<T> {
        self.refuse(0, format_args!("it is cut short: {due} bytes are due and {} remain", self.left()))
    }

    #[inline]
    pub fn skip(&mut self, count: usize) -> Parsed<()> {
        self.take(count).map(drop)
    }

    pub fn align(&mut self) -> Parsed<()> {
        self.skip(self.at.next_multiple_of(4) - self.at)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    #[inline]
    pub fn u8(&mut self) -> Parsed<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn floats<const N: usize>(&mut self) -> Parsed<[f32; N]> {
        let (words, _) = self.take(4 * N)?.as_chunks();
        Ok(std::array::from_fn(|index| f32::from_le_bytes(words[index])))
    }

    /// A count in one, two or four bytes.
    pub fn packed_count(&mut self) -> Parsed<u32> {
        let first = u32::from(self.u8()?);
        Ok(match first {
            0..0x80 => first,
            0x80..0xC0 => (first & 0x7F) << 8 | u32::from(self.u8()?),
            _ => (first & 0x3F) << 24 | u32::from(self.u8()?) << 16 | u32::from(self.u16()?),
        })
    }

    /// `count` items of at least `least_size` bytes each. Nothing is allocated for a count that cannot be true.
    pub fn many<T>(
        &mut self,
        what: &str,
        count: impl Into<u32>,
        least_size: usize,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let count = self.room_for(what, count.into(), least_size)?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// [`many`](Self::many), after their count.
    pub fn list<T>(
        &mut self,
        what: &str,
        least_size: usize,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let count = self.u32()?;
        self.many(what, count, least_size, item)
    }

    /// The bytes of `count` items of `size` bytes each.
    pub fn items(&mut self, what: &str, count: impl Into<u32>, size: usize) -> Parsed<&'b [u8]> {
        let count = self.room_for(what, count.into(), size)?;
        self.take(count * size)
    }

    /// [`items`](Self::items), after their count.
    pub fn listed_items(&mut self, what: &str, size: usize) -> Parsed<&'b [u8]> {
        let count = self.u32()?;
        self.items(what, count, size)
    }

    /// The bytes of a string, whose length comes first and whose padding follows.
    pub fn string(&mut self) -> Parsed<&'b [u8]> {
        let length = match self.u16()? {
            0xFFFF => self.u32()?,
            short => short.into(),
        };
        let letters = self.items("letters in a name", length, 1)?;
        self.align().map(|()| letters)
    }

    pub fn count_corners(&mut self, corners: u8) -> Parsed<()> {
        self.corners += usize::from(corners);
        if self.corners > MAX_CORNERS {
            return self.refuse(0, format_args!("its polygons have more than the limit of {MAX_CORNERS} corners"));
        }
        Ok(())
    }

    fn room_for(&self, what: &str, count: u32, size: usize) -> Parsed<usize> {
        if u64::from(count) * size as u64 > self.left() as u64 {
            return self.refuse(0, format_args!("it counts {count} {what}, but only {} bytes remain", self.left()));
        }
        Ok(count as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_counts_have_three_lengths() {
        let mut reader = Reader::new(&[0x7F, 0x81, 0x02, 0xC0, 0x01, 0x02, 0x03]);
        assert_eq!([(); 3].map(|()| reader.packed_count()), [Ok(127), Ok(258), Ok(0x01_0302)]);
        assert_eq!(reader.end(), Ok(()));
    }
}
