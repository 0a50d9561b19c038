// check --main=fine => ok
// check --main=broken --invariant='at == 1' => violation 0
// check --main=fine --init=impossible => error 0
// A false assumption only warns. An initial condition that nothing satisfies must never pass for ok.
module ring {
  const SIZE: int
  assume positive = SIZE > 0

  var at: int
  action init = at' = 0
  action impossible = all { SIZE < 0, at' = 0 }
  action step = at' = if (at + 1 < SIZE) at + 1 else 0
}

module fine { import ring(SIZE = 3).* }
module broken { import ring(SIZE = 0).* }
module unsettled {
  import ring(SIZE = 3).*
  assume undefined = 1 / 0 == 0
  assume endless = Nat.forall(n => n >= 0)
}
