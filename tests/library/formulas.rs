//! Each built-in formula against a search that knows only the rules of its game.

use std::collections::{HashMap, VecDeque};
use std::fs;

use crate::harness::{Outcome, backends};
use crate::inputs::{Case, Format, Random, answers};
use casemill::{Input, Problem, Solver};

type Square = (i64, i64);

/// What every backend and the plain parser make of `text`.
fn solve(problem: &str, text: &[u8]) -> Outcome {
    let problem = Problem::builtin(problem).unwrap();
    let expected = Outcome::reference(&Solver::new(&problem), text);
    for backend in backends() {
        let solver = Solver::new(&problem).backend(backend);
        Outcome::of(&solver, Input::slice(text)).assert_same(&expected, backend);
    }
    expected
}

#[track_caller]
fn assert_answers(problem: &str, cases: &[Case], expected: &str) {
    let outcome = solve(problem, &Format::CLEAN.write(cases, &mut Random::new(0)));
    assert_eq!(outcome.result, Ok((cases.len() as u64, Vec::new())));
    outcome.assert_output(expected, problem);
}

fn squares(least: i64, most: i64) -> impl Iterator<Item = Square> + Clone {
    (least..=most).flat_map(move |x| (least..=most).map(move |y| (x, y)))
}

/// The fewest `moves` from `start` to each square in reach, on a much larger board than needed.
fn distances(start: Square, moves: &[Square]) -> HashMap<Square, i64> {
    let (mut distances, mut queue) = (HashMap::from([(start, 0)]), VecDeque::from([start]));
    while let Some((x, y)) = queue.pop_front() {
        let distance = distances[&(x, y)] + 1;
        for next in moves.iter().map(|(across, up)| (x + across, y + up)) {
            if next.0.abs().max(next.1.abs()) <= 12 && !distances.contains_key(&next) {
                distances.insert(next, distance);
                queue.push_back(next);
            }
        }
    }
    distances
}

fn assert_matches_search(problem: &str, moves: &[Square], answer: fn(Option<i64>) -> String) {
    let (mut cases, mut expected) = (Vec::new(), String::new());
    for start in squares(-4, 4) {
        let distances = distances(start, moves);
        for target in squares(-4, 4) {
            cases.push(vec![start.0, start.1, target.0, target.1]);
            expected += &(answer(distances.get(&target).copied()) + "\n");
        }
    }
    assert_answers(problem, &cases, &expected);
    assert_eq!(answers(problem, &cases), expected, "the other tests rely on these answers");
}

#[test]
fn knight_matches_a_breadth_first_search() {
    let leaps: Vec<_> = squares(-2, 2).filter(|(across, up)| (across * up).abs() == 2).collect();
    assert_matches_search("knight", &leaps, |moves| {
        if moves.unwrap() % 2 == 1 { "Monke" } else { "Potato" }.into()
    });
}

#[test]
fn bishop_matches_a_breadth_first_search() {
    let slides: Vec<_> = squares(-24, 24).filter(|(across, up)| across.abs() == up.abs()).collect();
    assert_matches_search("bishop", &slides, |moves| moves.unwrap_or(-1).to_string());
}

/// For each pair of the Krug's and Doran's cells, with her to move, his turns until he has her.
fn play_krug(n: i64) -> HashMap<(Square, Square), i64> {
    let around = |(row, column): Square| {
        let cells = squares(-1, 1).map(move |(down, right)| (row + down, column + right));
        cells.filter(|(row, column)| (0..=n).contains(row) && (0..=n).contains(column))
    };
    let positions = squares(0, n).flat_map(|krug| squares(0, n).map(move |doran| (krug, doran)));
    let (caught, mut open): (Vec<_>, Vec<_>) = positions.partition(|(krug, doran)| krug == doran);
    let mut turns: HashMap<_, _> = caught.into_iter().map(|position| (position, 0)).collect();
    for turn in 1.. {
        let is_lost = |&(krug, doran): &(Square, Square)| {
            let mut steps = around(krug).filter(|step| step.0 == krug.0 || step.1 == krug.1);
            steps.all(|step| around(doran).any(|reply| turns.contains_key(&(step, reply))))
        };
        let lost: Vec<_> = open.extract_if(.., |position| is_lost(position)).collect();
        if lost.is_empty() {
            break;
        }
        turns.extend(lost.into_iter().map(|position| (position, turn)));
    }
    assert!(open.is_empty(), "the Krug cannot flee for ever");
    turns
}

/// Every position that the contest allows with n up to 8, and how long its game lasts.
fn krug_games() -> Vec<(Case, i64)> {
    let games = (1..=8).flat_map(|n| {
        let apart = play_krug(n).into_iter().filter(|((krug, doran), _)| krug != doran);
        apart.map(move |((krug, doran), turns)| (vec![n, krug.0, krug.1, doran.0, doran.1], turns))
    });
    let mut games: Vec<_> = games.collect();
    games.sort();
    games
}

#[test]
fn krug_matches_a_full_game_search() {
    let (cases, expected): (Vec<_>, String) =
        krug_games().into_iter().map(|(case, turns)| (case, format!("{turns}\n"))).unzip();
    assert_eq!(cases.len(), 15_048);
    assert_answers("krug", &cases, &expected);
    assert_eq!(answers("krug", &cases), expected, "the other tests rely on these answers");
}

#[test]
fn the_best_of_four_corners_is_not_the_krugs_answer() {
    let best_corner = |case: &[i64]| {
        let corners = squares(0, 1).map(|(row, column)| (row * case[0], column * case[0]));
        let turns = corners.map(|(row, column)| {
            let manhattan = (row - case[1]).abs() + (column - case[2]).abs();
            manhattan.min((row - case[3]).abs().max((column - case[4]).abs()))
        });
        turns.max().unwrap()
    };
    assert_eq!([best_corner(&[9, 4, 1, 4, 2]), best_corner(&[82, 64, 2, 63, 2])], [7, 80]);
    let wrong = krug_games().into_iter().filter(|(case, turns)| best_corner(case) != *turns);
    assert_eq!(wrong.count(), 4064);
}

#[test]
fn published_mistakes_are_not_repeated() {
    assert_answers("krug", &[vec![9, 4, 1, 4, 2], vec![82, 64, 2, 63, 2]], "2\n19\n");
    assert_answers("krug", &[vec![5, 2, 2, 2, 2]], "0\n");
    assert_answers("bishop", &[vec![1, 1, 2, 3], vec![2, 3, 5, 6]], "-1\n1\n");
}

#[test]
fn sample_files_are_answered_and_hold_the_samples_of_the_problem_files() {
    for name in Problem::BUILTINS {
        let read = |path| fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR")));
        let input = read(format!("data/samples/{name}.in")).unwrap();
        let answer = read(format!("data/samples/{name}.ans")).unwrap();
        let outcome = solve(name, input.as_bytes());
        assert!(outcome.result.is_ok(), "{outcome:?}");
        assert_eq!(outcome.output, answer);

        let definition = read(format!("data/problems/{name}.py")).unwrap();
        let samples = definition.split("SAMPLES =").nth(1).unwrap().split(']').next().unwrap();
        let stated: String = samples.split('"').skip(1).step_by(2).collect();
        let stated = stated.replace("\\n", "\n");
        let (cases, answers): (Vec<_>, Vec<_>) =
            stated.lines().partition(|line| line.contains(' '));
        assert!(input.lines().filter(|line| line.contains(' ')).eq(cases), "{name}.in");
        assert!(answers.ends_with(&answer.lines().collect::<Vec<_>>()), "{name}.ans");
    }
}

fn every_four_of(values: &[i64]) -> impl Iterator<Item = Case> {
    let len = values.len();
    (0..len.pow(4)).map(move |index| (0..4).map(|at| values[index / len.pow(at) % len]).collect())
}

/// The largest values of 32-bit and 64-bit lanes, and those on either side of the change.
const EXTREMES: [i64; 5] = [2_099_999_999, (1 << 31) - 1, 1 << 31, i64::MAX - 1, i64::MAX];

#[test]
fn knight_and_bishop_are_exact_where_differences_overflow() {
    for most in EXTREMES {
        let values = [-most - 1, -most, -1, 0, 1, most - 1, most];
        // The fast parser leaves the least value of a lane to wider lanes or to the plain parser.
        for values in [&values[..], &values[1..]] {
            let cases: Vec<_> = every_four_of(values).collect();
            assert_answers("knight", &cases, &answers("knight", &cases));
            assert_answers("bishop", &cases, &answers("bishop", &cases));
        }
    }
    // These distances are equal modulo 2^64, and only the first pair really is.
    let (least, most) = (i64::MIN, i64::MAX);
    assert_answers("bishop", &[vec![least, most, most, least], vec![least, 0, most, 1]], "1\n2\n");
}

#[test]
fn krug_is_exact_on_the_largest_boards() {
    for n in EXTREMES {
        let coordinates = [0, 1, n / 2, n - 1, n];
        let cases: Vec<_> = every_four_of(&coordinates).map(|at| [vec![n], at].concat()).collect();
        assert_answers("krug", &cases, &answers("krug", &cases));
    }
}

#[test]
fn krug_refuses_a_value_off_the_board_in_its_place() {
    let good = "5 1 2 3 4\n".repeat(300);
    for field in 0..5 {
        let values =
            if field == 0 { [0, -1, i64::MIN, -(1 << 31)] } else { [6, -1, i64::MIN, 1 << 32] };
        for value in values {
            let mut case = [5, 0, 0, 0, 0];
            case[field] = value;
            let line = case.map(|value| value.to_string()).join(" ");
            let outcome = solve("krug", format!("{good}{line}\n{good}").as_bytes());
            outcome.assert_output(&"4\n".repeat(300), &line);
            let failure = outcome.result.unwrap_err();
            assert_eq!((failure.line, failure.column), (Some(301), Some(2 * field as u64 + 1)));
            assert!(failure.message.contains(&format!(" = {value}")), "{}", failure.message);
        }
    }
}
