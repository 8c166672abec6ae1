//! Where the identifiers of a resource come from, which decides whether its replacement has the same ones. No plan
//! shows that, so these tables state how the clouds name things. Of a type that they lack, the answer is "may".
//! `tests/cases/identities` holds most of the rows for AWS to applies against a stand-in for that cloud.

use crate::value::Value;

pub(super) enum Naming {
    /// The cloud or the provider makes up new identifiers for each object.
    Generated,
    /// They follow from these arguments. If `is_id`, the `id` is the first of them.
    Named {
        by: &'static [&'static str],
        is_id: bool,
    },
    Unknown,
}

const GENERATED: [&str; 47] = [
    "aws_acm_certificate",
    "aws_alb",
    "aws_alb_listener",
    "aws_alb_target_group",
    "aws_api_gateway_deployment",
    "aws_api_gateway_rest_api",
    "aws_apigatewayv2_api",
    "aws_cloudfront_distribution",
    "aws_cognito_user_pool",
    "aws_cognito_user_pool_client",
    "aws_ebs_volume",
    "aws_ec2_transit_gateway",
    "aws_efs_access_point",
    "aws_efs_file_system",
    "aws_egress_only_internet_gateway",
    "aws_eip",
    "aws_iam_access_key",
    "aws_instance",
    "aws_internet_gateway",
    "aws_kms_key",
    "aws_lambda_layer_version",
    "aws_launch_template",
    "aws_lb",
    "aws_lb_listener",
    "aws_lb_target_group",
    "aws_nat_gateway",
    "aws_network_acl",
    "aws_network_interface",
    "aws_route53_zone",
    "aws_route_table",
    "aws_secretsmanager_secret",
    "aws_security_group",
    "aws_service_discovery_private_dns_namespace",
    "aws_subnet",
    "aws_vpc",
    "aws_vpc_endpoint",
    "aws_vpc_peering_connection",
    "aws_vpn_gateway",
    "aws_wafv2_ip_set",
    "aws_wafv2_web_acl",
    "random_bytes",
    "random_id",
    "random_password",
    "random_pet",
    "random_string",
    "random_uuid",
    "tls_private_key",
];

impl Naming {
    /// A resource that is given no name gets a generated one.
    pub fn of(kind: &str, arguments: &Value) -> Self {
        let (by, is_id): (&[&str], bool) = match kind {
            _ if GENERATED.contains(&kind) => return Self::Generated,
            "aws_iam_role" | "aws_iam_user" | "aws_iam_group" | "aws_iam_instance_profile" => (&["name", "path"], true),
            "aws_iam_policy" => (&["name", "path"], false),
            "aws_s3_bucket" => (&["bucket"], true),
            "aws_lambda_function" => (&["function_name"], true),
            "aws_db_instance" => (&["identifier"], false),
            "aws_rds_cluster" => (&["cluster_identifier"], true),
            "aws_cloudwatch_log_group"
            | "aws_db_parameter_group"
            | "aws_db_subnet_group"
            | "aws_dynamodb_table"
            | "aws_ecr_repository"
            | "aws_eks_cluster"
            | "aws_ssm_parameter" => (&["name"], true),
            "aws_ecs_cluster" | "aws_kinesis_stream" | "aws_sns_topic" | "aws_sqs_queue" => (&["name"], false),
            _ => return Self::Unknown,
        };
        if arguments.get(by[0]).is_none_or(Value::is_null) { Self::Generated } else { Self::Named { by, is_id } }
    }

    /// Whether an attribute differs between any two objects that are not named alike.
    pub fn identifies(&self, kind: &str, attribute: &str) -> bool {
        match self {
            Self::Generated if kind.starts_with("random_") || kind.starts_with("tls_") => true,
            Self::Generated => matches!(attribute, "id" | "arn" | "arn_suffix" | "key_id" | "zone_id" | "name"),
            Self::Named { .. } => matches!(attribute, "id" | "arn" | "url" | "repository_url" | "invoke_arn"),
            Self::Unknown => false,
        }
    }
}

/// Whether a new object has another value for an attribute even under the same name.
pub(super) fn is_always_new(kind: &str, attribute: &str) -> bool {
    matches!(
        (kind, attribute),
        ("aws_iam_policy", "policy_id")
            | ("aws_iam_role" | "aws_iam_user" | "aws_iam_group" | "aws_iam_instance_profile", "unique_id")
            | ("aws_db_instance", "id" | "resource_id")
            | ("aws_ecs_task_definition", "arn" | "revision")
            | ("tls_self_signed_cert" | "tls_locally_signed_cert", "id" | "cert_pem")
            | ("time_static", "id" | "rfc3339" | "unix")
    )
}

/// Whether an attribute tells of the content of an object, so that any update may change it.
pub(super) fn follows_content(attribute: &str) -> bool {
    const WORDS: [&str; 16] = [
        "checksum",
        "etag",
        "fingerprint",
        "generation",
        "hash",
        "md5",
        "modified",
        "qualified",
        "revision",
        "sha256",
        "size",
        "state",
        "status",
        "update",
        "updated",
        "version",
    ];
    attribute.split('_').any(|word| WORDS.contains(&word))
}

/// Whether an attribute of this name is fixed when its object is created.
pub(super) fn outlasts_updates(attribute: &str) -> bool {
    const NAMES: &str = "arn arn_suffix dns_name hosted_zone_id id invoke_arn key_id name owner_id project region \
                         repository_url resource_id self_link stream_arn stream_label unique_id url zone_id";
    NAMES.split(' ').any(|name| name == attribute)
}
