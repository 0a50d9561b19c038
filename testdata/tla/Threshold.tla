\* check --cinit=AnyLimit --inv=Below --no-deadlock => violation 2
\* check --cinit=HighLimit --inv=Below --no-deadlock --length=3 => ok bounded
\* check --cinit=AnyLimit --init=Anywhere --inv=AtMost --length=1 --no-deadlock => ok
\* check --cinit=AnyLimit --inv=OverTraces --no-deadlock => violation 2
\* Constants keep the value that --cinit chose, and any predicate may be the initial condition.
---- MODULE Threshold ----
EXTENDS Naturals, Sequences
CONSTANT Limit
VARIABLE n

AnyLimit == Limit \in 2..5
HighLimit == Limit \in 4..5

Init == n = 0
Anywhere == n \in 0..5 /\ n <= Limit
Next == n < Limit /\ n' = n + 1

Below == n < Limit
AtMost == n <= Limit
OverTraces(trace) == Len(trace) < 3
====
