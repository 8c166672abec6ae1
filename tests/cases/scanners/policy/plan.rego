package main

import rego.v1

created contains change if {
	some change in input.resource_changes
	"create" in change.change.actions
}

# A comparison with a key that is absent is silently false, so these need the provider's defaults and its nulls.
deny contains sprintf("%s: %s is not true", [it.address, name]) if {
	some it in created
	some name in {"storage_encrypted", "deletion_protection", "enable_key_rotation", "encrypted", "force_destroy"}
	it.change.after[name] != true
}

deny contains sprintf("%s: has no tags of its own", [it.address]) if {
	some it in created
	it.change.after.tags == null
}

deny contains sprintf("%s: belongs to %s", [it.address, it.change.after.tags_all.Team]) if {
	some it in created
}

deny contains sprintf("%s: is in %s", [it.address, it.change.after.region]) if {
	some it in created
	startswith(it.type, "aws_")
}

deny contains sprintf("%s: its %s is not known", [it.address, name]) if {
	some it in created
	some name in {"kms_key_id", "vpc_id", "bucket", "network"}
	it.change.after_unknown[name] == true
}

deny contains sprintf("%s: sets a password", [it.address]) if {
	some it in created
	it.change.after_sensitive.password == true
	it.change.after.password != null
}

deny contains sprintf("%s: opens port %d", [it.address, rule.from_port]) if {
	walk(input.planned_values.root_module, [_, it])
	some rule in it.values.ingress
	"0.0.0.0/0" in rule.cidr_blocks
}

deny contains sprintf("%s: runs with privileges", [it.address]) if {
	some it in created
	walk(it.change.after, [path, true])
	path[count(path) - 1] in {"privileged", "allow_privilege_escalation", "automount_service_account_token"}
}

deny contains sprintf("%s: allows %s", [it.address, action]) if {
	some it in created
	some statement in json.unmarshal(it.change.after.policy).Statement
	walk(statement.Action, [_, action])
	endswith(action, "*")
}

deny contains sprintf("%s: %s reads %s", [it.address, name, reference]) if {
	walk(input.configuration.root_module, [_, it])
	some name, expression in it.expressions
	some reference in expression.references
}

deny contains sprintf("module.%s: comes from %s", [name, call.source]) if {
	some name, call in input.configuration.root_module.module_calls
}
