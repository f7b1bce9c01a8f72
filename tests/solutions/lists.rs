//! Solutions to problems with lists, text and trees: `lists PROBLEM MISTAKE`.

use std::collections::HashMap;
use std::io::Read;
use std::str::{FromStr, SplitAsciiWhitespace};

struct Solver<'a> {
    tokens: SplitAsciiWhitespace<'a>,
    mistake: &'a str,
    /// What the last case left behind.
    leftover: i64,
}

impl Solver<'_> {
    fn next<T: FromStr>(&mut self) -> T {
        self.tokens.next().and_then(|token| token.parse().ok()).expect("a value")
    }

    fn list(&mut self, len: usize) -> Vec<i64> {
        (0..len).map(|_| self.next()).collect()
    }

    fn stretch(&mut self) -> String {
        let len = self.next();
        let items = self.list(len);
        let mut best = match self.mistake {
            "all-negative" => 0,
            "one-item" => items[0].max(items[1]),
            _ => items[0],
        };
        let mut ending_here = if self.mistake == "leftover" { self.leftover } else { 0 };
        for item in items {
            ending_here = item.max(ending_here + item);
            if self.mistake == "32-bits" {
                ending_here = i64::from(ending_here as i32);
            }
            best = best.max(ending_here);
        }
        self.leftover = ending_here;
        best.to_string()
    }

    fn climb(&mut self) -> String {
        let len = self.next();
        let heights = self.list(len);
        let rises = |a: &i64, b: &i64| a < b || (self.mistake == "ties" && a == b);
        heights.chunk_by(rises).map(<[_]>::len).max().unwrap().to_string()
    }

    fn tariff(&mut self) -> String {
        let len = self.next();
        let weights = self.list(len).into_iter().filter(|weight| 7 * weight >= 4_999_995);
        let fee = |weight: i64| match self.mistake {
            "at-the-threshold" if 7 * weight == 4_999_995 => 0,
            "float-root" => (weight as f64).sqrt() as i64,
            _ => weight.isqrt(),
        };
        weights.map(fee).sum::<i64>().to_string()
    }

    fn coins(&mut self) -> String {
        let (len, price) = (self.next(), self.next::<usize>());
        let coins: Vec<_> = self.list(len).into_iter().map(|coin| coin as usize).collect();
        let mut fewest = vec![0];
        for sum in 1..=price {
            let fitting = coins.iter().filter(|&&coin| coin <= sum);
            let rest = match self.mistake {
                "greedy" => fitting.max().map(|coin| fewest[sum - coin]),
                _ => fitting.map(|coin| fewest[sum - coin]).min(),
            };
            fewest.push(1 + rest.unwrap());
        }
        fewest[price].to_string()
    }

    fn swaps(&mut self) -> String {
        let len = self.next();
        let (mut order, mut swaps) = (self.list(len), 0);
        for place in 0..len {
            while order[place] as usize != place + 1 {
                let home = order[place] as usize - 1;
                order.swap(place, home);
                swaps += 1;
                if self.mistake == "one-swap" {
                    break;
                }
            }
        }
        swaps.to_string()
    }

    fn diameter(&mut self) -> String {
        let vertices: usize = self.next();
        let mut neighbours = vec![Vec::<usize>::new(); vertices + 1];
        for _ in 1..vertices {
            let (a, b): (usize, usize) = (self.next(), self.next());
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let farthest = |start: usize| {
            let (mut queue, mut next) = (vec![(start, 0, 0)], 0);
            while let Some(&(vertex, parent, depth)) = queue.get(next) {
                assert!(self.mistake != "deep-tree" || depth < 200, "the stack is full");
                let children = neighbours[vertex].iter().filter(|&&other| other != parent);
                queue.extend(children.map(|&child| (child, vertex, depth + 1)));
                next += 1;
            }
            queue[next - 1]
        };
        let start = if self.mistake == "from-the-root" { 1 } else { farthest(1).0 };
        farthest(start).2.to_string()
    }

    fn mirror(&mut self) -> String {
        let mut counts = [0; 26];
        self.next::<String>().bytes().for_each(|letter| counts[usize::from(letter - b'a')] += 1);
        let letters = if self.mistake == "no-z" { 25 } else { 26 };
        let unpaired = counts[..letters].iter().filter(|&&count| count % 2 == 1).count();
        let is_possible = unpaired == 1 || (unpaired == 0 && self.mistake != "needs-a-middle");
        if is_possible { "Yes" } else { "no" }.into()
    }

    fn lakes(&mut self) -> String {
        let (rows, columns): (usize, usize) = (self.next(), self.next());
        let mut grid: Vec<_> = (0..rows).map(|_| self.next::<String>().into_bytes()).collect();
        let steps = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1)];
        let (steps, mut lakes) = (&steps[..4 + usize::from(self.mistake == "diagonal")], 0);
        for cell in 0..rows * columns {
            let mut pending = vec![(cell / columns, cell % columns)];
            lakes += usize::from(grid[cell / columns][cell % columns] == b'~');
            while let Some((row, column)) = pending.pop() {
                if row < rows && column < columns && grid[row][column] == b'~' {
                    grid[row][column] = b'.';
                    pending.extend(steps.iter().map(|&(down, right)| {
                        (row.wrapping_add_signed(down), column.wrapping_add_signed(right))
                    }));
                }
            }
        }
        lakes.to_string()
    }

    fn two_gifts(&mut self) -> String {
        let (len, budget) = (self.next(), self.next::<i64>());
        let prices = self.list(len);
        let last: HashMap<_, _> = prices.iter().zip(1..).collect();
        let pair = prices.iter().zip(1..len + 1).rev().find_map(|(price, own): (_, usize)| {
            let other = *last.get(&(budget - price))?;
            (other != own || self.mistake == "same-gift").then(|| format!("{own} {other}"))
        });
        pair.unwrap()
    }

    fn route(&mut self) -> String {
        let points: Vec<(f64, f64)> =
            (0..self.next()).map(|_: usize| (self.next(), self.next())).collect();
        let steps = points.windows(2).map(|two| (two[0].0 - two[1].0).hypot(two[0].1 - two[1].1));
        format!("{:.*}", if self.mistake == "few-digits" { 4 } else { 7 }, steps.sum::<f64>())
    }
}

fn main() {
    let (arguments, mut input) = (std::env::args().collect::<Vec<_>>(), String::new());
    std::io::stdin().read_to_string(&mut input).unwrap();
    let mut solver =
        Solver { tokens: input.split_ascii_whitespace(), mistake: &arguments[2], leftover: 0 };
    let cases: usize = if arguments[1] == "lakes" { 1 } else { solver.next() };
    let answer = |_| {
        let answer = match &*arguments[1] {
            "stretch" => solver.stretch(),
            "climb" => solver.climb(),
            "coins" => solver.coins(),
            "tariff" => solver.tariff(),
            "swaps" => solver.swaps(),
            "diameter" => solver.diameter(),
            "mirror" => solver.mirror(),
            "lakes" => solver.lakes(),
            "two_gifts" => solver.two_gifts(),
            _ => solver.route(),
        };
        answer + "\n"
    };
    print!("{}", (0..cases).map(answer).collect::<String>());
}
