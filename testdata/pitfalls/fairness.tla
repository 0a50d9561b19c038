\* check --config=fairness_unfair_opens.cfg => violation 0
\* check --config=fairness_weak_opens.cfg => ok
\* check --config=fairness_weak_finishes.cfg => violation 1
\* check --config=fairness_strong_finishes.cfg => ok
---- MODULE fairness ----
VARIABLES open, done
vars == <<open, done>>
Init == open = FALSE /\ done = FALSE
Toggle == open' = ~open /\ UNCHANGED done
Finish == open /\ ~done /\ done' = TRUE /\ UNCHANGED open
Next == Toggle \/ Finish
Unfair == Init /\ [][Next]_vars
Weak == Unfair /\ WF_vars(Toggle) /\ WF_vars(Finish)
Strong == Unfair /\ WF_vars(Toggle) /\ SF_vars(Finish)
Opens == <>open
Finishes == <>done
====
