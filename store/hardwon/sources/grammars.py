"""Which files are code, and which nodes of each tree-sitter grammar define a symbol."""

import posixpath
import re

_EXTENSIONS = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .mjs .cjs .jsx",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c",
    # A .h file may be either language, and the C++ grammar reads both.
    "cpp": ".cpp .cc .cxx .h .hh .hpp .hxx",
    "csharp": ".cs",
    "ruby": ".rb .rake",
    "php": ".php",
    "kotlin": ".kt .kts",
    "swift": ".swift",
    "bash": ".sh .bash .zsh",
}
LANGUAGES = {suffix: language for language, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}

_INTERPRETERS = {"python": "python", "node": "javascript", "ruby": "ruby", "php": "php"}
_SHEBANG = re.compile(r"#!.*\b(python|node|ruby|php|bash|dash|zsh|ksh|sh)[\d.]*\b")


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def language_of(path: str, text: str = "") -> str | None:
    """The grammar for a file: by its extension or, for a script without one, by its `#!` line."""
    if suffix := suffix_of(path):
        language = LANGUAGES.get(suffix)
        # Flow's types are no JavaScript, but nearly TypeScript.
        return "tsx" if language == "javascript" and "@flow" in text[:1000] else language
    shebang = _SHEBANG.match(text[:200])
    return _INTERPRETERS.get(shebang[1], "bash") if shebang else None


def _by_node(**nodes_by_kind: str) -> dict[str, str]:
    return {node: kind.rstrip("_") for kind, nodes in nodes_by_kind.items() for node in nodes.split()}


_JAVASCRIPT = _by_node(
    function="function_declaration generator_function_declaration method_definition",
    class_="class_declaration",
    binding="variable_declarator assignment_expression pair",
)
_TYPESCRIPT = _JAVASCRIPT | _by_node(
    function="function_signature method_signature abstract_method_signature",
    class_="abstract_class_declaration",
    interface="interface_declaration",
    enum="enum_declaration",
    type="type_alias_declaration",
    module="internal_module module",
    binding="public_field_definition",
)
_C = _by_node(
    function="function_definition",
    prototype="declaration",
    struct="struct_specifier union_specifier",
    enum="enum_specifier",
    type="type_definition",
    macro="preproc_function_def",
)

# Besides the kinds that people see, three are settled by a closer look at the node:
# a `binding` gives a name to a value, a `prototype` may declare a function or a variable,
# and a `scope` adds methods to a type that is defined elsewhere.
DEFINITIONS: dict[str, dict[str, str]] = {
    "python": _by_node(
        function="function_definition",
        class_="class_definition",
        type="type_alias_statement",
        binding="assignment",
    ),
    "javascript": _JAVASCRIPT | _by_node(binding="field_definition"),
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "go": _by_node(
        function="function_declaration method_declaration method_elem",
        type="type_spec type_alias",
        constant="const_spec",
    ),
    "rust": _by_node(
        function="function_item function_signature_item",
        struct="struct_item union_item",
        enum="enum_item",
        interface="trait_item",
        type="type_item",
        module="mod_item",
        macro="macro_definition",
        constant="const_item static_item",
        scope="impl_item",
    ),
    "java": _by_node(
        function="method_declaration constructor_declaration compact_constructor_declaration",
        class_="class_declaration record_declaration",
        interface="interface_declaration annotation_type_declaration",
        enum="enum_declaration",
    ),
    "c": _C,
    "cpp": _C
    | _by_node(
        class_="class_specifier",
        prototype="field_declaration",
        type="alias_declaration",
        module="namespace_definition",
    ),
    "csharp": _by_node(
        function="method_declaration constructor_declaration local_function_statement",
        class_="class_declaration record_declaration",
        struct="struct_declaration",
        interface="interface_declaration",
        enum="enum_declaration",
        type="delegate_declaration",
        property="property_declaration",
        module="namespace_declaration",
    ),
    "ruby": _by_node(function="method singleton_method", class_="class", module="module"),
    "php": _by_node(
        function="function_definition method_declaration",
        class_="class_declaration",
        interface="interface_declaration trait_declaration",
        enum="enum_declaration",
    ),
    "kotlin": _by_node(
        function="function_declaration", class_="class_declaration object_declaration", type="type_alias"
    ),
    "swift": _by_node(
        function="function_declaration protocol_function_declaration init_declaration",
        class_="class_declaration",
        interface="protocol_declaration",
        type="typealias_declaration",
    ),
    "bash": _by_node(function="function_definition"),
}

_COMMENTS = {
    "rust": ("line_comment", "block_comment"),
    "java": ("line_comment", "block_comment"),
    "kotlin": ("line_comment", "multiline_comment"),
    "swift": ("comment", "multiline_comment"),
}


def comment_nodes(language: str) -> tuple[str, ...]:
    return _COMMENTS.get(language, ("comment",))
