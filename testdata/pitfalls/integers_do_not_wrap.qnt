// check --invariant=inv --max-steps=6 => violation 4
module integers_do_not_wrap {
  var supply: int
  action init = supply' = 2^40
  action step = supply' = supply * 2^30
  val inv = supply > 0 and supply < 2^150
}
