---- MODULE TLCExt ----
AssertEq(a, b) == a = b
TLCDefer(value) == TRUE
TLCNoOp(value) == value
TLCCache(value, key) == value
TLCEvalDefinition(value) == value
====
