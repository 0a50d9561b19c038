module counter {
  type Light = Off | On(int)
  pure val BIG = 123456789012345678901234567890

  var n: int
  var light: Light

  action init = all { n' = 0, light' = Off }
  action up = all { n < 3, n' = n + 1, light' = On(n * BIG) }
  action reset = all { n' = 0, light' = Off }
  action step = any { up, reset }
  action divide = all { n' = 1 / n, light' = light }

  val small = n < 3
  val inRange = n >= 0 and n <= 3
  val typed = n.in(0.to(3)) and light == if (n == 0) Off else On((n - 1) * BIG)
  val notInductive = n.in(0.to(2)) and light == Off
  temporal reachesThree = eventually(n == 3)
  temporal staysInRange = always(inRange)

  observation two = n == 2
  observation four = n == 4

  // No solver shows in a lifetime that 30 pigeons do not fit 29 holes.
  action seatPigeons = {
    nondet hole = 1.to(30).setOfMaps(1.to(29)).oneOf()
    all { tuples(1.to(30), 1.to(30)).forall(((a, b)) => a == b or hole.get(a) != hole.get(b)), init }
  }
}
