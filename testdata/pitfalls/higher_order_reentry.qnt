// check --invariant=inv --max-steps=6 => violation 2
module higher_order_reentry {
  pure def total(xs: List[int], weight: int => int): int =
    xs.foldl(0, (sum, x) => weight(x) + sum + x)
  var n: int
  action init = n' = 0
  action step = n' = n + 1
  // The inner call gives 30 + 2 * x, so the outer one gives 63 + 3 * n.
  val inv = total([1, n], x => total([10, 20], _ => x)) != 69
}
