//! A system as files and options, ready to be checked here or with `bmc check`.

use super::rules::PRELUDE;
use super::system::{Definition, Role, System, Target};
use super::tree::Tree;
use super::types::Head;
use crate::setups;
use bmc::{Checker, Deadlock, Dialect, Error, Kind, Loader, Outcome, Report, Table, Trace, Value};
use std::num::NonZero;
use std::time::Duration;

/// A guard against specs that happen to be huge. A run that reaches it decides nothing.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Case {
    name: String,
    system: System,
}

impl Case {
    pub fn new(name: &str, system: &System) -> Case {
        let mut case = Case { name: name.to_owned(), system: system.clone() };
        if let Some(invariant) = system.target.as_ref().and_then(|target| case.aim(target)) {
            case.system.definitions.push(invariant);
        }
        case
    }

    /// Finds values of the target's variables in order of distance, each as the counterexample to "only those so far".
    fn aim(&self, target: &Target) -> Option<Definition> {
        let mut seen = Vec::new();
        while seen.len() <= target.skipped {
            let mut system = System { checks_deadlock: false, ..self.system.clone() };
            system.definitions.retain(|definition| definition.role != Role::Invariant);
            system.definitions.push(self.among(target, &seen, true));
            match (Case { name: self.name.clone(), system }).reference().map(|report| report.outcome) {
                Ok(Outcome::Violated { trace, .. }) => seen.push(self.last_value(target, &trace)),
                Ok(Outcome::Holds { .. } | Outcome::Proved) if target.lists_the_rest => break,
                _ if seen.len() < 2 => return None,
                _ => break,
            }
        }
        let listed =
            if target.lists_the_rest { &seen[..seen.len().min(target.skipped)] } else { &seen[seen.len() - 1..] };
        Some(self.among(target, listed, target.lists_the_rest))
    }

    fn last_value(&self, target: &Target, trace: &Trace) -> Value {
        let state = &trace.states[trace.steps()].state;
        let value = |name: &String| Some(state[trace.variables.iter().position(|v| *v.name == **name)?].clone());
        let values = target.variables.iter().filter_map(value).collect();
        Value::Table(Table::list(self.either(Kind::Tuple, Kind::Function), values))
    }

    fn among(&self, target: &Target, values: &[Value], is_among: bool) -> Definition {
        let names = target.variables.join(", ");
        let values = Value::Set(values.iter().cloned().collect()).display(self.system.dialect);
        let test = self.either(format!("(Tup({names}).in({values}))"), format!("(<<{names}>> \\in {values})"));
        let negation = if is_among { "" } else { self.either("not", "~") };
        let body = Tree::new(Head::Bool, format!("{negation}{test}"), []);
        Definition { role: Role::Invariant, name: "target".to_owned(), param: None, body }
    }

    fn either<T>(&self, quint: T, tla: T) -> T {
        if self.system.dialect == Dialect::Quint { quint } else { tla }
    }

    /// What plain breadth-first search says.
    pub fn reference(&self) -> Result<Report, Error> {
        setups::reference(self.checker()?).timeout(PATIENCE / 4).run()
    }

    pub fn checker(&self) -> Result<Checker, Error> {
        let files = self.files(None);
        let spec =
            files.iter().fold(Loader::new(), |loader, (name, text)| loader.file(name, text)).load(&files[0].0)?;
        let deadlock = if self.system.checks_deadlock { Deadlock::AnyState } else { Deadlock::Off };
        let checker = Checker::new(&spec).max_steps(self.system.bound).deadlock(deadlock);
        let checker = self.temporal().fold(checker, Checker::temporal);
        Ok(checker.threads(NonZero::<usize>::MIN).timeout(PATIENCE))
    }

    pub fn temporal(&self) -> impl Iterator<Item = &str> {
        let named = self.system.definitions.iter().filter(|definition| definition.role == Role::Temporal);
        named.map(|definition| &*definition.name)
    }

    /// Names and texts, the spec first. With an answer, the spec starts with the line that `testdata` expects.
    pub fn files(&self, answer: Option<&str>) -> Vec<(String, String)> {
        let System { bound, checks_deadlock, .. } = self.system;
        let deadlock = if checks_deadlock { "--deadlock" } else { "--no-deadlock" };
        let flags = self.temporal().fold(deadlock.to_owned(), |flags, name| format!("{flags} --temporal={name}"));
        let comment = self.either("//", "\\*");
        let header = answer.map(|answer| format!("{comment} check --max-steps={bound} {flags} => {answer}\n"));
        let (name, header) = (&self.name, header.unwrap_or_default());
        let definitions: String = self.system.definitions.iter().map(|definition| self.text_of(definition)).collect();
        let used = PRELUDE.iter().filter(|(name, ..)| definitions.contains(name));
        let prelude: String =
            used.map(|(_, quint, tla)| self.either(format!("  {quint}\n"), format!("{tla}\n"))).collect();
        match self.system.dialect {
            Dialect::Quint => vec![(format!("{name}.qnt"), header + &self.quint(&(prelude + &definitions)))],
            Dialect::Tla => vec![
                (format!("{name}.tla"), header + &self.tla(&(prelude + &definitions))),
                (format!("{name}.cfg"), self.configuration()),
            ],
        }
    }

    fn text_of(&self, Definition { role, name, param, body }: &Definition) -> String {
        let head = param.iter().fold(name.clone(), |name, param| format!("{name}({param})"));
        let qualifier = match role {
            Role::Action => "action",
            Role::Temporal => "temporal",
            _ => "invariant",
        };
        let body = body.text();
        self.either(format!("  {qualifier} {head} = {body}\n"), format!("{head} == {body}\n"))
    }

    fn quint(&self, definitions: &str) -> String {
        let declarations = self.system.variables.iter().map(|v| format!("  var {}: {}\n", v.text, v.sort.in_quint()));
        let declarations: String = declarations.collect();
        let choice = "type Choice = Number(int) | Words(Set[str]) | Nothing";
        format!("module {} {{\n  {choice}\n{declarations}{definitions}}}\n", self.name)
    }

    fn tla(&self, definitions: &str) -> String {
        let declarations: String = self.system.variables.iter().map(|v| format!("VARIABLE {}\n", v.text)).collect();
        let modules = "Integers, Sequences, FiniteSets, TLC, Apalache, Variants, SequencesExt";
        format!("---- MODULE {} ----\nEXTENDS {modules}\nCONSTANT Nil\n{declarations}{definitions}====\n", self.name)
    }

    fn configuration(&self) -> String {
        let lines = self.system.definitions.iter().filter_map(|Definition { role, name, .. }| match role {
            Role::Action | Role::Temporal => None,
            Role::Property => Some(format!("PROPERTY {name}\n")),
            Role::Invariant => Some(format!("INVARIANT {name}\n")),
            Role::Constraint => Some(format!("CONSTRAINT {name}\n")),
            Role::ActionConstraint => Some(format!("ACTION_CONSTRAINT {name}\n")),
        });
        lines.fold("INIT Init\nNEXT Next\nCONSTANT Nil = Nil\n".to_owned(), |text, line| text + &line)
    }
}
