//! Which columns moved: the fewest that explain the new relative order.

/// `pairs` holds each new column's old position. Those outside a longest increasing run have moved.
pub(super) fn moved(pairs: &[Option<usize>]) -> Vec<bool> {
    // The last column of the best run of each length, and each column's predecessor in its run.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; pairs.len()];
    for (position, old) in pairs.iter().enumerate().filter(|(_, old)| old.is_some()) {
        let length = ends.partition_point(|end| pairs[*end] < *old);
        previous[position] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut moved: Vec<bool> = pairs.iter().map(Option::is_some).collect();
    for position in std::iter::successors(ends.last().copied(), |position| previous[*position]) {
        moved[position] = false;
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::moved;

    #[test]
    fn only_relative_order_counts() {
        assert_eq!(moved(&[None, Some(0), Some(2), None, Some(5)]), [false; 5]);
        assert_eq!(moved(&[Some(3), Some(0), Some(1), Some(2)]), [true, false, false, false]);
        assert_eq!(moved(&[Some(2), Some(1), Some(0)]).iter().filter(|moved| **moved).count(), 2);
    }
}
