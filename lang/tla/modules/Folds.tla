---- MODULE Folds ----
LOCAL INSTANCE Sequences

\* The member that is chosen first is combined last.
MapThenFoldSet(op(_, _), base, image(_), choose(_), S) ==
    LET take(so_far, round) ==
            LET next == choose(so_far.left)
            IN [left |-> so_far.left \ {next}, order |-> <<next>> \o so_far.order]
    IN fold(LAMBDA result, x : op(image(x), result), base, fold(take, [left |-> S, order |-> <<>>], S).order)
====
