---- MODULE Limits ----
Most == 4
====
