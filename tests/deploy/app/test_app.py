"""The web app in headless Chromium, at a phone's size, and the Android project around it."""

import json
import shutil
import threading
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import cropguard
from cropguard.data.photo.listing import find_photos
from cropguard.deploy.app.build import App, check_app, write_app
from cropguard.deploy.app.preview_server import local_server
from cropguard.deploy.app.web_runtime import runtime_files
from cropguard.deploy.export import export
from cropguard.errors import UsageError

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def web(trained, tmp_path_factory):
    """An export that answers every photo, with markup in each class's name."""
    import torch

    folder, checkpoint = tmp_path_factory.mktemp("web"), torch.load(trained / "best.ckpt")
    spec = checkpoint["cropguard"]["spec"]
    spec["classes"] = [f"{name} {MARKUP}" for name in spec["classes"]]
    checkpoint["state_dict"]["graph.refusals.unsure_below"].zero_()
    checkpoint["state_dict"]["graph.refusals.unfamiliar_above"].fill_(1e9)
    checkpoint["state_dict"]["graph.refusals.photos"].fill_(100)
    torch.save(checkpoint, folder / "model.ckpt")
    return export("web", folder / "model.ckpt", folder / "app").path


@pytest.fixture
def served(web):
    """A page that shows a copy of the app in ./site, and its server."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with local_server(Path(shutil.copytree(web, "site"))) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 360, "height": 740}, is_mobile=True, locale="en")
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        expect(page.locator("body")).to_have_attribute("data-state", "ready")
        expect(page.locator("#offline")).to_have_text("Works offline")
        yield page, server
        browser.close()
        server.shutdown()


def test_a_phone_photo_gets_pythons_answer_offline_and_names_stay_text(served, web, sample):
    page, server = served
    server.shutdown()
    server.server_close()
    page.context.set_offline(True)
    page.reload()
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = Image.open(sample / "rust/rust_001.jpg").resize((3000, 4000))
    upright.transpose(Image.Transpose.ROTATE_90).save("phone.jpg", exif=exif, quality=92)
    expected = cropguard.load(web / "model.onnx").diagnose("phone.jpg")

    page.set_input_files("#camera", "phone.jpg")
    expect(page.locator("#headline")).to_have_text(expected.label.replace("_", " "))
    assert int(page.inner_text("#detail").split("%")[0]) == pytest.approx(100 * expected.confidence, abs=3)
    assert page.evaluate("[photo.width, photo.height]") == [513, 684]
    expect(page.locator("#severity")).to_contain_text("of the leaf")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    Path("notes.jpg").write_text("not a photo")
    page.set_input_files("#gallery", "notes.jpg")
    expect(page.locator("#headline")).to_have_text("Cannot open this file")
    page.click("#language")
    expect(page.locator("#headline")).to_have_text("无法打开此文件")


def test_a_new_export_replaces_the_cached_one_and_spares_the_users_files(served, web):
    page, _ = served
    Path("site/CNAME").write_text("mine")
    write_app("web", web / "model.onnx", App(name="Second"), Path("site"))
    page.reload()
    expect(page.locator("h1")).to_have_text("Second")
    page.wait_for_function("async () => (await caches.keys()).length === 1")
    assert Path("site/CNAME").read_text() == "mine"


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not on the PATH")
def test_the_android_project_holds_the_app_and_asks_for_no_permission(web):
    write_app(
        "android", web / "model.onnx", App(name="Ann's <Leaves>", id="org.farm.leaves"), Path("project")
    )
    main = Path("project/android/app/src/main")
    assert (main / "assets/public/model.onnx").read_bytes() == (web / "model.onnx").read_bytes()
    assert not json.loads((main / "assets/public/app.json").read_text())["caches"]
    assert not ElementTree.parse(main / "AndroidManifest.xml").findall("uses-permission")
    assert (
        ElementTree.parse(main / "res/values/strings.xml").findtext("*[@name='app_name']")
        == '"Ann\'s <Leaves>"'
    )
    assert 'applicationId "org.farm.leaves"' in Path("project/android/app/build.gradle").read_text()
    assert (
        "'../node_modules/@capacitor/android" in Path("project/android/capacitor.settings.gradle").read_text()
    )


def test_an_app_may_be_replaced_and_its_icons_are_no_photos(web):
    check_app("web", App(), web, overwrite=True)
    assert find_photos(web.parent) == []


def test_the_app_says_when_it_sees_another_crop_and_when_it_cannot_be_trusted(served, web, sample):
    page, _ = served
    address = page.url
    page = page.context.browser.new_page(service_workers="block", locale="en")

    def answer(bias, **metadata):
        """With a model that says the same of every photo."""
        model = onnx.load(web / "model.onnx")
        for weight in model.graph.initializer:
            if weight.name.endswith(("head.weight", "head.bias")):
                values = np.float32(bias) if len(weight.dims) == 1 else np.zeros(weight.dims, np.float32)
                weight.CopyFrom(onnx.numpy_helper.from_array(values, weight.name))
        entry = next(it for it in model.metadata_props if it.key == "cropguard.json")
        classes = ["Potato late blight", "Potato healthy", "Tomato late blight", "Tomato healthy"]
        entry.value = json.dumps(json.loads(entry.value) | {"classes": classes} | metadata)
        onnx.save(model, "changed.onnx")
        write_app("web", Path("changed.onnx"), App(), Path("site"))
        page.route("**/*", lambda route: route.continue_())  # which turns the browser's cache off
        page.goto(address)
        page.set_input_files("#gallery", sample / "rust/rust_001.jpg")
        return expect(page.locator("#headline"))

    answer([np.nan] * 4).to_have_text("The model is damaged")
    answer([900, 0, 0, 0], calibration_photos=0).to_have_text("Not sure")
    headline = answer([9, -90, 7, -90])
    headline.to_have_text("Potato late blight")
    page.select_option("#crop", "tomato")
    headline.to_have_text("Looks like potato, not tomato")
    assert page.locator("dt").all_inner_texts() == ["Check the crop"]
    page.click("#language")
    headline.to_have_text("更像马铃薯，而不是番茄")  # noqa: RUF001
    assert "马铃薯晚疫病" in page.inner_text("#advice")


@pytest.mark.parametrize("settings", ["", "[]", '{"expo": {"name": "Farm shop"}}'])
def test_a_folder_of_other_files_is_never_written_into(settings):
    Path("thesis").mkdir()
    Path("thesis/app.json").write_text(settings)
    with pytest.raises(UsageError, match="neither empty nor a web export"):
        check_app("web", App(), Path("thesis"), overwrite=True)


def test_runtime_files_with_another_hash_are_refused():
    for name in ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"):
        Path(name).write_text("changed")
    with pytest.raises(UsageError, match="unchanged"):
        runtime_files(Path())
