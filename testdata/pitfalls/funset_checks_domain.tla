\* check --inv=Inv --length=8 --no-deadlock => violation 1
---- MODULE funset_checks_domain ----
EXTENDS Integers

VARIABLES
  \* @type: Str -> Int;
  quota

Users == {"u", "v", "w"}
Init == quota = [u \in Users |-> 1]
Next == \E gone \in DOMAIN quota : quota' = [u \in DOMAIN quota \ {gone} |-> quota[u]]
Inv == quota \in [Users -> 0..1]
====
