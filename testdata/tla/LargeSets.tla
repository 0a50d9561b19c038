\* check --inv=UnaskedMember => error 0
\* check --inv=GuardedMember => ok
\* check --inv=TooLargeToList => ok
\* check --inv=PastTheCapacity => violation 0
\* check --inv=ForkingRecursion => ok
\* check --inv=Infinite => ok
\* Sets that stay rules, and recursions that are cut, give what the evaluator gives.
---- MODULE LargeSets ----
EXTENDS Integers, Sequences, FiniteSets
VARIABLE n

Init == n \in {-1, 4, 3000}
Next == UNCHANGED n

UnaskedMember == n \in {k \in -1..3000 : 1 \div (k - 7) < 9}
GuardedMember == n \in {k \in -1..3000 : k = 7 \/ 1 \div (k - 7) < 9}
TooLargeToList == n \in {k \in -1..10^9 : 1 \div (k - 7) < 9}

PastTheCapacity == IF n = 4 THEN 1 \div (n - 4) = 0 ELSE \A k \in (n - 1500)..n : k < 1600 \/ n < 0

RECURSIVE Leaves(_)
Leaves(k) == IF k \in {0, 1} THEN 1 ELSE Leaves(k - 1) + Leaves(k - 2)
ForkingRecursion == n \in 0..9 => Leaves(IF n > 9 THEN 0 ELSE n) = 5

Infinite == /\ Nat \ {0} # {n}
            /\ ~IsFiniteSet(Seq({n}) \cup Nat)
            /\ Seq({n}) \subseteq Seq({n, 0})
            /\ UNION SUBSET (1..40) = 1..40
====
