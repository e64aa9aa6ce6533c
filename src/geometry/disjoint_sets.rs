//! Union-find whose representative is always the lowest member, so that numbering follows the data.

pub(crate) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// The number of each member's set, in order of first appearance, and the count of sets.
    pub fn into_numbers(self) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (self.parents, 0);
        for member in 0..numbers.len() {
            // A parent is lower than its child, so it already holds its number.
            let parent = numbers[member] as usize;
            numbers[member] = if parent == member { count } else { numbers[parent] };
            count += u32::from(parent == member);
        }
        (numbers, count as usize)
    }
}
