"""From photo chosen to answer shown, in headless Chromium at a phone's size. Saves screenshots too.

python examples/benchmarks/speed/app_speed.py WEB_EXPORT SCREENSHOTS PHOTO...
"""

import shutil
import sys
import tempfile
import threading
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from cropguard.deploy.app.preview_server import local_server

WATCH = """() => { window.timing = new Promise((resolve) => {
  let started;
  addEventListener("change", () => (started = performance.now()), { capture: true, once: true });
  new MutationObserver((_, observer) => {
    if (!started || document.body.dataset.state === "working") return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(performance.now() - started));
  }).observe(document.body, { attributes: true });
}); }"""


def milliseconds(page, photo):
    page.evaluate(WATCH)
    page.set_input_files("#camera", photo)
    taken = page.evaluate("timing")
    page.locator("#severity", has_text="…").wait_for(state="hidden")
    return taken


export, screenshots, *photos = map(Path, sys.argv[1:])
with (
    local_server(export) as server,
    sync_playwright() as playwright,
    tempfile.TemporaryDirectory() as scratch,
):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    noise = np.random.default_rng(0).integers(0, 12, (3000, 4000, 1), dtype=np.uint8)  # a phone's file size
    pixels = np.minimum(np.asarray(Image.open(photos[0]).resize((4000, 3000))), 243) + noise
    Image.fromarray(pixels).save(large := Path(scratch, "large.jpg"), quality=92)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 360, "height": 740}, is_mobile=True, device_scale_factor=2)
    page.goto(f"http://127.0.0.1:{server.server_port}/")
    page.wait_for_selector("[data-state=ready]")
    page.screenshot(path=screenshots / "ready.png")
    for number, photo in enumerate(photos):
        milliseconds(page, photo)
        for language in ("en", "zh"):
            page.screenshot(path=screenshots / f"{number}-{language}.png")
            page.click("#language")
    for slowing in (1, 4):
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowing})
        for photo in (photos[0], large):
            taken = median(milliseconds(page, photo) for _ in range(5))
            print(f"{photo.name} ({photo.stat().st_size / 1e6:.2f} MB), {slowing}x slower: {taken:.0f} ms")
    server.shutdown()
