//! Drivers, validation of recorded traces, and templates.

use crate::command::{bmc, json_of};
use crate::coverage::{quint, tla};
use bmc::{Checker, Driver, Fault, Goals, Step, Validation};
use libtest_mimic::Trial;
use serde_json::{Value as Json, json};
use std::assert_matches;
use std::fs;
use std::process::Command;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_rust_driver_gets_the_shortest_failing_prefix,
        a_failing_process_does_not_stop_the_others,
        replays_the_traces_that_it_wrote,
        validates_whole_and_partial_records,
        finds_a_late_departure,
        validates_actions_and_unbounded_picks,
        validates_stuttering_and_model_values,
        validates_its_own_typed_tla_traces,
        quoted_values_stay_text,
        refuses_what_cannot_be_quoted,
    ]
}

const DOOR: &str = "examples/door/door.qnt";

fn counter() -> Checker {
    let spec = "var n: int
        var secret: int
        action init = all { n' = 0, secret' = 0 }
        action add = { nondet k = Nat.oneOf()  all { k > 0, n' = n + 1, secret' = k * 7 } }
        action reveal = all { n' = secret, secret' = 0 }
        action step = any { add, reveal }";
    Checker::new(&quint(spec))
}

/// Answers each step with a function of its index.
struct Scripted(usize, fn(usize) -> Json);

impl Driver for Scripted {
    fn step(&mut self, _: &Step) -> Result<Json, Fault> {
        self.0 += 1;
        Ok(self.1(self.0 - 1))
    }
}

fn a_rust_driver_gets_the_shortest_failing_prefix() {
    let goals = Goals { observations: Some(vec!["n == 4".to_owned()]), ..Goals::default() };
    let trace = counter().step("add").cover(&goals).unwrap().traces.remove(0);
    let replay = |answer| bmc::replay(&trace, Scripted(0, answer));
    assert_eq!(replay(|index| json!({ "n": index })).unwrap(), 5);
    let slow = replay(|index| json!({ "n": index.min(1) })).unwrap_err();
    assert_eq!(slow.prefix.steps(), 2);
    assert!(
        matches!(&slow.fault, Fault::Mismatch(all) if (&all[0].expected, &all[0].actual) == (&2.into(), &1.into()))
    );
    assert_matches!(replay(|_| json!({ "m": 0 })).unwrap_err().fault, Fault::Error(_));
    let crash = replay(|_| std::panic::resume_unwind(Box::new("broken"))).unwrap_err();
    assert_eq!(crash.fault.to_string(), "the driver crashed: broken");
}

fn a_failing_process_does_not_stop_the_others() {
    let replay = |on_lock: &str, patience: &str| {
        let script = format!("while read -r line; do case $line in *'\"lock\"'*) {on_lock};; esac; echo {{}}; done");
        let driver = shlex::try_join(["sh", "-c", &script]).unwrap();
        json_of(bmc().args(["replay", DOOR, "--driver", &driver, "--step-timeout", patience]))
    };
    let cases = [
        ("kill -KILL $$", "crash"),
        ("exit 0", "crash"),
        ("trap 'exit 3' EXIT", "crash"),
        ("echo oops", "error"),
        (r##"echo '{"#error": "no"}'"##, "error"),
        (r#"echo '{"misses": 5}'"#, "mismatch"),
    ];
    for (on_lock, kind) in cases {
        let report = replay(on_lock, "600");
        let failure = &report["failures"][0];
        assert_eq!((&failure["kind"], &failure["steps"], &report["passed"]), (&kind.into(), &2.into(), &1.into()));
    }
    let report = json_of(bmc().args(["replay", DOOR, "--driver", "sleep 600", "--step-timeout", "0.05"]));
    assert_eq!(report["failures"][1]["kind"], "hang");
    assert_eq!(json_of(bmc().args(["replay", DOOR, "--driver", "./no-such-driver"]))["verdict"], "rejected");
}

fn replays_the_traces_that_it_wrote() {
    let folder = tempfile::tempdir().unwrap();
    json_of(bmc().args(["traces", DOOR, "--out-itf"]).arg(folder.path().join("{seq}.itf.json")));
    let files = [0, 1].map(|number| folder.path().join(format!("{number}.itf.json")));
    let report = json_of(bmc().args(["replay", "--driver", "python3 examples/door/driver.py"]).args(&files));
    assert_eq!((&report["passed"], &report["failures"][0]["differences"][0]["actual"]), (&1.into(), &"locked".into()));
    assert!(files.iter().all(|file| json_of(bmc().args(["validate", DOOR]).arg(file))["verdict"] == "ok"));
}

/// The state at which a record departs, and the variables that differ there.
fn departure(checker: &Checker, states: Json) -> Option<(usize, Vec<String>)> {
    match checker.validate(&json!({ "states": states })).unwrap() {
        Validation::Behaviour(_) => None,
        Validation::Departs { index, differences, .. } => {
            Some((index, differences.iter().map(|difference| difference.variable.to_string()).collect()))
        }
        Validation::Unknown(stop) => panic!("{stop}"),
    }
}

fn validates_whole_and_partial_records() {
    let departure = |states| departure(&counter(), states);
    assert_eq!(departure(json!([{ "n": 0 }, { "n": 1 }, { "n": 700 }])), None);
    assert_eq!(departure(json!([{ "n": 0 }, { "n": 1 }, { "n": 701 }])), Some((2, vec!["n".to_owned()])));
    assert_eq!(departure(json!([{ "n": 1 }])), Some((0, vec!["n".to_owned()])));
    let whole = |secret| json!([{ "n": 0, "secret": 0 }, { "n": 0, "secret": 0 }, { "n": 1, "secret": secret }]);
    assert_eq!((departure(whole(14)), departure(whole(15))), (None, Some((2, vec!["secret".to_owned()]))));
    for bad in [json!({ "states": [{ "m": 0 }] }), json!({ "states": [] }), json!({ "states": [3] }), json!(null)] {
        assert!(counter().validate(&bad).is_err());
    }
}

fn finds_a_late_departure() {
    let checker = Checker::new(&bmc::Spec::load(DOOR).unwrap());
    let record = |from: usize, ending: &[&str]| {
        let states = ["locked", "open"].into_iter().cycle().take(from).chain(ending.iter().copied());
        states.map(|state| json!({ "state": state })).collect()
    };
    assert_eq!(departure(&checker, record(150, &[])), None);
    for from in [16, 18, 78, 150] {
        assert_eq!(departure(&checker, record(from, &["open"; 9])), Some((from, vec!["state".to_owned()])));
    }
    assert_eq!(departure(&checker, record(21, &["locked", "jammed", "jammed"])), Some((23, Vec::new())));
}

fn validates_actions_and_unbounded_picks() {
    let by = |action| departure(&counter(), json!([{}, { "n": 1, "secret": 7_000_000, "mbt::actionTaken": action }]));
    assert_eq!((by("add"), by("other")), (None, Some((1, Vec::new()))));
    assert_eq!(by("reveal").unwrap().0, 1);
}

fn validates_stuttering_and_model_values() {
    let module = r"CONSTANT S
VARIABLE x
Init == x \in S
Next == x' \in S \ {x}
Spec == Init /\ [][Next]_x";
    let checker = Checker::new(&tla(module, "SPECIFICATION Spec CONSTANT S = {a, b}"));
    assert_eq!(departure(&checker, json!([{ "x": "a" }, {}, { "x": "b" }, { "x": "b" }])), None);
    assert_eq!(departure(&checker, json!([{ "x": "a" }, { "x": "c" }])), Some((1, vec!["x".to_owned()])));
}

fn validates_its_own_typed_tla_traces() {
    let module = r#"INSTANCE Variants
CONSTANT Owner
VARIABLES
  \* @type: Set(Ask(Int) | Tell(Str));
  sent,
  \* @type: Str;
  owner
Init == sent = {} /\ owner = Owner
Next == sent' = {Variant("Ask", 1), Variant("Tell", "x")} /\ owner' = owner"#;
    let checker = Checker::new(&tla(module, "INIT Init NEXT Next CONSTANT Owner = m"));
    let itf = checker.cover(&Goals::default()).unwrap().traces[0].to_itf();
    assert_eq!(itf["states"][1]["sent"]["#set"][0]["tag"], "Ask");
    assert_eq!(departure(&checker, itf["states"].clone()), None);
}

fn render(template: &str, value: Json) -> Json {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.j2"), format!("{{% set v = steps[0].state.v %}}{template}")).unwrap();
    fs::write(folder.path().join("t.itf.json"), json!({ "states": [{ "v": value }] }).to_string()).unwrap();
    json_of(bmc().args(["render", "--template=t.j2", "t.itf.json"]).current_dir(folder.path()))
}

fn quoted_values_stay_text() {
    let rendered = |template, value| render(template, value)["rendered"][0].as_str().unwrap().to_owned();
    let text = "a'b\"c\\ $(exit) `x` ??/ é1\n--";
    let output = Command::new("sh").args(["-c", &rendered("printf %s {{ v | sh }}", text.into())]).output().unwrap();
    assert_eq!(output.stdout, text.as_bytes());
    assert_eq!(rendered("{{ v | c }}", text.into()), r#""a'b\"c\\ $(exit) `x` \?\?/ \303\2511\012--""#);
    assert_eq!(rendered("{{ v | sql }}", "it's".into()), "'it''s'");
    assert_eq!(rendered("1-{{ v | sql }} {{ v < 0 }}", json!({ "#bigint": "-2" })), "1-(-2) True");
    assert_eq!(rendered("{{ v | c }}", i64::MIN.into()), "(-9223372036854775807 - 1)");
    assert_eq!(rendered("{{ v | sql }}", json!({ "#bigint": "9".repeat(50) })), "9".repeat(50));
    let nested = json!({ "#map": [[1, { "tag": "Some", "value": { "#set": [true] } }]] });
    assert_eq!(rendered("{{ v[1].tag }} {{ v[1].value[0] | c }}", nested), "Some 1");
}

fn refuses_what_cannot_be_quoted() {
    let huge = json!({ "#bigint": "9".repeat(30) });
    let cases =
        [("{{ v | c }}", huge), ("{{ v | sh }}", "\0".into()), ("{{ v | sql }}", json!([1])), ("{{ w }}", 1.into())];
    for (template, value) in cases {
        assert_eq!(render(template, value)["verdict"], "rejected", "{template}");
    }
}
