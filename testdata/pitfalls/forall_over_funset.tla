\* check --inv=Inv --length=8 --no-deadlock => violation 3
---- MODULE forall_over_funset ----
EXTENDS Integers

VARIABLES
  \* @type: Set(Set(Int));
  edges

V == 1..3
Init == edges = {}
Next == \E a, b \in V : a < b /\ edges' = edges \cup {{a, b}}
\* @type: (Int -> Bool) => Bool;
Clash(c) == \E e \in edges : \A a, b \in e : c[a] = c[b]
Inv == ~(\A c \in [V -> BOOLEAN] : Clash(c))
====
