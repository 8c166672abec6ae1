# EKS tags the VPC of each cluster. plan.json would remove such a tag while it changes Env.
ignore "aws_vpc.*" {
  changes = [tags["kubernetes.io/*"]]
}
