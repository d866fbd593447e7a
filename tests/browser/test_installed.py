"""The product as it is installed, outside the checkout."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
UV = sys.executable, "-m", "uv", "--quiet"
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def installed(source, folder):
    subprocess.run([*UV, "venv", "--python", sys.executable, folder / "venv"], check=True)
    pins = ROOT / "infra/requirements.txt"
    subprocess.run([*UV, "pip", "install", "--python", folder / "venv", "-c", pins, source], check=True, cwd=folder)
    return folder / "venv/bin/yieldminer"


@contextmanager
def link_from(*command, folder):
    """Runs a command that serves, until it is told to end."""
    environment = CLEAN | {"HOME": str(folder), "TMPDIR": str(folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder, env=environment) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+#\S+", line)))
        finally:
            process.terminate()


@pytest.fixture(params=["wheel", "git"])
def product(request, tmp_path):
    if request.param == "git":
        return installed(f"git+{ROOT.as_uri()}", tmp_path)
    subprocess.run([*UV, "build", "--out-dir", tmp_path, ROOT], check=True)
    return installed(next(tmp_path.glob("*.whl")), tmp_path)


def test_an_installed_product_serves_the_app(app, product, tmp_path):
    with link_from(product, "serve", "--port", "0", folder=tmp_path) as link:
        (page := app.page()).goto(link)
        for label in ("New password", "The same again"):
            page.get_by_label(label).fill("a long enough phrase")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Investigate")


def test_the_demo_opens_on_its_answer_and_leaves_nothing_behind(app, tmp_path, monkeypatch):
    monkeypatch.setitem(CLEAN, "YIELDMINER_DATABASE_URL", f"sqlite:///{tmp_path / 'plant.db'}")
    with link_from(sys.executable, "-m", "yieldminer", "demo", folder=tmp_path) as link:
        (page := app.page()).goto(link)
        expect(page.get_by_text("causes of scrap are established")).to_be_visible()
        assert "#" not in page.url
        page.get_by_role("navigation", name="Main").get_by_role("link", name="Review").click()
        expect(page.get_by_role("button", name=re.compile("Confirm"))).to_be_visible()
    assert list(tmp_path.iterdir()) == []
