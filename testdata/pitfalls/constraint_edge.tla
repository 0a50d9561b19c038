\* check --config=constraint_edge_checked.cfg => violation 3
\* check --config=constraint_edge_not_expanded.cfg => ok
---- MODULE constraint_edge ----
EXTENDS Integers
VARIABLE x
Init == x = 0
Next == x' = x + 1
Small == x <= 2
BelowThree == x < 3
BelowFour == x < 4
====
