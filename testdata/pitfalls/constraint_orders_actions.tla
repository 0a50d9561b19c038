\* check --config=constraint_orders_actions.cfg => violation 8
---- MODULE constraint_orders_actions ----
EXTENDS Integers
VARIABLES x, y
Init == x = 0 /\ y = 0
IncX == x' = x + 1 /\ UNCHANGED y
IncY == y' = y + 1 /\ UNCHANGED x
Next == IncX \/ IncY
InStep == x - y \in -1..1
Inv == x + y < 8
====
