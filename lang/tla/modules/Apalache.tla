---- MODULE Apalache ----
LOCAL INSTANCE Naturals

Guess(S) == CHOOSE x \in S : TRUE
MkSeq(length, Item(_)) == [i \in 1..length |-> Item(i)]
FunAsSeq(f, length, capacity) == [i \in 1..(IF length < capacity THEN length ELSE capacity) |-> f[i]]
Repeat(Step(_, _), times, start) == fold(Step, start, 1..times)

\* Hints to Apalache's encoding.
Skolem(formula) == formula
Expand(S) == S
ConstCardinality(formula) == formula
====
