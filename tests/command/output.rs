//! Answer files are whole and right, or as they were before.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use crate::common::{Folder, ended, run, start, wait_until};
use rustix::process::{Pid, Signal, geteuid, kill_process};

const CASES: &str = "2\n1 1 4 5\n1 1 3 3\n";
const ANSWERS: &str = "Monke\nPotato\n";
const BAD: &str = "2\n1 1 4 5\n1 1 3 x\n";
const OLD: &str = "old answers\n";

fn with_old_output(cases: &str) -> Folder {
    Folder::with(&[("a.in", cases), ("out", OLD)])
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(folder.read("out"), OLD);
    assert_eq!(folder.names(), ["a.in", "out"]);
}

/// Starts `script`, and returns once an answer has reached its temporary file.
fn halfway(folder: &Folder, script: &str) -> Child {
    let mut child = start(&mut folder.shell(script));
    child.stdin.as_mut().unwrap().write_all(b"1 1 4 5\n").unwrap();
    let is_begun = |name: &String| name.starts_with('.') && folder.read(name) == "Monke\n";
    wait_until("an answer is written", || folder.names().iter().any(is_begun));
    child
}

#[test]
fn the_output_is_replaced_in_one_step_at_the_end() {
    let folder = with_old_output(CASES);
    let old = fs::File::open(folder.path("out")).unwrap();
    let mut child = halfway(&folder, "exec \"$CASEMILL\" solve knight -o out");
    assert_eq!(folder.read("out"), OLD);
    drop(child.stdin.take());
    assert_eq!(ended(child).success(), "");
    assert_eq!(folder.read("out"), "Monke\n");
    assert_eq!(folder.names(), ["a.in", "out"]);
    assert_eq!(std::io::read_to_string(old).unwrap(), OLD);
}

#[test]
fn bad_input_leaves_the_old_output_and_makes_no_new_one() {
    for cases in [BAD, "3\n1 1 4 5\n", &("1 1 4 5\n".repeat(300_000) + "x\n")] {
        let folder = with_old_output(cases);
        folder.run("solve knight a.in -o out").fails(1, &["a.in:"]);
        folder.run("solve knight a.in -o new").fails(1, &["a.in:"]);
        assert_untouched(&folder);
    }
    let folder = with_old_output(CASES);
    folder.run("solve knight a.in missing.in -o out").fails(2, &["cannot open missing.in"]);
    assert_untouched(&folder);
}

/// A limit on file size fails a write halfway, as a full disk does.
#[test]
fn a_failed_write_is_exit_3_and_leaves_the_old_output() {
    let folder = with_old_output(&"1 1 4 5\n".repeat(600_000));
    for blocks in [0, 1, 3000] {
        let script = format!("ulimit -f {blocks}; \"$CASEMILL\" solve knight a.in -o out");
        run(&mut folder.shell(&script)).fails(3, &["cannot write", "out"]);
        assert_untouched(&folder);
    }
}

#[test]
fn a_signal_leaves_the_old_output_and_no_temporary_file() {
    for signal in
        [Signal::INT, Signal::TERM, Signal::HUP, Signal::ALARM, Signal::USR1, Signal::USR2]
    {
        let folder = with_old_output(CASES);
        // A test run in the background, or under `nohup`, passes on that these are ignored.
        #[allow(unsafe_code)]
        // SAFETY: the default action involves no handler.
        unsafe {
            libc::signal(signal.as_raw(), libc::SIG_DFL)
        };
        let mut child = halfway(&folder, "exec \"$CASEMILL\" solve knight -o out");
        kill_process(Pid::from_child(&child), signal).unwrap();
        wait_until("the command ends", || child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_untouched(&folder);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = with_old_output(CASES);
    let mut child = halfway(&folder, "trap '' HUP; exec \"$CASEMILL\" solve knight -o out");
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    drop(child.stdin.take());
    ended(child).success();
    assert_eq!(folder.read("out"), "Monke\n");
}

#[test]
fn an_old_file_keeps_its_mode_and_owner_and_a_new_one_follows_the_umask() {
    let folder = with_old_output(CASES);
    let about = |name| folder.path(name).metadata().unwrap();
    if geteuid().is_root() {
        // In a container that knows no other user, the file stays root's.
        let _ = chown(folder.path("out"), Some(1234), Some(5678));
    }
    let owner = (about("out").uid(), about("out").gid());
    for mode in [0o600, 0o666, 0o751] {
        fs::set_permissions(folder.path("out"), Permissions::from_mode(mode)).unwrap();
        folder.run("solve knight a.in -o out").success();
        assert_eq!(about("out").mode() & 0o7777, mode);
        assert_eq!((about("out").uid(), about("out").gid()), owner);
    }
    run(&mut folder.shell("umask 027; \"$CASEMILL\" solve knight a.in -o new")).success();
    assert_eq!(about("new").mode() & 0o7777, 0o640);
}

#[test]
fn a_symbolic_link_is_followed_even_if_it_dangles() {
    let folder = Folder::with(&[("a.in", CASES), ("deep/old", OLD)]);
    for (link, target) in [("deep/hop", "old"), ("to-old", "deep/hop"), ("to-new", "deep/new")] {
        symlink(target, folder.path(link)).unwrap();
    }
    for (link, target) in [("to-old", "deep/old"), ("to-new", "deep/new")] {
        folder.run(&format!("solve knight a.in -o {link}")).success();
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.read(target), ANSWERS);
    }
    symlink("loop", folder.path("loop")).unwrap();
    folder.run("solve knight a.in -o loop").fails(3, &["symbolic links"]);
}

#[test]
fn a_fifo_or_an_open_descriptor_is_written_directly() {
    let folder = with_old_output(CASES);
    let script = "mkfifo fifo; \"$CASEMILL\" solve knight a.in -o fifo & cat fifo; wait $!";
    assert_eq!(ended(start(&mut folder.shell(script))).success(), ANSWERS);
    assert!(folder.path("fifo").metadata().unwrap().file_type().is_fifo());

    assert_eq!(folder.run("solve knight a.in -o -").success(), ANSWERS);
    for output in ["/dev/fd/1 >>out", "/dev/fd/3 3>>out"] {
        folder.write("out", OLD);
        run(&mut folder.shell(&format!("\"$CASEMILL\" solve knight a.in -o {output}"))).success();
        assert_eq!(folder.read("out"), format!("{OLD}{ANSWERS}"));
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let folder = Folder::with(&[("a.in", CASES), ("b.in", CASES)]);
    symlink("a.in", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("a.in"), folder.path("hard")).unwrap();
    for call in [
        "a.in -o a.in",
        "b.in a.in -o ./a.in",
        "a.in -o soft",
        "a.in -o hard",
        "-o a.in <a.in",
        "a.in >>a.in",
    ] {
        let script = format!("\"$CASEMILL\" solve knight {call}");
        run(&mut folder.shell(&script)).fails(2, &["is also an input"]);
        assert_eq!(folder.read("a.in"), CASES);
    }
}

#[test]
fn a_wrong_call_is_exit_2_and_writes_nothing() {
    let folder = with_old_output(CASES);
    for (call, cause) in [
        ("a.in -o missing/out", "missing/out"),
        ("a.in -o missing/", "missing/"),
        ("a.in -o .", "directory"),
        (". -o out", "--write-ans"),
        ("a.in -o out --write-ans", "cannot be used with"),
        ("--write-ans", "<INPUT>"),
        ("a.in out --write-ans", "out is neither"),
        ("a.in missing --write-ans", "cannot open missing"),
    ] {
        folder.run(&format!("solve knight {call}")).fails(2, &[cause]);
        assert_untouched(&folder);
    }
    Folder::with(&[]).run("solve knight . --write-ans").fails(2, &["found no NAME.in"]);
}

#[test]
fn several_inputs_are_answered_in_order_up_to_the_first_bad_one() {
    let folder = Folder::with(&[("a.in", CASES), ("b.in", "1,1,3,3"), ("bad.in", BAD)]);
    let piped = crate::common::pipe(&mut folder.casemill("solve knight b.in - a.in"), "1 1 1 2");
    assert_eq!(piped.success(), format!("Potato\nMonke\n{ANSWERS}"));
    let stopped = folder.run("solve knight b.in bad.in a.in").fails(1, &["bad.in:3:7: "]);
    assert_eq!(stopped.stdout, "Potato\nMonke\n");
}

#[test]
fn write_ans_searches_folders_and_counts_what_it_changed() {
    let folder = Folder::with(&[
        ("t/new.in", CASES),
        ("t/deep/er/1.2.in", CASES),
        ("t/same.in", CASES),
        ("t/same.ans", ANSWERS),
        ("t/stale.in", CASES),
        ("t/stale.ans", "Potato\nMonke\n"),
        ("t/notes.txt", "no cases"),
        ("single.in", CASES),
    ]);
    symlink("..", folder.path("t/deep/loop")).unwrap();
    let inode = || folder.path("t/same.ans").metadata().unwrap().ino();
    let before = inode();
    let done = folder.run("solve knight t single.in ./t/new.in --write-ans");
    assert_eq!(done.stderr, "changed t/stale.ans\n5 answer files: 3 new, 1 changed, 1 unchanged\n");
    assert_eq!(done.success(), "");
    for name in ["t/new", "t/deep/er/1.2", "t/same", "t/stale", "single"] {
        assert_eq!(folder.read(&format!("{name}.ans")), ANSWERS);
    }
    assert_eq!(inode(), before);
}

#[test]
fn write_ans_goes_on_past_bad_files_and_reports_them_in_order() {
    let folder = Folder::with(&[("07.ans", OLD), ("large.in", &"1 1 4 5\n".repeat(600_000))]);
    let cases =
        |number: usize| if number % 20 == 7 { BAD.into() } else { "1 1 4 5\n".repeat(number + 1) };
    (0..60).for_each(|number| folder.write(&format!("{number:02}.in"), cases(number)));
    let done = folder.run("solve knight . --write-ans --threads 3 --stats");
    let done = done.fails(1, &["58 new, 0 changed, 0 unchanged; 3 inputs failed", "3 threads"]);
    let places: Vec<_> = done.stderr.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(places[..3], ["./07.in:3:7:", "./27.in:3:7:", "./47.in:3:7:"]);
    for number in (0..60).filter(|number| number % 20 != 7) {
        assert_eq!(folder.read(&format!("{number:02}.ans")), "Monke\n".repeat(number + 1));
    }
    assert!(folder.read("large.ans") == "Monke\n".repeat(600_000));
    assert_eq!(folder.read("07.ans"), OLD);
    assert_eq!(folder.names().len(), 61 + 58 + 1);
}

#[test]
fn write_ans_overwrites_no_input_through_a_link() {
    let folder = Folder::with(&[("a.in", CASES), ("b.in", CASES), ("c.in", CASES)]);
    symlink("a.in", folder.path("a.ans")).unwrap();
    symlink("c.in", folder.path("b.ans")).unwrap();
    let causes = ["a.ans is also an input", "b.ans is also an input", "1 new"];
    folder.run("solve knight . --write-ans").fails(2, &causes);
    assert_eq!(["a.in", "c.in", "c.ans"].map(|name| folder.read(name)), [CASES, CASES, ANSWERS]);
}

#[test]
fn write_ans_gives_two_inputs_no_common_answer_file() {
    let folder = Folder::with(&[("a.in", CASES), ("a.ans", OLD), ("b.in", "1 1 3 3\n")]);
    symlink("a.ans", folder.path("b.ans")).unwrap();
    folder.run("solve knight . --write-ans").fails(2, &["b.ans", "a.ans", "same file"]);
    assert_eq!(folder.read("a.ans"), ANSWERS);

    // Copies of a test are often links, both of them.
    fs::remove_file(folder.path("b.in")).unwrap();
    symlink("a.in", folder.path("b.in")).unwrap();
    folder.run("solve knight . --write-ans").success();
    assert_eq!(folder.read("b.ans"), ANSWERS);
}
