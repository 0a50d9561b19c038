\* check --inv=Inv --length=8 --no-deadlock => error 3
---- MODULE divide_by_reached_zero ----
EXTENDS Integers

VARIABLES
  \* @type: Int;
  workers

Init == workers = 3
Next == workers > 0 /\ workers' = workers - 1
Inv == (12 \div workers) % 2 \in {0, 1}
====
