"""Wrapping the web app as a Capacitor project, with Capacitor's own tool."""

import json
import logging
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from PIL import Image

from cropguard.deploy.app.icon import GREEN, draw_icon
from cropguard.errors import CropGuardError

log = logging.getLogger(__name__)

CAPACITOR = "7.6.10"
WEB = "www"
WEB_COPIES = (WEB, "android/app/src/main/assets/public")
_PLACEHOLDER = "CROPGUARD_APP_NAME"
_INTERNET = '<uses-permission android:name="android.permission.INTERNET" />'
# Lets the app find the phone's camera app, which then needs no permission of ours.
_CAMERA = '<queries><intent><action android:name="android.media.action.IMAGE_CAPTURE" /></intent></queries>'


def require_node() -> None:
    if not shutil.which("npm"):
        raise CropGuardError("An Android project needs Node.js 20 or later. Install it, or export to web.")


def wrap(project: Path, name: str, app_id: str) -> None:
    """`project` holds the web app in `WEB`."""
    packages = {f"@capacitor/{part}": CAPACITOR for part in ("android", "cli", "core")}
    (project / "package.json").write_text(json.dumps({"private": True, "dependencies": packages}, indent=2))
    config = {"appId": app_id, "appName": _PLACEHOLDER, "webDir": WEB}
    (project / "capacitor.config.json").write_text(json.dumps(config, indent=2))
    log.info("Installing Capacitor %s with npm.", CAPACITOR)
    _npm(project, "install", "--ignore-scripts", "--no-audit", "--no-fund")
    _npm(project, "exec", "--", "cap", "add", "android")
    main = project / "android/app/src/main"
    _replace(main / "AndroidManifest.xml", _INTERNET, _CAMERA)
    # Capacitor would not escape the name. In quotes, Android takes an apostrophe or an @ as text.
    escaped = escape(re.sub(r'(["\\])', r"\\\1", name))
    _replace(main / "res/values/strings.xml", _PLACEHOLDER, f'"{escaped}"')
    for file in (project / "capacitor.config.json", main / "assets/capacitor.config.json"):
        _replace(file, f'"{_PLACEHOLDER}"', json.dumps(name))
    for file in main.glob("res/mipmap-*/ic_launcher*.png"):
        with Image.open(file) as old:
            side = old.width
        draw_icon(side).save(file)
    for file in main.glob("res/drawable*/splash.png"):
        Image.new("RGB", (8, 8), GREEN).save(file)


def _replace(file: Path, old: str, new: str) -> None:
    if old not in (text := file.read_text(encoding="utf-8")):
        raise CropGuardError(f"Capacitor's {file.name} is not as CropGuard expects, so nothing was kept.")
    file.write_text(text.replace(old, new), encoding="utf-8")


def _npm(project: Path, *arguments: str) -> None:
    quiet = {"CI": "true", "NO_UPDATE_NOTIFIER": "1"}  # Capacitor then sends no usage data
    command = [shutil.which("npm") or "npm", *arguments]
    done = subprocess.run(command, cwd=project, env=os.environ | quiet, capture_output=True, text=True)
    if done.returncode:
        raise CropGuardError(f"`npm {' '.join(arguments)}` failed:\n{(done.stderr or done.stdout)[-1500:]}")
