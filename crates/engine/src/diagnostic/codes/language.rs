//! Findings about files and expressions, in any kind of configuration.

codes! {
    SYNTAX = Error "syntax", "the file does not parse",
        "The text is not valid HCL or JSON, so the tools refuse the file. Correct it at the place shown. Until \
         then the rest of the unit is evaluated, but gets no other finding.";
    INVALID_BLOCK = Error "invalid-block", "a block or argument is missing, repeated or not allowed here",
        "The real tool refuses a file with an unknown, repeated or incomplete block. Check the spelling, the labels \
         and the required arguments. The rest of the unit is still evaluated.";
    UNDEFINED_NAME = Error "undefined-name", "a name is not defined here",
        "The expression uses a variable, local or function that does not exist in this place. Declare it, or move \
         the expression to where the name is visible.";
    INVALID_VALUE = Error "invalid-value", "a value does not fit its use",
        "An operator, index, attribute or argument got a value of the wrong type, a null, or a key that is absent. \
         `gruntle eval` shows what each part of the expression is.";
    FUNCTION_FAILED = Error "function-failed", "a function call failed",
        "The function rejects these arguments, as it would in the real tool. Correct them, or give a fallback \
         with `try`.";
    FILE_NOT_FOUND = Error "file-not-found", "a file does not exist",
        "A file that the configuration reads is absent. Check the path and the folder it is relative to. If a \
         script creates the file, run that first.";
    NOT_UTF8 = Error "not-utf8", "a file is not UTF-8 text",
        "Configuration files and `file()` need UTF-8. Save the file again in that encoding, or read it with \
         `filebase64`.";
    UNAVAILABLE = Error "file-unavailable", "a file or folder cannot be read",
        "The path lies outside the root, inside `.git`, or is a pipe or device, or the system refused to read it. \
         Fix the permissions, or widen the root with `--root`.";
    CYCLE = Error "cycle", "something depends on itself",
        "Locals, files, templates, stacks, modules, links or units refer to each other in a circle. Remove one of \
         the references that the message lists.";
    UNSUPPORTED = Error "unsupported", "gruntle cannot evaluate this",
        "The real tool may accept this, and gruntle says so rather than guess. The compatibility page lists each \
         case. Rewrite the expression, or allow the finding in `gruntle.hcl`.";
    VERSION_MISMATCH = Error "version-mismatch", "the unit's tool or version does not accept this",
        "No release that the unit may be run with has this block, argument or function. Upgrade, or write it another \
         way. If the version is not the one that you run, pin yours in a `versions` block of `gruntle.hcl`. \
         A pinned version that a constraint rules out does not start at all.";
    LIMIT_EXCEEDED = Error "limit-exceeded", "the input is past a limit",
        "Limits keep a hostile or runaway configuration from exhausting the machine. If the input is as you meant \
         it, raise the limit that the message names with `--limit NAME=VALUE`.";
    CANCELLED = Error "cancelled", "the host cancelled the run",
        "The program that embeds gruntle stopped the evaluation. Ask again for a full answer.";
    INVALID_REQUEST = Error "invalid-request", "the request cannot be answered",
        "The request names a folder, unit or value that does not exist, or is malformed. Correct it and ask again.";
    NO_UNITS = Error "no-units", "no units were found",
        "The folder holds no `terragrunt.hcl`, stack or root module. Point gruntle at the right folder, or describe \
         a tree of variable files with a `layers` block in `gruntle.hcl`.";
}
