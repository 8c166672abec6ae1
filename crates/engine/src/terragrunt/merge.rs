//! Merging a configuration with one that it includes.

use std::mem::take;

use super::config::{Config, Dependency, Errors, Named, Terraform};
use super::decode::repeated_generate;
use crate::diagnostic::{Result, codes, fault};
use crate::hashing::{HashMap, HashSet};
use crate::value::{Data, MapKind, Str, Type, Value, key_order};
use crate::world::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    NoMerge,
    Shallow,
    Deep,
}

pub(super) struct Merger<'a, 'w> {
    pub run: &'a mut Run<'w>,
    pub deep: bool,
}

impl Merger<'_, '_> {
    /// `child` laid over `parent`. Locals are never merged, and `dependency` blocks were merged earlier.
    pub fn configs(&mut self, mut parent: Box<Config>, mut child: Box<Config>) -> Box<Config> {
        child.dependencies = self.dependency_paths(&parent, &child);
        for (name, value) in take(&mut child.settings).into_iter().filter(|(_, value)| value.as_text() != Some("")) {
            match parent.settings.iter_mut().find(|(known, _)| *known == name) {
                Some((_, inherited)) if self.deep && name == "retryable_errors" => {
                    *inherited = joined(inherited, &value)
                }
                Some((_, inherited)) => *inherited = self.run.overriding(value, inherited),
                None => parent.settings.push((name, value)),
            }
        }
        child.settings = parent.settings;
        child.source = self.replaced(parent.source, child.source.take());
        child.terraform =
            either(parent.terraform, child.terraform.take(), |parent, child| self.terraform(parent, child));
        child.remote_state = self.replaced(parent.remote_state, child.remote_state.take());
        child.generate = self.generate(parent.generate, take(&mut child.generate));
        child.inputs = either(parent.inputs, child.inputs.take(), |parent, child| self.inputs(&parent, &child));
        child.dependency = self.dependencies(parent.dependency, take(&mut child.dependency));
        child.feature = self.features(parent.feature, take(&mut child.feature));
        child.exclude = self.exclude(parent.exclude, child.exclude.take());
        child.errors = either(parent.errors, child.errors.take(), |parent, child| self.errors(parent, child));
        child.engine = either(parent.engine, child.engine.take(), |parent, child| self.engine(&parent, child));
        child
    }

    fn generate(&mut self, parent: Vec<Named>, child: Vec<Named>) -> Vec<Named> {
        let replace = |_: &Named, child: Named| {
            if !self.deep {
                let help = "rename one, or include with `merge_strategy = \"deep\"` to replace the other".to_owned();
                self.run.report(repeated_generate(&child.name, child.span).help(help));
            }
            child
        };
        by_name(parent, child, |named| &named.name, replace)
    }

    fn replaced(&mut self, parent: Option<Value>, child: Option<Value>) -> Option<Value> {
        either(parent, child, |parent, child| self.run.overriding(child, &parent))
    }

    /// The child's block, except that in a deep merge empty `actions` leave the parent's.
    fn exclude(&mut self, parent: Option<Value>, child: Option<Value>) -> Option<Value> {
        let has_none =
            |child: &Value| child.get("actions").is_some_and(|own| !own.is_unknown() && own.members().next().is_none());
        let inherited = || parent.as_ref().and_then(|parent| parent.get("actions")).cloned().unwrap_or(Value::NULL);
        let child = child.map(|child| {
            if self.deep && has_none(&child) { child.with_fields([("actions", inherited())]) } else { child }
        });
        self.replaced(parent, child)
    }

    fn inputs(&mut self, parent: &Value, child: &Value) -> Value {
        let merged = if self.deep {
            self.values(parent, child)
        } else {
            self.keys(parent, child, |this, parent, child| Ok(this.run.overriding(child.clone(), parent)))
        };
        let merged = merged.and_then(|merged| {
            merged.check_limits(self.run.limits()).map(|()| merged).map_err(|fault| fault.at(child.site()))
        });
        self.run.recover(merged).unwrap_or_else(Value::failed)
    }

    /// The keys of both objects, with `both` deciding those that they share.
    fn keys(
        &mut self,
        parent: &Value,
        child: &Value,
        both: fn(&mut Self, &Value, &Value) -> Result<Value>,
    ) -> Result<Value> {
        let Some((below, above)) = parent.as_map().zip(child.as_map()) else {
            return Ok(Value::derived("merge", Type::Any, [parent, child]).with_site(child.site()));
        };
        let mut entries = Vec::with_capacity(below.entries().len() + above.entries().len());
        let mut inherited = below
            .entries()
            .iter()
            .map(|(key, value)| (key.clone(), value.clone().with_marks(parent.marks_for_members())))
            .peekable();
        for (key, value) in above.entries() {
            entries.extend(std::iter::from_fn(|| inherited.next_if(|(other, _)| key_order(other, key).is_lt())));
            let value = value.clone().with_marks(child.marks_for_members());
            entries.push(match inherited.next_if(|(other, _)| other == key) {
                Some((key, overridden)) => (key, both(self, &overridden, &value)?),
                None => (key.clone(), value),
            });
        }
        entries.extend(inherited);
        Ok(Value::ordered(MapKind::Object, entries).with_site(child.site()).merged_from([parent, child]))
    }

    /// The deep merge: maps recurse and lists are joined.
    pub fn values(&mut self, parent: &Value, child: &Value) -> Result<Value> {
        let could_be_collection = |value: &Value| match value.data() {
            Data::Unknown(unknown) => !unknown.ty.is_primitive(),
            data => matches!(data, Data::Seq(_) | Data::Map(_)),
        };
        match (parent.data(), child.data()) {
            (Data::Map(_), Data::Map(_)) => self.keys(parent, child, Self::values),
            (Data::Seq(_), Data::Seq(_)) => Ok(joined(parent, child)),
            (Data::Unknown(_), _) | (_, Data::Unknown(_))
                if could_be_collection(parent) && could_be_collection(child) =>
            {
                Ok(Value::derived("deep merge", Type::Any, [parent, child]).with_site(child.site()))
            }
            (_, Data::Seq(_)) if !parent.is_null() => {
                Err(fault!(codes::INVALID_INCLUDE, "a deep merge cannot lay this list over {}", parent.describe())
                    .at(child.site()))
            }
            _ => Ok(self.run.overriding(child.clone(), parent)),
        }
    }

    fn terraform(&mut self, parent: Terraform, child: Terraform) -> Terraform {
        let deep = self.deep;
        // In a shallow merge Terragrunt loses the child's lists.
        let copied =
            |parent, child| if deep { either(parent, child, |parent, child| joined(&child, &parent)) } else { parent };
        let blocks = |parent, child| by_name(parent, child, |named: &Named| &named.name, |_, child| child);
        Terraform {
            copy_lock_file: self.replaced(parent.copy_lock_file, child.copy_lock_file),
            include_in_copy: copied(parent.include_in_copy, child.include_in_copy),
            exclude_from_copy: copied(parent.exclude_from_copy, child.exclude_from_copy),
            before_hooks: blocks(parent.before_hooks, child.before_hooks),
            after_hooks: blocks(parent.after_hooks, child.after_hooks),
            error_hooks: blocks(parent.error_hooks, child.error_hooks),
            extra_arguments: blocks(parent.extra_arguments, child.extra_arguments),
        }
    }

    fn dependency_paths(&self, parent: &Config, child: &Config) -> Option<Vec<Value>> {
        let (Some(inherited), Some(own)) = (&parent.dependencies, &child.dependencies) else {
            return child.dependencies.clone().or_else(|| parent.dependencies.clone());
        };
        if !self.deep {
            let mut seen: HashSet<&Str> = inherited.iter().filter_map(Value::as_str).collect();
            let added = own.iter().filter(|path| path.as_str().is_none_or(|text| seen.insert(text)));
            return Some(inherited.iter().chain(added).cloned().collect());
        }
        // The parent's `dependency` blocks count as paths here, unless the child has a block of the same name.
        let redeclared: HashSet<&Str> = child.dependency.iter().map(|each| &each.block.name).collect();
        let blocks =
            || parent.dependency.iter().filter_map(|each| Some((&each.block.name, each.block.field("config_path")?)));
        let in_blocks: HashSet<Option<&Str>> = blocks().map(|(_, path)| path.as_str()).collect();
        let kept = blocks().filter(|(name, _)| !redeclared.contains(name)).map(|(_, path)| path);
        let listed = inherited.iter().filter(|path| path.is_unknown() || !in_blocks.contains(&path.as_str()));
        Some(kept.chain(listed).chain(own).cloned().collect())
    }

    pub fn dependencies(&mut self, parent: Vec<Dependency>, child: Vec<Dependency>) -> Vec<Dependency> {
        by_name(
            parent,
            child,
            |each| &each.block.name,
            |parent, mut child| {
                if !self.deep {
                    return child;
                }
                let field = |each: &Dependency, name| each.block.field(name).cloned();
                let mut fields = Vec::new();
                for name in ["config_path", "enabled", "skip_outputs"] {
                    let own = field(&child, name).filter(|value| value.as_text() != Some(""));
                    fields.extend(own.or(field(parent, name)).map(|value| (name, value)));
                }
                for name in ["mock_outputs", "mock_outputs_allowed_terraform_commands"] {
                    let merged = either(field(parent, name), field(&child, name), |parent, child| {
                        let merged = self.values(&parent, &child);
                        self.run.recover(merged).unwrap_or_else(Value::failed)
                    });
                    fields.extend(merged.map(|value| (name, value)));
                }
                child.block.fields = parent.block.fields.with_fields(fields);
                child
            },
        )
    }

    pub fn features(&mut self, parent: Vec<Named>, child: Vec<Named>) -> Vec<Named> {
        by_name(
            parent,
            child,
            |flag| &flag.name,
            |parent, child| {
                let (true, Some(inherited), Some(own)) = (self.deep, parent.field("default"), child.field("default"))
                else {
                    return child;
                };
                let merged =
                    if [inherited, own].iter().all(|default| default.as_map().is_some() || default.is_unknown()) {
                        self.values(inherited, own)
                    } else {
                        let fault = fault!(
                            codes::INVALID_INCLUDE,
                            "a deep merge needs both defaults of the feature `{}` to be maps",
                            child.name
                        );
                        Err(fault.at(child.span))
                    };
                let default = self.run.recover(merged).unwrap_or_else(Value::failed);
                Named { fields: child.fields.with_fields([("default", default)]), ..child }
            },
        )
    }

    fn errors(&self, parent: Errors, child: Errors) -> Errors {
        if !self.deep {
            return child;
        }
        let block = |parent: &Named, child: Named| {
            let fields = child.fields.entries().filter_map(|(name, own)| {
                let inherited = parent.field(name)?;
                Some((
                    name,
                    match own.data() {
                        Data::Seq(_) => sorted_union(inherited, own),
                        Data::Map(_) => inherited.with_fields(own.entries().map(|(key, value)| (key, value.clone()))),
                        _ if own.is_null()
                            || own.as_text() == Some("")
                            || own.as_i64().is_some_and(|count| count <= 0) =>
                        {
                            inherited.clone()
                        }
                        _ => own.clone(),
                    },
                ))
            });
            Named { fields: child.fields.with_fields(fields), ..child.clone() }
        };
        Errors {
            retry: by_name(parent.retry, child.retry, |named| &named.name, block),
            ignore: by_name(parent.ignore, child.ignore, |named| &named.name, block),
        }
    }

    fn engine(&self, parent: &Value, child: Value) -> Value {
        // An empty `version` or `type` counts if it is written, and so has a site.
        let is_written = |name: &str, value: &Value| name != "source" && value.site().is_some();
        let given =
            child.entries().filter(|(name, it)| !it.is_null() && (it.as_text() != Some("") || is_written(name, it)));
        if self.deep { parent.with_fields(given.map(|(name, value)| (name, value.clone()))) } else { child.clone() }
    }
}

fn either<T>(parent: Option<T>, child: Option<T>, both: impl FnOnce(T, T) -> T) -> Option<T> {
    match (parent, child) {
        (Some(parent), Some(child)) => Some(both(parent, child)),
        (parent, child) => child.or(parent),
    }
}

/// The parent's blocks in their places, then the child's new ones. `both` decides a name that they share.
fn by_name<T>(mut parent: Vec<T>, child: Vec<T>, name: fn(&T) -> &Str, mut both: impl FnMut(&T, T) -> T) -> Vec<T> {
    if parent.is_empty() {
        return child;
    }
    if !child.is_empty() {
        let places: HashMap<Str, usize> =
            parent.iter().enumerate().rev().map(|(place, block)| (name(block).clone(), place)).collect();
        for block in child {
            match places.get(name(&block)) {
                Some(&place) => parent[place] = both(&parent[place], block),
                None => parent.push(block),
            }
        }
    }
    parent
}

fn joined(first: &Value, second: &Value) -> Value {
    if first.is_unknown() || second.is_unknown() {
        return Value::derived("concat", Type::Any, [first, second]).with_site(second.site());
    }
    // A member has no name of its own, so it is placed where its list was.
    let members = [first, second].into_iter().flat_map(|list| {
        list.members().map(|member| member.clone().with_site(member.site().or(list.site())).with_marks(list.marks()))
    });
    Value::tuple(members.collect()).with_site(second.site())
}

fn sorted_union(first: &Value, second: &Value) -> Value {
    let all = joined(first, second);
    if all.is_wholly_known() { Value::set(Type::String, all.members().cloned().collect()) } else { all }
}
