\* check --next=ThroughAReplacement => violation 1
\* check --next=ThroughARecursion => violation 1
\* check --next=ThroughAFunction => violation 1
\* check --next=ThroughALambda => rejected
\* Each step sets `moved` by priming something whose level is not plain from its own definition.
---- MODULE HiddenPrimes ----
EXTENDS Naturals
VARIABLES bit, moved

Init == bit = 0 /\ moved = FALSE
Flip == bit' = 1 - bit
Still == ~moved

Differs(value) == FALSE
ReallyDiffers(value) == value' # value
Ask(value) == Differs(value)
ThroughAReplacement == Flip /\ moved' = Ask(bit)

RECURSIVE First(_), Second(_), Third(_)
First(k) == IF k = 0 THEN Third(k) ELSE Second(k - 1)
Second(k) == First(k)
Third(k) == bit
ThroughARecursion == First(1) \in Nat /\ Flip /\ moved' = LET seen == Second(0) IN seen' # seen

plus[k \in Nat] == IF k = 0 THEN bit ELSE plus[k - 1] + 1
ThroughAFunction == Flip /\ moved' = (plus'[bit + 2] = 3)

RECURSIVE Later(_, _, _)
Later(Test(_), value, k) == IF k = 0 THEN Test(value) ELSE Later(Test, value, k - 1)
ThroughALambda == Flip /\ moved' = Later(LAMBDA value : value' # value, bit, 1)
====
