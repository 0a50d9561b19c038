//! Imports, instances, and what a request selects.

use crate::{actions, load, lower, module, outcome};
use bmc_ir::Request;

const COUNTER: &str = "module counter {
    const N: int
    assume positive = N > 0
    var n: int
    var unused: bool
    action init = n' = 0
    action step = n' = n + N
    invariant small = n < 2
    run countTest = init.then(step).expect(n == N)
}";

fn with_counter(rest: &str) -> String {
    outcome(&format!("{COUNTER} {rest}"), &Request::default())
}

#[test]
fn an_instance_brings_its_assumptions_and_invariants() {
    assert_eq!(
        with_counter("module main { import counter(N = 2).* }"),
        "main::counter::n=0, positive: true, small: true\nstep -> main::counter::n=2, positive: true, small: false"
    );
}

#[test]
fn instances_have_their_own_state_and_unused_ones_are_left_out() {
    let main = "module main {
        import counter(N = 1) as A  import counter(N = 5) as B  import counter(N = 0) as Unused
        action init = all { A::init, B::n' = 1 }
        action step = all { B::step, A::n' = B::n }
    }";
    let states = with_counter(main).replace(", A::positive: true, B::positive: true", "");
    assert_eq!(states, "main::A::n=0, main::B::n=1\nstep -> main::A::n=1, main::B::n=6");
}

#[test]
fn nested_instances_pass_constants_down() {
    let rest = "module pair { const K: int import counter(N = K * 2) as C action init = C::init action step = C::step }
        module main {
            import pair(K = 1) as P  import pair(K = 2) as Q
            action init = all { P::init, Q::init }  action step = all { P::step, Q::step }
        }";
    assert!(with_counter(rest).contains("-> main::P::pair::C::n=2, main::Q::pair::C::n=4,"));
}

#[test]
fn an_export_keeps_the_instance() {
    let states =
        with_counter("module three { import counter(N = 3).* export counter.* } module main { import three.* }");
    assert!(states.contains("-> three::counter::n=3,"), "{states}");
}

#[test]
fn a_plain_import_sees_the_constants_of_the_only_instance() {
    let spec = "module params { const N: int const f: int => int }
        module lib { import params.* pure val twice = f(N) }
        module main { import lib.* import params(N = 3, f = n => 2 * n).* var x: int }";
    assert_eq!(outcome(spec, &actions("x' = twice", "false")), "x=6");
}

#[test]
fn an_imported_definition_keeps_its_own_scope() {
    let spec = "module main { import lib.next1 from \"./a/../lib/lib\" pure val gap = 100 var x: int }
--- lib/lib.qnt
module lib { import base.* from \"../base\" pure def next1(n) = n + gap }
--- base.qnt
module base { pure val gap = 1 }";
    assert_eq!(outcome(spec, &actions("x' = next1(gap)", "false")), "x=101");
}

#[test]
fn variables_of_one_name_are_told_apart() {
    let spec = "module a { var v: int } module b { var v: int } module main { import a import b }";
    assert_eq!(outcome(spec, &actions("all { a::v' = 1, b::v' = 2 }", "false")), "a::v=1, b::v=2");
}

#[test]
fn given_properties_replace_the_declared_ones() {
    let spec = module("invariant low = x < 1  observation high = x > 0  val invariant = true");
    assert_eq!(outcome(&spec, &actions("x' = 1", "false")), "x=1, low: false, high: true");
    let request = Request {
        invariants: Some(vec!["invariant".into()]),
        observations: Some(vec![]),
        ..actions("x' = 1", "false")
    };
    assert_eq!(outcome(&spec, &request), "x=1, invariant: true");
}

#[test]
fn tests_are_named_as_quint_names_them() {
    let main =
        "module main { import counter(N = 1) as A run own = A::init run helper(k) = A::init val sumTest = true }";
    let model = lower(load(&format!("{COUNTER} {main}")), &Request { tests: true, ..Request::default() }).unwrap();
    assert_eq!(Vec::from_iter(model.tests.iter().map(|test| &*test.name)), ["main::A::countTest", "own", "sumTest"]);
}

#[test]
fn a_sole_module_is_the_main_one() {
    assert_eq!(outcome("module other { var v: int }", &actions("v' = 1", "false")), "v=1");
    assert_eq!(
        outcome("module a {} module b {}", &Request::default()),
        "Syntax at «»: there is no module named `main` (choose one with --main: a, b)"
    );
}

#[test]
fn a_constant_without_a_value_is_refused_by_name() {
    assert!(with_counter("").starts_with("Syntax at «N»: the constant `N` has no value"));
}

#[test]
fn bad_imports() {
    for (rest, expected) in [
        ("module main { import counte.* }", "«counte»: cannot find the module `counte` (did you mean `counter`?)"),
        ("module main { import counter.stp }", "«stp»: `counter` has no `stp` (did you mean `step`?)"),
        ("module main { import counter(init = 1).* }", "«init»: `counter` has no constant `init`"),
        ("module main { import counter(N = true).* }", "«true»: mismatched types: expected `int`, found `bool`"),
        ("module main { var v: int import counter(N = v).* }", "«v»: the value of the constant `N` must be pure"),
        ("module main { import counter(N = N).* }", "«N»: `N` is defined in terms of itself"),
        ("module main { import counter.* var n: int }", "«n»: `n` is defined twice in this module"),
        ("module main { import counter as C val v = n }", "«n»: cannot find `n` (did you mean `C::n`?)"),
        ("module a { import counter.* } module main { import a.* val v = small }", "«small»: cannot find `small`"),
        ("module a { import main.* } module main { import a.* }", "«a»: `a` imports itself"),
        ("module main { import a.* from \"a\" }", "«\"a\"»: cannot read `a.qnt`"),
    ] {
        let found = with_counter(rest);
        assert!(found.contains(expected), "{rest}\n{found}");
    }
}
