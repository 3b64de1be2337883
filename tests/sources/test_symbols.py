import ast
import re
from pathlib import Path

import pytest
import rich

from hardwon.sources.cited_code import fingerprint
from hardwon.sources.grammars import language_of
from hardwon.sources.imports import parse_imports
from hardwon.sources.symbols import parse_symbols
from tests.sources.parser import needs_parser

pytestmark = needs_parser

SAMPLES = Path(__file__).parent / "samples"


def sample(language):
    return (SAMPLES / f"{language.replace('tsx', 'typescript')}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("language", [*sorted(path.stem for path in SAMPLES.glob("*.txt")), "tsx"])
def test_finds_exactly_the_marked_symbols(language):
    """Each sample marks its symbols' lines with `@kind qualified.name`."""
    lines = enumerate(sample(language).split("\n"), 1)
    marked = [(n, *mark.groups()) for n, line in lines if (mark := re.search(r"[#/] @(\w+) (\S+)$", line))]
    assert [(s.line, s.kind, s.qualified_name) for s in parse_symbols(sample(language), language)] == marked


@pytest.mark.parametrize(
    ("language", "name", "signature"),
    [
        ("python", "total", 'async def total(self, tax: float = 0.2) -> "Price"'),
        ("javascript", "save", "export const save = async (path, data) =>"),
        ("typescript", "add", "private async add(item: T, count = 1): Promise<void>"),
        ("go", "Add", "func (c *Cart[T]) Add(item T, count int) error"),
        ("go", "Cart", "type Cart[T any] struct"),
        ("rust", "run", "pub async fn run<'a>(name: &'a str) -> Result<(), Error> where Error: Send"),
        ("java", "add", "@Override public List<T> add(T item, int... counts) throws IOException"),
        ("c", "cart_name", "static const char * cart_name(const struct cart *cart, int flags)"),
        ("cpp", "all", "template <typename T> std::vector<T>* shop::Cart<T>::all(int limit) noexcept"),
        ("csharp", "Add", "public async Task<int> Add(T item, int count = 1)"),
        ("ruby", "build", "def self.build(size)"),
        ("php", "add", "public static function add(string $sku, int $count = 1): ?self"),
        ("kotlin", "second", "fun <T> List<T>.second(): T"),
        ("swift", "add", "@discardableResult func add(_ item: T, count: Int = 1) async throws -> Bool"),
        ("bash", "deploy", "deploy()"),
    ],
)
def test_signatures_are_whole(language, name, signature):
    assert [s.signature for s in parse_symbols(sample(language), language) if s.name == name] == [signature]


@pytest.mark.parametrize("language", ["python", "go", "rust", "java"])
def test_a_symbol_has_its_documentation_and_no_other_comment(language):
    documented = {s.name: s.doc for s in parse_symbols(sample(language), language) if s.doc}
    assert list(documented) == ["Cart"]
    assert documented["Cart"].removeprefix("Cart ").lower().startswith("holds")


def test_python_symbols_agree_with_ast_on_a_real_package():
    for path in sorted(Path(rich.__file__).parent.glob("[c-p]*.py")):
        text = path.read_text(encoding="utf-8")
        definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        expected = [(n.lineno, n.name) for n in ast.walk(ast.parse(text)) if isinstance(n, definitions)]
        found = [(s.line, s.name) for s in parse_symbols(text, "python") if s.kind != "constant"]
        assert found == sorted(expected), path


def test_a_syntax_error_hides_only_what_it_breaks():
    text = "def before(): pass\n\ndef broken(:\n    pass\n\ndef after(): pass\n"
    assert {"before", "after"} <= {s.name for s in parse_symbols(text, "python")}


def test_scripts_are_known_by_their_first_line():
    assert language_of("bin/deploy", "#!/usr/bin/env bash\n") == "bash"
    assert language_of("bin/deploy", "#!/usr/bin/python3.11 -u\n") == "python"
    assert language_of("LICENSE", "MIT") is None


def prints(language, *texts):
    return {fingerprint(s.node for s in parse_symbols(text, language)) for text in texts}


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        (
            "python",
            "def f(a,b):\n  return g(a,'x')",
            'def f(\n    a,\n    b,\n):\n    return g(a, "x")  # why',
        ),
        ("python", "def f():\n  return a+\\\n b", 'def f():\n    """Add."""\n    return (\n  a\n  + b\n)'),
        ("python", "def f():\n  return f'{a}', 'it\\'s', 0XFF", 'def f():\n  return (f"{a}", "it\'s", 0xff)'),
        ("javascript", "const f = x => { return {a: 'b'} }", 'const f = (x) => {\n  return { a: "b", };\n};'),
        ("go", "package p\nfunc f(){a();b()}", "package p\nfunc f() {\n\ta()\n\n\tb() // why\n}"),
        ("rust", "fn f(a:u8){g(a)}", "fn f(\n    a: u8,\n) {\n    /* why */ g(a)\n}"),
    ],
)
def test_formatting_keeps_the_fingerprint(language, before, after):
    assert len(prints(language, before, after)) == 1


@pytest.mark.parametrize(
    ("language", "template", "variants"),
    [
        (
            "python",
            "def f():\n  return %s",
            ["(a+b)*c", "a+b*c", "a-b*c", "g", "g()", "g(a)", "g[a]", "(g,)"],
        ),
        ("python", "def f():\n  return %s", ["'a b'", "'a  b'", "b'a b'", "'a\\nb'", "'c\\nb'", "a", "'a'"]),
        (
            "python",
            "def f():\n  return %s",
            ["f'{a:>3}'", "f'{a:>4}'", "f'{a}\\nb'", "f'{a}\\nc'", "f'{a} '"],
        ),
        ("python", "def f():\n  if a:\n    b()\n%s", ["    c()", "  c()"]),
        ("python", "%sdef f(): pass", ["", "@cache\n", "async "]),
        (
            "javascript",
            "function f() { return %s }",
            ["`a${b}`", "`c${b}`", "/a/", "/b/", "a == b", "a === b"],
        ),
        ("rust", "fn f() { %s }", ['"a"', '"b"', 'r"c"', 'r"d"', "'a'", "'b'", 'm!("a")', 'm!("b")']),
        (
            "kotlin",
            "fun f() = %s",
            ['"a"', '"b"', "'a'", "'b'", '"$a b"', '"$a c"', "1L", "2L", "a?.b", "a.b"],
        ),
        ("bash", "f() { %s; }", ['echo "a $b"', 'echo "c $b"', "echo 'a'", "echo 'b'"]),
    ],
)
def test_any_change_of_meaning_changes_the_fingerprint(language, template, variants):
    assert len(prints(language, *(template % variant for variant in variants))) == len(variants)


def test_deeply_nested_code_has_a_fingerprint():
    assert len(prints("python", *(f"def f(): return {' + '.join('a' * n)}" for n in (3000, 3001)))) == 2


@pytest.mark.parametrize(
    ("language", "specifiers"),
    {
        "python": "os a.b .sibling ..store.db.Table ..store.db.other",
        "javascript": "../db/index.js ./again node:fs ./lazy.js",
        "typescript": "@app/db legacy",
        "go": "fmt example.com/shop/db",
        "rust": "crate::db::Table crate::db::pool::Pool std::fmt",
        "java": "shop.db.Table shop.db.Pool",
        "c": "stdio.h db/table.h",
        "csharp": "Shop.Db Shop.Db.Pool Shop.Ui.View",
        "ruby": "json ../db/table",
        "php": r"Shop\Db\Table Shop\Ui\View Shop\Ui\Form db/pool.php",
        "kotlin": "shop.db.Table shop.ui",
        "swift": "Foundation ShopDb.Table",
        "bash": "./lib/db.sh lib/ui.sh",
    }.items(),
)
def test_imports(language, specifiers):
    assert [found.specifier for found in parse_imports(sample(language), language)] == specifiers.split()


def test_an_annotation_does_not_hide_a_kotlin_definition():
    text = 'package a\n\nfun show() {\n}\n\n@Suppress("OLD")\nprivate fun Window.hide() {\n  run()\n}\n'
    assert [(s.name, s.line) for s in parse_symbols(text, "kotlin")] == [("show", 3), ("hide", 7)]


def test_javascript_with_flow_types():
    text = "// @flow\nclass Cart {\n  items: Array<Item>;\n}\nfunction total<T>(cart: Cart, tip?: number): T {}\n"
    assert [symbol.name for symbol in parse_symbols(text, language_of("a.js", text))] == ["Cart", "total"]
