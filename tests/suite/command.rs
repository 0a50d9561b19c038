//! The `bmc` process: its files, signals and streams.

use libtest_mimic::Trial;
use serde_json::Value as Json;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        writes_the_trace_as_itf,
        never_writes_over_an_input,
        leaves_no_file_without_a_trace,
        keeps_its_exit_code_on_a_closed_pipe,
        colours_only_when_wanted,
        reads_untidy_files_as_clean_ones,
        finds_modules_on_the_search_path,
        reports_an_interrupt,
        refuses_a_file_without_end,
        reports_only_the_first_errors,
        completes_commands_in_a_shell,
        spares_a_file_behind_standard_output,
        refuses_two_outputs_of_one_name,
        every_command_calls_a_false_assumption_an_error,
        refuses_a_replay_of_no_trace,
    ]
}

pub fn bmc() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bmc"));
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

pub fn json_of(command: &mut Command) -> Json {
    let output = command.arg("--json").output().expect("bmc runs");
    let report: Json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON in {output:?}"));
    assert_eq!(output.status.success(), report["verdict"] == "ok");
    report
}

pub fn files_under(folder: impl AsRef<Path>, extensions: &[&str]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).expect("a folder") {
        let path = entry.expect("an entry").path();
        if path.is_dir() {
            files.extend(files_under(&path, extensions));
        } else if path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)) {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).expect("a file"));
    folder
}

fn check_bank() -> Command {
    let mut command = bmc();
    command.args(["check", "examples/bank.qnt", "--invariant=noOverdraft"]);
    command
}

fn writes_the_trace_as_itf() {
    let folder = folder_with(&[("trace.json", "old")]);
    let path = folder.path().join("trace.json");
    let report = json_of(check_bank().arg("--mbt").arg("--out-itf").arg(&path));
    let written: Json = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!(written, report["trace"]);
    assert_eq!(written["states"][3]["mbt::actionTaken"], "settle");
}

fn never_writes_over_an_input() {
    let library = "module lib { var n: int  action init = n' = 0  action step = n' = n }";
    let folder = folder_with(&[("lib.qnt", library), ("main.qnt", "module main { import lib.* from \"lib\" }")]);
    for flag in ["--out-itf", "--dump-smt"] {
        let report = json_of(bmc().args(["check", "main.qnt", "--inv=false", flag, "./lib.qnt"]).current_dir(&folder));
        assert_eq!(report["diagnostics"][0]["message"], "cannot write ./lib.qnt: it is an input");
    }
    assert_eq!(fs::read_to_string(folder.path().join("lib.qnt")).unwrap(), library);
}

fn leaves_no_file_without_a_trace() {
    let folder = folder_with(&[]);
    let report = json_of(check_bank().arg("--max-steps=1").arg("--out-itf").arg(folder.path().join("trace.json")));
    assert_eq!(report["verdict"], "ok");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

fn keeps_its_exit_code_on_a_closed_pipe() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = check_bank().stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(12), &b""[..]));
}

fn colours_only_when_wanted() {
    let is_coloured = |command: &mut Command| command.output().unwrap().stdout.contains(&0x1b);
    assert!(!is_coloured(&mut check_bank()));
    assert!(is_coloured(check_bank().env("CLICOLOR_FORCE", "1")));
    assert!(!is_coloured(check_bank().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")));
}

fn reads_untidy_files_as_clean_ones() {
    let folder = folder_with(&[("größe.QNT", "\u{feff}module m {\r\n\tval s = \"é\"  val t = missing\r\n}\r\n")]);
    let report = json_of(bmc().args(["typecheck", "größe.QNT"]).current_dir(&folder));
    let place = &report["diagnostics"][0];
    assert_eq!(format!("{}:{}:{}", place["file"], place["line"], place["column"]), "\"größe.QNT\":2:23");
}

fn finds_modules_on_the_search_path() {
    let library = folder_with(&[("Shared.tla", "---- MODULE Shared ----\nZero == 0\n====")]);
    let folder = folder_with(&[("User.tla", "---- MODULE User ----\nEXTENDS Shared\nStart == Zero\n====")]);
    let verdict = |extra: &[&Path]| {
        json_of(bmc().args(["typecheck", "User.tla"]).args(extra).current_dir(&folder))["verdict"].take()
    };
    assert_eq!(verdict(&[]), "rejected");
    assert_eq!(verdict(&[Path::new("--search-path"), library.path()]), "ok");
}

fn refuses_a_file_without_end() {
    let folder = folder_with(&[]);
    std::os::unix::fs::symlink("/dev/zero", folder.path().join("zero.qnt")).unwrap();
    let report = json_of(bmc().args(["typecheck", "zero.qnt"]).current_dir(&folder));
    assert_eq!(report["diagnostics"][0]["message"], "cannot read `zero.qnt`: it is larger than 256 MB");
}

fn reports_only_the_first_errors() {
    let faults: String = (0..150).map(|number| format!("val v{number} = 1 + true\n")).collect();
    let folder = folder_with(&[("m.qnt", &format!("module m {{ {faults} }}"))]);
    let report = json_of(bmc().args(["typecheck", "m.qnt"]).current_dir(&folder));
    assert_eq!(report["diagnostics"].as_array().unwrap().last().unwrap()["line"], 100);
}

fn completes_commands_in_a_shell() {
    let script = String::from_utf8(bmc().args(["completions", "bash"]).output().unwrap().stdout).unwrap();
    let ask = "COMP_WORDS=(bmc check --mem) COMP_CWORD=2; _bmc bmc --mem check; echo $COMPREPLY";
    assert_eq!(Command::new("bash").args(["-c", &(script + ask)]).output().unwrap().stdout, b"--memory\n");
}

/// The spec is a pipe that stays open, so the process is known to be loading, and cannot stop by itself.
fn reports_an_interrupt() {
    let folder = folder_with(&[]);
    let spec = folder.path().join("endless.qnt");
    assert!(Command::new("mkfifo").arg(&spec).status().unwrap().success());
    let child = bmc().args(["check", "--json"]).arg(&spec).stdout(Stdio::piped()).spawn().unwrap();
    let _writer = fs::File::create(&spec).unwrap();
    assert!(Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), report["verdict"].as_str()), (Some(124), Some("unknown")));
}

fn spares_a_file_behind_standard_output() {
    let folder = folder_with(&[("log", "earlier\n")]);
    let log = folder.path().join("log");
    let appending = fs::File::options().append(true).open(&log).unwrap();
    check_bank().arg("--out-itf").arg(&log).stdout(appending).status().unwrap();
    let text = fs::read_to_string(log).unwrap();
    assert!(text.starts_with("earlier\n{") && text.contains("violation: "), "{text}");
}

fn refuses_two_outputs_of_one_name() {
    let folder = folder_with(&[]);
    let path = folder.path().join("out");
    let report = json_of(check_bank().arg("--out-itf").arg(&path).arg("--out-html").arg(&path));
    assert_eq!((&report["verdict"], path.exists()), (&"rejected".into(), false));
}

fn every_command_calls_a_false_assumption_an_error() {
    for command in ["check", "run", "traces", "graph"] {
        let status = bmc().args([command, "testdata/tla/FalseAssumption.tla"]).output().unwrap().status;
        assert_eq!(status.code(), Some(75), "{command}");
    }
}

fn refuses_a_replay_of_no_trace() {
    let report = json_of(bmc().args(["replay", "examples/bank.qnt", "--max-steps=0", "--driver=false"]));
    assert_eq!(report["verdict"], "rejected");
}
