//! The instance that a path such as `module.app.aws_vpc.main.tags.Name` leads into.

use crate::address::Address;
use crate::diagnostic::{Result, codes, did_you_mean, fault};
use crate::plan::{self, Knowledge};
use crate::schema::{Catalog, Flag, Schemas};
use crate::terraform::{Detail, Instance};
use crate::tree::{Deployment, Session, Unit};
use crate::value::{Key, Marks, Masking, OriginKind, Str, Type, Unknown, Value, ValuePath};
use crate::world::Run;

/// An instance's address, how many keys of the path spell it, and its arguments with the provider's defaults.
pub(super) struct Found {
    pub address: Str,
    pub length: usize,
    pub arguments: Value,
}

/// None if the path does not start as any address does. `parse` reads an address as a path.
pub(super) fn find(
    run: &mut Run,
    session: &Session,
    unit: &Unit,
    (path, masking): (&ValuePath, Masking),
    parse: &dyn Fn(&Run, &str) -> Option<ValuePath>,
) -> Option<Result<Found>> {
    let Some(Key::Name(root)) = path.0.first() else { return None };
    let (caches, deployment) = (&session.caches.terraform, Deployment::load(run, unit));
    let catalog = Catalog::load(run, &session.project.dir, &session.project.provider_packs);
    let schemas = Schemas::new(&catalog, &*session.world.host, plan::requirements(run, caches, &deployment));
    let knowledge = Knowledge { schemas: Some(&schemas), unit: Some(&unit.path), ..Knowledge::default() };
    let evaluation = knowledge.search(run, caches, &deployment, (Detail::Scopes, masking)).evaluation;
    let alike: Vec<&Instance> = evaluation.instances.iter().filter(|it| Address(&it.address).is_within(root)).collect();
    let example = &alike.first()?.address;
    let found =
        alike.iter().find_map(|it| Some((it, parse(run, &it.address).filter(|own| path.0.starts_with(&own.0))?)));
    let Some((instance, address)) = found else {
        let hint = did_you_mean(&path.to_string(), alike.iter().map(|it| it.address.as_str()));
        let help = hint.unwrap_or_else(|| format!("start with the address of an instance, such as {example}"));
        return Some(Err(fault!(codes::INVALID_REQUEST, "this unit has no {path}").help(help)));
    };
    let (stated, schema) = (knowledge.stated(run, instance), knowledge.schema(instance));
    // What is not set is told when it is asked for by name.
    let asked = if let Some(Key::Name(name)) = path.0.get(address.0.len()) { name.as_str() } else { "" };
    let default = schema.as_ref().and_then(|it| {
        let attribute = it.block.get(asked)?;
        let computed = Unknown::source(OriginKind::Provider, format!("{}.{asked}", instance.address), Type::Any, &[]);
        Some(attribute.default.clone().unwrap_or(if attribute.is(Flag::Computed) {
            computed.into()
        } else {
            Value::NULL
        }))
    });
    let arguments = stated.with_fields(default.filter(|_| stated.get(asked).is_none()).map(|it| (asked, it)));
    let arguments = plan::with_documents_masked(&arguments, masking, run.limits());
    // Only the pack can tell which values are sensitive.
    let lacks_pack = schemas.chosen().iter().any(|(_, choice)| choice.missing().is_some());
    let arguments =
        arguments.map_members(|it| it.clone().with_marks(if lacks_pack { Marks::SECRET } else { Marks::NONE }));
    Some(Ok(Found { address: instance.address.clone(), length: address.0.len(), arguments }))
}
