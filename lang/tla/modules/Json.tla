---- MODULE Json ----
\* Every operator of this module is a primitive.
====
