---- MODULE BagsExt ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Bags
LOCAL INSTANCE Folds

BagAdd(B, x) == put(B, x, CopiesIn(x, B) + 1)
BagRemove(B, x) == B (-) (x :> 1)
BagRemoveAll(B, x) == [other \in DOMAIN B \ {x} |-> B[other]]
LOCAL Repeated(op(_, _), base, x, times) == fold(LAMBDA result, copy : op(result, x), base, 1..times)
FoldBag(op(_, _), base, B) == fold(LAMBDA result, x : Repeated(op, result, x, B[x]), base, DOMAIN B)
MapThenFoldBag(op(_, _), base, image(_), choose(_), B) ==
    MapThenFoldSet(op, base, LAMBDA x : Repeated(op, base, image(x), B[x]), choose, DOMAIN B)
SumBag(B) == fold(LAMBDA sum, x : sum + x * B[x], 0, DOMAIN B)
ProductBag(B) == fold(LAMBDA product, x : product * x ^ B[x], 1, DOMAIN B)
====
