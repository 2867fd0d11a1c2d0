"""Five shop themes, each in the manner of another kind of shop engine."""

from tests.shops.themes.blog import BlogTheme
from tests.shops.themes.boxes import BoxesTheme
from tests.shops.themes.german import GermanTheme
from tests.shops.themes.hashed import HashedTheme
from tests.shops.themes.switched import SwitchedTheme

THEMES = {
    "blog": BlogTheme(),
    "switched": SwitchedTheme(),
    "boxes": BoxesTheme(),
    "hashed": HashedTheme(),
    "german": GermanTheme(),
}
