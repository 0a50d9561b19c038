---- MODULE Bitwise ----
\* On natural numbers, and undefined on others.
LOCAL INSTANCE Integers

RECURSIVE Common(_, _), Ones(_)
LOCAL Common(a, b) == IF a <= 0 \/ b <= 0 THEN 0 ELSE 2 * Common(a \div 2, b \div 2) + (a % 2) * (b % 2)
LOCAL Ones(n) == IF n <= 0 THEN 0 ELSE 2 * Ones(n \div 2) + 1

LOCAL Natural(n) == CASE n >= 0 -> n

a & b == Common(Natural(a), Natural(b))
a | b == a + b - (a & b)
a ^^ b == a + b - 2 * (a & b)
Not(n) == Ones(Natural(n)) - n
shiftR(n, places) == Natural(n) \div 2 ^ places
====
