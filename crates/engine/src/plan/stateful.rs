//! The resource types whose destruction loses data that no apply brings back.

pub(crate) fn holds_data(kind: &str) -> bool {
    TYPES.split_ascii_whitespace().any(|known| known == kind)
        || ENDINGS.split_ascii_whitespace().any(|ending| kind.ends_with(ending))
}

const ENDINGS: &str = "
    _database _database_cluster _database_instance _file_system _flexible_server _volume _volume_claim _volume_claim_v1
    _volume_v1 _volume_v3
";

const TYPES: &str = "
    aws_backup_vault aws_cloudwatch_log_group aws_codecommit_repository aws_cognito_user_pool aws_db_instance
    aws_docdb_cluster aws_dynamodb_table aws_ecr_repository aws_elasticache_cluster aws_elasticache_replication_group
    aws_elasticsearch_domain aws_glacier_vault aws_keyspaces_table aws_kinesis_stream aws_kms_key aws_memorydb_cluster
    aws_mq_broker aws_msk_cluster aws_neptune_cluster aws_opensearch_domain aws_rds_cluster aws_redshift_cluster
    aws_redshiftserverless_namespace aws_s3_bucket aws_secretsmanager_secret aws_sqs_queue aws_timestreamwrite_table

    azurerm_container_registry azurerm_cosmosdb_account azurerm_cosmosdb_sql_container azurerm_eventhub
    azurerm_key_vault azurerm_key_vault_key azurerm_log_analytics_workspace azurerm_managed_disk
    azurerm_mssql_managed_instance azurerm_mssql_server azurerm_recovery_services_vault azurerm_redis_cache
    azurerm_servicebus_queue azurerm_storage_account azurerm_storage_container azurerm_storage_queue
    azurerm_storage_share azurerm_storage_table

    google_alloydb_cluster google_artifact_registry_repository google_bigquery_dataset google_bigquery_table
    google_bigtable_instance google_bigtable_table google_compute_disk google_compute_region_disk
    google_filestore_instance google_kms_crypto_key google_project google_pubsub_subscription google_redis_instance
    google_secret_manager_secret google_spanner_instance google_storage_bucket
";
