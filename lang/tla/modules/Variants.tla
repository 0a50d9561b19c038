---- MODULE Variants ----
\* A variant is a record whose only field is its tag.
LOCAL INSTANCE TLC

UNIT == "U_OF_UNIT"
Variant(tag, payload) == tag :> payload
VariantTag(variant) == CHOOSE tag \in DOMAIN variant : TRUE
VariantGetUnsafe(tag, variant) == variant[tag]
VariantGetOrElse(tag, variant, default) == IF tag \in DOMAIN variant THEN variant[tag] ELSE default
VariantFilter(tag, S) == {tagged[tag] : tagged \in {variant \in S : tag \in DOMAIN variant}}
====
