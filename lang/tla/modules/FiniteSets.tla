---- MODULE FiniteSets ----
\* Every operator of this module is a primitive.
====
