//! A whole random spec, and the smaller ones next to it.

use super::actions::STEP;
use super::expressions::{Generator, Name, Theme};
use super::tree::Tree;
use super::types::Head;
use bmc::Dialect;
use rand::prelude::*;

#[derive(Clone)]
pub struct System {
    pub dialect: Dialect,
    pub variables: Vec<Name>,
    pub definitions: Vec<Definition>,
    /// With a target, an invariant is also made from values that the variables really take.
    pub target: Option<Target>,
    pub bound: usize,
    pub checks_deadlock: bool,
}

#[derive(Clone)]
pub struct Definition {
    pub role: Role,
    pub name: String,
    pub param: Option<String>,
    pub body: Tree,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Action,
    Invariant,
    Constraint,
    ActionConstraint,
    /// A temporal property in the configuration.
    Property,
    /// One that is given by name.
    Temporal,
}

/// Random predicates mostly fail at once or never. This invariant fails late, and only on one exact value.
#[derive(Clone)]
pub struct Target {
    pub variables: Vec<String>,
    /// How many different values to visit first.
    pub skipped: usize,
    /// Whether the invariant allows only the skipped values, rather than forbids the next one.
    pub lists_the_rest: bool,
}

impl Definition {
    fn new(role: Role, name: &str, body: Tree) -> Definition {
        Definition { role, name: name.to_owned(), param: None, body }
    }
}

impl System {
    pub fn new(seed: u64, dialect: Dialect, theme: Theme) -> System {
        let generator = Generator::new(seed, dialect, theme);
        if theme == Theme::Values { System::of_function(generator) } else { System::of_processes(generator) }
    }

    /// Its invariant lists every reachable state, so a wrong value for any input is a violation.
    fn of_function(mut generator: Generator) -> System {
        let mut variables = Vec::new();
        for at in 0..generator.random.random_range(3..=4) {
            let sort =
                if at == 0 || generator.chance(0.5) { generator.sort(2) } else { generator.related_sort(&variables) };
            variables.push(generator.fresh("v", sort));
        }
        let (output, inputs) = variables.split_last().expect("several variables");
        let names = generator.either(["init", "step"], ["Init", "Next"]);
        let actions = names.into_iter().zip(generator.function(inputs, output));
        let definitions = actions.map(|(name, body)| Definition::new(Role::Action, name, body)).collect();
        let names = variables.iter().map(|variable| variable.text.clone()).collect();
        let target =
            Some(Target { variables: names, skipped: 2 * 3usize.pow(inputs.len() as u32), lists_the_rest: true });
        System { dialect: generator.dialect, variables, definitions, target, bound: 1, checks_deadlock: false }
    }

    fn of_processes(mut generator: Generator) -> System {
        let theme = generator.theme;
        let count = *[1, 1, 2, 2, 3, 4].choose(&mut generator.random).expect("counts");
        let processes: Vec<Vec<Name>> = (0..count).map(|_| generator.process(count)).collect();
        let variables = processes.concat();
        let mut definitions =
            vec![Definition::new(Role::Action, generator.either("init", "Init"), generator.initial(&variables))];
        let mut calls = Vec::new();
        for own in &processes {
            for _ in 0..generator.random.random_range(1..=2) {
                let (definition, call) = generator.named_action(own, &variables);
                definitions.push(definition);
                calls.push(call);
            }
        }
        definitions.push(Definition::new(
            Role::Action,
            generator.either("step", "Next"),
            generator.any(STEP, calls.clone()),
        ));
        if generator.dialect == Dialect::Tla {
            definitions.extend(generator.tla_properties(&variables, &calls));
        }
        let target = (theme == Theme::Invariants && generator.chance(0.75)).then(|| generator.target(&variables));
        if (theme == Theme::Invariants && target.is_none()) || generator.chance(0.2) {
            definitions.push(Definition::new(Role::Invariant, "holds", generator.lenient(&variables)));
        }
        if theme == Theme::Temporal {
            definitions.push(generator.temporal_property(&variables, &calls));
        }
        let bound = generator.random.random_range(3..=6);
        System {
            dialect: generator.dialect,
            variables,
            definitions,
            target,
            bound,
            checks_deadlock: theme == Theme::Deadlock
                || generator.chance(if theme == Theme::Temporal { 0.1 } else { 0.4 }),
        }
    }

    /// Systems with one thing left out or made simpler. Some are not well formed.
    pub fn simpler(&self) -> Vec<System> {
        let changed = |change: &dyn Fn(&mut System)| {
            let mut system = self.clone();
            change(&mut system);
            system
        };
        let mut systems = Vec::new();
        systems.extend(self.checks_deadlock.then(|| changed(&|system| system.checks_deadlock = false)));
        systems.extend((0..self.bound).map(|bound| changed(&|system| system.bound = bound)));
        if let Some(target) = &self.target {
            systems.push(changed(&|system| system.target = None));
            let earlier = [1, 2, 4, 8]
                .into_iter()
                .filter(|skipped| *skipped < target.skipped)
                .map(|skipped| Target { skipped, ..target.clone() });
            systems.extend(earlier.map(|target| changed(&|system| system.target = Some(target.clone()))));
        }
        systems.extend(self.variables.iter().map(|variable| changed(&|system| system.forget(&variable.text))));
        for (at, definition) in self.definitions.iter().enumerate().rev() {
            systems.push(changed(&|system| drop(system.definitions.remove(at))));
            let bodies = definition.body.simpler(self.dialect);
            systems.extend(bodies.iter().map(|body| changed(&|system| system.definitions[at].body = body.clone())));
        }
        systems
    }

    fn forget(&mut self, name: &str) {
        self.variables.retain(|variable| variable.text != name);
        self.definitions.iter_mut().for_each(|definition| definition.body.forget(name, self.dialect));
        self.target.iter_mut().for_each(|target| target.variables.retain(|variable| variable != name));
        self.target.take_if(|target| target.variables.is_empty());
    }
}

impl Generator {
    fn process(&mut self, processes: usize) -> Vec<Name> {
        let variables = 0..self.random.random_range(1..=(4 - processes).max(1));
        let variable = |_| {
            let depth = *[0, 1, 1, 2, 2, 3].choose(&mut self.random).expect("depths");
            let sort = self.sort(depth);
            self.fresh("v", sort)
        };
        variables.map(variable).collect()
    }

    /// The definition of an action, and a use of it.
    fn named_action(&mut self, own: &[Name], variables: &[Name]) -> (Definition, Tree) {
        let name = self.fresh("act", STEP.into()).text;
        let sort = self.related_sort(own);
        let param = self.chance(0.4).then(|| self.fresh("arg", sort));
        let body = self.action(own, variables, param.as_ref());
        let call = match &param {
            None => Tree::new(STEP, &name, []),
            Some(param) => {
                let picked = self.fresh("n", param.sort.clone());
                self.pick(&picked, own, Tree::new(STEP, format!("{name}({})", picked.text), []))
            }
        };
        (Definition { role: Role::Action, name, param: param.map(|param| param.text), body }, call)
    }

    /// A predicate that is more often true than not.
    fn lenient(&mut self, scope: &[Name]) -> Tree {
        let parts = [self.predicate(scope, 3), self.predicate(scope, 2)];
        Tree::new(Head::Bool, self.either("($0 or $1)", "($0 \\/ $1)"), parts)
    }

    fn tla_properties(&mut self, variables: &[Name], calls: &[Tree]) -> Vec<Definition> {
        let primed =
            variables.iter().map(|variable| Name { text: format!("({}')", variable.text), ..variable.clone() });
        let both: Vec<Name> = variables.iter().cloned().chain(primed).collect();
        let call = calls.choose(&mut self.random).expect("a step has an action").clone();
        let enabled = [call, self.predicate(variables, 2)];
        let template = *["((ENABLED $0) \\/ $1)", "(~(ENABLED $0) \\/ $1)", "(ENABLED ($0 /\\ $1))"]
            .choose(&mut self.random)
            .expect("forms");
        let properties = [
            Definition::new(Role::Constraint, "inside", self.lenient(variables)),
            Definition::new(Role::ActionConstraint, "allowed", self.lenient(&both)),
            Definition::new(Role::Invariant, "onEachStep", self.lenient(&both)),
            Definition::new(Role::Invariant, "whenEnabled", Tree::new(Head::Bool, template, enabled)),
        ];
        properties.into_iter().filter(|_| self.chance(0.15)).collect()
    }

    fn temporal_property(&mut self, variables: &[Name], calls: &[Tree]) -> Definition {
        const GOALS: [(&str, &str); 6] = [
            ("eventually($0 and $1)", "<>($0 /\\ $1)"),
            ("always(eventually($0))", "[]<>$0"),
            ("eventually(always($0))", "<>[]$0"),
            ("leadsTo($0, $1)", "$0 ~> $1"),
            ("always($0 implies always($1))", "[]($0 => []$1)"),
            ("always(eventually($0)) implies always(orKeep($2, STATE))", "[]<>$0 => [][$2]_STATE"),
        ];
        const PREMISES: [(&str, &str); 3] = [
            ("true", "TRUE"),
            ("weakFair(step, STATE)", "WF_STATE(Next)"),
            ("weakFair(step, STATE) and strongFair($2, STATE)", "WF_STATE(Next) /\\ SF_STATE($2)"),
        ];
        let [premise, goal] = [&PREMISES[..], &GOALS].map(|forms| {
            let (quint, tla) = *forms.choose(&mut self.random).expect("forms");
            self.either(quint, tla)
        });
        let names = variables.iter().map(|variable| &*variable.text).collect::<Vec<_>>().join(", ");
        let state = self.either("Tup(_)", "<<_>>").replace('_', &names);
        let template = format!("(({premise}) {} ({goal}))", self.either("implies", "=>")).replace("STATE", &state);
        let call = calls.choose(&mut self.random).expect("a step has an action").clone();
        let parts = [self.predicate(variables, 2), self.predicate(variables, 2), call];
        let role = if self.dialect == Dialect::Tla && self.chance(0.5) { Role::Property } else { Role::Temporal };
        Definition::new(role, "lives", Tree::new(Head::Bool, template, parts))
    }

    fn target(&mut self, variables: &[Name]) -> Target {
        let count = self.random.random_range(1..=variables.len());
        Target {
            variables: variables.sample(&mut self.random, count).map(|variable| variable.text.clone()).collect(),
            skipped: self.random.random_range(1..=24),
            lists_the_rest: self.chance(0.3),
        }
    }
}
