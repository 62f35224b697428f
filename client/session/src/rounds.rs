//! A run of notes as `ggrs` codes it: each note after its length and XORed with the one before, then run-length coded.

use super::MAX_LEAD;

/// The longest note, in bytes.
pub(super) const MAX_NOTE_BYTES: usize = 1040;
/// `ggrs` stores a note after this many bytes of length.
pub(super) const LENGTH_BYTES: usize = 8;
/// The most notes in one run.
const MAX_NOTES: usize = 3 * MAX_LEAD as usize;
/// A run of several notes is cut to this size, so that its datagram is not split on the way.
const PACKED_BYTES: usize = 1150;

/// One side's part of the lockstep exchange.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rounds {
    /// The last round that the sender has of the other side, or −1.
    pub acknowledged: i32,
    /// The round of the first of `deltas`.
    pub first: i32,
    /// The sender's notes, each XORed with the one before.
    pub deltas: Vec<Vec<u8>>,
}

impl Rounds {
    /// With as many of `deltas` as go into one datagram.
    pub(super) fn fitting(acknowledged: i32, first: i32, mut deltas: &[Vec<u8>]) -> Self {
        let bytes = |deltas: &[Vec<u8>]| deltas.iter().map(|delta| delta.len() + 2).sum::<usize>();
        // Packing adds half at the worst, so a short run need not be tried.
        while deltas.len() > 1 && bytes(deltas) > PACKED_BYTES / 2 && pack(deltas).len() > PACKED_BYTES {
            deltas = &deltas[..deltas.len() * 2 / 3];
        }
        Self { acknowledged, first, deltas: deltas.to_vec() }
    }
}

pub(super) fn pack(deltas: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for delta in deltas {
        bytes.extend((delta.len() as u16).to_le_bytes());
        bytes.extend_from_slice(delta);
    }
    bitfield_rle::encode(bytes)
}

/// The reverse of [`pack`]. The decoder of `bitfield_rle` is not used, since it believes whatever lengths it reads.
pub(super) fn unpack(mut packed: &[u8]) -> Option<Vec<Vec<u8>>> {
    const MAX_DELTA_BYTES: usize = LENGTH_BYTES + MAX_NOTE_BYTES;
    let mut bytes = Vec::new();
    while !packed.is_empty() {
        // Seven bits a byte, the lowest first. Three bytes are enough for any run.
        let (digits, rest) = packed.split_at(packed.iter().take(3).position(|byte| byte & 0x80 == 0)? + 1);
        let word = digits.iter().rev().fold(0, |word, byte| word << 7 | usize::from(byte & 0x7F));
        let (literal, repeats) = if word & 1 == 0 { (word >> 1, 0) } else { (0, word >> 2) };
        if bytes.len() + literal + repeats > MAX_NOTES * (2 + MAX_DELTA_BYTES) {
            return None;
        }
        bytes.extend_from_slice(rest.get(..literal)?);
        bytes.resize(bytes.len() + repeats, if word & 2 == 0 { 0 } else { 0xFF });
        packed = &rest[literal..];
    }
    let (mut deltas, mut rest) = (Vec::new(), &bytes[..]);
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk()?;
        let (delta, after) = after.split_at_checked(u16::from_le_bytes(*length).into())?;
        if deltas.len() == MAX_NOTES || delta.len() > MAX_DELTA_BYTES {
            return None;
        }
        deltas.push(delta.to_vec());
        rest = after;
    }
    Some(deltas)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_crash_the_usual_decoder_is_refused() {
        let unfinished_length = [0x81];
        let endless_run = [0xFD, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F];
        let long_run = [0xFD, 0xFF, 0x7F];
        let literal_past_the_end = [0x10, 1];
        let many_empty_notes = [0x81, 0x10];
        for packed in [&unfinished_length[..], &endless_run, &long_run, &literal_past_the_end, &many_empty_notes] {
            assert_eq!(unpack(packed), None, "{packed:?}");
        }
    }

    #[test]
    fn a_long_run_is_cut_to_one_datagram() {
        let deltas = vec![[7, 0, 0xFF, 0xFF, 9].repeat(30); 34];
        let rounds = Rounds::fitting(0, 0, &deltas);
        let packed = pack(&rounds.deltas);
        assert!(packed.len() <= PACKED_BYTES && rounds.deltas.len() > 1);
        assert_eq!(unpack(&packed).unwrap(), deltas[..rounds.deltas.len()]);
    }
}
