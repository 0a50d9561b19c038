//! From actions to code.

use super::{Compiler, Name};
use crate::code::{Act, Pick, Timing};
use crate::ops::set::EAGER_MEMBERS;
use bmc_ir::{Action, Naming, with_stack};

impl Compiler<'_> {
    pub fn action(&mut self, action: &Action, initial: bool) -> Vec<Act> {
        self.sequence(action, initial, &Naming::new(action, self.program.model().dialect))
    }

    fn sequence(&mut self, action: &Action, initial: bool, naming: &Naming) -> Vec<Act> {
        let mut acts = Vec::new();
        self.append(action, initial, naming, &mut acts);
        acts
    }

    fn append(&mut self, action: &Action, initial: bool, naming: &Naming, acts: &mut Vec<Act>) {
        let sequence = |compiler: &mut Self, part: &Action| with_stack(|| compiler.sequence(part, initial, naming));
        let act = match action {
            Action::Guard(test) => Act::Guard(self.expr(test)),
            Action::Assign(variable, value) => Act::Assign(variable.0 as usize, self.expr(value)),
            Action::All(_) | Action::Named(..) => {
                acts.extend(naming.name_of(action).cloned().map(Act::Name));
                return action
                    .parts()
                    .into_iter()
                    .for_each(|part| with_stack(|| self.append(part, initial, naming, acts)));
            }
            Action::Any(parts) => Act::Any(parts.iter().map(|part| sequence(self, part)).collect()),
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
}
