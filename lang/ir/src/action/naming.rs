//! Which definition gives a step its name.
//!
//! Quint names a step by the first definition after the last choice. TLC names it by the last definition before the
//! first conjunction, and we also look through a conjunction in which only one part assigns.

use crate::{Action, Dialect, HashSet, Text, with_stack};

/// The definitions in one action that name the paths through them. Of several on a path, the last counts.
pub struct Naming {
    dialect: Dialect,
    namers: HashSet<usize>,
}

/// Whether the next definition on a path names the step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Open,
    AfterChoice,
    Closed,
}

impl Naming {
    /// The name of a step that no definition names.
    pub const UNNAMED_STEP: &str = "step";

    /// Finds the definitions in `action`.
    pub fn new(action: &Action, dialect: Dialect) -> Naming {
        let mut naming = Naming { dialect, namers: HashSet::default() };
        naming.visit(action, Turn::Open);
        naming
    }

    /// The name that a part of that very action gives, if it gives one.
    pub fn name_of<'a>(&self, part: &'a Action) -> Option<&'a Text> {
        let Action::Named(name, ..) = part else { return None };
        self.namers.contains(&std::ptr::from_ref(part).addr()).then_some(name)
    }

    fn visit(&mut self, action: &Action, turn: Turn) {
        let is_quint = self.dialect == Dialect::Quint;
        let mut turn = match action {
            Action::Named(..) if turn == Turn::Open => {
                self.namers.insert(std::ptr::from_ref(action).addr());
                if is_quint { Turn::AfterChoice } else { turn }
            }
            Action::Any(_) if turn != Turn::Closed => Turn::Open,
            Action::All(parts) if !is_quint && turn != Turn::Closed => {
                let assigning = parts.iter().filter(|part| !matches!(part, Action::Guard(_))).count();
                if assigning > 1 { Turn::Closed } else { Turn::AfterChoice }
            }
            _ => turn,
        };
        for part in action.parts() {
            with_stack(|| self.visit(part, turn));
            if matches!(action, Action::All(_)) && turn == Turn::Open && has_name(part) {
                turn = Turn::AfterChoice;
            }
        }
    }
}

fn has_name(action: &Action) -> bool {
    matches!(action, Action::Named(..)) || with_stack(|| action.parts().into_iter().any(has_name))
}
