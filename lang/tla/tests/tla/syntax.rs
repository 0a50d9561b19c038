use crate::{Spec, spec};

#[test]
fn precedence_follows_sany() {
    spec("EXTENDS Integers, TLC").holds(
        r"
        1 + 2 * 3 ^ 2 = 19
        10 - 3 - 2 = 5
        -7 \div 2 = -3 /\ (-7) \div 2 = -4 /\ -7 % 2 = 1
        ~1 = 2
        FALSE => FALSE /\ FALSE
        SUBSET {1} \ {{}} = {{1}}
        DOMAIN <<5, 6>> \cup {7} = {1, 2, 7}
        {1} \X {2} \X {3} = {<<1, 2, 3>>} /\ ({1} \X {2}) \X {3} = {<< <<1, 2>>, 3 >>}
        (1 :> 2 @@ 1 :> 3 @@ 2 :> 4) = <<2, 4>>
        (IF TRUE THEN 1 ELSE 2 + 3) = 1
        \b101 + \o17 + \hfF = 275
        +(1, 2) = 3",
    );
}

#[test]
fn bullets_group_by_column() {
    spec(
        r"
A == /\ \/ TRUE
        \/ FALSE
     /\ FALSE
B == \/ /\ FALSE
        /\ TRUE
     \/ TRUE
C == /\ FALSE
     /\ TRUE
    => FALSE
D == /\ \E x \in {} : TRUE
     /\ TRUE
E == CASE FALSE -> \/ CASE TRUE -> FALSE
       [] OTHER -> TRUE",
    )
    .holds("~A \n B \n C \n ~D \n E");
}

#[test]
fn a_tab_reaches_the_next_multiple_of_eight() {
    spec("A ==\t\\/ TRUE\n\t\\/ /\\ TRUE\n           /\\ FALSE\n        \\/ FALSE").holds("A");
}

#[test]
fn unicode_symbols_are_synonyms_one_column_wide() {
    spec("EXTENDS Integers\nA ≜ ∧ ∀ x ∈ 1‥3 : ∃ y ∈ {x} ∪ {0} : y ≥ x\n    ∧ ¬(-1 ∈ ℕ)\n    ∧ [a ↦ ⟨1⟩].a ≠ ⟨⟩")
        .holds("A");
}

#[test]
fn comments_and_text_around_the_module_are_skipped() {
    let text = "\u{feff}Notes \" é\r\n---- MODULE Main ----\r\n(* a (* b *) \\* c *)\r\n-----\r\nA == TRUE \\* (*\r\n====\r\n\" ?";
    Spec::default().file("Main.tla", text).holds("A");
}

#[test]
fn users_define_infix_prefix_and_postfix_operators() {
    spec(
        r"
a ++ b == <<a, b>>
a \oplus b == {a, b}
-. a == {a}
a ^+ == <<a>>
Twice(_ ** _, a) == a ** a",
    )
    .holds(
        r"
        1 ++ 2 ++ 3 = << <<1, 2>>, 3 >>
        1 (+) 2 = {1, 2}
        -1 = {1} /\ 1^+ = <<1>>
        Twice(++, 1) = <<1, 1>> /\ Twice(\cup, {1}) = {1}",
    );
}

#[test]
fn proofs_are_skipped() {
    spec(
        r"
EXTENDS Naturals, TLAPS, NaturalsInduction
THEOREM Plain == 1 + 1 = 2 BY SMT
LEMMA L == ASSUME NEW n \in Nat, NEW P(_), ASSUME STATE s PROVE s PROVE P(n)
<1> DEFINE Q(i) == i > 0
           R == Q(1)
<1>1. CASE n = 0
  <2>a. PICK i, j \in Nat : i < j OBVIOUS
  <2> SUFFICES ASSUME NEW k PROVE k BY ONLY <2>a DEF Q, +
  <2> QED PROOF OMITTED
<1>. TAKE x \in Nat
<1>2. @ = L!1!(x) BY NatInduction
<1> QED BY <1>1, <1>2, PTL
USE DEF Plain
After == TRUE",
    )
    .holds("After \n Plain");
}

#[test]
fn selectors_name_parts_of_a_definition() {
    spec("A == /\\ TRUE\n     /\\ no :: FALSE\nB(x) == <<x, {x}>>\nOnlyForProofs == A!(1)")
        .holds("A!1 \n ~A!2 \n ~A!no \n B(1)!2 = {1}");
}

#[test]
fn strings_have_escapes() {
    spec("EXTENDS Sequences").holds(r#"Len("a\"\\\n") = 4"#);
}
