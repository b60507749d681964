"""What no test can run is checked by validators, and against the server's own options."""

import json
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import typer.main
import yaml
from dockerfile_parse import DockerfileParser

from tests.processes import ROOT
from tiltyard_server.cli import app

DEPLOY = ROOT / "deploy"
INSTRUCTIONS = {"COMMENT", "FROM", "COPY", "RUN", "USER", "ENV", "VOLUME", "EXPOSE", "HEALTHCHECK"}
INSTRUCTIONS |= {"ENTRYPOINT", "CMD"}
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())
MANIFESTS = [
    manifest
    for name in KUSTOMIZATION["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / name).read_text())
]
PODS = [manifest["spec"]["template"] for manifest in MANIFESTS if "template" in manifest["spec"]]


def validate(program, *arguments):
    result = subprocess.run([Path(sys.executable).with_name(program), *arguments], capture_output=True)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


def test_dockerfile_parses_and_ends_as_a_plain_user():
    with open(DEPLOY / "Dockerfile", "rb") as file:
        image = DockerfileParser(fileobj=file)
        steps, variables = [(step["instruction"], step["value"]) for step in image.structure], image.envs
    assert {name for name, _ in steps} <= INSTRUCTIONS
    for name, value in steps:
        if name == "RUN":
            subprocess.run(["sh", "-n", "-c", value], check=True)
    last = dict(steps)
    assert int(last["USER"]) > 0
    # In JSON form, or a shell would take the SIGTERM.
    assert json.loads(last["ENTRYPOINT"]) + json.loads(last["CMD"]) == ["tiltyard", "serve"]
    assert f":{variables['TILTYARD_METRICS_PORT']}/healthz" in last["HEALTHCHECK"]


def test_compose_file_fits_its_schema_and_its_addresses_agree():
    validate("check-jsonschema", "--builtin-schema", "vendor.compose-spec", DEPLOY / "compose.yaml")
    services = COMPOSE["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["nginx"]
    for node in services["node1"], services["node2"]:
        assert (
            f"server {node['networks']['front']['ipv4_address']}:8000" in (DEPLOY / "nodes.conf").read_text()
        )
        proxy = services["nginx"]["networks"]["front"]["ipv4_address"]
        assert node["environment"]["TILTYARD_TRUSTED_PROXY"] == proxy
    mounted = [volume.partition(":")[0] for one in services.values() for volume in one.get("volumes", ())]
    assert [name for name in mounted if not (DEPLOY / name).is_file()] == list(COMPOSE["volumes"])


def test_no_two_services_build_one_tag():
    built = [one.get("image", name) for name, one in COMPOSE["services"].items() if "build" in one]
    assert len(set(built)) == len(built) == 2


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda one: f"{one['kind']}-{one['metadata']['name']}")
def test_manifest_fits_the_kubernetes_schema(manifest):
    kubernetes_validate.validate(manifest, kubernetes_validate.utils.latest_version(), strict=True)


def test_manifests_name_only_what_exists():
    maps = {one["name"]: one["files"] for one in KUSTOMIZATION["configMapGenerator"]}
    assert all((DEPLOY / name).is_file() for files in maps.values() for name in files)
    volumes = [volume for pod in PODS for volume in pod["spec"]["volumes"]]
    assert {volume["configMap"]["name"] for volume in volumes if "configMap" in volume} == set(maps)
    for service in (one["spec"] for one in MANIFESTS if one["kind"] == "Service"):
        [pod] = [pod for pod in PODS if pod["metadata"]["labels"] == service["selector"]]
        assert service["ports"][0]["targetPort"] in [p["name"] for p in pod["spec"]["containers"][0]["ports"]]
    assert all(pod["spec"]["securityContext"]["runAsNonRoot"] for pod in PODS)


@pytest.mark.parametrize("dns, written", [("10.96.0.10", "10.96.0.10"), ("fd00::a", "[fd00::a]")])
def test_nginx_looks_up_each_ready_node_of_its_own_namespace(dns, written):
    resolv_conf = f"search games.svc.cluster.local svc.cluster.local\nnameserver {dns}\noptions ndots:5\n"
    awk = "awk", "-f", DEPLOY / "kubernetes/nodes.awk"
    resolver, server = subprocess.check_output(awk, input=resolv_conf, text=True).splitlines()
    [service] = [
        one
        for one in MANIFESTS
        if one["kind"] == "Service" and one["spec"]["selector"]["app"] == "tiltyard-node"
    ]
    name, port = service["metadata"]["name"], service["spec"]["ports"][0]["name"]
    assert service["spec"]["clusterIP"] == "None"
    assert resolver.startswith(f"resolver {written} ")
    assert server.startswith(f"server {name}.games.svc.cluster.local service={port} resolve ")


def test_every_variable_that_is_set_is_one_that_serve_reads():
    known = {option.envvar for option in typer.main.get_command(app).commands["serve"].params}
    in_pods = [one["name"] for pod in PODS for one in pod["spec"]["containers"][0].get("env", ())]
    in_image = [word.partition("=")[0] for word in (DEPLOY / "Dockerfile").read_text().split()]
    named = {*in_pods, *in_image, *COMPOSE["services"]["node1"]["environment"]}
    assert {name for name in named if name.startswith("TILTYARD_")} < known
