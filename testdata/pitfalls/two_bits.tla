\* check --config=two_bits_right.cfg => ok
\* check --config=two_bits_broken.cfg => violation 2
---- MODULE two_bits ----
EXTENDS Integers
CONSTANT Carry
VARIABLES low, high
Next == low' = 1 - low /\ high' = IF low = 1 /\ Carry THEN 1 - high ELSE high
Spec == low = 0 /\ high = 0 /\ [][Next]_<<low, high>>
Counter == INSTANCE counter WITH n <- 2 * high + low
Counts == Counter!Spec
====
