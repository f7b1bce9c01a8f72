//! `run` prints what CPython does, with the inputs and outputs of `solve`.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use crate::common::{Folder, Run, ended, gzip, pipe, run, start, utf16};
use crate::python::PYTHON;
use casemill::internals;

const SUMS: &str = "for _ in range(int(input())):\n    print(sum(map(int, input().split())))\n";
/// It is handed to Python.
const EVAL: &str = "import sys\nfor line in sys.stdin:\n    print(eval(line), repr(line[-1:]))\n";

/// Other versions word exceptions otherwise.
fn has_python_3_11() -> bool {
    crate::python::run("import sys; print(sys.version_info[:2] == (3, 11))", "")
        .is_some_and(|it| it == "True\n")
}

fn run_on(script: &str, options: &str, input: impl AsRef<[u8]>) -> Run {
    let folder = Folder::with(&[("s.py", script)]);
    pipe(&mut folder.casemill(&format!("run s.py {options}")), input)
}

/// Each script of a file in `scripts/` also runs with a collection at every chance.
fn compare_with_python(scripts: &str) {
    if !has_python_3_11() {
        return;
    }
    let mut differences = Vec::new();
    for section in scripts.split("\n# === ").skip(1) {
        let (name, rest) = section.split_once('\n').unwrap();
        let (script, input) = rest.split_once("# --- input\n").unwrap_or((rest, ""));
        let folder = Folder::with(&[("s.py", script), ("in", input)]);
        let mut python = Command::new(PYTHON);
        python.args(["-X", "utf8", "s.py"]).current_dir(folder.path(""));
        let [ours, mut theirs] = [folder.casemill("run --compiled-only s.py"), python]
            .map(|mut command| run(command.stdin(File::open(folder.path("in")).unwrap())));
        if cfg!(windows) {
            theirs.stdout = theirs.stdout.replace("\r\n", "\n");
            theirs.code = theirs.code.map(|code| code & 0xff);
        }
        assert_eq!(theirs.code == Some(1), name.contains("fail"), "{name}: {}", theirs.stderr);
        if (ours.code, &ours.stdout) != (theirs.code, &theirs.stdout) {
            differences.push(format!("{name}\n  ours   {ours:?}\n  Python {theirs:?}"));
        } else if !["deep", "recursion", "consistent"].iter().any(|word| name.contains(word)) {
            let collecting = internals::Script::new(script, None, 1 << 30, true).unwrap();
            let (output, _) = collecting.run(casemill::Input::slice(input.as_bytes()), 2, 64);
            assert_eq!(String::from_utf8_lossy(&output), theirs.stdout, "{name}, while collecting");
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "slow"]
fn the_language_is_pythons() {
    compare_with_python(include_str!("../scripts/language.txt"));
}

#[test]
#[ignore = "slow"]
fn the_library_is_pythons() {
    compare_with_python(include_str!("../scripts/library.txt"));
}

#[test]
#[ignore = "slow"]
fn solutions_agree_with_python() {
    compare_with_python(include_str!("../scripts/contests.txt"));
}

#[test]
fn saved_files_are_decoded_for_compiled_code_and_for_python() {
    let windows = "1+1\r\n2\r3";
    let lines = "import sys\nprint(sys.stdin.readline(), sys.stdin.readlines())\n";
    let saved = [
        windows.into(),
        gzip(windows),
        utf16(windows, u16::to_le_bytes),
        format!("\u{feff}{windows}").into(),
    ];
    for input in saved {
        let folder = Folder::with(&[("lines.py", lines), ("eval.py", EVAL)]);
        folder.write("in", &input);
        for (script, expected) in
            [("lines.py", "1+1\n ['2\\n', '3']\n"), ("eval.py", "2 '\\n'\n2 '\\n'\n3 '3'\n")]
        {
            assert_eq!(folder.run(&format!("run {script} in")).success(), expected);
            assert_eq!(
                pipe(&mut folder.casemill(&format!("run {script}")), &input).success(),
                expected
            );
        }
    }
    let raw = "import sys\nprint(sys.stdin.buffer.read())\n";
    assert_eq!(run_on(raw, "", gzip(windows)).success(), "b'1+1\\r\\n2\\r3'\n");
    run_on("input()", "", b"\xe9\n").fails(1, &["UnicodeDecodeError"]);
}

#[test]
fn an_exception_names_its_class_its_line_and_the_last_line_read() {
    let failed = run_on(SUMS, "", "3\n1 2\n3 x\n4\n");
    assert_eq!(
        failed.fails(1, &["s.py:2:", "ValueError: invalid literal", "<stdin>:3"]).stdout,
        "3\n"
    );
    let own =
        "class Odd(Exception): pass\ndef f():\n    raise Odd('so')\ntry: f()\nfinally: print(1)\n";
    run_on(own, "", "").fails(1, &["s.py:3:", "Odd: so"]);
}

#[test]
fn the_exit_code_is_the_scripts() {
    let quiet = run_on("import sys\nprint(1)\nsys.exit(7)", "", "").fails(7, &[]);
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("1\n", ""));
    run_on("exit('no way')", "", "").fails(1, &["no way"]);
    run_on("exit(eval('7'))", "", "").fails(7, &[]);
    run_on("print(1))", "", "").fails(2, &["s.py:1:9"]);
    Folder::with(&[]).run("run missing.py").fails(2, &["cannot open missing.py"]);
}

#[test]
fn a_run_that_fails_leaves_files_as_they_were() {
    let folder = Folder::with(&[
        ("s.py", &format!("{SUMS}exit(int(input()))")),
        ("t/a.in", "1\n1 2\n0\n"),
        ("t/b.in", "1\n5 5\n9\n"),
        ("t/b.ans", "old"),
        ("out", "old"),
    ]);
    folder
        .run("run s.py t/a.in t/b.in -o out")
        .fails(9, &["on t/b.in, s.py ended with exit code 9"]);
    folder.run("run s.py t --write-ans").fails(9, &["1 new", "1 input failed"]);
    assert_eq!(["out", "t/a.ans", "t/b.ans"].map(|name| folder.read(name)), ["old", "3\n", "old"]);
    folder.run("run s.py t/a.in -o s.py").fails(2, &[]);
    assert_eq!(folder.run("run s.py t/a.in t/a.in").success(), "3\n3\n");
}

#[test]
fn what_cannot_be_compiled_goes_to_python_with_one_line() {
    let handed = run_on(EVAL, "--stats", "6*7\n")
        .fails(0, &["s.py:3:11: `eval` is not supported", &format!("route {PYTHON}")]);
    assert_eq!(handed.stdout, "42 '\\n'\n");
    assert_eq!(run_on(EVAL, "", "").stderr.lines().count(), 1);
    run_on(EVAL, "--compiled-only", "1\n").fails(2, &["`eval` is not supported"]);
    let folder = Folder::with(&[("s.py", EVAL)]);
    run(folder.casemill("run s.py").env("PATH", "")).fails(2, &["`eval` is not supported"]);
    for script in [
        "open('made', 'w').write('')",
        "async def f(): pass\nopen('made', 'w')",
        "import os\nos.system('echo > made')",
    ] {
        let folder = Folder::with(&[("s.py", script)]);
        folder.run("run s.py --compiled-only").fails(2, &[]);
        assert_eq!(folder.names(), ["s.py"]);
        folder.run("run s.py").success();
        assert_eq!(folder.names(), ["made", "s.py"]);
    }
    let mixed = "import sys\nprint(input(), sys.stdin.buffer.read())";
    run_on(mixed, "--compiled-only", "").fails(2, &["both `sys.stdin` and `sys.stdin.buffer`"]);
}

#[test]
fn the_help_for_a_refused_script_is_about_scripts() {
    let refusal = |script| run_on(script, "--compiled-only", "").fails(2, &[]).stderr;
    let modules = refusal("import cmath");
    assert!(
        modules.contains("string, sys, threading") && !modules.contains("casemill"),
        "{modules}"
    );
    assert!(!(modules + &refusal(EVAL)).contains("--reference"));
}

#[test]
fn python_finishes_a_run_whose_next_step_only_it_knows() {
    let script = "for _ in range(3):\n    print(int(input()) ** 0.5, flush=True)\n";
    let finished =
        run_on(script, "", "4\n-4\n9\n").fails(0, &[&format!("{PYTHON} runs the script")]);
    assert_eq!(finished.stdout, "2.0\n(1.2246467991473532e-16+2j)\n3.0\n");
}

#[test]
fn a_rerun_with_large_integers_repeats_nothing() {
    let script = "import sys, random\nx, r = 1, random.random()\nprint(r, flush=True)\nprint('once', file=sys.stderr)\n\
                  for line in sys.stdin:\n    x *= int(line)\nprint(r)\nprint(x)\n";
    let ran = run_on(script, "--stats", "10000000000\n".repeat(3)).fails(0, &["of any size"]);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert_eq!(lines, [lines[0], lines[0], &format!("1{}", "0".repeat(30))]);
    assert_eq!(ran.stderr.matches("once").count(), 1);
    assert_ne!(run_on(script, "", "").success().lines().next(), Some(lines[0]));
}

#[cfg(unix)]
#[test]
fn a_long_stream_is_not_kept() {
    let script = "import sys\nx = 0\nfor line in sys.stdin:\n    x += len(line)\nprint(x << 64)\n";
    let folder = Folder::with(&[("s.py", script)]);
    let command =
        format!("yes {} | head -c 200000000 | $CASEMILL run s.py --max-memory 32", "7".repeat(999));
    assert_eq!(run(&mut folder.shell(&command)).success(), format!("{}\n", 200_000_000u128 << 64));
}

#[test]
fn a_script_converses_line_by_line() {
    for reply in ["int(line) * 2", "eval(line) * 2"] {
        let script =
            format!("print('ready')\nwhile (line := input()) != 'end':\n    print({reply})\n");
        let folder = Folder::with(&[("s.py", &script)]);
        let mut child = start(&mut folder.casemill("run s.py"));
        let (mut stdin, mut replies) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        assert_eq!(replies.next().unwrap().unwrap(), "ready");
        for number in [1, 1u128 << 62, 3] {
            writeln!(stdin, "{number}").unwrap();
            assert_eq!(replies.next().unwrap().unwrap(), (2 * number).to_string());
        }
        writeln!(stdin, "end").unwrap();
        ended(child).success();
    }
}

#[test]
fn a_generator_gets_its_arguments_and_waits_for_no_input() {
    for script in ["import sys\nprint(sys.argv)", "import sys\nprint(eval('sys.argv'))"] {
        let folder = Folder::with(&[("s.py", script)]);
        let printed = ended(start(&mut folder.casemill("run s.py -- 4 -o é"))).success();
        assert_eq!(printed, "['s.py', '4', '-o', 'é']\n");
    }
}

#[test]
fn runaway_recursion_memory_and_loops_are_errors_with_a_place() {
    let endless = "import sys\nsys.setrecursionlimit(50)\ndef f(n):\n    return n and f(n - 1) + 1\nprint(f(10**5))\ntry: f(-1)\nexcept: pass";
    assert_eq!(run_on(endless, "", "").fails(1, &["s.py:4", "--max-depth"]).stdout, "100000\n");
    let growing = "a = []\nwhile True:\n    a.append([0] * 1000)\n";
    run_on(growing, "--max-memory 16", "").fails(1, &["s.py:3", "--max-memory"]);
    run_on("print([0] * 10**13)", "", "").fails(1, &["s.py:1", "memory"]);
    run_on("while True: pass", "--max-steps 1e6", "").fails(1, &["s.py:1", "--max-steps"]);
}

#[test]
fn a_low_limit_on_steps_leaves_room_for_work_on_lists_after_a_loop() {
    let script = "a = []\nfor i in range(100): a.append(i * 7 % 11)\na.sort()\nprint(a[-1])";
    assert_eq!(run_on(script, "--max-steps 1000", "").success(), "10\n");
}

#[test]
fn run_and_solve_name_each_other() {
    let folder = Folder::with(&[
        ("s.py", SUMS),
        ("p.py", "def solve(a, b):\n    print(a + b)\n"),
        ("g.py", "print(5)\n"),
    ]);
    folder.run("solve s.py").fails(2, &["casemill run"]);
    folder.run("solve g.py").fails(2, &["casemill run"]);
    folder.run("run p.py").fails(2, &["casemill solve p.py"]);
}

#[test]
fn a_reference_that_compiles_needs_no_process() {
    let folder = Folder::with(&[
        ("p.py", "def limits(a, b):\n    assert 0 <= a <= b <= 99\n"),
        ("s.py", SUMS),
        ("slow.py", "while True: pass"),
        ("bad.py", "input()\nprint(1 // 0)"),
        ("rare.py", "print((-int(input())) ** 0.5 != 0)"),
        ("in", "1\n2 3\n"),
    ]);
    let solve = |options: &str| -> Command {
        folder.casemill(&format!("solve p.py in --reference {options}"))
    };
    assert_eq!(run(solve("s.py").env("PATH", "")).success(), "5\n");
    run(solve("slow.py --timeout 0.1").env("PATH", "")).fails(2, &["still running after 100ms"]);
    run(solve("bad.py").env("PATH", "")).fails(2, &["bad.py:2:", "ZeroDivisionError"]);
    assert_eq!(run(&mut solve("rare.py")).success(), "True\n");
}

#[test]
fn python_gets_what_compiled_code_would_print_otherwise() {
    let less = "class A:\n    def __lt__(self, other): return -4\n";
    let lambdas = "fs = []\nfor i in range(2):\n    fs.append(lambda: 0)\nprint(fs[0] is fs[1])";
    for script in [&format!("{less}print(A() < A())"), lambdas, "print('abc' % {})"] {
        run_on(script, "--compiled-only", "").fails(2, &["s.py:"]);
    }
    let as_condition = format!("{less}if A() < A():\n    print(1)");
    assert_eq!(run_on(&as_condition, "--compiled-only", "").success(), "1\n");
}
