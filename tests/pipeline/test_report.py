"""What every page must do: need nothing from outside, and work in a browser."""

import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

from tests.made_up_runs import GOOD, MARKUP, POOR, Kept, make_run, write_report


def test_the_report_is_silent_from_a_zip_whatever_the_users_matplotlib_settings(tmp_path):
    about = make_run(tmp_path / "run", {"模型": GOOD}, pairs=3)
    shutil.copytree(str(files("pipeline")), tmp_path / "source" / "pipeline")
    archive = shutil.make_archive(str(tmp_path / "code"), "zip", tmp_path / "source")
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nfont.family: absent\n")
    code = (
        f"import sys, pathlib; sys.path[:0] = {[archive, *sys.path]!r}; "
        "from pipeline.report import page, simulations\n"
        f"run = pathlib.Path('run'); page.render(simulations.page(run, {about!r}), '', run)\n"
        "print(page.__file__)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout.startswith(archive)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no `chromium` is on the PATH")
def test_the_page_sorts_and_searches_in_a_browser_and_markup_stays_text(tmp_path):
    from playwright.sync_api import sync_playwright

    write_report(
        tmp_path, make_run(tmp_path, {"cbow": GOOD, "<b>its</b>": POOR}, retains={"<b>its</b>": Kept(0.5)})
    )
    address, problems, requests = (tmp_path / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(address)
        assert tab.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 4
        assert tab.locator("b").count() == 0

        section = tab.locator("section", has=tab.get_by_role("heading", name="Pairs", exact=True))
        pairs, names = section.locator("[aria-expanded]:visible"), [f"common{i}_rare{i}" for i in range(12)]
        for expected in (names, names[::-1]):  # 40 to 150 items, which as text would sort otherwise
            section.get_by_role("button", name="items").click()
            assert pairs.all_inner_texts() == expected
        section.get_by_role("searchbox").fill("RARE7")
        assert pairs.all_inner_texts() == ["common7_rare7"]
        assert MARKUP not in section.inner_text()
        pairs.click()
        assert f"[rare7] {MARKUP}" in section.inner_text()
        assert tab.title() == "Pseudo-homonyms in demo"
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
