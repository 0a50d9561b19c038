---- MODULE Functions ----
EXTENDS Integers, Folds

Range(f) == {f[key] : key \in DOMAIN f}
Restrict(f, keys) == [key \in keys |-> f[key]]
RestrictDomain(f, Keep(_)) == Restrict(f, {key \in DOMAIN f : Keep(key)})
RestrictValues(f, Keep(_)) == RestrictDomain(f, LAMBDA key : Keep(f[key]))
IsRestriction(part, whole) == \A key \in DOMAIN part : key \in DOMAIN whole /\ part[key] = whole[key]
Pointwise(f, g, op(_, _)) == [key \in DOMAIN f |-> op(f[key], g[key])]
Inverse(f, from, to) == LET hit == Range(f) IN [y \in to |-> CHOOSE x \in from : y \notin hit \/ f[x] = y]
AntiFunction(f) == [y \in Range(f) |-> CHOOSE x \in DOMAIN f : f[x] = y]
IsInjective(f) == \A x, y \in DOMAIN f : x = y \/ f[x] # f[y]

Injection(from, to) == {f \in [from -> to] : IsInjective(f)}
Surjection(from, to) == {f \in [from -> to] : to \subseteq Range(f)}
Bijection(from, to) == {f \in [from -> to] : IsInjective(f) /\ to \subseteq Range(f)}
ExistsInjection(from, to) == \E f \in [from -> to] : IsInjective(f)
ExistsSurjection(from, to) == \E f \in [from -> to] : to \subseteq Range(f)
ExistsBijection(from, to) == \E f \in [from -> to] : IsInjective(f) /\ to \subseteq Range(f)

FoldFunctionOnSet(op(_, _), base, f, keys) == fold(LAMBDA result, key : op(f[key], result), base, keys)
FoldFunction(op(_, _), base, f) == FoldFunctionOnSet(op, base, f, DOMAIN f)
SumFunctionOnSet(f, keys) == fold(LAMBDA sum, key : sum + f[key], 0, keys)
SumFunction(f) == SumFunctionOnSet(f, DOMAIN f)
====
