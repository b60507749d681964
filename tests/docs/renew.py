"""`python -m tests.docs.renew` writes the pack schema's descriptions into the reference pages."""

from tests.docs.field_tables import Reference, read_reference

if __name__ == "__main__":
    for page, text in Reference(read_reference()).renewed().items():
        page.write_text(text, encoding="utf-8", newline="\n")
