"""check.py HEADER [FLAGS]: compares what <texwarp/HEADER.hpp> declares with HEADER.txt.

A recorded line is a promise. With TEXWARP_RECORD=1 new lines are added, but none is ever dropped.
"""

import os
import re
import sys
from pathlib import Path

try:
    from clang.cindex import AccessSpecifier, AvailabilityKind, Index, TranslationUnit
    from clang.cindex import CursorKind as Kind
except ImportError:
    print("skipped: clang's Python bindings are absent (python3-clang)")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "lib/include"
RECORDS = (Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.CLASS_TEMPLATE)
FUNCTIONS = (Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.FUNCTION_TEMPLATE)
ALIASES = (Kind.TYPE_ALIAS_DECL, Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_TEMPLATE_DECL)
TEMPLATE_PARAMETERS = (Kind.TEMPLATE_TYPE_PARAMETER, Kind.TEMPLATE_NON_TYPE_PARAMETER)
# Users reach the members of these through aliases.
ALIASED = {"ImageSampler", "TableSampler"}
# ITK's macros declare these, differently in each of its releases.
OF_ITK = {"Clone", "CreateAnother"}
# Shows the members that only nvcc sees.
AS_NVCC = ["-D__CUDACC__", "-D__host__=", "-D__device__=", "-D__forceinline__=", "-D__noinline__="]
AS_NVCC += ["-Dfloat2=short", "-Dfloat4=long"]  # Only names in `detail` have these types.


def spelled(of_type):
    """Without what differs between versions of clang: most namespaces, and spaces."""
    text = re.sub(r"\b(?!cuda::)\w+::(?=\w)", "", of_type.spelling)
    return re.sub(r" (?=[&*>])", "", text)


def default_of(declaration):
    """What follows its `=`, if it has one."""
    text = "".join(token.spelling for token in declaration.get_tokens())
    return re.sub(r"\b\w+::(?=\w)", "", text.partition("=")[2])


def calls_of(function, name):
    """A line for each number of arguments, so that a further default argument breaks nothing."""
    parameters = [c for c in function.get_children() if c.kind == Kind.PARM_DECL]
    required = sum(not default_of(p) for p in parameters)
    before = "static " if function.is_static_method() else ""
    after = " const" if function.is_const_method() else ""
    if len(set(name.split("::")[-2:])) > 1:  # not a constructor
        after += f" -> {spelled(function.result_type)}"
    for count in range(required, len(parameters) + 1):
        given = ", ".join(spelled(p.type) for p in parameters[:count])
        yield f"{before}{name}({given}){after}"
        if count < len(parameters):
            yield f"{before}{name}({given}) next takes {default_of(parameters[count])}"


def meaning_of(declaration, name):
    """What a plain alias stands for, and the parameters of a class or alias template."""
    if declaration.kind in (Kind.TYPE_ALIAS_DECL, Kind.TYPEDEF_DECL):
        yield f"{name} is {spelled(declaration.underlying_typedef_type)}"
    elif declaration.kind in (Kind.CLASS_TEMPLATE, Kind.TYPE_ALIAS_TEMPLATE_DECL):
        parameters = [c for c in declaration.get_children() if c.kind in TEMPLATE_PARAMETERS]
        for number, parameter in enumerate(parameters, 1):
            is_type = parameter.kind == Kind.TEMPLATE_TYPE_PARAMETER
            yield f"{name} parameter {number}: {'a type' if is_type else spelled(parameter.type)}"
            if default_of(parameter):
                yield f"{name} parameter {number} = {default_of(parameter)}"


def is_hidden(declaration):
    if declaration.access_specifier in (AccessSpecifier.PRIVATE, AccessSpecifier.PROTECTED):
        return True
    if declaration.availability == AvailabilityKind.NOT_AVAILABLE or declaration.spelling in OF_ITK:
        return True
    owner = declaration.semantic_parent.spelling if declaration.semantic_parent else ""
    if owner in ALIASED:
        return declaration.spelling == "form"
    return owner == "detail" and declaration.spelling not in ALIASED


def declarations(parent, scope):
    fields = 0
    for child in parent.get_children():
        name = scope + re.sub("<.*>", "", child.spelling)
        fields += child.kind == Kind.FIELD_DECL
        if is_hidden(child):
            continue
        if child.kind == Kind.NAMESPACE:
            yield from declarations(child, f"{name}::")
        elif child.kind in (Kind.UNEXPOSED_DECL, Kind.FRIEND_DECL):
            yield from declarations(child, scope)
        elif child.kind in (*RECORDS, Kind.ENUM_DECL) and child.is_definition():
            yield name
            yield from declarations(child, f"{name}::")
        elif child.kind in FUNCTIONS:
            yield from calls_of(child, name)
        elif child.kind == Kind.FIELD_DECL:
            # Braces fill the members of a struct in order.
            yield f"{name} member {fields}: {spelled(child.type)}"
        elif child.kind == Kind.ENUM_CONSTANT_DECL:
            yield f"{name} = {child.enum_value}"
        elif child.kind == Kind.CXX_BASE_SPECIFIER:
            yield f"{scope[:-2]} derives from {spelled(child.type)}"
        elif child.kind in (*ALIASES, Kind.VAR_DECL):
            yield name
        if child.kind in (Kind.FIELD_DECL, Kind.VAR_DECL) and default_of(child):
            yield f"{name} = {default_of(child)}"
        if "detail" not in scope:
            yield from meaning_of(child, name)


class Ours:
    """The top-level declarations that are in our headers."""

    def __init__(self, header, flags):
        source = f"#include <texwarp/{header}.hpp>"
        flags = ["-std=c++17", f"-I{INCLUDE}", *flags]
        flags += AS_NVCC if header == "texwarp" else []
        flags += [f"-include{ROOT}/scripts/itk_as_gcc.h"] if header == "itk" else []
        self.unit = Index.create().parse(
            "all.cpp", flags, [("all.cpp", source)], TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
        )
        self.prefix = f"{INCLUDE}/texwarp/{'' if header == 'texwarp' else header}"
        errors = [str(d) for d in self.unit.diagnostics if d.severity >= d.Error]
        assert not errors, "\n".join(errors)

    def get_children(self):
        children = self.unit.cursor.get_children()
        return [c for c in children if str(c.location.file).startswith(self.prefix)]


def main(header, *flags):
    record = Path(__file__).with_name(f"{header}.txt")
    promised = set(record.read_text().splitlines())
    declared = set(declarations(Ours(header, flags), ""))
    if os.environ.get("TEXWARP_RECORD") == "1":
        promised |= declared
        record.write_text("".join(f"{line}\n" for line in sorted(promised)))
    for line in sorted(promised - declared):
        print("promised, but gone:", line)
    for line in sorted(declared - promised):
        print("new, so hide it or record it with TEXWARP_RECORD=1:", line)
    print(f"{len(promised)} promises")
    return int(promised != declared)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
