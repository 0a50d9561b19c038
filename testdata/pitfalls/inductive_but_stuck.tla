\* check --config=inductive_but_stuck.cfg => deadlock 3
---- MODULE inductive_but_stuck ----
EXTENDS Integers
VARIABLES flag, fuel
Init == flag = TRUE /\ fuel = 6
Next == \E burn \in 1..2 : burn <= fuel /\ fuel' = fuel - burn /\ UNCHANGED flag
Inv == flag
====
