"""The .meta files of the Unity package. Unity ignores a file of an installed package that has none."""

from uuid import uuid4

from tests.codegen.csharp import PACKAGE

# By suffix.
IMPORTERS = {
    ".cs": "MonoImporter",
    ".asmdef": "AssemblyDefinitionImporter",
    ".json": "PackageManifestImporter",
}


def missing_metas():
    """One that exists is never written again, since users' scenes refer to a script by its GUID."""
    assets = [path for path in PACKAGE.rglob("*") if path.is_file() and path.suffix != ".meta"]
    metas = {asset.with_name(f"{asset.name}.meta"): IMPORTERS[asset.suffix] for asset in assets}
    return {meta: _meta(importer) for meta, importer in metas.items() if not meta.exists()}


def _meta(importer):
    fields = ["externalObjects: {}"]
    if importer == "MonoImporter":
        fields += [
            "serializedVersion: 2",
            "defaultReferences: []",
            "executionOrder: 0",
            "icon: {instanceID: 0}",
        ]
    fields += ["userData:", "assetBundleName:", "assetBundleVariant:"]
    settings = "".join(f"  {field}\n" for field in fields)
    return f"fileFormatVersion: 2\nguid: {uuid4().hex}\n{importer}:\n{settings}"
