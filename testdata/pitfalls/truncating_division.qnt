// check --invariant=inv --max-steps=6 => violation 4
module truncating_division {
  var debt: int
  action init = debt' = 1
  action step = debt' = debt - 1
  val inv = debt / 3 >= 0 and (debt < 0 implies debt % 3 <= 0)
}
