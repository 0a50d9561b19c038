---- MODULE DyadicRationals ----
\* Fractions in lowest terms whose denominator is a power of two.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

RECURSIVE Lowest(_, _)
LOCAL Lowest(num, den) == IF num % 2 = 0 /\ den % 2 = 0 THEN Lowest(num \div 2, den \div 2) ELSE [num |-> num, den |-> den]

Zero == [num |-> 0, den |-> 1]
One == [num |-> 1, den |-> 1]
IsDyadicRational(r) == r.den > 0 /\ Lowest(0, r.den).den = 1
Add(a, b) == Lowest(a.num * b.den + b.num * a.den, a.den * b.den)
Half(r) == Lowest(r.num, 2 * r.den)
PrettyPrint(r) == IF r \in {Zero, One} THEN ToString(r.num) ELSE ToString(r.num) \o "/" \o ToString(r.den)
====
