\* check --inv=Grows --no-deadlock => violation 4
\* check --inv=Grows --no-deadlock --length=3 => ok bounded
\* check --inv=CanRise --no-deadlock => violation 3
\* check --next=Rise => deadlock 3
\* check --next=Rise --length=3 => deadlock 3
\* check --next=Rise --no-deadlock => ok
\* check --next=Forgets => error 0
\* check --config=StepsAllowed.cfg --inv=Small => violation 2
\* check --config=StepsAllowed.cfg --inv=BelowThree => ok
\* An action invariant sees a step that leads back to a known state. A step that breaks an action constraint is
\* checked, but leads nowhere.
---- MODULE Steps ----
EXTENDS Naturals
VARIABLES n, other

Init == n = 0 /\ other = 0
Rise == n < 3 /\ n' = n + 1 /\ UNCHANGED other
Reset == n = 3 /\ n' = 0 /\ UNCHANGED other
Next == Rise \/ Reset
Forgets == n' = n + 1

Grows == n' > n
CanRise == ENABLED Rise
Small == n < 2
BelowThree == n < 3
NotToTwo == n' # 2
====
