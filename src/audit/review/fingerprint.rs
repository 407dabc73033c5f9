//! What ties a record to code: a hash of its tokens, which layout and comments leave unchanged,
//! and one of its subtext.

use xxhash_rust::xxh3::xxh3_64;

use crate::code::lang::{FileFacts, Span, subtext};
use crate::code::source::{Entry, Skip, Tree, decode, is_binary};

/// Users keep records for good. If a pinned value below changes, so has the scheme: it then needs a
/// new name, and the old one must still be computed for the records that name it.
pub(super) const SCHEME: &str = "tokens-1";

/// For a file that riskrank does not parse, such as a template.
pub(super) const TEXT_SCHEME: &str = "text-1";

pub(super) fn text_of(tree: &Tree, entry: &Entry) -> Result<String, Skip> {
    let text = decode(&tree.read(entry)?).into_owned();
    if is_binary(&text) { Err(Skip::Binary) } else { Ok(text) }
}

/// Of one line's text, without its spacing.
pub(super) fn of_line(line: &str) -> u32 {
    crate::code::lang::name_hash(&line.split_whitespace().collect::<String>())
}

/// The numbers of the lines within a span that have that hash.
pub(super) fn lines_with(hash: u32, text: &str, span: Span) -> impl Iterator<Item = u32> {
    let within = (span.start..=span.end).zip(text.lines().skip(span.start as usize - 1));
    within.filter(move |(_, text)| of_line(text) == hash).map(|(line, _)| line)
}

/// Layout can matter in an unknown format, so only the kind of line end and the last one do not.
pub(super) fn of_text(text: &str) -> u64 {
    xxh3_64(text.trim_end_matches('\n').as_bytes())
}

/// A short hash of a file, or of the code within some of its lines. A report puts it in the commands
/// that it offers, so that they record the code that it showed or nothing.
pub(crate) fn pin(facts: &FileFacts, span: Option<Span>) -> u32 {
    let Print { tokens, subtext } = match span {
        Some(span) => Print::joined(facts, super::units_within(facts, span)),
        None => Print::of(facts, None),
    };
    tokens as u32 ^ subtext
}

/// The hashes of a file or a unit.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(crate) struct Print {
    pub(super) tokens: u64,
    pub(super) subtext: u32,
}

impl Print {
    /// Of a unit, or else of the file, whose imports and declarations count too.
    pub(crate) fn of(facts: &FileFacts, unit: Option<usize>) -> Print {
        match unit.map(|unit| &facts.units[unit]) {
            Some(unit) => Print { tokens: unit.fingerprint, subtext: unit.subtext },
            None => Print::joined(facts, 0..facts.units.len()),
        }
    }

    /// Of each unit, and then of the file.
    pub(crate) fn all(facts: &FileFacts) -> impl Iterator<Item = (Option<usize>, Print)> {
        let units = (0..facts.units.len()).map(Some).chain([None]);
        units.map(|unit| (unit, Print::of(facts, unit)))
    }

    fn joined(facts: &FileFacts, units: impl Iterator<Item = usize>) -> Print {
        let (mut tokens, mut subtext) = (Vec::new(), 0);
        for (place, unit) in units.map(|unit| &facts.units[unit]).enumerate() {
            tokens.extend(unit.fingerprint.to_le_bytes());
            if unit.subtext != 0 {
                subtext = subtext::extended(subtext, place, &unit.subtext.to_le_bytes());
            }
        }
        Print { tokens: xxh3_64(&tokens), subtext }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::project::load::parse;
    use crate::code::lang::{UnitKind, language_of};

    /// `STEPS` becomes enough statements outside any function to be cut into pieces.
    const SAMPLES: [(&str, &str, &str); 7] = [
        (
            "a.java",
            "int a = g(1);\n",
            "package p; import q.R;\n/** Doc. */ @Path(\"/a\") class A<T> extends B { STEPS\n\
             int f(int[] x) { for (int i : x) { if (i > 0x1F) return 'c'; } try { run(() -> \"a b\"); }\n\
             catch (E e) { throw e; } return 0; } }",
        ),
        (
            "a.php",
            "$a = g(1);\n",
            "<p>a  b</p><?php namespace P; use Q\\R; # note\nSTEPS class A { function f($x) {\n\
             foreach ($x as $i) { if ($i > 1.5) echo \"a $i b\", 'c'; } return <<<T\n d $x\nT;\n } }",
        ),
        (
            "a.py",
            "a = g(1)\n",
            "import q\nSTEPSclass A(B):\n  @route('/a')\n  def f(self, x):\n    '''Doc.'''\n    for i in x:\n\
             \x20     if i > 1.5:\n        print(f'a {i} b')\n    with x:\n      g()\n    return 0 # note\n",
        ),
        (
            "a.js",
            "a = g(1);\n",
            "import q from 'q'; // note\nSTEPS function f(x) { const h = (y) => y + 1;\n\
             for (const i of x) { if (/a+/.test(i)) return `a ${i} b`; } return <b>c  d</b>; }",
        ),
        (
            "a.ts",
            "a = g(1);\n",
            "import q from 'q'; // note\nSTEPS interface I { a: string }\n\
             class A { @Get('/a') f(x: number[]): I { if (x[0] > 1) { return g(x) as I; } } }",
        ),
        ("a.tsx", "a = g(1);\n", "STEPS const F = (x: P) => <b id=\"a\">c  {x.d}</b>;"),
        (
            "a.go",
            "var a = g(1)\n",
            "package p\nimport \"q\" // note\nSTEPS type A struct { b int }\n\
             func (a *A) f(x []int) string { for _, i := range x { if i > 1 { return `a b` } }; return \"c\" }\n",
        ),
    ];

    /// For each sample: the file, and its first function.
    const PINNED: [(u64, u64); 7] = [
        (0x541013b4b64f0a68, 0x50b5beaf331809d8),
        (0x62d6a2011f4b326c, 0x50d9b4688e3f4c59),
        (0xde12be4683a115c6, 0x1accf741b2fa36c1),
        (0x8207fa2e95dc8e7e, 0x02b3f0f601b70fa9),
        (0xfa3fcc4f5e8f2f4e, 0x9d109dd5e55c4afa),
        (0x4ffbb038e1882ad8, 0x15cdab61cd307772),
        (0x85e42e09fcec95da, 0x96ef45a2fc98784f),
    ];

    #[test]
    fn the_scheme_gives_the_values_that_stored_records_hold() {
        let (mut found, mut pinned) = (Vec::new(), Vec::new());
        for ((path, step, source), values) in SAMPLES.into_iter().zip(PINNED) {
            let Some(language) = language_of(path) else { continue };
            let source = source.replace("STEPS", &step.repeat(80));
            let facts: FileFacts = parse(language, source.as_bytes()).unwrap();
            assert_eq!(facts.errors, None, "{path}");
            let function = facts.units.iter().find(|it| it.kind == UnitKind::Function).unwrap();
            found.push((Print::of(&facts, None).tokens, function.fingerprint));
            pinned.push(values);
        }
        assert_eq!(format!("{found:x?}"), format!("{pinned:x?}"));
    }

    #[test]
    fn subtexts_have_the_values_that_stored_records_hold() {
        let subtexts = |path: &str, source: &str| {
            let facts: FileFacts = parse(language_of(path).unwrap(), source.as_bytes()).unwrap();
            Vec::from_iter(Print::all(&facts).map(|(_, print)| print.subtext))
        };
        assert_eq!(subtexts("a.js", "function f(a) { return a }"), [0, 0]);
        assert_eq!(
            [
                subtexts("a.js", "function f(a) { if (a) return\n g() }"),
                subtexts("a.php", "<?php /** @Open(a = 1) */ function f() {}"),
            ],
            [vec![2180868744, 2380523105], vec![0, 348854961, 3977679744]]
        );
    }
}
