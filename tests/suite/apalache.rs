//! The binary under the name `apalache-mc`.

use bmc::{Checker, Loader};
use libtest_mimic::Trial;
use serde_json::Value as Json;
use std::fs;
use std::process::Command;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        writes_a_violation_where_scripts_look,
        reads_a_configuration_only_when_named,
        reports_only_a_deadlock_of_all_paths_before_the_bound,
        finds_several_errors_under_a_view,
        simulates_with_symbolic_picks,
        writes_example_traces,
        takes_defaults_from_a_file,
        accepts_tuning_and_refuses_the_rest_by_name,
        parses_and_typechecks,
        adds_up_repeated_invariants,
        every_command_has_help,
    ]
}

const COUNT: &str = "---- MODULE Count ----
EXTENDS Integers
VARIABLE x
Init == x = 0
Next == x < 4 /\\ \\E d \\in {1, 4} : x' = x + d
Small == x < 4
Leap == \\E d \\in 1..1000000000 : x' = x + d
NoNeedle == x # 1234567890
Ratio == 4 \\div (4 - x) # 0
View == x
====";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        let link = folder.0.path().join("apalache-mc").with_extension(std::env::consts::EXE_EXTENSION);
        fs::hard_link(env!("CARGO_BIN_EXE_bmc"), link).unwrap();
        folder.write("Count.tla", COUNT);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn states(&self, name: &str) -> usize {
        serde_json::from_str::<Json>(&self.read(name)).unwrap()["states"].as_array().unwrap().len()
    }

    /// Runs a command, which must end with this code and print this text. Gives its output.
    fn expect(&self, words: &str, code: i32, text: &str) -> String {
        let mut command = Command::new(self.0.path().join("apalache-mc"));
        let output = command.args(words.split(' ')).current_dir(&self.0).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        let last = if code == 0 { "EXITCODE: OK\n".to_owned() } else { format!("EXITCODE: ERROR ({code})\n") };
        assert!(
            output.status.code() == Some(code) && printed.contains(text) && printed.ends_with(&last),
            "{words}:\n{printed}"
        );
        printed
    }
}

fn writes_a_violation_where_scripts_look() {
    let folder = Folder::new();
    let printed = folder.expect("check --inv=Small --run-dir=run Count.tla", 12, "The outcome is: Error\n");
    let own = printed.lines().find_map(|line| line.strip_prefix("Output directory: ")).unwrap();
    assert!(own.contains("/_apalache-out/Count.tla/2"), "{own}");
    assert_eq!([folder.states(&format!("{own}/violation1.itf.json")), folder.states("run/violation.itf.json")], [2, 2]);
    let loader = Loader::new().file("Count.tla", COUNT).file("counterexample.tla", folder.read("run/violation1.tla"));
    let replayed = Checker::new(&loader.load("counterexample.tla").unwrap()).init("State1").invariant("Small").run();
    assert_eq!(replayed.unwrap().steps(), Some(0));
    folder.expect("check --inv=Ratio Count.tla", 75, "The outcome is: RuntimeError\n");
}

fn reads_a_configuration_only_when_named() {
    let folder = Folder::new();
    folder.write("Count.cfg", "INIT Init NEXT Next INVARIANT Small CHECK_DEADLOCK FALSE");
    folder.expect("check --length=3 Count.tla", 0, "The outcome is: NoError\n");
    folder.expect("check --config=Count.cfg Count.tla", 12, "Small fails");
    folder.expect("check --config=Count.cfg --inv=NoNeedle Count.tla", 0, "NoError");
    folder.expect("check --config=Count.cfg --inv=NoNeedle --no-deadlock=false Count.tla", 12, "Deadlock");
}

fn reports_only_a_deadlock_of_all_paths_before_the_bound() {
    let folder = Folder::new();
    folder.expect("check --length=4 Count.tla", 0, "no error up to computation length 4");
    folder.expect("check --length=5 --run-dir=run Count.tla", 12, "The outcome is: Deadlock\n");
    assert_eq!(folder.states("run/violation1.itf.json"), 5);
    folder.expect("check --no-deadlock Count.tla", 0, "NoError");
    folder.expect("simulate --length=4 --max-run=2 Count.tla", 0, "NoError");
    folder.expect("simulate --length=5 --max-run=2 Count.tla", 12, "Deadlock");
}

fn finds_several_errors_under_a_view() {
    let folder = Folder::new();
    folder.expect(
        "check --inv=Small --length=2 --max-error=9 --view=View --run-dir=run Count.tla",
        12,
        "Found 2 error(s)",
    );
    assert_eq!([folder.states("run/violation1.itf.json"), folder.states("run/violation2.itf.json")], [2, 3]);
}

fn simulates_with_symbolic_picks() {
    Folder::new().expect(
        "simulate --next=Leap --inv=NoNeedle --max-run=1 Count.tla",
        12,
        "NoNeedle fails after 2 steps",
    );
}

fn writes_example_traces() {
    let folder = Folder::new();
    folder.expect("simulate --next=Leap --length=3 --max-run=2 --output-traces --run-dir=run Count.tla", 0, "NoError");
    folder.expect("check --next=Leap --length=2 --output-traces --run-dir=run Count.tla", 0, "NoError");
    assert_eq!([0, 1, 2].map(|number| folder.states(&format!("run/example{number}.itf.json"))), [3, 4, 4]);
}

fn takes_defaults_from_a_file() {
    let folder = Folder::new();
    folder.write(
        "a.json",
        r#"{ "debug": true, "checker": { "inv": ["NoNeedle", "Small"], "length": 1 }, "server": { "port": 1 } }"#,
    );
    folder.expect("check --config-file=a.json Count.tla", 12, "Small fails");
    folder.expect("check --config-file=a.json --length=0 Count.tla", 0, "NoError");
}

fn accepts_tuning_and_refuses_the_rest_by_name() {
    let folder = Folder::new();
    let tuning = "--algo=offline --smt-encoding=arrays --discard-disabled=false --debug --tuning-options=z3.a=1:smt.randomSeed=4";
    folder.expect(&format!("check --length=1 {tuning} Count.tla"), 0, "NoError");
    folder.write("tuning.txt", "# Only the first transition.\nsearch.transitionFilter = 0->0\n");
    folder.expect(
        "check --tuning-options-file=tuning.txt Count.tla",
        255,
        "`search.transitionFilter` is not supported",
    );
    folder.expect("parse --output=out.json Count.tla", 255, "'--output'");
    folder.expect("tracee Count.tla", 255, "'tracee'");
}

fn parses_and_typechecks() {
    let folder = Folder::new();
    folder.expect("parse Count.tla", 0, "Parsed successfully");
    folder.expect("typecheck --infer-poly=false Count.tla", 0, "Type checker [OK]");
    folder.write("bad.qnt", "module bad { val x = 1 + true }");
    folder.expect("typecheck bad.qnt", 120, "Type checker [FAILED]");
    folder.write("Bad.tla", "---- MODULE Bad ----\nA == (\n====");
    folder.expect("parse Bad.tla", 150, "Parser has failed");
}

fn adds_up_repeated_invariants() {
    Folder::new().expect("check --inv=Small --inv=NoNeedle --no-deadlock Count.tla", 12, "The outcome is: Error");
}

/// Clap checks the definition of a command only when that command is run.
fn every_command_has_help() {
    let folder = Folder::new();
    for binary in [folder.0.path().join("apalache-mc"), env!("CARGO_BIN_EXE_bmc").into()] {
        let help = |words: &[&str]| {
            let output = Command::new(&binary).args(words).arg("--help").output().unwrap();
            assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        };
        let overview = help(&[]);
        let (_, commands) = overview.split_once("Commands:\n").unwrap();
        for command in commands.lines().map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help")
        {
            assert!(help(&[command]).contains("Usage:"), "{command}");
        }
    }
}
