"""Works the workflow builder with the mouse and the keyboard."""

from playwright.sync_api import expect


class Bench:
    def __init__(self, page):
        self.page = page
        self.canvas = page.get_by_label("Canvas", exact=True)
        self.settings = page.get_by_role("region", name="Settings")
        self.result = page.get_by_role("region", name="Result", exact=True)
        self.links = self.canvas.get_by_label("Link from")

    def step(self, label):
        return self.canvas.get_by_role("group", name=label, exact=True)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def more(self, item):
        self.press("More")
        self.page.get_by_role("menuitem", name=item).click()

    def open(self, label):
        self.step(label).focus()
        self.page.keyboard.press("Enter")
        expect(self.settings.get_by_role("heading", name=label, exact=True)).to_be_visible()

    def drop(self, title, x, y):
        entry = self.page.get_by_role("region", name="Steps to add").get_by_role("button", name=title, exact=True)
        entry.drag_to(self.canvas, target_position={"x": x, "y": y})

    def add(self, title):
        """After the selected step, and linked to it."""
        self.page.get_by_label("Search the steps").fill(title)
        self.page.keyboard.press("Enter")

    def link(self, source, target):
        self.step(source).locator(".source").hover()
        self.page.mouse.down()
        box = self.step(target).locator("strong").bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"], steps=2)
        self.page.mouse.up()

    def choose(self, label, option, within=None):
        field = (within or self.settings).get_by_role("combobox", name=label, exact=True)
        field.click()
        if field.is_editable():
            field.fill(option)
        self.page.get_by_role("option").filter(has_text=option, has_not_text="as typed").first.click()

    def run(self, button="Run all"):
        with self.page.expect_response(
            lambda reply: reply.url.endswith("/api/runs") and reply.request.method == "POST"
        ) as sent:
            self.press(button)
        run = sent.value.json()["id"]
        expect(self.page.get_by_role("status", name="Latest run")).to_have_text(f"Run {run}Done")
        return self.page.request.get(f"/api/runs/{run}").json()

    def stored(self):
        """The workflow on the server, once every edit is there."""
        expect(self.page.get_by_role("status", name="Saving")).to_have_text("Saved")
        self.page.wait_for_url(lambda url: "/new" not in url)
        return self.page.request.get("/api/workflows/" + self.page.url.partition("?")[0].rpartition("/")[2]).json()


def opened(app, draft, inputs=None, scheme="light"):
    """The draft on the canvas, as a new analyst's own."""
    page = app.open("/api/health", "analyst", scheme)
    body = {"draft": draft, "inputs": inputs or {}}
    stored = page.request.post("/api/workflows", data=body, headers={"Origin": app.real.url}).json()
    page.goto(f"/workflows/{stored['id']}")
    return Bench(page)
