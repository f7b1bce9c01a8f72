//! A header that names every field says where the columns are.

use crate::common::{Folder, Run};

const PROBLEM: &str = "def solve(a, b):\n    return 10 * a + b\n";

fn solve(problem: &str, text: &str) -> Run {
    Folder::with(&[("p.py", problem), ("t.csv", text)]).run("solve p.py t.csv")
}

#[test]
fn columns_are_read_by_name() {
    for text in [
        "b,a\n2,1\n4,3\n",
        "B A\n2\n2 1\n4 3\n",
        "2,,\nid,b,a\n7,2,1\n8,4,3\n",
        ",a,b\n0,1,2\n1,3,4\n",
        "a,b,note\n1,2,\n3,4,5 kg\n",
        "Cases\nname;\"b\";height, m;a\r\n\"Ng; \"\"J\"\"\";2;1,75;1\r\n;;;\r\né;4;;3\r\n",
        "full name\tb\ta\nJo Ng\t2\t1\n\t4\t3\n",
        "# b a\n2 1\n4 3\n",
        "name\ta\tb\n\"Ng, J.\"\t1\t2\nx\t3\t4\n",
        "note,a,b\nx;y,1,2\n,3,4\n",
        "a,b,note\n1,2\n3,4,late\n",
        "id\ta\tb\n\t1\t2\n7\t3\t4\n",
        "id2 a b\nx 1 2\ny 3 4\n",
    ] {
        assert_eq!(solve(PROBLEM, text).fails(0, &["by their names"]).stdout, "12\n34\n", "{text}");
    }
}

#[test]
fn a_title_that_names_the_fields_stays_a_title() {
    for title in ["Values of a and b", "a b are the sides", "a, b, and no more"] {
        let run = solve(PROBLEM, &format!("{title}\n1 2\n")).fails(0, &["skipped the title"]);
        assert_eq!(run.stdout, "12\n");
    }
}

#[test]
fn what_could_mean_two_things_is_refused() {
    for (text, complaint) in [
        ("b,a,b\n1,2,3\n", "1:1: found the header `b,a,b`, which has more than one column `b`"),
        ("b,c\n1,2\n", "1:1: found the header `b,c`, which has no column `a`"),
        ("id,b,a\nNg, J,1,2\n", "2:5: found `J`"),
        ("id,b,a\n1,234,1,2\n", "2:9: found 4 columns on this line, expected 3"),
        ("id,b,a\n7,1,2\n8,,\n", "3:3: found an empty cell"),
        ("id,a,b\n1,20,\n", "2:6: found an empty cell"),
        ("# a b\n1 2 3\n", "2:5: found 3 values"),
        ("a and b\n1 2 3\n", "2:5: found 3 values"),
        ("Input: a b\n1 2 3\n", "2:5: found 3 values"),
        ("b a id\n1 2 x\n3 4\n", "3:4: found 2 columns on this line, expected 3"),
    ] {
        solve(PROBLEM, text).fails(1, &[complaint]);
    }
    solve(&format!("LAYOUT = 'a\\nb'\n{PROBLEM}"), "1\nb a\n1\n2\n").fails(1, &["in the order"]);
}

#[test]
fn a_sentinel_is_in_the_columns_too() {
    let problem = format!("FRAMING = 'sentinel'\nSENTINEL = '0 1'\n{PROBLEM}");
    assert_eq!(solve(&problem, "b,id,a\n0,x,1\n1,y,0\n").success(), "10\n");
}

#[cfg(unix)]
#[test]
fn check_and_a_reference_get_the_same_cases() {
    let folder = Folder::with(&[("p.py", PROBLEM), ("t.csv", "id,b,a\n7,2,1\n"), ("o", "21\n")]);
    folder.run("check p.py t.csv o").fails(1, &["`7,2,1`", "expected `12`"]);
    assert_eq!(folder.run("solve p.py t.csv --reference cat").success(), "1\n1 2\n");
    folder.run("validate p.py t.csv").fails(1, &["t.csv:1:1"]);
}

#[test]
fn names_in_any_alphabet_may_differ_in_case() {
    let problem = "def solve(а, б):\n    return а - б\n";
    assert_eq!(solve(problem, "# Б А\n1 5\n").stdout, "4\n");
}
