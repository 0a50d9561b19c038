//! Runs the `console` blocks of the README, the docs and `tests/cli`.
//!
//! In a block, `$ bmc ...` is a command and what follows is its output, standard error last, then `[exit N]` unless
//! it succeeds. Commands run in the repository's root. `[..]` in the output matches any text on a line, and a line of
//! `...` any lines. A block may not depend on which of several shortest traces is found.

use crate::command::{bmc, files_under};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::PathBuf;

pub fn trials() -> Vec<Trial> {
    let pages = [vec![PathBuf::from("README.md")], files_under("docs", &["md"]), files_under("tests/cli", &["md"])];
    let mut trials = Vec::new();
    for page in pages.concat() {
        let text = fs::read_to_string(&page).expect("a readable page");
        let blocks = text.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
        for (number, example) in (1..).zip(blocks.flat_map(|block| block.split("\n$ ").skip(1))) {
            let example = example.to_owned();
            trials.push(Trial::test(format!("transcripts::{}::{number}", page.display()), move || run(&example)));
        }
    }
    trials
}

fn run(example: &str) -> Result<(), Failed> {
    let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
    let words =
        shlex::split(command.strip_prefix("bmc").ok_or("a transcript runs only bmc")?).ok_or("unbalanced quotes")?;
    let output = bmc().args(words).output()?;
    let mut shown = String::from_utf8([output.stdout, output.stderr].concat())?;
    if !output.status.success() {
        shown += &format!("[exit {}]", output.status.code().ok_or("killed by a signal")?);
    }
    let pattern = snapbox::Assert::new().normalize_paths(false);
    Ok(pattern.try_eq(Some(&command), settled(&shown).into(), settled(expected).into())?)
}

/// Without the line on actions that never fire, which depends on how much the search for them gets done in its time.
fn settled(output: &str) -> String {
    let is_timed = |line: &str| line.starts_with("  never fires") || line.starts_with("  not seen to fire");
    output.trim_end().lines().filter(|line| !is_timed(line)).collect::<Vec<_>>().join("\n")
}
