// check --init=warmedUp --invariant='n != 13' => violation 0
// check --init=warmedUp --invariant='n != 3' => violation 0
// check --init=warmedUp --invariant='n >= 3' => ok
// check --init=warmedUp --invariant='n != 5' => violation 2
// check --init=mistaken => error 0
// check --init=blocked => error 0
// check --init=filtered --invariant='n >= 10' => ok
// check --init=nested => rejected
// check --init=captured => rejected
// An initial condition may be a script. Every path through it counts.
module scripted_init {
  var n: int

  action init = any { n' = 0, n' = 10 }
  action add(k) = n' = n + k
  action step = add(1)
  action large = all { n >= 10, n' = n }

  run counted(rounds) = rounds.reps(i => add(i))
  run warmedUp = init.then(counted(3)).expect(n >= 3)
  run mistaken = init.expect(n == 0)
  run blocked = init.then(large).then(step)
  run filtered = init.then(large)
  run nested = any { init.then(step), init }
  run captured = init.then(counted(n))
}
