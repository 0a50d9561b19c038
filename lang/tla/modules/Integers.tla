---- MODULE Integers ----
EXTENDS Naturals
====
