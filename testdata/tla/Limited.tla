\* check --config=LimitedAtTheSource.cfg --inv=Low => violation 3
\* check --config=LimitedTwice.cfg => ok
\* An action constraint with no prime is tested where a step starts. A false constraint settles an undefined one.
---- MODULE Limited ----
EXTENDS Integers
VARIABLE n

Init == n = 0
Next == n' = n + 1

Early == n < 2
Low == n < 3

UndefinedAtTwo == 1 \div (2 - n) >= 0
FalseIntoTwo == n' # 2
====
