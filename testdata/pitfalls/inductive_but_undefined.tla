\* check --config=inductive_but_undefined.cfg => error 5
---- MODULE inductive_but_undefined ----
EXTENDS Integers
VARIABLES flag, n, share
Init == flag = TRUE /\ n = 5 /\ share = 0
Next == n' = n - 1 /\ share' = 60 \div n /\ UNCHANGED flag
Inv == flag
====
