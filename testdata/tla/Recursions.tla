\* check --inv=Coprime --no-deadlock => violation 2
\* check --inv=Unread --no-deadlock => violation 1
\* check --inv=Short --no-deadlock => violation 4
\* Recursion on two arguments that depend on the state, and on one that is undefined but never read.
---- MODULE Recursions ----
EXTENDS Integers, Sequences
VARIABLES a, b, history

RECURSIVE Gcd(_, _), Count(_, _)
Gcd(x, y) == IF y = 0 THEN x ELSE Gcd(y, x % y)
Count(stop, n) == IF stop THEN 0 ELSE IF n = 0 THEN 1 ELSE Count(stop, n - 1)

Init == a = 1 /\ b = 1 /\ history = <<>>
Next == /\ \/ a' = a + 1 /\ b' = b
           \/ b' = b + 1 /\ a' = a
        /\ history' = Append(history, a)

Coprime == Gcd(a, b) = 1
Unread == Count(a = 2, <<5, 6, 7>>[IF a = 2 THEN 9 ELSE 1 + (b % 3)]) = 1
Short == history \in UNION {[1..n -> 1..1000] : n \in 0..3}
====
