// check --invariant small => violation 2
module runs {
  var n: int
  action init = n' = 0
  action add(k) = all { k > 0, n' = n + k }
  action step = { nondet k = 1.to(3).oneOf() add(k) }
  val small = n < 6

  run addTwice(k) = add(k).then(add(k))
  run chainTest = init.then(addTwice(2)).expect(n == 4).then(add(1)).expect(n == 5)
  run repsTest = init.then(3.reps(i => add(i + 1))).expect(n == 6)
  run disabledTest = init.then(add(0).fail())
  run argumentIsReadOnceTest = init.then(add(1)).then(addTwice(n)).expect(n == 3)
  run pickLastsTest = { nondet k = 1.to(9).oneOf() init.then(addTwice(k)).expect(n == 2 * k) }

  run expectFails = init.then(add(1)).expect(n == 2)
  run thenFails = init.then(add(0)).then(add(1))
  run assertFails = init.then(all { assert(n == 1), add(1) })
  run sometimesFails = init.then(step).expect(n < 3)
}
