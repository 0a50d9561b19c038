\* check --temporal=Prop --length=8 --no-deadlock => violation 3
---- MODULE always_without_a_loop ----
EXTENDS Integers

VARIABLES
  \* @type: Int;
  epoch

Init == epoch = 10
Next == epoch' = epoch + 5
Prop == [](epoch < 25)
====
