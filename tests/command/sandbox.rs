//! Nothing is lost, left behind or waited for in a hostile folder or under a judge's limits.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::common::{Folder, Run, ended, run, start, wait_until};
use rustix::process::{Pid, Signal, geteuid, kill_process};

const PROBLEM: &str = "def solve(a):\n    assert 0 <= a <= 10**9\n    return a + 1\n";
const INPUT: &str = "1\n5\n";

fn folder() -> Folder {
    Folder::with(&[("p.py", PROBLEM), ("t/a.in", INPUT), ("right", "6\n"), ("sol.sh", "echo 0")])
}

fn shell(folder: &Folder, script: &str) -> Run {
    ended(start(&mut folder.shell(script)))
}

/// The command, bound by file modes even if the tests run as root.
fn unprivileged() -> &'static str {
    match geteuid().is_root() {
        true => "setpriv --bounding-set -dac_override,-dac_read_search \"$CASEMILL\"",
        false => "\"$CASEMILL\"",
    }
}

#[test]
fn no_command_writes_to_what_it_reads() {
    for call in [
        "solve p.py t --write-ans",
        "solve p.py t/a.in -o t/a.ans",
        "gen p.py -o t/a.ans",
        "gen p.py >> p.py",
        "show p.py >> p.py",
        "bench p.py -n 1 >> p.py",
        "stress p.py -- sh sol.sh >> p.py",
        "stress p.py --save p.py -- sh sol.sh",
        "stress p.py --save sol.sh -- sh sol.sh",
        "check p.py --protocol cms t/a.in right right >> right",
        "check p.py --protocol testlib t/a.in right right p.py",
        "check p.py --protocol kattis t/a.in right t < right",
        "validate p.py --protocol testlib --testOverviewLogFileName p.py < t/a.in",
    ] {
        let folder = folder();
        symlink("../p.py", folder.path("t/a.ans")).unwrap();
        symlink("../p.py", folder.path("t/judgemessage.txt")).unwrap();
        let code = if call.contains("testlib") { 3 } else { 2 };
        shell(&folder, &format!("\"$CASEMILL\" {call}")).fails(code, &["is also an input"]);
        assert_eq!(
            ["p.py", "right", "sol.sh"].map(|name| folder.read(name)),
            [PROBLEM, "6\n", "echo 0"]
        );
    }
}

#[test]
fn an_input_that_links_to_an_answer_file_is_kept() {
    let folder = folder();
    symlink("a.ans", folder.path("t/b.in")).unwrap();
    folder.run("solve p.py t --write-ans").fails(2, &["t/a.ans is also an input"]);
    assert!(!folder.path("t/a.ans").exists());
    folder.write("t/a.ans", "1\n7\n");
    folder.run("solve p.py t --write-ans").fails(2, &["t/a.ans is also an input", "1 new"]);
    assert_eq!([folder.read("t/b.in"), folder.read("t/b.ans")], ["1\n7\n", "8\n"]);
}

#[test]
fn a_suite_is_whole_or_absent() {
    let folder = folder();
    fs::create_dir(folder.path("empty")).unwrap();
    let before = folder.names();
    for target in ["new/suite", "empty"] {
        let call = format!("\"$CASEMILL\" gen p.py --suite {target}");
        shell(&folder, &format!("ulimit -f 8; {call}")).fails(3, &["too large"]);
        let child = start(&mut folder.shell(&format!("exec {call} -n 1e9")));
        let staged = || {
            Some(
                fs::read_dir(folder.path(target))
                    .ok()?
                    .next()?
                    .ok()?
                    .path()
                    .read_dir()
                    .ok()?
                    .count(),
            )
        };
        wait_until("some tests are written", || staged() > Some(2));
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(ended(child).code, None);
        assert_eq!(folder.names(), before);
        assert_eq!(fs::read_dir(folder.path("empty")).unwrap().count(), 0);
    }
    folder.run("gen p.py --suite empty").success();
    assert_eq!(fs::read_dir(folder.path("empty")).unwrap().count(), 3);
}

#[test]
fn the_temporary_file_of_a_private_output_is_private() {
    let folder = folder();
    let child = start(
        &mut folder.shell("chmod 600 right; umask 0; exec \"$CASEMILL\" solve p.py -o right"),
    );
    wait_until("it is there", || folder.names()[0].starts_with('.'));
    assert_eq!(
        folder.path(&folder.names()[0]).metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    child.wait_with_output().unwrap();
}

#[test]
fn process_1_ends_on_sigterm() {
    let folder = folder();
    if run(&mut folder.shell("unshare -rpf true")).code != Some(0) {
        return writeln!(std::io::stderr(), "skipped process 1: no namespaces").unwrap();
    }
    let child = start(&mut folder.shell("exec unshare -rpf \"$CASEMILL\" solve p.py -o out"));
    wait_until("the output is begun", || folder.names()[0].starts_with('.'));
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", child.id())).unwrap();
    kill_process(Pid::from_raw(children.trim().parse().unwrap()).unwrap(), Signal::TERM).unwrap();
    assert_eq!(ended(child).code, Some(143));
    assert_eq!(folder.names(), ["p.py", "right", "sol.sh", "t"]);
}

#[test]
fn write_ans_passes_over_fifos_litter_and_folders_it_has_seen() {
    let folder = folder();
    for name in ["t/._a.in", "t/__MACOSX/t/a.in"] {
        folder.write(name, "\0\x05\x16\x07");
    }
    folder.write("d25/z.in", INPUT);
    for depth in 0..25 {
        fs::create_dir(folder.path(&format!("d{depth}"))).unwrap();
        for link in ["x", "y"] {
            symlink(format!("../d{}", depth + 1), folder.path(&format!("d{depth}/{link}")))
                .unwrap();
        }
    }
    shell(&folder, "\"$CASEMILL\" solve p.py t d0 --write-ans")
        .fails(0, &["2 answer files: 2 new"]);
    shell(
        &folder,
        "mkfifo t/f.in t/b.ans; cp t/a.in t/b.in; \"$CASEMILL\" solve p.py t --write-ans",
    )
    .fails(
        2,
        &["t/f.in is not a regular file", "t/b.ans is not a regular file", "1 unchanged; 2 inputs"],
    );
}

#[test]
fn write_ans_stays_within_the_limit_on_open_files() {
    let folder = folder();
    let input = format!("20000\n{}", "5\n".repeat(20_000));
    (0..200).for_each(|number| folder.write(&format!("t/{number}.in"), &input));
    let script = "ulimit -n 20; \"$CASEMILL\" solve p.py t --write-ans --threads 64";
    shell(&folder, script).fails(0, &["201 new"]);
    shell(&folder, script).fails(0, &["201 unchanged"]);
}

#[test]
fn outputs_need_no_more_rights_than_a_redirection() {
    let (folder, casemill) = (folder(), unprivileged());
    let script = format!(
        "mkdir -p box/in/shut; cp p.py t/a.in right box/in; cd box/in; : > shut/report; : > shut/out
         chmod 555 shut; chmod 0 ..; trap 'chmod 755 .. shut' EXIT; set -e
         {casemill} solve p.py a.in -o out
         {casemill} solve p.py a.in -o shut/out
         {casemill} solve p.py . --write-ans
         {casemill} gen p.py --suite suite
         {casemill} check p.py --protocol testlib a.in right right shut/report
         {casemill} check p.py --protocol kattis a.in right . < right"
    );
    shell(&folder, &script).fails(42, &[]);
    let written = ["out", "shut/out", "a.ans", "shut/report"]
        .map(|name| folder.read(&format!("box/in/{name}")));
    assert_eq!(written, ["6\n", "6\n", "6\n", "1 case"]);
}

#[test]
fn stress_runs_any_right_solution() {
    let folder = folder();
    folder.write("sol.sh", "read t; while read a; do echo $((a + 1)) > /dev/stdout; done");
    let call = "\"$CASEMILL\" stress p.py --time 0.3 --timeout 60 -- sh sol.sh";
    shell(&folder, call).fails(0, &["no failure"]);
    shell(&folder, &format!("env --ignore-signal=CHLD {call}")).fails(0, &["no failure"]);
}

#[test]
fn check_waits_for_a_slow_output_but_not_for_an_endless_one() {
    let folder = folder();
    shell(&folder, "yes '' | \"$CASEMILL\" check p.py t/a.in -").fails(1, &["received nothing"]);
    shell(&folder, "(echo 6; yes ' ') | \"$CASEMILL\" check p.py t/a.in -")
        .fails(1, &["endless white space"]);

    let (reader, mut writer) = std::io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&reader, true).unwrap();
    let child =
        folder.casemill("check p.py t/a.in -").stdin(reader.try_clone().unwrap()).spawn().unwrap();
    for byte in b"6\n" {
        writer.write_all(&[*byte]).unwrap();
        wait_until("the byte is read", || rustix::io::ioctl_fionread(&reader) == Ok(0));
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    drop(writer);
    ended(child).success();
}

#[test]
fn a_file_that_is_written_in_place_survives_a_full_disk() {
    let folder = folder();
    folder.write("big.in", format!("100000\n{}", "5\n".repeat(100_000)));
    let script = "mkdir disk; unshare -rm sh -c 'mount -t tmpfs -o size=64k none disk || exit 77
        echo old > disk/out; chmod 555 disk
        setpriv --bounding-set -dac_override \"$CASEMILL\" solve p.py big.in -o disk/out
        code=$?; cat disk/out; exit $code'";
    let ran = shell(&folder, script);
    if ran.stdout.is_empty() && !ran.stderr.contains("casemill") {
        return writeln!(std::io::stderr(), "skipped a full disk: no namespaces").unwrap();
    }
    assert_eq!(ran.fails(3, &["No space left"]).stdout, "old\n");
}

#[test]
fn a_system_that_denies_executable_memory_is_to_blame() {
    // PR_SET_MDWE with PR_MDWE_REFUSE_EXEC_GAIN, which Linux has since 6.3.
    let deny = "import ctypes, os, sys\nassert ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) == 0\n\
                os.execvp(sys.argv[1], sys.argv[1:])\n";
    let folder = folder();
    folder.write("deny.py", deny);
    if shell(&folder, "python3 deny.py true").code != Some(0) {
        return writeln!(std::io::stderr(), "skipped denied executable memory").unwrap();
    }
    let native =
        "def limits(a):\n    assert a / 2 < 9 and a > 0\ndef solve(a):\n    return a / 2\n";
    let checked = format!("{PROBLEM}def check(a, out):\n    return out.int()\n");
    for (source, call) in [
        (native, "solve p.py t/a.in"),
        (native, "validate p.py --protocol kattis < t/a.in"),
        (native, "gen p.py --max 9"),
        (&format!("{native}SAMPLES = [('1\\n1', '0.5')]\n"), "solve p.py t/a.in"),
        (&format!("{native}TABLE = [x for x in range(9)]\n"), "solve p.py t/a.in"),
        (&checked, "check p.py t/a.in right"),
    ] {
        folder.write("p.py", source);
        shell(&folder, &format!("python3 deny.py \"$CASEMILL\" {call}"))
            .fails(3, &["cannot make machine code"]);
    }
}
