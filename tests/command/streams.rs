//! Pipes, terminals, special files, tight limits, and files that shrink.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::process::{Child, Stdio};
use std::ptr::{null, null_mut};
use std::thread;
use std::time::Duration;

use crate::common::{Folder, HANG, Run, casemill, ended, gzip, pipe, run, start, utf16};
use casemill::{Input, Problem, Solver};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, fcntl_setfl};

const CASE: &str = "1 1 4 5\n";
const ANSWER: &str = "Monke\n";
/// Their answers overfill the widest pipe several times.
const MANY: usize = 1_500_000;

fn with_many_cases() -> Folder {
    Folder::with(&[("many.in", &CASE.repeat(MANY))])
}

/// Reads from `stream` until `phrase` has come, and returns all that came.
#[track_caller]
fn read_through(stream: &mut (impl Read + AsFd), phrase: &str) -> String {
    let (mut seen, mut buffer) = (String::new(), [0; 4096]);
    while !seen.contains(phrase) {
        let ready =
            poll(&mut [PollFd::new(stream, PollFlags::IN)], Some(&HANG.try_into().unwrap()));
        let len = if ready == Ok(1) { stream.read(&mut buffer).unwrap() } else { 0 };
        assert!(len > 0, "no `{phrase}` in {seen:?}");
        seen += &String::from_utf8_lossy(&buffer[..len]);
    }
    seen
}

/// The user's end of a new terminal, and the program's.
#[allow(unsafe_code)]
fn terminal() -> (File, File) {
    let (mut user, mut program) = (0, 0);
    // SAFETY: the call fills in two descriptors that nothing else owns.
    unsafe {
        assert_eq!(libc::openpty(&mut user, &mut program, null_mut(), null(), null()), 0);
        (File::from_raw_fd(user), File::from_raw_fd(program))
    }
}

fn maps(child: &Child, name: &str) -> bool {
    fs::read_to_string(format!("/proc/{}/maps", child.id())).unwrap().contains(name)
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = with_many_cases();
    for threads in [1, 8] {
        for call in [
            "\"$CASEMILL\" solve knight many.in",
            "yes 1 1 4 5 2>yes.log | \"$CASEMILL\" solve knight",
        ] {
            let mut child = start(&mut folder.shell(&format!("{call} --threads {threads}")));
            let mut stdout = child.stdout.take().unwrap();
            stdout.read_exact(&mut vec![0; 2 << 20]).unwrap();
            drop(stdout);
            let run = ended(child);
            assert_eq!((run.code, &*run.stderr), (Some(0), ""));
        }
    }
}

#[test]
fn a_full_device_is_exit_3() {
    let folder = with_many_cases();
    folder.write("one.in", CASE);
    for arguments in ["solve knight one.in", "solve knight many.in", "list"] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        run(folder.casemill(arguments).stdout(full)).fails(3, &["cannot write", "No space left"]);
    }
}

#[test]
fn non_blocking_pipes_lose_nothing() {
    let ((stdin, mut feed), (mut drain, stdout)) = (io::pipe().unwrap(), io::pipe().unwrap());
    fcntl_setfl(&stdin, OFlags::NONBLOCK).unwrap();
    fcntl_setfl(&stdout, OFlags::NONBLOCK).unwrap();
    let child = casemill(&["solve", "knight"]).stdin(stdin).stdout(stdout).spawn().unwrap();
    let mut answers = String::new();
    thread::scope(|scope| {
        scope.spawn(move || {
            for piece in CASE.repeat(MANY).as_bytes().chunks(3_000_001) {
                thread::sleep(Duration::from_millis(30));
                feed.write_all(piece).unwrap();
            }
        });
        // Long enough for the output pipe to fill.
        thread::sleep(Duration::from_millis(300));
        drain.read_to_string(&mut answers).unwrap();
    });
    ended(child).success();
    assert!(answers == ANSWER.repeat(MANY));
}

#[test]
fn a_pause_inside_an_archive_is_no_damage() {
    let archive = gzip(CASE);
    let mut child = start(&mut casemill(&["solve", "knight"]));
    for piece in archive.chunks(archive.len() / 2) {
        child.stdin.as_mut().unwrap().write_all(piece).unwrap();
        // Longer than one of the command's reads waits.
        thread::sleep(Duration::from_millis(300));
    }
    drop(child.stdin.take());
    assert_eq!(ended(child).success(), ANSWER);
}

#[test]
fn special_files_are_streamed() {
    let folder = Folder::with(&[]);
    let script = "mkfifo fifo; printf '1 1 4 5\\n' >fifo & \"$CASEMILL\" solve knight fifo";
    assert_eq!(ended(start(&mut folder.shell(script))).success(), ANSWER);
    assert_eq!(pipe(&mut folder.casemill("solve knight /dev/stdin"), CASE).success(), ANSWER);
    folder.run("solve knight /dev/zero").fails(1, &["binary file"]);

    // It claims to be empty, and holds seven numbers.
    #[allow(unsafe_code)]
    // SAFETY: a file that claims to be empty is never mapped.
    let input = unsafe { Input::map(File::open("/proc/self/statm").unwrap()) };
    let error = Solver::new(&Problem::builtin("knight").unwrap()).solve(input, io::sink());
    assert!(error.unwrap_err().to_string().contains("found 7 values"));
}

#[test]
#[ignore = "an unoptimised binary is too large"]
fn a_limit_on_address_space_costs_only_speed() {
    const CASES: usize = 1_000_000;
    // 40 MB: the limits fall short of it, just hold it, and hold it with room for a few threads.
    let folder =
        Folder::with(&[("wide.in", &"100000001 100000001 100000004 100000005\n".repeat(CASES))]);
    for mebibytes in [32, 44, 48, 52, 56, 64, 160, 256, 512] {
        for threads in [1, 64] {
            let call = format!("\"$CASEMILL\" solve knight wide.in --threads {threads}");
            let limited = run(&mut folder.shell(&format!("ulimit -v {}; {call}", mebibytes << 10)));
            assert_eq!(limited.code, Some(0), "{mebibytes} MiB, {threads}: {}", limited.stderr);
            assert!(limited.stdout == ANSWER.repeat(CASES));
        }
    }
}

#[test]
fn stdin_is_read_from_its_offset_to_its_end() {
    for cases in [1, 100_000] {
        let folder = Folder::with(&[("a.in", &format!("not 1 case\n{}", CASE.repeat(cases)))]);
        let script = "{ read first; \"$CASEMILL\" solve knight; cat; } <a.in";
        assert!(run(&mut folder.shell(script)).success() == ANSWER.repeat(cases));
    }
}

#[test]
fn a_file_that_shrinks_is_exit_3() {
    for (flags, mapped) in
        [("--threads 1", true), ("--threads 2", true), ("--no-mmap --threads 2", false)]
    {
        // The second cut stays within the last page, where no signal tells of it.
        for len in [0, (MANY - 1) * CASE.len()] {
            let folder = with_many_cases();
            let mut child = start(&mut folder.casemill(&format!("solve knight many.in {flags}")));
            // The command cannot get far while its answers lie unread.
            read_through(child.stdout.as_mut().unwrap(), ANSWER);
            assert_eq!(maps(&child, "many.in"), mapped);
            let file = File::options().write(true).open(folder.path("many.in")).unwrap();
            file.set_len(len as u64).unwrap();
            Run::from(child.wait_with_output().unwrap()).fails(3, &["shrank"]);
        }
    }
}

#[test]
fn a_file_that_shrinks_while_it_is_decoded_is_exit_3() {
    let wide = utf16(&CASE.repeat(MANY), u16::to_le_bytes);
    for flags in ["--threads 2", "--no-mmap --threads 2"] {
        let folder = Folder::with(&[]);
        fs::write(folder.path("wide.in"), &wide).unwrap();
        let mut child = start(&mut folder.casemill(&format!("solve knight wide.in {flags}")));
        read_through(child.stdout.as_mut().unwrap(), ANSWER);
        // What is left is a good input, one case shorter.
        let file = File::options().write(true).open(folder.path("wide.in")).unwrap();
        file.set_len((wide.len() - 2 * CASE.len()) as u64).unwrap();
        Run::from(child.wait_with_output().unwrap()).fails(3, &["shrank"]);
    }
}

#[test]
fn the_library_installs_no_handler_and_maps_only_when_asked() {
    struct Watch<'a>(&'a mut bool);
    impl Write for Watch<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            *self.0 |= fs::read_to_string("/proc/self/maps")?.contains("watched.in");
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    // Rust itself catches SIGBUS, so it takes the handler's address to tell.
    #[allow(unsafe_code)]
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    let handler = |signal| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, null(), &mut action);
        action.sa_sigaction
    };
    let handlers = || [libc::SIGBUS, libc::SIGINT, libc::SIGTERM, libc::SIGXFSZ].map(handler);

    let (before, knight) = (handlers(), Problem::builtin("knight").unwrap());
    let folder = Folder::with(&[("watched.in", &CASE.repeat(100_000))]);
    for asked in [false, true] {
        let (file, mut mapped) = (File::open(folder.path("watched.in")).unwrap(), false);
        #[allow(unsafe_code)]
        // SAFETY: nothing else knows of the file.
        let input = if asked { unsafe { Input::map(file) } } else { Input::reader(file) };
        Solver::new(&knight).solve(input, Watch(&mut mapped)).unwrap();
        assert_eq!((mapped, handlers()), (asked, before));
    }
}

#[test]
fn a_slow_pipe_gets_each_answer_as_its_case_is_complete() {
    let plain = |pieces: [&str; 2]| pieces.map(|piece| piece.as_bytes().to_vec());
    let wide = utf16("1 1 4 5\n1 1 3 3\n", u16::to_le_bytes);
    for (flags, pieces) in [
        ("", plain(["2\n1 1 4 5\n1 1", " 3 3\n"])),
        ("", plain(["1,1,4,5\r", "\n1,1,3,3\r"])),
        ("--free-form", plain(["2 1 1\n4 5 1 1 3 ", "3 "])),
        ("", [wide[..21].to_vec(), wide[21..].to_vec()]),
        ("", [CASE, "1 1 3 3\n"].map(gzip)),
    ] {
        let mut child = start(casemill(&["solve", "knight"]).args(flags.split_whitespace()));
        for (piece, answer) in pieces.iter().zip([ANSWER, "Potato\n"]) {
            child.stdin.as_mut().unwrap().write_all(piece).unwrap();
            assert_eq!(read_through(child.stdout.as_mut().unwrap(), answer), answer);
        }
        drop(child.stdin.take());
        assert_eq!(ended(child).success(), "");
    }
}

#[test]
fn answers_keep_up_with_a_pipe_that_slows_down_after_threads_have_started() {
    let mut child = start(&mut casemill(&["solve", "knight", "--threads", "3"]));
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let feed = || stdin.write_all((CASE.repeat(300_000) + "1 1 3 3\n").as_bytes()).unwrap();
    thread::scope(|scope| {
        scope.spawn(feed);
        stdout.read_exact(&mut vec![0; 299_000 * ANSWER.len()]).unwrap();
        assert_eq!(read_through(&mut stdout, "Potato\n"), ANSWER.repeat(1000) + "Potato\n");
    });
    drop(stdin);
    ended(child).success();
}

#[test]
fn a_terminal_gets_each_answer_as_it_is_typed_and_one_ctrl_d_ends_it() {
    let (mut user, program) = terminal();
    let end = || program.try_clone().unwrap();
    // A terminal is a device, which `-o` must not try to replace.
    let device = fs::read_link(format!("/proc/self/fd/{}", program.as_raw_fd()));
    let mut command = casemill(&["solve", "knight", "-o"]);
    let child = command.arg(device.unwrap()).stdin(end()).stderr(end()).spawn().unwrap();
    for (case, shown) in [(CASE, "1 1 4 5\r\nMonke\r\n"), ("1 1 3 3\n", "1 1 3 3\r\nPotato\r\n")] {
        user.write_all(case.as_bytes()).unwrap();
        assert_eq!(read_through(&mut user, shown), shown);
    }
    user.write_all(b"\x04").unwrap();
    ended(child).success();
}

#[test]
fn long_work_shows_a_progress_bar_on_a_terminal_only() {
    let folder = with_many_cases();
    let (mut user, program) = terminal();
    // Each lasts for as long as its answers lie unread.
    let unwatched = start(&mut folder.casemill("solve knight many.in"));
    let mut command = folder.casemill("solve knight many.in");
    command.env("TERM", "xterm").env_remove("NO_COLOR");
    let watched = command.stdout(Stdio::piped()).stderr(program).spawn().unwrap();
    assert!(read_through(&mut user, " left").contains("/11.44 MiB"));
    for child in [watched, unwatched] {
        let run = Run::from(child.wait_with_output().unwrap());
        assert_eq!(run.stderr, "");
        assert!(run.success() == ANSWER.repeat(MANY));
    }
}

#[test]
fn stats_go_to_stderr() {
    let run = with_many_cases().run("solve knight many.in --stats --threads 3 --backend portable");
    let parts = ["1500000 cases, 12000000 bytes in ", " GB/s; backend portable, 3 threads\n"];
    assert!(run.fails(0, &parts).stdout == ANSWER.repeat(MANY));
}
