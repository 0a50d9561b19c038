// check --invariant=inv --max-steps=6 => violation 3
module limits {
  pure val unit = 5
  pure val ceiling = 4 * unit
}

module import_keeps_its_scope {
  import limits.ceiling
  pure val unit = 1
  var load: int
  action init = load' = 0
  action step = load' = load + 10 * unit
  val inv = load <= ceiling
}
