//! Text to tokens.

use crate::syntax::{Fallible, syntax_error};
use bmc_ir::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tok {
    Word,
    Number,
    String,
    Doc,
    End,
    Hole,
    Module,
    Const,
    Var,
    Assume,
    Type,
    Import,
    Export,
    Val,
    Def,
    Pure,
    Action,
    Run,
    Temporal,
    Nondet,
    True,
    False,
    If,
    Else,
    Match,
    All,
    Any,
    And,
    Or,
    Iff,
    Implies,
    LeadsTo,
    Int,
    Str,
    Bool,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Colon,
    Colons,
    Dot,
    Ellipsis,
    Bar,
    Prime,
    Arrow,
    FatArrow,
    Define,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Caret,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Tok,
    pub start: u32,
    pub end: u32,
    /// For an opening bracket, the index of the token that closes it. Otherwise the token's own index.
    pub partner: u32,
    /// For an opening bracket, whether a comma stands directly inside.
    pub holds_comma: bool,
}

/// The tokens of a file, ending in [`Tok::End`].
pub fn tokenize(file: FileId, text: &str) -> Fallible<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 6);
    let mut open = Vec::new();
    let mut at = if text.starts_with("#!") { line_length(text) } else { 0 };
    loop {
        at += text.as_bytes()[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count();
        let (kind, length) = scan(&text[at..]).map_err(|(message, length)| {
            syntax_error(Span { file, start: at as u32, end: (at + length) as u32 }, message)
        })?;
        let (start, index) = (at as u32, tokens.len());
        at += length;
        let Some(kind) = kind else { continue };
        match (kind, open.last().copied()) {
            (Tok::OpenParen | Tok::OpenBracket | Tok::OpenBrace, _) => open.push(index),
            (Tok::CloseParen | Tok::CloseBracket | Tok::CloseBrace, Some(opener)) => {
                tokens[opener].partner = index as u32;
                open.pop();
            }
            (Tok::Comma, Some(opener)) => tokens[opener].holds_comma = true,
            _ => {}
        }
        tokens.push(Token { kind, start, end: at as u32, partner: index as u32, holds_comma: false });
        if kind == Tok::End {
            return Ok(tokens);
        }
    }
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// The token that `rest` starts with, or `None` for a comment, and its length.
#[inline]
fn scan(rest: &str) -> Result<(Option<Tok>, usize), (String, usize)> {
    let word = || rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let (kind, length) = match rest.as_bytes() {
        [] => (Tok::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let length = word();
            (keyword(&rest[..length]), length)
        }
        [b'0'..=b'9', ..] => (Tok::Number, word()),
        [b'"', ..] => (Tok::String, 2 + rest[1..].find('"').ok_or(("this string is never closed".into(), 1))?),
        [b'/', b'/', b'/', ..] => (Tok::Doc, line_length(rest)),
        [b'/', b'/', ..] => return Ok((None, line_length(rest))),
        [b'/', b'*', ..] => {
            return Ok((None, 4 + rest[2..].find("*/").ok_or(("this comment is never closed".into(), 2))?));
        }
        bytes => punctuation(bytes).ok_or_else(|| stray(rest))?,
    };
    Ok((Some(kind), length))
}

fn stray(rest: &str) -> (String, usize) {
    let character = rest.chars().next().unwrap_or_default();
    let advice = match character {
        '&' => "; conjunction is written `and`",
        '!' => "; negation is written `not(..)`",
        _ => "",
    };
    (format!("unexpected character {character:?}{advice}"), character.len_utf8())
}

fn keyword(word: &str) -> Tok {
    match word {
        "_" => Tok::Hole,
        "module" => Tok::Module,
        "const" => Tok::Const,
        "var" => Tok::Var,
        "assume" => Tok::Assume,
        "type" => Tok::Type,
        "import" => Tok::Import,
        "export" => Tok::Export,
        "val" => Tok::Val,
        "def" => Tok::Def,
        "pure" => Tok::Pure,
        "action" => Tok::Action,
        "run" => Tok::Run,
        "temporal" => Tok::Temporal,
        "nondet" => Tok::Nondet,
        "true" => Tok::True,
        "false" => Tok::False,
        "if" => Tok::If,
        "else" => Tok::Else,
        "match" => Tok::Match,
        "all" => Tok::All,
        "any" => Tok::Any,
        "and" => Tok::And,
        "or" => Tok::Or,
        "iff" => Tok::Iff,
        "implies" => Tok::Implies,
        "leadsTo" => Tok::LeadsTo,
        "int" => Tok::Int,
        "str" => Tok::Str,
        "bool" => Tok::Bool,
        _ => Tok::Word,
    }
}

fn punctuation(bytes: &[u8]) -> Option<(Tok, usize)> {
    Some(match bytes {
        [b'.', b'.', b'.', ..] => (Tok::Ellipsis, 3),
        [b':', b':', ..] => (Tok::Colons, 2),
        [b'-', b'>', ..] => (Tok::Arrow, 2),
        [b'=', b'>', ..] => (Tok::FatArrow, 2),
        [b'=', b'=', ..] => (Tok::Eq, 2),
        [b'!', b'=', ..] => (Tok::Ne, 2),
        [b'<', b'=', ..] => (Tok::Le, 2),
        [b'>', b'=', ..] => (Tok::Ge, 2),
        [b'(', ..] => (Tok::OpenParen, 1),
        [b')', ..] => (Tok::CloseParen, 1),
        [b'[', ..] => (Tok::OpenBracket, 1),
        [b']', ..] => (Tok::CloseBracket, 1),
        [b'{', ..] => (Tok::OpenBrace, 1),
        [b'}', ..] => (Tok::CloseBrace, 1),
        [b',', ..] => (Tok::Comma, 1),
        [b';', ..] => (Tok::Semicolon, 1),
        [b':', ..] => (Tok::Colon, 1),
        [b'.', ..] => (Tok::Dot, 1),
        [b'|', ..] => (Tok::Bar, 1),
        [b'\'', ..] => (Tok::Prime, 1),
        [b'=', ..] => (Tok::Define, 1),
        [b'+', ..] => (Tok::Plus, 1),
        [b'-', ..] => (Tok::Minus, 1),
        [b'*', ..] => (Tok::Star, 1),
        [b'/', ..] => (Tok::Slash, 1),
        [b'%', ..] => (Tok::Percent, 1),
        [b'^', ..] => (Tok::Caret, 1),
        [b'<', ..] => (Tok::Lt, 1),
        [b'>', ..] => (Tok::Gt, 1),
        _ => return None,
    })
}
