// Trees that recurse as far as the default limits allow, and further. Each must end in `limit-exceeded`.

const nest = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);
const chain = (length, link) => Array.from({ length }, (_, index) => link(index));
const unit = (expression, files = {}) => ({ "terragrunt.hcl": `inputs = { v = ${expression} }`, ...files });

/** Each way to nest an expression, nearly as deep as one file may. */
const WRAPPERS = {
  calls: (inner) => nest("lower(", inner, ")", 55),
  "try and can": (inner) => nest("try(", inner, ")", 55),
  lists: (inner) => nest("[", inner, "]", 55),
  objects: (inner) => nest("{a=", inner, "}", 55),
  loops: (inner) => nest("[for x in [1] : ", inner, "]", 55),
  conditions: (inner) => nest("(true ? ", inner, " : 0)", 27),
  templates: (inner) => nest('"a${', inner, '}"', 27),
  operators: (inner) => inner + " + 1".repeat(120),
};

export const DEEP = {
  syntax: unit(nest("[", "", "]", 100_000)),
  JSON: unit('jsondecode(file("v"))', { v: nest("[", "", "]", 100_000) }),
  YAML: unit('yamldecode(file("v"))', { v: nest("- ", "a", "", 100_000) }),
  "a value": {
    "terragrunt.hcl": `locals {\n v0 = 0\n${chain(2000, (n) => `v${n + 1} = [local.v${n}]\n`).join("")}}`,
  },
  modules: Object.fromEntries(chain(40, (n) => [`${"m/".repeat(n)}main.tf`, 'module "m" { source = "./m" }'])),
  stacks: Object.fromEntries(
    chain(26, (n) => [
      `${n ? `s${n}/` : ""}terragrunt.stack.hcl`,
      `stack "s" {\n source = "/s${n + 1}"\n path = "s"\n}`,
    ]),
  ),
};

for (const [name, wrap] of Object.entries(WRAPPERS)) {
  const link = (n) => wrap(`read_terragrunt_config("/c${n + 1}.hcl").inputs.v`);
  const configs = Object.fromEntries(chain(40, (n) => [`c${n + 1}.hcl`, `inputs = { v = ${link(n + 1)} }`]));
  DEEP[`configurations in ${name}`] = unit(link(0), configs);
}

// The parsers recurse too, on top of an evaluation that is nearly at its own limit.
for (const [name, wrap] of Object.entries({ calls: WRAPPERS.calls, loops: WRAPPERS.loops })) {
  const link = (n) => `inputs = { v = ${wrap(`read_terragrunt_config("/c${n + 1}.hcl").inputs.v`)} }`;
  const links = Object.fromEntries(chain(8, (n) => [n ? `c${n}.hcl` : "terragrunt.hcl", link(n)]));
  DEEP[`syntax below ${name}`] = { ...links, "c8.hcl": `inputs = ${nest('f("${', "1", '}")', 1000)}` };
  DEEP[`YAML below ${name}`] = { ...links, "c8.hcl": 'inputs = yamldecode(file("v"))', v: DEEP.YAML.v };
}
