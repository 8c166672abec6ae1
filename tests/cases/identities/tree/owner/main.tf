provider "aws" { region = "us-east-1" }

resource "aws_vpc" "base" { cidr_block = "10.0.0.0/16" }

resource "aws_subnet" "base" {
  count             = 2
  vpc_id            = aws_vpc.base.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = "us-east-1${["a", "b"][count.index]}"
}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
}

variable "round" { type = number }

resource "terraform_data" "round" { input = var.round }

resource "aws_acm_certificate" "replaced" {
  domain_name = "a.example.com"
  validation_method = "DNS"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_api_gateway_rest_api" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_apigatewayv2_api" "replaced" {
  name = "one"
  protocol_type = "HTTP"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_cognito_user_pool" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_ebs_volume" "replaced" {
  availability_zone = "us-east-1a"
  size = 1
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_efs_file_system" "replaced" {
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_egress_only_internet_gateway" "replaced" {
  vpc_id = aws_vpc.base.id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_eip" "replaced" {
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_internet_gateway" "replaced" {
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_kms_key" "replaced" {
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_launch_template" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_lb" "replaced" {
  name = "one"
  subnets = aws_subnet.base[*].id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_lb_target_group" "replaced" {
  name = "one"
  vpc_id = aws_vpc.base.id
  port = 80
  protocol = "HTTP"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_network_acl" "replaced" {
  vpc_id = aws_vpc.base.id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_network_interface" "replaced" {
  subnet_id = aws_subnet.base[0].id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_route_table" "replaced" {
  vpc_id = aws_vpc.base.id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_secretsmanager_secret" "replaced" {
  name = "one"
  recovery_window_in_days = 0
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_security_group" "replaced" {
  name = "one"
  vpc_id = aws_vpc.base.id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_wafv2_ip_set" "replaced" {
  name = "one"
  scope = "REGIONAL"
  ip_address_version = "IPV4"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_iam_role" "replaced" {
  name = "one"
  assume_role_policy = local.trust
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_iam_user" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_iam_group" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_iam_instance_profile" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_iam_policy" "replaced" {
  name = "one"
  policy = local.policy
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_s3_bucket" "replaced" {
  bucket = "one-bucket"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_cloudwatch_log_group" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_db_parameter_group" "replaced" {
  name = "one"
  family = "postgres15"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_db_subnet_group" "replaced" {
  name = "one"
  subnet_ids = aws_subnet.base[*].id
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_dynamodb_table" "replaced" {
  name = "one"
  hash_key = "id"
  billing_mode = "PAY_PER_REQUEST"
  attribute {
    name = "id"
    type = "S"
  }
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_ecr_repository" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_ssm_parameter" "replaced" {
  name = "one"
  type = "String"
  value = "a"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_ecs_cluster" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_kinesis_stream" "replaced" {
  name = "one"
  shard_count = 1
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_sns_topic" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_sqs_queue" "replaced" {
  name = "one"
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_ecs_task_definition" "replaced" {
  family = "one"
  container_definitions = jsonencode([{ name = "a", image = "a", memory = 64 }])
  lifecycle { replace_triggered_by = [terraform_data.round] }
}

resource "aws_dynamodb_table" "protected" {
  name = "two"
  hash_key = "id"
  billing_mode = "PAY_PER_REQUEST"
  attribute {
    name = "id"
    type = "S"
  }
  stream_enabled = true
  stream_view_type = "KEYS_ONLY"
  point_in_time_recovery { enabled = var.round == 2 }
}

resource "aws_kms_key" "described" {
  description = "round ${var.round}"
}

resource "aws_iam_role" "described" {
  name = "two"
  assume_role_policy = local.trust
  description = "round ${var.round}"
}

resource "aws_ecr_repository" "scanned" {
  name = "two"
  image_tag_mutability = var.round == 2 ? "IMMUTABLE" : "MUTABLE"
}

output "seen" {
  value = {
    "aws_acm_certificate.replaced.arn" = aws_acm_certificate.replaced.arn
    "aws_api_gateway_rest_api.replaced.id" = aws_api_gateway_rest_api.replaced.id
    "aws_api_gateway_rest_api.replaced.arn" = aws_api_gateway_rest_api.replaced.arn
    "aws_apigatewayv2_api.replaced.id" = aws_apigatewayv2_api.replaced.id
    "aws_apigatewayv2_api.replaced.arn" = aws_apigatewayv2_api.replaced.arn
    "aws_cognito_user_pool.replaced.id" = aws_cognito_user_pool.replaced.id
    "aws_cognito_user_pool.replaced.arn" = aws_cognito_user_pool.replaced.arn
    "aws_ebs_volume.replaced.id" = aws_ebs_volume.replaced.id
    "aws_ebs_volume.replaced.arn" = aws_ebs_volume.replaced.arn
    "aws_efs_file_system.replaced.id" = aws_efs_file_system.replaced.id
    "aws_efs_file_system.replaced.arn" = aws_efs_file_system.replaced.arn
    "aws_egress_only_internet_gateway.replaced.id" = aws_egress_only_internet_gateway.replaced.id
    "aws_eip.replaced.id" = aws_eip.replaced.id
    "aws_internet_gateway.replaced.id" = aws_internet_gateway.replaced.id
    "aws_internet_gateway.replaced.arn" = aws_internet_gateway.replaced.arn
    "aws_kms_key.replaced.key_id" = aws_kms_key.replaced.key_id
    "aws_kms_key.replaced.arn" = aws_kms_key.replaced.arn
    "aws_launch_template.replaced.id" = aws_launch_template.replaced.id
    "aws_launch_template.replaced.arn" = aws_launch_template.replaced.arn
    "aws_lb.replaced.arn" = aws_lb.replaced.arn
    "aws_lb.replaced.arn_suffix" = aws_lb.replaced.arn_suffix
    "aws_lb_target_group.replaced.arn" = aws_lb_target_group.replaced.arn
    "aws_lb_target_group.replaced.name" = aws_lb_target_group.replaced.name
    "aws_network_acl.replaced.id" = aws_network_acl.replaced.id
    "aws_network_interface.replaced.id" = aws_network_interface.replaced.id
    "aws_route_table.replaced.id" = aws_route_table.replaced.id
    "aws_secretsmanager_secret.replaced.arn" = aws_secretsmanager_secret.replaced.arn
    "aws_security_group.replaced.id" = aws_security_group.replaced.id
    "aws_security_group.replaced.arn" = aws_security_group.replaced.arn
    "aws_wafv2_ip_set.replaced.id" = aws_wafv2_ip_set.replaced.id
    "aws_wafv2_ip_set.replaced.arn" = aws_wafv2_ip_set.replaced.arn
    "aws_iam_role.replaced.id" = aws_iam_role.replaced.id
    "aws_iam_role.replaced.arn" = aws_iam_role.replaced.arn
    "aws_iam_role.replaced.unique_id" = aws_iam_role.replaced.unique_id
    "aws_iam_user.replaced.id" = aws_iam_user.replaced.id
    "aws_iam_user.replaced.arn" = aws_iam_user.replaced.arn
    "aws_iam_user.replaced.unique_id" = aws_iam_user.replaced.unique_id
    "aws_iam_group.replaced.id" = aws_iam_group.replaced.id
    "aws_iam_group.replaced.arn" = aws_iam_group.replaced.arn
    "aws_iam_group.replaced.unique_id" = aws_iam_group.replaced.unique_id
    "aws_iam_instance_profile.replaced.id" = aws_iam_instance_profile.replaced.id
    "aws_iam_instance_profile.replaced.arn" = aws_iam_instance_profile.replaced.arn
    "aws_iam_instance_profile.replaced.unique_id" = aws_iam_instance_profile.replaced.unique_id
    "aws_iam_policy.replaced.id" = aws_iam_policy.replaced.id
    "aws_iam_policy.replaced.arn" = aws_iam_policy.replaced.arn
    "aws_iam_policy.replaced.policy_id" = aws_iam_policy.replaced.policy_id
    "aws_s3_bucket.replaced.id" = aws_s3_bucket.replaced.id
    "aws_s3_bucket.replaced.arn" = aws_s3_bucket.replaced.arn
    "aws_cloudwatch_log_group.replaced.id" = aws_cloudwatch_log_group.replaced.id
    "aws_cloudwatch_log_group.replaced.arn" = aws_cloudwatch_log_group.replaced.arn
    "aws_db_parameter_group.replaced.id" = aws_db_parameter_group.replaced.id
    "aws_db_parameter_group.replaced.arn" = aws_db_parameter_group.replaced.arn
    "aws_db_subnet_group.replaced.id" = aws_db_subnet_group.replaced.id
    "aws_db_subnet_group.replaced.arn" = aws_db_subnet_group.replaced.arn
    "aws_dynamodb_table.replaced.id" = aws_dynamodb_table.replaced.id
    "aws_dynamodb_table.replaced.arn" = aws_dynamodb_table.replaced.arn
    "aws_ecr_repository.replaced.id" = aws_ecr_repository.replaced.id
    "aws_ecr_repository.replaced.arn" = aws_ecr_repository.replaced.arn
    "aws_ecr_repository.replaced.repository_url" = aws_ecr_repository.replaced.repository_url
    "aws_ssm_parameter.replaced.id" = aws_ssm_parameter.replaced.id
    "aws_ssm_parameter.replaced.arn" = aws_ssm_parameter.replaced.arn
    "aws_ecs_cluster.replaced.id" = aws_ecs_cluster.replaced.id
    "aws_ecs_cluster.replaced.arn" = aws_ecs_cluster.replaced.arn
    "aws_kinesis_stream.replaced.arn" = aws_kinesis_stream.replaced.arn
    "aws_sns_topic.replaced.id" = aws_sns_topic.replaced.id
    "aws_sns_topic.replaced.arn" = aws_sns_topic.replaced.arn
    "aws_sqs_queue.replaced.id" = aws_sqs_queue.replaced.id
    "aws_sqs_queue.replaced.arn" = aws_sqs_queue.replaced.arn
    "aws_sqs_queue.replaced.url" = aws_sqs_queue.replaced.url
    "aws_ecs_task_definition.replaced.arn" = aws_ecs_task_definition.replaced.arn
    "aws_ecs_task_definition.replaced.revision" = aws_ecs_task_definition.replaced.revision
    "aws_dynamodb_table.protected.arn" = aws_dynamodb_table.protected.arn
    "aws_dynamodb_table.protected.stream_arn" = aws_dynamodb_table.protected.stream_arn
    "aws_kms_key.described.arn" = aws_kms_key.described.arn
    "aws_kms_key.described.key_id" = aws_kms_key.described.key_id
    "aws_iam_role.described.arn" = aws_iam_role.described.arn
    "aws_iam_role.described.unique_id" = aws_iam_role.described.unique_id
    "aws_ecr_repository.scanned.repository_url" = aws_ecr_repository.scanned.repository_url
  }
}
