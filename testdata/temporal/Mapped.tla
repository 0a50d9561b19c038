\* check --config=MappedFair.cfg => ok
\* check --config=MappedUnfair.cfg => violation 0
\* check --config=MappedFair.cfg --inv=NextIsEnabled => ok
\* check --config=MappedFair.cfg --inv=JumpIsEnabled => ok
---- MODULE Mapped ----
EXTENDS Integers
VARIABLES low, high
vars == <<low, high>>
Init == low = 0 /\ high = 0
Next == low' = 1 - low /\ high' = (high + low) % 2
Unfair == Init /\ [][Next]_vars
Fair == Unfair /\ WF_vars(Next)

\* The ENABLED in Dial asks for a next `hand` and `turns`, not for a next `low` and `high`.
D == INSTANCE Dial WITH hand <- 2 * high + low, turns <- [side \in {"left"} |-> 0]
Refines == D!Spec
NextIsEnabled == ENABLED Next
JumpIsEnabled == D!CanJump
====
