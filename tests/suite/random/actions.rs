//! Random initial conditions and steps.

use super::expressions::{Generator, Name, Theme};
use super::tree::Tree;
use super::types::{Head, Type};
use bmc::Dialect;
use rand::prelude::*;

/// Numbers the action types: a whole step, a single assignment, and the body of a process.
pub const STEP: Head = Head::Action(0);
const BODY: Head = Head::Action(1);

fn assigning(variable: &Name, template: &str, children: impl Into<Vec<Tree>>) -> Tree {
    let sort = Head::Action(2).of([variable.sort.clone()]);
    Tree { assigns: Some(variable.text.clone()), ..Tree::new(sort, template.replace("$v", &variable.text), children) }
}

fn with(scope: &[Name], name: &Name) -> Vec<Name> {
    scope.iter().chain([name]).cloned().collect()
}

impl Generator {
    pub fn all(&self, sort: Head, parts: Vec<Tree>) -> Tree {
        Tree::list(sort, self.either(["all { ", ", ", " }"], ["(", " /\\ ", ")"]), parts)
    }

    pub fn any(&self, sort: Head, parts: Vec<Tree>) -> Tree {
        Tree::list(sort, self.either(["any { ", ", ", " }"], ["(", " \\/ ", ")"]), parts)
    }

    pub fn predicate(&mut self, scope: &[Name], depth: usize) -> Tree {
        self.expression(&Head::Bool.into(), scope, depth)
    }

    /// A set to pick from. Most have a member.
    fn choices(&mut self, sort: &Type, scope: &[Name], depth: usize) -> Tree {
        let set = self.expression(&Head::Set.of([sort.clone()]), scope, depth);
        if self.chance(0.3) && !scope.is_empty() {
            return set;
        }
        let member = self.expression(sort, scope, 0);
        Tree::new(set.sort.clone(), self.either("$0.union(Set($1))", "($0 \\cup {$1})"), [set, member])
    }

    pub fn initial(&mut self, variables: &[Name]) -> Tree {
        let parts = variables.iter().enumerate().map(|(at, variable)| {
            let earlier = self.either(&[][..], &variables[..at]);
            if self.chance(0.75) {
                assigning(variable, self.either("$v' = $0", "$v = $0"), [self.expression(&variable.sort, earlier, 0)])
            } else if self.dialect == Dialect::Tla && variable.sort.head == Head::Set && self.chance(0.5) {
                assigning(variable, "$v \\subseteq $0", [self.expression(&variable.sort, earlier, 0)])
            } else {
                let set = self.choices(&variable.sort, earlier, 1);
                self.initial_pick(variable, set)
            }
        });
        let mut parts: Vec<Tree> = parts.collect();
        if self.dialect == Dialect::Tla && self.chance(0.1) {
            parts.push(self.predicate(variables, 1));
        }
        self.all(STEP, parts)
    }

    /// The initial condition and the step of a system that picks its inputs and then computes `output` from them.
    pub fn function(&mut self, inputs: &[Name], output: &Name) -> [Tree; 2] {
        let mut init =
            vec![assigning(output, self.either("$v' = $0", "$v = $0"), [self.expression(&output.sort, &[], 0)])];
        for input in inputs {
            let members = (0..3).map(|_| self.expression(&input.sort, &[], 0)).collect();
            let set = Tree::list(
                Head::Set.of([input.sort.clone()]),
                self.either(["Set(", ", ", ")"], ["{", ", ", "}"]),
                members,
            );
            init.push(self.initial_pick(input, set));
        }
        let depth = self.random.random_range(2..=4);
        let computed = assigning(output, "$v' = $0", [self.compound(&output.sort, inputs, depth)]);
        let step = [computed].into_iter().chain(inputs.iter().map(|input| self.unchanged(input))).collect();
        [self.all(STEP, init), self.all(STEP, step)]
    }

    fn initial_pick(&self, variable: &Name, set: Tree) -> Tree {
        assigning(variable, self.either("{ nondet $v_pick = $0.oneOf(); $v' = $v_pick }", "$v \\in $0"), [set])
    }

    /// An action that writes the variables of one process, and mostly reads no others.
    pub fn action(&mut self, own: &[Name], variables: &[Name], param: Option<&Name>) -> Tree {
        let readable = if self.chance(0.25) { variables } else { own };
        let scope: Vec<Name> = readable.iter().chain(param).cloned().collect();
        let depth = self.random.random_range(0..=2);
        let body = self.body(own, &scope, depth);
        let others = variables.iter().filter(|variable| own.iter().all(|own| own.text != variable.text));
        let parts = [body].into_iter().chain(others.map(|variable| self.unchanged(variable))).collect();
        self.all(STEP, parts)
    }

    /// A pick of `name` for `body`.
    pub fn pick(&mut self, name: &Name, scope: &[Name], body: Tree) -> Tree {
        let template = self.either("{ nondet $v = $0.oneOf(); $1 }", "(\\E $v \\in $0 : $1)").replace("$v", &name.text);
        Tree::new(body.sort.clone(), template, [self.choices(&name.sort, scope, 1), body])
    }

    fn unchanged(&self, variable: &Name) -> Tree {
        assigning(variable, self.either("$v' = $v", "UNCHANGED $v"), [])
    }

    fn body(&mut self, own: &[Name], scope: &[Name], depth: usize) -> Tree {
        let Some(depth) = depth.checked_sub(1) else { return self.assignments(own, scope) };
        let sort = self.related_sort(scope);
        let name = self.fresh("n", sort);
        match self.random.random_range(0..8) {
            0 | 1 => {
                let parts = vec![self.body(own, scope, depth), self.body(own, scope, depth)];
                self.any(BODY, parts)
            }
            2 => {
                let parts = [self.predicate(scope, 2), self.body(own, scope, depth), self.body(own, scope, depth)];
                Tree::new(BODY, self.either("(if ($0) $1 else $2)", "(IF $0 THEN $1 ELSE $2)"), parts)
            }
            3 => {
                let parts = [self.expression(&name.sort, scope, 2), self.body(own, &with(scope, &name), depth)];
                Tree::new(
                    BODY,
                    self.either("{ val $v = $0; $1 }", "(LET $v == $0 IN $1)").replace("$v", &name.text),
                    parts,
                )
            }
            4 => self.cases(own, scope, depth),
            _ => {
                let body = self.body(own, &with(scope, &name), depth);
                self.pick(&name, scope, body)
            }
        }
    }

    fn cases(&mut self, own: &[Name], scope: &[Name], depth: usize) -> Tree {
        let payload = self.fresh("n", Head::Int.into());
        let template = self.either(
            "(match $0 { | Number($v) => $1 | _ => $2 })",
            "(LET $v_of == $0 IN CASE $v_of.tag = \"Number\" -> (LET $v == $v_of.n IN $1) [] OTHER -> $2)",
        );
        let variant = self.expression(&Head::Variant.into(), scope, 1);
        let parts = [variant, self.body(own, &with(scope, &payload), depth), self.body(own, scope, depth)];
        Tree::new(BODY, template.replace("$v", &payload.text), parts)
    }

    fn assignments(&mut self, own: &[Name], scope: &[Name]) -> Tree {
        let mut scope = scope.to_vec();
        let mut parts = Vec::new();
        if self.theme == Theme::Deadlock || self.chance(0.35) {
            parts.push(self.predicate(&scope, 2));
        }
        for variable in own {
            parts.push(self.assignment(variable, &scope));
            if self.dialect == Dialect::Tla && self.chance(0.25) {
                scope.push(Name { text: format!("({}')", variable.text), sort: variable.sort.clone() });
            }
        }
        // A late guard can disable a path that an undefined assignment has already marked.
        if self.chance(0.15) {
            parts.push(self.predicate(&scope, 2));
        }
        self.all(BODY, parts)
    }

    fn assignment(&mut self, variable: &Name, scope: &[Name]) -> Tree {
        let depth = self.random.random_range(1..=3);
        match self.random.random_range(0..10) {
            0 => self.unchanged(variable),
            1 if self.dialect == Dialect::Tla => {
                assigning(variable, "$v' \\in $0", [self.choices(&variable.sort, scope, 1)])
            }
            1..=3 => assigning(variable, "$v' = $0", [self.expression(&variable.sort, scope, depth)]),
            _ => assigning(variable, "$v' = $0", [self.update(variable, scope, depth.min(2))]),
        }
    }
}
