\* check --inv=Inv --length=8 => deadlock 2
---- MODULE deadlock_on_one_branch ----
EXTENDS Integers

VARIABLES
  \* @type: Str -> Str;
  owner

Locks == {"disk", "net"}
Init == owner = [l \in Locks |-> "free"]
Take(p, l) == owner[l] = "free" /\ owner' = [owner EXCEPT ![l] = p]
Finish(p) == (\A l \in Locks : owner[l] = p) /\ owner' = [l \in Locks |-> "free"]
Next == \E p \in {"p", "q"} : Finish(p) \/ \E l \in Locks : Take(p, l)
Inv == TRUE
====
