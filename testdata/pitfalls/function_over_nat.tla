\* check --inv=Inv --length=8 --no-deadlock => ok
---- MODULE function_over_nat ----
EXTENDS Integers

VARIABLES
  \* @type: Int;
  slot

Hop[n \in Nat] == (3 * n + 1) % 5
Init == slot \in {0, 1}
Next == slot' = Hop[slot]
Inv == slot \in {0, 1, 3, 4}
====
