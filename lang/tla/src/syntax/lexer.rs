//! Text to tokens.

use super::symbols::{Mark, mark};
use crate::{Fallible, syntax_error};
use bmc_ir::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    Decimal,
    String,
    Mark(&'static Mark),
    /// The number of a proof step, such as `<1>2.`
    Step,
    /// `----`
    Rule,
    /// `====`
    ModuleEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub class: Class,
    pub span: Span,
    /// Counted in characters from 1, with a tab stop every eight as in SANY. Bullets align by it.
    pub column: u32,
}

/// The name and offset of each `---- MODULE Name` in a file.
pub fn module_headers(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.match_indices("MODULE").filter_map(|(at, keyword)| {
        let dashes = text[..at].trim_end_matches([' ', '\t']).strip_suffix("----")?;
        let rest = text[at + keyword.len()..].trim_start();
        Some((&rest[..word_length(rest)], dashes.len()))
    })
}

/// The tokens from `start` to the end of the module that opens there, or else of the text. The last is `End`.
pub fn tokens(file: FileId, text: &str, start: usize) -> Fallible<Vec<Token>> {
    let mut lexer = Lexer { file, text, at: start, column: 1 };
    let mut tokens: Vec<Token> = Vec::with_capacity((text.len() - start) / 8);
    let mut open_modules = 0;
    loop {
        lexer.skip_blanks()?;
        let (class, length) = lexer.classify()?;
        let after_rule = tokens.last().is_some_and(|last| last.class == Class::Rule);
        tokens.push(Token { class, span: lexer.span(length), column: lexer.column });
        lexer.advance(length);
        match class {
            Class::End => return Ok(tokens),
            Class::Mark(mark) if after_rule && mark.name == "MODULE" => open_modules += 1,
            Class::ModuleEnd if open_modules <= 1 => lexer.text = &text[..lexer.at],
            Class::ModuleEnd => open_modules -= 1,
            _ => {}
        }
    }
}

fn run_length(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len())
}

fn word_length(text: &str) -> usize {
    run_length(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The radix and digits of a number token.
pub fn digits(number: &str) -> (u32, &str) {
    match number.as_bytes() {
        [b'\\', b'b' | b'B', ..] => (2, &number[2..]),
        [b'\\', b'o' | b'O', ..] => (8, &number[2..]),
        [b'\\', b'h' | b'H', ..] => (16, &number[2..]),
        _ => (10, number),
    }
}

struct Lexer<'t> {
    file: FileId,
    text: &'t str,
    at: usize,
    column: u32,
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn span(&self, length: usize) -> Span {
        Span { file: self.file, start: self.at as u32, end: (self.at + length) as u32 }
    }

    fn advance(&mut self, length: usize) {
        let mut passed = &self.rest()[..length];
        if let Some((_, last_line)) = passed.rsplit_once('\n') {
            (passed, self.column) = (last_line, 1);
        }
        for character in passed.chars() {
            self.column = if character == '\t' { self.column.next_multiple_of(8) } else { self.column } + 1;
        }
        self.at += length;
    }

    fn skip_blanks(&mut self) -> Fallible<()> {
        loop {
            let rest = self.rest();
            let length = match rest.as_bytes() {
                [b'\\', b'*', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'(', b'*', ..] => self.comment_length()?,
                _ => rest.len() - rest.trim_start().len(),
            };
            if length == 0 {
                return Ok(());
            }
            self.advance(length);
        }
    }

    fn comment_length(&self) -> Fallible<usize> {
        let bytes = self.rest().as_bytes();
        let (mut depth, mut at) = (0, 0);
        while let Some(pair) = bytes.get(at..at + 2) {
            match pair {
                b"(*" => (depth, at) = (depth + 1, at + 2),
                b"*)" if depth == 1 => return Ok(at + 2),
                b"*)" => (depth, at) = (depth - 1, at + 2),
                _ => at += 1,
            }
        }
        Err(syntax_error(self.span(2), "this comment is never closed"))
    }

    fn classify(&self) -> Fallible<(Class, usize)> {
        let rest = self.rest();
        let special = match rest.as_bytes() {
            [] => Some((Class::End, 0)),
            [b'"', ..] => Some((Class::String, self.string_length()?)),
            [b'-', b'-', b'-', b'-', ..] => Some((Class::Rule, run_length(rest, |byte| byte == b'-'))),
            [b'=', b'=', b'=', b'=', ..] => Some((Class::ModuleEnd, run_length(rest, |byte| byte == b'='))),
            [b'W' | b'S', b'F', b'_', ..] => mark(&rest[..3]).map(|mark| (Class::Mark(mark), 3)),
            [first, ..] if first.is_ascii_alphanumeric() || *first == b'_' => Some(word_or_number(rest)),
            [b'<', ..] => step_length(rest).map(|length| (Class::Step, length)),
            [b'\\', b'b' | b'B' | b'o' | b'O' | b'h' | b'H', ..] => {
                let (radix, digits) = digits(rest);
                let length = run_length(digits, |byte| char::from(byte).is_digit(radix));
                (length > 0).then_some((Class::Number, length + 2))
            }
            _ => ["ℕ", "ℤ", "ℝ"].into_iter().find(|set| rest.starts_with(set)).map(|set| (Class::Word, set.len())),
        };
        special.or_else(|| longest_mark(rest)).ok_or_else(|| {
            let character = rest.chars().next().unwrap_or_default();
            syntax_error(self.span(character.len_utf8()), format!("unexpected character {character:?}"))
        })
    }

    fn string_length(&self) -> Fallible<usize> {
        let mut bytes = self.rest().bytes().enumerate().skip(1);
        while let Some((at, byte)) = bytes.next() {
            match byte {
                b'"' => return Ok(at + 1),
                b'\\' => drop(bytes.next()),
                b'\n' => break,
                _ => {}
            }
        }
        Err(syntax_error(self.span(1), "this string is never closed"))
    }
}

fn word_or_number(text: &str) -> (Class, usize) {
    let is_digit = |byte: u8| byte.is_ascii_digit();
    let length = word_length(text);
    if run_length(text, is_digit) < length {
        return (mark(&text[..length]).map_or(Class::Word, Class::Mark), length);
    }
    match text[length..].strip_prefix('.').map_or(0, |fraction| run_length(fraction, is_digit)) {
        0 => (Class::Number, length),
        fraction => (Class::Decimal, length + 1 + fraction),
    }
}

fn step_length(text: &str) -> Option<usize> {
    let level =
        if text[1..].starts_with(['+', '*']) { 1 } else { run_length(&text[1..], |byte| byte.is_ascii_digit()) };
    let label = text[1 + level..].strip_prefix('>').filter(|label| level > 0 && !label.starts_with('>'))?;
    Some(text.len() - label[word_length(label)..].trim_start_matches('.').len())
}

fn longest_mark(text: &str) -> Option<(Class, usize)> {
    let longest = match text.as_bytes() {
        [b'\\', letter, ..] if letter.is_ascii_alphabetic() => 1 + word_length(&text[1..]).min("sqsubseteq".len()),
        [b'(', b'\\', b'X', ..] => 4,
        [first, ..] if first.is_ascii() => {
            run_length(&text[..text.floor_char_boundary(4)], |b| b.is_ascii_punctuation())
        }
        _ => "∀∀".len(),
    };
    (1..=longest).rev().find_map(|length| Some((Class::Mark(mark(text.get(..length)?)?), length)))
}
