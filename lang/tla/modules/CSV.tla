---- MODULE CSV ----
\* Every operator of this module is a primitive.
====
