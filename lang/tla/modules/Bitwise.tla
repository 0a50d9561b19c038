---- MODULE Bitwise ----
\* On natural numbers.
LOCAL INSTANCE Integers

RECURSIVE Common(_, _), Ones(_)
LOCAL Common(a, b) == IF a <= 0 \/ b <= 0 THEN 0 ELSE 2 * Common(a \div 2, b \div 2) + (a % 2) * (b % 2)
LOCAL Ones(n) == IF n <= 0 THEN 0 ELSE 2 * Ones(n \div 2) + 1

a & b == Common(a, b)
a | b == a + b - Common(a, b)
a ^^ b == a + b - 2 * Common(a, b)
Not(n) == Ones(n) - n
shiftR(n, places) == n \div 2 ^ places
====
