// check --invariant=inv --max-steps=6 => violation 2
module fold_with_named_operator {
  pure def minus(a: int, b: int): int = a - b
  pure def times(a: int, b: int): int = a * b
  var tape: List[int]
  action init = tape' = []
  action step = {
    nondet d = Set(2, 5).oneOf()
    tape' = tape.append(d)
  }
  val digits = tape.indices().map(i => tape[i])
  val inv = not(and {
    tape.foldl(0, minus) == -7,
    tape.foldr(0, minus) == 3,
    digits.fold(1, times) == 10,
  })
}
