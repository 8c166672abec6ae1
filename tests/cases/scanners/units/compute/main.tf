provider "aws" {
  region = "eu-west-1"
  default_tags {
    tags = { Team = "compute" }
  }
}

data "aws_caller_identity" "this" {}

data "aws_iam_policy_document" "everything" {
  statement {
    actions   = ["*"]
    resources = ["*"]
  }
}

resource "aws_iam_policy" "everything" {
  name   = "everything"
  policy = data.aws_iam_policy_document.everything.json
}

resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "*" } }]
  })
}

resource "aws_iam_role_policy" "app" {
  role = aws_iam_role.app.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = ["s3:*", "iam:PassRole"], Resource = "*" },
      { Effect = "Allow", Action = "sqs:*", Resource = "arn:aws:sqs:*:${data.aws_caller_identity.this.account_id}:*" },
    ]
  })
}

resource "aws_iam_user" "robot" { name = "robot" }

resource "aws_iam_user_policy_attachment" "robot" {
  user       = aws_iam_user.robot.name
  policy_arn = "arn:aws:iam::aws:policy/AdministratorAccess"
}

resource "aws_instance" "bastion" {
  ami                         = "ami-12345678"
  instance_type               = "t3.micro"
  associate_public_ip_address = true
  root_block_device { volume_size = 20 }
}

resource "aws_instance" "worker" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  metadata_options { http_tokens = "required" }
}

resource "aws_launch_template" "worker" {
  image_id = "ami-12345678"
  metadata_options { http_put_response_hop_limit = 3 }
}

resource "aws_lambda_function" "job" {
  function_name = "job"
  role          = aws_iam_role.app.arn
  runtime       = "python3.8"
  handler       = "job.run"
  s3_bucket     = "code"
  s3_key        = "job.zip"
  environment {
    variables = { STAGE = "prod" }
  }
}

resource "aws_lambda_permission" "job" {
  function_name = aws_lambda_function.job.function_name
  action        = "lambda:InvokeFunction"
  principal     = "s3.amazonaws.com"
}

resource "aws_cloudwatch_log_group" "job" { name = "job" }

resource "aws_ecs_cluster" "main" { name = "main" }

resource "aws_ecs_task_definition" "app" {
  family                = "app"
  container_definitions = jsonencode([{ name = "app", image = "app:1", memory = 128, privileged = true }])
}

resource "aws_eks_cluster" "main" {
  name     = "main"
  role_arn = aws_iam_role.app.arn
  vpc_config { subnet_ids = ["subnet-1", "subnet-2"] }
}

resource "aws_cloudtrail" "main" {
  name           = "main"
  s3_bucket_name = "trail"
}
