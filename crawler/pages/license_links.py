"""What a page's `<a rel=license>` links are about: the picture of their figure, or else the whole page."""

from picsense.crawler.licenses import license_name
from picsense.crawler.pages.layout import Layout
from picsense.crawler.pages.roles import Role


class LicenseLinks:
    def __init__(self, layout: Layout) -> None:
        self.of_page: str | None = None
        self.of_picture: dict[int, str | None] = {}
        for link in layout.markup.by_tag["a"]:
            if "license" in link.attributes.get("rel", "").lower().split():
                name = license_name(link.get("href"))
                figures = (one for one in link.ancestors() if layout.roles.get(one) is Role.FIGURE)
                if figure := next(figures, None):
                    self.of_picture |= dict.fromkeys(layout.held(figure), name)
                else:
                    self.of_page = self.of_page or name
