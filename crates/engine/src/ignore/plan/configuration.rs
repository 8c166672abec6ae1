//! The plan's summary of the configuration: which arguments are set, and which provider a resource uses.

use super::masks::unknown;
use crate::hashing::HashMap;
use crate::value::Value;

pub(crate) struct Configuration(pub(super) Value);

/// The member at the end of `names`, or null.
fn field<'v>(value: &'v Value, names: &[&str]) -> &'v Value {
    static NULL: Value = Value::NULL;
    names.iter().try_fold(value, |value, name| value.get(name)).unwrap_or(&NULL)
}

/// A `resource` block.
pub(crate) struct Block<'a> {
    /// The key of its provider configuration.
    pub provider: Option<&'a str>,
    /// An object with a member for each argument that is set, and a list of such objects for each kind of nested
    /// block. `dynamic` blocks are not among them.
    pub arguments: &'a Value,
}

impl Configuration {
    pub(super) fn is_sensitive(&self, variable: &str) -> bool {
        field(&self.0, &["root_module", "variables", variable, "sensitive"]).as_bool() == Some(true)
    }

    /// Each module with what starts the addresses in it, and its source.
    fn modules(&self) -> Vec<(String, &str, &Value)> {
        let (mut modules, mut next) = (vec![(String::new(), "", field(&self.0, &["root_module"]))], 0);
        while let Some((prefix, _, module)) = modules.get(next).cloned() {
            for (name, call) in field(module, &["module_calls"]).entries() {
                let source = field(call, &["source"]).as_text().unwrap_or_default();
                modules.push((format!("{prefix}module.{name}."), source, field(call, &["module"])));
            }
            next += 1;
        }
        modules
    }

    /// What starts the addresses in each module. A plan made with `-target` lists them all too.
    pub fn prefixes(&self) -> impl Iterator<Item = String> {
        self.modules().into_iter().map(|(prefix, ..)| prefix)
    }

    /// The prefixes of the modules whose source is a folder of this name.
    pub fn calls_to(&self, folder: &str) -> Vec<String> {
        let is_it = |source: &str| source.trim_end_matches('/').rsplit('/').next() == Some(folder);
        self.modules().into_iter().filter(|(_, source, _)| is_it(source)).map(|(prefix, ..)| prefix).collect()
    }

    /// The resource blocks of all modules, by their addresses without instance keys.
    pub fn blocks(&self) -> HashMap<String, Block<'_>> {
        let mut blocks = HashMap::default();
        for (prefix, _, module) in self.modules() {
            for block in field(module, &["resources"]).members() {
                let [address, provider] = ["address", "provider_config_key"].map(|it| field(block, &[it]).as_text());
                let arguments = field(block, &["expressions"]);
                blocks.insert(format!("{prefix}{}", address.unwrap_or_default()), Block { provider, arguments });
            }
        }
        blocks
    }

    /// For each configuration of `provider` that sets `argument`: its key, and the value with what is not constant
    /// unknown.
    pub fn provider_arguments(&self, provider: &str, argument: &str) -> Vec<(&str, Value)> {
        let is_it = |configuration: &Value| {
            let names = ["name", "full_name"].map(|name| field(configuration, &[name]).as_text());
            names.iter().flatten().any(|name| name.rsplit('/').next() == Some(provider))
        };
        let configurations = field(&self.0, &["provider_config"]).entries().filter(|(_, it)| is_it(it));
        configurations.filter_map(|(key, it)| Some((key, constants(it.get("expressions")?.get(argument)?)))).collect()
    }
}

fn constants(expression: &Value) -> Value {
    match expression.get("constant_value") {
        Some(constant) => constant.clone(),
        None if expression.get("references").is_some() => unknown(),
        None => expression.map_members(constants),
    }
}
