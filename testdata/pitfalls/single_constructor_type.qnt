// check --invariant=inv --max-steps=6 => violation 1
module single_constructor_type {
  type Ticket = Numbered(int)
  var desk: { serving: Ticket, issued: Ticket }
  action init = desk' = { serving: Numbered(0), issued: Numbered(0) }
  action step = {
    nondet n = 0.to(2).oneOf()
    desk' = { ...desk, issued: Numbered(n) }
  }
  val inv = desk.serving == Numbered(0) and desk.issued == desk.serving
}
