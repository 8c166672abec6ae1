//! Findings about a unit's module and its replacement triggers.

use crate::diagnostic::{codes, fault};
use crate::terraform::{Applied, Detail};
use crate::tree::{Deployment, Session};
use crate::triggers::{self, Action, Plan, Prior};
use crate::value::Masking;
use crate::world::Run;

/// Resource types whose replacement loses what they hold.
const HOLDS_DATA: &[&str] = &[
    "aws_db_instance",
    "aws_docdb_cluster",
    "aws_dynamodb_table",
    "aws_ebs_volume",
    "aws_ecr_repository",
    "aws_efs_file_system",
    "aws_elasticache_cluster",
    "aws_elasticache_replication_group",
    "aws_elasticsearch_domain",
    "aws_kinesis_stream",
    "aws_kms_key",
    "aws_msk_cluster",
    "aws_neptune_cluster",
    "aws_opensearch_domain",
    "aws_rds_cluster",
    "aws_redshift_cluster",
    "aws_s3_bucket",
    "aws_secretsmanager_secret",
    "aws_sqs_queue",
    "azurerm_cosmosdb_account",
    "azurerm_key_vault",
    "azurerm_managed_disk",
    "azurerm_redis_cache",
    "azurerm_storage_account",
    "azurerm_storage_container",
    "azurerm_storage_share",
    "google_bigquery_dataset",
    "google_bigquery_table",
    "google_bigtable_instance",
    "google_compute_disk",
    "google_filestore_instance",
    "google_redis_instance",
    "google_spanner_instance",
    "google_storage_bucket",
];
const ENDINGS_THAT_HOLD_DATA: &[&str] = &[
    "_database",
    "_database_cluster",
    "_database_instance",
    "_file_system",
    "_flexible_server",
    "_volume",
    "_volume_claim",
    "_volume_claim_v1",
    "_volume_v1",
    "_volume_v3",
];

fn holds_data(kind: &str) -> bool {
    HOLDS_DATA.contains(&kind) || ENDINGS_THAT_HOLD_DATA.iter().any(|ending| kind.ends_with(ending))
}

pub(super) fn check(run: &mut Run, session: &Session, deployment: &Deployment) {
    // Findings are kept between answers, of which some are posted.
    let (caches, masking) = (&session.caches.terraform, Masking::SensitiveAndEnvironment);
    let evaluation = deployment.evaluate(run, caches, Detail::Values, masking, &mut Applied);
    triggers::report_missing_targets(run, &evaluation, &Prior::default());
    triggers::report_flaws(run, &evaluation);
    let Some(plan) = Plan::steady(run, caches, deployment, masking, &evaluation) else { return };
    let causes = plan.causes(run, &|_, _| false);
    plan.report_prevented(run, &|index| format!("on every apply, {}", plan.explain(index, &causes)));
    for instance in plan.evaluation.instances.iter().filter(|it| holds_data(&it.resource.kind) && !it.prevents_destroy)
    {
        if let Some(index) =
            plan.index_of(&instance.address).filter(|index| plan.steps[*index].action == Action::Replace)
        {
            let address = &instance.address;
            let fault = fault!(codes::REPLACED_EVERY_APPLY, "{address} is replaced on every apply, and loses its data");
            run.report(fault.note(plan.explain(index, &causes)).at(instance.resource.span));
        }
    }
}
