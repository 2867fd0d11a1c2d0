"""The products that every theme shows, and the states that they go through."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Product:
    """Prices are in cents."""

    number: int
    name: str
    german_name: str
    price: int
    old_price: int | None = None
    max_price: int | None = None
    in_stock: bool = True

    @property
    def slug(self):
        return self.name.lower().replace(" ", "-")

    @property
    def sku(self):
        return f"TR-{self.number}"

    @property
    def saving(self):
        return self.old_price - self.price

    @property
    def percent_off(self):
        return round(100 * self.saving / self.old_price)

    @property
    def sizes(self):
        """The name and price of each variant. Only a ranged product has several."""
        return [("Regular", self.price), ("Large", self.max_price)] if self.max_price else []

    def reduced(self, percent):
        return replace(self, price=self.price * (100 - percent) // 100, old_price=self.price)


PRODUCTS = (
    Product(4107, "Ridge Daypack 22", "Tagesrucksack Grat 22", 8900),
    Product(4112, "Merino Trail Socks", "Wandersocken aus Merino", 1895),
    Product(4126, "Storm Shell Jacket", "Regenjacke Sturmvogel", 14000),
    Product(4131, "Titanium Pot 750 ml", "Titantopf 750 ml", 4450),
    Product(4148, "Four Season Dome Tent", "Kuppelzelt Vierjahreszeiten", 124900),
    Product(4153, "Folding Camp Stool", "Klapphocker Rast", 2799),
    Product(4169, "Down Quilt", "Daunendecke Biwak", 21950),
    Product(4174, "Wax Boot Balm", "Lederbalsam mit Bienenwachs", 925),
)
WATCHED = PRODUCTS[2]


def _with(watched):
    return tuple(watched if product is WATCHED else product for product in PRODUCTS)


# The last state is followed by the first again.
STATES = {
    "plain": PRODUCTS,
    "one sale": _with(WATCHED.reduced(15)),
    "all on sale": tuple(product.reduced(30) for product in PRODUCTS),
    "sale ended": PRODUCTS,
    "range": _with(replace(WATCHED, max_price=16500)),
    "sold out": _with(replace(WATCHED, in_stock=False)),
    "back lower": _with(replace(WATCHED, price=10900)),
}
