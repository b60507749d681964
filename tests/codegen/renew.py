"""`python -m tests.codegen.renew` writes the libraries' generated files."""

from tests.codegen import csharp, typescript, unity
from tests.codegen.schema import definitions


def write(files):
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write(typescript.generate(definitions()) | csharp.generate(definitions()))
    write(unity.missing_metas())
