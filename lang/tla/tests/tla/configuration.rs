use crate::{Spec, spec};
use bmc_tla::Config;

fn clock() -> Spec {
    spec(
        r"
EXTENDS Naturals
VARIABLE h
Init == h = 0
Late == h = 5
Next == h' = h + 1
Leap == h' = h + 2
Small == h < 3
Safe == Late /\ [][Leap]_h
Spec == Safe /\ WF_h(Leap) /\ \A n \in {1} : SF_<<h>>(Next)",
    )
}

#[test]
fn constants_take_values_and_definitions() {
    let constants = spec(
        "EXTENDS Naturals  CONSTANTS N, S, F(_), D  Nil == CHOOSE x : TRUE  Few == 0..N  Next(k) == k + 1  All == Nat",
    );
    let config = r#"CONSTANTS N = 2 (* note *) S = {a, "a", -1, {TRUE}} F <- Next  a = a  Nil = NEW D = a \* note
                    CONSTANT Nat <- Few"#;
    constants.config(config).holds(r#"F(N) = 3 /\ All = {0, 1, 2} /\ Nil # D /\ S \ {D, "a", {TRUE}} = {0 - 1}"#);
}

#[test]
fn an_override_may_name_its_module() {
    let outer = spec("I == INSTANCE Inner  Small == {1}").module("Inner", "Big == STRING  Uses == Big");
    outer.config("CONSTANT Big <- [Inner] Small").holds("I!Uses = {1}");
}

#[test]
fn a_specification_is_split_through_definitions() {
    let configured =
        clock().config("SPECIFICATION Spec INVARIANTS Small Init CONSTRAINT Small ACTION_CONSTRAINT Leap VIEW h");
    assert_eq!(configured.states_after(1), ["7"]);
    let model = configured.model();
    assert_eq!((model.fairness.len(), model.invariants.len(), model.constraints.len()), (2, 2, 2));
    assert!(model.stutters && model.checks_deadlock);
}

#[test]
fn the_request_overrides_the_file() {
    let configured = clock().config("SPECIFICATION Spec INVARIANT Small CHECK_DEADLOCK FALSE");
    assert_eq!(configured.clone().with(|request| request.init = Some("h = 1".into())).states_after(1), ["3"]);
    let stepped = configured.with(|request| (request.step, request.invariants) = (Some("Next".into()), Some(vec![])));
    assert_eq!(stepped.states_after(1), ["6"]);
    let model = stepped.model();
    assert!(model.invariants.is_empty() && model.fairness.is_empty() && !model.checks_deadlock);
}

#[test]
fn options_choose_the_file() {
    let mut choice = clock().config("INIT Late").file("other.cfg", "NEXT Leap");
    for (config, state) in [(Config::Beside, "6"), (Config::Named("other.cfg".into()), "2"), (Config::None, "1")] {
        choice.options.config = config;
        assert_eq!(choice.states_after(1), [state]);
    }
    choice.options.config = Config::Named("missing.cfg".into());
    assert_eq!(choice.error(), "cannot find the configuration file missing.cfg");
}

#[test]
fn faults_point_into_the_file() {
    for (config, error) in [
        ("INIT Init\nINVARIANT Smal", "Main.cfg:2:11: unknown name `Smal` (did you mean `Small`?)"),
        ("PROPERTY Live", "Main.cfg:1:10: unknown name `Live`"),
        ("INITIAL Init", "Main.cfg:1:1: expected a keyword such as INIT or INVARIANT, found `INITIAL`"),
        ("SPECIFICATION Spec INIT Init", "Main.cfg:1:25: give SPECIFICATION, or INIT and NEXT, but not both"),
        ("SPECIFICATION Init", "Main.cfg:1:15: `Init` must have exactly one conjunct of the form `[][Next]_vars`"),
        ("INVARIANT Spec", "Main.cfg:1:11: `Spec` is a temporal formula, so it cannot be an invariant"),
        ("CONSTANT h = 1", "Main.cfg:1:10: `h` is neither a constant nor a definition"),
    ] {
        clock().config(config).fails_with(error);
    }
}

#[test]
fn a_module_of_assumptions_needs_no_behaviour() {
    let model = spec("ASSUME Named == TRUE  ASSUME ~~Named").model();
    assert_eq!(model.assumptions.iter().map(|assumption| &*assumption.name).collect::<Vec<_>>(), ["Named", "~~Named"]);
}

#[test]
fn entries_with_no_effect_are_warned_of() {
    let model = clock().config("CONSTANTS a = a  Smal = 3  POSTCONDITION Small").model();
    let warnings: Vec<_> = model.warnings.iter().map(|warning| &*warning.message).collect();
    let unchecked = "the postcondition `Small` is about a run of TLC, and is not checked";
    assert_eq!(warnings, [unchecked, "the spec has no `Smal`, so this has no effect"]);
}

#[test]
fn a_value_replaces_an_operator_of_any_arity() {
    spec("CONSTANT Hash(_)").config("CONSTANT Hash = 3").holds("Hash(1) = 3");
    spec("Allowed(who) == TRUE").config("CONSTANT Allowed <- FALSE").holds("~Allowed(1)");
}
