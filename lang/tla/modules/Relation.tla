---- MODULE Relation ----
\* A relation is a function from pairs to Booleans. The forms that end in Under take an operator instead.
EXTENDS Naturals, FiniteSets

IsReflexiveUnder(R(_, _), S) == \A a \in S : R(a, a)
IsIrreflexiveUnder(R(_, _), S) == ~\E a \in S : R(a, a)
IsSymmetricUnder(R(_, _), S) == \A a, b \in S : R(a, b) => R(b, a)
IsAntiSymmetricUnder(R(_, _), S) == ~\E a, b \in S : a # b /\ R(a, b) /\ R(b, a)
IsAsymmetricUnder(R(_, _), S) == ~\E a, b \in S : R(a, b) /\ R(b, a)
IsTransitiveUnder(R(_, _), S) == \A a, b \in S : R(a, b) => \A c \in S : R(b, c) => R(a, c)
IsStrictlyPartiallyOrderedUnder(R(_, _), S) == IsAsymmetricUnder(R, S) /\ IsTransitiveUnder(R, S)
IsPartiallyOrderedUnder(R(_, _), S) == IsReflexiveUnder(R, S) /\ IsAntiSymmetricUnder(R, S) /\ IsTransitiveUnder(R, S)
LOCAL Compares(R(_, _), S) == \A a, b \in S : a = b \/ R(a, b) \/ R(b, a)
IsStrictlyTotallyOrderedUnder(R(_, _), S) == IsStrictlyPartiallyOrderedUnder(R, S) /\ Compares(R, S)
IsTotallyOrderedUnder(R(_, _), S) == IsPartiallyOrderedUnder(R, S) /\ Compares(R, S)

IsReflexive(R, S) == IsReflexiveUnder(LAMBDA a, b : R[a, b], S)
IsIrreflexive(R, S) == IsIrreflexiveUnder(LAMBDA a, b : R[a, b], S)
IsSymmetric(R, S) == IsSymmetricUnder(LAMBDA a, b : R[a, b], S)
IsAntiSymmetric(R, S) == IsAntiSymmetricUnder(LAMBDA a, b : R[a, b], S)
IsAsymmetric(R, S) == IsAsymmetricUnder(LAMBDA a, b : R[a, b], S)
IsTransitive(R, S) == IsTransitiveUnder(LAMBDA a, b : R[a, b], S)
IsStrictlyPartiallyOrdered(R, S) == IsStrictlyPartiallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsPartiallyOrdered(R, S) == IsPartiallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsStrictlyTotallyOrdered(R, S) == IsStrictlyTotallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsTotallyOrdered(R, S) == IsTotallyOrderedUnder(LAMBDA a, b : R[a, b], S)

\* Warshall's algorithm.
TransitiveClosure(R, S) ==
    fold(LAMBDA C, via : [a, b \in S |-> C[a, b] \/ (C[a, via] /\ C[via, b])], [a, b \in S |-> R[a, b]], S)
ReflexiveTransitiveClosure(R, S) == TransitiveClosure([a, b \in S |-> a = b \/ R[a, b]], S)
IsConnected(R, S) == LET C == TransitiveClosure(R, S) IN \A a, b \in S : a = b \/ C[a, b]
====
