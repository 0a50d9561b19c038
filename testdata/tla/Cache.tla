\* check => ok
\* check --inv=NeverStale => violation 3
\* Values of mixed sorts: a model value, integers, and records of two shapes in one set.
---- MODULE Cache ----
EXTENDS Naturals
CONSTANTS Keys, Nil
VARIABLES store, cache, requests

Init == store = [k \in Keys |-> 0] /\ cache = [k \in Keys |-> Nil] /\ requests = {}

Ask == \E k \in Keys : \E r \in {[op |-> "get", key |-> k], [op |-> "put", key |-> k, val |-> 1]} :
         requests = {} /\ requests' = {r} /\ UNCHANGED <<store, cache>>
Serve(r) == /\ requests' = requests \ {r}
            /\ IF r.op = "get" THEN cache' = [cache EXCEPT ![r.key] = store[r.key]] /\ UNCHANGED store
                               ELSE store' = [store EXCEPT ![r.key] = r.val] /\ UNCHANGED cache
Next == Ask \/ \E r \in requests : Serve(r)

TypeOK == cache \in [Keys -> Nat \cup {Nil}]
NeverStale == \A r \in requests : r.op = "put" => cache[r.key] = Nil
====
