//! Players sorted into the squares of the world that they stand in, by a hash that keeps a column's squares together.

/// A column and a row of squares, counted over the whole world.
pub(super) type Square = [i32; 2];

#[derive(Clone, Debug, Default)]
pub(super) struct Squares {
    /// Each player's square and number, in order of bucket.
    entries: Vec<(Square, u32)>,
    /// Where each bucket's entries start, and where the last one's end. The number of buckets is a power of two.
    starts: Vec<u32>,
}

impl Squares {
    /// Replaces the players.
    pub fn fill(&mut self, players: &[(Square, u32)]) {
        let buckets = (players.len() * 4).next_power_of_two();
        self.starts.clear();
        self.starts.resize(buckets + 1, 0);
        for &(square, _) in players {
            let bucket = self.bucket_of(square);
            self.starts[bucket] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        players.clone_into(&mut self.entries);
        for &(square, number) in players {
            let bucket = self.bucket_of(square);
            self.starts[bucket] -= 1;
            self.entries[self.starts[bucket] as usize] = (square, number);
        }
    }

    /// Calls `each` with lists of players that hold all who are in the squares from a south-west corner to a north-east
    /// one, and others besides. A player counts only in a list that comes with its own column, or with none.
    #[inline(always)]
    pub fn visit(
        &self,
        [[west, south], [east, north]]: [Square; 2],
        mut each: impl FnMut(&[(Square, u32)], Option<i32>),
    ) {
        let (columns, rows) = (west.abs_diff(east) as usize, south.abs_diff(north) as usize);
        // A body of absurd speed asks for millions of squares.
        if columns.max(rows) >= self.entries.len() {
            return each(&self.entries, None);
        }
        let buckets = self.starts.len() - 1;
        let between = |first: usize, end: usize| &self.entries[self.starts[first] as usize..self.starts[end] as usize];
        for column in (0..columns as i32 + 1).map(|step| west + step) {
            let first = self.bucket_of([column, south]);
            let end = first + rows + 1;
            each(between(first, end.min(buckets)), Some(column));
            if end > buckets {
                each(between(0, end - buckets), Some(column));
            }
        }
    }

    #[inline(always)]
    fn bucket_of(&self, [column, row]: Square) -> usize {
        let buckets = self.starts.len() as u64 - 1;
        // Multiples of the golden ratio put the columns as far apart as can be.
        let first = (u64::from((column as u32).wrapping_mul(0x9E37_79B9)) * buckets) >> 32;
        (first.wrapping_add(row as u64) & (buckets - 1)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_area_has_each_of_its_players_once_whatever_its_size() {
        let players: Vec<_> =
            (0..40).map(|number: i32| ([number * 7 % 11 - 3, number * 13 % 300 - 50], number as u32)).collect();
        let mut squares = Squares::default();
        squares.fill(&players);
        for (south, reach) in (-60..260).flat_map(|south| [0, 3, 39, 40, 1 << 30].map(|reach| (south, reach))) {
            let (west, mut found) = (south % 5 - 2, Vec::new());
            let is_within =
                |[column, row]: Square| (0..=reach).contains(&(column - west)) && (0..=reach).contains(&(row - south));
            squares.visit([[west, south], [west + reach, south + reach]], |listed, column| {
                let counted = listed.iter().filter(|(square, _)| column.is_none_or(|column| column == square[0]));
                found.extend(counted.filter(|player| is_within(player.0)).map(|player| player.1));
            });
            found.sort_unstable();
            let expected: Vec<_> = players.iter().filter(|player| is_within(player.0)).map(|player| player.1).collect();
            assert_eq!(found, expected);
        }
    }
}
