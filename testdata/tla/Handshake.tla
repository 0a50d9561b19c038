\* check => deadlock 0
\* Each side waits for the other, and nothing is left to deliver.
---- MODULE Handshake ----
EXTENDS Naturals
VARIABLES ready, mail

Sides == {"left", "right"}
Other(side) == CHOOSE other \in Sides : other # side

Init == ready = [side \in Sides |-> 0] /\ mail = {}
Greet(side) == /\ mail = {}
               /\ ready[Other(side)] > 0
               /\ ready' = [ready EXCEPT ![side] = 1]
               /\ UNCHANGED mail
Deliver == \E letter \in mail : mail' = mail \ {letter} /\ UNCHANGED ready
Next == Deliver \/ \E side \in Sides : Greet(side)

TypeOK == ready \in [Sides -> 1..2] /\ mail \subseteq Sides
====
