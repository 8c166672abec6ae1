//! Findings about variables, layers and the wiring between units.

codes! {
    MISSING_VARIABLE = Warning "missing-variable", "a required variable is given no value",
        "The module declares the variable with no default, and no input, variable file or `TF_VAR_` variable that \
         gruntle can see sets it, so `plan` would prompt or fail. It is an error when the unit sets a name very like \
         it. If the value only exists where the unit is applied, set `TF_VAR_NAME` for gruntle too, or add an \
         `allow \"missing-variable\"` block to gruntle.hcl.";
    UNDECLARED_INPUT = Warning "undeclared-input", "a value is set for a variable that is not declared",
        "The tools drop such a value, so after a rename or a typo the variable silently takes its default. A value \
         in a shared file is reported only when no unit that reads the file declares it. Rename or remove it. With \
         `-var` it is an error, since the tool refuses to run.";
    MISSING_OUTPUT = Error "missing-output", "a dependency's module has no such output",
        "The reference fails as soon as the dependency has been applied, even if a mock hides that until then. Use \
         the output's present name, or add it to the dependency's module.";
    STALE_MOCK = Warning "stale-mock", "a mock stands for an output that does not exist",
        "The dependency's module declares no output of this name, so a plan made with the mock says nothing about \
         the real one. Rename or remove the mock.";
    ATLANTIS_FOLDER = Error "atlantis-folder", "Atlantis cannot take this folder as a project",
        "Atlantis refuses the whole of `atlantis.yaml` if a `dir` holds `..`, and reads one with `*`, `?` or `[` as a \
         pattern. The unit gets no project, so nothing plans it. Rename the folder, or set the local \
         `atlantis_skip = true` in the unit.";
    UNUSED_ALLOW = Warning "unused-allow", "an `allow` block allows nothing",
        "The finding is gone, or `units` no longer names the units that have it. Left in place, the block would hide \
         the next such finding. It is reported only when the whole project is checked. For a finding that `diff` \
         makes, it is enough that the block names some unit.";
    INPUT_DRIFT = Warning "input-drift", "one instance lacks an input that all the others set",
        "The module is remote, so gruntle cannot tell whether the variable is required. Three or more units have \
         the same source and version, and all but this one set it. Set it, or pass `--source-map SOURCE=FOLDER` to \
         have the inputs checked against the module itself.";
}
