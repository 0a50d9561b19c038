//! Runs the specs under `testdata` and `examples` in every setup.
//!
//! A spec states what to expect in comments: `check ARGUMENTS => ANSWER`. The answer is a verdict, followed by the
//! length of the trace if there is one. `ok bounded` means that it fails past the bound, and must not be called complete.

use crate::command::{bmc, files_under, json_of};
use crate::setups;
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in ["testdata", "examples"].into_iter().flat_map(|folder| files_under(folder, &["qnt", "tla"])) {
        let text = fs::read_to_string(&path).expect("a readable spec");
        let comments = text.lines().map_while(|line| line.strip_prefix("// ").or(line.strip_prefix("\\* ")));
        let cases = comments.filter(|line| line.starts_with("check ")).filter_map(|line| line.rsplit_once(" => "));
        for (number, (command, expected)) in (1..).zip(cases) {
            for setup in setups::all() {
                let Some(flags) = setup.flags else { continue };
                let (path, command, expected) = (path.clone(), format!("{command} {flags}"), expected.to_owned());
                let name = format!("specs::{}::{}::{number}", setup.name, path.display());
                trials.push(Trial::test(name, move || check(&path, &command, &expected)));
            }
        }
    }
    trials
}

fn check(path: &Path, command: &str, expected: &str) -> Result<(), Failed> {
    let mut run = bmc();
    run.args(shlex::split(command).ok_or("unbalanced quotes")?).arg(path.file_name().ok_or("no name")?);
    let report = json_of(run.arg("--timeout=60").current_dir(path.parent().ok_or("no folder")?));
    let verdict = report["verdict"].as_str().ok_or("no verdict")?;
    let found = match verdict {
        "violation" | "deadlock" | "error" => format!("{verdict} {}", report["steps"]),
        "ok" if expected == "ok bounded" && report["complete"] == false => expected.to_owned(),
        _ => verdict.to_owned(),
    };
    if found == expected { Ok(()) } else { Err(format!("`{command}`: expected {expected}, found {report}").into()) }
}
