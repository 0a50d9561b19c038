//! Apalache's configuration in JSON.

use bmc::Error;
use serde_json::Value as Json;

/// The flags that say what a JSON configuration says. Its keys are named as the flags are, and some stand in groups.
pub fn flags(configuration: &Json, group: &str) -> Result<Vec<String>, Error> {
    let not_an_object = || Error::refusal("a configuration and its groups must be JSON objects");
    let plain = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut words = Vec::new();
    for (key, value) in configuration.as_object().ok_or_else(not_an_object)? {
        match value {
            Json::Null => {}
            _ if key == group => words.extend(flags(value, group)?),
            _ if ["checker", "typechecker", "tracee", "server"].contains(&key.as_str()) => {}
            Json::Object(options) if key == "tuning" => {
                words.extend(options.iter().map(|(key, value)| format!("--tuning-options={key}={}", plain(value))))
            }
            Json::Array(items) => words.push(format!("--{key}={}", Vec::from_iter(items.iter().map(plain)).join(","))),
            _ => words.push(format!("--{key}={}", plain(value))),
        }
    }
    Ok(words)
}
