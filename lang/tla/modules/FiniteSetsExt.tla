---- MODULE FiniteSetsExt ----
EXTENDS Integers, FiniteSets, Folds, Functions

FoldSet(op(_, _), base, S) == fold(LAMBDA result, x : op(x, result), base, S)
ReduceSet(op(_, _), S, base) == FoldSet(op, base, S)
SumSet(S) == fold(+, 0, S)
ProductSet(S) == fold( *, 1, S)
MapThenSumSet(image(_), S) == fold(LAMBDA sum, x : sum + image(x), 0, S)
FlattenSet(sets) == UNION sets
SymDiff(A, B) == (A \cup B) \ (A \cap B)
Quantify(S, Test(_)) == Cardinality({x \in S : Test(x)})
Min(S) == CHOOSE least \in S : TRUE
Max(S) == fold(LAMBDA greatest, x : IF x > greatest THEN x ELSE greatest, Min(S), S)
Choices(sets) == fold(LAMBDA picks, S : {picked \cup {x} : picked \in picks, x \in S}, {{}}, sets)
ChooseUnique(S, Test(_)) == LET fits == {x \in S : Test(x)} IN CHOOSE x \in fits : fits = {x}

\* A subset is kept only while the members still to come can bring it to the right size.
kSubset(size, S) ==
    LET grow(so_far, x) ==
            [left |-> so_far.left - 1,
             subsets |-> {T \in so_far.subsets \cup {U \cup {x} : U \in so_far.subsets} :
                             Cardinality(T) \in (size - so_far.left + 1)..size}]
    IN IF size \in 0..Cardinality(S) THEN fold(grow, [left |-> Cardinality(S), subsets |-> {{}}], S).subsets ELSE {}
====
