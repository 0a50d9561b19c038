//! Each simplification gives the expected term, and that term has the raw one's value at every point.

use bmc_smt::{Assignment, Bool, Node, Substitution, Terms};

use crate::world::{POINTS, World};

fn check(rules: &[(&str, &str)]) {
    for (raw, simple) in rules {
        let mut world = World::new();
        let (built, expected) = (world.parse(raw), world.parse(simple));
        assert_eq!(built.term, expected.term, "{raw} should become {simple}");
        for point in 0..POINTS {
            assert_eq!(built.value(&world.terms, &world.assignment(point)), built.table[point].into(), "{raw}");
        }
    }
}

#[test]
fn conjunctions() {
    check(&[
        ("(and a true)", "a"),
        ("(and a false)", "false"),
        ("(and a a)", "a"),
        ("(and a b)", "(and b a)"),
        ("(all)", "true"),
        ("(all c true a b a)", "(all a b c)"),
        ("(and a (not a))", "false"),
        ("(and (and (and a b) c) (and p (not a)))", "false"),
        ("(all (and a b) c (not a))", "false"),
        ("(and a (and a b))", "(and a b)"),
        ("(and a (or a b))", "a"),
        ("(and a (not (and a b)))", "(and a (not b))"),
        ("(and (and a (and b c)) (not (and (and a b) c)))", "false"),
        ("(or (and a b) (and a (not b)))", "a"),
        ("(or (all a b c) (all a (not b) c))", "(and a c)"),
        ("(or (and a b) (and (not a) c))", "(ite a b c)"),
    ]);
}

#[test]
fn groups() {
    check(&[
        ("(and p q)", "false"),
        ("(and (and p a) (and b q))", "false"),
        ("(all a p b q)", "false"),
        ("(and p (not q))", "p"),
        ("(any p q r)", "true"),
        ("(or (or p q) r)", "true"),
        ("(all a (not p) (not r))", "(and a q)"),
        ("(and (first a b) (second a b))", "false"),
        ("(and (first a b) (not (second a b)))", "(first a b)"),
        ("(and (second a b) (not b))", "false"),
    ]);
}

#[test]
fn sets_of_members() {
    for exhaustive in [true, false] {
        let mut terms = Terms::default();
        let flags: Vec<_> = (0..5).map(|_| terms.fresh_bool()).collect();
        let group = if exhaustive { terms.one_of(5) } else { terms.exclusive(&flags) };
        let variables = if exhaustive { &group } else { &flags };
        let (x, y) = (terms.fresh_bool(), terms.fresh_bool());
        // Bit 5 of a mask stands for no member being true.
        let worlds = if exhaustive { 5 } else { 6 };
        let sets: Vec<_> = (0..1 << worlds)
            .map(|mask: usize| {
                let listed = (0..5).filter(|index| mask >> index & 1 != mask >> 5);
                listed.fold(Bool::FALSE, |set, index| terms.or(set, group[index])).negate_if(mask >> 5 == 1)
            })
            .collect();
        for (mask, &set) in sets.iter().enumerate() {
            for chosen in 0..worlds {
                let mut assignment = Assignment::default();
                (0..5).for_each(|index| assignment.set_bool(variables[index], index == chosen));
                assert_eq!(assignment.bool(&terms, set), mask >> chosen & 1 == 1);
            }
            for (other_mask, &other) in sets.iter().enumerate() {
                let both = sets[mask & other_mask];
                assert_eq!(terms.and(set, other), both);
                assert_eq!(terms.all([set, x, other]), terms.and(x, both));
                let (left, right) = (terms.and(set, x), terms.and(other, y));
                let nested = terms.and(left, right);
                assert!(nested != Bool::FALSE || both == Bool::FALSE);
                assert!(nested == Bool::FALSE || both != Bool::FALSE || exhaustive);
            }
        }
    }
}

#[test]
fn conditionals() {
    check(&[
        ("(ite true a b)", "a"),
        ("(ite a b b)", "b"),
        ("(ite a b false)", "(and a b)"),
        ("(ite a a b)", "(or a b)"),
        ("(ite (not a) b c)", "(ite a c b)"),
        ("(ite a (ite a b p) c)", "(ite a b c)"),
        ("(and a (ite a b c))", "(and a b)"),
        ("(iff a b)", "(iff b a)"),
        ("(iff (not a) b)", "(not (iff a b))"),
        ("(iff a a)", "true"),
        ("(choose a x x)", "x"),
        ("(choose (not a) x y)", "(choose a y x)"),
        ("(choose a (choose a x 9) y)", "(choose a x y)"),
        ("(pick a b x y y)", "(choose a x y)"),
    ]);
}

#[test]
fn sums() {
    check(&[
        ("(+ 2 3)", "5"),
        ("(+ x y)", "(+ y x)"),
        ("(- (+ x y) y)", "x"),
        ("(* 2 x)", "(+ x x)"),
        ("(* x y)", "(* y x)"),
        ("(* x (count a))", "(choose a x 0)"),
        ("(count a (not a) true false)", "2"),
        ("(choose a (+ x 1) x)", "(+ x (count a))"),
        ("(div -7 2)", "-4"),
        ("(mod 7 -2)", "-1"),
        ("(div x 0)", "0"),
        ("(mod x 0)", "0"),
        ("(div x -1)", "(- 0 x)"),
        ("(div y 6)", "0"),
        ("(mod y 6)", "y"),
        ("(read true x x y 0)", "y"),
        ("(read true (+ x 1) x y 0)", "0"),
    ]);
}

#[test]
fn comparisons() {
    check(&[
        ("(<= x 4)", "true"),
        ("(< y 1)", "false"),
        ("(= (* x y) 21)", "false"),
        ("(< x (+ x 1))", "true"),
        ("(= x y)", "(= y x)"),
        ("(< x y)", "(<= (+ x 1) y)"),
        ("(= (* 2 x) 3)", "false"),
        ("(<= (* -2 x) 3)", "(<= -1 x)"),
        ("(and (= x 1) (= x 2))", "false"),
        ("(and (<= x 1) (<= x 2))", "(<= x 1)"),
        ("(and (= x 1) (< 2 x))", "false"),
        ("(= (choose a 3 7) 7)", "(not a)"),
        ("(= (choose a 1 (choose b 2 3)) 2)", "(and (not a) b)"),
        ("(< (pick a b 1 5 9) 3)", "a"),
        ("(< 0 (count a b c))", "(any a b c)"),
        ("(= (count a b c) 3)", "(all a b c)"),
    ]);
}

#[test]
fn unset_variables_respect_groups_and_bounds() {
    let mut terms = Terms::default();
    let group = terms.one_of(3);
    let negative = terms.fresh_num(None, Some((-5).into()));
    let mut assignment = Assignment::default();
    let members = |assignment: &Assignment| group.iter().map(|&m| assignment.bool(&terms, m)).collect::<Vec<_>>();
    assert_eq!(members(&assignment), [true, false, false]);
    assignment.set_bool(group[0], false);
    assert_eq!(members(&assignment), [false, true, false]);
    assignment.set_bool(group[2], true);
    assert_eq!(members(&assignment), [false, false, true]);
    assert_eq!(assignment.num(&terms, negative), (-5).into());
}

#[test]
fn substitution_is_simultaneous_and_follows_changes() {
    let mut terms = Terms::default();
    let (a, b) = (terms.fresh_bool(), terms.fresh_bool());
    let term = terms.and(a, !b);
    let mut swap = Substitution::default();
    swap.set_bool(a, b);
    swap.set_bool(b, a);
    assert_eq!(swap.bool(&mut terms, term), terms.and(b, !a));
    swap.set_bool(b, Bool::FALSE);
    assert_eq!(swap.bool(&mut terms, term), b);
}

#[test]
fn long_sums_take_linear_space() {
    let mut terms = Terms::default();
    let mut total = terms.num(0);
    for _ in 0..1000 {
        let term = terms.fresh_num(None, None);
        total = terms.add(total, term);
        assert!(!matches!(terms.node(total.id()), Node::Sum(_, parts) if parts.len() > 100));
    }
}
