\* check --config=layout_grows_late.cfg --length=60 => violation 51
\* check --config=layout_grows_late.cfg => ok bounded
---- MODULE layout_grows_late ----
EXTENDS Integers
VARIABLES n, seen
Init == n = 0 /\ seen = {"start"}
Next == n' = n + 1 /\ seen' = IF n = 50 THEN seen \cup {"late"} ELSE seen
Inv == seen \subseteq {"start"}
====
