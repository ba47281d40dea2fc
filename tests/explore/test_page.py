"""Each feature of the page, in Chromium."""

import base64
import json
import os
import re
import shutil
import unittest

from playwright.sync_api import expect, sync_playwright
from serving import CONDITIONAL, STYLEGAN3, WEIGHTS, ServerTest, levels_between, needs_lpips, picture, write_npy

CHROMIUM = shutil.which("chromium")
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=60_000)


@unittest.skipUnless(
    CHROMIUM or os.environ.get("GAN_REQUIRE_BROWSER"), "no chromium; GAN_REQUIRE_BROWSER=1 installs it"
)
class Page(ServerTest):
    @classmethod
    def setUpClass(cls):
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=CHROMIUM)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        context = self.browser.new_context(
            viewport={"width": 1280, "height": 640}, permissions=["clipboard-read", "clipboard-write"]
        )
        context.set_default_timeout(60_000)
        self.addCleanup(context.close)
        self.page = context.new_page()
        self.faults, self.addresses = [], []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda request: self.addresses.append(request.url))

    def tearDown(self):
        self.assertEqual(self.faults, [])
        self.assertEqual([url for url in self.addresses if not re.match(r"(blob:)?http://127\.0\.0\.1:", url)], [])

    def visit(self, *flags, state="", port=0):
        self.server = self.serve(*flags, port=port)
        self.page.goto(self.server.url + state)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def slide(self, name, value):
        self.page.get_by_role("slider", name=name, exact=True).fill(value)

    def expect_title(self, title):
        expect(self.page.locator("#title")).to_have_text(title)

    def canvas(self):
        return picture(
            base64.b64decode(self.page.evaluate("document.querySelector('#view').toDataURL()").split(",")[1])
        )

    def shown(self):
        """The picture on screen, once it is final."""
        expect(self.page.locator("#view")).to_have_attribute("aria-busy", "false")
        expect(self.page.locator("#view-error")).to_be_hidden()
        return self.canvas()

    def expect_shown(self, line):
        self.assertEqual(levels_between(self.shown(), picture(self.server.ask("api/picture.png", line).content)), 0)

    def press_for_notice(self, name, text):
        self.page.evaluate("document.querySelector('#notice').replaceChildren()")
        self.button(name).click()
        expect(self.page.locator("#notice")).to_contain_text(text)

    def copied(self, name):
        self.press_for_notice(name, "Copied")
        return self.page.evaluate("navigator.clipboard.readText()")

    def saved(self, name):
        self.press_for_notice(name, "Saved")
        return self.page.locator("#notice code").inner_text()

    def expect_reproduced(self):
        """The screen, the saved PNG and the copied command's picture are one."""
        shown = self.shown()
        self.assertEqual(levels_between(shown, picture(self.saved("Save PNG"))), 0)
        (made,) = self.paste(self.copied("Copy command")).iterdir()
        self.assertLessEqual(levels_between(shown, picture(made)), 1)

    def test_the_gallery_is_endless_and_the_address_holds_the_view(self):
        self.visit("--network", STYLEGAN3)
        self.button("Seed 5").click()
        self.expect_shown({"seed": 5})
        expect(self.button("Seed 5")).to_have_attribute("aria-current", "true")
        expect(self.button("Seed 5").locator("img")).to_have_attribute("data-state", "ready")
        for last in (59, 119):
            self.button(f"Seed {last}").scroll_into_view_if_needed()
        self.button("Seed 150").click()
        expect(self.button("Seed 5").locator("img")).not_to_have_attribute("src", re.compile("."))

        for name, value in {"Truncation": "0.6", "Move across": "0.25", "Move down": "-0.1", "Rotate": "30"}.items():
            self.slide(name, value)
        line = {"seed": 150, "truncation": 0.6, "translate": [0.25, -0.1], "rotate": 30}
        self.expect_shown(line)
        self.expect_reproduced()
        expect(self.page).to_have_url(re.compile("#seed=150&truncation=0.6&translate=0.25,-0.1&rotate=30$"))
        self.page.reload()
        self.expect_shown(line)
        self.button("Reset").click()
        self.expect_shown({"seed": 150})
        self.page.go_back()
        expect(self.page.get_by_label("Rotate, as a number")).to_have_value("30")
        self.expect_shown(line)

    def test_a_slider_that_is_dragged_ends_on_its_last_value(self):
        self.visit("--network", STYLEGAN3)
        self.shown()
        self.page.get_by_role("slider", name="Rotate").evaluate(
            """async (range) => {
              for (let angle = 1; angle <= 120; ++angle) {
                range.value = angle;
                range.dispatchEvent(new Event("input"));
                if (angle % 10 === 0) await new Promise((resolve) => setTimeout(resolve));
              }
            }"""
        )
        self.expect_shown({"rotate": 120})
        self.assertLess(len([url for url in self.addresses if "channel" in url]), 60)

    def test_class_noise_mixing_and_variations_are_reproduced(self):
        self.visit("--network", CONDITIONAL, state="#seed=1")
        self.page.get_by_label("Class", exact=True).select_option("2")
        self.page.get_by_label("Noise").select_option("random")
        line = {"seed": 1, "class": 2, "noise_mode": "random"}
        self.expect_shown(line)
        expect(self.page.get_by_role("slider", name="Rotate")).to_have_count(0)

        self.button("Pick a style source").click()
        self.button("Seed 3").click()
        for toggle in ("Fine rows", "Row 1", "Row 2"):
            self.button(toggle).click()
        line |= {"mix_seed": 3, "mix_styles": "1-2"}
        self.expect_shown(line)

        self.button("More like this").click()
        self.slide("Distance", "0.5")
        self.button("Variation 4").click()
        line |= {"variation": 4, "radius": 0.5}
        self.expect_shown(line)
        self.expect_reproduced()

        # The variation becomes the centre of the next ones, and looks as it did.
        varied = self.shown()
        self.button("More like this").click()
        self.expect_title(re.compile(r"^seed0001_var04-\w+$"))
        self.assertLessEqual(levels_between(self.shown(), varied), 1)
        expect(self.page.get_by_role("slider", name="Truncation")).to_be_disabled()
        self.button("Variation 7").click(modifiers=["Shift"])
        self.expect_title(re.compile("mixed$"))
        self.button("Variation 6").click()
        self.assertGreater(levels_between(self.shown(), varied), 5)
        self.expect_reproduced()

    def test_directions_are_given_or_computed_and_their_names_stay_text(self):
        width = json.loads(self.run_program("info", STYLEGAN3, "--json").stdout)["w_dim"]
        write_npy(self.folder / f"{MARKUP}.npy", (1, width), [(-1) ** i for i in range(width)])
        shutil.copy(STYLEGAN3, self.folder / f"{MARKUP}.pkl")
        self.visit("--network", f"{MARKUP}.pkl", "--direction", f"{MARKUP}.npy")
        plain = self.shown()
        expect(self.page.locator("#model")).to_contain_text(f"{MARKUP}.pkl")
        self.page.get_by_role("slider", name=MARKUP).press("End")
        self.assertGreater(levels_between(self.shown(), plain), 5)
        self.expect_reproduced()
        expect(self.page.locator("img[src=x]")).to_have_count(0)

        self.button("Compute SeFa").click()
        self.page.get_by_role("slider", name="#0").press("End")
        first = self.shown()
        self.page.get_by_role("slider", name="#3").press("Home")
        self.assertGreater(levels_between(self.shown(), first), 5)
        (self.folder / "view.jsonl").write_text(self.copied("Copy jobs line"))
        self.run_program("--network", STYLEGAN3, "--jobs", "view.jsonl")
        (made,) = self.folder.glob("*.png")
        self.assertLessEqual(levels_between(self.shown(), picture(made)), 1)

        self.run_program("--network", STYLEGAN3, "--projected-w", self.saved("Save latent"), "-o", "latent.png")
        self.assertLessEqual(levels_between(self.shown(), picture(self.folder / "latent.png")), 1)
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name="Download").click()
        self.assertEqual(
            download.value.path().read_bytes(), (self.out / download.value.suggested_filename).read_bytes()
        )
        self.button("Zero all").click()
        self.assertEqual(levels_between(self.shown(), plain), 0)
        self.button("Compute PCA").click()
        expect(self.page.get_by_label("Set of directions")).to_have_value(re.compile("^pca-"))

    def test_a_favourite_that_a_script_added_opens_as_its_picture(self):
        self.visit("--network", STYLEGAN3)
        for line in ({"seeds": "22", "trunc": "0.5"}, {"seed": 21, "truncation": 0.7}):
            self.assertTrue(self.page.request.post(self.server.url + "api/favourites", data=json.dumps(line)).ok)
        self.page.reload()
        self.page.locator("#tab-favourites").click()
        for place, line in enumerate(({"seed": 22, "truncation": 0.5}, {"seed": 21, "truncation": 0.7})):
            self.page.locator("#keyframes li > :first-child").nth(place).click()
            self.expect_shown(line)
            expect(self.button("★ Favourite")).to_be_visible()

    def test_favourites_survive_a_restart_and_make_a_loop(self):
        self.visit("--network", STYLEGAN3, state="#truncation=0.5")
        for count, seed in enumerate((4, 9, 2, 6), 1):
            self.button(f"Seed {seed}").click()
            self.button("☆ Favourite").click()
            expect(self.page.locator("#tab-favourites")).to_have_text(f"Favourites ({count})")
        self.page.locator("#tab-favourites").click()
        titles = self.page.locator("#keyframes p")
        self.button("Move earlier: Seed 2").click()
        expect(titles).to_have_text(["Seed 4", "Seed 2", "Seed 9", "Seed 6"])
        self.button("Remove: Seed 6").click()
        expect(titles).to_have_count(3)

        self.server.stop()
        self.page.keyboard.press("r")
        expect(self.page.locator("#lost")).to_contain_text("does not answer")
        self.server = self.serve("--network", STYLEGAN3, port=self.server.port)
        expect(self.page.locator("#lost")).to_contain_text("restarted")
        self.page.goto(self.server.url + "#tab=favourites&w_frames=2")
        expect(titles).to_have_text(["Seed 4", "Seed 2", "Seed 9"])
        self.button("Seed 2").click()
        self.expect_shown({"seed": 2, "truncation": 0.5})
        expect(self.button("★ Favourite")).to_be_visible()
        self.assertEqual([json.loads(line)["seed"] for line in self.copied("Copy jobs file").splitlines()], [4, 2, 9])

        command = self.copied("Copy video command")
        frames = sorted((self.paste(command.replace("loop.mp4", "frames")) / "frames").iterdir())
        self.assertEqual(len(frames), 6)
        self.assertLessEqual(levels_between(picture(frames[2]), self.shown()), 1)
        with self.page.expect_request(re.compile("frame=[135]&")) as asked:
            self.button("Play loop").click()
        expect(self.page.locator("#timing")).to_contain_text("of 6")
        expect(self.button("Save PNG")).to_be_disabled()
        self.button("Stop loop").click()
        self.expect_shown({"seed": 2, "truncation": 0.5})
        route = asked.value.url.removeprefix(self.server.url).replace(".jpg", ".png")
        previewed = picture(self.server.ask(route, asked.value.post_data).content)
        self.assertLessEqual(levels_between(previewed, picture(frames[int(re.search(r"frame=(\d)", route)[1])])), 1)

    def drop(self, name, content):
        self.page.evaluate(
            """([name, bytes]) => {
              const dataTransfer = new DataTransfer();
              dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
              for (const type of ["dragover", "drop"])
                document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true }));
            }""",
            [name, list(content)],
        )

    @needs_lpips
    def test_a_dropped_picture_is_projected_in_view(self):
        self.visit("--network", STYLEGAN3, "--weights-dir", WEIGHTS)
        self.shown()
        self.drop("notes.txt", b"no picture")
        expect(self.page.locator("#notice")).to_contain_text("notes.txt: this is not a")
        self.expect_shown({"seed": 0})

        self.drop(f"{MARKUP}.png", self.server.ask("api/picture.png", {"seed": 8, "truncation": 0.7}).content)
        self.expect_title(f"Projecting {MARKUP}.png")
        progress = self.page.locator("#search-state")
        expect(progress).to_contain_text("of 150")
        expect(self.page.locator("#target")).to_be_visible()
        early = self.server.ask("api/projection").content
        self.assertEqual(self.server.ask("api/projection", b"another").status, 409)
        self.assertEqual(self.server.ask("api/picture.png", {"seed": 3}).status, 200)
        # Thirty steps take minutes under a sanitizer.
        thirty_or_more = re.compile(r"[3-9]\d|\d{3}")
        expect(self.page.locator("#search-progress")).to_have_attribute("value", thirty_or_more, timeout=600_000)
        self.button("Stop").click()
        self.expect_title(re.compile(r"^imgsrcxonerroralert1-\w+$"))
        found = self.server.ask("api/projection").content
        self.assertLess(found["lpips"], early["lpips"])
        self.assertLess(found["step"], 150)
        self.assertIn("picture.jpg", " ".join(url for url in self.addresses if "projection/" in url))
        self.expect_reproduced()

    def test_the_keyboard_reaches_everything_in_a_narrow_window(self):
        self.page.set_viewport_size({"width": 360, "height": 700})
        self.visit("--network", STYLEGAN3)
        self.shown()
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)
        keys = self.page.keyboard
        keys.press("ArrowRight")
        self.expect_title("Seed 1")
        self.button("Random").focus()
        for key in ("Tab", "ArrowDown", "ArrowRight", "Enter", "ArrowLeft", "Shift+Enter"):
            keys.press(key)
        self.expect_title("Seed 5 · styles of seed 4")
        keys.press("Tab")
        expect(self.button("Reset")).to_be_focused()
        for key in ("Tab", "ArrowLeft", "f", "m"):
            keys.press(key)
        expect(self.page.get_by_label("Truncation, as a number")).to_have_value("0.99")
        expect(self.button("★ Favourite")).to_be_attached()
        expect(self.page.get_by_role("tab", name="Similar")).to_have_attribute("aria-selected", "true")
        self.button("Choose a file…").focus()
        expect(self.page.locator("#view")).to_be_in_viewport(ratio=1)
        keys.press("?")
        expect(self.page.get_by_role("dialog")).to_be_visible()

    def test_a_bad_address_and_a_broken_tunnel_are_explained_and_mended(self):
        self.visit("--network", STYLEGAN3, state=f"#seed=3&rotate={MARKUP}")
        expect(self.page.locator("#view-error")).to_contain_text(f"rotate: '{MARKUP}' is not a")
        self.button("Start afresh").click()
        self.expect_shown({"seed": 0})

        self.page.context.set_offline(True)
        self.slide("Truncation", "0.3")
        expect(self.page.locator("#lost")).to_be_visible()
        self.page.context.set_offline(False)
        expect(self.page.locator("#lost")).to_be_hidden()
        self.expect_shown({"truncation": 0.3})
        expect(self.button("Seed 1").locator("img")).to_have_attribute("data-state", "ready")
