\* check => error 0
---- MODULE FalseAssumption ----
EXTENDS Naturals
VARIABLE n
ASSUME Ordered == 2 < 1
Init == n = 0
Next == n' = n
====
