---- MODULE TLC ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences

Print(label, value) == value
PrintT(label) == TRUE
TLCEval(value) == value
\* Nothing can read a register, so writing one has no effect.
TLCSet(register, value) == TRUE

Permutations(S) ==
    LET extend(maps, key) == UNION {{put(f, key, v) : v \in S \ {f[k] : k \in DOMAIN f}} : f \in maps}
    IN fold(extend, {<<>>}, S)

\* An insertion sort that keeps the order of items of which neither comes first.
SortSeq(items, before(_, _)) ==
    LET insert(done, new) ==
            SelectSeq(done, LAMBDA old : ~before(new, old)) \o <<new>> \o SelectSeq(done, LAMBDA old : before(new, old))
    IN fold(insert, <<>>, items)
====
