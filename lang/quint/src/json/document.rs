//! The parts of a JSON document that we need, as a tree. Numbers stay text, as they may have any size.

use crate::syntax::{Fallible, NESTING_LIMIT, syntax_error, too_deep};
use bmc_ir::{Budget, Diagnostic, Sources, Span, with_stack};
use json_event_parser::{JsonEvent, JsonSyntaxError, SliceJsonParser};
use std::borrow::Cow;

/// An expression takes two levels of JSON and a record type four.
const DEPTH_LIMIT: u32 = 2 * NESTING_LIMIT;

pub enum Json<'j> {
    Null,
    Bool(bool),
    Number(Cow<'j, str>),
    String(Cow<'j, str>),
    Array(Vec<Json<'j>>),
    Object(Vec<(Cow<'j, str>, Json<'j>)>),
}

pub fn malformed(wanted: &str) -> Box<Diagnostic> {
    syntax_error(Span::NONE, format!("this is not Quint's JSON IR: expected {wanted}")).into()
}

impl<'j> Json<'j> {
    pub fn optional(&self, key: &str) -> Option<&Json<'j>> {
        let Json::Object(members) = self else { return None };
        members.iter().find(|(name, value)| name == key && !matches!(value, Json::Null)).map(|(_, value)| value)
    }

    pub fn member(&self, key: &str) -> Fallible<&Json<'j>> {
        self.optional(key).ok_or_else(|| malformed(&format!("an object with `{key}`")))
    }

    pub fn as_str(&self) -> Fallible<&str> {
        if let Json::String(text) = self { Ok(text) } else { Err(malformed("a string")) }
    }

    pub fn items(&self) -> Fallible<&[Json<'j>]> {
        if let Json::Array(items) = self { Ok(items) } else { Err(malformed("an array")) }
    }
}

pub struct Reader<'j, 'r> {
    name: &'r str,
    text: &'j str,
    events: SliceJsonParser<'j>,
    sources: &'r mut Sources,
    budget: &'r Budget,
    count: u32,
}

impl<'j, 'r> Reader<'j, 'r> {
    pub fn new(name: &'r str, text: &'j str, sources: &'r mut Sources, budget: &'r Budget) -> Self {
        Reader { name, text, events: SliceJsonParser::new(text.as_bytes()), sources, budget, count: 0 }
    }

    /// Reads `modules`, and `main` unless there is only one module.
    ///
    /// The tables between the two are fifty times as large as the modules, so a flattened spec is not read further.
    pub fn modules_and_main(mut self) -> Fallible<Json<'j>> {
        let mut members = Vec::new();
        if self.next()? != JsonEvent::StartObject {
            return Err(malformed("an object"));
        }
        while let JsonEvent::ObjectKey(key) = self.next()? {
            if key != "modules" && key != "main" {
                self.skip()?;
                continue;
            }
            let first = self.next()?;
            let value = self.value(first, 0)?;
            let is_flattened = matches!(&value, Json::Array(modules) if modules.len() == 1);
            members.push((key, value));
            if is_flattened {
                break;
            }
        }
        Ok(Json::Object(members))
    }

    fn next(&mut self) -> Fallible<JsonEvent<'j>> {
        self.count = self.count.wrapping_add(1);
        if self.count.is_multiple_of(1 << 16) {
            crate::within(self.budget)?;
        }
        self.events.next().ok_or_else(|| malformed("more text"))?.map_err(|error| self.bad_syntax(&error).into())
    }

    fn bad_syntax(&mut self, error: &JsonSyntaxError) -> Diagnostic {
        let (file, text) = self.sources.add(self.name, self.text);
        let place = error.location().start;
        let line_start: usize = text.split_inclusive('\n').take(place.line as usize).map(str::len).sum();
        let start = text.floor_char_boundary(line_start + place.column as usize) as u32;
        syntax_error(Span { file, start, end: start }, format!("this is not JSON: {}", error.message()))
    }

    fn skip(&mut self) -> Fallible<()> {
        let mut depth = 0;
        loop {
            match self.next()? {
                JsonEvent::StartArray | JsonEvent::StartObject => depth += 1,
                JsonEvent::EndArray | JsonEvent::EndObject => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn value(&mut self, first: JsonEvent<'j>, depth: u32) -> Fallible<Json<'j>> {
        Ok(match first {
            JsonEvent::Boolean(value) => Json::Bool(value),
            JsonEvent::Number(digits) => Json::Number(digits),
            JsonEvent::String(text) => Json::String(text),
            _ if depth > DEPTH_LIMIT => return Err(too_deep(Span::NONE).into()),
            JsonEvent::StartArray => {
                let mut items = Vec::new();
                loop {
                    match self.next()? {
                        JsonEvent::EndArray => break Json::Array(items),
                        first => items.push(with_stack(|| self.value(first, depth + 1))?),
                    }
                }
            }
            JsonEvent::StartObject => {
                let mut members = Vec::new();
                while let JsonEvent::ObjectKey(key) = self.next()? {
                    let first = self.next()?;
                    members.push((key, with_stack(|| self.value(first, depth + 1))?));
                }
                Json::Object(members)
            }
            _ => Json::Null,
        })
    }
}
