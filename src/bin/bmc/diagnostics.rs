//! Diagnostics, drawn as rustc draws them or listed in JSON.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use bmc::{Diagnostic, Sources, Span};
use serde_json::{Value as Json, json};

/// Text with colours, which the output stream drops where they are not wanted.
pub fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    render_as(Level::ERROR, sources, diagnostics)
}

pub fn render_as(level: Level, sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    let render = |diagnostic| render_one(level.clone(), sources, diagnostic) + "\n";
    diagnostics.iter().map(render).collect::<Vec<_>>().join("\n")
}

fn render_one(level: Level, sources: &Sources, diagnostic: &Diagnostic) -> String {
    let related = diagnostic.related.iter().map(|(span, label)| (AnnotationKind::Context, *span, Some(label)));
    let marks: Vec<_> = [(AnnotationKind::Primary, diagnostic.span, None)].into_iter().chain(related).collect();
    let marks: Vec<_> = marks.into_iter().filter(|(_, span, _)| sources.text(*span).is_some()).collect();
    let snippets = marks.chunk_by(|a, b| a.1.file == b.1.file).filter_map(|marks| {
        let (name, text) = sources.file(marks[0].1.file)?;
        let marks = marks.iter().map(|(kind, Span { start, end, .. }, label)| {
            kind.span(*start as usize..*end as usize).label(label.map(String::as_str))
        });
        Some(Snippet::source(text).path(name).annotations(marks))
    });
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(help));
    let title = annotate_snippets::Group::with_title(level.primary_title(&diagnostic.message));
    Renderer::styled().render(&[title.elements(snippets).elements(help)])
}

pub fn as_json(sources: &Sources, diagnostics: &[Diagnostic]) -> Json {
    let entry = |Diagnostic { span, message, help, .. }: &Diagnostic| {
        let position = sources.position(*span);
        let (file, line, column) =
            position.map_or((None, None, None), |p| (Some(p.file), Some(p.line), Some(p.column)));
        json!({ "file": file, "line": line, "column": column, "message": message, "help": help })
    };
    diagnostics.iter().map(entry).collect()
}
