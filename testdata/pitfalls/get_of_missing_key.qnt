// check --invariant=inv --max-steps=6 => error 2
module get_of_missing_key {
  var table: int -> int
  var cursor: int
  action init = all { table' = Map(0 -> 4, 1 -> 6), cursor' = 0 }
  action step = all { table' = table, cursor' = (cursor + 1) % 3 }
  val inv = table.get(cursor) > 0 or table.get(cursor) <= 0
}
