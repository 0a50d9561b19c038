//! Reads a file and every file that it imports from.

use crate::parse;
use crate::syntax::{Fallible, Ident, Tree, Words, syntax_error};
use bmc_ir::{Budget, Diagnostic, Files, Map, Sources, Span, Stage};
use std::path::{Component, Path, PathBuf};

pub struct Reader<'r> {
    pub files: &'r dyn Files,
    pub sources: &'r mut Sources,
    pub words: &'r mut Words,
    pub budget: &'r Budget,
}

impl Reader<'_> {
    /// All modules, and how many of the first ones come from `root` itself.
    pub fn read(mut self, root: &Path) -> Fallible<(Tree, usize)> {
        let mut tree = Tree::default();
        let mut pending = self.parse(root, Span::NONE, &mut tree)?;
        let own = tree.modules.len();
        let key = |path: &Path| path.to_string_lossy().to_lowercase();
        let mut seen = Map::from_iter([(key(&normalize(root)), normalize(root))]);
        while let Some((path, span)) = pending.pop() {
            match seen.insert(key(&path), path.clone()) {
                None => pending.extend(self.parse(&path, span, &mut tree)?),
                Some(other) if other == path => {}
                Some(other) => {
                    let message = format!("`{}` and `{}` differ only in case", other.display(), path.display());
                    return Err(syntax_error(span, message).into());
                }
            }
        }
        Ok((tree, own))
    }

    /// Adds a file's modules, and gives the files that they import from.
    fn parse(&mut self, path: &Path, imported_at: Span, tree: &mut Tree) -> Fallible<Vec<(PathBuf, Span)>> {
        crate::within(self.budget)?;
        let text = self.files.read(path).map_err(|error| {
            let stage = if imported_at == Span::NONE { Stage::Other } else { Stage::Syntax };
            Diagnostic::new(stage, imported_at, format!("cannot read `{}`: {error}", path.display()))
        })?;
        let (file, text) = self.sources.add(&path.to_string_lossy(), &text);
        let known = tree.modules.len();
        parse::modules(file, &text, self.words, tree)?;
        let folder = path.parent().unwrap_or(path);
        // Quint joins the two as text, so even a path that starts with `/` is relative.
        let locate = |file: &Ident| (normalize(&folder.join(format!("./{}.qnt", file.text))), file.span);
        let imports = tree.modules[known..].iter().flat_map(|module| module.imports());
        Ok(imports.filter_map(|import| import.file.as_ref().map(locate)).collect())
    }
}

/// Removes `.` and `..` without asking the file system, as Quint does.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}
