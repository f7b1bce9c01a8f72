//! Runs the examples of `README.md` and of every page in `docs/`.
//!
//! Each page gets a fresh folder with a copy of `data/`. A `python` block that opens with
//! `# NAME.py` is saved under that name. In a `console` block, `sh` runs each `$ ` line, and its
//! stdout and stderr together must be the lines that follow, where `...` stands for any lines.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::common::{Folder, run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Block<'a> {
    language: &'a str,
    /// Each with its number in the page.
    lines: Vec<(usize, &'a str)>,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), (1..).zip(page.lines()));
    while let Some((_, line)) = lines.next() {
        let Some(language) = line.trim_start().strip_prefix("```") else { continue };
        // A block inside a list is indented like its fence.
        let indent = line.len() - line.trim_start().len();
        let inside = lines.by_ref().take_while(|(_, line)| line.trim() != "```");
        let lines = inside.map(|(number, line)| (number, line.get(indent..).unwrap_or("")));
        blocks.push(Block { language, lines: lines.collect() });
    }
    blocks
}

fn matches(expected: &[&str], found: &[&str]) -> bool {
    match expected.split_first() {
        None => found.is_empty(),
        Some((&"...", rest)) => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        Some((line, rest)) => found.first() == Some(line) && matches(rest, &found[1..]),
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn relative(path: &Path) -> &str {
    path.strip_prefix(ROOT).unwrap().to_str().unwrap()
}

fn copy_into(folder: &Folder, path: &Path) {
    if path.is_dir() {
        entries(path).iter().for_each(|entry| copy_into(folder, entry));
    } else {
        folder.write(relative(path), fs::read(path).unwrap());
    }
}

fn output_of(command: &str, folder: &Folder) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_casemill")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap_or_default());
    run(folder.shell(&format!("exec 2>&1\n{command}")).env("PATH", path)).stdout
}

/// A description of each example of `page` that prints something other than it shows.
fn failures(name: &str, page: &str) -> Vec<String> {
    let (folder, mut failures) = (Folder::with(&[]), Vec::new());
    copy_into(&folder, &Path::new(ROOT).join("data"));
    for Block { language, lines } in blocks(page) {
        let file = lines.first().and_then(|(_, line)| line.strip_prefix("# "));
        match (language, file) {
            ("python", Some(file)) if file.ends_with(".py") && !file.contains(' ') => {
                let text: String = lines.iter().map(|(_, line)| format!("{line}\n")).collect();
                folder.write(file, text);
            }
            ("console", _) => {
                for example in lines.chunk_by(|_, (_, next)| !next.starts_with("$ ")) {
                    let (number, first) = example[0];
                    let Some(command) = first.strip_prefix("$ ") else {
                        failures.push(format!("{name}:{number}: expected `$ ` and a command"));
                        continue;
                    };
                    let output = output_of(command, &folder);
                    let expected: Vec<_> =
                        example[1..].iter().map(|(_, line)| line.trim_end()).collect();
                    let found: Vec<_> = output.lines().map(str::trim_end).collect();
                    if !matches(&expected, &found) {
                        failures.push(format!("{name}:{number}: `{command}` printed:\n{output}"));
                    }
                }
            }
            _ => {}
        }
    }
    failures
}

#[test]
#[ignore = "slow"]
fn every_example_prints_what_its_page_shows() {
    let mut pages = entries(&Path::new(ROOT).join("docs"));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.retain(|path| !path.ends_with("stress.md") || crate::python::run("", "").is_some());
    pages.push(Path::new(ROOT).join("README.md"));
    let failures: Vec<_> = pages
        .iter()
        .flat_map(|page| failures(relative(page), &fs::read_to_string(page).unwrap()))
        .collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn only_a_wrong_example_fails() {
    let page = "\
```python
# a.py
pass
```
```sh
$ echo not run
```
```console
$ cat a.py; echo last >&2
...
last
$ cat a.py
pass
$ ls data/problems/krug.py
data/problems/krug.py
```";
    assert_eq!(failures("page", page), ["page:12: `cat a.py` printed:\n# a.py\npass\n"]);
}
