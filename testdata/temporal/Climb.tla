\* check --temporal='[](n = 1 => [](n < 4))' => violation 4
\* check --temporal='[](n = 1 => [](n < 4))' --length=3 => ok bounded
\* check --temporal='n = 1' => violation 0
\* check --temporal='<>(n < 0)' => ok bounded
\* check --temporal='<>(n < 0)' --next=Wrap => violation 2
\* check --temporal='<>(n < 0)' --next=Wrap --length=1 => ok bounded
\* check --temporal='<>(n < 0)' --next=Wrap --inv='n < 2' => violation 2
\* check --temporal='[]<>(n = 0)' --next=Stop --no-deadlock => violation 2
\* check --temporal='[]<>(n = 0)' --next=Stop => deadlock 2
\* check --temporal='\A k \in 0..2: []<>(n = k)' --next=Wrap => ok
\* check --temporal='\A k \in 0..n: <>(n = k)' => rejected
\* check --temporal='<>(6 \div (2 - n) = 0)' => error 2
\* check --temporal='6 \div (2 - n) = 3 => <>(n = 1)' => ok
\* check --inv=NeverBack --next=Wrap => violation 3
\* check --inv=NeverBack => ok
\* check --config=ClimbCut.cfg => ok
---- MODULE Climb ----
EXTENDS Integers, Sequences
VARIABLE n
Init == n = 0
Next == n' = n + 1
Wrap == n' = (n + 1) % 3
Stop == n < 2 /\ Next
NeverBack(states) == \A i, j \in DOMAIN states: states[i].n = states[j].n => i = j

\* At the edge of the constraint Next is still enabled, so to stay there is not fair.
Spec == Init /\ [][Next]_n /\ WF_n(Next)
Low == n < 3
Arrives == <>(n = 9)
====
