\* check --config=action_property_order_A.cfg => violation 2
\* check --config=action_property_order_B.cfg => violation 2
---- MODULE action_property_order ----
EXTENDS Integers
VARIABLES a, b
Init == a = 0 /\ b = 0
SetA == a = 0 /\ a' = 1 /\ UNCHANGED b
SetB == b = 0 /\ b' = 1 /\ UNCHANGED a
Next == SetA \/ SetB
Spec == Init /\ [][Next]_<<a, b>>
AComesFirst == [][a' # a => b = 0]_<<a, b>>
BComesFirst == [][b' # b => a = 0]_<<a, b>>
====
