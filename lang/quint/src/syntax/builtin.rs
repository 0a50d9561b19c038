//! Quint's built-in operators.

macro_rules! builtins {
    ($($builtin:ident $name:literal $(: $signature:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin { $($builtin,)* }

        impl Builtin {
            pub const NAMES: &[&str] = &[$($name,)*];

            pub fn named(name: &str) -> Option<Builtin> {
                match name {
                    $($name => Some(Builtin::$builtin),)*
                    _ => None,
                }
            }

            /// The type, unless it depends on the number of arguments or on a label among them.
            pub fn signature(self) -> Option<&'static str> {
                match self {
                    $($(Builtin::$builtin => Some($signature),)?)*
                    _ => None,
                }
            }
        }
    };
}

builtins! {
    Bool "Bool": "Set[bool]",
    Int "Int": "Set[int]",
    Nat "Nat": "Set[int]",
    Eq "eq": "(a, a) => bool",
    Neq "neq": "(a, a) => bool",
    Not "not": "(bool) => bool",
    Iff "iff": "(bool, bool) => bool",
    Implies "implies": "(bool, bool) => bool",
    And "and",
    Or "or",
    Ite "ite": "(bool, a, a) => a",
    Add "iadd": "(int, int) => int",
    Sub "isub": "(int, int) => int",
    Mul "imul": "(int, int) => int",
    Div "idiv": "(int, int) => int",
    Mod "imod": "(int, int) => int",
    Pow "ipow": "(int, int) => int",
    Negate "iuminus": "(int) => int",
    Lt "ilt": "(int, int) => bool",
    Gt "igt": "(int, int) => bool",
    Le "ilte": "(int, int) => bool",
    Ge "igte": "(int, int) => bool",
    Set "Set",
    To "to": "(int, int) => Set[int]",
    Exists "exists": "(Set[a], (a) => bool) => bool",
    Forall "forall": "(Set[a], (a) => bool) => bool",
    In "in": "(a, Set[a]) => bool",
    Contains "contains": "(Set[a], a) => bool",
    Union "union": "(Set[a], Set[a]) => Set[a]",
    Intersect "intersect": "(Set[a], Set[a]) => Set[a]",
    Exclude "exclude": "(Set[a], Set[a]) => Set[a]",
    Subseteq "subseteq": "(Set[a], Set[a]) => bool",
    Filter "filter": "(Set[a], (a) => bool) => Set[a]",
    Image "map": "(Set[a], (a) => b) => Set[b]",
    Fold "fold": "(Set[a], b, (b, a) => b) => b",
    Powerset "powerset": "(Set[a]) => Set[Set[a]]",
    Flatten "flatten": "(Set[Set[a]]) => Set[a]",
    AllLists "allLists": "(Set[a]) => Set[List[a]]",
    AllListsUpTo "allListsUpTo": "(Set[a], int) => Set[List[a]]",
    GetOnlyElement "getOnlyElement": "(Set[a]) => a",
    ChooseSome "chooseSome": "(Set[a]) => a",
    OneOf "oneOf": "(Set[a]) => a",
    IsFinite "isFinite": "(Set[a]) => bool",
    Size "size": "(Set[a]) => int",
    Map "Map",
    Get "get": "(a -> b, a) => b",
    Keys "keys": "(a -> b) => Set[a]",
    MapBy "mapBy": "(Set[a], (a) => b) => a -> b",
    SetToMap "setToMap": "(Set[(a, b)]) => a -> b",
    SetOfMaps "setOfMaps": "(Set[a], Set[b]) => Set[a -> b]",
    Update "set": "(a -> b, a, b) => a -> b",
    UpdateBy "setBy": "(a -> b, a, (b) => b) => a -> b",
    Put "put": "(a -> b, a, b) => a -> b",
    List "List",
    Append "append": "(List[a], a) => List[a]",
    Concat "concat": "(List[a], List[a]) => List[a]",
    Head "head": "(List[a]) => a",
    Tail "tail": "(List[a]) => List[a]",
    Length "length": "(List[a]) => int",
    Nth "nth": "(List[a], int) => a",
    Indices "indices": "(List[a]) => Set[int]",
    ReplaceAt "replaceAt": "(List[a], int, a) => List[a]",
    Slice "slice": "(List[a], int, int) => List[a]",
    Range "range": "(int, int) => List[int]",
    Select "select": "(List[a], (a) => bool) => List[a]",
    Foldl "foldl": "(List[a], b, (b, a) => b) => b",
    Foldr "foldr": "(List[a], b, (a, b) => b) => b",
    Record "Rec",
    Field "field",
    FieldNames "fieldNames",
    With "with",
    Tuple "Tup",
    Item "item",
    Tuples "tuples",
    Variant "variant",
    Match "matchVariant",
    Assign "assign": "(a, a) => bool",
    All "actionAll",
    Any "actionAny",
    Then "then": "(bool, bool) => bool",
    Expect "expect": "(bool, bool) => bool",
    Reps "reps": "(int, (int) => bool) => bool",
    Fail "fail": "(bool) => bool",
    Assert "assert": "(bool) => bool",
    Always "always": "(bool) => bool",
    Eventually "eventually": "(bool) => bool",
    Next "next": "(a) => a",
    OrKeep "orKeep": "(bool, a) => bool",
    MustChange "mustChange": "(bool, a) => bool",
    Enabled "enabled": "(bool) => bool",
    WeakFair "weakFair": "(bool, a) => bool",
    StrongFair "strongFair": "(bool, a) => bool",
    LeadsTo "leadsTo": "(bool, bool) => bool",
    Debug "q::debug": "(str, a) => a",
    LastTrace "q::lastTrace": "List[a]",
    Test "q::test": "(int, int, int, bool, bool, bool) => bool",
    TestOnce "q::testOnce": "(int, int, bool, bool, bool) => bool",
    Generate "apalache::generate": "(int) => a",
}

impl Builtin {
    pub fn name(self) -> &'static str {
        Builtin::NAMES[self as usize]
    }

    /// Whether users may not define this name. Quint keeps a few that mean nothing.
    pub fn reserves(name: &str) -> bool {
        Builtin::named(name).is_some() || matches!(name, "applyTo" | "fields" | "of" | "cross" | "difference")
    }

    /// The number of parameters in the signature.
    pub fn arity(self) -> usize {
        let Some(params) = self.signature().and_then(|signature| signature.strip_prefix('(')) else { return 0 };
        let mut depth = 0;
        let starts_param = |c: &char| {
            depth += i32::from(*c == '(') - i32::from(*c == ')');
            depth == 0 && *c == ','
        };
        1 + params.chars().filter(starts_param).count()
    }
}
