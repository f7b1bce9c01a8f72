//! The largest sum of a stretch of a list, with a classic mistake.

fn main() {
    for line in std::io::stdin().lines().skip(2).step_by(2) {
        let (mut best, mut ending_here) = (0, 0);
        for word in line.unwrap().split_whitespace() {
            ending_here = word.parse::<i64>().unwrap() + ending_here.max(0);
            best = ending_here.max(best);
        }
        println!("{best}");
    }
}
