//! Contest solutions for `tests/command/stress.rs`: `main PROBLEM MISTAKE`. The mistake `none` is
//! right.

fn krug(mistake: &str, case: &[i64], previous: i64) -> i64 {
    let &[n, rk, ck, rd, cd] = case else { panic!("five values") };
    let chase = |krug, doran| match mistake {
        _ if krug < doran => doran,
        "equal-rows" => n - doran,
        _ if krug == doran => 0,
        _ => n - doran,
    };
    let right = chase(rk, rd).max(chase(ck, cd));
    match mistake {
        "four-corners" => {
            let corner = |(r, c): (i64, i64)| {
                ((r - rk).abs() + (c - ck).abs()).min((r - rd).abs().max((c - cd).abs()))
            };
            [(0, 0), (0, n), (n, 0), (n, n)].map(corner).into_iter().fold(0, i64::max)
        }
        "overflow" if i32::try_from(3 * right).is_err() => -right,
        "only-at-the-limit" if n == 1_000_000_000 => right - 1,
        "leftover-state" => right.max(previous),
        "hang" if ck == cd => loop {
            std::thread::park();
        },
        "crash" => right * rd / rd,
        "endless-output" => loop {
            println!("{right:4096}");
        },
        _ => right,
    }
}

fn bishop(mistake: &str, case: &[i64]) -> i64 {
    let &[x1, y1, x2, y2] = case else { panic!("four values") };
    let (dx, dy) = (x2 - x1, y2 - y1);
    let shares_diagonal = match mistake {
        "one-diagonal" => dx == dy,
        "three-directions" => dx.abs() == dy.abs() && !(dx < 0 && dy > 0),
        "short-walk" => dx.abs() == dy.abs() && dx.abs() < 1000,
        _ => dx.abs() == dy.abs(),
    };
    match mistake {
        _ if (dx, dy) == (0, 0) => i64::from(mistake == "same-square"),
        _ if shares_diagonal => 1,
        "overflow" if ((x1 + y1 + x2 + y2) as i32) % 2 != 1 => 2,
        _ if (dx + dy) % 2 != 0 => -1,
        _ => 2,
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let (problem, mistake) = (&*arguments[1], &*arguments[2]);
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let values: Vec<i64> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    if problem == "bishop" {
        return println!("{}", bishop(mistake, &values));
    }
    let (mut answer, mut output) = (0, String::new());
    for case in values[1..].chunks(5) {
        answer = krug(mistake, case, answer);
        output += &format!("{answer}\n");
    }
    print!("{output}");
}
