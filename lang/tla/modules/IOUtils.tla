---- MODULE IOUtils ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

atoi(text) == fold(LAMBDA n, i : 10 * n + (CHOOSE d \in 0..9 : ToString(d) = SubSeq(text, i, i)), 0, 1..Len(text))
====
