//! Which partitions of the requests topic have a worker that answers.

/// Requests in a row that take one partition, so that they can travel and be answered together.
const RUN: usize = 8;

pub(crate) struct Routes {
    is_open: Vec<bool>,
    turn: usize,
}

impl Routes {
    /// All closed, until a probe is answered.
    pub(crate) fn new(partitions: i32) -> Self {
        Self { is_open: (0..partitions).map(|_| false).collect(), turn: 0 }
    }

    pub(crate) fn set(&mut self, partition: i32, is_open: bool) {
        self.is_open[partition as usize] = is_open;
    }

    pub(crate) fn open_count(&self) -> usize {
        self.open().count()
    }

    pub(crate) fn are_all_open(&self) -> bool {
        !self.is_open.contains(&false)
    }

    pub(crate) fn pick(&mut self) -> Option<i32> {
        let place = (self.turn / RUN).checked_rem(self.open_count())?;
        self.turn = self.turn.wrapping_add(1);
        self.open().nth(place)
    }

    fn open(&self) -> impl Iterator<Item = i32> {
        (0..).zip(&self.is_open).filter_map(|(partition, &is_open)| is_open.then_some(partition))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_partitions_share_the_requests_and_closed_ones_get_none() {
        let mut routes = Routes::new(4);
        assert_eq!(routes.pick(), None);
        routes.set(1, true);
        routes.set(3, true);
        let picked: Vec<_> = (0..2 * RUN).flat_map(|_| routes.pick()).collect();
        assert_eq!(picked, [[1; RUN], [3; RUN]].concat());
        routes.set(1, false);
        assert_eq!(routes.pick(), Some(3));
    }
}
