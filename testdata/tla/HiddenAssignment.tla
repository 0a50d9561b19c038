\* check --next Recursive --inv Small => violation 2
\* check --next StateDependent --inv Small => violation 4
\* check --next TooDeep --inv Small => unknown
\* check --next ForAll --inv Small => unknown
\* check --next Checked --inv Small => violation 2
\* check --next Unbound --inv Small => error 0
---- MODULE HiddenAssignment ----
EXTENDS Integers
VARIABLE x
RECURSIVE Add(_, _)
Add(n, sum) == IF n = 0 THEN x' = x + sum ELSE Add(n - 1, sum + n)
Init == x = 0
Recursive == Add(2, 0)
StateDependent == \E n \in {1, x} : x < 6 /\ Add(IF n > 2 THEN 1 ELSE n, 0)
TooDeep == Add(40, 0)
ForAll == \A i \in x..x : x' = i + 1
Checked == Add(2, 0) /\ x' \in 0..9
Unbound == x' > x
Small == x < 6
====
