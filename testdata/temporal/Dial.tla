---- MODULE Dial ----
EXTENDS Integers
VARIABLES hand, turns
Tick == hand' = (hand + 1) % 4 /\ UNCHANGED turns
CanJump == ENABLED (hand' = 9 /\ turns' = [turns EXCEPT !["left"] = 1] /\ turns'["left"] = 1)
Spec == hand = 0 /\ [][Tick]_<<hand, turns>> /\ WF_<<hand, turns>>(Tick)
====
