---- MODULE Combinatorics ----
EXTENDS Naturals

factorial[n \in Nat] == fold( *, 1, 1..n)
choose(n, k) == IF k > n THEN 0 ELSE factorial[n] \div (factorial[n - k] * factorial[k])
====
