\* check --inv=Inv --length=8 --no-deadlock => violation 3
---- MODULE recursion_returns_set ----
EXTENDS Integers

VARIABLES
  \* @type: Int -> Set(Int);
  succ

N == 1..4
Init == succ = [n \in N |-> {}]
Next == \E n \in 1..3 : succ' = [succ EXCEPT ![n] = @ \cup {n + 1}]
Reach[k \in 0..3] == IF k = 0 THEN {1}
                     ELSE Reach[k - 1] \cup UNION {succ[n] : n \in Reach[k - 1]}
Inv == 4 \notin Reach[3]
====
