//! Keywords, punctuation and operators, with their spellings and precedence.

use bmc_ir::Map;
use std::sync::LazyLock;

/// Where an operator stands. Precedence is a range, and operators whose ranges overlap need parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    None,
    Prefix { low: u8, high: u8 },
    Infix { low: u8, high: u8, chains: bool },
    Postfix,
}

/// A fixed token, by the first of its spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub name: &'static str,
    pub fixity: Fixity,
}

const fn chain(low: u8, high: u8) -> Fixity {
    Fixity::Infix { low, high, chains: true }
}

const fn infix(low: u8, high: u8) -> Fixity {
    Fixity::Infix { low, high, chains: false }
}

/// The unary minus, which is written `-` where it is applied.
pub const NEGATION: Mark = Mark { name: "-.", fixity: Fixity::Prefix { low: 12, high: 12 } };

/// Marks are separated by spaces, and the spellings of one mark by backquotes.
const MARKS: &[(Fixity, &str)] = &[
    (
        Fixity::None,
        "ASSUME`ASSUMPTION`AXIOM BY CASE CHOOSE CONSTANT`CONSTANTS DEF`DEFS DEFINE ELSE EXCEPT EXTENDS HAVE HIDE IF IN \
         INSTANCE LAMBDA LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER PICK PROOF PROVE QED RECURSIVE SUFFICES TAKE \
         THEN THEOREM`LEMMA`PROPOSITION`COROLLARY USE VARIABLE`VARIABLES WITH WITNESS WF_ SF_",
    ),
    (Fixity::None, r"( ) [ ] ]_ { } <<`⟨`〈 >>`⟩`〉 >>_`⟩_`〉_ , : ::`∷ . ! @ _ ==`≜ <-`←`⟵ ->`→`⟶ |->`↦`⟼"),
    (Fixity::None, r"\A`\forall`∀ \E`\exists`∃ \AA`∀∀ \EE`∃∃"),
    (Fixity::Prefix { low: 4, high: 4 }, r"~`\lnot`\neg`¬"),
    (Fixity::Prefix { low: 4, high: 15 }, "ENABLED UNCHANGED []`□ <>`◇`⋄"),
    (Fixity::Prefix { low: 10, high: 13 }, "SUBSET UNION DOMAIN"),
    (NEGATION.fixity, NEGATION.name),
    (Fixity::Postfix, "' ^+`⁺ ^* ^#"),
    (infix(1, 1), "=>`⇒`⟹"),
    (infix(2, 2), r"<=>`\equiv`≡`⇔`⟺ ~>`↝`⇝ -+->`⇸`⥅"),
    (chain(3, 3), r"/\`\land`∧ \/`\lor`∨"),
    (
        infix(5, 5),
        r"= #`/=`≠ < > <=`=<`\leq`≤ >=`\geq`≥ \in`∈ \notin`∉ \subseteq`⊆ \subset`⊂ \supseteq`⊇ \supset`⊃ :=`≔ ::=`⩴
          -|`⊣ |-`⊢ |=`⊨ =|`⫤ \approx`≈ \asymp`≍ \cong`≅ \doteq`≐ \gg`≫ \ll`≪ \prec`≺ \preceq`⪯ \propto`∝ \sim`∼
          \simeq`≃ \sqsubset`⊏ \sqsubseteq`⊑ \sqsupset`⊐ \sqsupseteq`⊒ \succ`≻ \succeq`⪰",
    ),
    (chain(5, 14), r"\cdot`⋅"),
    (chain(6, 6), "@@"),
    (infix(7, 7), ":> <:"),
    (chain(8, 8), r"\ \cap`\intersect`∩ \cup`\union`∪"),
    (infix(9, 9), "..`‥ ...`…"),
    (infix(9, 13), "!!`‼"),
    (chain(9, 13), r"## $ $$ ??`⁇ \sqcap`⊓ \sqcup`⊔ \uplus`⊎"),
    (infix(9, 14), r"\wr`≀"),
    (chain(10, 10), r"+ ++ (+)`\oplus`⊕"),
    (infix(10, 11), r"%`\mod"),
    (chain(10, 11), "%% | ||`‖"),
    (chain(10, 13), r"\X`\times`×"),
    (chain(11, 11), r"- -- (-)`\ominus`⊖"),
    (chain(13, 13), r"* ** & && (.)`\odot`⊙ (\X)`\otimes`⊗ \o`\circ`∘ \bigcirc`◯ \bullet`● \star`⋆"),
    (infix(13, 13), r"/ // \div`÷ (/)`\oslash`⊘"),
    (infix(14, 14), "^ ^^"),
];

static SPELLINGS: LazyLock<Map<&'static str, Mark>> = LazyLock::new(|| {
    let mut spellings = Map::with_capacity_and_hasher(400, Default::default());
    for &(fixity, marks) in MARKS {
        for mark in marks.split_ascii_whitespace() {
            let name = mark.split('`').next().unwrap_or(mark);
            spellings.extend(mark.split('`').map(|spelling| (spelling, Mark { name, fixity })));
        }
    }
    spellings
});

/// The mark with this spelling.
pub fn mark(spelling: &str) -> Option<&'static Mark> {
    SPELLINGS.get(spelling)
}

/// How many operands the operator with this name takes, if the name is that of a prefix, infix or postfix operator.
pub fn operator_arity(name: &str) -> Option<usize> {
    match mark(name)?.fixity {
        Fixity::None => None,
        Fixity::Infix { .. } => Some(2),
        Fixity::Prefix { .. } | Fixity::Postfix => Some(1),
    }
}
