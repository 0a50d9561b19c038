// check --temporal=weak => violation 1
// check --temporal=strong => ok
module fairness {
  var open: bool
  var done: bool
  action init = all { open' = false, done' = false }
  action toggle = all { open' = not(open), done' = done }
  action finish = all { open, not(done), done' = true, open' = open }
  action step = any { toggle, finish }
  temporal weak = weakFair(finish, Set(done)) implies eventually(done)
  temporal strong = strongFair(finish, Set(done)) implies eventually(done)
}
