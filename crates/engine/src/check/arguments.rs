//! The arguments of resources, against what their providers take.
//!
//! Only names are looked at, so a block is checked once however many units and instances it has.

use std::collections::BTreeSet;

use super::findings::Findings;
use super::verdict::Verdict;
use crate::diagnostic::{Anchor, Fault, Span, codes, did_you_mean, fault};
use crate::hashing::HashMap;
use crate::plan;
use crate::schema::{Authority, Block, Catalog, Flag, Pack, Requirements, Shape, local_name};
use crate::syntax;
use crate::terraform::{Evaluation, Family, Mode, Module, Resource, block_name};
use crate::tree::{Deployment, Session};
use crate::value::Str;
use crate::world::Run;

fn provided(module: &Module) -> impl Iterator<Item = &Resource> {
    module.resources().filter(|it| it.mode == Mode::Managed && Family::of(it) != Family::TerraformData)
}

/// What a unit asks of providers and the modules that use them, if it says something of their versions.
pub(super) fn pinned(
    run: &mut Run,
    session: &Session,
    deployment: &Deployment,
    evaluation: &Evaluation,
) -> Option<Box<(Requirements, Vec<Module>)>> {
    let all = evaluation.modules.iter().map(|(_, module)| module);
    let mut modules: Vec<Module> =
        all.filter(|it| it.is_complete() && provided(it).next().is_some()).map(Module::declarations).collect();
    modules.dedup_by_key(|module| module.identity());
    // What cannot be read may override a block.
    modules.first().filter(|_| deployment.module_dir().is_some())?;
    let requirements = plan::requirements(run, &session.caches.terraform, deployment);
    requirements.has_versions().then(|| Box::new((requirements, modules)))
}

/// Gives the names of the packs that the host has yet to load.
pub(super) fn findings<'a>(
    session: &Session,
    verdicts: &[&'a Verdict],
    findings: &mut Findings<'a>,
) -> Vec<&'static str> {
    let (mut checker, mut by_module) = (None, HashMap::<_, HashMap<usize, Vec<Fault>>>::default());
    for verdict in verdicts {
        let Some((requirements, modules)) = verdict.evaluated.pinned.as_deref() else { continue };
        let checker = checker.get_or_insert_with(|| {
            let mut run = Run::new(session.world);
            let catalog = Catalog::load(&mut run, &session.project.dir, &session.project.provider_packs);
            run.finish().faults.iter().for_each(|fault| findings.add(fault, None));
            Checker { session, catalog, by_block: HashMap::default(), missing_packs: BTreeSet::new() }
        });
        let known = by_module.entry(requirements).or_default();
        for module in modules {
            let faults = known.entry(module.identity()).or_insert_with(|| checker.module(module, requirements));
            faults.iter().for_each(|fault| findings.add(fault, Some(&verdict.unit)));
        }
    }
    checker.into_iter().flat_map(|checker| checker.missing_packs).collect()
}

struct Checker<'a> {
    session: &'a Session<'a>,
    catalog: Catalog,
    /// By the block, the pack, and whether that is of the very version. Units with generated files share blocks too.
    by_block: HashMap<(*const Resource, *const Pack, bool), Vec<Fault>>,
    missing_packs: BTreeSet<&'static str>,
}

impl Checker<'_> {
    fn module(&mut self, module: &Module, requirements: &Requirements) -> Vec<Fault> {
        // A child may mean another provider by the same name.
        let mut own = Requirements::default();
        module.required_providers().for_each(|(name, entry)| own.require(name, entry));
        let (mut authorities, mut faults) = (HashMap::<&str, Option<Authority>>::default(), Vec::new());
        for resource in provided(module) {
            let name = local_name(&resource.kind, resource.provider.as_deref());
            let authority = authorities.entry(name).or_insert_with(|| {
                let source = requirements.source_of(name);
                let is_same = !module.requires_provider(name) || own.source_of(name) == source;
                is_same.then(|| self.catalog.authority(&*self.session.world.host, requirements, &source)).flatten()
            });
            match authority {
                Some(Authority { pack: Ok(pack), is_exact }) => {
                    let key = (std::ptr::from_ref(resource), std::ptr::from_ref(&**pack), *is_exact);
                    let comparison = Comparison { pack, is_exact: *is_exact, faults: Vec::new() };
                    faults.extend_from_slice(self.by_block.entry(key).or_insert_with(|| comparison.resource(resource)));
                }
                Some(Authority { pack: Err(name), .. }) => _ = self.missing_packs.insert(name),
                None => {}
            }
        }
        faults
    }
}

/// An argument or a block as it is written.
struct Member<'a> {
    name: &'a Str,
    span: Option<Span>,
    block: Option<(Anchor, &'a syntax::Block)>,
}

impl<'a> Member<'a> {
    fn attribute(anchor: Anchor, attribute: &'a syntax::Attribute) -> Self {
        Self { name: &attribute.name, span: anchor.span(attribute.range), block: None }
    }

    fn block(anchor: Anchor, block: &'a syntax::Block) -> Self {
        let content = if block.kind == "dynamic" { block.body.blocks_of("content").next() } else { Some(block) };
        Self { name: block_name(block), span: anchor.span(block.range), block: content.map(|it| (anchor, it)) }
    }
}

struct Comparison<'a> {
    pack: &'a Pack,
    is_exact: bool,
    faults: Vec<Fault>,
}

impl Comparison<'_> {
    fn resource(mut self, Resource { kind, arguments, span, .. }: &Resource) -> Vec<Fault> {
        match self.pack.resource(kind) {
            Some(schema) => {
                let attributes = arguments.attributes.iter().map(|(anchor, it)| Member::attribute(*anchor, it));
                let blocks = arguments.blocks.iter().map(|(anchor, it)| Member::block(*anchor, it));
                self.body(kind, *span, &schema.block, &Vec::from_iter(attributes.chain(blocks)));
            }
            None if self.is_exact => {
                self.report(fault!(codes::INVALID_ARGUMENT, "there is no resource type {kind}"), *span)
            }
            None => {}
        }
        self.faults
    }

    fn body(&mut self, owner: &str, span: Option<Span>, schema: &Block, members: &[Member]) {
        const MOST_FAULTS: usize = 16;
        // A `_` block holds arguments whose names the language takes for its own.
        let is_set = |name: &str| members.iter().any(|it| it.name == name || it.name == "_");
        let unset = || schema.attributes.iter().filter(|it| it.is_argument() && !is_set(&it.name));
        let reported = self.faults.len();
        for Member { name, span, block } in members.iter().filter(|it| it.name != "_") {
            match (schema.get(name), block) {
                _ if self.faults.len() >= MOST_FAULTS => return,
                (None, _) => {
                    // A release may drop an argument that never worked, but hardly one that is so like another.
                    let alike = unset().map(|it| it.name.as_str()).filter(|it| self.is_exact || is_misspelt(name, it));
                    let hint = did_you_mean(name, alike);
                    if self.is_exact || hint.is_some() {
                        self.report(
                            fault!(codes::INVALID_ARGUMENT, "{owner} has no argument `{name}`").help(hint),
                            *span,
                        );
                    }
                }
                (Some(attribute), _) if !attribute.is_argument() && self.is_exact => {
                    self.report(fault!(codes::INVALID_ARGUMENT, "the provider computes `{name}` of {owner}"), *span);
                }
                (Some(attribute), Some((anchor, block))) => {
                    let Shape::Nested(_, inner) = &attribute.shape else { continue };
                    let attributes = block.body.attributes.iter().map(|it| Member::attribute(*anchor, it));
                    let blocks = block.body.blocks.iter().map(|it| Member::block(*anchor, it));
                    self.body(&format!("{owner}.{name}"), *span, inner, &Vec::from_iter(attributes.chain(blocks)));
                }
                (Some(_), None) => {}
            }
        }
        // What seems to be missing is most likely what is misspelt.
        if self.is_exact && self.faults.len() == reported {
            for name in unset().filter(|it| it.is(Flag::Required)).map(|it| &it.name) {
                self.report(fault!(codes::INVALID_ARGUMENT, "{owner} needs `{name}`"), span);
            }
        }
    }

    fn report(&mut self, fault: Fault, span: Option<Span>) {
        self.faults.push(fault.note(format!("as of {} {}", self.pack.source, self.pack.version)).at(span));
    }
}

fn is_misspelt(written: &str, name: &str) -> bool {
    strsim::osa_distance(written, name) <= 2
}
