---- MODULE Walk ----
EXTENDS Integers, Limits
VARIABLE x

Init == I:: x = 0
Next == \/ Up:: x < Most /\ \E d \in 1..2 : x' = x + d
        \/ Down:: x > 0 /\ x' = x - 1
Small == x < Most
Rises == x' > x
View == <<x, x > 1>>

\* No solver shows in a lifetime that 30 pigeons do not fit 29 holes.
SeatPigeons == \E hole \in [1..30 -> 1..29] : x = 0 /\ \A a, b \in 1..30 : a # b => hole[a] # hole[b]
InitOrPigeons == Init \/ SeatPigeons
====
