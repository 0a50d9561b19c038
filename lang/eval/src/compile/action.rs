//! From actions to code, and which definition gives a step its name.

use super::{Compiler, Name};
use crate::code::{Act, Pick, Timing};
use crate::ops::set::EAGER_MEMBERS;
use bmc_ir::{Action, Dialect, with_stack};

/// Whether the next definition on a path names the step.
///
/// Quint names a step by the first definition after the last choice. TLC names it by the last definition before the
/// first conjunction, and we also look through a conjunction in which only one part assigns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    Open,
    AfterChoice,
    Closed,
}

impl Compiler<'_> {
    pub fn action(&mut self, action: &Action, initial: bool) -> Vec<Act> {
        self.sequence(action, initial, Naming::Open)
    }

    fn sequence(&mut self, action: &Action, initial: bool, naming: Naming) -> Vec<Act> {
        let mut acts = Vec::new();
        self.append(action, initial, naming, &mut acts);
        acts
    }

    fn append(&mut self, action: &Action, initial: bool, naming: Naming, acts: &mut Vec<Act>) {
        let sequence = |compiler: &mut Self, part: &Action| with_stack(|| compiler.sequence(part, initial, naming));
        let act = match action {
            Action::Guard(test) => Act::Guard(self.expr(test)),
            Action::Assign(variable, value) => Act::Assign(variable.0 as usize, self.expr(value)),
            Action::All(parts) => return with_stack(|| self.append_all(parts, initial, naming, acts)),
            Action::Named(name, _, body) => {
                let mut inner = naming;
                if naming == Naming::Open {
                    acts.push(Act::Name(name.clone()));
                    inner = if self.program.model().dialect == Dialect::Quint { Naming::AfterChoice } else { naming };
                }
                return with_stack(|| self.append(body, initial, inner, acts));
            }
            Action::Any(parts) => {
                let naming = if naming == Naming::Closed { naming } else { Naming::Open };
                Act::Any(parts.iter().map(|part| with_stack(|| self.sequence(part, initial, naming))).collect())
            }
            Action::Pick { id, shown_as, local, set, body } => {
                let body = self.under([Name::plain(*local)], |compiler| sequence(compiler, body));
                Act::Pick(
                    Pick { id: *id, shown_as: shown_as.clone(), set: self.collection(set, EAGER_MEMBERS), body }.into(),
                )
            }
            Action::If(test, then, otherwise) => {
                Act::If(self.expr(test), sequence(self, then), sequence(self, otherwise))
            }
            Action::Match(variant, arms, default) => {
                Act::Match(self.cases(variant, arms, default.as_deref(), sequence))
            }
            Action::Let(local, value, body) => {
                let (mut argument, name) = self.binding(*local, value, initial);
                if name.volatile.is_some() {
                    argument.timing = Timing::Volatile;
                }
                Act::Let(argument, self.under([name], |compiler| sequence(compiler, body)))
            }
        };
        acts.push(act);
    }

    fn append_all(&mut self, parts: &[Action], initial: bool, naming: Naming, acts: &mut Vec<Act>) {
        let assigning = parts.iter().filter(|part| !matches!(part, Action::Guard(_))).count();
        let mut naming = match self.program.model().dialect {
            Dialect::Quint => naming,
            Dialect::Tla if assigning > 1 || naming == Naming::Closed => Naming::Closed,
            Dialect::Tla => Naming::AfterChoice,
        };
        for part in parts {
            self.append(part, initial, naming, acts);
            if naming == Naming::Open && has_name(part) {
                naming = Naming::AfterChoice;
            }
        }
    }
}

fn has_name(action: &Action) -> bool {
    matches!(action, Action::Named(..)) || with_stack(|| action.parts().into_iter().any(has_name))
}
