import json
import re
from importlib.metadata import version

import pytest
import yaml

from tests.codegen import csharp, typescript, unity
from tests.codegen.schema import definitions

RENEW = "run: python -m tests.codegen.renew"


@pytest.mark.parametrize("language", [typescript, csharp], ids=["typescript", "csharp"])
def test_the_types_are_those_of_today_s_protocol(language):
    files = language.generate(definitions())
    assert [path.name for path, text in files.items() if path.read_text("utf-8") != text] == [], RENEW


def test_each_file_of_the_unity_package_has_a_guid_of_its_own():
    assert list(unity.missing_metas()) == [], RENEW
    metas = list(csharp.PACKAGE.rglob("*.meta"))
    assert [meta.name for meta in metas if not meta.with_suffix("").exists()] == []
    guids = {yaml.load(meta.read_text(), yaml.BaseLoader)["guid"] for meta in metas}
    assert len(guids) == len(metas) and all(re.fullmatch("[0-9a-f]{32}", guid) for guid in guids)


@pytest.mark.parametrize("package", [typescript.WEB, csharp.PACKAGE], ids=["npm", "unity"])
def test_the_packages_have_the_server_s_version(package):
    assert json.loads((package / "package.json").read_text())["version"] == version("tiltyard")
