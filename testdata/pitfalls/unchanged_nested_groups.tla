\* check --inv=Inv --length=8 --no-deadlock => violation 3
---- MODULE unchanged_nested_groups ----
EXTENDS Integers

VARIABLES
  \* @type: Int;
  sent,
  \* @type: Bool;
  open,
  \* @type: Int;
  acked,
  \* @type: Str;
  mode,
  \* @type: Int;
  clock

sender == <<sent, open>>
receiver == <<acked, mode>>
link == <<sender, receiver>>
Init == sent = 0 /\ open = TRUE /\ acked = 0 /\ mode = "idle" /\ clock = 0
Tick == clock < 2 /\ clock' = clock + 1 /\ UNCHANGED link
Send == sent < 1 /\ sent' = sent + 1 /\ UNCHANGED <<open, receiver, clock>>
Next == Tick \/ Send
Inv == open /\ acked = 0 /\ mode = "idle" /\ sent + clock < 3
====
