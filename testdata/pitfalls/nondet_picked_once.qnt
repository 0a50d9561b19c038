// check --invariant=inv --max-steps=6 => ok
module nondet_picked_once {
  var purse: str -> int
  var last: int
  action init = all { purse' = Map("a" -> 5, "b" -> 5), last' = 0 }
  action step = {
    nondet amount = 1.to(3).oneOf()
    all {
      purse' = purse.keys().mapBy(k => if (k == "a") 5 - amount else 5 + amount),
      last' = amount,
    }
  }
  val inv = purse.get("a") + purse.get("b") == 10 and purse.get("b") == 5 + last
}
