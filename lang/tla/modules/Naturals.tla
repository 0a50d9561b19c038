---- MODULE Naturals ----
\* Every operator of this module is a primitive.
====
