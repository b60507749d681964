import httpx
import pytest


@pytest.fixture
async def web(server):
    async with httpx.AsyncClient(base_url=server.url, trust_env=False, verify=False) as client:
        yield client


@pytest.mark.parametrize("path", ["/", "/admin"])
async def test_the_page_may_load_nothing_from_elsewhere(web, path):
    page = await web.get(path)
    assert page.headers["content-type"] == "text/html; charset=utf-8"
    rules = [rule.split() for rule in page.headers["content-security-policy"].split(";")]
    assert ["default-src", "'none'"] in rules
    assert {source for _, *sources in rules for source in sources} == {"'self'", "'none'"}


async def test_the_client_is_a_module_that_a_browser_checks_again(web):
    module = await web.get("/web/tiltyard.mjs")
    assert (module.headers["content-type"], module.headers["cache-control"]) == (
        "text/javascript; charset=utf-8",
        "no-cache",
    )
    assert (await web.get(module.url, headers={"if-none-match": module.headers["etag"]})).status_code == 304


@pytest.mark.parametrize(
    "path", ["__init__.py", "table", "missing.js", "%2e%2e/examples/duel.mjs", "a%00.js"]
)
async def test_nothing_else_is_handed_out(web, path):
    answer = await web.get(f"/web/{path}")
    assert (answer.status_code, answer.json()["code"]) == (404, "not_found")
