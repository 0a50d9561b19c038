use crate::spec;

#[test]
fn standard_modules() {
    spec("EXTENDS Integers, Sequences, FiniteSets, Bags, TLC").holds(
        r#"
        Head(<<1, 2>>) = 1 /\ Tail(<<1, 2>>) = <<2>> /\ Append(<<>>, 1) \o <<2>> = <<1, 2>>
        SelectSeq(<<1, 2, 3>>, LAMBDA n : n # 2) = <<1, 3>>
        SortSeq(<<2, 3, 1, 2>>, >) = <<3, 2, 2, 1>> /\ SortSeq(<<2, 1, 2>>, <=) = <<1, 2, 2>>
        Cardinality(Permutations({4, 5, 6})) = 6 /\ (4 :> 5 @@ 5 :> 4) \in Permutations({4, 5})
        ToString(<<1>>) = "<<1>>" /\ Print("a", 2) = 2
        SetToBag({1, 2}) (+) SetToBag({2}) = <<1, 2>> /\ <<1, 2>> (-) <<0, 2>> = <<1>>
        BagOfAll(LAMBDA e : 1, <<1, 2>>) = <<3>> /\ BagCardinality(BagUnion({<<1>>, <<2, 1>>})) = 4
        SubBag(<<2>>) = {EmptyBag, <<1>>, <<2>>} /\ <<1>> \sqsubseteq <<2>>"#,
    );
}

#[test]
fn apalache_modules() {
    spec("EXTENDS Integers, Option").holds(
        r#"
        ApaFoldSet(-, 0, {1, 2}) = -3 /\ ApaFoldSeqLeft(LAMBDA a, b : 10 * a + b, 0, <<2, 1>>) = 21
        Repeat(LAMBDA a, i : 10 * a + i, 3, 0) = 123
        FunAsSeq(SetAsFun({<<1, 5>>, <<2, 6>>}), 1, 2) = MkSeq(1, LAMBDA i : 5)
        VariantFilter("A", {Variant("A", 1), Variant("B", 2)}) = {1} /\ VariantTag(None) = "None"
        OptionGetOrElse(OptionMap(LAMBDA n : n + 1, Some(1)), 0) = 2 /\ IsNone(OptionGuess({}))"#,
    );
}

#[test]
fn community_modules() {
    spec("EXTENDS SequencesExt, BagsExt, Bitwise, Combinatorics").holds(
        r"
        FoldLeft(-, 0, <<1, 2>>) = -3 /\ FoldRight(-, <<1, 2>>, 0) = -1 /\ FoldSet(-, 0, {5}) = 5
        MapThenFoldSet(Cons, <<>>, LAMBDA n : 2 * n, Max, {1, 2, 3}) = <<6, 4, 2>>
        kSubset(2, 1..3) = {{1, 2}, {1, 3}, {2, 3}} /\ Choices({{1, 2}, {3}}) = {{1, 3}, {2, 3}}
        SetToSeqs({1, 2}) = {<<1, 2>>, <<2, 1>>} /\ SeqOf({1}, 1) = {<<>>, <<1>>}
        LongestCommonPrefix({<<1, 2, 3>>, <<1, 2, 4>>}) = <<1, 2>> /\ IsSuffix(<<2>>, <<1, 2>>)
        ReplaceAllSubSeqs(<<0>>, <<1, 1>>, <<1, 1, 1, 2>>) = <<0, 1, 2>>
        RemoveFirst(InsertAt(<<1, 2>>, 2, 2), 2) = <<1, 2>> /\ AntiFunction(<<2, 3, 1>>) = <<3, 1, 2>>
        SumBag(BagAdd(<<1, 1>>, 2)) = 5 /\ FoldBag(Append, <<>>, <<2, 1>>) = <<1, 1, 2>>
        kSubset(40, 1..40) = {1..40} /\ kSubset(0, {}) = {{}} /\ kSubset(1, {}) = {} /\ choose(0, 1) = 0
        <<12 & 10, 12 | 10, 12 ^^ 10, Not(5), shiftR(12, 2), choose(5, 2)>> = <<8, 14, 6, 2, 3, 10>>",
    );
    spec("EXTENDS DyadicRationals").holds("Add(Half(One), Half(One)) = One");
}

#[test]
fn graph_modules() {
    let graphs = r"
EXTENDS Graphs
U == INSTANCE UndirectedGraphs
Chain == [node |-> 1..3, edge |-> {<<1, 2>>, <<2, 3>>}]";
    spec(graphs).holds(
        r"
        IsDag(Chain) /\ IsTreeWithRoot(Chain, 3) /\ ~IsStronglyConnected(Chain)
        Cardinality(SimplePath(Chain)) = 6 /\ ConnectionsIn(Chain)[1, 3] /\ Ancestors(Chain, 3) = {1, 2}
        U!ConnectedComponents([node |-> 1..3, edge |-> {{1, 3}}]) = {{1, 3}, {2}}
        IsTotallyOrderedUnder(<=, 1..3) /\ ~IsTransitiveUnder(#, 1..3)",
    );
}

#[test]
fn a_users_files_make_nothing_worse() {
    spec("EXTENDS Naturals").module("Naturals", "a + b == 0").holds("1 + 1 = 2");
    let copy = "SetToSeq(S) == CHOOSE s : TRUE  Own == 1";
    spec("EXTENDS SequencesExt").module("SequencesExt", copy).holds("SetToSeq({Own}) = <<1>>");
    spec("EXTENDS Functions  A == Range(<<1>>)").module("Functions", "Unrelated == 1").holds("A = {1}");
    spec("EXTENDS FiniteSetsExt  Max(a, b) == a").holds("Max(1, 2) = 1");
}

#[test]
fn the_search_path_adds_folders() {
    let mut user = spec("EXTENDS Lib").file("lib/Lib.tla", "---- MODULE Lib ----\nA == TRUE\n====");
    user.fails_with("cannot find the module Lib");
    user.options.search_path.push("lib".into());
    user.holds("A");
}
