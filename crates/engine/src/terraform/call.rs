//! From a `module` block to the outputs of its instances.

use super::config::is_local_source;
use super::declaration::Space;
use super::evaluate::{Detail, IdleModule, ModuleEvaluator, Unread};
use super::expand::{Each, Expansion};
use super::scope::{Frame, Names, Slot, quietly};
use super::{Call, Feed, FeedId, Module, NamedFiles};
use crate::diagnostic::{At, codes, did_you_mean, fault};
use crate::limits::cost;
use crate::reach::{self, BlindSpot, BlindSpotCause, Kind};
use crate::sources::{Caller, Package, Source};
use crate::value::{OriginKind, Str, Type, Unknown, Value};
use crate::vfs::path;
use crate::world::Run;

/// A module that could be read.
struct Child {
    module: Module,
    /// Its `path.module`.
    path: Str,
    /// Present if it is read from a copy of a remote package.
    package: Option<Package>,
}

/// One instance of a call, about to be evaluated.
struct Calling<'a> {
    address: Str,
    arguments: Value,
    feeds: Vec<(Str, FeedId)>,
    call: &'a Call,
    is_open: bool,
}

impl ModuleEvaluator<'_> {
    pub fn call(&mut self, run: &mut Run, frame: &Frame, call: &Call) -> Slot {
        let only = Each::ONLY;
        let source = call.source.as_ref().map_or_else(Value::failed, |source| frame.names(&only).written(run, source));
        let version = call.version.as_ref().map(|version| frame.names(&only).written(run, version));
        let child = find(run, frame, call, &source, version.as_ref());
        let pinned = [("source", source)].into_iter().chain(version.map(|version| ("version", version)));
        let pinned = Value::record(pinned);
        let package = child.as_ref().and_then(|child| child.package.as_ref());
        if let Some(child) = &child {
            check_arguments(run, call, &child.module);
        }
        let expansion = Expansion::of(run, frame, &call.repetition, self.room(run));
        self.found.refusals.extend(expansion.refusal(frame, &call.repetition));
        self.module_instances += expansion.instances.len();
        if expansion.instances.is_empty() && frame.request.detail >= Detail::Scopes {
            self.found.idle_modules.extend(child.as_ref().map(|Child { module, path, .. }| IdleModule {
                prefix: ecow::eco_format!("{}module.{}.", frame.prefix, call.name),
                module: module.clone(),
                path: path.clone(),
            }));
        }
        let is_open = expansion.unknown_value().is_some();
        let mut results = Vec::with_capacity(expansion.instances.len());
        for each in &expansion.instances {
            if let Err(fault) = run.spend(cost::instance(frame.prefix.len() + call.name.len() + each.spelt.len())) {
                run.report(fault.at(call.span));
                return Slot::new(Value::failed(), expansion.feed);
            }
            results.push(quietly(run, is_open, |run| {
                let names = frame.names(each);
                let evaluate = if child.is_some() { Names::passed_on } else { Names::arguments };
                let (mut arguments, feeds) = evaluate(&names, run, &call.arguments);
                let address = ecow::eco_format!("{}module.{}{}", frame.prefix, call.name, each.spelt);
                if frame.request.detail >= Detail::Scopes {
                    self.call_settings(&address, call, expansion.unknown_value(), package.map(|_| &pinned));
                    self.found.unversioned.extend(package.filter(|it| it.is_unversioned).map(|_| address.clone()));
                }
                if let Some(child) = &child {
                    return self.child(run, frame, child, Calling { address, arguments, feeds, call, is_open });
                }
                let named_files = names.named_files(run, &arguments);
                arguments = arguments.with_fields(pinned.entries().map(|(name, value)| (name, value.clone())));
                self.unread(frame, Unread { address, name: call.name.clone(), arguments, feeds, named_files })
            }));
        }
        let output_feeds = results.first().map_or(&[][..], |first| &first.output_feeds).iter().enumerate().map(
            |(index, (name, _))| {
                let feeds = results.iter().filter_map(|result| Some(result.output_feeds.get(index)?.1));
                (name.clone(), frame.join(feeds))
            },
        );
        let feed = frame.join(results.iter().map(|result| result.feed).chain([expansion.feed]));
        let value = run.within_limits(expansion.gather(results.iter().map(|result| result.value.clone()).collect()));
        Slot {
            is_keyed: expansion.is_keyed(),
            output_feeds: output_feeds.collect(),
            changes: results.iter().any(|result| result.changes),
            ..Slot::new(value, feed)
        }
    }

    fn child(&mut self, run: &mut Run, caller: &Frame, child: &Child, calling: Calling) -> Slot {
        let module = &child.module;
        let variables = module.variables().map(|variable| {
            let feed = calling.feeds.iter().find(|(name, _)| *name == variable.name).map(|(_, feed)| *feed);
            let value = self.conversions.settle(run, &child.path, variable, calling.arguments.get(&variable.name));
            Some(Slot::new(value.unwrap_or_else(Value::failed), feed.unwrap_or_default()))
        });
        let mut slots: Vec<_> = variables.collect();
        slots.resize(module.graph.nodes.len(), None);
        let mut frame = Frame {
            module,
            prefix: ecow::eco_format!("{}.", calling.address),
            key: ecow::eco_format!("{}{}.", caller.key, calling.call.name),
            path: child.path.clone(),
            slots: slots.into(),
            precedents: None,
            is_speculative: caller.is_speculative || calling.is_open,
            is_deferred: caller.is_deferred || caller.any_changes(&calling.call.depends_on),
            ..*caller
        };
        let working = caller.request.folder;
        let folder = run.world.files.id(&path::resolve(working.base(), &working.relative(&child.path)));
        let evaluated = run.loading(folder, |run| {
            run.spend(module.graph.nodes.len() as u64)?;
            self.module(run, &mut frame);
            Ok(())
        });
        let is_evaluated = run.recover(evaluated.at(calling.call.span)).is_some();
        let is_whole = is_evaluated && module.is_complete();
        let slot = if is_whole { frame.outputs() } else { Slot::new(Value::failed(), FeedId::NOTHING) };
        if is_evaluated {
            self.keep(frame);
        }
        slot
    }

    /// The outputs are taken to depend on the source and the arguments alone.
    fn unread(&mut self, frame: &Frame, module: Unread) -> Slot {
        let Unread { address, arguments, feeds, named_files, .. } = &module;
        let identity = &[NamedFiles::hashed_with(named_files.as_ref(), arguments)];
        let symbol = Unknown::source(OriginKind::Unavailable, "module", Type::Any, identity).not_null();
        let outputs = Value::from(symbol.of_block(OriginKind::Unavailable, address.clone()));
        let behind = frame.join(feeds.iter().map(|(_, feed)| *feed).chain(named_files.as_ref().map(|it| it.feed)));
        let feed = frame.feed(|| Feed::Resource { address: address.clone(), attribute: None }, behind);
        self.found.unread.push(module);
        Slot::new(outputs, feed)
    }
}

impl Frame<'_> {
    /// What its caller sees of a module instance.
    fn outputs(&self) -> Slot {
        let tracked = self.slots_of(Space::Output).filter(|_| self.feeds.is_some());
        let output_feeds: Vec<_> = tracked.map(|(name, slot)| (name.clone(), slot.feed)).collect();
        let feed = self.join(output_feeds.iter().map(|(_, feed)| *feed));
        let changes = self.slots.iter().flatten().any(|slot| slot.changes);
        Slot { output_feeds, changes, ..Slot::new(Value::object(self.values_of(Space::Output)), feed) }
    }
}

fn find(run: &mut Run, frame: &Frame, call: &Call, value: &Value, version: Option<&Value>) -> Option<Child> {
    let (folder, span) = (frame.request.folder, call.source.as_ref().and_then(|source| source.span()));
    let spot = |cause| BlindSpot::new(cause, format!("module.{}", call.name)).at(span);
    let Some(source) = value.as_text() else {
        let bases = folder.real_folders().into_iter().map(|dir| path::resolve(dir, &folder.relative(&frame.path)));
        let reach: Vec<_> = bases.flat_map(|base| reach::of_source(&base, value)).collect();
        run.blind_spot(spot(BlindSpotCause::UnknownSource).reaching(reach));
        return None;
    };
    let (path, package) = if is_local_source(source) || source.starts_with('/') {
        let source = source.replace('\\', "/");
        (if source.starts_with('/') { path::clean(&source) } else { path::join(&[&frame.path, &source]) }, None)
    } else {
        let remote = Source { version: version.and_then(Value::as_text), site: span, ..Source::of(value)? };
        let key = format!("{}{}", frame.key, call.name);
        let caller = Caller::Module { dir: &folder.unit_dir, key: &key };
        let package = if version.is_some_and(Value::is_unknown) { None } else { run.package(&remote, caller) };
        let Some(package) = package else {
            run.blind_spot(spot(BlindSpotCause::RemoteModule));
            return None;
        };
        let top = folder.download(&key, package.dir.clone());
        (path::join(&[&top, remote.subdir]), Some(package))
    };
    let module = folder.module_at(run, frame.request.caches, &path);
    if folder.leaves_module_behind(run, frame.request.caches, &path) {
        let fault = fault!(codes::MODULE_NOT_COPIED, "Terragrunt does not copy {source} to where it runs the unit");
        let help = "put `//` in the unit's `source`, after a folder that holds both modules, and exclude neither";
        run.report(value.marks().guard(fault.help(help.to_owned())).at(span));
    }
    if module.is_empty() {
        let fault = match run.list(&path::resolve(folder.base(), &folder.relative(&path))) {
            Err(cause) if cause.is(&codes::UNAVAILABLE) => {
                fault!(codes::MODULE_NOT_FOUND, "the module is not analysed: {}", cause.message)
                    .help(cause.help.clone())
            }
            _ => {
                fault!(codes::MODULE_NOT_FOUND, "there is no module in {source}, so it is not analysed")
            }
        };
        run.report(value.marks().guard(fault).at(span));
        let reach = folder.reach(&path, Kind::Module).into_iter().filter(|_| value.marks().is_empty());
        run.blind_spot(spot(BlindSpotCause::Unavailable).reaching(reach));
        return None;
    }
    Some(Child { module, path: path.into(), package })
}

fn check_arguments(run: &mut Run, call: &Call, module: &Module) {
    if !module.is_complete() {
        return;
    }
    const MOST_HINTS: usize = 16;
    let undeclared = call.arguments.attributes.iter().filter(|(_, it)| module.variable(&it.name).is_none());
    for (count, (anchor, attribute)) in undeclared.enumerate() {
        let names = module.variables().map(|variable| variable.name.as_str());
        let fault = fault!(codes::INVALID_BLOCK, "`module.{}` has no variable `{}`", call.name, attribute.name);
        let hint = if count < MOST_HINTS { did_you_mean(&attribute.name, names) } else { None };
        run.report(fault.help(hint).at(anchor.span(attribute.range)));
    }
    let given: crate::hashing::HashSet<&Str> = call.arguments.attributes.iter().map(|(_, it)| &it.name).collect();
    for variable in module.variables().filter(|variable| variable.default.is_none() && !given.contains(&variable.name))
    {
        let fault = fault!(codes::INVALID_BLOCK, "`module.{}` needs a value for `{}`", call.name, variable.name);
        run.report(fault.at(call.span));
    }
}
