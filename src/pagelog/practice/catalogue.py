"""What the practice shop sells."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Item:
    sku: str
    name: str
    price: Decimal | None  # in pounds
    stock: int
    description: str
    old_price: Decimal | None = None  # during a sale
    max_price: Decimal | None = None  # of its dearest size, if it comes in several


_GOODS = (
    ("Brass desk lamp", "48.00", 7, "A weighted base and a jointed arm that stays where you leave it."),
    ("Speckled breakfast mug", "12.50", 41, "Thrown in stoneware, with a handle that takes three fingers."),
    ("Cast iron teapot", "36.00", 12, "Keeps a litre hot through a long morning. The strainer lifts out."),
    ("Oak dining chair", "129.00", 4, "Pegged joints, an oiled finish and a seat of woven cord."),
    ("Harbour wall clock", None, 0, "A silent sweep behind domed glass. The next batch is on its way."),
    ("Tall fluted vase", "27.95", 16, "Narrow enough at the neck to hold five stems upright."),
    ("Olive wood salad bowl", "33.00", 9, "Turned from one block, so no two have the same grain."),
    ("Beeswax pillar candle", "9.75", 63, "Burns for about forty hours and smells faintly of honey."),
    ("Paper floor lamp", "74.00", 5, "A pleated shade on an ash pole, for a soft light in a corner."),
    ("Enamel camping mug", "8.00", 88, "Steel under two coats of enamel. It can go straight on the stove."),
    ("Crème porcelain teapot", "42.50", 6, "Pours six cups without a drip, and has a lid that locks."),
    ("Folding garden chair", "58.00", 14, "Larch slats on a galvanised frame. It folds flat for the winter."),
    ("Station mantel clock", "64.00", 3, "Bold numerals and an eight-day movement, wound by a key."),
    ("Recycled glass bud vase", None, 0, "Blown from old bottles, with the small bubbles left in."),
    ("Salt & pepper pinch bowl", "6.25", 52, "Two wells in one small dish, glazed inside and bare outside."),
    ("Fig and cedar candle", "18.00", 27, "Poured into a tumbler that is worth keeping afterwards."),
    ("Clip-on reading lamp", "22.00", 19, "Grips a shelf or a headboard, and dims in three steps."),
    ("Double espresso mug", "10.50", 35, "Thick walls hold the heat. Four of them stack in a column."),
    ("Glass infuser teapot", "29.00", 11, "Watch the leaves unfurl, then raise the basket to stop the brew."),
    ("Walnut reading chair", "1249.00", 2, "Deep, low and covered in wool, with arms wide enough for a book."),
    ("Bedside alarm clock", "24.00", 22, "Two bells, luminous hands and nothing else to set."),
    ("Terracotta floor vase", "85.00", 4, "Knee high and sealed inside, for branches or dried grasses."),
    ("Deep noodle bowl", "14.00", 46, "A notch in the rim gives chopsticks somewhere to rest."),
    ("Twisted dinner candle", None, 0, "Dipped nine times and twisted while the wax is still warm."),
    ("Opal globe lamp", "56.50", 8, "A sphere of milky glass that glows evenly on every side."),
    ("Ribbed latte mug", "13.25", 30, "Wide at the top, so there is room to pour a pattern."),
    ("Copper stovetop teapot", "67.00", 5, "Lined with tin, and fitted with a handle that stays cool."),
    ("Child’s beech chair", "45.00", 10, "Every edge is rounded, and it is light enough to be dragged about."),
    ("Cork kitchen clock", "31.00", 13, "Pin the shopping list straight to its face."),
    ("Marble fruit bowl", "52.00", 6, "Cool stone slows the ripening, and is too heavy to knock over."),
)


def sku_of(index: int) -> str:
    return f"LW-{101 + index}"


def initial_items() -> list[Item]:
    return [
        Item(sku_of(index), name, Decimal(price) if price else None, stock, description)
        for index, (name, price, stock, description) in enumerate(_GOODS)
    ]
