---- MODULE Bags ----
EXTENDS TLC
LOCAL INSTANCE Naturals

EmptyBag == <<>>
IsABag(B) == \A e \in DOMAIN B : B[e] \in Nat /\ B[e] > 0
BagToSet(B) == DOMAIN B
SetToBag(S) == [e \in S |-> 1]
BagIn(e, B) == e \in DOMAIN B
CopiesIn(e, B) == IF e \in DOMAIN B THEN B[e] ELSE 0
BagCardinality(B) == fold(LAMBDA n, e : n + B[e], 0, DOMAIN B)
A (+) B == [e \in DOMAIN A \cup DOMAIN B |-> CopiesIn(e, A) + CopiesIn(e, B)]
A (-) B == [e \in {d \in DOMAIN A : A[d] > CopiesIn(d, B)} |-> A[e] - CopiesIn(e, B)]
A \sqsubseteq B == \A e \in DOMAIN A : e \in DOMAIN B /\ A[e] <= B[e]
BagUnion(S) == fold((+), <<>>, S)
BagOfAll(F(_), B) == fold(LAMBDA image, e : image (+) (F(e) :> B[e]), <<>>, DOMAIN B)
SubBag(B) == fold(LAMBDA bags, e : bags \cup {put(b, e, n) : b \in bags, n \in 1..B[e]}, {<<>>}, DOMAIN B)
====
