"""Times the playground's frames as it zooms and pans. Run scripts/playground --build first."""

import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import WIDE, playground, settle

CASES = {
    "Hilbert, order 7": "order=7",
    "Hilbert, order 32": "order=32",
    "Z-order, order 32": "curve=morton&order=32",
    "rectangle, 2^32 - 1 by 3,000,000,001": "curve=gilbert&size=4294967295x3000000001",
    "dragon, generation 40": "curve=dragon&generation=40",
}
# One scroll and one arrow key in each frame. Reading a pixel back waits for the painting.
FRAMES = """async () => {
  const canvas = document.querySelector("#curves canvas");
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const at = { clientX: left + 0.6 * width, clientY: top + 0.55 * height };
  const times = [];
  for (let frame = 0, before = performance.now(); frame < 200; frame++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: frame < 100 ? -60 : 60, ...at }));
    const key = frame % 2 ? "ArrowUp" : "ArrowDown";
    canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
    await new Promise(requestAnimationFrame);
    canvas.getContext("2d").getImageData(0, 0, 1, 1);
    times.push(performance.now() - before);
    before = performance.now();
  }
  return times;
}"""

with playground() as (browser, address):
    print("| Curve | Median frame, ms | 95th percentile |\n| --- | --- | --- |")
    for name, state in CASES.items():
        page = browser.new_page(viewport=WIDE)
        page.goto(f"{address}#view=curves&{state}")
        settle(page)
        times = page.evaluate(FRAMES)
        slow = statistics.quantiles(times, n=20)[-1]
        print(f"| {name} | {statistics.median(times):.0f} | {slow:.0f} |")
        page.close()
