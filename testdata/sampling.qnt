module sampling {
  pure val LIMIT = 3
  assume roomy = LIMIT > 3
  var n: int
  var noise: int
  action init = all { n' = q::debug("start", 0), noise' = 0 }
  action step = all { n' = q::debug("next", n + 1), noise' = n }
  invariant small = n < LIMIT
  val signed = n >= 0
  observation two = n == 2
  run stepTest = init.then(step).expect(n == 1)
}
