//! What users are told about a wrong type.

use super::Checker;
use super::ty::{Head, Label, Ty};
use super::unify::Clash;
use crate::names::suggest;
use bmc_ir::{Diagnostic, Span, Stage};

pub fn type_error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Stage::Type, span, message)
}

pub fn too_large(span: Span) -> Diagnostic {
    type_error(span, "a type here is too large or too deeply nested to check")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn wrong_arity(span: Span, name: &str, wanted: usize, given: usize) -> Diagnostic {
    type_error(span, format!("`{name}` takes {}, but was given {given}", count(wanted, "argument")))
}

fn part_noun(head: &Head) -> &'static str {
    match head {
        Head::Sum => "variant",
        Head::Tuple => "part",
        _ => "field",
    }
}

impl Checker<'_> {
    #[cold]
    pub(super) fn mismatch(&mut self, clash: Clash, expected: &Ty, found: &Ty, span: Span) -> Diagnostic {
        let outer = self.contrast(expected, found);
        let help = match clash {
            Clash::TooLarge => return too_large(span),
            Clash::Infinite => Some("the type would have to contain itself".into()),
            Clash::Missing(head, label) => Some(format!("the {} `{label}` is missing", part_noun(&head))),
            Clash::Extra(head, label) => Some(format!("the {} `{label}` is not expected", part_noun(&head))),
            Clash::Differ(a, b) if self.takes_a_tuple(&a) && b.as_node(&Head::Operator).is_some() => {
                Some("to take a tuple apart, double the parentheses: `((a, b)) => ..`".into())
            }
            Clash::Differ(a, b) => {
                Some(self.contrast(&a, &b)).filter(|inner| *inner != outer).map(|inner| format!("inside them: {inner}"))
            }
        };
        Diagnostic { help, ..type_error(span, format!("mismatched types: {outer}")) }
    }

    fn contrast(&mut self, expected: &Ty, found: &Ty) -> String {
        format!("expected `{}`, found `{}`", self.unifier.show(expected), self.unifier.show(found))
    }

    fn takes_a_tuple(&mut self, ty: &Ty) -> bool {
        let Some([param, _]) = ty.as_node(&Head::Operator).map(|operator| &operator.parts[..]) else { return false };
        self.unifier.resolve(param).as_node(&Head::Tuple).is_some()
    }

    fn labels(&mut self, row: &Ty, head: &Head) -> Vec<String> {
        let fields = self.unifier.resolve(row).as_node(head).map(|row| self.unifier.flatten(row).0);
        fields.iter().flatten().map(|(label, _)| label.to_string()).collect()
    }

    #[cold]
    pub(super) fn no_such_part(&mut self, whole: &Ty, head: &Head, label: &Label, span: Span) -> Diagnostic {
        let (noun, labels) = (part_noun(head), self.labels(whole, head));
        let mut fault = type_error(span, format!("`{}` has no {noun} `{label}`", self.unifier.show(whole)));
        if !labels.is_empty() {
            fault = fault.with_help(format!("its {noun}s are `{}`", labels.join("`, `")));
        } else if crate::syntax::Builtin::named(&label.to_string()).is_some() {
            fault = fault.with_help(format!("an operator needs parentheses: `.{label}()`"));
        }
        if *head == Head::Tuple { fault } else { suggest(fault, &label.to_string(), labels.iter().map(String::as_str)) }
    }

    #[cold]
    pub(super) fn uncovered(&mut self, sum: &Ty, covered: &Ty, span: Span) -> Diagnostic {
        let (mut labels, covered) = (self.labels(sum, &Head::Sum), self.labels(covered, &Head::Sum));
        labels.retain(|label| !covered.contains(label));
        type_error(span, format!("this `match` has no case for `{}`", labels.join("`, `")))
            .with_help("add the missing cases, or end with `| _ => ..`")
    }
}
