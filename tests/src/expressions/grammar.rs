//! What the generator builds expressions from. `¦` separates choices, and `§X` stands for something of kind `X`.
//!
//! Capitals are expressions, which now and then are of the wrong type on purpose. Small letters are fragments of
//! text. Nothing here reads a file or runs a program.

pub(super) struct Rule {
    pub kind: char,
    /// The choices once the depth is used up.
    pub simple: &'static str,
    pub compound: &'static str,
}

const fn fragment(kind: char, simple: &'static str) -> Rule {
    Rule { kind, simple, compound: "" }
}

pub(super) const RULES: &[Rule] = &[
    // Anything.
    Rule {
        kind: 'A',
        simple: "§S ¦ §S ¦ §N ¦ §B ¦ §L ¦ §M ¦ null ¦ [] ¦ {}",
        compound: r#"§S ¦ §S ¦ §S ¦ §S ¦ §S ¦ §S ¦ §S ¦ §N ¦ §N ¦ §N ¦ §B ¦ §B ¦ §L ¦ §L ¦ §L ¦ §T ¦ §T ¦ §T ¦ §T ¦ §T ¦ §M ¦ §M ¦ §M
            ¦ (§B ? §A : §A) ¦ (§B ? null : §A) ¦ try(§A, §A) ¦ coalesce(§A, §A) ¦ coalesce(null, §A) ¦ one(§T) ¦ §T[§I]
            ¦ element(§T, §I) ¦ lookup(§M, §K, §A) ¦ lookup(§M, §K) ¦ §M[§K] ¦ §M.a ¦ "${§A}" ¦ jsondecode(jsonencode(§A))
            ¦ yamldecode(yamlencode(§A)) ¦ yamldecode("§y") ¦ yamldecode("§y\n§y") ¦ yamldecode("a: §z")
            ¦ regex("§r§r", §S) ¦ regexall("§r§r§r", §S) ¦ csvdecode("§c§c\n§c§c§c") ¦ ephemeralasnull(§A)
            ¦ templatestring("$${x}", { x = §A }) ¦ nonsensitive(sensitive(§S))"#,
    },
    // A string.
    Rule {
        kind: 'S',
        simple: r#""§w" ¦ "§w" ¦ "§w§w" ¦ "§w §w-§w" ¦ "a" ¦ "b" ¦ """#,
        compound: r#""§w${§S}" ¦ "${§N}${§B}" ¦ "%{ if §B }§w%{ else } ${~ §S ~} %{ endif }"
            ¦ "%{ for k, v in §L ~} ${k}=${v},%{ endfor }" ¦ (§B ? §S : §S) ¦ tostring(§A) ¦ upper(§S) ¦ lower(§S) ¦ title(§S)
            ¦ chomp(§S) ¦ trimspace(§S) ¦ strrev(§S) ¦ trim(§S, §S) ¦ trimprefix(§S, §S) ¦ trimsuffix(§S, §S) ¦ indent(§I, §S)
            ¦ substr(§S, §I, §I) ¦ replace(§S, §S, §S) ¦ replace(§S, "/§r§r/", "§p§p") ¦ join(§S, §L) ¦ join(§S, §L, §T)
            ¦ format("%§fs|", §S) ¦ format("%§fq", §S) ¦ format("%§fv", §A) ¦ format("%§f§d", §I) ¦ format("%§f§g", §N)
            ¦ format("%[2]v%% %[1]s %v", §S, §A) ¦ format("%t", §B) ¦ jsonencode(§A) ¦ yamlencode(§A) ¦ yamlencode(§M)
            ¦ yamlencode({ (§S) = [join(" ", [for i in range(12) : §S])] }) ¦ base64encode(§S) ¦ base64decode(base64encode(§S))
            ¦ urlencode(§S) ¦ urldecode(§S) ¦ md5(§S) ¦ sha1(§S) ¦ sha256(§S) ¦ sha512(§S) ¦ base64sha256(§S) ¦ base64sha512(§S)
            ¦ uuidv5("dns", §S) ¦ textencodebase64(§S, "§e") ¦ textdecodebase64(base64encode(§S), "§e") ¦ basename(§S) ¦ dirname(§S)
            ¦ abspath("/${§S}") ¦ pathexpand("x${§S}") ¦ cidrhost("§n", §I) ¦ cidrsubnet("§n", §I, §I) ¦ cidrnetmask("§n")
            ¦ timeadd("§t", "§u§u") ¦ formatdate("§l-§l §l", "§t") ¦ coalesce(§S, §S)"#,
    },
    // A key.
    fragment('K', r#""a" ¦ "a" ¦ "b" ¦ "c" ¦ 1 ¦ §S"#),
    // A small whole number, as an index, a count or a width.
    fragment('I', r#"0 ¦ 0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ 8 ¦ 255 ¦ (-1) ¦ (-3) ¦ "1""#),
    // A number.
    Rule {
        kind: 'N',
        simple: "§I ¦ §I ¦ 0.1 ¦ 2.5 ¦ (-0.75) ¦ 19.99 ¦ 1e-7 ¦ 1e21 ¦ 123456789012 ¦ 9223372036854775807 ¦ 100000",
        compound: r#"(§N + §N) ¦ (§N - §N) ¦ (§N * §N) ¦ (§N / §N) ¦ (§N % §N) ¦ (§N + §N * §N) ¦ (-§N) ¦ (§B ? §N : §N) ¦ abs(§N)
            ¦ ceil(§N) ¦ floor(§N) ¦ signum(§N) ¦ max(§N, §N) ¦ min([§N, §N]...) ¦ log(§N, §N) ¦ pow(§N, §I) ¦ pow(§N, 0.5)
            ¦ sum([§N, §N, §N]) ¦ length(§S) ¦ length(§T) ¦ length(§M) ¦ index(§T, §A) ¦ index(§L, §S) ¦ tonumber(§A)
            ¦ parseint(§S, 36) ¦ parseint(md5(§S), 16) ¦ timecmp("§t", "§t")"#,
    },
    // A bool.
    Rule {
        kind: 'B',
        simple: r#"true ¦ false ¦ true ¦ false ¦ "true" ¦ (§S == "a")"#,
        compound: r#"(§B && §B) ¦ (§B || §B) ¦ (!§B) ¦ (§A == §A) ¦ (§S != §S) ¦ (§L == §L) ¦ (§M == §M) ¦ (§N == §N) ¦ (§N < §N)
            ¦ (§N <= §N) ¦ (§N > §N) ¦ (§N >= §N) ¦ can(§A) ¦ tobool(§A) ¦ alltrue([§B, §B]) ¦ anytrue([§B, §B]) ¦ contains(§T, §A)
            ¦ contains(§L, §S) ¦ startswith(§S, §S) ¦ endswith(§S, §S) ¦ strcontains(§S, §S) ¦ cidrcontains("§n", "§n")
            ¦ constraint_check("§v", "§o§v") ¦ constraint_check("§v", "§o §v, §o§v")
            ¦ ([for x in [§T] : x == tolist(x)][0]) ¦ ([for x in [§M] : x == tomap(x)][0])"#,
    },
    // A list, set or tuple of strings.
    Rule {
        kind: 'L',
        simple: r#"[§S] ¦ [§S, §S] ¦ ["b", "a", §S] ¦ [] ¦ tolist([§S, "a"]) ¦ toset([§S, "b"])"#,
        compound: r#"[§S, §S] ¦ [§S, §N, §B] ¦ split(§S, §S) ¦ sort(§L) ¦ compact(§L) ¦ distinct(§L) ¦ keys(§M) ¦ toset(§L) ¦ tolist(§L)
            ¦ concat(§L, §L) ¦ formatlist("%s=%v", §L, §A) ¦ regexall("§r", §S) ¦ [for s in §L : upper(s) if s != §S] ¦ (§B ? §L : §L)
            ¦ setunion(§L, §L) ¦ setintersection(§L, §L) ¦ setsubtract(§L, §L) ¦ cidrsubnets("§n", §I, §I, 2)"#,
    },
    // Any list, set or tuple.
    Rule {
        kind: 'T',
        simple: "§L ¦ [§A] ¦ [§A, §A] ¦ [§N, §N] ¦ [§M, §M] ¦ [§L, §L]",
        compound: r#"§L ¦ [§A, §A] ¦ [§M, §M] ¦ [§T, §T] ¦ tolist(§T) ¦ toset(§T) ¦ tolist([§M, §M]) ¦ toset([§T, §T]) ¦ (§B ? §T : §T)
            ¦ (§B ? §T : []) ¦ concat(§T, §T) ¦ concat(tolist(§T), tolist(§T)) ¦ flatten(§T) ¦ reverse(§T) ¦ distinct(§T)
            ¦ slice(§T, 0, §I) ¦ chunklist(§T, §I) ¦ coalescelist(§T, §T) ¦ values(§M) ¦ range(§I) ¦ range(§N, §I, §N)
            ¦ setunion(§T, §T) ¦ setintersection(§T, §T) ¦ setsubtract(§T, §T) ¦ setproduct(§T, §L) ¦ matchkeys([§A, §A], [§K, §K], §L)
            ¦ [for k, v in §T : [k, v]] ¦ [for k, v in §M : v if k != §K] ¦ (§A)[*] ¦ [§M, §M][*].a ¦ tolist([§M]).*.a"#,
    },
    // A map or object.
    Rule {
        kind: 'M',
        simple: "{} ¦ { a = §A } ¦ { a = §S, b = §S } ¦ { a = §N, c = §A } ¦ tomap({ a = §S }) ¦ { a = §L, b = §L }",
        compound: r#"{ a = §A, b = §A } ¦ { a = §M, b = §M } ¦ { (§S) = §A, a = §T } ¦ tomap(§M) ¦ tomap({ a = §M, b = §M }) ¦ (§B ? §M : §M)
            ¦ (§B ? §M : {}) ¦ merge(§M, §M) ¦ merge(§M, null, §M) ¦ merge([§M, §M]...) ¦ deep_merge(§M, §M) ¦ zipmap([§K, §K], [§A, §A])
            ¦ zipmap(§L, §T) ¦ transpose({ a = §L, b = §L }) ¦ { for k, v in §M : "${k}x" => v } ¦ { for i, s in §L : s => i... }"#,
    },
    // A word.
    fragment(
        'w',
        r#"a ¦ b ¦ ab ¦ Hello ¦ eu-west-1 ¦ snake_case ¦ 1 ¦ 007 ¦ 1.5 ¦ true ¦ / ¦ a/b/ ¦ ../ ¦ . ¦ , ¦ \n ¦ \r\n ¦ \t ¦ \u0020 ¦ \" ¦ \\
           ¦ <&> ¦ %41 ¦ + ¦ é ¦ e\u0301 ¦ ß ¦ Ωμέγα ¦ 한 ¦ 👍🏽 ¦ \u00a0 ¦ a\nb\n"#,
    ),
    // The flags, width and precision of a verb, and the letters for whole numbers and for fractions.
    fragment('f', "¦ ¦ 6 ¦ -6 ¦ 06 ¦ -06 ¦ + ¦ # ¦ .0 ¦ .2 ¦ 8.3 ¦ +08.1 ¦ #010 ¦ .12"),
    fragment('d', "d ¦ d ¦ x ¦ X ¦ o ¦ b"),
    fragment('g', "f ¦ f ¦ e ¦ E ¦ g ¦ G ¦ v ¦ s"),
    // A part of a regular expression, and of a replacement.
    fragment(
        'r',
        r#"a ¦ . ¦ .* ¦ .+? ¦ \\w+ ¦ \\d ¦ \\s ¦ \\W ¦ \\b ¦ \\B ¦ ^ ¦ $ ¦ | ¦ ? ¦ * ¦ (.) ¦ (a|b)* ¦ (\\w*) ¦ (?P<n>[a-z]) ¦ (?:e|l)+ ¦ (?i) ¦ (?s) ¦ (?m)
           ¦ [^a-c] ¦ (?i)[^a-c] ¦ [\\w-.] ¦ [[:upper:]/] ¦ [^\\D] ¦ {2} ¦ {1,} ¦ {,1} ¦ \\pL ¦ \\PN ¦ \\Q.\\E ¦ \\x41 ¦ \\. ¦ \\z ¦ é ¦ ¦ (a*)* ¦ ()"#,
    ),
    fragment('p', "¦ - ¦ $0 ¦ $1 ¦ $1x ¦ $${1} ¦ $n ¦ $$. ¦ $2"),
    // A line of YAML, and a scalar.
    fragment(
        'y',
        r#"a: §z ¦ b: §z ¦ - §z ¦ §z: c ¦ a: [§z, §z] ¦ b: {c: §z} ¦ a:\n  - §z\n  - b: §z ¦ a: &x {c: §z} ¦ <<: *x ¦ b: *x ¦ # note ¦ ---
           ¦ a: |\n  §z\n ¦ b: >-\n  §z\n  §z ¦ a: [\n  §z,\n] ¦ b:\n- §z ¦ a: §z # note ¦ \u0020\u0020§z"#,
    ),
    fragment(
        'z',
        r#"¦ a ¦ a b ¦ yes ¦ Off ¦ ~ ¦ 010 ¦ 0x1f ¦ 1e3 ¦ -.5 ¦ 1_0 ¦ 1.2.3 ¦ 1:30 ¦ 2024-03-05 ¦ 2024-03-05T04:07:09+02:00 ¦ 'it''s' ¦ \"a\\tb\"
           ¦ !!str 1 ¦ a:b ¦ a#b ¦ http://x/y ¦ é ¦ -a ¦ [] ¦ {}"#,
    ),
    // A part of a row of CSV.
    fragment('c', r#"a ¦ b, ¦ ,c ¦ \"d,\" ¦ \"\"\"\", ¦ \r\n ¦ \u0020 ¦ ¦ ,"#),
    // A character set.
    fragment('e', "UTF-8 ¦ UTF-16 ¦ UTF-16LE ¦ utf-16be ¦ ISO-8859-1 ¦ windows-1252 ¦ US-ASCII"),
    // A network.
    fragment(
        'n',
        "10.0.0.0/8 ¦ 10.1.2.3/16 ¦ 192.168.0.0/30 ¦ 0.0.0.0/0 ¦ 255.255.255.0/24 ¦ 010.0.0.0/8 ¦ fd00:1::/56 ¦ ::1/127",
    ),
    // A time, a part of a duration and a part of a date's layout.
    fragment(
        't',
        "2024-02-29T23:59:59Z ¦ 1999-12-31T00:00:00.5-08:00 ¦ 2100-03-01T12:30:00+05:45 ¦ 0001-01-01T00:00:00Z ¦ 2023-02-29T00:00:00Z",
    ),
    fragment('u', "¦ 1h ¦ -90m ¦ 8760h ¦ 1.5s ¦ 500ms ¦ .25h ¦ 876000h ¦ 1d"),
    fragment('l', "YYYY ¦ YY ¦ MMMM ¦ MMM ¦ M ¦ DD ¦ EEEE ¦ EEE ¦ hh ¦ H ¦ AA ¦ mm ¦ s ¦ Z ¦ ZZZ ¦ ZZZZZ ¦ 'at' ¦ ''"),
    // A version and an operator on versions.
    fragment(
        'v',
        "1 ¦ 1.2 ¦ 1.2.3 ¦ v1.3.0 ¦ 2.0.0 ¦ 1.2.3-rc.1 ¦ 1.2.3-rc.10 ¦ 1.2.3-rc ¦ 1.2.3-1 ¦ 1.2.3+b ¦ 1.2.3.4 ¦ 1.2.3rc",
    ),
    fragment('o', "¦ = ¦ != ¦ > ¦ >= ¦ < ¦ <= ¦ ~> ¦ ~>"),
];
