//! The modules that are built in. Each has primitives, text in TLA+, or both.

use crate::primitive::{Primitive, infinite_set};
use bmc_ir::{Kind, LazySet, Op};

macro_rules! texts {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../modules/", $name, ".tla")))),*] };
}

/// Modules whose meaning is fixed, so that a user's copy is never read.
const STANDARD: &[(&str, &str)] = texts! {
    "Naturals" "Integers" "Reals" "Sequences" "FiniteSets" "Bags" "TLC" "TLCExt" "Randomization" "Apalache" "Variants"
};

/// Modules that give way to a user's file of the same name.
const COMMUNITY: &[(&str, &str)] = texts! {
    "Option" "Folds" "Functions" "FiniteSetsExt" "SequencesExt" "BagsExt" "Relation" "Graphs" "UndirectedGraphs"
    "DyadicRationals" "Bitwise" "Combinatorics" "IOUtils" "Json" "CSV"
};

/// The libraries of the proof system, with the modules that each passes on. Only proofs use their own names.
const PROOF_LIBRARIES: &[(&str, &[&str])] = &[
    ("TLAPS", &[]),
    ("NaturalsInduction", &["Integers"]),
    ("WellFoundedInduction", &["Integers"]),
    ("FiniteSetTheorems", &["Integers", "FiniteSets", "Functions", "Sequences"]),
    ("FiniteSetsExtTheorems", &["FiniteSetsExt"]),
    ("FoldsTheorems", &["Folds", "FiniteSets"]),
    ("FunctionTheorems", &["Functions", "Integers"]),
    ("SequenceTheorems", &["Sequences", "Functions", "Integers"]),
    ("SequencesExtTheorems", &["SequencesExt"]),
    ("BagsTheorems", &["Bags", "Integers", "FiniteSets"]),
    ("GraphTheorems", &["Graphs"]),
];

/// Definitions that TLC replaces with native code, even in a user's copy of a community module. Most cannot be
/// evaluated as they are written, so the built-in ones replace them here.
const NATIVE: &[(&str, &[&str])] = &[
    ("Functions", &["FoldFunction", "FoldFunctionOnSet"]),
    ("FiniteSetsExt", &["FoldSet", "kSubset", "Quantify"]),
    ("SequencesExt", &["SetToSeq", "SetToSeqs", "FoldSeq", "FoldLeft", "FoldRight", "ReplaceAllSubSeqs"]),
    ("BagsExt", &["FoldBag"]),
    ("Graphs", &["SimplePath", "AreConnectedIn", "IsStronglyConnected"]),
    ("UndirectedGraphs", &["SimplePath", "AreConnectedIn", "ConnectedComponents"]),
    ("Bitwise", &["&", "|", "^^", "Not", "shiftR"]),
];

fn find<T: Copy>(table: &[(&str, T)], module: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == module).map(|(_, entry)| *entry)
}

pub fn is_standard(module: &str) -> bool {
    find(STANDARD, module).is_some()
}

pub fn text(module: &str) -> Option<&'static str> {
    find(STANDARD, module).or_else(|| find(COMMUNITY, module))
}

pub fn proof_library(module: &str) -> Option<&'static [&'static str]> {
    find(PROOF_LIBRARIES, module)
}

pub fn native_definitions(module: &str) -> &'static [&'static str] {
    find(NATIVE, module).unwrap_or_default()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    STANDARD.iter().chain(COMMUNITY).map(|(name, _)| *name)
}

/// A built-in module that defines the name.
pub fn module_defining(name: &str) -> Option<&'static str> {
    let defines =
        |line: &str| line.strip_prefix(name).is_some_and(|rest| rest.starts_with('(') || rest.starts_with(" =="));
    names().find(|module| {
        primitives(module).iter().any(|(primitive, ..)| *primitive == name)
            || text(module).is_some_and(|text| text.lines().any(defines))
    })
}

/// A primitive's name, the arity of each of its parameters, and its meaning.
type Row = (&'static str, &'static [usize], Primitive);

const ONE: &[usize] = &[0];
const TWO: &[usize] = &[0, 0];
const THREE: &[usize] = &[0, 0, 0];

/// What the text of every built-in module may use, and none passes on.
pub fn helpers() -> Vec<Row> {
    vec![
        ("fold", &[2, 0, 0], Primitive::Fold),
        ("sorted", ONE, Primitive::Op(Op::Sorted(Kind::Function))),
        ("reversed", ONE, Primitive::Op(Op::Reverse)),
        ("listsUpTo", TWO, Primitive::Op(Op::Lists(Kind::Function))),
        ("put", THREE, Primitive::Op(Op::Put)),
    ]
}

pub fn primitives(module: &str) -> Vec<Row> {
    let op = Primitive::Op;
    let refuse = |reason, rows: &[(&'static str, &'static [usize])]| -> Vec<Row> {
        rows.iter().map(|&(name, params)| (name, params, Primitive::Refused(reason))).collect()
    };
    let (random, outside, inner) = ("its value is random", "it reaches outside the spec", "it reads TLC's own state");
    match module {
        "Naturals" => vec![
            ("Nat", &[], Primitive::Value(infinite_set(LazySet::Naturals))),
            ("+", TWO, op(Op::Add)),
            ("-", TWO, op(Op::Sub)),
            ("*", TWO, op(Op::Mul)),
            ("^", TWO, op(Op::Pow)),
            ("\\div", TWO, op(Op::DivFloor)),
            ("%", TWO, op(Op::ModFloor)),
            ("<", TWO, op(Op::Lt)),
            ("<=", TWO, op(Op::Le)),
            (">", TWO, Primitive::Swapped(Op::Lt)),
            (">=", TWO, Primitive::Swapped(Op::Le)),
            ("..", TWO, op(Op::Range)),
        ],
        "Integers" => {
            vec![("Int", &[], Primitive::Value(infinite_set(LazySet::Integers))), ("-.", ONE, Primitive::Negative)]
        }
        "Reals" => refuse("real numbers are not supported", &[("Real", &[]), ("Infinity", &[]), ("/", TWO)]),
        "Sequences" => vec![
            ("Seq", ONE, op(Op::Lists(Kind::Function))),
            ("Len", ONE, op(Op::Len)),
            ("\\o", TWO, op(Op::Concat)),
            ("Append", TWO, op(Op::Append)),
            ("Head", ONE, Primitive::Head),
            ("Tail", ONE, op(Op::Tail)),
            ("SubSeq", THREE, op(Op::SubSeq)),
            ("SelectSeq", &[0, 1], Primitive::Select),
        ],
        "FiniteSets" => vec![("Cardinality", ONE, op(Op::Size)), ("IsFiniteSet", ONE, op(Op::IsFinite))],
        "TLC" => vec![
            (":>", TWO, Primitive::Pair),
            ("@@", TWO, op(Op::Overlay)),
            ("Assert", TWO, Primitive::Assert),
            ("ToString", ONE, op(Op::ToText)),
            ("RandomElement", ONE, Primitive::Refused(random)),
            ("JavaTime", &[], Primitive::Refused(outside)),
            ("TLCGet", ONE, Primitive::Refused("it reads TLC's own state; to bound the level, use --max-steps")),
            ("Any", &[], Primitive::Refused("it is not a set")),
        ],
        "TLCExt" => refuse(
            inner,
            &[
                ("Trace", &[]),
                ("CounterExample", &[]),
                ("ToTrace", ONE),
                ("AssertError", TWO),
                ("PickSuccessor", ONE),
                ("TLCModelValue", ONE),
                ("TLCFP", ONE),
                ("TLCGetOrDefault", TWO),
                ("TLCGetAndSet", &[0, 2, 0, 0]),
            ],
        ),
        "Randomization" => {
            refuse(random, &[("RandomSubset", TWO), ("RandomSetOfSubsets", THREE), ("TestRandomSetOfSubsets", THREE)])
        }
        "Apalache" => vec![
            (":=", TWO, op(Op::Eq)),
            ("Gen", ONE, Primitive::Generate),
            ("SetAsFun", ONE, op(Op::FromPairs(Kind::Function))),
            ("ApaFoldSet", &[2, 0, 0], Primitive::Fold),
            ("ApaFoldSeqLeft", &[2, 0, 0], Primitive::Fold),
        ],
        "IOUtils" => refuse(
            outside,
            &[
                ("IOSerialize", THREE),
                ("IODeserialize", TWO),
                ("Serialize", THREE),
                ("Deserialize", TWO),
                ("IOExec", ONE),
                ("IOEnvExec", TWO),
                ("IOExecTemplate", TWO),
                ("IOEnvExecTemplate", THREE),
                ("IOEnv", &[]),
            ],
        ),
        "Json" => {
            let files = [
                ("JsonSerialize", TWO),
                ("JsonDeserialize", ONE),
                ("ndJsonSerialize", TWO),
                ("ndJsonDeserialize", ONE),
            ];
            let texts = [("ToJson", ONE), ("ToJsonArray", ONE), ("ToJsonObject", ONE)];
            [refuse(outside, &files), refuse("values cannot be written as JSON text", &texts)].concat()
        }
        "CSV" => refuse(
            outside,
            &[("CSVWrite", THREE), ("CSVWriteRecord", &[0; 4]), ("CSVRead", THREE), ("CSVRecords", ONE)],
        ),
        _ => Vec::new(),
    }
}
