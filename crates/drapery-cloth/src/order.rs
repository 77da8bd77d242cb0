//! Sorting, through one copy of the algorithm. Each copy adds 2 KB to a page's download.

/// Sorts by ascending `key`. Items with the same key keep their order.
pub(crate) fn sort_by_key<T: Copy>(items: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let mut order: Vec<u128> =
        items.iter().zip(0..).map(|(item, index)| (u128::from(key(item)) << 64) | index).collect();
    sort(&mut order);
    *items = order.iter().map(|&entry| items[entry as u64 as usize]).collect();
}

#[inline(never)]
fn sort(order: &mut [u128]) {
    order.sort_unstable();
}

/// A counting sort, for keys under `buckets`. It too keeps the order of equals.
pub(crate) fn sort_by_bucket<T: Copy>(items: &mut [T], buckets: usize, key: impl Fn(&T) -> usize) {
    let mut next = vec![0; buckets + 1];
    items.iter().for_each(|item| next[key(item) + 1] += 1);
    (0..buckets).for_each(|bucket| next[bucket + 1] += next[bucket]);
    for item in Vec::from(&*items) {
        items[next[key(&item)]] = item;
        next[key(&item)] += 1;
    }
}

/// The key that sorts by `major`, and then by `minor`.
pub(crate) fn pair_key(major: u32, minor: u32) -> u64 {
    u64::from(major) << 32 | u64::from(minor)
}

/// The key that sorts as [`f32::total_cmp`] does.
pub(crate) fn float_key(value: f32) -> u64 {
    let bits = value.to_bits();
    u64::from(if value.is_sign_negative() { !bits } else { bits | 1 << 31 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut ours: Vec<_> = (0..500).map(|tag| (random.i8(..) as f32 / 7.0, tag)).collect();
        let mut theirs = ours.clone();
        sort_by_key(&mut ours, |item| float_key(item.0));
        theirs.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(ours, theirs);
        sort_by_bucket(&mut ours, 7, |item| item.1 % 7);
        theirs.sort_by_key(|item| item.1 % 7);
        assert_eq!(ours, theirs);
    }
}
