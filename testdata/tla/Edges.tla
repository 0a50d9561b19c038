\* check --next=Grow => error 1
\* check --inv=Chain!1 => violation 0
\* check --inv=Bullets!1 => ok
\* check --inv=NegativeBits => error 0
\* An outsider that has joined its set, selectors, and operators outside their range. The axiom is not evaluated.
---- MODULE Edges ----
EXTENDS Integers, Bitwise
VARIABLE ids

AXIOM \A a, b : a = b \/ a # b

Init == ids = {}
Next == UNCHANGED ids

Fresh(taken) == CHOOSE id : id \notin taken
Grow == ids' = ids \cup {Fresh(ids)}

Chain == ids = {} /\ ids # {} /\ ids = {}
Bullets == /\ ids = {}
           /\ ids # {}
           /\ ids = {}

NegativeBits == (-1) & 5 = 0
====
