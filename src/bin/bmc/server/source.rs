//! Specs that come in a request. They are loaded from memory, so they can name no file on the disk.

use bmc::{Budget, Config, Error, Loader, Spec};

/// The format `qnt` is Quint's JSON IR. In TLA+ the root module comes first.
pub fn load(format: &str, texts: Vec<String>, budget: &Budget) -> Result<Spec, Error> {
    let names = match (format, &texts[..]) {
        ("qnt", [_]) => vec!["spec.qnt.json".to_owned()],
        ("tla", [_, ..]) => texts.iter().map(|text| file_name(text)).collect::<Result<_, _>>()?,
        ("qnt" | "tla", _) => return Err(Error::refusal("expected one source, which for TLA+ others may follow")),
        _ => return Err(Error::refusal(format!("the source format `{format}` is not supported; use tla or qnt"))),
    };
    let loader = Loader::new().config(Config::None).budget(budget.clone());
    // Reversed, so that of two modules with one name the first counts.
    names.iter().zip(texts).rev().fold(loader, |loader, (name, text)| loader.file(name, text)).load(&names[0])
}

fn file_name(module: &str) -> Result<String, Error> {
    let mut after_dashes = module.split("----").skip(1).map(|rest| rest.trim_start_matches('-').trim_start());
    let header = after_dashes.find_map(|rest| rest.strip_prefix("MODULE"));
    let name = header.and_then(|header| header.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    name.map(|name| format!("{name}.tla")).ok_or_else(|| Error::refusal("a source has no `---- MODULE Name ----` line"))
}
