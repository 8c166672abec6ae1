//! What is known of a unit's resources beyond its own files.

use std::sync::Arc;

use super::change::Renewal;
use super::symbols::{Moment, Object};
use super::{AfterApply, Providers, SecretTakers, arguments, policy_document};
use crate::schema::{Requirements, ResourceSchema, Schemas};
use crate::terraform::{
    Attributes, Caches, Detail, Evaluation, Family, Instance, Resource, is_pending, locked_versions,
};
use crate::tree::Deployment;
use crate::value::{Fact, Masking, Secrets, Unknown, Value};
use crate::workdir::LOCK_FILE;
use crate::world::Run;

type RemoteState<'a> = &'a dyn Fn(&Value) -> Option<Value>;

/// The default knows nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Knowledge<'a> {
    pub schemas: Option<&'a Schemas<'a>>,
    /// The unit's path in the old version. None unless that version is evaluated with the same knowledge, since what
    /// references see must be alike on both sides.
    pub unit: Option<&'a str>,
    /// The outputs that a `terraform_remote_state` with these arguments reads.
    pub remote_state: Option<RemoteState<'a>>,
    /// The old and the new providers, if their tags differ.
    pub providers: Option<[&'a Providers; 2]>,
    /// What an earlier evaluation of the unit has shown to be secret.
    pub secrets: Option<&'a Secrets>,
    pub secret_takers: Option<&'a SecretTakers>,
}

/// What the root module and its lock file ask of providers.
pub(crate) fn requirements(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Requirements {
    let mut requirements = Requirements::default();
    for (name, entry) in deployment.visible_module(run, caches).required_providers() {
        requirements.require(name, entry);
    }
    if let Some(file) = deployment.folder().real_file(run, LOCK_FILE) {
        locked_versions(run, &file).iter().for_each(|versions| requirements.lock(versions));
    }
    requirements
}

impl Knowledge<'_> {
    pub fn schema(&self, instance: &Instance) -> Option<Arc<ResourceSchema>> {
        self.schema_of(&instance.resource)
    }

    pub(super) fn schema_of(&self, resource: &Resource) -> Option<Arc<ResourceSchema>> {
        self.schemas_for(resource)?.of(&resource.kind, resource.provider.as_deref())
    }

    pub(super) fn schemas_for(&self, resource: &Resource) -> Option<&Schemas<'_>> {
        self.schemas.filter(|_| matches!(Family::of(resource), Family::Other | Family::Random))
    }

    /// The arguments that an instance sets, in its provider's types and with its secrets marked.
    pub fn stated(&self, run: &Run, instance: &Instance) -> Value {
        arguments::stated(self.schema(instance).as_deref(), &instance.arguments, run.limits())
    }

    /// The unit as an apply leaves it, with its secrets marked wherever they go.
    pub fn evaluate(
        self,
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        (detail, masking): (Detail, Masking),
    ) -> (Evaluation, Secrets) {
        let evaluate = |run: &mut Run, knowledge| {
            deployment.evaluate(run, caches, detail, masking, &mut AfterApply { knowledge, plan: None })
        };
        let (evaluation, mut secrets) = (evaluate(run, self), self.secrets.cloned().unwrap_or_default());
        if !self.find_secrets(&evaluation, &mut secrets) {
            return (evaluation, secrets);
        }
        let repeated = run.record.faults.capture();
        let marked = evaluate(run, Knowledge { secrets: Some(&secrets), ..self });
        run.record.faults.take(repeated);
        (marked, secrets)
    }

    /// What references see of a resource that was at `origin`, if its schema can be used for that.
    pub(super) fn attributes(
        &self,
        run: &Run,
        (instance, origin): (&Instance, &str),
        [old_arguments, arguments]: [&Value; 2],
        (renewal, moment): (&Renewal, Moment),
    ) -> Option<Attributes> {
        let object = Object {
            identity: [self.unit?.into(), origin.into()],
            block: self.schema(instance)?.block.clone(),
            kind: instance.resource.kind.clone(),
            address: instance.address.clone(),
            arguments: arguments.clone(),
            old_arguments: old_arguments.clone(),
            renewal: renewal.clone(),
            moment,
            limits: run.limits().clone(),
        };
        Some(Attributes { whole: object.into_value(), named: Value::NULL, changes: false })
    }

    /// What references see of a data source.
    pub(super) fn read(&self, run: &Run, instance: &Instance) -> Attributes {
        let (read, arguments) = (instance.read(), &instance.arguments);
        let is_readable = self.unit.is_some() && !instance.is_deferred;
        let known = match instance.resource.kind.as_str() {
            _ if !is_readable => None,
            "aws_iam_policy_document" => policy_document::json(arguments, run.limits())
                .map(|json| Value::record([("json", json.clone()), ("minified_json", json)])),
            "terraform_remote_state" if !is_pending(arguments) => {
                let outputs = self.remote_state.and_then(|outputs| outputs(arguments));
                let defaults = arguments.get("defaults").filter(|defaults| !defaults.is_null());
                let outputs = outputs.filter(|_| defaults.is_none_or(|it| it.as_map().is_some()));
                outputs.map(|it| {
                    Value::record([(
                        "outputs",
                        defaults.map_or(it.clone(), |all| {
                            all.with_fields(it.entries().map(|(name, value)| (name, value.clone())))
                        }),
                    )])
                })
            }
            _ => None,
        };
        let Some((known, symbol)) = known.zip(read.whole.as_unknown()) else { return read };
        let known = known.without_members();
        let fact = Fact::Members(Box::new(move |name| known.get(name).cloned()));
        Attributes { whole: Unknown::clone(symbol).with_fact(fact).into(), ..read }
    }
}
