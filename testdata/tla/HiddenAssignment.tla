\* check --next Recursive --inv Small => unknown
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
ForAll == \A i \in x..x : x' = i + 1
Checked == Add(2, 0) /\ x' \in 0..9
Unbound == x' > x
Small == x < 6
====
