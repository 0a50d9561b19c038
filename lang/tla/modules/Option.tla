---- MODULE Option ----
EXTENDS Apalache, Variants

Some(value) == [Some |-> value]
None == [None |-> UNIT]
IsSome(option) == "Some" \in DOMAIN option
IsNone(option) == "None" \in DOMAIN option
OptionCase(option, some(_), none(_)) == IF IsSome(option) THEN some(option.Some) ELSE none(UNIT)
OptionFlatMap(F(_), option) == IF IsSome(option) THEN F(option.Some) ELSE None
OptionMap(F(_), option) == IF IsSome(option) THEN Some(F(option.Some)) ELSE None
OptionGetOrElse(option, default) == IF IsSome(option) THEN option.Some ELSE default
OptionToSeq(option) == IF IsSome(option) THEN <<option.Some>> ELSE <<>>
OptionToSet(option) == IF IsSome(option) THEN {option.Some} ELSE {}
OptionGuess(S) == IF S = {} THEN None ELSE Some(Guess(S))
OptionFunApp(f, option) == OptionMap(LAMBDA key : f[key], option)
OptionPartialFun(f, missing) == [key \in DOMAIN f \cup missing |-> IF key \in missing THEN None ELSE Some(f[key])]
====
