---- MODULE SequencesExt ----
EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC

ToSet(s) == Range(s)
ToBag(s) == fold(LAMBDA bag, x : put(bag, x, CopiesIn(x, bag) + 1), <<>>, s)
SetToSeq(S) == sorted(S)
SetToSeqs(S) == fold(LAMBDA starts, round : UNION {{Append(s, x) : x \in S \ Range(s)} : s \in starts}, {<<>>}, S)
SetToSortSeq(S, before(_, _)) == SortSeq(sorted(S), before)
SetToAllKPermutations(S) == UNION {SetToSeqs(T) : T \in SUBSET S}
TupleOf(S, length) == [1..length -> S]
SeqOf(S, longest) == listsUpTo(S, longest)
BoundedSeq(S, longest) == listsUpTo(S, longest)

Contains(s, x) == \E i \in DOMAIN s : s[i] = x
IsSorted(s, before(_, _)) == \A j \in DOMAIN s : \A i \in 1..(j - 1) : before(s[i], s[j])
Reverse(s) == reversed(s)
Cons(x, s) == <<x>> \o s
Snoc(x, s) == Append(s, x)
Front(s) == SubSeq(s, 1, Len(s) - 1)
Last(s) == s[Len(s)]
SeqMod(a, b) == ((a - 1) % b) + 1

\* These give an index into the whole sequence, or 0.
SelectInSubSeq(s, from, to, Test(_)) == fold(LAMBDA found, i : IF found = 0 /\ Test(s[i]) THEN i ELSE found, 0, from..to)
SelectLastInSubSeq(s, from, to, Test(_)) == fold(LAMBDA found, i : IF Test(s[i]) THEN i ELSE found, 0, from..to)
SelectInSeq(s, Test(_)) == SelectInSubSeq(s, 1, Len(s), Test)
SelectLastInSeq(s, Test(_)) == SelectLastInSubSeq(s, 1, Len(s), Test)

LOCAL Splice(s, at, dropped, new) == SubSeq(s, 1, at - 1) \o new \o SubSeq(s, at + dropped, Len(s))
InsertAt(s, at, x) == Splice(s, at, 0, <<x>>)
ReplaceAt(s, at, x) == [s EXCEPT ![at] = x]
RemoveAt(s, at) == SubSeq(s, 1, at - 1) \o SubSeq(s, at + 1, Len(s))
Remove(s, x) == SelectSeq(s, LAMBDA item : item # x)
RemoveFirstMatch(s, Test(_)) == LET at == SelectInSeq(s, Test) IN IF at = 0 THEN s ELSE RemoveAt(s, at)
RemoveFirst(s, x) == RemoveFirstMatch(s, LAMBDA item : item = x)
ReplaceAll(s, old, new) == [i \in DOMAIN s |-> IF s[i] = old THEN new ELSE s[i]]

LOCAL OccursAt(part, s, at) == at >= 1 /\ at + Len(part) <= Len(s) + 1 /\ SubSeq(s, at, at + Len(part) - 1) = part
IsPrefix(part, s) == Len(part) <= Len(s) /\ SubSeq(s, 1, Len(part)) = part
IsSuffix(part, s) == OccursAt(part, s, Len(s) + 1 - Len(part))
IsStrictPrefix(part, s) == Len(part) < Len(s) /\ IsPrefix(part, s)
IsStrictSuffix(part, s) == Len(part) < Len(s) /\ IsSuffix(part, s)
Prefixes(s) == {SubSeq(s, 1, last) : last \in 0..Len(s)}
Suffixes(s) == {SubSeq(s, first, Len(s)) : first \in 1..(Len(s) + 1)}
SubSeqs(s) == UNION {Prefixes(suffix) : suffix \in Suffixes(s)}
AllSubSeqs(s) == fold(LAMBDA kept, x : kept \cup {Append(t, x) : t \in kept}, {<<>>}, s)
CommonPrefixes(S) == IF S = {} THEN {} ELSE {part \in Prefixes(CHOOSE s \in S : TRUE) : \A s \in S : IsPrefix(part, s)}
LongestCommonPrefix(S) == LET common == CommonPrefixes(S) IN CHOOSE part \in common : Len(part) + 1 = Cardinality(common)

FoldLeft(op(_, _), base, s) == fold(op, base, s)
FoldRight(op(_, _), s, base) == fold(LAMBDA result, x : op(x, result), base, reversed(s))
FoldSeq(op(_, _), base, s) == fold(LAMBDA result, x : op(x, result), base, s)
FoldLeftDomain(op(_, _), base, s) == fold(op, base, DOMAIN s)
FoldRightDomain(op(_, _), s, base) == FoldRight(op, sorted(DOMAIN s), base)

FlattenSeq(parts) == IF Len(parts) = 0 THEN parts ELSE fold(\o, Head(parts), Tail(parts))
Zip(s, t) == [i \in DOMAIN s \cap DOMAIN t |-> <<s[i], t[i]>>]
Interleave(s, t) ==
    CASE Len(s) = Len(t) ->
        IF s = <<>> THEN <<s, t>> ELSE fold(LAMBDA done, i : done \o << <<s[i]>>, <<t[i]>> >>, <<>>, DOMAIN s)

IndexFirstSubSeq(part, s) == CHOOSE at \in 1..(Len(s) + 1) : OccursAt(part, s, at)
ReplaceSubSeqAt(at, new, old, s) == Splice(s, at, Len(old), new)
ReplaceFirstSubSeq(new, old, s) ==
    IF \E at \in 1..(Len(s) + 1) : OccursAt(old, s, at) THEN Splice(s, IndexFirstSubSeq(old, s), Len(old), new) ELSE s
ReplaceAllSubSeqs(new, old, s) ==
    LET scan(so_far, at) ==
            IF at < so_far.next THEN so_far
            ELSE IF Len(old) = 0 THEN [next |-> at + 1, done |-> so_far.done \o new \o SubSeq(s, at, at)]
            ELSE IF OccursAt(old, s, at) THEN [next |-> at + Len(old), done |-> so_far.done \o new]
            ELSE [next |-> at + 1, done |-> so_far.done \o SubSeq(s, at, at)]
    IN IF old = s THEN new ELSE fold(scan, [next |-> 1, done |-> SubSeq(s, 1, 0)], 1..Len(s)).done
====
