// check --invariant=settledLater,untaken => ok
// check --step=disabledLater => ok
// check --step=hiddenByChoice => error 0
// An undefined operation does not matter where something else settles the result, in any order.
module undefined_but_settled {
  var n: int

  action init = n' = 0
  action step = n' = (n + 1) % 3
  action disabledLater = any { all { n' = 2 / n, n != 0 }, n' = 1 }
  action hiddenByChoice = any { n' = 1, n' = 2 / n }

  val settledLater = 6 / n > 0 or n == 0
  val untaken = { val quotient = 6 / n  if (n == 0) true else quotient > 0 }
}
