//! A share of a corpus.

use std::str::FromStr;

/// Every Nth program, from the Ith.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// The whole corpus.
    pub const ALL: Shard = Shard { number: 1, count: 1 };

    /// Whether it has the program at this place, counted from 0.
    pub fn has(self, place: usize) -> bool {
        (place + 1) % self.count == self.number % self.count
    }
}

/// Schedulers count from 0 or from 1. Shard 0 is shard N, so either way covers each program once.
impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Some(Shard { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = parse().filter(|shard| shard.count > 0 && shard.number <= shard.count);
        shard.ok_or("expected I/N, where I is at most N, as in 2/8")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_program_is_in_one_shard(count in 1..20usize, first in 0..2usize, place in 0..1000usize) {
            let shards = (first..first + count).map(|number| format!("{number}/{count}").parse::<Shard>());
            prop_assert_eq!(shards.filter(|shard| shard.unwrap().has(place)).count(), 1);
            let beyond = format!("{}/{count}", count + 1);
            prop_assert!(beyond.parse::<Shard>().is_err());
        }
    }
}
