//! A trace as one self-contained HTML page.
//!
//! The page's script draws everything from JSON, and only ever as text. Equal values share a number there, so one
//! that a step leaves alone is written once, and the script finds a change by comparing numbers.

use crate::error::located;
use crate::{Explanation, Reason};
use bmc_ir::{Dialect, IndexMap, Kind, Sources, Span, Step, Table, Text, Trace, Value, brief, with_stack};
use serde_json::{Value as Json, json};
use std::fmt;

const TEMPLATE: &str = include_str!("page.html");
/// A value with parts is summed up in this many characters.
const SUMMARY: usize = 72;

/// Displays as an HTML page that steps through a trace, and loads nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    /// What the trace shows, in a line.
    pub title: &'a str,
    /// The trace.
    pub trace: &'a Trace,
    /// Why its last state is bad.
    pub explanation: Option<&'a Explanation>,
    /// The text that the explanation points into.
    pub sources: &'a Sources,
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // Without `<`, no text can end the element that holds it.
        let data = self.data().to_string().replace('<', "\\u003c");
        let style = format!("<style>\n{}</style>", include_str!("page.css"));
        let script = format!("<script type=\"module\">\n{}</script>", include_str!("page.js"));
        let page = TEMPLATE.replace("<!-- style -->", &style).replace("<!-- script -->", &script);
        out.write_str(
            &page.replace("<!-- data -->", &format!("<script type=\"application/json\" id=\"data\">{data}</script>")),
        )
    }
}

impl Page<'_> {
    fn data(&self) -> Json {
        let mut values = Values { dialect: self.trace.dialect, known: IndexMap::default() };
        let steps: Vec<Json> = self.trace.states.iter().map(|step| values.step(step)).collect();
        let reasons = self.explanation.iter().flat_map(|explanation| &explanation.reasons);
        let reasons: Vec<Json> = reasons.map(|reason| self.reason(reason, &mut values)).collect();
        json!({
            "title": self.title,
            "variables": Json::from_iter(self.trace.variables.iter().map(|variable| &*variable.name)),
            "steps": steps,
            "loop": self.trace.loop_start,
            "reasons": reasons,
            "values": Json::from_iter(values.known.into_values()),
        })
    }

    fn reason(&self, reason: &Reason, values: &mut Values) -> Json {
        let causes: Vec<Json> = reason.causes.iter().map(|cause| self.reason(cause, values)).collect();
        let given = reason.given.iter().map(|(text, truth)| (text.as_str(), Value::Bool(*truth)));
        let named = reason.bindings.iter().map(|(name, value)| (&**name, value.clone()));
        let read = reason.values.iter().map(|(text, value)| (text.as_str(), value.clone()));
        let misfit =
            reason.misfit.iter().flat_map(|(part, set)| [("the part", part.clone()), ("is not in", set.clone())]);
        let rows = named.chain(given).chain(read).chain(misfit);
        json!({
            "heading": located(reason.position.as_ref(), &reason.to_string()),
            "source": excerpt(self.sources, reason.span),
            "rows": Json::from_iter(rows.map(|(label, value)| json!([label, values.number(&value)]))),
            "causes": causes,
        })
    }
}

fn is_bare_tag(table: &Table) -> bool {
    let is_unit = |payload: &Table| payload.kind() == Kind::Tuple && payload.values().is_empty();
    table.kind() == Kind::Variant && matches!(table.values(), [Value::Table(payload)] if is_unit(payload))
}

/// The lines under a span, as the text before it, in it and after it.
fn excerpt(sources: &Sources, span: Span) -> Option<[&str; 3]> {
    let (_, text) = sources.file(span.file)?;
    let (before, after) = (text.get(..span.start as usize)?, text.get(span.end as usize..)?);
    Some([before.rsplit('\n').next()?, sources.text(span).filter(|own| !own.is_empty())?, after.split('\n').next()?])
}

/// Each distinct value as its text and its parts. A part is a label, which is null for a member, and a value's number.
struct Values {
    dialect: Dialect,
    known: IndexMap<Value, Json>,
}

impl Values {
    fn step(&mut self, Step { action, picks, state }: &Step) -> Json {
        let mut pick = |(name, value): &(Text, Value)| json!([&**name, self.number(value)]);
        let picks = Json::from_iter(picks.iter().map(&mut pick));
        json!({ "action": &**action, "picks": picks, "state": Json::from_iter(state.iter().map(|value| self.number(value))) })
    }

    fn number(&mut self, value: &Value) -> usize {
        if let Some(number) = self.known.get_index_of(value) {
            return number;
        }
        let parts: Vec<Json> = with_stack(|| match value {
            Value::Set(members) => members.iter().map(|member| json!([null, self.number(member)])).collect(),
            Value::Table(table) if !is_bare_tag(table) => {
                table.iter().map(|(key, part)| json!([self.label(table, &key), self.number(part)])).collect()
            }
            _ => Vec::new(),
        });
        let text = value.display(self.dialect);
        let text = if parts.is_empty() { text.to_string() } else { brief(text, SUMMARY) };
        self.known.insert_full(value.clone(), json!([text, parts])).0
    }

    fn label(&self, table: &Table, key: &Value) -> String {
        match (table.kind(), key) {
            (Kind::Record | Kind::Variant, Value::Str(name)) => name.to_string(),
            (Kind::List, Value::Int(position)) => (position.big() - 1u8).to_string(),
            _ => key.display(self.dialect).to_string(),
        }
    }
}
