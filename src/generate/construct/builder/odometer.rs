//! Goes through every sequence of choices in turn, the last changing fastest.

use crate::generate::rng::Rng;

#[derive(Default)]
pub(in crate::generate::construct) struct Odometer {
    /// Each choice with the last that it could be.
    wheels: Vec<[i128; 2]>,
    read: usize,
    /// Whether new wheels start anywhere.
    pub is_spinning: bool,
}

impl Odometer {
    /// One of `0..=last`.
    pub(super) fn next(&mut self, last: i128, rng: &mut Rng) -> i128 {
        if self.read == self.wheels.len() {
            self.wheels.push([if self.is_spinning { rng.between(0, last) } else { 0 }, last]);
        }
        self.read += 1;
        self.wheels[self.read - 1][0]
    }

    /// Moves on to the next sequence, unless that was the last.
    pub fn advance(&mut self) -> bool {
        self.read = 0;
        while self.wheels.pop_if(|[choice, last]| choice == last).is_some() {}
        self.wheels.last_mut().map(|[choice, _]| *choice += 1).is_some()
    }

    /// How many sequences there would be if all were like this one, which is then forgotten.
    pub fn take_estimate(&mut self) -> f64 {
        self.read = 0;
        self.wheels.drain(..).map(|[_, last]| last as f64 + 1.0).product()
    }
}
