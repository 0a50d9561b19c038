//! Jinja templates over traces, with filters that quote values for C, SQL and the shell.

use crate::files::read_text;
use bmc::{Error, Kind, Table, Trace, Value};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Value as Jinja, ValueKind};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};
use std::path::Path;

pub struct Template {
    environment: Environment<'static>,
    name: String,
}

type Quoted = Result<String, minijinja::Error>;

impl Template {
    pub fn load(path: &Path) -> Result<Template, Error> {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
        environment.set_syntax(syntax.map_err(refusal)?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("c", for_c);
        environment.add_filter("sql", for_sql);
        environment.add_filter("sh", for_shell);
        let name = path.display().to_string();
        environment.add_template_owned(name.clone(), read_text(path)?.replace("\r\n", "\n")).map_err(refusal)?;
        Ok(Template { environment, name })
    }

    pub fn render(&self, trace: &Trace) -> Result<String, Error> {
        let steps = trace.states.iter().enumerate().map(|(index, step)| {
            let picks = step.picks.iter().map(|(name, value)| (&**name, convert(value)));
            let state =
                trace.variables.iter().zip(&step.state).map(|(variable, value)| (&*variable.name, convert(value)));
            Jinja::from_pairs([
                ("index", Jinja::from(index)),
                ("action", Jinja::from(&*step.action)),
                ("picks", Jinja::from_pairs(picks)),
                ("state", Jinja::from_pairs(state)),
            ])
        });
        let context = Jinja::from_pairs([("steps", steps.collect()), ("loop_start", Jinja::from(trace.loop_start))]);
        self.environment.get_template(&self.name).and_then(|template| template.render(context)).map_err(refusal)
    }
}

fn refusal(error: minijinja::Error) -> Error {
    Error::refusal(error.to_string())
}

/// An integer past 128 bits, which a template can print and quote but not compute with.
#[derive(Debug)]
struct Huge(String);

impl minijinja::value::Object for Huge {
    fn repr(self: &std::sync::Arc<Self>) -> minijinja::value::ObjectRepr {
        minijinja::value::ObjectRepr::Plain
    }

    fn render(self: &std::sync::Arc<Self>, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

fn convert(value: &Value) -> Jinja {
    match value {
        Value::Bool(truth) => Jinja::from(*truth),
        Value::Int(number) => {
            let digits = number.to_string();
            digits.parse::<i128>().map_or_else(|_| Jinja::from_object(Huge(digits)), Jinja::from)
        }
        Value::Str(text) | Value::Model(text) => Jinja::from(&**text),
        Value::Set(members) => members.iter().map(convert).collect(),
        Value::Table(table) => convert_table(table),
        Value::Lazy(_) | Value::Operator(_) => Jinja::UNDEFINED,
    }
}

fn convert_table(table: &Table) -> Jinja {
    let mut rows = table.iter().map(|(key, value)| (convert(&key), convert(value)));
    match table.kind() {
        Kind::Variant if let Some((tag, payload)) = rows.next() => {
            Jinja::from_pairs([("tag", tag), ("value", payload)])
        }
        Kind::List | Kind::Tuple | Kind::Function if table.is_list() => rows.map(|(_, item)| item).collect(),
        _ => Jinja::from_pairs(rows),
    }
}

fn cannot_quote(value: &Jinja, language: &str) -> minijinja::Error {
    let what = if value.is_undefined() { "an undefined value".to_owned() } else { format!("{value:?}") };
    minijinja::Error::new(ErrorKind::InvalidOperation, format!("{what} has no literal in {language}"))
}

fn digits(value: &Jinja) -> Option<String> {
    (value.is_integer() || value.downcast_object_ref::<Huge>().is_some()).then(|| value.to_string())
}

fn truth(value: &Jinja) -> Option<bool> {
    (value.kind() == ValueKind::Bool).then(|| value.is_true())
}

/// After a minus sign, another would start a comment in SQL and a decrement in C.
fn enclosed(digits: String) -> String {
    if digits.starts_with('-') { format!("({digits})") } else { digits }
}

fn for_c(value: &Jinja) -> Quoted {
    // Octal escapes end after three digits, unlike hexadecimal ones. Two question marks could start a trigraph.
    let escaped = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let integer = |digits: String| match digits.parse::<i64>() {
        Ok(i64::MIN) => Some(format!("({} - 1)", i64::MIN + 1)),
        Ok(_) => Some(enclosed(digits)),
        Err(_) => digits.parse::<u64>().ok().map(|number| format!("{number}ULL")),
    };
    (value.as_str().map(|text| format!("\"{}\"", text.bytes().map(escaped).collect::<String>())))
        .or_else(|| truth(value).map(|truth| u8::from(truth).to_string()))
        .or_else(|| digits(value).and_then(integer))
        .ok_or_else(|| cannot_quote(value, "C"))
}

fn for_sql(value: &Jinja) -> Quoted {
    (value.as_str().filter(|text| !text.contains('\0')).map(|text| format!("'{}'", text.replace('\'', "''"))))
        .or_else(|| truth(value).map(|truth| truth.to_string().to_uppercase()))
        .or_else(|| digits(value).map(enclosed))
        .ok_or_else(|| cannot_quote(value, "SQL"))
}

fn for_shell(value: &Jinja) -> Quoted {
    (value.as_str().and_then(|text| shlex::try_quote(text).ok()).map(String::from))
        .or_else(|| truth(value).map(|truth| truth.to_string()))
        .or_else(|| digits(value))
        .ok_or_else(|| cannot_quote(value, "the shell"))
}
