\* check --inv=Inv --length=8 --no-deadlock => violation 4
---- MODULE range_with_state_bounds ----
EXTENDS Integers, FiniteSets

VARIABLES
  \* @type: Int;
  lo,
  \* @type: Int;
  hi

Init == lo = 1 /\ hi = 0
Next == \/ hi < 6 /\ hi' = hi + 1 /\ UNCHANGED lo
        \/ lo <= hi /\ lo' = lo + 1 /\ UNCHANGED hi
Inv == Cardinality({n \in lo..hi : n % 2 = 0}) < 2
====
