// Runs a script in Firefox, and clicks each point that it returns until it returns a result. Debian 12 has no
// geckodriver for Selenium, and Puppeteer needs none.
const { json } = require("node:stream/consumers");
const puppeteer = require("../../clients/web/node_modules/puppeteer-core");

async function main() {
  const { executablePath, url, script, maxClicks } = await json(process.stdin);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: null });
  try {
    const [page] = await browser.pages();
    await page.goto(url);
    let next = await page.evaluate(script);
    for (let clicks = 0; next.point && clicks < maxClicks; clicks++) {
      await page.mouse.click(...next.point);
      next = await page.evaluate(script);
    }
    console.log(JSON.stringify(next));
  } finally {
    await browser.close();
  }
}

main();
