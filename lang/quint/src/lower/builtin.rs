//! Quint's built-in operators in terms of the IR's.

use super::{Binding, Frame, Lowerer, unsupported};
use crate::syntax::{self, Builtin, Fallible};
use bmc_ir::{
    Arm, Binder, Diagnostic, Expr, ExprKind, Fold, Kind, LazySet, Op, Set, Span, Stage, Table, Text, Value, with_stack,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A map with computed keys is built by chains of `Put`, cut at this length to keep the expression shallow.
const PUTS_IN_A_ROW: usize = 256;

/// The IR's operator for a built-in that has the same arguments and meaning.
fn counterpart(builtin: Builtin, arity: usize) -> Option<Op> {
    Some(match builtin {
        Builtin::And | Builtin::All => Op::And,
        Builtin::Or | Builtin::Any => Op::Or,
        Builtin::Eq | Builtin::Iff => Op::Eq,
        Builtin::Not => Op::Not,
        Builtin::Implies => Op::Implies,
        Builtin::Ite => Op::If,
        Builtin::Add => Op::Add,
        Builtin::Sub => Op::Sub,
        Builtin::Mul => Op::Mul,
        Builtin::Div => Op::DivTrunc,
        Builtin::Mod => Op::RemTrunc,
        Builtin::Pow => Op::Pow,
        Builtin::Lt => Op::Lt,
        Builtin::Le => Op::Le,
        Builtin::Set => Op::SetOf,
        Builtin::To => Op::Range,
        Builtin::In => Op::In,
        Builtin::Union => Op::Union,
        Builtin::Intersect => Op::Intersect,
        Builtin::Exclude => Op::Minus,
        Builtin::Subseteq => Op::Subset,
        Builtin::Powerset => Op::Powerset,
        Builtin::Flatten => Op::Flatten,
        Builtin::AllLists | Builtin::AllListsUpTo => Op::Lists(Kind::List),
        Builtin::GetOnlyElement => Op::OnlyMember,
        Builtin::IsFinite => Op::IsFinite,
        Builtin::Size => Op::Size,
        Builtin::Get | Builtin::Field | Builtin::Item => Op::Get,
        Builtin::Keys | Builtin::FieldNames => Op::Keys,
        Builtin::SetToMap => Op::FromPairs(Kind::Map),
        Builtin::SetOfMaps => Op::Functions(Kind::Map),
        Builtin::Update | Builtin::With => Op::Update,
        Builtin::Put => Op::Put,
        Builtin::Append => Op::Append,
        Builtin::Concat => Op::Concat,
        Builtin::Tail => Op::Tail,
        Builtin::Length => Op::Len,
        Builtin::Nth => Op::Nth,
        Builtin::ReplaceAt => Op::ReplaceAt,
        Builtin::Slice => Op::Slice,
        Builtin::Tuples => Op::Product(Kind::Tuple, Set::positions(arity)),
        Builtin::Then => Op::Then,
        Builtin::Expect => Op::Expect,
        Builtin::Fail => Op::Fails,
        Builtin::Always => Op::Always,
        Builtin::Eventually => Op::Eventually,
        Builtin::Enabled => Op::Enabled,
        Builtin::Debug => Op::Debug,
        _ => return None,
    })
}

fn binder(builtin: Builtin) -> Option<Binder> {
    Some(match builtin {
        Builtin::Exists => Binder::Exists,
        Builtin::Forall => Binder::Forall,
        Builtin::Filter => Binder::Filter,
        Builtin::Image => Binder::Map,
        Builtin::MapBy => Binder::Tabulate(Kind::Map),
        Builtin::Select => Binder::Select,
        _ => return None,
    })
}

fn literal(expr: &Expr) -> Option<Value> {
    match expr.kind() {
        ExprKind::Const(value) if !matches!(value, Value::Lazy(_)) => Some(value.clone()),
        _ => None,
    }
}

/// A table with known keys, which is a literal if its values are.
fn table(kind: Kind, keys: Set, values: Vec<Expr>, span: Span) -> Expr {
    match values.iter().map(literal).collect() {
        Some(values) => Expr::constant(Value::Table(Table::new(kind, keys, values)), span),
        None => Expr::op(Op::Table(kind, keys), values, span),
    }
}

/// Of two rows with one key, the later counts.
fn table_of_rows(kind: Kind, rows: Vec<(Value, Expr)>, span: Span) -> Expr {
    let mut sorted = BTreeMap::new();
    sorted.extend(rows);
    let (keys, values) = sorted.into_iter().unzip();
    table(kind, Set::from_sorted(keys), values, span)
}

pub(super) fn variant(tag: Text, payload: Expr, span: Span) -> Expr {
    table(Kind::Variant, Set::from_sorted(vec![Value::Str(tag)]), vec![payload], span)
}

/// The key and value of a pair that is written out.
fn split_pair(pair: &Expr) -> Option<[Expr; 2]> {
    let parts = match pair.kind() {
        ExprKind::Op(Op::Table(..), parts) => parts.clone(),
        ExprKind::Const(Value::Table(parts)) => {
            parts.values().iter().map(|part| Expr::constant(part.clone(), pair.span())).collect()
        }
        _ => return None,
    };
    parts.try_into().ok()
}

impl<'s> Lowerer<'s> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &'s [syntax::Expr],
        frame: &mut Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        if frame.primed && matches!(builtin, Builtin::Next | Builtin::Enabled) {
            return unsupported(span, format!("`{}` is not supported inside `next`", builtin.name()));
        }
        if let Some(op) = counterpart(builtin, args.len()) {
            return Ok(Expr::op(op, self.exprs(args, frame)?, span));
        }
        if let (Some(binder), [collection, operator]) = (binder(builtin), args) {
            let (collection, ([item], body)) = (self.expr(collection, frame)?, self.open(operator, frame)?);
            return Ok(Expr::new(ExprKind::Bind(binder, item, collection, body), span));
        }
        match (builtin, args) {
            (Builtin::Fold | Builtin::Foldl | Builtin::Foldr, [collection, start, operator]) => {
                let (mut collection, start) = (self.expr(collection, frame)?, self.expr(start, frame)?);
                let ([mut accumulator, mut item], body) = self.open(operator, frame)?;
                if builtin == Builtin::Foldr {
                    (accumulator, item, collection) = (item, accumulator, Expr::op(Op::Reverse, [collection], span));
                }
                Ok(Expr::new(ExprKind::Fold(Fold { collection, start, accumulator, item, body }), span))
            }
            (Builtin::UpdateBy, [map, key, operator]) => self.update_by(map, key, operator, frame, span),
            (Builtin::Reps, [count, operator]) => {
                let (count, ([index], body)) = (self.expr(count, frame)?, self.open(operator, frame)?);
                Ok(Expr::op(Op::Reps, [count, Expr::new(ExprKind::Lambda(vec![index], body), operator.span)], span))
            }
            (Builtin::Match, [subject, cases @ ..]) => self.match_(subject, cases, frame, span),
            (Builtin::Assign, [variable, value]) => {
                let target = self.primed(variable, frame)?;
                if !matches!(target.kind(), ExprKind::Next(_)) {
                    return Err(Diagnostic::new(Stage::Type, variable.span, "only a variable can be assigned").into());
                }
                Ok(Expr::op(Op::Eq, [target, self.expr(value, frame)?], span))
            }
            (Builtin::Next, [value]) => self.primed(value, frame),
            (Builtin::OrKeep | Builtin::MustChange | Builtin::WeakFair | Builtin::StrongFair, [action, subscript]) => {
                self.subscripted(builtin, action, subscript, frame, span)
            }
            _ => {
                let args = self.exprs(args, frame)?;
                self.derived(builtin, args, span)
            }
        }
    }

    /// A built-in on values that the IR expresses with other operators.
    fn derived(&mut self, builtin: Builtin, args: Vec<Expr>, span: Span) -> Fallible<Expr> {
        let op = |op, args: &[&Expr]| Expr::op(op, Vec::from_iter(args.iter().copied().cloned()), span);
        let int = |n: i64| Expr::constant(n, span);
        let below = |low: &Expr, high: &Expr| op(Op::Range, &[low, &op(Op::Sub, &[high, &int(1)])]);
        Ok(match (builtin, &args[..]) {
            (Builtin::Bool, []) => Expr::constant(Value::Set(Set::booleans()), span),
            (Builtin::Int, []) => Expr::constant(Value::Lazy(Arc::new(LazySet::Integers)), span),
            (Builtin::Nat, []) => Expr::constant(Value::Lazy(Arc::new(LazySet::Naturals)), span),
            (Builtin::Neq, [a, b]) => op(Op::Not, &[&op(Op::Eq, &[a, b])]),
            (Builtin::Gt, [a, b]) => op(Op::Lt, &[b, a]),
            (Builtin::Ge, [a, b]) => op(Op::Le, &[b, a]),
            (Builtin::Negate, [a]) => match a.kind() {
                ExprKind::Const(Value::Int(n)) => Expr::constant(Value::Int((-n.big()).into()), span),
                _ => op(Op::Sub, &[&int(0), a]),
            },
            (Builtin::Contains, [set, member]) => op(Op::In, &[member, set]),
            (Builtin::ChooseSome, [set]) => {
                let member = self.model.local("member".into());
                Expr::new(ExprKind::Bind(Binder::Choose, member, set.clone(), Expr::constant(true, span)), span)
            }
            (Builtin::Head, [list]) => op(Op::Nth, &[list, &int(0)]),
            (Builtin::Indices, [list]) => below(&int(0), &op(Op::Len, &[list])),
            (Builtin::Range, [start, end]) => op(Op::Sorted(Kind::List), &[&below(start, end)]),
            (Builtin::Assert, [claim]) => {
                op(Op::If, &[claim, &Expr::constant(true, span), &op(Op::Fail("an assertion failed".into()), &[])])
            }
            (Builtin::LeadsTo, [cause, effect]) => {
                op(Op::Always, &[&op(Op::Implies, &[cause, &op(Op::Eventually, &[effect])])])
            }
            (Builtin::List, _) => table(Kind::List, Set::positions(args.len()), args, span),
            (Builtin::Tuple, _) => table(Kind::Tuple, Set::positions(args.len()), args, span),
            (Builtin::Variant, [name, payload]) if let Some(Value::Str(name)) = literal(name) => {
                variant(self.model.tag(&name), payload.clone(), span)
            }
            (Builtin::Record, _) => {
                let rows =
                    args.as_chunks().0.iter().filter_map(|[label, value]| Some((literal(label)?, value.clone())));
                table_of_rows(Kind::Record, rows.collect(), span)
            }
            (Builtin::Map, _) => return self.map(&args, span),
            _ => return unsupported(span, format!("`{}` is not supported here", builtin.name())),
        })
    }

    fn map(&mut self, pairs: &[Expr], span: Span) -> Fallible<Expr> {
        let row = |pair| split_pair(pair).and_then(|[key, value]| Some((literal(&key)?, value)));
        if let Some(rows) = pairs.iter().map(row).collect() {
            return Ok(table_of_rows(Kind::Map, rows, span));
        }
        if pairs.len() > PUTS_IN_A_ROW {
            let (earlier, later) = pairs.split_at(pairs.len() / 2);
            return Ok(Expr::op(Op::Overlay, [self.map(later, span)?, self.map(earlier, span)?], span));
        }
        pairs.iter().try_fold(table_of_rows(Kind::Map, Vec::new(), span), |map, pair| {
            let put = |[key, value]: [Expr; 2]| Ok(Expr::op(Op::Put, [map, key, value], span));
            match split_pair(pair) {
                Some(parts) => put(parts),
                None => self.share(pair.clone(), |_, pair| {
                    put([1, 2].map(|at| Expr::op(Op::Get, [pair.clone(), Expr::constant(at, span)], span)))
                }),
            }
        })
    }

    fn update_by(
        &mut self,
        map: &'s syntax::Expr,
        key: &'s syntax::Expr,
        operator: &'s syntax::Expr,
        frame: &mut Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        let (map, key) = (self.expr(map, frame)?, self.expr(key, frame)?);
        self.share(map, |lowerer, map| {
            lowerer.share(key, |lowerer, key| {
                let old = Binding::Value(Expr::op(Op::Get, [map.clone(), key.clone()], span));
                Ok(Expr::op(Op::Update, [map, key, lowerer.apply_syntax(operator, vec![old], frame, span)?], span))
            })
        })
    }

    /// The first case that fits counts.
    fn match_(
        &mut self,
        subject: &'s syntax::Expr,
        cases: &'s [syntax::Expr],
        frame: &mut Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        let subject = self.expr(subject, frame)?;
        let (mut arms, mut default) = (Vec::<Arm>::new(), None);
        for [label, operator] in cases.as_chunks().0 {
            match label.as_str() {
                Some(tag) if arms.iter().any(|arm| *arm.tag == **tag) => {}
                Some(tag) if &**tag != "_" => {
                    let ([payload], body) = self.open(operator, frame)?;
                    arms.push(Arm { tag: self.model.tag(tag), payload, body });
                }
                _ => {
                    let payload = match operator.split_lambda() {
                        ([param], _) if param.is_hole() => Expr::constant(false, span),
                        _ => Expr::op(Op::Fail("a default case has no payload".into()), [], label.span),
                    };
                    default = Some(self.apply_syntax(operator, vec![Binding::Value(payload)], frame, span)?);
                    break;
                }
            }
        }
        Ok(Expr::new(ExprKind::Match(subject, arms, default), span))
    }

    fn primed(&mut self, expr: &'s syntax::Expr, frame: &mut Frame<'s>) -> Fallible<Expr> {
        let was_primed = std::mem::replace(&mut frame.primed, true);
        let lowered = self.expr(expr, frame);
        frame.primed = was_primed;
        lowered
    }

    fn subscripted(
        &mut self,
        builtin: Builtin,
        action: &'s syntax::Expr,
        subscript: &'s syntax::Expr,
        frame: &mut Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        let (action, after, before) =
            (self.expr(action, frame)?, self.primed(subscript, frame)?, self.expr(subscript, frame)?);
        let unchanged = self.unchanged(&after, &before)?;
        if builtin == Builtin::OrKeep {
            let either = Expr::op(Op::Or, [action, unchanged], span);
            self.model.or_unchanged.push(either.clone());
            return Ok(either);
        }
        let changes = Expr::op(Op::And, [action, Expr::op(Op::Not, [unchanged], span)], span);
        Ok(match builtin {
            Builtin::WeakFair => Expr::op(Op::WeakFair, [changes], span),
            Builtin::StrongFair => Expr::op(Op::StrongFair, [changes], span),
            _ => changes,
        })
    }

    /// `after == before`, split into an equation for each part of a tuple or record, so that each can assign.
    fn unchanged(&mut self, after: &Expr, before: &Expr) -> Fallible<Expr> {
        self.count_node(after.span())?;
        with_stack(|| match (after.kind(), before.kind()) {
            (ExprKind::Call(new, args), ExprKind::Call(old, _)) if args.is_empty() => {
                let [new, old] = [new, old].map(|def| self.model.definitions[def.0 as usize].body.clone());
                self.unchanged(&new, &old)
            }
            (ExprKind::Op(Op::Table(..), new), ExprKind::Op(Op::Table(..), old)) => {
                let parts = new.iter().zip(old).map(|(new, old)| self.unchanged(new, old));
                Ok(Expr::op(Op::And, parts.collect::<Fallible<Vec<_>>>()?, after.span()))
            }
            _ => Ok(Expr::op(Op::Eq, [after.clone(), before.clone()], after.span())),
        })
    }
}
