// check --invariant=inOrder --max-steps=6 => ok
// check --invariant=short => violation 6
module growing_queue {
  var queue: List[int]
  var received: List[int]
  var counter: int

  action init = all { queue' = [], received' = [], counter' = 0 }
  action send = all { queue' = queue.append(counter), counter' = counter + 1, received' = received }
  action receive = all { queue != [], queue' = queue.tail(), received' = received.append(queue.head()), counter' = counter }
  action step = any { send, receive }

  val inOrder = received.concat(queue) == range(0, counter)
  val short = received.length() < 3
}
