---- MODULE Randomization ----
\* Every operator of this module is a primitive.
====
