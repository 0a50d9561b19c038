\* check --inv=Inv --length=8 --no-deadlock => violation 2
---- MODULE div_negative_divisor ----
EXTENDS Integers

VARIABLES
  \* @type: Int;
  share

Init == share = -5
Next == share < -3 /\ share' = share + 1
Inv == /\ share \div 2 = (share - (share % 2)) \div 2
       /\ share % 2 \in {0, 1}
       /\ 11 \div share > -4
====
