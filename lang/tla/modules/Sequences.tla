---- MODULE Sequences ----
\* Every operator of this module is a primitive.
====
