"""Runs axe-core on a page."""

from playwright.sync_api import expect

from tests.processes import ROOT

AXE = ROOT / "clients/web/node_modules/axe-core/axe.min.js"
FIND_VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`));
}"""


class Audit:
    """Collects the violations of many screens, so that one run reports them all."""

    def __init__(self):
        self.violations = []

    def __call__(self, page, selector):
        """Check the page once it shows `selector`."""
        expect(page.locator(selector).first).to_be_visible()
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        self.violations += [f"{selector}: {violation}" for violation in page.evaluate(FIND_VIOLATIONS)]
