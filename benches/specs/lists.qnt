// A channel that keeps its order, and carries any of N values.
module lists {
  const N: int

  var sent: List[int]
  var channel: List[int]
  var received: List[int]

  action init = all { sent' = [], channel' = [], received' = [] }

  action send = {
    nondet value = 1.to(N).oneOf()
    all { sent' = sent.append(value), channel' = channel.append(value), received' = received }
  }
  action receive = all {
    channel != [],
    received' = received.append(channel.head()),
    channel' = channel.tail(),
    sent' = sent,
  }

  action step = any { send, receive }

  val safe = received.concat(channel) == sent
  val goal = received == [N, 1]
}

module n2 { import lists(N = 2).* }
module n16 { import lists(N = 16).* }
module n128 { import lists(N = 128).* }
